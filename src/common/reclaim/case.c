/*
 * case.c - one job's case for room
 *
 * The ways to room are tried from the mildest on: jobs that are going anyway,
 * time limits that are near, then use above targets, then above guarantees.
 */
#include "src/common/reclaim/case.h"

#include <stdlib.h>

#include "src/common/reclaim/search.h"
#include "src/common/share/share.h"
#include "src/common/util/alloc.h"

/* The scheduler looks for jobs past their time limits this often, in seconds.
 */
#define TIME_LIMIT_LAG 30

static void _mark(const cop_candidate_t *candidate, int sign)
{
	COP_EACH_PART (part, candidate->job)
		if (part->layout && !part->leaving)
			cop_job_charge_leaving(part, sign);
}

static bool _may_go(void *arg, const cop_candidate_t *candidate)
{
	return cop_rights_grounds(arg, candidate);
}

static bool _overdue(void *arg)
{
	const cop_site_t *site = ((cop_case_t *) arg)->site;

	return site->overdue(site->arg);
}

static bool _confirm(void *arg)
{
	return cop_case_confirm(arg);
}

/* RET when the last component ends; one that is past its limit may run on */
static time_t _end(const cop_case_t *suit, const cop_job_t *job)
{
	time_t now = suit->ledger->now, end = 0;

	COP_EACH_PART (part, job) {
		if (part->leaving)
			end = COP_MAX(end, COP_MIN(part->end,
						   now + cop_job_grace(job)));
		else if (part->state != COP_RUNNING ||
			 part->end < now - TIME_LIMIT_LAG)
			return COP_UNLIMITED;
		else if (part->end <= now)
			end = COP_MAX(end, part->end + TIME_LIMIT_LAG);
		else
			end = COP_MAX(end, part->end);
	}
	return end;
}

static void _set_gone(cop_case_t *suit, cop_candidate_t *candidate, bool gone)
{
	if (gone == candidate->gone)
		return;
	cop_room_set_gone(suit->room, candidate, gone);
	_mark(candidate, gone ? 1 : -1);
}

/* Counts as gone just the jobs that end within their grace and more. */
static void _let_end(cop_case_t *suit, int64_t more)
{
	EACH_CANDIDATE (each, suit->room)
		_set_gone(suit, each, each->late <= more);
}

static void _put_all_back(cop_case_t *suit)
{
	EACH_CANDIDATE (each, suit->room)
		_set_gone(suit, each, false);
}

static void _note_ends(cop_case_t *suit)
{
	EACH_CANDIDATE (each, suit->room)
		each->late = _end(suit, each->job) - suit->ledger->now -
			     cop_job_grace(each->job);
}

/* Where the selector has refused, what is free may lie in the wrong place. */
static cop_mask_t _lacked(const cop_case_t *suit,
			  const cop_candidate_t *candidate)
{
	const cop_room_t *room = suit->room;
	cop_mask_t lacked = COP_BIT(COP_NODE);

	for (uint32_t i = 0; i < candidate->piece_count; i++) {
		const cop_spot_t *spot = candidate->pieces[i].spot;

		lacked |= room->request->whole;
		if (room->request->exclusive)
			lacked |= COP_BIT(COP_CPU);
		for (int d = 0; d < room->dimensions; d++)
			if (spot->free[d] < room->most[d] || suit->refused)
				lacked |= COP_BIT(room->resource[d]);
	}
	if (lacked & suit->ledger->gres)
		lacked |= suit->wish.rivals;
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

/* Each has its grounds once those before it are gone. */
static void _add_evictions(cop_case_t *suit, const cop_vec_t *victims,
			   cop_finding_t *finding)
{
	COP_EACH (cop_candidate_t, victim, victims) {
		cop_eviction_t *eviction = cop_alloc(1, sizeof(*eviction));

		eviction->victim = victim->job;
		eviction->claimant = suit->job;
		eviction->seat = suit->bid->seat;
		eviction->grounds = cop_rights_grounds(suit, victim);
		cop_eviction_measure(suit->ledger, eviction);
		cop_eviction_justify(suit, victim, eviction);
		cop_vec_add(&finding->evictions, eviction);
		cop_vec_add(&finding->awaited, victim->job);
		finding->free_by =
			COP_MAX(finding->free_by,
				suit->ledger->now + cop_job_grace(victim->job));
		_mark(victim, 1);
	}
	COP_EACH (cop_candidate_t, victim, victims)
		_mark(victim, -1);
}

static bool _in_the_way(const cop_case_t *suit,
			const cop_candidate_t *candidate)
{
	for (size_t i = 0; i < suit->needs.count; i++)
		if (candidate->frees[i] > 0)
			return true;
	return cop_candidate_is_picked(candidate);
}

static void _find(cop_case_t *suit, cop_finding_t *finding)
{
	finding->layout = suit->layout;
	suit->layout = NULL;
	finding->free_by = COP_MAX(finding->free_by, suit->ledger->now);
	EACH_CANDIDATE (each, suit->room) {
		if (!each->gone || !_in_the_way(suit, each))
			continue;
		cop_vec_add(&finding->awaited, each->job);
		finding->free_by =
			COP_MAX(finding->free_by, _end(suit, each->job));
	}
}

static bool _fits_as_it_is(cop_case_t *suit, cop_finding_t *finding)
{
	if (!cop_room_fits(suit->room) || !cop_case_confirm(suit))
		return false;
	_find(suit, finding);
	return true;
}

static bool _without_victims(cop_case_t *suit, cop_finding_t *finding)
{
	const int64_t waits[] = { 0, suit->ledger->policy->reclaim_after };

	if (_fits_as_it_is(suit, finding))
		return true;
	for (size_t i = 0; i < COP_COUNT(waits); i++) {
		uint64_t before = suit->room->work;

		_let_end(suit, waits[i]);
		if (suit->room->work != before && _fits_as_it_is(suit, finding))
			return true;
	}
	return false;
}

static cop_depth_t _deepest(const cop_case_t *suit)
{
	if (suit->own_only)
		return COP_TO_TARGET;
	if (suit->rights & COP_RIGHT_EXPRESS)
		return COP_TO_NOTHING;
	return suit->rights & COP_RIGHT_GUARANTEE ? COP_TO_GUARANTEE :
						    COP_TO_TARGET;
}

/* RET whether the claimant lacks more than was thought */
static bool _examine(cop_case_t *suit)
{
	bool more = false;

	EACH_CANDIDATE (each, suit->room) {
		cop_mask_t lacked = _lacked(suit, each);

		each->bar = cop_rights_bar(suit, each->job);
		more |= lacked & ~each->lacked;
		each->lacked = lacked;
	}
	return more;
}

static bool _search(cop_case_t *suit, cop_vec_t *victims)
{
	cop_judge_t judge = { _mark, _may_go, _confirm, _overdue, suit };

	for (cop_depth_t depth = 0; depth <= _deepest(suit); depth++) {
		suit->depth = depth;
		if (!_open_candidates(suit))
			continue;
		cop_rights_price(suit);
		if (cop_search_victims(suit->room, &judge, victims))
			return true;
	}
	return false;
}

static bool _with_victims(cop_case_t *suit, cop_finding_t *finding)
{
	bool refused = suit->refused, found;
	cop_vec_t victims = { 0 };

	_let_end(suit, 0);
	_examine(suit);
	found = _search(suit, &victims) ||
		(suit->refused != refused && _examine(suit) &&
		 _search(suit, &victims));
	if (found) {
		_add_evictions(suit, &victims, finding);
		_find(suit, finding);
	}
	cop_vec_free(&victims, NULL);
	return found;
}

/* RET whether the job could have had victims in place of time limits */
static bool _victims_would_do(cop_case_t *suit)
{
	EACH_CANDIDATE (each, suit->room)
		_set_gone(suit, each, each->job->leaving);
	suit->depth = _deepest(suit);
	_examine(suit);
	_open_candidates(suit);
	EACH_CANDIDATE (each, suit->room)
		if (each->open)
			_set_gone(suit, each, true);
	return cop_room_fits(suit->room);
}

/*
 * A hold takes a job to the head of the line. So room that costs no victim is
 * held only for a job that would stand there anyway, or that spares victims.
 */
static bool _is_owed(cop_case_t *suit, const cop_finding_t *finding)
{
	bool held_back =
		suit->bid->seat->share->starving_survey == suit->ledger->survey;

	if (finding->evictions.count ||
	    (suit->rights & (COP_RIGHT_OWN_NODES | COP_RIGHT_EXPRESS)) ||
	    ((suit->rights & COP_RIGHT_GUARANTEE) && !held_back))
		return true;
	return finding->awaited.count && _victims_would_do(suit);
}

/* RET the candidate with that bar whose going makes the job fit, or NULL */
static const cop_candidate_t *_let_go(cop_case_t *suit, cop_obstacle_t bar)
{
	EACH_CANDIDATE (each, suit->room) {
		if (each->gone || each->bar != bar)
			continue;
		if (!bar && !(each->open && _may_go(suit, each))) {
			each->bar = COP_OBSTACLE_GUARANTEE;
			continue;
		}
		_set_gone(suit, each, true);
		if (cop_room_fits(suit->room))
			return each;
	}
	return NULL;
}

/* The same for the jobs that would be victims, were they not protected */
static const cop_candidate_t *_let_borrowers_go(cop_case_t *suit)
{
	EACH_CANDIDATE (each, suit->room) {
		if (each->gone || each->bar != COP_OBSTACLE_PROTECTED ||
		    each->job->next_part || !_may_go(suit, each))
			continue;
		_set_gone(suit, each, true);
		if (cop_room_fits(suit->room))
			return each;
	}
	return NULL;
}

/* Lets all go, the least entitled first, and blames the one that does it. */
static void _diagnose(cop_case_t *suit, cop_finding_t *finding)
{
	const cop_candidate_t *last = NULL;

	finding->obstacle = COP_OBSTACLE_FIT;
	finding->blocker = NULL;
	if (cop_room_fits(suit->room))
		return;
	if (!(last = _let_go(suit, COP_OBSTACLE_NONE)))
		last = _let_borrowers_go(suit);
	for (cop_obstacle_t bar = COP_OBSTACLE_GUARANTEE;
	     bar < COP_OBSTACLE_FIT && !last; bar++)
		last = _let_go(suit, bar);
	if (last && last->bar) {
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
	_note_ends(suit);
	found = _without_victims(suit, finding) ||
		(victims && _with_victims(suit, finding));
	if (found)
		finding->owed = _is_owed(suit, finding);
	else if (victims)
		_diagnose(suit, finding);
	_put_all_back(suit);
	cop_case_clear_scene(suit);
	return found;
}

/* The survey's rights are from before the newer claims. */
static void _check_rights(cop_case_t *suit)
{
	const cop_bid_t *bid = suit->bid;
	cop_size_t rest;
	const cop_size_t *pooled =
		cop_gate_beyond_own(bid->seat, bid->size, false, &rest);

	if (!pooled->has)
		pooled = bid->size;
	suit->rights =
		bid->rights & cop_order_rights(suit->ledger, suit->job, bid);
	suit->fits = cop_order_fit(bid->seat->share, pooled);
	suit->judged = cop_share_judged(
		suit->fits ? suit->fits : bid->seat->share, pooled);
}

/* A job that comes out larger than its share may have other grounds left. */
static bool _try_pool(cop_case_t *suit, cop_finding_t *finding)
{
	unsigned by_share = COP_RIGHT_GUARANTEE | COP_RIGHT_BALANCE;

	if (_try(suit, false, true, finding))
		return true;
	if (!suit->outgrown || !(suit->rights & by_share) ||
	    !(suit->rights & (COP_RIGHT_EXPRESS | COP_RIGHT_SOFT)))
		return false;
	suit->rights &= ~by_share;
	return _try(suit, false, true, finding);
}

static bool _hear(cop_case_t *suit, bool victims, cop_finding_t *finding)
{
	bool own = suit->rights & COP_RIGHT_OWN_NODES;
	bool pool = suit->rights & ~COP_RIGHT_OWN_NODES;

	if ((!victims || (own && pool)) &&
	    ((own && _try(suit, true, false, finding)) ||
	     (pool && _try(suit, false, false, finding))))
		return true;
	return victims && ((own && _try(suit, true, true, finding)) ||
			   (pool && _try_pool(suit, finding)));
}

extern bool cop_case_hear(cop_ledger_t *ledger, const cop_site_t *site,
			  cop_job_t *job, cop_bid_t *bid, bool victims,
			  cop_finding_t *finding)
{
	cop_case_t suit = {
		.ledger = ledger, .site = site, .job = job, .bid = bid
	};
	cop_attempt_t attempt = { job, bid, NULL, false, true };
	cop_verdict_t verdict;
	bool found;

	_check_rights(&suit);
	if (!suit.rights || !cop_gate_further(ledger, &attempt, &verdict))
		return false;
	suit.wish.nodes = cop_alloc(ledger->node_count, sizeof(cop_reach_t));
	found = site->describe(site->arg, job, bid, &suit.wish) &&
		_hear(&suit, victims, finding);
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
