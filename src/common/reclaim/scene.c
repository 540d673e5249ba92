/* scene.c - the model of a claimant's room, made from the ledger */
#include <stdlib.h>

#include "src/common/reclaim/case.h"
#include "src/common/util/alloc.h"

/* Shares a request out over the nodes that the selector picked */
typedef struct {
	const cop_case_t *suit;
	cop_vec_t spots;
	double spare[COP_MAX_RESOURCES]; /* by dimension, above the least */
} spread_t;

static void _add_need(cop_case_t *suit, const cop_share_t *share, int resource,
		      double amount)
{
	cop_need_t *need;

	if (!cop_above(amount, 0))
		return;
	need = cop_alloc(1, sizeof(*need));
	*need = (cop_need_t){ share, resource, amount };
	cop_vec_add(&suit->needs, need);
}

static void _find_needs(cop_case_t *suit)
{
	const cop_ledger_t *ledger = suit->ledger;
	const cop_seat_t *seat = suit->bid->seat;
	const cop_size_t *size = suit->bid->size;
	cop_size_t rest;

	/* A job that takes one of several licences wishes for just one. */
	COP_EACH_BIT (r, suit->wish.request.total.has & ledger->licenses)
		_add_need(suit, NULL, r,
			  cop_meter_held(&ledger->license_use, r) +
				  size->of[r] - ledger->license_total.of[r]);
	if (suit->own_only)
		return;
	size = cop_gate_beyond_own(seat, size, false, &rest);
	for (const cop_share_t *up = seat->share; up; up = up->parent)
		COP_EACH_BIT (r, up->capped & size->has)
			_add_need(suit, up, r,
				  cop_meter_held(&up->meter, r) + size->of[r] -
					  up->stakes[r].ceiling);
}

static double _frees(const cop_job_t *job, const cop_need_t *need)
{
	const cop_share_t *share = job->bids->seat->share;
	const cop_layout_t *layout = cop_layout_extent(job->layout);

	if (!need->share)
		return layout->total->of[need->resource];
	if (job->reserved || share->pool != need->share->pool ||
	    !layout->on[COP_SHARED] ||
	    !cop_queue_within(share->queue, need->share->queue))
		return 0;
	return layout->on[COP_SHARED]->of[need->resource];
}

static bool _in_scope(const cop_case_t *suit, uint32_t index)
{
	const cop_node_t *node = &suit->ledger->nodes[index];

	if (!suit->wish.nodes[index].eligible)
		return false;
	if (!node->owner)
		return !suit->own_only;
	return node->owner == suit->bid->seat->queue->owner;
}

/* The scheduler gives each component of a job nodes of its own. */
static void _exclude_other_parts(cop_case_t *suit)
{
	COP_EACH_PART (part, suit->job) {
		const cop_layout_t *layout;

		if (part == suit->job || !cop_job_claims(part))
			continue;
		layout = part->plea->claims->layout;
		for (uint32_t i = 0; i < layout->count; i++)
			suit->wish.nodes[layout->slots[i].node].eligible =
				false;
	}
}

static void _add_spots(cop_case_t *suit, cop_spot_t **by_node)
{
	for (uint32_t i = 0; i < suit->ledger->node_count; i++) {
		const cop_node_t *node = &suit->ledger->nodes[i];
		const cop_reach_t *reach = &suit->wish.nodes[i];
		bool in_scope = _in_scope(suit, i);

		if (!in_scope && !reach->required)
			continue;
		by_node[i] = cop_room_add_spot(suit->room, i, node->capacity);
		by_node[i]->group = suit->room->groups ? reach->group : 0;
		by_node[i]->required = reach->required;
		if (in_scope)
			cop_room_share_cpus(suit->room, by_node[i]);
		else
			cop_room_occupy(suit->room, by_node[i], node->capacity,
					NULL);
	}
}

/* RET the slot's size with what the job blocks there. It lasts as the scene. */
static const cop_size_t *_with_blocked(cop_case_t *suit, const cop_job_t *job,
				       const cop_slot_t *slot)
{
	cop_size_t size = *slot->size;
	const cop_size_t *kept;

	suit->wish.blocks(job, slot->node, &size);
	kept = cop_size_keep(&suit->ledger->sizes, &size);
	cop_vec_add(&suit->blocked, kept);
	return kept;
}

/* RET what the job takes from the claimant: all the node, if they clash */
static const cop_size_t *_taken(cop_case_t *suit, const cop_job_t *job,
				const cop_slot_t *slot)
{
	const cop_wish_t *wish = &suit->wish;

	if (wish->clashes &&
	    (wish->nodes[slot->node].guarded || !job->layout) &&
	    wish->clashes(suit->job, job, slot->node))
		return suit->ledger->nodes[slot->node].capacity;
	if (slot->size->has & wish->rivals)
		return _with_blocked(suit, job, slot);
	return slot->size;
}

static void _occupy(cop_case_t *suit, cop_spot_t **by_node,
		    const cop_job_t *job, const cop_layout_t *layout,
		    cop_candidate_t *candidate)
{
	for (uint32_t i = 0; i < layout->count; i++) {
		const cop_slot_t *slot = &layout->slots[i];

		if (by_node[slot->node])
			cop_room_occupy(suit->room, by_node[slot->node],
					_taken(suit, job, slot), candidate);
	}
}

/* RET whether the job is the one that stands for its ring */
static bool _leads(const cop_job_t *job)
{
	COP_EACH_PART (part, job)
		if (part->layout && part->id < job->id)
			return false;
	return true;
}

static void _add_job(cop_case_t *suit, cop_spot_t **by_node, cop_job_t *job)
{
	cop_candidate_t *candidate = cop_room_add_candidate(suit->room, job);
	bool frees = false;

	COP_EACH_PART (part, job) {
		if (!part->layout)
			continue;
		_occupy(suit, by_node, part, part->layout, candidate);
		for (size_t i = 0; i < suit->needs.count; i++) {
			candidate->frees[i] +=
				_frees(part, suit->needs.items[i]);
			frees |= candidate->frees[i] > 0;
		}
	}
	if (!frees && !candidate->piece_count)
		suit->room->candidate_count--;
}

static cop_room_bounds_t _bounds(const cop_case_t *suit)
{
	cop_room_bounds_t bounds = {
		.spots = suit->ledger->node_count,
		.candidates = suit->ledger->running.count,
		.needs = suit->needs.count,
		.groups = suit->wish.groups,
		.max_groups = suit->wish.max_groups,
	};

	COP_EACH (const cop_job_t, job, &suit->ledger->running)
		bounds.pieces += job->layout->count;
	return bounds;
}

/* RET the amount of a dimension, in whole cores or sockets if it is of CPUs */
static double _round(const cop_case_t *suit, const cop_spot_t *spot, int d,
		     double amount)
{
	const cop_node_t *node = &suit->ledger->nodes[spot->node];

	if (suit->room->resource[d] != COP_CPU)
		return amount;
	return fmin(cop_request_round_cpus(suit->room->request, node, amount),
		    node->capacity->of[COP_CPU]);
}

static uint32_t _read_slot(void *arg, uint32_t n, cop_size_t *size)
{
	spread_t *spread = arg;
	const cop_case_t *suit = spread->suit;
	const cop_room_t *room = suit->room;
	const cop_spot_t *spot = spread->spots.items[n];
	const cop_size_t *capacity = suit->ledger->nodes[spot->node].capacity;

	for (int d = 0; d < room->dimensions; d++) {
		double least = _round(suit, spot, d, spot->least[d]);
		double more =
			fmin(spread->spare[d], floor(spot->free[d]) - least);

		if (room->resource[d] == COP_CPU &&
		    room->request->mem_per_cpu > 0 &&
		    n + 1 < spread->spots.count)
			more = fmin(more, spot->offer[d] - least);
		more = _round(suit, spot, d, fmax(more, 0));
		spread->spare[d] -= more;
		cop_size_set(size, room->resource[d], least + more);
	}
	COP_EACH_BIT (r, room->request->whole)
		cop_size_set(size, r, capacity->of[r]);
	cop_request_fit_memory(room->request, size);
	return spot->node;
}

static cop_layout_t *_lay_out(const cop_case_t *suit, const cop_trial_t *trial)
{
	const cop_room_t *room = suit->room;
	spread_t spread = { .suit = suit };
	cop_layout_t *layout;

	for (uint32_t i = 0; i < room->spot_count; i++)
		if (trial->nodes[room->spots[i].node])
			cop_vec_add(&spread.spots, &room->spots[i]);
	for (int d = 0; d < room->dimensions; d++) {
		int r = room->resource[d];

		spread.spare[d] =
			r == COP_CPU ? trial->cpus : room->request->total.of[r];
		COP_EACH (const cop_spot_t, spot, &spread.spots)
			spread.spare[d] -=
				_round(suit, spot, d, spot->least[d]);
	}
	layout = cop_layout_create(suit->ledger, suit->bid->seat->queue,
				   spread.spots.count, _read_slot, &spread,
				   suit->bid->size);
	if (suit->wish.closes)
		cop_layout_close(suit->ledger, layout, suit->wish.closes);
	cop_vec_free(&spread.spots, NULL);
	return layout;
}

/* The selector may count on room that is held for another claim. */
static bool _holds_all(const cop_room_t *room, const cop_layout_t *layout)
{
	const cop_size_t *wanted = &room->request->total;

	for (int d = 0; d < room->dimensions; d++) {
		int r = room->resource[d];

		if (cop_above(wanted->of[r], layout->total->of[r]))
			return false;
	}
	return layout->count;
}

static bool _ask_selector(cop_case_t *suit, cop_trial_t *trial)
{
	const cop_room_t *room = suit->room;
	cop_vec_t gone = { 0 };
	bool placed;

	EACH_CANDIDATE (each, room)
		if (each->gone)
			cop_vec_add(&gone, each->job);
	for (uint32_t i = 0; i < room->spot_count; i++)
		trial->nodes[room->spots[i].node] = room->spots[i].usable;
	trial->gone = &gone;
	placed = suit->site->confirm(suit->site->arg, trial);
	trial->gone = NULL;
	cop_vec_free(&gone, NULL);
	return placed;
}

extern void cop_case_set_scene(cop_case_t *suit)
{
	const cop_ledger_t *ledger = suit->ledger;
	cop_spot_t **by_node = cop_alloc(ledger->node_count, sizeof(void *));
	cop_room_bounds_t bounds;

	suit->on_nodes = suit->wish.request;
	COP_EACH_BIT (r, ledger->licenses)
		cop_size_set(&suit->on_nodes.total, r, 0);
	_exclude_other_parts(suit);
	_find_needs(suit);
	bounds = _bounds(suit);
	suit->room = cop_room_create(&suit->on_nodes, &bounds);
	for (size_t i = 0; i < suit->needs.count; i++)
		suit->room->needs[i] =
			((cop_need_t *) suit->needs.items[i])->amount;
	_add_spots(suit, by_node);
	COP_EACH (const cop_claim_t, claim, &ledger->claims)
		_occupy(suit, by_node, claim->job, claim->layout, NULL);
	COP_EACH (cop_job_t, job, &ledger->running)
		if (_leads(job))
			_add_job(suit, by_node, job);
	cop_room_open(suit->room);
	free(by_node);
}

extern void cop_case_clear_scene(cop_case_t *suit)
{
	cop_room_destroy(suit->room);
	suit->room = NULL;
	cop_vec_free(&suit->needs, free);
	COP_EACH (const cop_size_t, size, &suit->blocked)
		cop_size_drop(&suit->ledger->sizes, size);
	cop_vec_free(&suit->blocked, NULL);
}

extern bool cop_case_confirm(cop_case_t *suit)
{
	cop_room_t *room = suit->room;
	cop_trial_t trial = {
		.job = suit->job,
		.bid = suit->bid,
		.nodes = cop_alloc(suit->ledger->node_count, sizeof(bool)),
	};
	cop_layout_t *layout = NULL;
	bool placed = _ask_selector(suit, &trial) &&
		      _holds_all(room, layout = _lay_out(suit, &trial));
	bool agreed = placed && cop_rights_cover(suit, layout);

	suit->refused |= !placed;
	suit->outgrown |= placed && !agreed;
	if (agreed) {
		cop_layout_destroy(suit->ledger, suit->layout);
		suit->layout = layout;
		for (uint32_t i = 0; i < room->spot_count; i++)
			room->spots[i].picked =
				trial.nodes[room->spots[i].node];
	} else {
		cop_layout_destroy(suit->ledger, layout);
	}
	free(trial.nodes);
	return agreed;
}
