/* hooks.h - what topology/coppice offers to the planner in Coppice's library */
#ifndef COP_TOPOLOGY_HOOKS_H
#define COP_TOPOLOGY_HOOKS_H

#include "src/plugins/compat/compat.h"

#include "src/common/place/place.h"

/* How the plugin would choose one job's nodes */
typedef struct {
	cop_placer_t *placer; /* NULL if the partition has another topology */
	bool by_tree; /* if not, Slurm chooses, and placer has one leaf */
	bool dragonfly;
} cop_placing_t;

/* The job write lock guards these. */
typedef struct {
	/* RET what holds until a node or switch changes */
	cop_placing_t (*find_placing)(const job_record_t *job_ptr,
				      uint16_t cr_type, uint32_t req_nodes);

	/* While set, a job is placed only on cores that are near its GRES. */
	void (*keep_to_first_pass)(bool on);

	/* Holds for every job that is packed, until the next call. */
	void (*set_company)(cop_company_t company);
} cop_topology_hooks_t;

extern const cop_topology_hooks_t cop_topology_hooks;

#endif
