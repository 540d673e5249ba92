/* rights.c - who may be preempted for whom */
#include <strings.h>

#include "src/common/ledger/suspension.h"
#include "src/common/order/standing.h"
#include "src/common/order/turns.h"
#include "src/common/reclaim/search.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

static const cop_queue_assoc_t *_assoc(const cop_job_t *job)
{
	return job->parts->assoc;
}

static bool _is_idle(const cop_job_t *job)
{
	return job->standing == COP_STANDING_IDLE;
}

/* RET whether the job's queue could take the room back by its Priority */
static bool _is_above(const cop_victim_search_t *search, const cop_job_t *job)
{
	const cop_queue_t *claimant = search->job_part->assoc->queue;
	const cop_queue_t *queue = _assoc(job)->queue;

	return queue->conf->priority > claimant->conf->priority &&
	       !_is_idle(job) &&
	       (cop_queue_is_express(search->ledger, queue) ||
		(queue->within && queue->within == claimant->within));
}

static bool _is_too_young(const cop_ledger_t *ledger, const cop_job_t *job)
{
	return ledger->now - job->since < _assoc(job)->queue->conf->exempt_time;
}

/* RET what keeps a component from being a victim, and its whole job with it */
static cop_obstacle_t _bar_comp(const cop_victim_search_t *search,
				const cop_job_t *job)
{
	const cop_queue_t *queue = _assoc(job)->queue;

	if (job->state != COP_RUNNING && !job->suspension)
		return COP_OBSTACLE_EXEMPT;
	if (queue->conf->disable_preemption || job->queue_gone ||
	    !queue->parent)
		return COP_OBSTACLE_PROTECTED;
	if (job->parts->job_class == COP_CLASS_GUARANTEED)
		return COP_OBSTACLE_CLASS;
	if (_is_above(search, job))
		return COP_OBSTACLE_EXPRESS;
	if (_is_too_young(search->ledger, job))
		return COP_OBSTACLE_EXEMPT;
	return COP_OBSTACLE_NONE;
}

/*
 * RET why a running component gives no grounds to preempt its job. That does
 * not shield the other components, or one CPU there would keep any number of
 * borrowed nodes.
 */
static cop_obstacle_t _shelter(const cop_victim_search_t *search,
			       const cop_job_t *job)
{
	const cop_alloc_t *alloc = job->alloc;

	if (job->reserved)
		return COP_OBSTACLE_EXEMPT;
	if (alloc->on[COP_OWN] && !alloc->on[COP_SHARED] &&
	    !alloc->on[COP_FOREIGN])
		return COP_OBSTACLE_PROTECTED;
	return search->reclaim->ops->is_exempt(search->reclaim->arg, job) ?
		       COP_OBSTACLE_EXEMPT :
		       COP_OBSTACLE_NONE;
}

/* For a job of one component, cop_rights_bar() has asked already. */
static bool _is_exposed(const cop_victim_search_t *search,
			const cop_job_t *comp)
{
	return !comp->next_comp || (comp->alloc && !_shelter(search, comp));
}

static bool _is_on_nodes_of(const cop_ledger_t *ledger, const cop_job_t *job,
			    const cop_queue_t *owner)
{
	const cop_alloc_t *alloc = job->alloc;

	for (uint32_t i = 0; i < alloc->count; i++)
		if (alloc->node_allocs[i].ownership == COP_FOREIGN &&
		    ledger->cluster.nodes[alloc->node_allocs[i].node].owner ==
			    owner)
			return true;
	return false;
}

/* Being a guest on one node is no reason to lose another that is shared. */
static bool _is_guest(const cop_victim_search_t *search,
		      const cop_candidate_t *candidate)
{
	const cop_queue_t *owner = search->job_part->assoc->queue->owner;

	if (!owner || !candidate->holding_count)
		return false;
	for (uint32_t i = 0; i < candidate->holding_count; i++)
		if (search->ledger->cluster
			    .nodes[candidate->holdings[i].fit_node->node]
			    .owner != owner)
			return false;
	COP_EACH_HET_COMP (comp, candidate->job)
		if (_is_exposed(search, comp) &&
		    _is_on_nodes_of(search->ledger, comp, owner))
			return true;
	return false;
}

static double _floor(const cop_victim_search_t *search,
		     const cop_share_t *share, int resource, bool balancing)
{
	const cop_tres_share_t *tres_share = &share->of[resource];
	double guaranteed = tres_share->guaranteed;

	if (balancing)
		guaranteed *= 1 + search->ledger->policy->dead_zone;
	else if (search->depth != COP_TO_TARGET)
		return guaranteed;
	return fmax(guaranteed, tres_share->target);
}

static bool _above_floor(const cop_victim_search_t *search,
			 const cop_share_t *share, cop_mask_t resources,
			 bool balancing)
{
	COP_EACH_BIT (r, resources & share->pool->resources)
		if (cop_above(cop_usage_standing(&share->usage, r,
						 search->whatif),
			      _floor(search, share, r, balancing)))
			return true;
	return false;
}

/*
 * RET whether a GRES or licence outranks all of others. The rank is that of the
 * names, which puts a GRES before its types and those before licences, and does
 * not depend on the order of the lines that mention them.
 */
static bool _outranks(const cop_ledger_t *ledger, int resource,
		      cop_mask_t others)
{
	char *const *names = ledger->policy->resources.names;

	if (others & COP_BIT(resource))
		return false;
	COP_EACH_BIT (other, others)
		if (strcasecmp(names[other], names[resource]) > 0)
			return false;
	return true;
}

/*
 * RET the resources in which a queue must be above its share to lose a job.
 * These are the resources that the job is judged by, so that a job within a
 * guarantee of GPUs is not taken for its CPUs. A claimant's guarantee of a
 * GRES, of a type of one, or of a licence holds against a job that is judged by
 * commoner things. That goes one way only, or two such jobs would take turns
 * for ever.
 */
static cop_mask_t _decisive(const cop_victim_search_t *search,
			    const cop_share_t *share, const cop_tres_t *held,
			    cop_mask_t lacked)
{
	const cop_ledger_t *ledger = search->ledger;
	cop_mask_t common = COP_BIT(COP_FIRST_NAMED) - 1;
	cop_mask_t judged = cop_share_judged(share, held) &
			    (common | ledger->gres | ledger->licenses);
	cop_mask_t rarer = search->judged & lacked & held->has & ~common;

	COP_EACH_BIT (r, rarer)
		if (!_outranks(ledger, r, judged & ~common))
			rarer &= ~COP_BIT(r);
	return judged | rarer;
}

/* Nobody is guaranteed a licence that the pool does not share out. */
static bool _borrows(const cop_victim_search_t *search, const cop_job_t *job,
		     cop_mask_t lacked, bool balancing)
{
	const cop_queue_t *claimant = search->job_part->assoc->queue;
	const cop_tres_t *held = cop_alloc_extent(job->alloc)->on[COP_SHARED];
	const cop_share_t *share = _assoc(job)->share;
	bool unshared;

	if (!held || share->queue == claimant)
		return false;
	lacked &= held->has;
	unshared = lacked & search->ledger->licenses & ~share->pool->resources;
	for (; !cop_queue_within(claimant, share->queue); share = share->parent)
		if (!(unshared ||
		      _above_floor(search, share, lacked, balancing)) ||
		    !_above_floor(search, share,
				  _decisive(search, share, held, lacked),
				  balancing))
			return false;
	return true;
}

/*
 * Under PreemptWithin a queue may lose its room to a higher one. If it then
 * took other teams' room, and lost that too, its team would grow without end.
 * So outside the team it has only the claim that the team would have.
 */
static bool _is_open_to_team(const cop_victim_search_t *search,
			     const cop_queue_t *queue)
{
	return !search->team || cop_queue_within(queue, search->team) ||
	       (search->team_fits &&
		!cop_queue_within(queue, search->team_fits->queue));
}

/* One component that borrows in the claimant's pool takes the others along. */
static bool _any_borrows(const cop_victim_search_t *search,
			 const cop_candidate_t *candidate, bool balancing)
{
	COP_EACH_HET_COMP (comp, candidate->job) {
		const cop_share_t *share = _assoc(comp)->share;

		if (share->pool == search->job_part->assoc->share->pool &&
		    (balancing ||
		     !cop_queue_within(share->queue, search->fits->queue)) &&
		    _is_open_to_team(search, share->queue) &&
		    _is_exposed(search, comp) &&
		    _borrows(search, comp, candidate->lacked, balancing))
			return true;
	}
	return false;
}

static bool _all_lower(const cop_victim_search_t *search, const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (_assoc(comp)->queue->conf->priority >=
		    search->job_part->assoc->queue->conf->priority)
			return false;
	return true;
}

/* RET whether all components are of the claimant's own share */
static bool _is_teammate(const cop_victim_search_t *search,
			 const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (_assoc(comp)->queue != search->job_part->assoc->queue)
			return false;
	return true;
}

/* RET what the component has of the claimant's share, or NULL */
static const cop_tres_t *_of_own_share(const cop_victim_search_t *search,
				       const cop_job_t *comp)
{
	if (_assoc(comp)->share != search->job_part->assoc->share ||
	    !_is_exposed(search, comp))
		return NULL;
	return cop_alloc_extent(comp->alloc)->on[COP_SHARED];
}

static bool _borrows_for_team(const cop_victim_search_t *search,
			      const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (comp->standing != COP_STANDING_GUARANTEED &&
		    _of_own_share(search, comp))
			return true;
	return false;
}

/* Both jobs must be judged by the resource, or they could take turns. */
static bool _is_above_part(const cop_victim_search_t *search,
			   const cop_job_t *job)
{
	const cop_queue_assoc_t *assoc = search->job_part->assoc;
	cop_mask_t judged =
		cop_share_judged(assoc->share, search->job_part->charge);

	COP_EACH_HET_COMP (comp, job) {
		const cop_tres_t *held = _of_own_share(search, comp);

		if (held && _assoc(comp)->member != assoc->member &&
		    cop_member_is_above(
			    _assoc(comp)->member,
			    judged & cop_share_judged(assoc->share, held),
			    search->whatif))
			return _is_teammate(search, job);
	}
	return false;
}

static bool _is_lower_within(const cop_victim_search_t *search,
			     const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (_assoc(comp)->queue->within !=
		    search->job_part->assoc->queue->within)
			return false;
	return _all_lower(search, job);
}

static const char *_grounds_inside(const cop_victim_search_t *search,
				   const cop_job_t *job)
{
	unsigned rights = search->rights;

	if ((rights & COP_RIGHT_OWN_BORROWING) &&
	    _borrows_for_team(search, job))
		return "own-borrowing";
	if ((rights & COP_RIGHT_USER_SHARE) && _is_above_part(search, job))
		return "user-share";
	if ((rights & COP_RIGHT_PRIORITY) && _is_lower_within(search, job))
		return "priority";
	return NULL;
}

/* RET whether the job's real size leaves its queue under every ceiling */
static bool _is_under_ceilings(const cop_victim_search_t *search,
			       const cop_alloc_t *extent)
{
	const cop_tres_t *tres = extent->on[COP_FOREIGN] ?
					 extent->charge :
					 extent->on[COP_SHARED];

	for (const cop_share_t *up = search->job_part->assoc->share; tres && up;
	     up = up->parent)
		if (!cop_fits_ceiling(up, tres, false, search->whatif))
			return false;
	return true;
}

extern bool cop_rights_over_soft(const cop_victim_search_t *search,
				 const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (cop_queue_assoc_over_soft(
			    _assoc(comp),
			    cop_alloc_extent(comp->alloc)->total->has,
			    search->whatif))
			return true;
	return false;
}

extern bool cop_rights_cover(const cop_victim_search_t *search,
			     const cop_alloc_t *alloc)
{
	const cop_queue_assoc_t *assoc = search->job_part->assoc;
	const cop_alloc_t *extent = cop_alloc_extent(alloc);
	const cop_tres_t *shared = extent->on[COP_SHARED];
	cop_attempt_t attempt = { .job = search->job,
				  .job_part = search->job_part,
				  .alloc = alloc,
				  .past_ceilings = true,
				  .whatif = search->whatif };
	cop_verdict_t verdict;

	if (!cop_limits_check_task(search->ledger, &attempt, &verdict) ||
	    !_is_under_ceilings(search, extent))
		return false;
	if (search->rights == COP_RIGHT_IDLE)
		return true;
	if (!cop_fits_soft_limits(assoc, extent->total, search->whatif))
		return false;
	if (!shared)
		return true;
	if ((search->rights & COP_RIGHT_USER_SHARE) &&
	    !cop_member_fits(assoc->member, shared, search->whatif))
		return false;
	if (search->rights & COP_RIGHT_GUARANTEE)
		return cop_share_guarantees(search->fits, shared,
					    search->whatif) >= 1;
	return !(search->rights & COP_RIGHT_BALANCE) ||
	       cop_fits_target(assoc->share, shared, search->whatif);
}

extern cop_obstacle_t cop_rights_bar(const cop_victim_search_t *search,
				     const cop_job_t *job)
{
	cop_obstacle_t worst = COP_OBSTACLE_NONE,
		       least = COP_OBSTACLE_PROTECTED;

	COP_EACH_HET_COMP (comp, job) {
		cop_obstacle_t bar = _bar_comp(search, comp);
		cop_obstacle_t shelter =
			comp->alloc ? _shelter(search, comp) : bar;

		worst = COP_MAX(worst, bar);
		least = COP_MIN(least, shelter);
	}
	return COP_MAX(worst, least);
}

extern const char *cop_rights_grounds(const cop_victim_search_t *search,
				      const cop_candidate_t *candidate)
{
	unsigned rights = search->rights;
	const char *inside;

	if (_is_idle(candidate->job))
		return "idle";
	if (cop_search_takes_only_idle(search))
		return NULL;
	if (_is_guest(search, candidate))
		return "own-nodes";
	if (search->own_only ||
	    (!search->takes_guaranteed &&
	     cop_standing_of_whole(candidate->job) == COP_STANDING_GUARANTEED))
		return NULL;
	if ((inside = _grounds_inside(search, candidate->job)))
		return inside;
	if ((rights & COP_RIGHT_GUARANTEE) &&
	    _any_borrows(search, candidate, false))
		return "guarantee";
	if ((rights & COP_RIGHT_SOFT) &&
	    cop_rights_over_soft(search, candidate->job))
		return "soft-limit";
	if ((rights & COP_RIGHT_BALANCE) &&
	    _any_borrows(search, candidate, true))
		return "balance";
	if (!(rights & COP_RIGHT_EXPRESS) ||
	    !_all_lower(search, candidate->job))
		return NULL;
	COP_EACH_HET_COMP (comp, candidate->job)
		if (search->depth == COP_TO_NOTHING ||
		    (_is_exposed(search, comp) &&
		     _borrows(search, comp, candidate->lacked, false)))
			return "express";
	return NULL;
}

extern bool cop_rights_is_shielded(const cop_victim_search_t *search,
				   const cop_job_t *job)
{
	cop_obstacle_t bar = cop_rights_bar(search, job);

	if (bar != COP_OBSTACLE_EXPRESS)
		return bar;
	/* That bar is for some claimants only, and may hide another. */
	COP_EACH_HET_COMP (comp, job)
		if ((comp->state != COP_RUNNING && !comp->suspension) ||
		    _is_too_young(search->ledger, comp))
			return true;
	return !job->next_comp && _shelter(search, job);
}

extern bool cop_rights_may_take(const cop_victim_search_t *search,
				cop_job_t *job)
{
	cop_candidate_t anywhere = { .job = job, .lacked = ~(cop_mask_t) 0 };

	return !_is_above(search, job) && cop_rights_grounds(search, &anywhere);
}
