/* stock.h - all that topology/coppice uses of Slurm and of topology/tree */
#ifndef COP_TOPOLOGY_STOCK_H
#define COP_TOPOLOGY_STOCK_H

#include "config.h"

/* First: in a client, Slurm's functions go by other names. */
#include "src/common/slurm_xlator.h"

#include "src/common/parse_config.h"
#include "src/plugins/compat/tree.h"

#endif
