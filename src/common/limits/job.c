/* job.c - check a whole job, with all its components, against the limits */
#include <stdlib.h>

#include "src/common/ledger/whatif.h"
#include "src/common/limits/limits.h"
#include "src/common/util/memory.h"

/* Counts a component that has passed as running, for the later components. */
static void _count_as_running(const cop_attempt_t *attempt,
			      cop_whatif_t *whatif)
{
	const cop_queue_assoc_t *assoc = attempt->job_part->assoc;
	const cop_tres_t *tres = cop_attempt_tres(attempt);
	cop_tres_t rest;

	COP_EACH (cop_limit_usage_t, limit_usage,
		  &assoc->limit_usages[COP_LIMIT_RUNNING])
		cop_usage_add(&limit_usage->usage, COP_CLAIMED, tres, 1,
			      whatif);
	if (cop_attempt_is_reserved(attempt))
		return;
	if (attempt->alloc)
		tres = cop_beyond_own_nodes(
			assoc, cop_alloc_extent(attempt->alloc)->charge, whatif,
			&rest);
	else
		tres = cop_pooled_charge(attempt->job_part, whatif, &rest);
	cop_usage_add(&assoc->share->assured, COP_CLAIMED, tres,
		      attempt->job_part->job_class == COP_CLASS_GUARANTEED,
		      whatif);
	for (cop_share_t *share = assoc->share; share; share = share->parent)
		cop_usage_add(&share->usage, COP_CLAIMED, tres, 1, whatif);
}

/*
 * Checks the waiting components other than the one that has passed. Each takes
 * the first of its partitions where it fits beside those before it, since to
 * try every mix would take too long.
 */
static bool _check_other_comps(const cop_ledger_t *ledger, cop_attempt_t passed,
			       cop_whatif_t *whatif, cop_verdict_t *verdict)
{
	const cop_job_t *first = passed.job;

	COP_EACH_HET_COMP (comp, first) {
		cop_verdict_t refusal = { 0 };
		bool passes = false;

		if (comp == first || comp->state != COP_WAITING)
			continue;
		_count_as_running(&passed, whatif);
		passed = (cop_attempt_t){ .job = comp,
					  .reserved = comp->reserved,
					  .past_ceilings = passed.past_ceilings,
					  .whatif = whatif };
		for (size_t i = 0; i < comp->part_count && !passes; i++) {
			passed.job_part = &comp->parts[i];
			passes = cop_limits_check_task(ledger, &passed,
						       &refusal);
		}
		if (!passes) {
			*verdict = refusal;
			return false;
		}
	}
	return true;
}

/*
 * Later claims and their victims are both under a ceiling for a while, and a
 * stream of them would keep an earlier claimant from the room made for it. So
 * for that claimant, a victim and the claim that will replace it count once.
 */
static void _count_handovers_once(const cop_claim_t *claim,
				  cop_whatif_t *whatif)
{
	for (cop_share_t *up = claim->job_part->assoc->share; up;
	     up = up->parent) {
		cop_tres_t twice = { 0 };

		COP_EACH_BIT (r, up->capped) {
			const double *of = up->usage.of[r];
			const double *added =
				cop_usage_added(&up->usage, r, whatif);
			double leaving = of[COP_LEAVING] + added[COP_LEAVING] +
					 up->idle.of[r][COP_LEAVING];

			cop_tres_set(&twice, r,
				     fmin(of[COP_CLAIMED] + added[COP_CLAIMED],
					  leaving));
		}
		cop_usage_add(&up->usage, COP_CLAIMED, &twice, -1, whatif);
		cop_usage_add(&up->usage, COP_LEAVING, &twice, -1, whatif);
	}
}

/* RET the bound that the job ran into, as it is now: pools grow and shrink */
static double _present_max(const cop_verdict_t *over,
			   const cop_job_part_t *job_part)
{
	const cop_share_t *share = over->assoc->share;

	if (over->bound)
		return cop_bound_max(over->bound, over->resource);
	if (over->cause == COP_CAUSE_BORROW_TIME)
		return cop_borrow_time_bound(job_part, over->resource);
	if (over->cause == COP_CAUSE_GUARANTEE)
		return share->of[over->resource].guaranteed;
	if (over->cause == COP_CAUSE_CEILING)
		return cop_queue_share(over->queue, share->pool)
			->of[over->resource]
			.ceiling;
	return over->max;
}

/* RET whether the rule that refused the job's real size would do so again */
static bool _is_still_over(const cop_verdict_t *over,
			   const cop_job_part_t *job_part)
{
	bool of_share = over->cause >= COP_CAUSE_BORROW_TIME &&
			over->cause <= COP_CAUSE_CEILING;
	cop_tres_t rest;

	if (over->assoc != job_part->assoc)
		return false;
	/* No ceiling binds a job on its queue's free OwnNodes. */
	if (of_share && job_part->job_class != COP_CLASS_IDLE &&
	    !cop_beyond_own_nodes(over->assoc, job_part->tres, NULL, &rest)
		     ->has)
		return false;
	return !over->usage ||
	       cop_above(cop_usage_held(over->usage, over->resource, NULL) +
				 over->need,
			 _present_max(over, job_part));
}

extern bool cop_limits_check(cop_ledger_t *ledger, const cop_attempt_t *attempt,
			     cop_verdict_t *verdict)
{
	cop_whatif_t whatif;
	cop_attempt_t first;
	bool passes;

	if (!attempt->job->next_comp && !cop_job_claims(attempt->job))
		return cop_limits_check_task(ledger, attempt, verdict);
	whatif = (cop_whatif_t){ 0 };
	first = *attempt;
	/* One of the job's claims is for this very task, so it is left out. */
	COP_EACH_HET_COMP (comp, attempt->job)
		if (cop_job_claims(comp))
			cop_claim_charge(ledger, comp->claimant->claims, -1,
					 &whatif);
	COP_EACH_HET_COMP (comp, attempt->job)
		if (cop_job_claims(comp) && comp->claimant->room_is_free)
			_count_handovers_once(comp->claimant->claims, &whatif);
	first.whatif = &whatif;
	passes = cop_limits_check_task(ledger, &first, verdict) &&
		 _check_other_comps(ledger, first, &whatif, verdict);
	cop_whatif_free(&whatif);
	return passes;
}

extern bool cop_limits_check_part(cop_ledger_t *ledger, cop_job_t *job,
				  cop_job_part_t *job_part,
				  cop_verdict_t *verdict)
{
	cop_attempt_t attempt = { .job = job,
				  .job_part = job_part,
				  .reserved = job->reserved };

	if (!cop_limits_check(ledger, &attempt, verdict))
		return false;
	if (!job->over_limit || cop_job_claims(job) ||
	    !_is_still_over(job->over_limit, job_part))
		return true;
	*verdict = *job->over_limit;
	return false;
}

extern bool cop_limits_check_job(cop_ledger_t *ledger, cop_job_t *job,
				 cop_verdict_t *verdict)
{
	for (size_t i = job->part_count; i--;)
		if (cop_limits_check_part(ledger, job, &job->parts[i], verdict))
			return true;
	return false;
}

extern void cop_limits_note_over(cop_ledger_t *ledger, cop_job_t *job,
				 const cop_verdict_t *verdict)
{
	/* Another component's verdict points at records that may go first. */
	if (job->next_comp)
		verdict = NULL;
	if (!job->over_limit != !verdict)
		cop_ledger_touch(ledger);
	free(job->over_limit);
	job->over_limit = verdict ? cop_calloc(1, sizeof(*verdict)) : NULL;
	if (verdict)
		*job->over_limit = *verdict;
}
