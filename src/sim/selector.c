/* selector.c - pick nodes for a job, from what the ledger's nodes have free */
#include "src/sim/selector.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

/* A node on which the job could have its least */
typedef struct {
	uint32_t node;
	int free_cpus;
	bool required;
} usable_node_t;

/* The usable nodes under one switch */
typedef struct {
	uint32_t leaf, nodes;
	int64_t free_cpus;
	bool required;
} leaf_room_t;

/* RET the CPUs that the node has free, or 0 if it lacks the job's least */
static int _free_cpus(const cop_sim_query_t *query, uint32_t index)
{
	const cop_cluster_t *cluster = &query->sim->ledger->cluster;
	const cop_request_t *request = &query->request;
	const cop_node_t *node = &cluster->nodes[index];
	double free[COP_MAX_RESOURCES];

	if (!query->when && !query->gone &&
	    cop_node_free(node, COP_CPU) < request->per_node.of[COP_CPU])
		return 0;
	cop_node_free_at(cluster, node, query->when, free);
	COP_EACH_NODE_JOB (entry, node) {
		if (cop_sim_is_there(query, entry)) {
			if (request->exclusive ||
			    ((request->closes || node->closers) &&
			     request->clashes(query->job->record, entry->job,
					      index)))
				return 0;
		} else if (entry->end > query->when) {
			COP_EACH_BIT (r, entry->tres->has)
				free[r] += entry->tres->of[r];
		}
	}
	COP_EACH_BIT (r, request->per_node.has)
		if (cop_above(request->per_node.of[r], free[r]))
			return 0;
	return free[COP_CPU];
}

static int _compare_emptiest(const void *a, const void *b)
{
	const usable_node_t *x = a, *y = b;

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

/* RET how many are usable, the best first; 0 if a required node is not */
static uint32_t _list_usable(const cop_sim_query_t *query,
			     usable_node_t *usable)
{
	const cop_request_t *request = &query->request;
	const cop_nodes_t *required = request->required;
	bool spreads = query->job->spec.spread;
	uint32_t count = 0;

	if (required) {
		COP_EACH_NODE (i, required) {
			int cpus = _free_cpus(query, i);

			if (!cpus || !cop_nodes_has(query->nodes, i))
				return 0;
			usable[count++] = (usable_node_t){ i, cpus, true };
		}
	}
	COP_EACH_NODE (i, query->nodes) {
		int cpus;

		if (count >= query->req_nodes && !spreads &&
		    !request->max_groups)
			break;
		if (!(required && cop_nodes_has(required, i)) &&
		    (cpus = _free_cpus(query, i)))
			usable[count++] = (usable_node_t){ i, cpus, false };
	}
	if (spreads)
		qsort(usable, count, sizeof(*usable), _compare_emptiest);
	return count;
}

/* Takes the first usable nodes under the open switches, or under any. */
static bool _take(cop_sim_query_t *query, const usable_node_t *usable,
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

		pick->cpus = COP_MIN(pick->cpus, least + more);
		more -= pick->cpus - least;
	}
	qsort(query->picks, query->count, sizeof(*query->picks),
	      _compare_picks);
	return true;
}

/* Keeps all but one of the best switches, and tries each other as the last. */
static bool _take_by_switch(cop_sim_query_t *query, const usable_node_t *usable,
			    uint32_t count)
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

extern bool cop_sim_pick(cop_sim_query_t *query)
{
	usable_node_t *usable =
		cop_realloc(NULL, query->sim->node_count, sizeof(*usable));
	uint32_t count = _list_usable(query, usable);
	bool picked = count >= query->request.min_nodes &&
		      (query->request.max_groups ?
			       _take_by_switch(query, usable, count) :
			       _take(query, usable, count, NULL));

	free(usable);
	return picked;
}
