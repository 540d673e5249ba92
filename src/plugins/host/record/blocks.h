/* blocks.h - how topology/block keeps a job's nodes together */
#ifndef COP_HOST_BLOCKS_H
#define COP_HOST_BLOCKS_H

#include "src/common/reclaim/reclaim.h"
#include "src/plugins/host/host.h"

/* Groups the wish's nodes by block. Does nothing under any other topology. */
extern void host_blocks_describe(const cop_selection_t *selection,
				 cop_wish_t *wish);

#endif
