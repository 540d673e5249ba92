/* nodes.h - Slurm's node bitmaps and node lists, as the core's node sets */
#ifndef COP_HOST_NODES_H
#define COP_HOST_NODES_H

#include "src/plugins/host/host.h"

/* RET a new set; NULL for a NULL bitmap */
extern cop_nodes_t *host_nodes_of(bitstr_t *bitmap);

/* Each makes its first argument equal to the second. */
extern void host_read_bitmap(cop_nodes_t *nodes, bitstr_t *bitmap);
extern void host_write_bitmap(bitstr_t *bitmap, const cop_nodes_t *nodes);

/* These two are for cop_backend_t. */
extern cop_nodes_t *host_find_nodes(void *arg, const char *list,
				    const char *key, const char *queue);
extern cop_nodes_t *host_find_feature(void *arg, const char *name);

#endif
