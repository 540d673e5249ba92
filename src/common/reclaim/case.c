/*
 * case.c - one job's case for room
 *
 * The ways to room are tried from the mildest on: jobs that are going anyway,
 * time limits that are near, then use above targets, then above guarantees.
 */
#include "src/common/reclaim/case.h"

#include <stdlib.h>

#include "src/common/reclaim/search.h"
#include "src/common/util/alloc.h"

#define EACH_CANDIDATE(each, room)                                             \
	for (cop_candidate_t *each = (room)->candidates; /* NOLINT */          \
	     (each) < (room)->candidates + (room)->candidate_count; (each)++)

static void _mark(void *arg, const cop_candidate_t *candidate, int sign)
{
	(void) arg;
	COP_EACH_PART (part, candidate->job)
		if (part->layout && !part->leaving)
			cop_job_charge_leaving(part, sign);
}

static bool _may_go(void *arg, const cop_candidate_t *candidate)
{
	return cop_rights_grounds(arg, candidate);
}

static bool _confirm(void *arg)
{
	return cop_case_confirm(arg);
}

/* RET when the last component ends; one that is past its limit may run on */
static time_t _end(const cop_case_t *suit, const cop_job_t *job)
{
	time_t end = 0;

	COP_EACH_PART (part, job) {
		if (part->state != COP_RUNNING ||
		    (!part->leaving &&
		     part->end + COP_HOLD_UNUSED < suit->ledger->now))
			return COP_UNLIMITED;
		end = COP_MAX(end, part->end);
	}
	return end;
}

/* Counts as gone the jobs that are leaving, or end within their grace + more.
 */
static void _let_end(cop_case_t *suit, bool any, int64_t more)
{
	EACH_CANDIDATE (each, suit->room) {
		const cop_job_t *job = each->job;
		int64_t grace = job->bids->seat->queue->conf->grace_time;
		bool gone =
			any &&
			(job->leaving ||
			 _end(suit, job) - suit->ledger->now - grace <= more);

		if (gone == each->gone)
			continue;
		cop_room_set_gone(suit->room, each, gone);
		_mark(suit, each, gone ? 1 : -1);
	}
}

static cop_mask_t _lacked(const cop_case_t *suit,
			  const cop_candidate_t *candidate)
{
	const cop_room_t *room = suit->room;
	cop_mask_t lacked = COP_BIT(COP_NODE);

	for (uint32_t i = 0; i < candidate->piece_count; i++) {
		const cop_spot_t *spot = candidate->pieces[i].spot;

		lacked |= room->request->whole;
		for (int d = 0; d < room->dimensions; d++)
			if (spot->free[d] < room->most[d])
				lacked |= suit->ledger->kin[room->resource[d]];
	}
	for (size_t i = 0; i < suit->needs.count; i++)
		if (candidate->frees[i] > 0)
			lacked |= COP_BIT(((cop_need_t *) suit->needs.items[i])
						  ->resource);
	return lacked;
}

/* RET how many may be victims at the case's depth */
static size_t _open_candidates(cop_case_t *suit)
{
	size_t count = 0;

	EACH_CANDIDATE (each, suit->room) {
		each->open = !each->gone && !each->bar &&
			     cop_rights_grounds(suit, each);
		count += each->open;
	}
	return count;
}

static void _add_evictions(cop_case_t *suit, const cop_vec_t *victims,
			   cop_finding_t *finding)
{
	COP_EACH (cop_candidate_t, victim, victims) {
		cop_eviction_t *eviction = cop_alloc(1, sizeof(*eviction));
		int64_t grace =
			victim->job->bids->seat->queue->conf->grace_time;

		eviction->victim = victim->job;
		eviction->claimant = suit->job;
		eviction->seat = suit->bid->seat;
		eviction->grounds = cop_rights_grounds(suit, victim);
		cop_eviction_measure(suit->ledger, eviction);
		cop_vec_add(&finding->evictions, eviction);
		cop_vec_add(&finding->awaited, victim->job);
		finding->free_by =
			COP_MAX(finding->free_by, suit->ledger->now + grace);
	}
}

static bool _in_the_way(const cop_case_t *suit,
			const cop_candidate_t *candidate)
{
	for (uint32_t i = 0; i < candidate->piece_count; i++)
		if (candidate->pieces[i].spot->picked)
			return true;
	for (size_t i = 0; i < suit->needs.count; i++)
		if (candidate->frees[i] > 0)
			return true;
	return false;
}

static void _find(cop_case_t *suit, cop_finding_t *finding)
{
	finding->layout = suit->layout;
	suit->layout = NULL;
	finding->free_by = COP_MAX(finding->free_by, suit->ledger->now);
	EACH_CANDIDATE (each, suit->room) {
		time_t end = _end(suit, each->job);

		if (!each->gone || !_in_the_way(suit, each))
			continue;
		cop_vec_add(&finding->awaited, each->job);
		if (end != COP_UNLIMITED)
			finding->free_by = COP_MAX(finding->free_by, end);
	}
}

static bool _without_victims(cop_case_t *suit, cop_finding_t *finding)
{
	const int64_t waits[] = { 0, suit->ledger->policy->reclaim_after };

	for (size_t i = 0; i < COP_COUNT(waits); i++) {
		_let_end(suit, true, waits[i]);
		if (cop_room_fits(suit->room) && cop_case_confirm(suit)) {
			_find(suit, finding);
			return true;
		}
	}
	return false;
}

static bool _with_victims(cop_case_t *suit, cop_finding_t *finding)
{
	cop_judge_t judge = { _mark, _may_go, _confirm, suit };
	cop_depth_t deepest = COP_TO_TARGET;
	cop_vec_t victims = { 0 };
	bool found = false;

	if (!suit->own_only && (suit->rights & COP_RIGHT_EXPRESS))
		deepest = COP_TO_NOTHING;
	else if (!suit->own_only && (suit->rights & COP_RIGHT_GUARANTEE))
		deepest = COP_TO_GUARANTEE;
	_let_end(suit, true, 0);
	EACH_CANDIDATE (each, suit->room) {
		each->bar = cop_rights_bar(suit, each->job);
		each->lacked = _lacked(suit, each);
	}
	for (cop_depth_t depth = 0; depth <= deepest && !found; depth++) {
		suit->depth = depth;
		if (!_open_candidates(suit))
			continue;
		cop_rights_price(suit);
		found = cop_search_victims(suit->room, &judge, &victims);
	}
	if (found) {
		_add_evictions(suit, &victims, finding);
		_find(suit, finding);
	}
	cop_vec_free(&victims, NULL);
	return found;
}

/* Lets all go, the least protected first, and blames the one that does it. */
static void _diagnose(cop_case_t *suit, cop_finding_t *finding)
{
	cop_room_t *room = suit->room;
	const cop_candidate_t *last = NULL;

	for (cop_obstacle_t bar = 0; bar < COP_OBSTACLE_FIT; bar++) {
		EACH_CANDIDATE (each, room) {
			if (each->gone || cop_room_fits(room))
				continue;
			if (!each->bar && !(each->open && _may_go(suit, each)))
				each->bar = COP_OBSTACLE_GUARANTEE;
			if (each->bar != bar)
				continue;
			cop_room_set_gone(room, each, true);
			_mark(suit, each, 1);
			last = each;
		}
	}
	finding->obstacle = COP_OBSTACLE_FIT;
	finding->blocker = NULL;
	if (last && last->bar && cop_room_fits(room)) {
		finding->obstacle = last->bar;
		finding->blocker = last->job->bids->seat->queue->conf;
	}
}

static bool _try(cop_case_t *suit, bool own_only, bool victims,
		 cop_finding_t *finding)
{
	bool found;

	suit->own_only = own_only;
	cop_case_set_scene(suit);
	found = _without_victims(suit, finding) ||
		(victims && _with_victims(suit, finding));
	if (!found && victims)
		_diagnose(suit, finding);
	_let_end(suit, false, 0);
	cop_case_clear_scene(suit);
	return found;
}

/* The survey's rights are for the line as a whole, before newer claims. */
static void _check_rights(cop_case_t *suit)
{
	const cop_seat_t *seat = suit->bid->seat;
	cop_size_t rest;
	const cop_size_t *pooled =
		cop_gate_beyond_own(seat, suit->bid->size, false, &rest);

	if (pooled->has)
		suit->rights &= ~COP_RIGHT_OWN_NODES;
	else
		pooled = suit->bid->size;
	suit->fits = cop_rights_fit(seat->share, pooled);
	/* Its own nodes may be of no use to it, for their features say. */
	if (suit->fits && (suit->rights & COP_RIGHT_OWN_NODES))
		suit->rights |= COP_RIGHT_GUARANTEE;
	if (!suit->fits)
		suit->rights &= ~COP_RIGHT_GUARANTEE;
}

static bool _hear(cop_case_t *suit, cop_finding_t *finding)
{
	bool own = suit->rights & COP_RIGHT_OWN_NODES;
	bool pool = suit->rights & ~COP_RIGHT_OWN_NODES;

	if (own && pool &&
	    (_try(suit, true, false, finding) ||
	     _try(suit, false, false, finding)))
		return true;
	return (own && _try(suit, true, true, finding)) ||
	       (pool && _try(suit, false, true, finding));
}

extern bool cop_case_hear(cop_ledger_t *ledger, const cop_site_t *site,
			  cop_job_t *job, cop_bid_t *bid,
			  cop_finding_t *finding)
{
	cop_case_t suit = { .ledger = ledger,
			    .site = site,
			    .job = job,
			    .bid = bid,
			    .rights = bid->rights };
	cop_attempt_t attempt = { job, bid, NULL, false, true };
	cop_verdict_t verdict;
	bool found;

	_check_rights(&suit);
	if (!suit.rights || !cop_gate_further(ledger, &attempt, &verdict))
		return false;
	suit.wish.nodes = cop_alloc(ledger->node_count, sizeof(cop_reach_t));
	found = site->describe(site->arg, job, bid, &suit.wish) &&
		_hear(&suit, finding);
	cop_layout_destroy(ledger, suit.layout);
	free(suit.wish.nodes);
	return found;
}

extern void cop_finding_free(cop_ledger_t *ledger, cop_finding_t *finding)
{
	cop_layout_destroy(ledger, finding->layout);
	cop_vec_free(&finding->evictions, free);
	cop_vec_free(&finding->awaited, NULL);
}
