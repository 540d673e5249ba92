/* stock.h - all that topology/coppice uses of Slurm and of topology/tree */
#ifndef COP_TOPOLOGY_STOCK_H
#define COP_TOPOLOGY_STOCK_H

#include "config.h"

/* First: in a client, Slurm's functions go by other names. */
#include "src/common/slurm_xlator.h"

#include "src/common/parse_config.h"
#include "src/common/run_in_daemon.h"
#include "src/common/xstring.h"
#include "src/plugins/topology/common/eval_nodes.h"
#include "src/plugins/topology/common/gres_sched.h"
#include "src/plugins/topology/tree/switch_record.h"

#endif
