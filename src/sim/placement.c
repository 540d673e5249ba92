/*
 * placement.c - which of the usable nodes a job gets
 *
 * On a switch tree this is the search that topology/coppice runs. Without one,
 * cons_tres looks for the tightest run of consecutive nodes.
 */
#include <stdlib.h>

#include "src/sim/internal.h"

/* Usable nodes of one weight whose numbers follow one another */
typedef struct {
	const cop_sim_usable_t *first;
	uint32_t count, weight;
	int64_t cpus;
} node_run_t;

/* What the job still lacks */
typedef struct {
	int64_t nodes, cpus;
} lack_t;

static uint32_t _find_runs(const cop_sim_t *sim, const cop_sim_usable_t *usable,
			   uint32_t count, node_run_t *runs)
{
	uint32_t found = 0;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t weight = sim->weights[usable[i].node];

		if (!i || usable[i].node != usable[i - 1].node + 1 ||
		    weight != runs[found - 1].weight)
			runs[found++] = (node_run_t){ .first = &usable[i],
						      .weight = weight };
		runs[found - 1].count++;
		runs[found - 1].cpus += usable[i].free_cpus;
	}
	return found;
}

/* Lighter comes first; then the smallest run that suffices, or the largest. */
static bool _is_better(const node_run_t *run, const node_run_t *best,
		       lack_t lack)
{
	bool suffices = run->count >= lack.nodes && run->cpus >= lack.cpus;

	if (run->weight != best->weight)
		return run->weight < best->weight;
	if (suffices != (best->count >= lack.nodes && best->cpus >= lack.cpus))
		return suffices;
	return suffices ? run->cpus < best->cpus : run->cpus > best->cpus;
}

/* RET the fullest node of the run that has those CPUs free, or NULL */
static const cop_sim_usable_t *_tightest(const node_run_t *run, int64_t cpus)
{
	const cop_sim_usable_t *best = NULL;

	for (uint32_t i = 0; i < run->count; i++)
		if (run->first[i].free_cpus >= cpus &&
		    (!best || run->first[i].free_cpus < best->free_cpus))
			best = &run->first[i];
	return best;
}

static uint32_t _place_in_runs(const cop_sim_query_t *query,
			       const cop_sim_usable_t *usable, uint32_t count,
			       cop_sim_usable_t *chosen)
{
	node_run_t *runs = cop_realloc(NULL, count, sizeof(*runs));
	uint32_t run_count = _find_runs(query->sim, usable, count, runs);
	lack_t lack = { query->req_nodes, query->request.total.of[COP_CPU] };
	uint32_t taken = 0;

	while (run_count && (lack.nodes > 0 || lack.cpus > 0)) {
		const cop_sim_usable_t *last;
		node_run_t *best = runs;

		for (uint32_t i = 1; i < run_count; i++)
			if (_is_better(&runs[i], best, lack))
				best = &runs[i];
		if (lack.nodes <= 1 && (last = _tightest(best, lack.cpus))) {
			chosen[taken++] = *last;
			break;
		}
		for (uint32_t i = 0;
		     i < best->count && (lack.nodes > 0 || lack.cpus > 0);
		     i++) {
			chosen[taken++] = best->first[i];
			lack.nodes--;
			lack.cpus -= best->first[i].free_cpus;
		}
		*best = runs[--run_count];
	}
	free(runs);
	return taken;
}

static uint32_t _place_in_tree(const cop_sim_query_t *query,
			       const cop_sim_usable_t *usable, uint32_t count,
			       cop_sim_usable_t *chosen)
{
	const cop_sim_t *sim = query->sim;
	cop_offer_t offer = { .resource_count = 1,
			      .amount = { sim->offered_cpus },
			      .weight = sim->weights,
			      .nodes = { sim->offered_nodes, count } };
	cop_place_request_t request = {
		.need = { query->request.total.of[COP_CPU] },
		.min_nodes = query->request.min_nodes,
		.want_nodes = query->req_nodes,
		.max_nodes = query->request.max_nodes,
		.max_leaves = COP_PLACE_NO_BOUND,
	};
	cop_placement_t placement;
	uint32_t taken = 0;

	for (uint32_t i = 0; i < count; i++) {
		sim->offered_nodes[i] = usable[i].node;
		sim->offered_cpus[usable[i].node] = usable[i].free_cpus;
	}
	if (cop_place(sim->placer, &offer, &request, &placement) ==
	    COP_PLACE_FOUND)
		for (; taken < placement.nodes.count; taken++) {
			uint32_t node = placement.nodes.at[taken];

			chosen[taken] = (cop_sim_usable_t){
				.node = node,
				.free_cpus = (int) sim->offered_cpus[node]
			};
		}
	for (uint32_t i = 0; i < count; i++)
		sim->offered_cpus[usable[i].node] = 0;
	return taken;
}

extern uint32_t cop_sim_place(const cop_sim_query_t *query,
			      const cop_sim_usable_t *usable, uint32_t count,
			      cop_sim_usable_t *chosen)
{
	return (query->sim->placer ? _place_in_tree : _place_in_runs)(
		query, usable, count, chosen);
}
