/* reclaim.c - which claims are due, and carrying them out */
#include "src/common/reclaim/reclaim.h"

#include <stdlib.h>

#include "src/common/ledger/forfeit.h"
#include "src/common/reclaim/hold.h"
#include "src/common/util/memory.h"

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
	const cop_reclaim_ops_t *ops;
	cop_job_t *job;
	cop_vec_t claims;
	cop_vec_t preemptions;
	time_t free_by; /* all of its room */
	bool owed;
} motion_t;

static int64_t _rank(const cop_job_t *job)
{
	int64_t rank = 0;

	for (size_t i = 0; i < job->part_count; i++)
		rank = COP_MAX(rank, cop_order_standing(&job->parts[i]));
	return rank;
}

static bool _has_failed(const cop_claimant_t *claimant)
{
	return claimant->next_try && claimant->obstacle != COP_OBSTACLE_ROUND;
}

/* Claims that have failed go last, so that they cannot use up all the time. */
static int _compare_due(const void *a, const void *b)
{
	const cop_job_t *x = *(cop_job_t *const *) a;
	const cop_job_t *y = *(cop_job_t *const *) b;
	bool x_failed = _has_failed(x->claimant);
	bool y_failed = _has_failed(y->claimant);

	if (x_failed != y_failed)
		return x_failed ? 1 : -1;
	if (x_failed && x->claimant->next_try != y->claimant->next_try)
		return x->claimant->next_try < y->claimant->next_try ? -1 : 1;
	if (_rank(x) != _rank(y))
		return _rank(x) > _rank(y) ? -1 : 1;
	return (x->place > y->place) - (x->place < y->place);
}

static bool _is_due(const cop_ledger_t *ledger, const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (comp->id < job->id || comp->alloc)
			return false;
	return ledger->now - job->claimant->since >=
		       ledger->policy->reclaim_after &&
	       ledger->now >= job->claimant->next_try;
}

/* The long wait after a try on a soft limit does not bind better grounds. */
static void _note_new_rights(cop_claimant_t *claimant, unsigned rights)
{
	if (claimant->rights == COP_RIGHT_SOFT && rights != COP_RIGHT_SOFT &&
	    claimant->obstacle != COP_OBSTACLE_FAILED &&
	    !claimant->would_preempt)
		claimant->next_try = 0;
}

static void _find_due(cop_ledger_t *ledger, cop_vec_t *due)
{
	COP_EACH (cop_job_t, job, &ledger->waiting) {
		if (cop_job_rights(job)) {
			_note_new_rights(cop_claimant_get(ledger, job),
					 cop_job_rights(job));
			if (_is_due(ledger, job))
				cop_vec_add(due, job);
		} else if (job->claimant && !job->claimant->claims &&
			   (job->claimant->obstacle != COP_OBSTACLE_FAILED ||
			    ledger->now >= job->claimant->next_try)) {
			free(job->claimant);
			job->claimant = NULL;
		}
	}
	cop_vec_sort(due, _compare_due);
}

static void _set_leaving(const motion_t *motion, const cop_job_t *victim,
			 bool leaving)
{
	COP_EACH_HET_COMP (comp, victim)
		cop_job_set_leaving(motion->ledger, comp, leaving);
}

static bool _may_start_at(const motion_t *motion, const cop_job_t *comp,
			  cop_job_part_t *job_part, const cop_alloc_t *alloc,
			  time_t start)
{
	const cop_reclaim_ops_t *ops = motion->ops;
	cop_verdict_t verdict;

	if ((!comp->start_by || start <= comp->start_by) &&
	    ops->lasts(ops->arg, comp, job_part, alloc, start))
		return cop_limits_check_time(motion->ledger, job_part, start,
					     &verdict);
	job_part->claim_delay = start - motion->ledger->now;
	return false;
}

/*
 * Its window may close, its deadline pass or a reservation come too near while
 * the victims, of any component, have grace.
 */
static bool _starts_in_time(const motion_t *motion, const cop_job_t *comp,
			    cop_job_part_t *job_part,
			    const cop_preempt_plan_t *plan)
{
	time_t start = COP_MAX(motion->free_by, plan->free_by) + START_DELAY;

	COP_EACH (const cop_claim_t, claim, &motion->claims)
		if (!_may_start_at(motion, claim->job, claim->job_part,
				   claim->alloc, start))
			return false;
	return _may_start_at(motion, comp, job_part, plan->alloc, start);
}

/* RET whether claims that were given up use some of the job's grounds */
static bool _is_forfeited(const cop_ledger_t *ledger, const cop_job_t *comp,
			  const cop_job_part_t *job_part)
{
	const cop_share_t *share = job_part->assoc->share, *fits;
	unsigned rights;
	bool forfeited;

	if (!ledger->forfeits.count)
		return false;
	rights = cop_order_rights(ledger, comp, job_part);
	fits = cop_order_fit(share, job_part->tres);
	cop_forfeits_charge(ledger, 1);
	forfeited = rights != cop_order_rights(ledger, comp, job_part) ||
		    fits != cop_order_fit(share, job_part->tres);
	cop_forfeits_charge(ledger, -1);
	return forfeited;
}

/* A job that may take no victims yet may still have room that costs none. */
static bool _may_take_victims(const motion_t *motion, const cop_job_t *comp,
			      const cop_job_part_t *job_part)
{
	cop_claimant_t *claimant = motion->job->claimant;

	if (motion->ledger->now < claimant->victims_after)
		return false;
	if (!_is_forfeited(motion->ledger, comp, job_part))
		return true;
	claimant->obstacle = COP_OBSTACLE_FORFEIT;
	return false;
}

static bool _move_job_part(motion_t *motion, cop_job_t *comp,
			   cop_job_part_t *job_part, bool victims)
{
	cop_claimant_t *claimant = motion->job->claimant;
	cop_preempt_plan_t plan = { 0 };
	bool found =
		job_part->rights &&
		cop_victim_search(
			motion->ledger, motion->ops, comp, job_part,
			victims && _may_take_victims(motion, comp, job_part),
			&plan) &&
		_starts_in_time(motion, comp, job_part, &plan);

	if (found) {
		motion->owed |= plan.owed;
		motion->free_by = COP_MAX(motion->free_by, plan.free_by);
		cop_vec_add(
			&motion->claims,
			cop_hold_begin(motion->ledger, comp, job_part, &plan));
		COP_EACH (cop_preemption_t, preemption, &plan.preemptions) {
			_set_leaving(motion, preemption->victim, true);
			cop_vec_add(&motion->preemptions, preemption);
		}
		cop_vec_truncate(&plan.preemptions, 0);
	} else if (!plan.alloc && plan.obstacle) {
		claimant->obstacle = plan.obstacle;
		claimant->blocker = plan.blocker;
	}
	cop_preempt_plan_free(motion->ledger, &plan);
	return found;
}

static bool _move_comp(motion_t *motion, cop_job_t *comp, bool victims)
{
	for (size_t i = 0; i < comp->part_count; i++)
		if (_move_job_part(motion, comp, &comp->parts[i], victims))
			return true;
	return false;
}

/* Nobody is preempted in one partition while another has room. */
static bool _move(motion_t *motion)
{
	COP_EACH_HET_COMP (comp, motion->job)
		if (!(comp->part_count > 1 &&
		      _move_comp(motion, comp, false)) &&
		    !_move_comp(motion, comp, true))
			return false;
	motion->job->claimant->obstacle = COP_OBSTACLE_NONE;
	motion->job->claimant->blocker = NULL;
	return motion->owed;
}

static bool _fits_round(const motion_t *motion)
{
	COP_EACH (const cop_claim_t, claim, &motion->claims) {
		const cop_pool_t *pool = claim->job_part->assoc->share->pool;

		if (cop_round_allows(motion->ledger, pool,
				     &motion->preemptions))
			continue;
		motion->job->claimant->obstacle = COP_OBSTACLE_ROUND;
		motion->job->claimant->next_try = pool->round_ends;
		return false;
	}
	return true;
}

static void _withdraw(const motion_t *motion)
{
	COP_EACH (const cop_preemption_t, preemption, &motion->preemptions)
		_set_leaving(motion, preemption->victim, false);
	COP_EACH (cop_claim_t, claim, &motion->claims)
		cop_claim_remove(motion->ledger, claim);
}

static void _carry_out(const motion_t *motion)
{
	const cop_reclaim_ops_t *ops = motion->ops;

	COP_EACH (const cop_preemption_t, preemption, &motion->preemptions) {
		cop_job_t *victim = preemption->victim;
		cop_history_t *history = &victim->parts->assoc->share->history;

		history->preempted++;
		history->work_lost += preemption->loss;
		COP_EACH_HET_COMP (comp, victim)
			cop_round_count(motion->ledger,
					preemption->assoc->share->pool, comp);
		ops->evict(ops->arg, preemption);
	}
}

static void _report(const motion_t *motion)
{
	cop_claimant_t *claimant = motion->job->claimant;

	COP_EACH (const cop_preemption_t, preemption, &motion->preemptions) {
		if (!claimant->would_preempt)
			preemption->victim->parts->assoc->share->history
				.reported++;
		motion->ops->evict(motion->ops->arg, preemption);
	}
	claimant->would_preempt = motion->preemptions.count;
	claimant->next_try =
		motion->ledger->now +
		(claimant->would_preempt ? REPORT_AGAIN : RETRY_SOON);
}

static void _put_off(const motion_t *motion)
{
	cop_claimant_t *claimant = motion->job->claimant;
	int wait = claimant->rights == COP_RIGHT_SOFT ? RETRY_LATE : RETRY_SOON;

	claimant->would_preempt = 0;
	claimant->next_try = motion->ledger->now + wait;
	if (claimant->victims_after > motion->ledger->now)
		claimant->next_try =
			COP_MIN(claimant->next_try, claimant->victims_after);
}

/* RET whether the job has a claim more */
static bool _serve(cop_ledger_t *ledger, const cop_reclaim_ops_t *ops,
		   cop_job_t *job)
{
	motion_t motion = { .ledger = ledger, .ops = ops, .job = job };
	cop_claimant_t *claimant = job->claimant;
	bool served = false;

	claimant->obstacle = COP_OBSTACLE_NONE;
	claimant->blocker = NULL;
	claimant->next_try = 0;
	claimant->rights = cop_job_rights(job);
	if (!_move(&motion))
		_put_off(&motion);
	else if (!ops->act)
		_report(&motion);
	else
		served = _fits_round(&motion);
	if (served)
		_carry_out(&motion);
	else
		_withdraw(&motion);
	cop_vec_free(&motion.claims, NULL);
	cop_vec_free(&motion.preemptions, free);
	return served;
}

/* The claims before it may have used up its guarantee. */
static bool _still_has_rights(const cop_ledger_t *ledger, const cop_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++)
		if (job->parts[i].rights &
		    cop_order_rights(ledger, job, &job->parts[i]))
			return true;
	return false;
}

/* An array's tasks each make a claim of their own. */
static void _serve_tasks(cop_ledger_t *ledger, const cop_reclaim_ops_t *ops,
			 cop_job_t *job)
{
	while (cop_job_claims(job) < job->ready &&
	       _still_has_rights(ledger, job) && !ops->out_of_time(ops->arg) &&
	       _serve(ledger, ops, job))
		;
}

static void _serve_due(cop_ledger_t *ledger, const cop_reclaim_ops_t *ops,
		       const cop_vec_t *due)
{
	int in_vain[2] = { 0 };

	COP_EACH (cop_job_t, job, due) {
		int *count = &in_vain[cop_job_rights(job) == COP_RIGHT_SOFT];
		bool again = _has_failed(job->claimant);

		if (again && *count >= MAX_RETRIES)
			continue;
		_serve_tasks(ledger, ops, job);
		*count += again && _has_failed(job->claimant);
	}
}

extern bool cop_reclaim(cop_ledger_t *ledger, const cop_reclaim_ops_t *ops)
{
	bool any_free = cop_holds_review(ledger, ops);
	uint32_t version = ledger->claims_version;
	cop_vec_t due = { 0 };

	cop_order_rank_pending(ledger);
	_find_due(ledger, &due);
	_serve_due(ledger, ops, &due);
	cop_vec_free(&due, NULL);
	if (version != ledger->claims_version)
		any_free = cop_holds_review(ledger, ops);
	return any_free;
}

extern void cop_reclaim_resume(cop_ledger_t *ledger, cop_job_t *job)
{
	cop_claimant_get(ledger, job)->since =
		ledger->now -
		COP_MIN(ledger->policy->reclaim_after, ledger->now);
}
