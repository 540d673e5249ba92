/* reclaim.c - which claims are due, and carrying them out */
#include "src/common/reclaim/reclaim.h"

#include <stdlib.h>

#include "src/common/reclaim/hold.h"
#include "src/common/util/alloc.h"

#define RETRY_SOON                                                             \
	5 /* seconds, for a claim that something stood in the way of */
#define RETRY_LATE 60 /* for the many that only a soft limit gives grounds */
#define REPORT_AGAIN 600

/* A job's claim, component by component, before anything is done about it */
typedef struct {
	cop_ledger_t *ledger;
	const cop_site_t *site;
	cop_job_t *job;
	cop_vec_t claims;
	cop_vec_t evictions;
} motion_t;

static unsigned _rights(const cop_job_t *job)
{
	unsigned rights = 0;

	for (size_t i = 0; i < job->bid_count; i++)
		rights |= job->bids[i].rights;
	return rights;
}

static int64_t _rank(const cop_job_t *job)
{
	int64_t rank = 0;

	for (size_t i = 0; i < job->bid_count; i++) {
		const cop_bid_t *bid = &job->bids[i];

		rank = COP_MAX(rank, ((int64_t) bid->step << 33) +
					     bid->seat->queue->conf->priority);
	}
	return rank;
}

/* Claims that have failed go last, so that they cannot use up all the time. */
static int _compare_due(const void *a, const void *b)
{
	const cop_job_t *x = *(cop_job_t *const *) a;
	const cop_job_t *y = *(cop_job_t *const *) b;
	bool x_failed = x->plea->obstacle > COP_OBSTACLE_ROUND;
	bool y_failed = y->plea->obstacle > COP_OBSTACLE_ROUND;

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
		if (part->id < job->id || !_rights(part) || part->layout)
			return false;
	return ledger->now - job->plea->since >=
		       ledger->policy->reclaim_after &&
	       ledger->now >= job->plea->next_try;
}

static void _find_due(cop_ledger_t *ledger, cop_vec_t *due)
{
	COP_EACH (cop_job_t, job, &ledger->waiting) {
		if (_rights(job)) {
			cop_plea_get(ledger, job);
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

/* Room that is free goes by the order of the queue, unless it is owed. */
static bool _is_owed(const cop_bid_t *bid, const cop_finding_t *finding)
{
	return finding->evictions.count || finding->awaited.count ||
	       bid->step >= COP_STEP_GUARANTEE || bid->step == COP_STEP_BLOCKED;
}

static bool _move_bid(motion_t *motion, cop_job_t *part, cop_bid_t *bid)
{
	cop_plea_t *plea = motion->job->plea;
	cop_finding_t finding = { 0 };
	bool found = bid->rights &&
		     cop_case_hear(motion->ledger, motion->site, part, bid,
				   &finding) &&
		     (part->next_part || _is_owed(bid, &finding));

	if (found) {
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

static bool _move(motion_t *motion)
{
	COP_EACH_PART (part, motion->job) {
		bool found = false;

		for (size_t i = 0; i < part->bid_count && !found; i++)
			found = _move_bid(motion, part, &part->bids[i]);
		if (!found)
			return false;
	}
	return true;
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

/* RET whether the job has a claim more */
static bool _serve(cop_ledger_t *ledger, const cop_site_t *site, cop_job_t *job)
{
	motion_t motion = { .ledger = ledger, .site = site, .job = job };
	cop_plea_t *plea = job->plea;
	bool served = false;

	plea->obstacle = COP_OBSTACLE_NONE;
	plea->blocker = NULL;
	if (!_move(&motion))
		plea->next_try = ledger->now + (_rights(job) == COP_RIGHT_SOFT ?
							RETRY_LATE :
							RETRY_SOON);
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

/* An array's tasks each make a claim of their own. */
static void _serve_tasks(cop_ledger_t *ledger, const cop_site_t *site,
			 cop_job_t *job)
{
	while (cop_job_claims(job) < job->ready &&
	       !site->out_of_time(site->arg) && _serve(ledger, site, job))
		;
}

extern bool cop_reclaim(cop_ledger_t *ledger, const cop_site_t *site)
{
	bool any_free = cop_holds_review(ledger, site);
	uint32_t version = ledger->claims_version;
	cop_vec_t due = { 0 };

	cop_order_survey(ledger);
	_find_due(ledger, &due);
	COP_EACH (cop_job_t, job, &due)
		_serve_tasks(ledger, site, job);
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
