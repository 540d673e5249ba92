/* trial.c - the model of a claimant's room, made from the ledger */
#include <stdlib.h>

#include "src/common/reclaim/victim_search.h"
#include "src/common/util/memory.h"

/* Shares a request out over the nodes that the selector picked */
typedef struct {
	const cop_victim_search_t *search;
	cop_vec_t nodes;
	double spare[COP_MAX_RESOURCES]; /* by dimension, above the least */
} spread_t;

static void _add_need(cop_victim_search_t *search, const cop_share_t *share,
		      int resource, double amount)
{
	cop_need_t *need;

	if (!cop_above(amount, 0))
		return;
	need = cop_calloc(1, sizeof(*need));
	*need = (cop_need_t){ share, resource, amount };
	cop_vec_add(&search->needs, need);
}

static void _find_needs(cop_victim_search_t *search)
{
	const cop_ledger_t *ledger = search->ledger;
	const cop_queue_assoc_t *assoc = search->job_part->assoc;
	const cop_tres_t *tres = search->job_part->tres;
	cop_tres_t rest;

	/* A job that takes one of several licences wishes for just one. */
	COP_EACH_BIT (r, search->wish.request.total.has & ledger->licenses)
		_add_need(search, NULL, r,
			  cop_usage_held(&ledger->license_use, r) +
				  tres->of[r] - ledger->license_total.of[r]);
	if (search->own_only)
		return;
	tres = cop_beyond_own_nodes(assoc, tres, false, &rest);
	for (const cop_share_t *up = assoc->share; up; up = up->parent)
		COP_EACH_BIT (r, up->capped & tres->has)
			_add_need(search, up, r,
				  cop_usage_held(&up->usage, r) + tres->of[r] -
					  up->of[r].ceiling);
}

static double _frees(const cop_job_t *job, const cop_need_t *need)
{
	const cop_share_t *share = job->parts->assoc->share;
	const cop_alloc_t *alloc = cop_alloc_extent(job->alloc);

	if (!need->share)
		return alloc->total->of[need->resource];
	if (job->reserved || share->pool != need->share->pool ||
	    !alloc->on[COP_SHARED] ||
	    !cop_queue_within(share->queue, need->share->queue))
		return 0;
	return alloc->on[COP_SHARED]->of[need->resource];
}

static bool _in_scope(const cop_victim_search_t *search, uint32_t index)
{
	const cop_node_t *node = &search->ledger->nodes[index];

	if (!search->wish.nodes[index].eligible)
		return false;
	if (!node->owner)
		return !search->own_only;
	return node->owner == search->job_part->assoc->queue->owner;
}

/* The scheduler gives each component of a job nodes of its own. */
static void _exclude_other_comps(cop_victim_search_t *search)
{
	COP_EACH_HET_COMP (comp, search->job) {
		const cop_alloc_t *alloc;

		if (comp == search->job || !cop_job_claims(comp))
			continue;
		alloc = comp->claimant->claims->alloc;
		for (uint32_t i = 0; i < alloc->count; i++)
			search->wish.nodes[alloc->node_allocs[i].node]
				.eligible = false;
	}
}

static void _add_nodes(cop_victim_search_t *search, cop_fit_node_t **by_node)
{
	for (uint32_t i = 0; i < search->ledger->node_count; i++) {
		const cop_node_t *node = &search->ledger->nodes[i];
		const cop_reach_t *reach = &search->wish.nodes[i];
		bool in_scope = _in_scope(search, i);

		if (!in_scope && !reach->required)
			continue;
		by_node[i] = cop_fit_add_node(search->model, i, node->capacity);
		by_node[i]->group = search->model->groups ? reach->group : 0;
		by_node[i]->required = reach->required;
		if (in_scope)
			cop_fit_share_cpus(search->model, by_node[i]);
		else
			cop_fit_occupy(search->model, by_node[i],
				       node->capacity, NULL);
	}
}

/* RET the node allocation's size with what the job blocks there. It lasts as
 * the scene. */
static const cop_tres_t *_with_blocked(cop_victim_search_t *search,
				       const cop_job_t *job,
				       const cop_node_alloc_t *node_alloc)
{
	cop_tres_t tres = *node_alloc->tres;
	const cop_tres_t *kept;

	search->wish.blocks(job, node_alloc->node, &tres);
	kept = cop_tres_keep(&search->ledger->tres_table, &tres);
	cop_vec_add(&search->blocked, kept);
	return kept;
}

/* RET what the job takes from the claimant: all the node, if they clash */
static const cop_tres_t *_taken(cop_victim_search_t *search,
				const cop_job_t *job,
				const cop_node_alloc_t *node_alloc)
{
	const cop_wish_t *wish = &search->wish;

	if (wish->clashes &&
	    (wish->nodes[node_alloc->node].guarded || !job->alloc) &&
	    wish->clashes(search->job, job, node_alloc->node))
		return search->ledger->nodes[node_alloc->node].capacity;
	if (node_alloc->tres->has & wish->rivals)
		return _with_blocked(search, job, node_alloc);
	return node_alloc->tres;
}

static void _occupy(cop_victim_search_t *search, cop_fit_node_t **by_node,
		    const cop_job_t *job, const cop_alloc_t *alloc,
		    cop_candidate_t *candidate)
{
	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *node_alloc = &alloc->node_allocs[i];

		if (by_node[node_alloc->node])
			cop_fit_occupy(search->model, by_node[node_alloc->node],
				       _taken(search, job, node_alloc),
				       candidate);
	}
}

/* RET whether the job is the one that stands for its ring */
static bool _leads(const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (comp->alloc && comp->id < job->id)
			return false;
	return true;
}

static void _add_job(cop_victim_search_t *search, cop_fit_node_t **by_node,
		     cop_job_t *job)
{
	cop_candidate_t *candidate = cop_fit_add_candidate(search->model, job);
	bool frees = false;

	COP_EACH_HET_COMP (comp, job) {
		if (!comp->alloc)
			continue;
		_occupy(search, by_node, comp, comp->alloc, candidate);
		for (size_t i = 0; i < search->needs.count; i++) {
			candidate->frees[i] +=
				_frees(comp, search->needs.items[i]);
			frees |= candidate->frees[i] > 0;
		}
	}
	if (!frees && !candidate->holding_count)
		search->model->candidate_count--;
}

static cop_fit_bounds_t _bounds(const cop_victim_search_t *search)
{
	cop_fit_bounds_t bounds = {
		.nodes = search->ledger->node_count,
		.candidates = search->ledger->running.count,
		.needs = search->needs.count,
		.groups = search->wish.groups,
		.max_groups = search->wish.max_groups,
	};

	COP_EACH (const cop_job_t, job, &search->ledger->running)
		bounds.holdings += job->alloc->count;
	return bounds;
}

/* RET the amount of a dimension, in whole cores or sockets if it is of CPUs */
static double _round(const cop_victim_search_t *search,
		     const cop_fit_node_t *fit_node, int d, double amount)
{
	const cop_node_t *node = &search->ledger->nodes[fit_node->node];

	if (search->model->resource[d] != COP_CPU)
		return amount;
	return fmin(
		cop_request_round_cpus(search->model->request, node, amount),
		node->capacity->of[COP_CPU]);
}

static uint32_t _read_node_alloc(void *arg, uint32_t n, cop_tres_t *tres)
{
	spread_t *spread = arg;
	const cop_victim_search_t *search = spread->search;
	const cop_fit_model_t *model = search->model;
	const cop_fit_node_t *fit_node = spread->nodes.items[n];
	const cop_tres_t *capacity =
		search->ledger->nodes[fit_node->node].capacity;

	for (int d = 0; d < model->dimensions; d++) {
		double least = _round(search, fit_node, d, fit_node->least[d]);
		double more = fmin(spread->spare[d],
				   floor(fit_node->free[d]) - least);

		if (model->resource[d] == COP_CPU &&
		    model->request->mem_per_cpu > 0 &&
		    n + 1 < spread->nodes.count)
			more = fmin(more, fit_node->offer[d] - least);
		more = _round(search, fit_node, d, fmax(more, 0));
		spread->spare[d] -= more;
		cop_tres_set(tres, model->resource[d], least + more);
	}
	COP_EACH_BIT (r, model->request->whole)
		cop_tres_set(tres, r, capacity->of[r]);
	cop_request_fit_memory(model->request, tres);
	return fit_node->node;
}

static cop_alloc_t *_lay_out(const cop_victim_search_t *search,
			     const cop_trial_t *trial)
{
	const cop_fit_model_t *model = search->model;
	spread_t spread = { .search = search };
	cop_alloc_t *alloc;

	for (uint32_t i = 0; i < model->node_count; i++)
		if (trial->nodes[model->nodes[i].node])
			cop_vec_add(&spread.nodes, &model->nodes[i]);
	for (int d = 0; d < model->dimensions; d++) {
		int r = model->resource[d];

		spread.spare[d] = r == COP_CPU ? trial->cpus :
						 model->request->total.of[r];
		COP_EACH (const cop_fit_node_t, fit_node, &spread.nodes)
			spread.spare[d] -=
				_round(search, fit_node, d, fit_node->least[d]);
	}
	alloc = cop_alloc_create(search->ledger, search->job_part->assoc->queue,
				 spread.nodes.count, _read_node_alloc, &spread,
				 search->job_part->tres);
	if (search->wish.closes)
		cop_alloc_close(search->ledger, alloc, search->wish.closes);
	cop_vec_free(&spread.nodes, NULL);
	return alloc;
}

/* The selector may count on room that is held for another claim. */
static bool _holds_all(const cop_fit_model_t *model, const cop_alloc_t *alloc)
{
	const cop_tres_t *wanted = &model->request->total;

	for (int d = 0; d < model->dimensions; d++) {
		int r = model->resource[d];

		if (cop_above(wanted->of[r], alloc->total->of[r]))
			return false;
	}
	return alloc->count;
}

static bool _ask_selector(cop_victim_search_t *search, cop_trial_t *trial)
{
	const cop_fit_model_t *model = search->model;
	cop_vec_t gone = { 0 };
	bool placed;

	EACH_CANDIDATE (each, model)
		if (each->gone)
			cop_vec_add(&gone, each->job);
	for (uint32_t i = 0; i < model->node_count; i++)
		trial->nodes[model->nodes[i].node] = model->nodes[i].usable;
	trial->gone = &gone;
	placed = search->ops->confirm(search->ops->arg, trial);
	trial->gone = NULL;
	cop_vec_free(&gone, NULL);
	return placed;
}

extern void cop_case_set_scene(cop_victim_search_t *search)
{
	const cop_ledger_t *ledger = search->ledger;
	cop_fit_node_t **by_node =
		cop_calloc(ledger->node_count, sizeof(void *));
	cop_fit_bounds_t bounds;

	search->on_nodes = search->wish.request;
	COP_EACH_BIT (r, ledger->licenses)
		cop_tres_set(&search->on_nodes.total, r, 0);
	_exclude_other_comps(search);
	_find_needs(search);
	bounds = _bounds(search);
	search->model = cop_fit_create(&search->on_nodes, &bounds);
	for (size_t i = 0; i < search->needs.count; i++)
		search->model->needs[i] =
			((cop_need_t *) search->needs.items[i])->amount;
	_add_nodes(search, by_node);
	COP_EACH (const cop_claim_t, claim, &ledger->claims)
		_occupy(search, by_node, claim->job, claim->alloc, NULL);
	COP_EACH (cop_job_t, job, &ledger->running)
		if (_leads(job))
			_add_job(search, by_node, job);
	cop_fit_open(search->model);
	free(by_node);
}

extern void cop_case_clear_scene(cop_victim_search_t *search)
{
	cop_fit_destroy(search->model);
	search->model = NULL;
	cop_vec_free(&search->needs, free);
	COP_EACH (const cop_tres_t, tres, &search->blocked)
		cop_tres_drop(&search->ledger->tres_table, tres);
	cop_vec_free(&search->blocked, NULL);
}

extern bool cop_case_confirm(cop_victim_search_t *search)
{
	cop_fit_model_t *model = search->model;
	cop_trial_t trial = {
		.job = search->job,
		.job_part = search->job_part,
		.nodes = cop_calloc(search->ledger->node_count, sizeof(bool)),
	};
	cop_alloc_t *alloc = NULL;
	bool placed = _ask_selector(search, &trial) &&
		      _holds_all(model, alloc = _lay_out(search, &trial));
	bool agreed = placed && cop_rights_cover(search, alloc);

	search->refused |= !placed;
	search->outgrown |= placed && !agreed;
	if (agreed) {
		cop_alloc_destroy(search->ledger, search->alloc);
		search->alloc = alloc;
		for (uint32_t i = 0; i < model->node_count; i++)
			model->nodes[i].picked =
				trial.nodes[model->nodes[i].node];
	} else {
		cop_alloc_destroy(search->ledger, alloc);
	}
	free(trial.nodes);
	return agreed;
}
