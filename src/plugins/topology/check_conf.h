/* vet.h - foresee whether topology/tree would die on topology.conf */
#ifndef COP_TOPOLOGY_VET_H
#define COP_TOPOLOGY_VET_H

#include "src/common/util/error.h"

/* RET 0 if it can read the file, or -1: "switch s1 is defined twice" */
extern int cop_topology_vet(char *path, cop_error_t *err);

#endif
