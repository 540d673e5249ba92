/* selector.c - pick nodes for a job, from what the ledger's nodes have free */
#include "src/sim/selector.h"

#include <stdlib.h>

#include "src/sim/internal.h"

/* The usable nodes under one switch */
typedef struct {
	uint32_t leaf, nodes;
	int64_t free_cpus;
	bool required;
} leaf_room_t;

/* RET whether the job is suspended as a victim, or counts as that */
static bool _is_stopped(const cop_sim_query_t *query, const cop_job_t *job)
{
	return job->suspension ||
	       (query->gone && cop_ptrmap_find(query->suspended, job));
}

/* Such a job is no bar to one that takes the whole node, but its GRES are. */
static bool _look_at_stopped(const cop_sim_query_t *query, uint32_t index,
			     const cop_node_job_t *entry, double *free)
{
	double kept = cop_sim_kept_cpus(query, entry->job, index);

	free[COP_CPU] += entry->tres->of[COP_CPU] - kept;
	return !query->request.exclusive ||
	       !(kept > 0 ||
		 (entry->tres->has & query->request.whole & ~COP_BIT(COP_CPU)));
}

/* Adds to free what the query's gone jobs hold. RET false if a job clashes */
static bool _look_at_jobs(const cop_sim_query_t *query, uint32_t index,
			  double *free)
{
	const cop_node_t *node = &query->sim->ledger->cluster.nodes[index];
	const cop_request_t *request = &query->request;
	bool may_clash = request->closes || node->closers;

	COP_EACH_NODE_JOB (entry, node) {
		if (!cop_sim_is_there(query, entry)) {
			COP_EACH_BIT (r, request->per_node.has)
				free[r] += entry->tres->of[r];
		} else if ((may_clash && request->clashes(query->job->record,
							  entry->job, index)) ||
			   (_is_stopped(query, entry->job) ?
				    !_look_at_stopped(query, index, entry,
						      free) :
				    request->exclusive)) {
			return false;
		} else if (!may_clash && !query->gone &&
			   !query->sim->ledger->suspended.count) {
			break;
		}
	}
	return true;
}

/* IN free - by resource. RET as cop_sim_free_cpus() */
static inline int _cpus_within(const cop_sim_query_t *query, uint32_t index,
			       const double *free)
{
	const cop_request_t *request = &query->request;
	int cpus;

	COP_EACH_BIT (r, request->per_node.has)
		if (cop_above(request->per_node.of[r], free[r]))
			return 0;
	if (request->mem_per_cpu <= 0)
		return free[COP_CPU];
	cpus = cop_fewer(free[COP_CPU], free[COP_MEM], request->mem_per_cpu);
	return cpus - cpus % query->sim->ledger->cluster.nodes[index].cpu_unit;
}

extern int cop_sim_free_cpus(const cop_sim_query_t *query, uint32_t index)
{
	const cop_node_t *node = &query->sim->ledger->cluster.nodes[index];
	double free[COP_MAX_RESOURCES];

	free[COP_CPU] = free[COP_MEM] = 0;
	COP_EACH_BIT (r, query->request.per_node.has)
		free[r] = cop_node_free(node, r);
	return _look_at_jobs(query, index, free) ?
		       _cpus_within(query, index, free) :
		       0;
}

static int _compare_emptiest(const void *a, const void *b)
{
	const cop_sim_usable_t *x = a, *y = b;

	if (x->required != y->required)
		return y->required - x->required;
	if (x->free_cpus != y->free_cpus)
		return y->free_cpus - x->free_cpus;
	return x->node < y->node ? -1 : 1;
}

static int _compare_leaves(const void *a, const void *b)
{
	const leaf_room_t *x = a, *y = b;

	if (x->required != y->required)
		return y->required - x->required;
	if (x->nodes != y->nodes)
		return x->nodes > y->nodes ? -1 : 1;
	if (x->free_cpus != y->free_cpus)
		return x->free_cpus > y->free_cpus ? -1 : 1;
	return x->leaf < y->leaf ? -1 : 1;
}

static int _compare_picks(const void *a, const void *b)
{
	const cop_sim_pick_t *x = a, *y = b;

	return x->node < y->node ? -1 : 1;
}

/* RET how many are usable, the required first; 0 if a required node is not */
static uint32_t _list_usable(const cop_sim_query_t *query,
			     const cop_nodes_t *nodes, cop_sim_usable_t *usable)
{
	const cop_request_t *request = &query->request;
	const cop_nodes_t *required = request->required;
	bool first_will_do = (query->anywhere || query->when == COP_NEVER) &&
			     query->sim->one_network && !request->max_groups;
	const cop_ledger_t *ledger = query->sim->ledger;
	const double *free = cop_vacancy_free(query->sim->vacancy);
	bool amounts_tell = !query->when && !query->gone && !request->closes &&
			    !ledger->closers && !ledger->suspended.count;
	int64_t found = 0;
	uint32_t count = 0;

	if (required) {
		COP_EACH_NODE (i, required) {
			int cpus = cop_sim_free_cpus(query, i);

			if (!cpus || !cop_nodes_has(nodes, i))
				return 0;
			usable[count++] = (cop_sim_usable_t){ i, cpus, true };
			found += cpus;
		}
	}
	COP_EACH_NODE (i, nodes) {
		int cpus;

		if (first_will_do && count >= query->req_nodes &&
		    count <= request->max_nodes &&
		    found >= request->total.of[COP_CPU])
			break;
		cpus = amounts_tell ?
			       _cpus_within(query, i,
					    free + (size_t) i *
							    ledger->resources) :
			       cop_sim_free_cpus(query, i);
		if (!cpus || (required && cop_nodes_has(required, i)))
			continue;
		usable[count++] = (cop_sim_usable_t){ i, cpus, false };
		found += cpus;
	}
	return found < request->total.of[COP_CPU] ? 0 : count;
}

/* Takes the first usable nodes under the open switches, or under any. */
static bool _take(cop_sim_query_t *query, const cop_sim_usable_t *usable,
		  uint32_t count, const bool *open)
{
	const cop_request_t *request = &query->request;
	int least = request->per_node.of[COP_CPU];
	int64_t wanted = request->total.of[COP_CPU], found = 0, more;

	query->count = 0;
	for (uint32_t i = 0; i < count; i++) {
		if (!usable[i].required && query->count >= query->req_nodes &&
		    found >= wanted)
			break;
		if (query->count == request->max_nodes)
			return false;
		if (open && !open[request->group_of[usable[i].node]])
			continue;
		query->picks[query->count++] =
			(cop_sim_pick_t){ usable[i].node, usable[i].free_cpus };
		found += usable[i].free_cpus;
	}
	if (query->count < request->min_nodes || found < wanted)
		return false;

	more = COP_MAX(wanted - (int64_t) query->count * least, 0);
	for (uint32_t i = 0; !request->exclusive && i < query->count; i++) {
		cop_sim_pick_t *pick = &query->picks[i];

		pick->cpus = cop_request_round_cpus(
			request, &query->sim->ledger->cluster.nodes[pick->node],
			COP_MIN(pick->cpus, least + more));
		more = COP_MAX(more - (pick->cpus - least), 0);
	}
	qsort(query->picks, query->count, sizeof(*query->picks),
	      _compare_picks);
	return true;
}

/* Keeps all but one of the best switches, and tries each other as the last. */
static bool _take_by_switch(cop_sim_query_t *query,
			    const cop_sim_usable_t *usable, uint32_t count)
{
	const cop_request_t *request = &query->request;
	uint32_t groups = request->groups, nodes = 0;
	uint32_t last = COP_MIN(request->max_groups, groups) - 1;
	leaf_room_t *leaves = cop_calloc(groups, sizeof(*leaves));
	bool *open = cop_calloc(groups, sizeof(*open)), taken = false;

	for (uint32_t i = 0; i < groups; i++)
		leaves[i].leaf = i;
	for (uint32_t i = 0; i < count; i++) {
		leaf_room_t *leaf = &leaves[request->group_of[usable[i].node]];

		leaf->nodes++;
		leaf->free_cpus += usable[i].free_cpus;
		leaf->required |= usable[i].required;
	}
	qsort(leaves, groups, sizeof(*leaves), _compare_leaves);
	for (uint32_t i = 0; i < last; i++) {
		open[leaves[i].leaf] = true;
		nodes += leaves[i].nodes;
	}
	if (last + 1 < groups && leaves[last + 1].required)
		groups = 0;
	else if (leaves[last].required)
		groups = last + 1;
	for (uint32_t i = last; !taken && i < groups &&
				nodes + leaves[i].nodes >= request->min_nodes;
	     i++) {
		open[leaves[i].leaf] = true;
		taken = _take(query, usable, count, open);
		open[leaves[i].leaf] = false;
	}
	free(open);
	free(leaves);
	return taken;
}

/* usable has room for twice its count. */
static bool _choose(cop_sim_query_t *query, cop_sim_usable_t *usable,
		    uint32_t count)
{
	const cop_request_t *request = &query->request;
	const cop_sim_t *sim = query->sim;
	cop_sim_usable_t *chosen = usable + count;
	bool has_choice = count > query->req_nodes && !query->anywhere &&
			  query->when != COP_NEVER;

	if (!request->required && !request->max_groups &&
	    (has_choice || !sim->one_network)) {
		if (_take(query, chosen,
			  cop_sim_place(query, usable, count, chosen), NULL))
			return true;
		if (sim->placer)
			return false;
	}
	if (query->job->spec.spread)
		qsort(usable, count, sizeof(*usable), _compare_emptiest);
	return request->max_groups ? _take_by_switch(query, usable, count) :
				     _take(query, usable, count, NULL);
}

extern bool cop_sim_pick(cop_sim_query_t *query)
{
	cop_nodes_t *nodes = cop_nodes_copy(query->nodes);
	cop_sim_usable_t *usable = query->sim->usable;
	uint32_t count;
	bool picked = false;

	if (!query->when && !query->gone)
		cop_vacancy_narrow(
			query->sim->vacancy, &query->request.per_node,
			cop_sim_needs_empty_nodes(query->sim, query->job),
			nodes);
	if (cop_nodes_reach(nodes, query->request.min_nodes)) {
		count = _list_usable(query, nodes, usable);
		picked = count >= query->request.min_nodes &&
			 _choose(query, usable, count);
	}
	free(nodes);
	return picked;
}

extern bool cop_sim_pick_at(cop_sim_query_t *query, const cop_nodes_t *nodes,
			    time_t when)
{
	const cop_sim_hooks_t *hooks = &query->sim->hooks;

	query->nodes = nodes;
	query->when = when;
	return hooks->pick ? hooks->pick(query) : cop_sim_pick(query);
}
