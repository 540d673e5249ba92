/* reason.c - the reason that Coppice gives for a waiting job, if any */
#include "src/common/sched/reason.h"

#include "src/common/limits/reason.h"

static bool _is_blocked(const cop_sched_t *sched, const cop_job_t *job,
			const cop_job_part_t *job_part)
{
	return cop_order_rank(sched->order, job, job_part)->tier ==
	       COP_TIER_BLOCKED;
}

extern bool cop_reason_is_possible(const cop_sched_t *sched,
				   const cop_job_t *job)
{
	return job->id &&
	       (job->shown || job->claimant || job->parts->kept_off_by ||
		_is_blocked(sched, job, job->parts));
}

extern void cop_reason_find(const cop_sched_t *sched, cop_job_t *job,
			    bool refused, cop_reason_t *reason)
{
	const cop_verdict_t *verdict;

	*reason = (cop_reason_t){ 0 };
	if (!job->ready || job->requeue_wait)
		return;
	verdict = cop_wait_of_job(sched->order, job, &reason->wait);
	/* A job with grounds shows them only once it has found no room. */
	reason->claims = sched->reclaiming && job->claimant &&
			 cop_verdict_is_about_room(verdict) &&
			 (job->claimant->claims ||
			  (refused && (cop_job_rights(sched->order, job) &
				       ~COP_RIGHTS_OF_ANY)));
	if (reason->claims) {
		reason->word = COP_REASON_RECLAIMING;
		reason->digest = cop_claimant_digest(job->claimant);
		reason->may_have_plan = true;
		return;
	}
	if (!(reason->word = cop_wait_word(verdict))) {
		reason->licenses_held = verdict->cause;
		return;
	}
	reason->digest = cop_wait_digest(&reason->wait);
	/* A job kept off some nodes may be planned on the others. */
	for (size_t i = 0; i < job->part_count; i++)
		reason->may_have_plan |=
			job->parts[i].kept_off_by &&
			!_is_blocked(sched, job, &job->parts[i]);
}

extern char *cop_reason_text(const cop_sched_t *sched, const cop_job_t *job,
			     const cop_reason_t *reason)
{
	if (reason->claims)
		return cop_claimant_text(sched->ledger, job->claimant);
	return cop_wait_text(sched->ledger, &reason->wait);
}
