/*
 * grounds.c - on what grounds a waiting job may preempt
 *
 * A job is judged with what runs and what is claimed, and not with the jobs
 * that wait before it: a claim that cannot be served must block no other.
 */
#include "src/common/order/grounds.h"

#include "src/common/limits/limits.h"
#include "src/common/order/turns.h"
#include "src/common/share/share.h"

/*
 * RET whether the queue is guaranteed the whole pool and has lent none of it.
 *	A claim would then only take the job past those ahead in its own queue.
 */
static bool _has_lent_nothing(const cop_ledger_t *ledger,
			      const cop_job_part_t *job_part,
			      const cop_tres_t *pooled,
			      const cop_whatif_t *whatif)
{
	const cop_share_t *leaf = job_part->assoc->share;
	const cop_share_t *root = cop_queue_share(ledger->root, leaf->pool);

	/* Jobs of other pools may hold licences. */
	if (!cop_has_whole_pool(leaf, pooled) ||
	    (pooled->has & ledger->licenses))
		return false;
	/*
	 * A suspended job holds no CPUs, and keeps all else. What is free on
	 * OwnNodes is of no use to a job that has to run elsewhere.
	 */
	COP_EACH_BIT (r, job_part->charge->has | COP_BIT(COP_CPU))
		if (cop_above(cop_usage_held(&root->usage, r, whatif),
			      cop_usage_held(&leaf->usage, r, whatif)))
			return false;
	return true;
}

/* A job gets room for all its components or none, so all need grounds then. */
static bool _other_comp_has_lent(const cop_ledger_t *ledger,
				 const cop_job_t *job,
				 const cop_whatif_t *whatif)
{
	COP_EACH_HET_COMP (comp, job)
		for (size_t i = 0; comp != job && i < comp->part_count; i++)
			if (!_has_lent_nothing(ledger, &comp->parts[i],
					       comp->parts[i].charge, whatif))
				return true;
	return false;
}

static unsigned _queue_grounds(const cop_ledger_t *ledger, const cop_job_t *job,
			       const cop_job_part_t *job_part,
			       const cop_whatif_t *whatif)
{
	const cop_queue_assoc_t *assoc = job_part->assoc;
	cop_tres_t rest;
	const cop_tres_t *pooled = cop_pooled_charge(job_part, whatif, &rest);
	unsigned rights = 0;

	/* OwnNodes may lack a feature, so grounds in the pool count too. */
	if (!pooled->has) {
		rights |= COP_RIGHT_OWN_NODES;
		pooled = job_part->charge;
	}
	if (cop_queue_is_express(ledger, assoc->queue))
		rights |= COP_RIGHT_EXPRESS;
	if (_has_lent_nothing(ledger, job_part, pooled, whatif) &&
	    !_other_comp_has_lent(ledger, job, whatif))
		return rights;
	if (cop_deepest_guarantee(assoc->share, pooled, whatif))
		rights |= COP_RIGHT_GUARANTEE;
	if (ledger->policy->balance &&
	    cop_fits_target(assoc->share, pooled, whatif))
		rights |= COP_RIGHT_BALANCE;
	return rights;
}

static bool _outranks_teammates(const cop_share_t *leaf)
{
	const cop_queue_t *top = leaf->queue->within;

	return top && leaf->queue->conf->priority > top->lowest_priority &&
	       cop_usage_has_jobs_beside(
		       &cop_queue_share(top, leaf->pool)->usage, &leaf->usage);
}

static unsigned _team_grounds(const cop_ledger_t *ledger, const cop_job_t *job,
			      const cop_job_part_t *job_part,
			      const cop_whatif_t *whatif)
{
	const cop_member_t *member = job_part->assoc->member;
	const cop_share_t *leaf = job_part->assoc->share;
	cop_attempt_t attempt = { .job = (cop_job_t *) job,
				  .job_part = (cop_job_part_t *) job_part,
				  .past_ceilings = true,
				  .whatif = whatif };
	cop_verdict_t verdict;
	unsigned rights = 0;

	if (job_part->job_class == COP_CLASS_GUARANTEED &&
	    cop_share_has_borrowed(leaf) &&
	    cop_limits_check_task(ledger, &attempt, &verdict))
		rights |= COP_RIGHT_OWN_BORROWING;
	if (leaf->queue->conf->user_share == COP_USER_SHARE_RECLAIM &&
	    cop_usage_has_jobs_beside(&leaf->usage, &member->usage) &&
	    cop_member_fits(member, job_part->charge, whatif))
		rights |= COP_RIGHT_USER_SHARE;
	if (_outranks_teammates(leaf))
		rights |= COP_RIGHT_PRIORITY;
	return rights;
}

static bool _is_stuck_everywhere(const cop_job_t *job)
{
	if (job->state == COP_WAITING && !job->ready)
		return true;
	for (size_t i = 0; i < job->part_count; i++)
		if (!cop_job_part_is_stuck(&job->parts[i]))
			return false;
	return true;
}

extern unsigned cop_grounds_find(const cop_ledger_t *ledger,
				 const cop_job_t *job,
				 const cop_job_part_t *job_part,
				 const cop_whatif_t *whatif)
{
	unsigned rights = ledger->over_soft ? COP_RIGHT_SOFT : 0;

	if (!job_part->assoc->queue->parent ||
	    job_part->job_class == COP_CLASS_IDLE)
		return 0;
	/* A queue on its own has nobody to claim from. */
	if (!ledger->one_queue)
		rights |= _queue_grounds(ledger, job, job_part, whatif);
	rights |= _team_grounds(ledger, job, job_part, whatif);
	if (job->preempted)
		rights &= COP_RIGHT_OWN_NODES | COP_RIGHT_GUARANTEE |
			  COP_RIGHT_OWN_BORROWING;
	if (rights &&
	    !cop_fits_soft_limits(job_part->assoc, job_part->tres, whatif))
		rights = 0;
	/* An idle job never claims, so taking its room starts no loop. */
	return ledger->idle_jobs ? rights | COP_RIGHT_IDLE : rights;
}

extern bool cop_job_is_stuck(const cop_job_t *job,
			     const cop_job_part_t *job_part)
{
	COP_EACH_HET_COMP (comp, job)
		if (comp != job && _is_stuck_everywhere(comp))
			return true;
	return cop_job_part_is_stuck(job_part);
}

extern bool cop_fits_ceiling(const cop_share_t *share, const cop_tres_t *tres,
			     bool past_idle, const cop_whatif_t *whatif)
{
	COP_EACH_BIT (r, share->capped & tres->has) {
		double held = cop_usage_standing(&share->usage, r, whatif) +
			      cop_usage_visiting(&share->usage, r, whatif) -
			      share->idle.of[r][COP_USED];

		if (!past_idle)
			held += cop_usage_standing(&share->idle, r, whatif);
		if (cop_above(held + tres->of[r], share->of[r].ceiling))
			return false;
	}
	return true;
}

extern const cop_share_t *cop_deepest_guarantee(const cop_share_t *leaf,
						const cop_tres_t *tres,
						const cop_whatif_t *whatif)
{
	for (const cop_share_t *up = leaf;
	     up->parent && cop_fits_ceiling(up, tres, true, whatif);
	     up = up->parent)
		if (cop_share_guarantees(up, tres, whatif) >= 1)
			return up;
	return NULL;
}

extern bool cop_has_whole_pool(const cop_share_t *leaf, const cop_tres_t *tres)
{
	cop_mask_t judged = cop_share_judged(leaf, tres);

	COP_EACH_BIT (r, judged)
		if (leaf->of[r].guaranteed <= 0 ||
		    cop_above(leaf->pool->total.of[r], leaf->of[r].guaranteed))
			return false;
	return judged && leaf->parent;
}

extern bool cop_fits_target(const cop_share_t *leaf, const cop_tres_t *tres,
			    const cop_whatif_t *whatif)
{
	cop_mask_t judged = cop_share_judged(leaf, tres);

	COP_EACH_BIT (r, judged)
		if (cop_above(cop_usage_standing(&leaf->usage, r, whatif) +
				      tres->of[r],
			      leaf->of[r].target))
			return false;
	return judged;
}

extern bool cop_fits_soft_limits(const cop_queue_assoc_t *assoc,
				 const cop_tres_t *tres,
				 const cop_whatif_t *whatif)
{
	COP_EACH (const cop_bound_t, bound, &assoc->bounds[COP_LIMIT_SOFT])
		COP_EACH_BIT (r, bound->resources & tres->has)
			if (cop_above(cop_usage_standing(
					      &bound->limit_usage->usage, r,
					      whatif) +
					      tres->of[r],
				      cop_bound_max(bound, r)))
				return false;
	return true;
}
