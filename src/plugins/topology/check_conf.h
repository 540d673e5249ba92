/* check_conf.h - find the errors in topology.conf that kill topology/tree */
#ifndef COP_TOPOLOGY_CHECK_CONF_H
#define COP_TOPOLOGY_CHECK_CONF_H

#include "src/common/util/error.h"

/* RET 0 if the file is sound, or -1 with err: "switch s1 is defined twice" */
extern int cop_topology_check_conf(char *path, cop_error_t *err);

#endif
