/*
 * reclaim.c - which claims are due, and carrying them out
 *
 * A claim is planned in a what-if, one component after the other. Only a whole
 * plan that the round has room for changes the ledger: see _carry_out().
 */
#include "src/common/reclaim/reclaim.h"

#include <stdlib.h>

#include "src/common/cluster/future.h"
#include "src/common/ledger/forfeit.h"
#include "src/common/ledger/whatif.h"
#include "src/common/order/standing.h"
#include "src/common/reclaim/hold.h"
#include "src/common/reclaim/round.h"
#include "src/common/reclaim/survey.h"
#include "src/common/reclaim/victim_search.h"
#include "src/common/util/memory.h"

/* Seconds */
#define RETRY_SOON 5 /* for a claim that something stood in the way of */
#define RETRY_LATE 60 /* for the many claims whose grounds are a soft limit */
#define REPORT_AGAIN 600
#define START_DELAY 5 /* from free room to the claimant's start */

/* The most failed retries in one call, for each of the two retry delays */
#define MAX_RETRIES 16

/* The claims of all components of one job, before anything is done for them */
typedef struct {
	cop_reclaim_t *reclaim;
	cop_job_t *job;
	cop_whatif_t whatif; /* has the claims, and the victims as gone */
	cop_vec_t preemptions;
	time_t free_by; /* when all of the room should be free */
	bool owed;
	bool beyond_reach; /* of the component that is being planned */
} job_plan_t;

/* A job whose claim is due, with what it is sorted by */
typedef struct {
	cop_job_t *job;
	time_t failed_until; /* 0 unless its last try failed */
	int64_t rank;
	bool only_idle; /* it may take nothing but idle jobs */
} due_t;

static bool _has_failed(const cop_claimant_t *claimant)
{
	return claimant->next_try && claimant->obstacle != COP_OBSTACLE_ROUND;
}

/*
 * Claims that have failed go last, so that they cannot use up all the time. So
 * do those on idle jobs, which every waiting job has.
 */
static int _compare_due(const void *a, const void *b)
{
	const due_t *x = *(due_t *const *) a, *y = *(due_t *const *) b;

	if (x->only_idle != y->only_idle)
		return x->only_idle ? 1 : -1;
	if (x->failed_until != y->failed_until)
		return x->failed_until < y->failed_until ? -1 : 1;
	if (x->rank != y->rank)
		return x->rank > y->rank ? -1 : 1;
	return (x->job->place > y->job->place) -
	       (x->job->place < y->job->place);
}

static uint64_t _changes(const cop_reclaim_t *reclaim)
{
	return reclaim->changes ?
		       reclaim->changes + reclaim->ledger->claims_version :
		       0;
}

/* The first component claims for the whole of a heterogeneous job. */
static time_t _due_at(const cop_reclaim_t *reclaim, const cop_job_t *job)
{
	const cop_ledger_t *ledger = reclaim->ledger;
	time_t due = job->claimant->next_try;

	if (reclaim->changes &&
	    job->claimant->tried_at_change == _changes(reclaim))
		due = COP_MAX(due, job->claimant->patient_until);
	if (due == COP_NEVER)
		return due;
	COP_EACH_HET_COMP (comp, job) {
		if (comp->id < job->id || comp->alloc)
			return COP_NEVER;
		if (comp->claimant &&
		    comp->claimant->obstacle == COP_OBSTACLE_FAILED)
			due = COP_MAX(due, comp->claimant->next_try);
	}
	return COP_MAX(job->claimant->since + ledger->policy->reclaim_after,
		       due);
}

static due_t *_note_due(const cop_order_t *order, cop_job_t *job)
{
	due_t *due = cop_calloc(1, sizeof(*due));

	due->job = job;
	due->only_idle = cop_job_rights(order, job) == COP_RIGHT_IDLE;
	if (_has_failed(job->claimant))
		due->failed_until = job->claimant->next_try;
	for (size_t i = 0; i < job->part_count; i++)
		due->rank = COP_MAX(due->rank,
				    cop_rank_key(cop_order_rank(
					    order, job, &job->parts[i])));
	return due;
}

/*
 * Lists the due claimants. Starts the wait of each job that has gained grounds,
 * and ends that of each job that has lost them.
 */
static void _find_due(cop_reclaim_t *reclaim, cop_vec_t *due)
{
	const cop_ledger_t *ledger = reclaim->ledger;

	COP_EACH (cop_job_t, job, &ledger->waiting) {
		unsigned rights = cop_job_rights(reclaim->order, job);
		cop_claimant_t *claimant =
			rights ? cop_claimant_get(ledger, job) : job->claimant;

		if (!claimant)
			continue;
		if (!rights) {
			if (claimant->claims ||
			    (claimant->obstacle == COP_OBSTACLE_FAILED &&
			     ledger->now < claimant->next_try))
				continue;
			reclaim->unsettled |= cop_claimant_is_blocked(claimant);
			free(claimant);
			job->claimant = NULL;
			continue;
		}
		/* Better grounds end the long wait on a soft limit. */
		if (claimant->rights == COP_RIGHT_SOFT &&
		    rights != COP_RIGHT_SOFT && !claimant->would_preempt &&
		    claimant->obstacle != COP_OBSTACLE_FAILED)
			claimant->next_try = 0;
		if (ledger->now >= _due_at(reclaim, job))
			cop_vec_add(due, _note_due(reclaim->order, job));
	}
	cop_vec_sort(due, _compare_due);
}

/*
 * A window may close, a deadline pass or a reservation come too near while the
 * victims have their grace. RET whether the claim's job could still start then
 */
static bool _may_start_at(const cop_reclaim_t *reclaim,
			  const cop_claim_t *claim, time_t start)
{
	const cop_ledger_t *ledger = reclaim->ledger;
	cop_nodes_t *nodes = cop_nodes_create(ledger->cluster.node_count);
	const cop_job_t *comp = claim->job;
	cop_verdict_t verdict;
	bool lasts;

	cop_alloc_add_nodes(claim->alloc, nodes);
	lasts = (!comp->start_by || start <= comp->start_by) &&
		reclaim->ops->avoid_reservations(
			reclaim->arg, comp, claim->job_part, start, nodes) &&
		cop_nodes_count(nodes) == claim->alloc->count;
	free(nodes);
	if (lasts)
		return cop_limits_check_time(ledger, claim->job_part, start,
					     &verdict);
	claim->job_part->claim_delay = start - ledger->now;
	return false;
}

/* RET whether forfeited claims use up some of the component's grounds */
static bool _is_forfeited(job_plan_t *plan, const cop_job_t *comp,
			  const cop_job_part_t *job_part)
{
	const cop_ledger_t *ledger = plan->reclaim->ledger;
	const cop_share_t *share = job_part->assoc->share, *fits;
	cop_whatif_t *whatif = &plan->whatif;
	unsigned rights;
	bool forfeited;

	if (!ledger->forfeits.count)
		return false;
	rights = cop_grounds_find(ledger, comp, job_part, whatif);
	fits = cop_deepest_guarantee(share, job_part->charge, whatif);
	cop_forfeits_charge(ledger, 1, whatif);
	forfeited =
		rights != cop_grounds_find(ledger, comp, job_part, whatif) ||
		fits != cop_deepest_guarantee(share, job_part->charge, whatif);
	cop_forfeits_charge(ledger, -1, whatif);
	return forfeited;
}

/* Adds a claim for the component in one partition. RET whether there is one */
static bool _plan_comp(job_plan_t *plan, cop_job_t *comp,
		       cop_job_part_t *job_part, cop_reach_t reach)
{
	cop_reclaim_t *reclaim = plan->reclaim;
	cop_claimant_t *claimant = plan->job->claimant;
	cop_preempt_plan_t found = { 0 };
	time_t start;
	bool in_time = true;

	if (!cop_order_rank(reclaim->order, comp, job_part)->rights)
		return false;
	/* A job that may not preempt yet may still find free room. */
	if (reclaim->ledger->now < claimant->victims_after)
		reach = COP_REACH_NONE;
	if (reach && _is_forfeited(plan, comp, job_part)) {
		claimant->obstacle = COP_OBSTACLE_FORFEIT;
		reach = COP_REACH_NONE;
	}
	if (!cop_victim_search(reclaim, &plan->whatif, comp, job_part, reach,
			       &found)) {
		plan->beyond_reach |= found.beyond_reach;
		if (found.patient_until)
			claimant->patient_until = COP_MIN(
				claimant->patient_until, found.patient_until);
		if (found.obstacle) {
			claimant->obstacle = found.obstacle;
			claimant->blocker = found.blocker;
		}
		return false;
	}

	start = COP_MAX(plan->free_by, found.claim->free_by) + START_DELAY;
	COP_EACH (const cop_claim_t, claim, &plan->whatif.claims)
		in_time = in_time && _may_start_at(reclaim, claim, start);
	if (!in_time || !_may_start_at(reclaim, found.claim, start)) {
		cop_claim_destroy(reclaim->ledger, found.claim);
		cop_vec_free(&found.preemptions, free);
		return false;
	}

	plan->owed |= found.owed;
	plan->free_by = start - START_DELAY;
	cop_whatif_claim(&plan->whatif, reclaim->ledger, found.claim);
	COP_EACH (cop_preemption_t, preemption, &found.preemptions) {
		cop_whatif_preempt(&plan->whatif, preemption->victim,
				   preemption->suspends);
		cop_vec_add(&plan->preemptions, preemption);
	}
	cop_vec_free(&found.preemptions, NULL);
	return true;
}

static bool _plan_anywhere(job_plan_t *plan, cop_job_t *comp, cop_reach_t reach)
{
	for (size_t i = 0; i < comp->part_count; i++)
		if (_plan_comp(plan, comp, &comp->parts[i], reach))
			return true;
	return false;
}

/*
 * Takes a safer job in no partition, and on no grounds, while a less safe one
 * would do in another. One search keeps that order by itself.
 */
static bool _plan_mildest(job_plan_t *plan, cop_job_t *comp)
{
	unsigned rights = cop_job_rights(plan->reclaim->order, comp);
	bool several = comp->part_count > 1;

	if (!several && !(rights & COP_RIGHTS_INSIDE))
		return _plan_anywhere(plan, comp, COP_REACH_GUARANTEED);
	if (several && (_plan_anywhere(plan, comp, COP_REACH_NONE) ||
			((rights & COP_RIGHT_IDLE) &&
			 _plan_anywhere(plan, comp, COP_REACH_IDLE))))
		return true;
	plan->beyond_reach = false;
	return _plan_anywhere(plan, comp, COP_REACH_BORROWED) ||
	       (plan->beyond_reach &&
		_plan_anywhere(plan, comp, COP_REACH_GUARANTEED));
}

/* RET whether every component has room, and the job is owed a hold on it */
static bool _plan_job(job_plan_t *plan)
{
	COP_EACH_HET_COMP (comp, plan->job)
		if (!_plan_mildest(plan, comp))
			return false;
	plan->job->claimant->obstacle = COP_OBSTACLE_NONE;
	plan->job->claimant->blocker = NULL;
	return plan->owed;
}

static bool _fits_round(const job_plan_t *plan)
{
	COP_EACH (const cop_claim_t, claim, &plan->whatif.claims) {
		const cop_pool_t *pool = claim->job_part->assoc->share->pool;

		if (cop_round_allows(plan->reclaim, pool, &plan->preemptions,
				     &plan->whatif))
			continue;
		plan->job->claimant->obstacle = COP_OBSTACLE_ROUND;
		plan->job->claimant->next_try =
			cop_round_ends(plan->reclaim, pool);
		return false;
	}
	return true;
}

/* Makes the holds, and preempts the victims. */
static void _carry_out(const job_plan_t *plan)
{
	cop_reclaim_t *reclaim = plan->reclaim;

	COP_EACH (cop_claim_t, claim, &plan->whatif.claims)
		cop_claim_add(reclaim->ledger, claim);
	COP_EACH (const cop_preemption_t, preemption, &plan->preemptions) {
		cop_job_t *victim = preemption->victim;
		cop_reclaim_counts_t *history =
			&victim->parts->assoc->share->history;

		history->preempted++;
		history->work_lost += preemption->loss;
		cop_round_count(reclaim, preemption->assoc->share->pool,
				victim);
		COP_EACH_HET_COMP (comp, victim)
			cop_job_set_leaving(reclaim->ledger, comp, true);
		victim->suspending = preemption->suspends;
		cop_survey_note_victim(reclaim->survey, victim);
		reclaim->ops->preempt(reclaim->arg, preemption);
	}
}

/* Where Mode forbids preemption, the backend only logs the victims. */
static void _report(const job_plan_t *plan)
{
	const cop_reclaim_t *reclaim = plan->reclaim;
	cop_claimant_t *claimant = plan->job->claimant;

	COP_EACH (const cop_preemption_t, preemption, &plan->preemptions) {
		cop_share_t *share = preemption->victim->parts->assoc->share;

		share->history.reported += !claimant->would_preempt;
		reclaim->ops->preempt(reclaim->arg, preemption);
	}
	claimant->would_preempt = plan->preemptions.count;
	claimant->next_try =
		reclaim->ledger->now +
		(claimant->would_preempt ? REPORT_AGAIN : RETRY_SOON);
}

static void _put_off(cop_claimant_t *claimant, time_t now)
{
	int wait = claimant->rights == COP_RIGHT_SOFT ? RETRY_LATE : RETRY_SOON;

	claimant->would_preempt = 0;
	claimant->next_try = now + wait;
	if (claimant->victims_after > now)
		claimant->next_try =
			COP_MIN(claimant->next_try, claimant->victims_after);
}

/* RET whether time alone does not remove the obstacle before patient_until */
static bool _lasts_until_change(cop_obstacle_t obstacle)
{
	return obstacle == COP_OBSTACLE_LONG_RUN ||
	       obstacle == COP_OBSTACLE_GUARANTEE ||
	       obstacle == COP_OBSTACLE_PROTECTED ||
	       obstacle == COP_OBSTACLE_CLASS ||
	       obstacle == COP_OBSTACLE_EXPRESS || obstacle == COP_OBSTACLE_FIT;
}

/* RET whether the job has gained a claim */
static bool _serve(cop_reclaim_t *reclaim, cop_job_t *job)
{
	job_plan_t plan = { .reclaim = reclaim, .job = job };
	cop_claimant_t *claimant = job->claimant;
	bool served = false, was_blocked = cop_claimant_is_blocked(claimant);

	claimant->obstacle = COP_OBSTACLE_NONE;
	claimant->blocker = NULL;
	claimant->next_try = 0;
	claimant->patient_until = COP_NEVER;
	claimant->rights = cop_job_rights(reclaim->order, job);
	if (!_plan_job(&plan))
		_put_off(claimant, reclaim->ledger->now);
	else if (!reclaim->act)
		_report(&plan);
	else
		served = _fits_round(&plan);
	claimant->tried_at_change =
		_lasts_until_change(claimant->obstacle) ? _changes(reclaim) : 0;
	reclaim->unsettled |= was_blocked != cop_claimant_is_blocked(claimant);

	COP_EACH_HET_COMP (comp, job) {
		cop_claimant_t *its = cop_claimant_get(reclaim->ledger, comp);

		its->obstacle = claimant->obstacle;
		its->blocker = claimant->blocker;
	}
	if (served)
		_carry_out(&plan);
	else
		COP_EACH (cop_claim_t, claim, &plan.whatif.claims)
			cop_claim_destroy(reclaim->ledger, claim);
	cop_whatif_free(&plan.whatif);
	cop_vec_free(&plan.preemptions, free);
	return served;
}

/*
 * Each task of an array makes a claim of its own. The claims made since the
 * ranking may have used up the job's guarantee.
 */
static bool _wants_another_claim(const cop_reclaim_t *reclaim,
				 const cop_job_t *job)
{
	for (size_t i = 0;
	     cop_job_claims(job) < job->ready && i < job->part_count; i++) {
		const cop_job_part_t *job_part = &job->parts[i];

		if (cop_order_rank(reclaim->order, job, job_part)->rights &
		    cop_grounds_find(reclaim->ledger, job, job_part, NULL))
			return true;
	}
	return false;
}

/*
 * Claims on idle jobs ask for more time only while they are being served: a
 * long line of them would otherwise keep the scheduler's lock for nothing. RET
 * whether claims are left for lack of time
 */
static bool _serve_due(cop_reclaim_t *reclaim, const cop_vec_t *all_due)
{
	int in_vain[2] = { 0 }, tries = 0, served = 0;

	COP_EACH (const due_t, due, all_due) {
		cop_job_t *job = due->job;
		int *count = &in_vain[!(cop_job_rights(reclaim->order, job) &
					~COP_RIGHTS_OF_ANY)];

		if (due->failed_until && *count >= MAX_RETRIES)
			continue;
		while (_wants_another_claim(reclaim, job)) {
			/* However long the ranking took, one claim is tried. */
			if (tries++ &&
			    reclaim->ops->is_time_spent(reclaim->arg))
				return served || !due->only_idle;
			if (!_serve(reclaim, job))
				break;
			served++;
		}
		*count += due->failed_until && _has_failed(job->claimant);
	}
	return false;
}

extern cop_reclaim_result_t cop_reclaim_run(cop_reclaim_t *reclaim)
{
	uint32_t first_version = reclaim->ledger->claims_version;
	cop_reclaim_result_t result = { cop_holds_review(reclaim), false };
	uint32_t version = reclaim->ledger->claims_version;
	cop_vec_t all_due = { 0 };

	reclaim->unsettled = false;
	cop_order_rank_pending(reclaim->order);
	if (reclaim->ledger->standing_due)
		cop_standing_review(reclaim->order);
	_find_due(reclaim, &all_due);
	result.cut_short = _serve_due(reclaim, &all_due);
	cop_vec_free(&all_due, free);
	cop_survey_destroy(reclaim->survey);
	reclaim->survey = NULL;
	if (version != reclaim->ledger->claims_version)
		result.room_is_free = cop_holds_review(reclaim);
	reclaim->unsettled |= first_version != reclaim->ledger->claims_version;
	return result;
}

extern time_t cop_reclaim_next_due(const cop_reclaim_t *reclaim)
{
	const cop_ledger_t *ledger = reclaim->ledger;
	time_t next = COP_NEVER;

	/* The next ranking and its targets may give other jobs grounds. */
	if (reclaim->unsettled || ledger->standing_due)
		return ledger->now + 1;
	COP_EACH (const cop_claim_t, claim, &ledger->claims)
		next = COP_MIN(next, cop_hold_expiry(claim));
	COP_EACH (const cop_job_t, job, &ledger->waiting) {
		const cop_claimant_t *claimant = job->claimant;

		if (!claimant)
			continue;
		/* A penalty ends even while the job has no grounds. */
		if (claimant->obstacle == COP_OBSTACLE_FAILED &&
		    claimant->next_try > ledger->now)
			next = COP_MIN(next, claimant->next_try);
		else if (cop_job_rights(reclaim->order, job) &&
			 _wants_another_claim(reclaim, job))
			next = COP_MIN(next, _due_at(reclaim, job));
	}
	return COP_MAX(next, ledger->now + 1);
}
