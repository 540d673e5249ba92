/*
 * placement.c - which of the usable nodes a job gets
 *
 * On a switch tree this is the search that topology/coppice runs. Without one,
 * cons_tres looks for the tightest run of consecutive nodes, unless the queue
 * plugins pack the job.
 */
#include <stdlib.h>

#include "src/common/sched/company.h"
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

static bool _is_start_by_policy(const cop_sim_query_t *query)
{
	return query->sim->sched->enforcing && !query->when && !query->gone;
}

/* RET the job's entry for the first of its partitions that has the node */
static const cop_job_part_t *_find_part(const cop_job_t *job, uint32_t node)
{
	size_t i = 0;

	while (i + 1 < job->part_count &&
	       !cop_nodes_has(job->parts[i].assoc->partition->nodes, node))
		i++;
	return &job->parts[i];
}

/* RET the resource of GPUs if the job may leave some free on a node, or -1 */
static int _find_packed_gpus(const cop_sim_query_t *query,
			     const cop_sim_usable_t *usable, uint32_t count)
{
	const cop_sim_t *sim = query->sim;
	const cop_node_t *nodes = sim->ledger->cluster.nodes;
	int gpus;

	if (!(sim->placer || _is_start_by_policy(query)) ||
	    query->request.exclusive ||
	    (gpus = cop_resources_find(&sim->policy->resources, "gres/gpu")) <
		    0 ||
	    !(query->request.per_node.has & COP_BIT(gpus)))
		return -1;
	for (uint32_t i = 0; i < count; i++)
		if (nodes[usable[i].node].capacity->of[gpus] >
		    query->request.per_node.of[gpus])
			return gpus;
	return -1;
}

static uint8_t _count_free(const cop_sim_query_t *query, uint32_t index,
			   int gpus)
{
	const cop_node_t *node = &query->sim->ledger->cluster.nodes[index];
	double free = cop_node_free(node, gpus);

	if (query->when || query->gone)
		COP_EACH_NODE_JOB (entry, node)
			if (!cop_sim_is_there(query, entry))
				free += entry->tres->of[gpus];
	return COP_MIN(free, UINT8_MAX);
}

/* IN gpus - as from _find_packed_gpus() */
static uint32_t _place_by_placer(const cop_sim_query_t *query, int gpus,
				 const cop_sim_usable_t *usable, uint32_t count,
				 cop_sim_usable_t *chosen)
{
	const cop_sim_t *sim = query->sim;
	const cop_vacancy_offer_t *memory = cop_vacancy_offer(sim->vacancy);
	cop_placer_t *placer = sim->placer ? sim->placer : memory->flat_placer;
	cop_offer_t offer = { .resource_count = 1,
			      .amount = { sim->offered_cpus },
			      .weight = memory->weights,
			      .free_gpus = gpus < 0 ? NULL : memory->free_gpus,
			      .nodes = { sim->offered_nodes, count } };
	cop_place_request_t request = {
		.need = { query->request.total.of[COP_CPU] },
		.min_nodes = query->request.min_nodes,
		.want_nodes = query->req_nodes,
		.max_nodes = query->request.max_nodes,
		.max_leaves = COP_PLACE_NO_BOUND,
	};
	cop_placement_t placement;
	cop_newcomer_t newcomer;
	uint32_t taken = 0;

	if (gpus >= 0 && _is_start_by_policy(query))
		offer.company = cop_company_find(
			sim->sched,
			_find_part(query->job->record, usable->node),
			&newcomer);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t node = usable[i].node;

		sim->offered_nodes[i] = node;
		sim->offered_cpus[node] = usable[i].free_cpus;
		memory->weights[node] = sim->weights[node]
					<< COP_PLACE_WEIGHT_SHIFT;
		if (gpus >= 0)
			memory->free_gpus[node] =
				_count_free(query, node, gpus);
	}
	if (cop_place(placer, &offer, &request, &placement) == COP_PLACE_FOUND)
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
	int gpus = _find_packed_gpus(query, usable, count);

	if (query->sim->placer || gpus >= 0)
		return _place_by_placer(query, gpus, usable, count, chosen);
	return _place_in_runs(query, usable, count, chosen);
}
