/*
 * rank.c - rank the waiting jobs, and sum their demand
 *
 * One walk in the scheduler's own order. A job is judged together with those
 * before it, so a guarantee of four nodes lifts four one-node jobs, not all.
 */
#include <stdlib.h>

#include "src/common/ledger/node_share.h"
#include "src/common/ledger/whatif.h"
#include "src/common/order/fetch.h"
#include "src/common/order/rivals.h"
#include "src/common/order/turns.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* A job in one partition, while it is being ranked */
typedef struct {
	cop_order_t *order;
	cop_job_t *job;
	cop_job_part_t *job_part;
	cop_rank_t *rank;
	double tasks; /* that could run, and have no claim yet */
	const cop_tres_t *tres; /* of each task, less what own nodes take */
	bool takes_room; /* the job takes room from the jobs behind it */
} entry_t;

static cop_rank_t *_ranks(const cop_order_t *order, const cop_job_t *job)
{
	return &order->ranks[order->first_rank[job->place]];
}

static cop_share_notes_t *_notes(cop_order_t *order, const cop_share_t *share)
{
	return cop_ptrmap_get(&order->shares, share,
			      sizeof(cop_share_notes_t) +
				      order->ledger->resources *
					      sizeof(double));
}

/* Gives notes to a share and to those above it. */
static void _add_notes(cop_order_t *order, const cop_share_t *share)
{
	if (cop_ptrmap_find(&order->shares, share))
		return;
	do {
		_notes(order, share);
	} while ((share = share->parent));
}

static bool _is_too_large(const cop_job_part_t *job_part)
{
	const cop_tres_t *usable = &job_part->assoc->partition->usable;

	COP_EACH_BIT (r, job_part->tres->has & ~COP_BIT(COP_JOBS))
		if (job_part->tres->of[r] > usable->of[r])
			return true;
	return false;
}

/* RET whether the job would pass that rule once enough other jobs had ended */
static bool _waits_for_others(const cop_verdict_t *verdict, cop_cause_t from)
{
	return verdict->cause >= from &&
	       !cop_above(verdict->need, verdict->max);
}

/* RET how many of the tasks the limits leave room for */
static double _fit_limits(const entry_t *entry)
{
	const cop_job_part_t *job_part = entry->job_part;
	const cop_whatif_t *planned = &entry->order->planned;
	cop_mask_t adds = job_part->tres->has;
	double tasks = entry->tasks;

	if (!job_part->whole_nodes)
		adds &= ~COP_BIT(COP_NODE);
	COP_EACH (const cop_bound_t, bound,
		  &job_part->assoc->bounds[COP_LIMIT_RUNNING]) {
		const cop_usage_t *usage = &bound->limit_usage->usage;

		COP_EACH_BIT (r, bound->resources & adds)
			tasks = cop_fewer(
				tasks,
				cop_bound_max(bound, r) -
					cop_usage_held(usage, r, planned),
				job_part->tres->of[r]);
	}
	return tasks;
}

/* Counts the tasks in a queue and its ancestors. */
static void _add_up(cop_whatif_t *whatif, cop_share_t *share,
		    const cop_tres_t *tres, double tasks)
{
	if (tasks <= 0)
		return;
	do {
		cop_usage_add(&share->usage, COP_CLAIMED, tres, tasks, whatif);
	} while ((share = share->parent));
}

static void _lift(cop_rank_t *rank, int tier, double tasks)
{
	if (tasks < 1 || tier <= rank->tier)
		return;
	rank->tier = tier;
	rank->tasks = tasks;
}

/* Leaves in entry the tasks that the queue's OwnNodes have no room for. */
static void _fit_own_nodes(entry_t *entry, cop_tres_t *rest)
{
	const cop_queue_assoc_t *assoc = entry->job_part->assoc;
	cop_whatif_t *planned = &entry->order->planned;
	cop_queue_t *owner = assoc->queue->owner;
	const cop_tres_t *tres = entry->job_part->tres;
	double tasks = entry->tasks;
	cop_tres_t scratch;

	if (cop_beyond_own_nodes(assoc, tres, planned, rest) == tres)
		return;
	if (rest->has) {
		cop_usage_add(&owner->own_use, COP_CLAIMED, tres,
			      entry->takes_room, planned);
		cop_usage_add(&owner->own_use, COP_CLAIMED, rest,
			      -entry->takes_room, planned);
		*rest = *cop_least_charge(assoc->partition, rest, &scratch);
		entry->tres = rest;
		return;
	}
	COP_EACH_BIT (r, tres->has & owner->own_total->has & ~COP_BIT(COP_NODE))
		tasks = cop_fewer(
			tasks,
			owner->own_total->of[r] -
				cop_usage_held(&owner->own_use, r, planned),
			tres->of[r]);
	cop_usage_add(&owner->own_use, COP_CLAIMED, tres,
		      tasks * entry->takes_room, planned);
	_lift(entry->rank, COP_TIER_OWN_GUARANTEE, tasks);
	entry->tasks -= tasks;
}

static void _fit_guarantees(const entry_t *entry)
{
	cop_share_t *leaf = entry->job_part->assoc->share;
	cop_whatif_t *planned = &entry->order->planned;
	double left = entry->tasks;

	/* No job of such a queue borrows, so small ones get no head start. */
	if (cop_has_whole_pool(leaf, entry->tres))
		_lift(entry->rank, COP_TIER_OWN_GUARANTEE, entry->tasks);
	for (cop_share_t *up = leaf;
	     up->parent && left > 0 &&
	     cop_fits_ceiling(up, entry->tres, true, NULL);
	     up = up->parent) {
		double tasks = cop_share_guarantees(up, entry->tres, planned);

		tasks = COP_MIN(tasks, left);
		_lift(entry->rank,
		      up == leaf ? COP_TIER_OWN_GUARANTEE :
				   COP_TIER_GUARANTEE + up->queue->depth - 1,
		      tasks);
		_add_up(planned, up, entry->tres, tasks * entry->takes_room);
		left -= tasks;
	}
}

/* Such a job fits its guarantee whatever its queue has borrowed. */
static void _fit_class(const entry_t *entry)
{
	cop_share_t *leaf = entry->job_part->assoc->share;
	cop_whatif_t *planned = &entry->order->planned;
	double tasks = entry->tasks;

	if (entry->job_part->job_class != COP_CLASS_GUARANTEED)
		return;
	COP_EACH_BIT (r, cop_share_judged(leaf, entry->tres))
		tasks = cop_fewer(
			tasks,
			leaf->of[r].guaranteed -
				cop_usage_held(&leaf->assured, r, planned),
			entry->tres->of[r]);
	cop_usage_add(&leaf->assured, COP_CLAIMED, entry->tres,
		      tasks * entry->takes_room, planned);
	_lift(entry->rank, COP_TIER_OWN_GUARANTEE, tasks);
}

/* A job that only waits for others to end keeps its turn in the guarantee. */
static bool _is_hopeless(const cop_job_t *job)
{
	return job->claimant && job->claimant->obstacle >= COP_OBSTACLE_FIT;
}

/* Keeps the room that opens in the guarantee for a job of that class. */
static void _await_guarantee(entry_t *entry)
{
	const cop_job_t *job = entry->job;
	const cop_job_part_t *job_part = entry->job_part;
	cop_share_t *leaf = job_part->assoc->share;
	cop_tres_t rest;
	const cop_tres_t *pooled = cop_pooled_charge(job_part, NULL, &rest);

	for (const cop_job_part_t *other = job->parts; other < job_part;
	     other++)
		if (other->assoc->share == leaf &&
		    other->job_class == COP_CLASS_GUARANTEED)
			return;
	entry->tasks = job->ready - cop_job_claims(job);
	cop_usage_add(&leaf->assured, COP_CLAIMED, pooled, _fit_limits(entry),
		      &entry->order->demand);
}

static void _fit_target(const entry_t *entry)
{
	cop_share_t *leaf = entry->job_part->assoc->share;
	cop_whatif_t *aimed = &entry->order->aimed;
	cop_mask_t judged = cop_share_judged(leaf, entry->tres);
	double tasks = judged && leaf->parent ? entry->tasks : 0;

	COP_EACH_BIT (r, judged)
		tasks = cop_fewer(
			tasks,
			leaf->of[r].target -
				cop_usage_standing(&leaf->usage, r, aimed),
			entry->tres->of[r]);
	if (tasks > 0 && entry->takes_room)
		cop_usage_add(&leaf->usage, COP_CLAIMED, entry->tres, tasks,
			      aimed);
	_lift(entry->rank, COP_TIER_TARGET, tasks);
}

/* Adds the job to its queue's demand, and raises its tier as far as earned. */
static void _fit_share(entry_t *entry)
{
	cop_order_t *order = entry->order;
	const cop_ledger_t *ledger = order->ledger;
	const cop_queue_assoc_t *assoc = entry->job_part->assoc;
	cop_rank_t *rank = entry->rank;
	double tasks = entry->tasks, pooled_tasks;
	cop_tres_t rest;

	if (!entry->job->requeue_wait)
		_fit_own_nodes(entry, &rest);
	_add_up(&order->demand, assoc->share, entry->tres, entry->tasks);
	if (entry->job->requeue_wait)
		return;
	pooled_tasks = entry->tasks;
	entry->tasks = cop_turn_tasks(ledger, entry->job_part, pooled_tasks);
	_fit_guarantees(entry);
	_fit_class(entry);
	_fit_target(entry);
	if (!rank->tasks && entry->tasks < pooled_tasks)
		rank->tasks = entry->tasks;
	if (cop_queue_is_express(ledger, assoc->queue))
		_lift(rank, COP_TIER_EXPRESS, tasks);
	if (rank->tier > COP_TIER_TARGET || rank->crowded_out ||
	    ledger->now - entry->job->since < ledger->policy->starve_after)
		return;
	_lift(rank, COP_TIER_TARGET, entry->tasks);
	rank->starving = order->any_starving = true;
	_notes(order, assoc->share)->starving = true;
}

/* A job may become ready between a ranking and the pass that uses it. */
static void _guess_tier(const entry_t *entry)
{
	const cop_share_t *leaf = entry->job_part->assoc->share;
	const cop_tres_t *tres = entry->job_part->charge;

	if (entry->rank->tier == COP_TIER_REST && leaf->parent &&
	    (cop_share_guarantees(leaf, tres, &entry->order->planned) >= 1 ||
	     cop_has_whole_pool(leaf, tres)))
		entry->rank->tier = COP_TIER_OWN_GUARANTEE;
}

static void _count_claims(const entry_t *entry)
{
	COP_EACH_CLAIM (claim, entry->job) {
		const cop_tres_t *shared = claim->alloc->on[COP_SHARED];

		if (claim->job_part != entry->job_part)
			continue;
		if (shared)
			_add_up(&entry->order->demand,
				claim->job_part->assoc->share, shared, 1);
		/* A waiting heterogeneous job blocks all that are behind it. */
		entry->rank->tier = entry->job->next_comp ? COP_TIER_GUARANTEE :
							    COP_TIER_CLAIM;
		entry->rank->tasks = cop_job_claims(entry->job);
	}
}

/*
 * A job takes its room in a pool once, however many partitions lead there.
 * RET whether an earlier partition has done so, in which case the job part gets
 * that partition's tier
 */
static bool _follow_earlier_partition(const entry_t *entry)
{
	const cop_rank_t *earlier = _ranks(entry->order, entry->job);
	cop_rank_t *rank = entry->rank;

	for (const cop_job_part_t *job_part = entry->job->parts;
	     job_part < entry->job_part; job_part++, earlier++) {
		if (job_part->assoc->share != entry->job_part->assoc->share ||
		    !earlier->demands)
			continue;
		if (rank->tier == COP_TIER_REST && earlier->tier > rank->tier) {
			rank->tier = earlier->tier;
			rank->tasks = earlier->tasks;
		}
		rank->starving = earlier->starving;
		return true;
	}
	return false;
}

/* Only a borrower gives way: a job that may preempt needs no idle nodes. */
static bool _is_crowded_out(const entry_t *entry)
{
	const cop_job_t *job = entry->job;
	unsigned rights = entry->rank->rights & ~COP_RIGHTS_OF_ANY;

	/* Each component may fit a guarantee, though all together do not. */
	if (job->next_comp)
		rights &= ~COP_RIGHT_GUARANTEE;
	return !job->reserved && !cop_job_claims(job) && !rights &&
	       entry->job_part->job_class == COP_CLASS_NORMAL &&
	       !cop_queue_is_express(entry->order->ledger,
				     entry->job_part->assoc->queue) &&
	       cop_rivals_find(entry->order, job, entry->job_part);
}

/* RET how many of the job's tasks could run in that partition */
static double _rank_in_partition(entry_t *entry)
{
	cop_order_t *order = entry->order;
	cop_job_t *job = entry->job;
	cop_job_part_t *job_part = entry->job_part;
	cop_rank_t *rank = entry->rank;
	cop_verdict_t verdict;
	bool passes =
		cop_limits_check_part(order->ledger, job, job_part, &verdict);
	bool wants_room = job->ready > cop_job_claims(job) &&
			  !cop_job_is_stuck(job, job_part) &&
			  !_is_too_large(job_part);
	double tasks = 0;

	*rank = (cop_rank_t){ .tier = COP_TIER_REST,
			      .priority =
				      job_part->assoc->queue->conf->priority };
	_add_notes(order, job_part->assoc->share);
	_count_claims(entry);
	if (job_part->job_class == COP_CLASS_IDLE) {
		rank->tier = passes ? COP_TIER_IDLE : COP_TIER_BLOCKED;
		return 0;
	}
	if (job_part->job_class == COP_CLASS_GUARANTEED && wants_room &&
	    !job->reserved && !_is_hopeless(job) &&
	    (passes || _waits_for_others(&verdict, COP_CAUSE_GUARANTEE)))
		_await_guarantee(entry);
	/* A job that a limit holds back takes the place of the next to end. */
	if ((wants_room || job->throttled) && !job->reserved &&
	    (passes || _waits_for_others(&verdict, COP_CAUSE_LIMIT)))
		cop_rivals_note(order, job_part);
	/* A claim can help where a sibling fills the parent's ceiling. */
	if (wants_room &&
	    (passes || _waits_for_others(&verdict, COP_CAUSE_CEILING))) {
		entry->tasks = job->ready - cop_job_claims(job);
		tasks = entry->tasks = _fit_limits(entry);
		if (!job->reserved && !job->requeue_wait)
			rank->rights = cop_grounds_find(order->ledger, job,
							job_part, NULL);
	}
	rank->demands = tasks > 0 && !job->reserved;
	rank->crowded_out = wants_room && _is_crowded_out(entry);
	if (rank->crowded_out)
		rank->rights &= ~COP_RIGHT_GUARANTEE;
	if (rank->demands && !_follow_earlier_partition(entry))
		_fit_share(entry);
	if (!passes || rank->crowded_out)
		rank->tier = COP_TIER_BLOCKED;
	else if (!job->ready || job->requeue_wait || job_part->unreachable)
		_guess_tier(entry);
	return tasks;
}

/* RET the ranks of the next job, which has that many partitions */
static cop_rank_t *_add_ranks(cop_order_t *order, size_t count)
{
	uint32_t first = order->first_rank[order->ranked++];

	if (order->ranked == order->ranked_room) {
		order->ranked_room = order->ledger->waiting.room + 1;
		order->first_rank = cop_realloc(
			order->first_rank, order->ranked_room, sizeof(first));
	}
	order->first_rank[order->ranked] = first + count;
	if (first + count > order->rank_room) {
		order->rank_room = 2 * (first + count);
		order->ranks = cop_realloc(order->ranks, order->rank_room,
					   sizeof(cop_rank_t));
	}
	return &order->ranks[first];
}

static void _rank_next(cop_order_t *order)
{
	cop_job_t *job = order->ledger->waiting.items[order->ranked];
	cop_rank_t *ranks = _add_ranks(order, job->part_count);
	bool takes_room =
		!job->requeue_wait && !cop_claimant_is_blocked(job->claimant);
	const cop_job_part_t *best = NULL;
	double most = 0;

	if (job->ready && job->parts->home->queue->conf->pull_from &&
	    job->parts->job_class != COP_CLASS_IDLE)
		cop_ptrmap_get(&order->busy_pullers, job->parts->home->queue,
			       0);
	for (size_t i = 0; i < job->part_count; i++) {
		entry_t entry = { .order = order,
				  .job = job,
				  .job_part = &job->parts[i],
				  .rank = &ranks[i],
				  .tres = job->parts[i].charge,
				  .takes_room = takes_room };
		double tasks = _rank_in_partition(&entry);

		if (tasks > most) {
			most = tasks;
			best = &job->parts[i];
		}
	}
	/* The job runs in one partition only, so it uses up its limits once. */
	if (best && takes_room)
		COP_EACH (cop_limit_usage_t, limit_usage,
			  &best->assoc->limit_usages[COP_LIMIT_RUNNING])
			cop_usage_add(&limit_usage->usage, COP_CLAIMED,
				      best->tres, most, &order->planned);
}

/* A stream of small jobs must not keep passing their queue's starving one. */
static void _hold_back(const cop_order_t *order, const cop_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++) {
		cop_rank_t *rank = &_ranks(order, job)[i];

		if (rank->tier > COP_TIER_TARGET &&
		    rank->tier < COP_TIER_EXPRESS &&
		    cop_order_is_starving(order, job->parts[i].assoc->share))
			rank->tier = COP_TIER_TARGET;
	}
}

static void _start_anew(cop_order_t *order)
{
	order->ranked = 0;
	order->any_starving = false;
	cop_whatif_clear(&order->planned);
	cop_whatif_clear(&order->aimed);
	cop_whatif_clear(&order->demand);
	cop_ptrmap_clear(&order->shares);
	cop_ptrmap_clear(&order->busy_pullers);
	cop_jobs_line_up(order->ledger);
	order->by_place = cop_turns_deal(order->ledger);
}

/*
 * Jobs that join the end of the line change nothing for those before them,
 * except under UserShare.
 */
extern void cop_order_rank_pending(cop_order_t *order)
{
	cop_ledger_t *ledger = order->ledger;

	cop_shares_divide(ledger);
	if (!cop_order_is_stale(order))
		return;
	if (ledger->changed_from < COP_MAX(order->ranked, 1) ||
	    ledger->members.count || !cop_jobs_follow(ledger, order->ranked))
		_start_anew(order);
	while (order->ranked < ledger->waiting.count) {
		cop_fetch_ahead(order, order->ranked);
		_rank_next(order);
	}
	if (order->any_starving)
		COP_EACH (const cop_job_t, job, &ledger->waiting)
			_hold_back(order, job);
	ledger->changed_from = SIZE_MAX;
}

extern void cop_order_rank_newcomers(cop_order_t *order)
{
	while (order->ranked < order->ledger->waiting.count) {
		cop_ledger_touch(order->ledger);
		_rank_next(order);
	}
}

extern bool cop_order_task_started(cop_order_t *order, const cop_job_t *job,
				   const cop_job_part_t *job_part)
{
	cop_rank_t *rank;

	if (!cop_order_rank(order, job, job_part)->tasks)
		return false;
	rank = &_ranks(order, job)[job_part - job->parts];
	if (--rank->tasks)
		return false;
	rank->tier = COP_MIN(rank->tier, COP_TIER_REST);
	return true;
}
