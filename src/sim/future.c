/* future.c - when a job could start, as running jobs reach their time limits */
#include <stdlib.h>

#include "src/sim/internal.h"

/* On fewer nodes than this, a look at each is quicker than the list of ends. */
#define FEW_NODES 64

/*
 * When each node is usable for jobs that need the same of a node, memory aside.
 * One cycle of backfill plans many such jobs, and each reads the list only as
 * far as it must.
 */
typedef struct {
	cop_sim_query_t query; /* of the first such job, without memory */
	cop_sort_item_t *at; /* a node for each time, in seconds from now */
	size_t count;
	size_t ends_read; /* of the sim's ends */
} openings_t;

/* The nodes of a query that are usable by some time */
typedef struct {
	cop_sim_query_t *query;
	cop_nodes_t *nodes;
	uint32_t count;
	int64_t cpus;
} gathering_t;

static void _free_openings(void *item)
{
	free(((openings_t *) item)->at);
	free(item);
}

/* RET the openings of the query's kind, which start with the vacant nodes */
static openings_t *_find_openings(cop_sim_query_t *query)
{
	cop_sim_t *sim = query->sim;
	const cop_sim_job_t *job = query->job;
	const cop_sim_spec_t *spec = &job->spec;
	bool by_user = query->request.closes || sim->ledger->closers;
	uintptr_t kind[] = { spec->cpus,
			     spec->gpus,
			     (uintptr_t) spec->gpu_type,
			     (uintptr_t) spec->gres,
			     spec->exclusive,
			     by_user ? job->id : 0 };
	openings_t *openings = cop_map_get(&sim->openings, kind, sizeof(kind));
	cop_nodes_t *vacant;

	if (openings)
		return openings;
	openings = cop_calloc(1, sizeof(*openings));
	openings->query = *query;
	openings->query.request.mem_per_cpu = 0;
	cop_tres_set(&openings->query.request.per_node, COP_MEM, 0);
	openings->at = cop_realloc(NULL, sim->node_count + sim->ends.count,
				   sizeof(*openings->at));
	cop_map_set(&sim->openings, kind, sizeof(kind), openings);
	vacant = cop_nodes_copy(sim->up);
	cop_vacancy_narrow(sim->vacancy, &openings->query.request.per_node,
			   cop_sim_needs_empty_nodes(sim, job), vacant);
	COP_EACH_NODE (i, vacant)
		openings->at[openings->count++] = (cop_sort_item_t){ 0, i };
	free(vacant);
	return openings;
}

/* Reads on in the ends. RET false if none of the rest makes a node usable */
static bool _add_opening(openings_t *openings)
{
	cop_sim_query_t *query = &openings->query;
	const cop_sim_t *sim = query->sim;

	while (openings->ends_read < sim->ends.count) {
		cop_sort_item_t end = sim->ends.at[openings->ends_read++];

		query->when = sim->now + (time_t) end.key;
		if (cop_sim_free_cpus(query, end.id)) {
			openings->at[openings->count++] = end;
			return true;
		}
	}
	return false;
}

static void _gather(gathering_t *gathering, uint32_t node)
{
	int *known = &gathering->query->sim->gathered_cpus[node];
	int cpus = cop_sim_free_cpus(gathering->query, node);

	if (!cpus)
		return;
	if (cop_nodes_has(gathering->nodes, node))
		gathering->cpus -= *known;
	else
		gathering->count++;
	cop_nodes_add(gathering->nodes, node);
	gathering->cpus += *known = cpus;
}

static bool _is_enough(const gathering_t *gathering)
{
	const cop_sim_query_t *query = gathering->query;

	return gathering->count >= query->request.min_nodes &&
	       gathering->cpus >= query->request.total.of[COP_CPU];
}

/* Takes the nodes in the order in which they become usable. */
static time_t _walk_openings(cop_sim_query_t *query, const cop_nodes_t *nodes,
			     time_t from)
{
	const cop_sim_t *sim = query->sim;
	openings_t *openings = _find_openings(query);
	gathering_t gathering = { query, cop_nodes_create(sim->node_count), 0,
				  0 };
	time_t start = COP_NEVER;
	size_t next_try = 0, pause = 1;

	for (size_t i = 0, gathered = 0;
	     start == COP_NEVER &&
	     (i < openings->count || _add_opening(openings));
	     i++) {
		time_t when;

		if (!cop_nodes_has(nodes, openings->at[i].id))
			continue;
		when = COP_MAX(from, sim->now + (time_t) openings->at[i].key);
		if (when > query->horizon)
			break;
		query->when = when;
		_gather(&gathering, openings->at[i].id);
		if (++gathered < next_try || !_is_enough(&gathering))
			continue;
		if (cop_sim_pick_at(query, gathering.nodes, when))
			start = when;
		/* As in Slurm, each further try looks further on. */
		next_try = gathered + pause;
		pause *= 2;
	}
	if (start == COP_NEVER && next_try &&
	    cop_sim_pick_at(query, gathering.nodes, query->horizon))
		start = query->horizon;
	free(gathering.nodes);
	return start;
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

static void _list_ends(cop_sim_t *sim)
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
			if (entry->end > sim->ends_until)
				break;
			cop_sort_add(&sim->ends,
				     COP_MAX(entry->end - sim->now, 0), i);
		}
	}
	cop_sort(&sim->ends);
}

extern time_t cop_sim_pick_soonest(cop_sim_query_t *query,
				   const cop_nodes_t *nodes, time_t from)
{
	cop_sim_t *sim = query->sim;

	if (query->horizon > sim->ends_until ||
	    !cop_nodes_reach(nodes, FEW_NODES))
		return _look_at_nodes(query, nodes, from);
	if (!sim->openings.count)
		_list_ends(sim);
	return _walk_openings(query, nodes, from);
}

extern void cop_sim_forget_ends(cop_sim_t *sim)
{
	cop_map_free(&sim->openings, _free_openings);
	sim->ends_until = 0;
}
