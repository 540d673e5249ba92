/* ctld.h - the settings, partitions, nodes and licences that slurmctld has */
#ifndef COP_CTLD_H
#define COP_CTLD_H

#include <stdbool.h>

#include "src/common/util/map.h"
#include "src/common/util/vec.h"

typedef struct {
	const char *name;
	const int *ranges; /* of node indexes: first, last, ..., -1 */
	int forced; /* the count of OverSubscribe=FORCE, or 0 */
} cop_ctld_partition_t;

/* A setting that is not there is "". The maps are sets of names. */
typedef struct {
	const char *plugin_dir, *select_type, *job_submit, *burst_buffer;
	const char *preempt_type;
	bool preempts; /* PreemptMode is not OFF */
	cop_vec_t partitions; /* cop_ctld_partition_t */
	cop_map_t nodes, features;
	cop_map_t resources; /* lower case: gres/gpu:a100, license/x */
} cop_ctld_t;

/*
 * libslurm exits on a bad slurm.conf, and waits long for a controller that is
 * down. So call this only in a query's child process. Nothing is ever freed.
 * RET 0, or -1 if there is no answer
 */
extern int cop_ctld_load(cop_ctld_t *ctld);

/* RET whether the two have a node in common */
extern bool cop_ctld_overlap(const cop_ctld_partition_t *one,
			     const cop_ctld_partition_t *other);

/* RET a new host list of the hosts that are not nodes, or NULL if all are */
extern char *cop_ctld_unknown_nodes(const cop_ctld_t *ctld, const char *hosts);

#endif
