/* model.c - build the fit model from the claimant's nodes and their jobs */
#include <stdlib.h>

#include "src/common/reclaim/shortlist.h"
#include "src/common/reclaim/suspend.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

static void _add_need(cop_victim_search_t *search, const cop_share_t *share,
		      int resource, double amount, bool of_guarantee)
{
	cop_need_t *need;

	if (!cop_above(amount, 0))
		return;
	need = cop_calloc(1, sizeof(*need));
	*need = (cop_need_t){ share, resource, amount, of_guarantee };
	cop_vec_add(&search->needs, need);
}

/* Of a choice of licences, the job needs the one that is nearest to free. */
static void _find_license_needs(cop_victim_search_t *search)
{
	const cop_ledger_t *ledger = search->ledger;
	cop_mask_t counted = search->request.total.has & ledger->licenses;
	int choices = search->request.license_choices, best = 0;
	double least = INFINITY;

	COP_EACH_BIT (r, counted) {
		double shortage = cop_usage_held(&ledger->license_use, r,
						 search->whatif) +
				  search->job_part->tres->of[r] -
				  ledger->license_total.of[r];

		if (!choices)
			_add_need(search, NULL, r, shortage, false);
		if (shortage < least) {
			least = shortage;
			best = r;
		}
	}
	/* A choice that the ledger does not count may be free. */
	if (choices && choices == __builtin_popcountll(counted))
		_add_need(search, NULL, best, least, false);
}

static void _find_ceiling_needs(cop_victim_search_t *search)
{
	const cop_queue_assoc_t *assoc = search->job_part->assoc;
	cop_tres_t rest;
	const cop_tres_t *tres =
		cop_pooled_charge(search->job_part, search->whatif, &rest);

	for (const cop_share_t *up = assoc->share; up; up = up->parent)
		COP_EACH_BIT (r, up->capped & tres->has)
			_add_need(
				search, up, r,
				cop_usage_held(&up->usage, r, search->whatif) +
					tres->of[r] - up->of[r].ceiling,
				false);
}

/* Other queues give way only once the claimant's own borrows no longer. */
static void _find_guarantee_needs(cop_victim_search_t *search)
{
	const cop_share_t *leaf = search->job_part->assoc->share;
	cop_tres_t rest;
	const cop_tres_t *tres =
		cop_pooled_charge(search->job_part, search->whatif, &rest);

	COP_EACH_BIT (r, cop_share_judged(leaf, tres))
		_add_need(search, leaf, r,
			  cop_usage_held(&leaf->usage, r, search->whatif) -
				  cop_usage_visiting(&leaf->usage, r,
						     search->whatif) +
				  tres->of[r] - leaf->of[r].guaranteed,
			  true);
}

/* RET how much of the need the component's going would meet */
static double _frees(const cop_job_t *comp, const cop_need_t *need)
{
	const cop_share_t *share = comp->parts->assoc->share;
	const cop_alloc_t *alloc = cop_alloc_extent(comp->alloc);
	const cop_tres_t *held = alloc->on[COP_SHARED];

	if (!need->share)
		return alloc->total->of[need->resource];
	if (!held && !need->of_guarantee)
		held = alloc->on[COP_SPARE];
	if (comp->reserved || share->pool != need->share->pool || !held ||
	    !cop_queue_within(share->queue, need->share->queue))
		return 0;
	return held->of[need->resource];
}

/* RET a new set. A required node is in the model even if the job is barred. */
static cop_nodes_t *_find_nodes(const cop_victim_search_t *search)
{
	uint32_t count = search->ledger->cluster.node_count;
	cop_nodes_t *nodes;

	if (search->shortlist)
		return cop_nodes_copy(search->shortlist->nodes);
	nodes = cop_nodes_create(count);
	for (uint32_t i = 0; i < count; i++)
		if (cop_search_may_use(search, i) ||
		    (search->request.required &&
		     cop_nodes_has(search->request.required, i)))
			cop_nodes_add(nodes, i);
	return nodes;
}

static void _add_nodes(cop_victim_search_t *search, const cop_nodes_t *nodes,
		       cop_fit_node_t **by_index)
{
	COP_EACH_NODE (i, nodes) {
		const cop_node_t *node = &search->ledger->cluster.nodes[i];

		by_index[i] = cop_fit_add_node(search->model, i, node);
		if (!cop_search_may_use(search, i))
			cop_fit_close_node(search->model, by_index[i], node);
	}
}

/* RET what the other job takes from the claimant on one node */
static const cop_tres_t *_taken(cop_victim_search_t *search,
				const cop_job_t *other,
				const cop_node_alloc_t *node_alloc)
{
	const cop_request_t *request = &search->request;
	uint32_t node = node_alloc->node;
	cop_tres_t tres;

	if (request->clashes &&
	    (!other->alloc || cop_nodes_has(request->guarded, node)) &&
	    request->clashes(search->job, other, node))
		return search->ledger->cluster.nodes[node].capacity;
	if (!(node_alloc->tres->has & request->blocked_by))
		return node_alloc->tres;
	tres = *node_alloc->tres;
	request->add_blocked(other, node, &tres);
	return cop_search_keep_tres(search, &tres);
}

static void _add_claims(cop_victim_search_t *search, cop_fit_node_t **by_index,
			const cop_vec_t *claims)
{
	COP_EACH (const cop_claim_t, claim, claims) {
		for (uint32_t i = 0; i < claim->alloc->count; i++) {
			const cop_node_alloc_t *on =
				&claim->alloc->node_allocs[i];

			if (by_index[on->node])
				cop_fit_occupy(
					search->model, by_index[on->node],
					_taken(search, claim->job, on), 1);
		}
	}
}

/* The nodes count the component already, but it may block more than that. */
static void _add_holdings(cop_victim_search_t *search,
			  cop_fit_node_t **by_index, const cop_job_t *comp,
			  cop_candidate_t *candidate)
{
	for (uint32_t i = 0; i < comp->alloc->count; i++) {
		const cop_node_alloc_t *on = &comp->alloc->node_allocs[i];
		cop_fit_node_t *fit_node = by_index[on->node];
		const cop_tres_t *taken;

		if (!fit_node)
			continue;
		if ((taken = _taken(search, comp, on)) != on->tres) {
			cop_fit_occupy(search->model, fit_node, on->tres, -1);
			cop_fit_occupy(search->model, fit_node, taken, 1);
		}
		cop_fit_add_holding(search->model, fit_node, taken, candidate);
	}
}

/* The first running component stands for the whole of a heterogeneous job. */
static void _add_candidate(cop_victim_search_t *search,
			   cop_fit_node_t **by_index, cop_job_t *job)
{
	cop_candidate_t *candidate;
	bool frees = false;

	COP_EACH_HET_COMP (comp, job)
		if (comp->alloc && comp->id < job->id)
			return;
	candidate = cop_fit_add_candidate(search->model, job);
	COP_EACH_HET_COMP (comp, job) {
		if (!comp->alloc)
			continue;
		_add_holdings(search, by_index, comp, candidate);
		for (size_t i = 0; i < search->needs.count; i++) {
			candidate->frees[i] +=
				_frees(comp, search->needs.items[i]);
			frees |= candidate->frees[i] > 0;
		}
	}
	/* A shortlist has jobs of other nodes that count as gone. */
	if (!frees && !candidate->holding_count && !search->shortlist)
		search->model->candidate_count--;
}

extern void cop_search_find_needs(cop_victim_search_t *search)
{
	_find_license_needs(search);
	if (!search->own_only)
		_find_ceiling_needs(search);
	if (!search->own_only && (search->rights & COP_RIGHT_GUARANTEE) &&
	    (search->rights & COP_RIGHT_OWN_BORROWING))
		_find_guarantee_needs(search);
}

extern void cop_search_build_model(cop_victim_search_t *search)
{
	const cop_ledger_t *ledger = search->ledger;
	const cop_vec_t *jobs =
		search->shortlist ? &search->shortlist->jobs : &ledger->running;
	cop_nodes_t *nodes = _find_nodes(search);
	cop_fit_bounds_t bounds = { .nodes = cop_nodes_count(nodes),
				    .candidates = jobs->count,
				    .needs = search->needs.count };
	cop_fit_node_t **by_index =
		cop_calloc(ledger->cluster.node_count, sizeof(void *));

	search->on_nodes = search->request;
	COP_EACH_BIT (r, ledger->licenses)
		cop_tres_set(&search->on_nodes.total, r, 0);
	COP_EACH_NODE (i, nodes)
		bounds.holdings += ledger->cluster.nodes[i].job_count;
	search->model = cop_fit_create(&search->on_nodes, &bounds);
	for (size_t i = 0; i < search->needs.count; i++)
		search->model->needs[i] =
			((cop_need_t *) search->needs.items[i])->amount;

	_add_nodes(search, nodes, by_index);
	_add_claims(search, by_index, &ledger->claims);
	_add_claims(search, by_index, &search->whatif->claims);
	COP_EACH (cop_job_t, job, jobs)
		_add_candidate(search, by_index, job);
	cop_suspend_prepare(search);
	cop_fit_open(search->model);
	free(by_index);
	free(nodes);
}

extern void cop_search_free_model(cop_victim_search_t *search)
{
	cop_fit_destroy(search->model);
	search->model = NULL;
	COP_EACH (const cop_tres_t, tres, &search->kept_tres)
		cop_tres_drop(&search->ledger->tres_table, tres);
	cop_vec_free(&search->kept_tres, NULL);
}

extern const cop_tres_t *cop_search_keep_tres(cop_victim_search_t *search,
					      const cop_tres_t *tres)
{
	const cop_tres_t *kept =
		cop_tres_keep(&search->ledger->tres_table, tres);

	cop_vec_add(&search->kept_tres, kept);
	return kept;
}
