/* patience.c - when a claimant waits, rather than cut short a long, safe run */
#include "src/common/reclaim/patience.h"

#include "src/common/ledger/whatif.h"
#include "src/common/order/standing.h"
#include "src/common/share/share.h"

/* RET whether the job's queue is below its guarantee once the victims go */
static bool _leaves_too_little(const cop_victim_search_t *search,
			       const cop_job_t *job)
{
	const cop_share_t *share = job->parts->assoc->share;
	const cop_tres_t *held = job->alloc->on[COP_SHARED];
	cop_mask_t judged = held ? cop_share_judged(share, held) : 0;

	COP_EACH_BIT (r, judged)
		if (!cop_above(share->of[r].guaranteed,
			       cop_usage_standing(&share->usage, r,
						  search->whatif)))
			return false;
	return judged;
}

static void _set_gone(const cop_victim_search_t *search,
		      const cop_vec_t *victims, int sign)
{
	COP_EACH (const cop_candidate_t, victim, victims)
		cop_whatif_set_gone(search->whatif, victim->job, sign);
}

/* RET the work that the long runs among the victims would lose */
static double _long_loss(const cop_victim_search_t *search,
			 const cop_vec_t *victims, const cop_job_t **spared)
{
	double loss = 0;

	_set_gone(search, victims, 1);
	COP_EACH (const cop_candidate_t, victim, victims) {
		if (victim->age < COP_WORTH_SAVING ||
		    cop_standing_of_whole(victim->job) !=
			    COP_STANDING_GUARANTEED ||
		    !_leaves_too_little(search, victim->job))
			continue;
		loss += victim->size * victim->age;
		*spared = victim->job;
	}
	_set_gone(search, victims, -1);
	return loss;
}

extern bool cop_patience_spares(const cop_victim_search_t *search,
				const cop_vec_t *victims,
				cop_preempt_plan_t *plan)
{
	const cop_ledger_t *ledger = search->ledger;
	const cop_job_part_t *job_part = search->job_part;
	const cop_claimant_t *claimant = search->job->claimant;
	time_t since = claimant ? claimant->since : ledger->now, until;
	int64_t longest = COP_MIN(ledger->policy->starve_after, INT32_MAX);
	const cop_job_t *spared = NULL;
	double loss, size;
	int resource;

	if (!search->takes_guaranteed || search->rights != COP_RIGHT_GUARANTEE)
		return false;
	loss = _long_loss(search, victims, &spared);
	if (!spared)
		return false;
	size = cop_dominant_share(job_part->assoc, job_part->tres, &resource);
	until = since + (time_t) fmin(ceil(loss / size), longest);
	if (ledger->now >= until)
		return false;
	plan->obstacle = COP_OBSTACLE_LONG_RUN;
	plan->blocker = spared->parts->assoc->queue->conf;
	plan->patient_until = until;
	return true;
}
