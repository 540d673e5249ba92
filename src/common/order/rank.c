/*
 * ranking.c - demand and the order of the waiting jobs
 *
 * One walk in the scheduler's own order. A job is judged together with those
 * before it, so a guarantee of four nodes lifts four one-node jobs, not all.
 */
#include "src/common/order/fetch.h"
#include "src/common/order/order.h"
#include "src/common/order/rivals.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

typedef struct {
	cop_ledger_t *ledger;
	cop_job_t *job;
	cop_job_part_t *job_part;
	double tasks; /* that could run, and have no claim yet */
	const cop_tres_t *tres; /* of each, less what own nodes take */
	bool takes_room; /* from the jobs behind it */
} entry_t;

static bool _too_large(const cop_job_part_t *job_part)
{
	COP_EACH_BIT (r, job_part->tres->has & ~COP_BIT(COP_JOBS))
		if (job_part->tres->of[r] >
		    job_part->assoc->partition->usable.of[r])
			return true;
	return false;
}

/* A sibling may be what fills a parent's ceiling. */
static bool _claim_could_help(const cop_verdict_t *verdict)
{
	return verdict->cause >= COP_CAUSE_CEILING &&
	       !cop_above(verdict->need, verdict->max);
}

static void _begin(const cop_ledger_t *ledger, const cop_queue_assoc_t *assoc)
{
	for (cop_share_t *up = assoc->share;
	     up && up->usage.ranking != ledger->ranking; up = up->parent)
		cop_usage_begin_ranking(&up->usage, ledger->ranking);
	if (assoc->queue->owner)
		cop_usage_begin_ranking(&assoc->queue->owner->own_use,
					ledger->ranking);
}

/* RET how many of the tasks the limits leave room for */
static double _plan_limits(const entry_t *entry)
{
	const cop_job_part_t *job_part = entry->job_part;
	const cop_vec_t *bounds = &job_part->assoc->bounds[COP_LIMIT_RUNNING];
	cop_mask_t adds = job_part->tres->has;
	double tasks = entry->tasks;

	if (!job_part->whole_nodes)
		adds &= ~COP_BIT(COP_NODE);
	COP_EACH (const cop_bound_t, bound, bounds) {
		cop_usage_t *usage = &bound->limit_usage->usage;

		cop_usage_begin_ranking(usage, entry->ledger->ranking);
		COP_EACH_BIT (r, bound->resources & adds)
			tasks = cop_fewer(tasks,
					  cop_bound_max(bound, r) -
						  cop_usage_held(usage, r) -
						  usage->of[r][COP_PLANNED],
					  job_part->tres->of[r]);
	}
	return tasks;
}

static void _add_up(cop_share_t *share, cop_counter_t counter,
		    const cop_tres_t *tres, double tasks)
{
	for (; share && tasks > 0; share = share->parent)
		cop_usage_add(&share->usage, counter, tres, tasks);
}

static void _lift(const entry_t *entry, int tier, double tasks)
{
	cop_job_part_t *job_part = entry->job_part;

	if (tasks < 1 || tier <= job_part->tier)
		return;
	job_part->tier = tier;
	job_part->tasks = tasks;
}

/* Leaves in entry what the queue's own nodes have no room for. */
static void _plan_own_nodes(entry_t *entry, cop_tres_t *rest)
{
	const cop_queue_assoc_t *assoc = entry->job_part->assoc;
	const cop_tres_t *tres = entry->tres;
	cop_usage_t *use;
	double tasks = entry->tasks;

	entry->tres = cop_beyond_own_nodes(assoc, tres, true, rest);
	if (entry->tres == tres)
		return;
	use = &assoc->queue->owner->own_use;
	if (rest->has) {
		cop_usage_add(use, COP_PLANNED, tres, entry->takes_room);
		cop_usage_add(use, COP_PLANNED, rest, -entry->takes_room);
		return;
	}
	COP_EACH_BIT (r, tres->has & assoc->queue->owner->own_total->has &
				 ~COP_BIT(COP_NODE))
		tasks = cop_fewer(tasks,
				  assoc->queue->owner->own_total->of[r] -
					  cop_usage_held(use, r) -
					  use->of[r][COP_PLANNED],
				  tres->of[r]);
	cop_usage_add(use, COP_PLANNED, tres, tasks * entry->takes_room);
	_lift(entry, COP_TIER_OWN_GUARANTEE, tasks);
	entry->tres = tres;
	entry->tasks -= tasks;
}

static int _guarantee_tier(const cop_share_t *leaf, const cop_share_t *fits)
{
	return fits == leaf ? COP_TIER_OWN_GUARANTEE :
			      COP_TIER_GUARANTEE + fits->queue->depth - 1;
}

static void _plan_guarantees(const entry_t *entry)
{
	cop_share_t *leaf = entry->job_part->assoc->share;
	double left = entry->tasks;

	/* None of its jobs will borrow, so its small ones get no head start. */
	if (cop_order_has_whole_pool(leaf, entry->tres))
		_lift(entry, COP_TIER_OWN_GUARANTEE, entry->tasks);
	for (cop_share_t *up = leaf;
	     up->parent && left > 0 && cop_share_under_ceiling(up, entry->tres);
	     up = up->parent) {
		double tasks = cop_share_guarantees(up, entry->tres, true);

		tasks = COP_MIN(tasks, left);
		_lift(entry, _guarantee_tier(leaf, up), tasks);
		_add_up(up, COP_PLANNED, entry->tres,
			tasks * entry->takes_room);
		left -= tasks;
	}
}

static void _plan_target(const entry_t *entry)
{
	cop_share_t *leaf = entry->job_part->assoc->share;
	cop_usage_t *usage = &leaf->usage;
	cop_mask_t judged = cop_share_judged(leaf, entry->tres);
	double tasks = judged && leaf->parent ? entry->tasks : 0;

	COP_EACH_BIT (r, judged)
		tasks = cop_fewer(tasks,
				  leaf->of[r].target -
					  cop_usage_standing(usage, r) -
					  usage->of[r][COP_AIMED],
				  entry->tres->of[r]);
	if (tasks > 0 && entry->takes_room)
		cop_usage_add(usage, COP_AIMED, entry->tres, tasks);
	_lift(entry, COP_TIER_TARGET, tasks);
}

static void _plan_starving(const entry_t *entry)
{
	const cop_ledger_t *ledger = entry->ledger;
	cop_job_part_t *job_part = entry->job_part;

	if (job_part->tier > COP_TIER_TARGET || job_part->crowded_out ||
	    ledger->now - entry->job->since < ledger->policy->starve_after)
		return;
	_lift(entry, COP_TIER_TARGET, entry->tasks);
	job_part->starving = true;
	job_part->assoc->share->starving_ranking = ledger->ranking;
}

static void _plan_share(entry_t *entry)
{
	const cop_queue_assoc_t *assoc = entry->job_part->assoc;
	double tasks = entry->tasks;
	cop_tres_t rest;

	if (!entry->job->requeue_wait)
		_plan_own_nodes(entry, &rest);
	_add_up(assoc->share, COP_PENDING, entry->tres, entry->tasks);
	if (entry->job->requeue_wait)
		return;
	_plan_guarantees(entry);
	_plan_target(entry);
	if (cop_queue_is_express(entry->ledger, assoc->queue))
		_lift(entry, COP_TIER_EXPRESS, tasks);
	_plan_starving(entry);
}

/* A job may become ready between a ranking and the pass that uses it. */
static void _guess_tier(cop_job_part_t *job_part)
{
	const cop_share_t *leaf = job_part->assoc->share;

	if (job_part->tier == COP_TIER_REST && leaf->parent &&
	    (cop_share_guarantees(leaf, job_part->tres, true) >= 1 ||
	     cop_order_has_whole_pool(leaf, job_part->tres)))
		job_part->tier = COP_TIER_OWN_GUARANTEE;
}

static void _count_claims(const entry_t *entry)
{
	for (const cop_claim_t *claim = entry->job->claimant->claims; claim;
	     claim = claim->next) {
		const cop_tres_t *shared = claim->alloc->on[COP_SHARED];

		if (claim->job_part != entry->job_part)
			continue;
		if (shared)
			_add_up(claim->job_part->assoc->share, COP_PENDING,
				shared, 1);
		/* A waiting heterogeneous job blocks all that are behind it. */
		entry->job_part->tier = entry->job->next_comp ?
						COP_TIER_GUARANTEE :
						COP_TIER_CLAIM;
		entry->job_part->tasks = cop_job_claims(entry->job);
	}
}

/* A job takes its room in a pool once, however many partitions lead there. */
static bool _follow_twin(const cop_job_t *job, cop_job_part_t *job_part)
{
	for (const cop_job_part_t *twin = job->parts; twin < job_part; twin++) {
		if (twin->assoc->share != job_part->assoc->share ||
		    !twin->demands)
			continue;
		if (job_part->tier == COP_TIER_REST &&
		    twin->tier > job_part->tier) {
			job_part->tier = twin->tier;
			job_part->tasks = twin->tasks;
		}
		job_part->starving = twin->starving;
		return true;
	}
	return false;
}

/* A job whose claim has failed is not about to start. */
static bool _takes_room(const cop_job_t *job)
{
	return !job->requeue_wait &&
	       (!job->claimant ||
		job->claimant->obstacle <= COP_OBSTACLE_ROUND);
}

/* A job that a limit holds back takes the place of the next one that ends. */
static bool _follows_own_jobs(const cop_verdict_t *verdict)
{
	return verdict->cause >= COP_CAUSE_LIMIT &&
	       !cop_above(verdict->need, verdict->max);
}

/* Only a borrower gives way: a job that may preempt needs no idle nodes. */
static bool _is_crowded_out(const entry_t *entry)
{
	const cop_job_t *job = entry->job;
	unsigned rights = entry->job_part->rights & ~COP_RIGHT_SOFT;

	/* Each component may fit a guarantee, though all together do not. */
	if (job->next_comp)
		rights &= ~COP_RIGHT_GUARANTEE;
	return !job->reserved && !cop_job_claims(job) && !rights &&
	       !cop_queue_is_express(entry->ledger,
				     entry->job_part->assoc->queue) &&
	       cop_rivals_find(entry->ledger, job, entry->job_part);
}

/* RET how many tasks could run here */
static double _ranking_job_part(cop_ledger_t *ledger, cop_job_t *job,
				cop_job_part_t *job_part)
{
	entry_t entry = { ledger,	   job, job_part, 0, job_part->tres,
			  _takes_room(job) };
	cop_verdict_t verdict;
	bool passes = cop_limits_check_part(ledger, job, job_part, &verdict);
	bool wants_room = job->ready > cop_job_claims(job) &&
			  !cop_order_is_stuck(job, job_part) &&
			  !_too_large(job_part);
	double tasks = 0;

	job_part->tier = COP_TIER_REST;
	job_part->priority = job_part->assoc->queue->conf->priority;
	job_part->rights = 0;
	job_part->tasks = 0;
	job_part->starving = false;
	_begin(ledger, job_part->assoc);
	if (cop_job_claims(job))
		_count_claims(&entry);
	if ((wants_room || job->throttled) && !job->reserved &&
	    (passes || _follows_own_jobs(&verdict)))
		cop_rivals_note(ledger, job_part);
	if (wants_room && (passes || _claim_could_help(&verdict))) {
		entry.tasks = job->ready - cop_job_claims(job);
		tasks = entry.tasks = _plan_limits(&entry);
		if (!job->reserved && !job->requeue_wait)
			job_part->rights =
				cop_order_rights(ledger, job, job_part);
	}
	job_part->demands = tasks > 0 && !job->reserved;
	job_part->crowded_out = wants_room && _is_crowded_out(&entry);
	if (job_part->crowded_out)
		job_part->rights &= ~COP_RIGHT_GUARANTEE;
	if (job_part->demands && !_follow_twin(job, job_part))
		_plan_share(&entry);
	if (!passes || job_part->crowded_out)
		job_part->tier = COP_TIER_BLOCKED;
	else if (!job->ready || job->requeue_wait || job_part->unreachable)
		_guess_tier(job_part);
	return tasks;
}

/* RET whether the job is starving */
static bool _ranking_job(cop_ledger_t *ledger, cop_job_t *job)
{
	const cop_job_part_t *best = NULL;
	bool starving = false;
	double most = 0;

	if (job->ready)
		job->parts->home->queue->waiting_ranking = ledger->ranking;
	for (size_t i = 0; i < job->part_count; i++) {
		double tasks = _ranking_job_part(ledger, job, &job->parts[i]);

		starving |= job->parts[i].starving;
		if (tasks > most) {
			most = tasks;
			best = &job->parts[i];
		}
	}
	/* It runs in one partition only, so it uses up its limits once. */
	if (best && _takes_room(job))
		COP_EACH (cop_limit_usage_t, limit_usage,
			  &best->assoc->limit_usages[COP_LIMIT_RUNNING])
			cop_usage_add(&limit_usage->usage, COP_PLANNED,
				      best->tres, most);
	return starving;
}

/* A stream of small jobs must not keep passing their queue's large one. */
static void _hold_back(const cop_ledger_t *ledger, cop_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++) {
		cop_job_part_t *job_part = &job->parts[i];

		if (job_part->assoc->share->starving_ranking ==
			    ledger->ranking &&
		    job_part->tier > COP_TIER_TARGET &&
		    job_part->tier < COP_TIER_EXPRESS)
			job_part->tier = COP_TIER_TARGET;
	}
}

static void _ranking_next(cop_ledger_t *ledger)
{
	ledger->starving |=
		_ranking_job(ledger, ledger->waiting.items[ledger->ranked++]);
}

/* Jobs that join the end of the line change nothing for those before them. */
extern void cop_order_rank_pending(cop_ledger_t *ledger)
{
	const cop_vec_t *line = &ledger->waiting;

	cop_shares_divide(ledger);
	if (!cop_order_is_stale(ledger))
		return;
	if (ledger->changed || !cop_jobs_follow(ledger, ledger->ranked)) {
		ledger->ranking++;
		ledger->ranked = 0;
		ledger->starving = false;
		cop_jobs_line_up(ledger);
	}
	while (ledger->ranked < line->count) {
		cop_fetch_ahead(line, ledger->ranked);
		_ranking_next(ledger);
	}
	if (ledger->starving)
		COP_EACH (cop_job_t, job, line)
			_hold_back(ledger, job);
	ledger->changed = false;
}

extern void cop_order_rank_newcomers(cop_ledger_t *ledger)
{
	while (ledger->ranked < ledger->waiting.count) {
		ledger->changed = true;
		_ranking_next(ledger);
	}
}

extern bool cop_order_task_started(cop_job_part_t *job_part)
{
	if (!job_part->tasks || --job_part->tasks)
		return false;
	job_part->tier = COP_MIN(job_part->tier, COP_TIER_REST);
	return true;
}
