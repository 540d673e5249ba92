/* paused.c - what a suspended job keeps from a claimant, in a search */
#include "src/common/reclaim/paused.h"

#include "src/common/ledger/suspension.h"
#include "src/common/ledger/whatif.h"

#define CPU_AND_MEM (COP_BIT(COP_CPU) | COP_BIT(COP_MEM))

static void _charge_as_resumed(const cop_victim_search_t *search,
			       const cop_job_t *job, int sign)
{
	const cop_queue_assoc_t *assoc = job->parts->assoc;
	const cop_alloc_t *resumed = job->suspension->alloc;

	cop_alloc_charge_shares(job->alloc, assoc, COP_CLAIMED, -sign,
				search->whatif);
	cop_alloc_charge_shares(resumed, assoc, COP_CLAIMED, sign,
				search->whatif);
	cop_alloc_charge_limits(resumed, assoc, COP_LIMIT_SOFT, COP_CLAIMED,
				sign, search->whatif);
}

/* RET whether the claimant could preempt the suspended job, if that ran */
static bool _yields(const cop_victim_search_t *search,
		    const cop_candidate_t *candidate)
{
	cop_victim_search_t deepest = *search;
	cop_candidate_t as_resumed = *candidate;
	cop_job_t running = *candidate->job;
	bool yields;

	running.alloc = running.suspension->alloc;
	as_resumed.job = &running;
	as_resumed.lacked = COP_BIT(COP_CPU);
	deepest.depth = cop_search_deepest(search);
	_charge_as_resumed(search, candidate->job, 1);
	yields = !cop_rights_bar(search, candidate->job) &&
		 cop_rights_grounds(&deepest, &as_resumed);
	_charge_as_resumed(search, candidate->job, -1);
	return yields;
}

/* RET whether the holding has something but CPUs that its node is short of */
static bool _holds_what_is_lacked(const cop_fit_model_t *model,
				  const cop_holding_t *holding)
{
	for (int d = 0; d < model->dimensions; d++)
		if (model->resource[d] != COP_CPU &&
		    holding->tres->of[model->resource[d]] > 0 &&
		    holding->fit_node->free[d] < model->most[d])
			return true;
	return false;
}

/* RET whether the claimant needs something that the suspended job has kept */
static bool _is_in_the_way(const cop_victim_search_t *search,
			   const cop_candidate_t *candidate)
{
	for (uint32_t i = 0; i < candidate->holding_count; i++)
		if (cop_paused_bars_node(search, &candidate->holdings[i]) ||
		    _holds_what_is_lacked(search->model,
					  &candidate->holdings[i]))
			return true;
	return cop_paused_keeps_a_need(search, candidate);
}

/* Has the holding free these too, which its node counts as in use already. */
static void _add_cpus(cop_victim_search_t *search, cop_holding_t *holding,
		      double cpus)
{
	cop_tres_t all = *holding->tres;

	cop_tres_set(&all, COP_CPU, all.of[COP_CPU] + cpus);
	holding->tres = cop_search_keep_tres(search, &all);
	/* The node has counted the job and its CPUs as two occupants. */
	holding->fit_node->occupants--;
}

/*
 * Keeps a suspended job's CPUs from the claimant. They are free if the job goes
 * for something else, but it does not lose its work for them alone.
 */
static void _keep_cpus(cop_victim_search_t *search, cop_candidate_t *candidate)
{
	bool in_the_way = _is_in_the_way(search, candidate);
	cop_tres_t cpus = { 0 };

	for (uint32_t i = 0; i < candidate->holding_count; i++) {
		cop_holding_t *holding = &candidate->holdings[i];

		cop_tres_set(&cpus, COP_CPU,
			     cop_suspension_cpus(candidate->job,
						 holding->fit_node->node));
		cop_fit_occupy(search->model, holding->fit_node, &cpus, 1);
		if (in_the_way)
			_add_cpus(search, holding, cpus.of[COP_CPU]);
	}
}

extern bool cop_paused_bars_node(const cop_victim_search_t *search,
				 const cop_holding_t *holding)
{
	const cop_node_t *node =
		&search->ledger->cluster.nodes[holding->fit_node->node];

	return holding->tres == node->capacity ||
	       (holding->tres->has & search->request.whole & ~CPU_AND_MEM);
}

extern bool cop_paused_keeps_a_need(const cop_victim_search_t *search,
				    const cop_candidate_t *candidate)
{
	for (size_t i = 0; i < search->needs.count; i++) {
		const cop_need_t *need = search->needs.items[i];

		if (need->resource != COP_CPU && candidate->frees[i] > 0)
			return true;
	}
	return false;
}

/* A job that shares no node may still start beside a suspended one. */
extern void cop_paused_note(cop_victim_search_t *search,
			    cop_candidate_t *candidate)
{
	if (!(candidate->yields = _yields(search, candidate))) {
		_keep_cpus(search, candidate);
		return;
	}
	for (uint32_t i = 0; i < candidate->holding_count; i++) {
		const cop_holding_t *holding = &candidate->holdings[i];

		holding->fit_node->occupants -=
			!cop_paused_bars_node(search, holding);
	}
}

extern bool cop_paused_spares(const cop_victim_search_t *search,
			      const cop_candidate_t *candidate)
{
	return candidate->job->suspension && !candidate->yields &&
	       !candidate->gone &&
	       !cop_job_is_leaving(candidate->job, search->whatif);
}

extern bool cop_paused_needs_hold(const cop_victim_search_t *search)
{
	if (!search->ledger->suspended.count)
		return false;
	EACH_CANDIDATE (each, search->model)
		if (each->yields && cop_candidate_is_picked(each))
			return true;
	return false;
}
