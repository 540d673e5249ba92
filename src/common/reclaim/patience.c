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

/* RET the claimant's largest part of its pool, as a victim's size is reckoned
 */
static double _size(const cop_job_part_t *job_part)
{
	const cop_pool_t *pool = job_part->assoc->share->pool;
	double size = 0;

	COP_EACH_BIT (r,
		      job_part->tres->has & pool->total.has & pool->resources)
		size = fmax(size, job_part->tres->of[r] / pool->total.of[r]);
	return size;
}

static void _set_gone(const cop_victim_search_t *search,
		      const cop_vec_t *victims, int sign)
{
	COP_EACH (const cop_candidate_t, victim, victims)
		cop_whatif_set_gone(search->whatif, victim->job, sign);
}

extern const cop_job_t *cop_patience_spares(const cop_victim_search_t *search,
					    const cop_vec_t *victims)
{
	const cop_ledger_t *ledger = search->ledger;
	const cop_claimant_t *claimant = search->job->claimant;
	int64_t waited = claimant ? ledger->now - claimant->since : 0;
	const cop_job_t *spared = NULL;
	double loss = 0;

	if (!search->takes_guaranteed ||
	    search->rights != COP_RIGHT_GUARANTEE ||
	    waited >= ledger->policy->starve_after)
		return NULL;
	_set_gone(search, victims, 1);
	COP_EACH (const cop_candidate_t, victim, victims) {
		if (victim->age < COP_WORTH_SAVING ||
		    cop_standing_of_whole(victim->job) !=
			    COP_STANDING_GUARANTEED ||
		    !_leaves_too_little(search, victim->job))
			continue;
		loss += victim->size * victim->age;
		spared = victim->job;
	}
	_set_gone(search, victims, -1);
	return loss > _size(search->job_part) * waited ? spared : NULL;
}
