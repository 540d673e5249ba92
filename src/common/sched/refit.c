/* refit.c - have the selector make a job small enough for its limits */
#include "src/common/sched/refit.h"

#include <stdlib.h>

#include "src/common/ledger/exclusive.h"
#include "src/common/util/memory.h"

#define MAX_TRIES 8

typedef struct {
	const cop_ledger_t *ledger;
	cop_selection_t *selection;
	cop_nodes_t *allowed;
	bool may_shrink;
	bool shrunk; /* for the last try */

	/* What the last try gave, and the rule that it broke */
	const cop_alloc_t *alloc;
	const cop_verdict_t *verdict;
} refit_t;

/* A job with a range of nodes takes as many as the rule has room for. */
static bool _shrink(const refit_t *refit)
{
	const cop_verdict_t *verdict = refit->verdict;
	cop_selection_t *selection = refit->selection;
	uint32_t count = refit->alloc->count;
	double part = fmax(verdict->max - verdict->used, 0) / verdict->need;

	if (count <= selection->min_nodes || !refit->may_shrink)
		return false;
	count = fmin(count * part + COP_SLACK, count - 1);
	selection->max_nodes = COP_MAX(count, selection->min_nodes);
	selection->req_nodes =
		COP_MIN(selection->req_nodes, selection->max_nodes);
	return true;
}

/* Leaves the nodes that the owner has, and as many others as it may add. */
static void _keep_to_owners_nodes(const refit_t *refit)
{
	const cop_verdict_t *verdict = refit->verdict;
	double more = verdict->max - verdict->used + COP_SLACK;

	COP_EACH_NODE (node, refit->allowed)
		if (!cop_usage_has_node(verdict->usage, node))
			cop_nodes_remove(refit->allowed, node);
	for (uint32_t i = 0; i < refit->alloc->count && more >= 1; i++) {
		uint32_t node = refit->alloc->node_allocs[i].node;

		more -= !cop_nodes_has(refit->allowed, node);
		cop_nodes_add(refit->allowed, node);
	}
}

/* Leaves the closed nodes that are paid for, and as many others as fit. */
static void _keep_to_closed_nodes(const refit_t *refit)
{
	const cop_alloc_t *extent = cop_alloc_extent(refit->alloc);
	const cop_verdict_t *verdict = refit->verdict;
	double room = verdict->max - verdict->used;

	COP_EACH_NODE (node, refit->allowed)
		if (!cop_closed_by(refit->ledger, verdict->usage, node))
			cop_nodes_remove(refit->allowed, node);
	for (uint32_t i = 0; i < extent->count; i++) {
		const cop_node_alloc_t *on = &extent->node_allocs[i];
		double amount = on->tres->of[verdict->resource];

		if (cop_nodes_has(refit->allowed, on->node) ||
		    cop_above(amount, room))
			continue;
		room -= amount;
		cop_nodes_add(refit->allowed, on->node);
	}
}

/* Whole nodes, or GPUs of any type, cost less on nodes that have less. */
static void _keep_to_smaller_nodes(const refit_t *refit)
{
	const cop_node_t *nodes = refit->ledger->cluster.nodes;
	int r = refit->verdict->resource;
	double largest = 0;

	for (uint32_t i = 0; i < refit->alloc->count; i++)
		largest = fmax(largest, nodes[refit->alloc->node_allocs[i].node]
						.capacity->of[r]);
	COP_EACH_NODE (node, refit->allowed)
		if (nodes[node].capacity->of[r] >= largest)
			cop_nodes_remove(refit->allowed, node);
}

/* RET whether there was a way left to make the job smaller */
static bool _narrow(refit_t *refit)
{
	const cop_verdict_t *verdict = refit->verdict;
	const cop_usage_t *usage = verdict->usage;
	uint32_t before = cop_nodes_count(refit->allowed), after;

	if (verdict->cause < COP_CAUSE_LIMIT || verdict->need <= 0)
		return false;
	if ((refit->shrunk = _shrink(refit)))
		return true;
	if (refit->alloc->closed && usage &&
	    usage->of[verdict->resource][COP_IDLE] > 0)
		_keep_to_closed_nodes(refit);
	else if (verdict->resource != COP_NODE)
		_keep_to_smaller_nodes(refit);
	else if (usage && usage->counts_nodes)
		_keep_to_owners_nodes(refit);
	after = cop_nodes_count(refit->allowed);
	return after && after < before;
}

extern bool cop_select_within_limits(cop_sched_t *sched,
				     cop_selection_t *selection,
				     const cop_nodes_t *allowed,
				     cop_verdict_t *verdict)
{
	const cop_backend_t *backend = sched->backend;
	uint32_t max_nodes = selection->max_nodes;
	uint32_t req_nodes = selection->req_nodes;
	refit_t refit = { .ledger = sched->ledger,
			  .selection = selection,
			  .allowed = cop_nodes_copy(allowed),
			  .may_shrink = max_nodes,
			  .verdict = verdict };
	bool placed = false, again = true;

	for (int tries = 0; again && tries < MAX_TRIES; tries++) {
		cop_attempt_t attempt = { .job = selection->job,
					  .job_part = selection->job_part };
		cop_alloc_t *alloc;

		selection->error = 0;
		cop_nodes_assign(selection->nodes, refit.allowed);
		placed =
			cop_nodes_include(refit.allowed, selection->required) &&
			backend->select(sched, selection);
		if (!placed) {
			/*
			 * With fewer nodes the job did not fit: try another
			 * way.
			 */
			again = refit.shrunk;
			refit.shrunk = refit.may_shrink = false;
			selection->max_nodes = max_nodes;
			selection->req_nodes = req_nodes;
			continue;
		}
		if (!verdict)
			break;
		alloc = backend->read_alloc(sched, selection);
		cop_alloc_set_pool(sched->ledger, alloc,
				   selection->job_part->assoc->share->pool);
		attempt.alloc = refit.alloc = alloc;
		placed = cop_limits_check(sched->ledger, &attempt, verdict);
		again = !placed && _narrow(&refit);
		if (!placed)
			backend->discard(sched, selection);
		cop_alloc_destroy(sched->ledger, alloc);
	}
	selection->max_nodes = max_nodes;
	selection->req_nodes = req_nodes;
	free(refit.allowed);
	return placed;
}
