/* reclaim.c - which claims are due, and carrying them out */
#include "src/common/reclaim/reclaim.h"

#include <stdlib.h>

#include "src/common/ledger/forfeit.h"
#include "src/common/reclaim/hold.h"
#include "src/common/util/alloc.h"

/* Seconds */
#define RETRY_SOON 5 /* for a claim that something stood in the way of */
#define RETRY_LATE 60 /* for the many that only a soft limit gives grounds */
#define REPORT_AGAIN 600
#define START_DELAY 5 /* from free room to the claimant's start */

/* Of each of those two kinds, the claims that one call hears again in vain */
#define MAX_RETRIES 16

/* A job's claim, component by component, before anything is done about it */
typedef struct {
	cop_ledger_t *ledger;
	const cop_site_t *site;
	cop_job_t *job;
	cop_vec_t claims;
	cop_vec_t evictions;
	time_t free_by; /* all of its room */
	bool owed;
} motion_t;

static int64_t _rank(const cop_job_t *job)
{
	int64_t rank = 0;

	for (size_t i = 0; i < job->bid_count; i++)
		rank = COP_MAX(rank, cop_order_standing(&job->bids[i]));
	return rank;
}

static bool _has_failed(const cop_plea_t *plea)
{
	return plea->next_try && plea->obstacle != COP_OBSTACLE_ROUND;
}

/* Claims that have failed go last, so that they cannot use up all the time. */
static int _compare_due(const void *a, const void *b)
{
	const cop_job_t *x = *(cop_job_t *const *) a;
	const cop_job_t *y = *(cop_job_t *const *) b;
	bool x_failed = _has_failed(x->plea);
	bool y_failed = _has_failed(y->plea);

	if (x_failed != y_failed)
		return x_failed ? 1 : -1;
	if (x_failed && x->plea->next_try != y->plea->next_try)
		return x->plea->next_try < y->plea->next_try ? -1 : 1;
	if (_rank(x) != _rank(y))
		return _rank(x) > _rank(y) ? -1 : 1;
	return (x->place > y->place) - (x->place < y->place);
}

static bool _is_due(const cop_ledger_t *ledger, const cop_job_t *job)
{
	COP_EACH_PART (part, job)
		if (part->id < job->id || part->layout)
			return false;
	return ledger->now - job->plea->since >=
		       ledger->policy->reclaim_after &&
	       ledger->now >= job->plea->next_try;
}

/* The long wait after a try on a soft limit does not bind better grounds. */
static void _note_new_rights(cop_plea_t *plea, unsigned rights)
{
	if (plea->rights == COP_RIGHT_SOFT && rights != COP_RIGHT_SOFT &&
	    plea->obstacle != COP_OBSTACLE_FAILED && !plea->would_preempt)
		plea->next_try = 0;
}

static void _find_due(cop_ledger_t *ledger, cop_vec_t *due)
{
	COP_EACH (cop_job_t, job, &ledger->waiting) {
		if (cop_job_rights(job)) {
			_note_new_rights(cop_plea_get(ledger, job),
					 cop_job_rights(job));
			if (_is_due(ledger, job))
				cop_vec_add(due, job);
		} else if (job->plea && !job->plea->claims &&
			   (job->plea->obstacle != COP_OBSTACLE_FAILED ||
			    ledger->now >= job->plea->next_try)) {
			free(job->plea);
			job->plea = NULL;
		}
	}
	cop_vec_sort(due, _compare_due);
}

static void _set_leaving(const motion_t *motion, const cop_job_t *victim,
			 bool leaving)
{
	COP_EACH_PART (part, victim)
		cop_job_set_leaving(motion->ledger, part, leaving);
}

static bool _may_start_at(const motion_t *motion, const cop_job_t *part,
			  cop_bid_t *bid, const cop_layout_t *layout,
			  time_t start)
{
	const cop_site_t *site = motion->site;
	cop_verdict_t verdict;

	if ((!part->start_by || start <= part->start_by) &&
	    site->lasts(site->arg, part, bid, layout, start))
		return cop_gate_time(motion->ledger, bid, start, &verdict);
	bid->claim_delay = start - motion->ledger->now;
	return false;
}

/*
 * Its window may close, its deadline pass or a reservation come too near while
 * the victims, of any component, have grace.
 */
static bool _starts_in_time(const motion_t *motion, const cop_job_t *part,
			    cop_bid_t *bid, const cop_finding_t *finding)
{
	time_t start = COP_MAX(motion->free_by, finding->free_by) + START_DELAY;

	COP_EACH (const cop_claim_t, claim, &motion->claims)
		if (!_may_start_at(motion, claim->job, claim->bid,
				   claim->layout, start))
			return false;
	return _may_start_at(motion, part, bid, finding->layout, start);
}

/* RET whether claims that were given up use some of the job's grounds */
static bool _is_forfeited(const cop_ledger_t *ledger, const cop_job_t *part,
			  const cop_bid_t *bid)
{
	const cop_share_t *share = bid->seat->share, *fits;
	unsigned rights;
	bool forfeited;

	if (!ledger->forfeits.count)
		return false;
	rights = cop_order_rights(ledger, part, bid);
	fits = cop_order_fit(share, bid->size);
	cop_forfeits_charge(ledger, 1);
	forfeited = rights != cop_order_rights(ledger, part, bid) ||
		    fits != cop_order_fit(share, bid->size);
	cop_forfeits_charge(ledger, -1);
	return forfeited;
}

/* A job that may take no victims yet may still have room that costs none. */
static bool _may_take_victims(const motion_t *motion, const cop_job_t *part,
			      const cop_bid_t *bid)
{
	cop_plea_t *plea = motion->job->plea;

	if (motion->ledger->now < plea->victims_after)
		return false;
	if (!_is_forfeited(motion->ledger, part, bid))
		return true;
	plea->obstacle = COP_OBSTACLE_FORFEIT;
	return false;
}

static bool _move_bid(motion_t *motion, cop_job_t *part, cop_bid_t *bid,
		      bool victims)
{
	cop_plea_t *plea = motion->job->plea;
	cop_finding_t finding = { 0 };
	bool found =
		bid->rights &&
		cop_case_hear(motion->ledger, motion->site, part, bid,
			      victims && _may_take_victims(motion, part, bid),
			      &finding) &&
		_starts_in_time(motion, part, bid, &finding);

	if (found) {
		motion->owed |= finding.owed;
		motion->free_by = COP_MAX(motion->free_by, finding.free_by);
		cop_vec_add(
			&motion->claims,
			cop_hold_begin(motion->ledger, part, bid, &finding));
		COP_EACH (cop_eviction_t, eviction, &finding.evictions) {
			_set_leaving(motion, eviction->victim, true);
			cop_vec_add(&motion->evictions, eviction);
		}
		cop_vec_truncate(&finding.evictions, 0);
	} else if (!finding.layout && finding.obstacle) {
		plea->obstacle = finding.obstacle;
		plea->blocker = finding.blocker;
	}
	cop_finding_free(motion->ledger, &finding);
	return found;
}

static bool _move_part(motion_t *motion, cop_job_t *part, bool victims)
{
	for (size_t i = 0; i < part->bid_count; i++)
		if (_move_bid(motion, part, &part->bids[i], victims))
			return true;
	return false;
}

/* Nobody is preempted in one partition while another has room. */
static bool _move(motion_t *motion)
{
	COP_EACH_PART (part, motion->job)
		if (!(part->bid_count > 1 && _move_part(motion, part, false)) &&
		    !_move_part(motion, part, true))
			return false;
	motion->job->plea->obstacle = COP_OBSTACLE_NONE;
	motion->job->plea->blocker = NULL;
	return motion->owed;
}

static bool _fits_round(const motion_t *motion)
{
	COP_EACH (const cop_claim_t, claim, &motion->claims) {
		const cop_pool_t *pool = claim->bid->seat->share->pool;

		if (cop_round_allows(motion->ledger, pool, &motion->evictions))
			continue;
		motion->job->plea->obstacle = COP_OBSTACLE_ROUND;
		motion->job->plea->next_try = pool->round_ends;
		return false;
	}
	return true;
}

static void _withdraw(const motion_t *motion)
{
	COP_EACH (const cop_eviction_t, eviction, &motion->evictions)
		_set_leaving(motion, eviction->victim, false);
	COP_EACH (cop_claim_t, claim, &motion->claims)
		cop_claim_remove(motion->ledger, claim);
}

static void _carry_out(const motion_t *motion)
{
	const cop_site_t *site = motion->site;

	COP_EACH (const cop_eviction_t, eviction, &motion->evictions) {
		cop_job_t *victim = eviction->victim;
		cop_history_t *history = &victim->bids->seat->share->history;

		history->preempted++;
		history->work_lost += eviction->loss;
		COP_EACH_PART (part, victim)
			cop_round_count(motion->ledger,
					eviction->seat->share->pool, part);
		site->evict(site->arg, eviction);
	}
}

static void _report(const motion_t *motion)
{
	cop_plea_t *plea = motion->job->plea;

	COP_EACH (const cop_eviction_t, eviction, &motion->evictions) {
		if (!plea->would_preempt)
			eviction->victim->bids->seat->share->history.reported++;
		motion->site->evict(motion->site->arg, eviction);
	}
	plea->would_preempt = motion->evictions.count;
	plea->next_try = motion->ledger->now +
			 (plea->would_preempt ? REPORT_AGAIN : RETRY_SOON);
}

static void _put_off(const motion_t *motion)
{
	cop_plea_t *plea = motion->job->plea;
	int wait = plea->rights == COP_RIGHT_SOFT ? RETRY_LATE : RETRY_SOON;

	plea->would_preempt = 0;
	plea->next_try = motion->ledger->now + wait;
	if (plea->victims_after > motion->ledger->now)
		plea->next_try = COP_MIN(plea->next_try, plea->victims_after);
}

/* RET whether the job has a claim more */
static bool _serve(cop_ledger_t *ledger, const cop_site_t *site, cop_job_t *job)
{
	motion_t motion = { .ledger = ledger, .site = site, .job = job };
	cop_plea_t *plea = job->plea;
	bool served = false;

	plea->obstacle = COP_OBSTACLE_NONE;
	plea->blocker = NULL;
	plea->next_try = 0;
	plea->rights = cop_job_rights(job);
	if (!_move(&motion))
		_put_off(&motion);
	else if (!site->act)
		_report(&motion);
	else
		served = _fits_round(&motion);
	if (served)
		_carry_out(&motion);
	else
		_withdraw(&motion);
	cop_vec_free(&motion.claims, NULL);
	cop_vec_free(&motion.evictions, free);
	return served;
}

/* The claims before it may have used up its guarantee. */
static bool _still_has_rights(const cop_ledger_t *ledger, const cop_job_t *job)
{
	for (size_t i = 0; i < job->bid_count; i++)
		if (job->bids[i].rights &
		    cop_order_rights(ledger, job, &job->bids[i]))
			return true;
	return false;
}

/* An array's tasks each make a claim of their own. */
static void _serve_tasks(cop_ledger_t *ledger, const cop_site_t *site,
			 cop_job_t *job)
{
	while (cop_job_claims(job) < job->ready &&
	       _still_has_rights(ledger, job) &&
	       !site->out_of_time(site->arg) && _serve(ledger, site, job))
		;
}

static void _serve_due(cop_ledger_t *ledger, const cop_site_t *site,
		       const cop_vec_t *due)
{
	int in_vain[2] = { 0 };

	COP_EACH (cop_job_t, job, due) {
		int *count = &in_vain[cop_job_rights(job) == COP_RIGHT_SOFT];
		bool again = _has_failed(job->plea);

		if (again && *count >= MAX_RETRIES)
			continue;
		_serve_tasks(ledger, site, job);
		*count += again && _has_failed(job->plea);
	}
}

extern bool cop_reclaim(cop_ledger_t *ledger, const cop_site_t *site)
{
	bool any_free = cop_holds_review(ledger, site);
	uint32_t version = ledger->claims_version;
	cop_vec_t due = { 0 };

	cop_order_survey(ledger);
	_find_due(ledger, &due);
	_serve_due(ledger, site, &due);
	cop_vec_free(&due, NULL);
	if (version != ledger->claims_version)
		any_free = cop_holds_review(ledger, site);
	return any_free;
}

extern void cop_reclaim_resume(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_plea_get(ledger, job)->since =
		ledger->now -
		COP_MIN(ledger->policy->reclaim_after, ledger->now);
}
