/* trial.c - ask the scheduler's selector whether the model's room is real */
#include <stdlib.h>

#include "src/common/reclaim/paused.h"
#include "src/common/reclaim/search.h"
#include "src/common/reclaim/suspend.h"
#include "src/common/util/memory.h"

/* Shares a request out over the nodes that the selector picked */
typedef struct {
	const cop_victim_search_t *search;
	cop_vec_t nodes;
	double spare[COP_MAX_RESOURCES]; /* by dimension, above the least */
} spread_t;

/* RET the amount of a dimension, in whole cores or sockets if it is of CPUs */
static double _round(const cop_victim_search_t *search,
		     const cop_fit_node_t *fit_node, int d, double amount)
{
	const cop_node_t *node = &search->ledger->cluster.nodes[fit_node->node];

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
		search->ledger->cluster.nodes[fit_node->node].capacity;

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

static cop_alloc_t *_make_alloc(const cop_victim_search_t *search,
				const cop_trial_t *trial)
{
	const cop_fit_model_t *model = search->model;
	spread_t spread = { .search = search };
	cop_alloc_t *alloc;

	for (uint32_t i = 0; i < model->node_count; i++)
		if (cop_nodes_has(trial->nodes, model->nodes[i].node))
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
	if (search->request.closes)
		cop_alloc_close(search->ledger, alloc, search->request.closes);
	cop_alloc_set_pool(search->ledger, alloc,
			   search->job_part->assoc->share->pool);
	cop_vec_free(&spread.nodes, NULL);
	return alloc;
}

/* The selector may count on room that is held for another claim. */
static bool _covers_request(const cop_fit_model_t *model,
			    const cop_alloc_t *alloc)
{
	const cop_tres_t *wanted = &model->request->total;

	for (int d = 0; d < model->dimensions; d++) {
		int r = model->resource[d];

		if (cop_above(wanted->of[r], alloc->total->of[r]))
			return false;
	}
	return alloc->count;
}

/* RET a new allocation where the selector has put the job, or NULL */
static cop_alloc_t *_ask_selector(const cop_victim_search_t *search,
				  cop_trial_t *trial)
{
	const cop_fit_model_t *model = search->model;

	for (uint32_t i = 0; i < model->node_count; i++)
		if (model->nodes[i].usable)
			cop_nodes_add(trial->nodes, model->nodes[i].node);
	if (!search->reclaim->ops->trial(search->reclaim->arg, trial))
		return NULL;
	return _make_alloc(search, trial);
}

/* RET whether there were any earlier victims among the gone jobs */
static bool _keep_earlier_victims(cop_vec_t *gone)
{
	size_t all = gone->count, kept = 0;

	for (size_t i = 0; i < all; i++)
		if (!((const cop_job_t *) gone->items[i])->leaving)
			gone->items[kept++] = gone->items[i];
	cop_vec_truncate(gone, kept);
	return kept < all;
}

/*
 * The selector knows of no claims. If it has counted on their room, it is asked
 * again with their victims still in it.
 * RET a new allocation that covers the request, or NULL
 */
static cop_alloc_t *_place(const cop_victim_search_t *search,
			   cop_trial_t *trial, cop_vec_t *gone,
			   cop_vec_t *suspended)
{
	cop_alloc_t *alloc;

	while ((alloc = _ask_selector(search, trial)) &&
	       !_covers_request(search->model, alloc)) {
		bool any = _keep_earlier_victims(suspended);

		cop_alloc_destroy(search->ledger, alloc);
		if (!_keep_earlier_victims(gone) && !any)
			return NULL;
	}
	return alloc;
}

extern bool cop_search_confirm(cop_victim_search_t *search)
{
	cop_fit_model_t *model = search->model;
	cop_vec_t gone = { 0 }, suspended = { 0 }, spared = { 0 };
	cop_trial_t trial = {
		.job = search->job,
		.job_part = search->job_part,
		.gone = &gone,
		.suspended = &suspended,
		.spared = &spared,
		.other_comps = &search->whatif->claims,
		.nodes = cop_nodes_create(search->ledger->cluster.node_count),
	};
	cop_alloc_t *alloc;
	bool agreed;

	EACH_CANDIDATE (each, model)
		if (each->gone)
			cop_vec_add(each->suspends ? &suspended : &gone,
				    each->job);
		else if (cop_paused_spares(search, each))
			cop_vec_add(&spared, each->job);
	alloc = _place(search, &trial, &gone, &suspended);
	agreed = alloc && cop_suspend_rights_cover(search, &suspended, alloc);

	search->refused |= !alloc;
	search->outgrown |= alloc && !agreed;
	if (agreed) {
		cop_alloc_destroy(search->ledger, search->alloc);
		search->alloc = alloc;
		for (uint32_t i = 0; i < model->node_count; i++)
			model->nodes[i].picked = cop_nodes_has(
				trial.nodes, model->nodes[i].node);
	} else {
		cop_alloc_destroy(search->ledger, alloc);
	}
	cop_vec_free(&gone, NULL);
	cop_vec_free(&suspended, NULL);
	cop_vec_free(&spared, NULL);
	free(trial.nodes);
	return agreed;
}
