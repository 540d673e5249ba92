/* future.c - when a job could start, as running jobs reach their time limits */
#include <stdlib.h>

#include "src/sim/internal.h"

/* On fewer nodes than this, a look at each is quicker than the list of ends. */
#define FEW_NODES 64

/* The nodes of a query that are usable by some time */
typedef struct {
	cop_sim_query_t *query;
	cop_nodes_t *nodes;
	int *cpus; /* what each of those has free; unset for other nodes */
	uint32_t count;
	int64_t all_cpus;
} gathering_t;

static void _gather(gathering_t *gathering, uint32_t node)
{
	int cpus = cop_sim_free_cpus(gathering->query, node);

	if (!cpus)
		return;
	if (cop_nodes_has(gathering->nodes, node))
		gathering->all_cpus -= gathering->cpus[node];
	else
		gathering->count++;
	cop_nodes_add(gathering->nodes, node);
	gathering->all_cpus += gathering->cpus[node] = cpus;
}

static bool _is_enough(const gathering_t *gathering)
{
	const cop_request_t *request = &gathering->query->request;

	return gathering->count >= request->min_nodes &&
	       gathering->all_cpus >= request->total.of[COP_CPU];
}

/* Takes the jobs off their nodes in the order of their ends. */
static time_t _walk_ends(cop_sim_query_t *query, const cop_nodes_t *nodes,
			 time_t from)
{
	const cop_sim_t *sim = query->sim;
	const cop_sort_item_t *end = sim->ends.at;
	const cop_sort_item_t *past = end + sim->ends.count;
	gathering_t gathering = {
		.query = query,
		.nodes = cop_nodes_create(sim->node_count),
		.cpus = cop_realloc(NULL, sim->node_count, sizeof(int)),
	};
	cop_nodes_t *vacant = cop_nodes_copy(nodes);
	time_t when = from, pause = 1;

	query->when = when;
	cop_vacancy_narrow(sim->vacancy, &query->request, vacant);
	COP_EACH_NODE (i, vacant)
		_gather(&gathering, i);
	while (when <= query->horizon) {
		time_t next = when;

		query->when = when;
		for (; end < past && sim->now + (time_t) end->key <= when;
		     end++)
			if (cop_nodes_has(nodes, end->id))
				_gather(&gathering, end->id);
		if (_is_enough(&gathering)) {
			if (cop_sim_pick_at(query, gathering.nodes, when))
				break;
			/* As in Slurm, each further try looks further on. */
			next += pause *= 2;
		}
		when = end < past ?
			       COP_MAX(next, sim->now + (time_t) end->key) :
			       COP_NEVER;
	}
	free(vacant);
	free(gathering.cpus);
	free(gathering.nodes);
	return when <= query->horizon ? when : COP_NEVER;
}

static time_t _look_at_nodes(cop_sim_query_t *query, const cop_nodes_t *nodes,
			     time_t from)
{
	const cop_cluster_t *cluster = &query->sim->ledger->cluster;
	time_t when = cop_cluster_earliest_start(cluster, &query->request,
						 nodes, from);

	for (bool first = true; when != COP_NEVER && when <= query->horizon;
	     first = false) {
		if (cop_sim_pick_at(query, nodes, when))
			return when;
		/* Otherwise a job that never fits would try every end. */
		if (first && !cop_sim_pick_at(query, nodes, COP_NEVER))
			break;
		when = cop_cluster_next_end(cluster, nodes, when);
	}
	return COP_NEVER;
}

extern void cop_sim_list_ends(cop_sim_t *sim, time_t horizon)
{
	const cop_cluster_t *cluster = &sim->ledger->cluster;

	if (sim->ends_room < sim->node_allocs) {
		sim->ends_room = 2 * sim->node_allocs;
		cop_sort_fini(&sim->ends);
		cop_sort_init(&sim->ends, sim->ends_room);
	}
	sim->ends.count = 0;
	for (uint32_t i = 0; i < cluster->node_count; i++) {
		COP_EACH_NODE_JOB (entry, &cluster->nodes[i]) {
			if (entry->end > horizon)
				break;
			cop_sort_add(&sim->ends,
				     COP_MAX(entry->end - sim->now, 0), i);
		}
	}
	cop_sort(&sim->ends);
	sim->ends_until = horizon;
}

extern time_t cop_sim_pick_soonest(cop_sim_query_t *query,
				   const cop_nodes_t *nodes, time_t from)
{
	if (query->horizon <= query->sim->ends_until &&
	    cop_nodes_count(nodes) >= FEW_NODES)
		return _walk_ends(query, nodes, from);
	return _look_at_nodes(query, nodes, from);
}
