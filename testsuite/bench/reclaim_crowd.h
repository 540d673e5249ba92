/* reclaim_crowd.h - seeded running jobs of mixed size and age */
#ifndef COP_RECLAIM_CROWD_H
#define COP_RECLAIM_CROWD_H

#include <stddef.h>
#include <stdint.h>

#define CROWD_NODE_CPUS 32

/* Fills the partition "scavenger". Exits on failure. RET how many jobs */
extern size_t crowd_start(uint32_t node_count, uint64_t seed);

/*
 * Puts a job of the same nodes, size and age in place of each that is warned.
 * RET the CPU hours that those would have lost, and their count
 */
extern double crowd_replace_victims(size_t *count);

#endif
