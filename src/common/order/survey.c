/*
 * survey.c - demand and the order of the waiting jobs
 *
 * One walk in the scheduler's own order. A job is judged together with those
 * before it, so a guarantee of four nodes lifts four one-node jobs, not all.
 */
#include "src/common/order/fetch.h"
#include "src/common/order/order.h"
#include "src/common/order/rivals.h"
#include "src/common/share/share.h"
#include "src/common/util/alloc.h"

typedef struct {
	cop_ledger_t *ledger;
	cop_job_t *job;
	cop_bid_t *bid;
	double tasks; /* that could run, and have no claim yet */
	const cop_size_t *size; /* of each, less what own nodes take */
	bool takes_room; /* from the jobs behind it */
} entry_t;

static bool _too_large(const cop_bid_t *bid)
{
	COP_EACH_BIT (r, bid->size->has & ~COP_BIT(COP_JOBS))
		if (bid->size->of[r] > bid->seat->partition->usable.of[r])
			return true;
	return false;
}

/* A sibling may be what fills a parent's ceiling. */
static bool _claim_could_help(const cop_verdict_t *verdict)
{
	return verdict->cause >= COP_CAUSE_CEILING &&
	       !cop_above(verdict->need, verdict->max);
}

static void _begin(const cop_ledger_t *ledger, const cop_seat_t *seat)
{
	for (cop_share_t *up = seat->share;
	     up && up->meter.survey != ledger->survey; up = up->parent)
		cop_meter_begin_survey(&up->meter, ledger->survey);
	if (seat->queue->owner)
		cop_meter_begin_survey(&seat->queue->owner->own_use,
				       ledger->survey);
}

/* RET how many of the tasks the limits leave room for */
static double _plan_limits(const entry_t *entry)
{
	const cop_bid_t *bid = entry->bid;
	const cop_vec_t *bounds = &bid->seat->bounds[COP_LIMIT_RUNNING];
	cop_mask_t adds = bid->size->has;
	double tasks = entry->tasks;

	if (!bid->whole_nodes)
		adds &= ~COP_BIT(COP_NODE);
	COP_EACH (const cop_bound_t, bound, bounds) {
		cop_meter_t *meter = &bound->tally->meter;

		cop_meter_begin_survey(meter, entry->ledger->survey);
		COP_EACH_BIT (r, bound->resources & adds)
			tasks = cop_fewer(tasks,
					  cop_bound_max(bound, r) -
						  cop_meter_held(meter, r) -
						  meter->of[r][COP_PLANNED],
					  bid->size->of[r]);
	}
	return tasks;
}

static void _add_up(cop_share_t *share, cop_column_t column,
		    const cop_size_t *size, double tasks)
{
	for (; share && tasks > 0; share = share->parent)
		cop_meter_add(&share->meter, column, size, tasks);
}

static void _lift(const entry_t *entry, int step, double tasks)
{
	cop_bid_t *bid = entry->bid;

	if (tasks < 1 || step <= bid->step)
		return;
	bid->step = step;
	bid->tasks = tasks;
}

/* Leaves in entry what the queue's own nodes have no room for. */
static void _plan_own_nodes(entry_t *entry, cop_size_t *rest)
{
	const cop_seat_t *seat = entry->bid->seat;
	const cop_size_t *size = entry->size;
	cop_meter_t *use;
	double tasks = entry->tasks;

	entry->size = cop_gate_beyond_own(seat, size, true, rest);
	if (entry->size == size)
		return;
	use = &seat->queue->owner->own_use;
	if (rest->has) {
		cop_meter_add(use, COP_PLANNED, size, entry->takes_room);
		cop_meter_add(use, COP_PLANNED, rest, -entry->takes_room);
		return;
	}
	COP_EACH_BIT (r, size->has & seat->queue->owner->own_total->has &
				 ~COP_BIT(COP_NODE))
		tasks = cop_fewer(tasks,
				  seat->queue->owner->own_total->of[r] -
					  cop_meter_held(use, r) -
					  use->of[r][COP_PLANNED],
				  size->of[r]);
	cop_meter_add(use, COP_PLANNED, size, tasks * entry->takes_room);
	_lift(entry, COP_STEP_OWN_GUARANTEE, tasks);
	entry->size = size;
	entry->tasks -= tasks;
}

static int _guarantee_step(const cop_share_t *leaf, const cop_share_t *fits)
{
	return fits == leaf ? COP_STEP_OWN_GUARANTEE :
			      COP_STEP_GUARANTEE + fits->queue->depth - 1;
}

static void _plan_guarantees(const entry_t *entry)
{
	cop_share_t *leaf = entry->bid->seat->share;
	double left = entry->tasks;

	/* None of its jobs will borrow, so its small ones get no head start. */
	if (cop_order_has_whole_pool(leaf, entry->size))
		_lift(entry, COP_STEP_OWN_GUARANTEE, entry->tasks);
	for (cop_share_t *up = leaf;
	     up->parent && left > 0 && cop_share_under_ceiling(up, entry->size);
	     up = up->parent) {
		double tasks = cop_share_guarantees(up, entry->size, true);

		tasks = COP_MIN(tasks, left);
		_lift(entry, _guarantee_step(leaf, up), tasks);
		_add_up(up, COP_PLANNED, entry->size,
			tasks * entry->takes_room);
		left -= tasks;
	}
}

static void _plan_target(const entry_t *entry)
{
	cop_share_t *leaf = entry->bid->seat->share;
	cop_meter_t *meter = &leaf->meter;
	cop_mask_t judged = cop_share_judged(leaf, entry->size);
	double tasks = judged && leaf->parent ? entry->tasks : 0;

	COP_EACH_BIT (r, judged)
		tasks = cop_fewer(tasks,
				  leaf->stakes[r].target -
					  cop_meter_standing(meter, r) -
					  meter->of[r][COP_AIMED],
				  entry->size->of[r]);
	if (tasks > 0 && entry->takes_room)
		cop_meter_add(meter, COP_AIMED, entry->size, tasks);
	_lift(entry, COP_STEP_TARGET, tasks);
}

static void _plan_starving(const entry_t *entry)
{
	const cop_ledger_t *ledger = entry->ledger;
	cop_bid_t *bid = entry->bid;

	if (bid->step > COP_STEP_TARGET || bid->crowded_out ||
	    ledger->now - entry->job->since < ledger->policy->starve_after)
		return;
	_lift(entry, COP_STEP_TARGET, entry->tasks);
	bid->starving = true;
	bid->seat->share->starving_survey = ledger->survey;
}

static void _plan_share(entry_t *entry)
{
	const cop_seat_t *seat = entry->bid->seat;
	double tasks = entry->tasks;
	cop_size_t rest;

	if (!entry->job->resting)
		_plan_own_nodes(entry, &rest);
	_add_up(seat->share, COP_PENDING, entry->size, entry->tasks);
	if (entry->job->resting)
		return;
	_plan_guarantees(entry);
	_plan_target(entry);
	if (cop_queue_is_express(entry->ledger, seat->queue))
		_lift(entry, COP_STEP_EXPRESS, tasks);
	_plan_starving(entry);
}

/* A job may become ready between a survey and the pass that uses it. */
static void _guess_step(cop_bid_t *bid)
{
	const cop_share_t *leaf = bid->seat->share;

	if (bid->step == COP_STEP_REST && leaf->parent &&
	    (cop_share_guarantees(leaf, bid->size, true) >= 1 ||
	     cop_order_has_whole_pool(leaf, bid->size)))
		bid->step = COP_STEP_OWN_GUARANTEE;
}

static void _count_claims(const entry_t *entry)
{
	for (const cop_claim_t *claim = entry->job->plea->claims; claim;
	     claim = claim->next) {
		const cop_size_t *shared = claim->layout->on[COP_SHARED];

		if (claim->bid != entry->bid)
			continue;
		if (shared)
			_add_up(claim->bid->seat->share, COP_PENDING, shared,
				1);
		/* A waiting heterogeneous job blocks all that are behind it. */
		entry->bid->step = entry->job->next_part ? COP_STEP_GUARANTEE :
							   COP_STEP_CLAIM;
		entry->bid->tasks = cop_job_claims(entry->job);
	}
}

/* A job takes its room in a pool once, however many partitions lead there. */
static bool _follow_twin(const cop_job_t *job, cop_bid_t *bid)
{
	for (const cop_bid_t *twin = job->bids; twin < bid; twin++) {
		if (twin->seat->share != bid->seat->share || !twin->demands)
			continue;
		if (bid->step == COP_STEP_REST && twin->step > bid->step) {
			bid->step = twin->step;
			bid->tasks = twin->tasks;
		}
		bid->starving = twin->starving;
		return true;
	}
	return false;
}

/* A job whose claim has failed is not about to start. */
static bool _takes_room(const cop_job_t *job)
{
	return !job->resting &&
	       (!job->plea || job->plea->obstacle <= COP_OBSTACLE_ROUND);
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
	unsigned rights = entry->bid->rights & ~COP_RIGHT_SOFT;

	/* Each component may fit a guarantee, though all together do not. */
	if (job->next_part)
		rights &= ~COP_RIGHT_GUARANTEE;
	return !job->reserved && !cop_job_claims(job) && !rights &&
	       !cop_queue_is_express(entry->ledger, entry->bid->seat->queue) &&
	       cop_rivals_find(entry->ledger, job, entry->bid);
}

/* RET how many tasks could run here */
static double _survey_bid(cop_ledger_t *ledger, cop_job_t *job, cop_bid_t *bid)
{
	entry_t entry = { ledger, job, bid, 0, bid->size, _takes_room(job) };
	cop_verdict_t verdict;
	bool passes = cop_gate_bid(ledger, job, bid, &verdict);
	bool wants_room = job->ready > cop_job_claims(job) &&
			  !cop_order_is_stuck(job, bid) && !_too_large(bid);
	double tasks = 0;

	bid->step = COP_STEP_REST;
	bid->priority = bid->seat->queue->conf->priority;
	bid->rights = 0;
	bid->tasks = 0;
	bid->starving = false;
	_begin(ledger, bid->seat);
	if (cop_job_claims(job))
		_count_claims(&entry);
	if ((wants_room || job->throttled) && !job->reserved &&
	    (passes || _follows_own_jobs(&verdict)))
		cop_rivals_note(ledger, bid);
	if (wants_room && (passes || _claim_could_help(&verdict))) {
		entry.tasks = job->ready - cop_job_claims(job);
		tasks = entry.tasks = _plan_limits(&entry);
		if (!job->reserved && !job->resting)
			bid->rights = cop_order_rights(ledger, job, bid);
	}
	bid->demands = tasks > 0 && !job->reserved;
	bid->crowded_out = wants_room && _is_crowded_out(&entry);
	if (bid->crowded_out)
		bid->rights &= ~COP_RIGHT_GUARANTEE;
	if (bid->demands && !_follow_twin(job, bid))
		_plan_share(&entry);
	if (!passes || bid->crowded_out)
		bid->step = COP_STEP_BLOCKED;
	else if (!job->ready || job->resting || bid->unreachable)
		_guess_step(bid);
	return tasks;
}

/* RET whether the job is starving */
static bool _survey_job(cop_ledger_t *ledger, cop_job_t *job)
{
	const cop_bid_t *best = NULL;
	bool starving = false;
	double most = 0;

	if (job->ready)
		job->bids->home->queue->waiting_survey = ledger->survey;
	for (size_t i = 0; i < job->bid_count; i++) {
		double tasks = _survey_bid(ledger, job, &job->bids[i]);

		starving |= job->bids[i].starving;
		if (tasks > most) {
			most = tasks;
			best = &job->bids[i];
		}
	}
	/* It runs in one partition only, so it uses up its limits once. */
	if (best && _takes_room(job))
		COP_EACH (cop_tally_t, tally,
			  &best->seat->tallies[COP_LIMIT_RUNNING])
			cop_meter_add(&tally->meter, COP_PLANNED, best->size,
				      most);
	return starving;
}

/* A stream of small jobs must not keep passing their queue's large one. */
static void _hold_back(const cop_ledger_t *ledger, cop_job_t *job)
{
	for (size_t i = 0; i < job->bid_count; i++) {
		cop_bid_t *bid = &job->bids[i];

		if (bid->seat->share->starving_survey == ledger->survey &&
		    bid->step > COP_STEP_TARGET && bid->step < COP_STEP_EXPRESS)
			bid->step = COP_STEP_TARGET;
	}
}

static void _survey_next(cop_ledger_t *ledger)
{
	ledger->starving |=
		_survey_job(ledger, ledger->waiting.items[ledger->surveyed++]);
}

/* Jobs that join the end of the line change nothing for those before them. */
extern void cop_order_survey(cop_ledger_t *ledger)
{
	const cop_vec_t *line = &ledger->waiting;

	cop_shares_divide(ledger);
	if (!cop_order_is_stale(ledger))
		return;
	if (ledger->changed || !cop_jobs_follow(ledger, ledger->surveyed)) {
		ledger->survey++;
		ledger->surveyed = 0;
		ledger->starving = false;
		cop_jobs_line_up(ledger);
	}
	while (ledger->surveyed < line->count) {
		cop_fetch_ahead(line, ledger->surveyed);
		_survey_next(ledger);
	}
	if (ledger->starving)
		COP_EACH (cop_job_t, job, line)
			_hold_back(ledger, job);
	ledger->changed = false;
}

extern void cop_order_survey_newcomers(cop_ledger_t *ledger)
{
	while (ledger->surveyed < ledger->waiting.count) {
		ledger->changed = true;
		_survey_next(ledger);
	}
}

extern bool cop_order_task_started(cop_bid_t *bid)
{
	if (!bid->tasks || --bid->tasks)
		return false;
	bid->step = COP_MIN(bid->step, COP_STEP_REST);
	return true;
}
