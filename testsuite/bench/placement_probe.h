/* placement_probe.h - what topology/probe tells the program that drives it */
#ifndef COP_PLACEMENT_PROBE_H
#define COP_PLACEMENT_PROBE_H

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "testsuite/unit/place_world.h"

/* Jobs of this name go to topology/tree, all others to topology/coppice. */
#define PROBE_STOCK_NAME "stock"

typedef struct {
	uint64_t calls; /* of topology_p_eval_nodes() */
	uint64_t nanoseconds; /* of CPU time in them */
	bool first_pass; /* the last call ended in Slurm's first pass */
	/*
	 * The last call, if the cluster is small enough. Switches have only
	 * their children and nodes. GRES amounts are left out.
	 */
	world_t world;
} probe_t;

/* RET the shared file that $PLACEMENT_PROBE names, or NULL */
static inline probe_t *probe_open(void)
{
	const char *path = getenv("PLACEMENT_PROBE");
	int fd = path ? open(path, O_RDWR | O_CREAT, 0600) : -1;
	void *probe = MAP_FAILED;

	if (fd < 0)
		return NULL;
	if (!ftruncate(fd, sizeof(probe_t)))
		probe = mmap(NULL, sizeof(probe_t), PROT_READ | PROT_WRITE,
			     MAP_SHARED, fd, 0);
	close(fd);
	return (probe == MAP_FAILED) ? NULL : probe;
}

#endif
