/* selector.h - pick nodes for a job, from what the ledger's nodes have free */
#ifndef COP_SIM_SELECTOR_H
#define COP_SIM_SELECTOR_H

#include "src/sim/sim.h"

struct cop_sim_query {
	cop_sim_t *sim;
	const cop_sim_job_t *job;
	cop_request_t request;
	uint32_t req_nodes; /* it takes this many if they are there */
	const cop_nodes_t *nodes; /* on offer */

	/* Jobs count as gone if they end by when, or are in gone. */
	time_t when; /* 0 for none, and COP_NEVER for all */
	const cop_ptrmap_t *gone; /* by cop_job_t; may be NULL */
	const cop_ptrmap_t *suspended; /* with gone: these free only CPUs */

	time_t horizon; /* a later start is of no interest */
	bool anywhere; /* all that matters is whether there is room */

	/* OUT: in rising order of node. It has room for max_nodes. */
	cop_sim_pick_t *picks;
	uint32_t count;
};

/* RET whether the query counts a job as being on its node */
static inline bool cop_sim_is_there(const cop_sim_query_t *query,
				    const cop_node_job_t *entry)
{
	return entry->end > query->when &&
	       !(query->gone && cop_ptrmap_find(query->gone, entry->job));
}

/* RET the CPUs that the node has for the job, or 0 if it lacks the least */
extern int cop_sim_free_cpus(const cop_sim_query_t *query, uint32_t index);

/*
 * Finds room wherever there is any, unless a job that spreads CPUs may also
 * span several switches. RET whether it has picked nodes
 */
extern bool cop_sim_pick(cop_sim_query_t *query);

/* request.c: RET a new allocation, of what the job would hold on those nodes */
extern cop_alloc_t *cop_sim_alloc(const cop_sim_t *sim,
				  const cop_sim_job_t *job,
				  const cop_queue_t *queue,
				  const cop_sim_pick_t *picks, uint32_t count);

#endif
