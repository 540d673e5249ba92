/*
 * estimate.c - when the queues' rules will let a waiting job start
 *
 * The future is played on a copy of the use under the job's rules. The jobs
 * there end one by one, and those ahead in line take what comes free, until
 * there is room for this one.
 */
#include "src/common/limits/estimate.h"

#include <stdlib.h>

#include "src/common/limits/headroom.h"
#include "src/common/policy/phase.h"
#include "src/common/policy/window.h"
#include "src/common/util/memory.h"

/* These bound the work, which slurmctld does under its job lock. */
#define MAX_AHEAD 1000 /* waiting jobs that are checked */
#define MAX_STARTS 4000 /* of jobs, or of tasks that start together */
#define MAX_TURN_WORK                                                          \
	20000 /* turns of Share windows, times queues and windows */

/* A started job, or tasks that are supposed to have started */
typedef struct {
	time_t end;
	const cop_job_t *started;
	const cop_job_part_t *job_part;
	double tasks;
} holder_t;

typedef struct {
	cop_ledger_t *ledger;
	const cop_job_t *job;
	const cop_job_part_t *job_part;
	cop_headroom_t headroom;
	time_t when, horizon;

	holder_t *holders; /* a heap, with the earliest end first */
	size_t holder_count, holder_room;
	bool endless; /* some holder is not in the heap, as it has no end */

	cop_vec_t ahead; /* cop_job_t, in line */
	bool more_ahead; /* than MAX_AHEAD */
	size_t next; /* the first that has tasks left */
	double next_started; /* of its tasks */
	size_t starts;

	time_t turn; /* when the Share windows next do; the horizon at most */
	size_t turn_work;
} future_t;

static void _push(future_t *future, holder_t holder)
{
	size_t at = future->holder_count;

	if (holder.job_part->time_limit == COP_NO_TIME_LIMIT &&
	    !(holder.started && holder.started->leaving)) {
		future->endless = true;
		return;
	}
	if (future->holder_count++ == future->holder_room) {
		future->holder_room = 2 * future->holder_count;
		future->holders = cop_realloc(
			future->holders, future->holder_room, sizeof(holder));
	}
	for (; at && future->holders[(at - 1) / 2].end > holder.end;
	     at = (at - 1) / 2)
		future->holders[at] = future->holders[(at - 1) / 2];
	future->holders[at] = holder;
}

static holder_t _pop(future_t *future)
{
	holder_t *heap = future->holders;
	holder_t first = heap[0], last = heap[--future->holder_count];
	size_t at = 0, child;

	while ((child = 2 * at + 1) < future->holder_count) {
		if (child + 1 < future->holder_count &&
		    heap[child + 1].end < heap[child].end)
			child++;
		if (heap[child].end >= last.end)
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = last;
	return first;
}

static void _push_tasks(future_t *future, const cop_job_part_t *job_part,
			time_t start, double tasks)
{
	_push(future, (holder_t){ .end = start + job_part->time_limit,
				  .job_part = job_part,
				  .tasks = tasks });
}

/* A claim is charged already. A suspended job's clock stands still. */
static void _list_holders(future_t *future)
{
	const cop_ledger_t *ledger = future->ledger;

	COP_EACH (const cop_job_t, job, &ledger->running) {
		if (!cop_headroom_counts_started(&future->headroom, job))
			continue;
		if (job->state == COP_SUSPENDED)
			future->endless = true;
		else
			_push(future, (holder_t){ .end = job->end,
						  .started = job,
						  .job_part = job->parts });
	}
	COP_EACH (const cop_claim_t, claim, &ledger->claims)
		if (cop_headroom_counts_waiting(&future->headroom,
						claim->job_part))
			_push_tasks(future, claim->job_part,
				    COP_MAX(claim->free_by, ledger->now), 1);
}

static bool _is_idle(const cop_job_part_t *job_part)
{
	return job_part->job_class == COP_CLASS_IDLE;
}

/* Under UserShare, a teammate's array has only its turn before this job. */
static double _ready_tasks(const future_t *future, const cop_job_t *job)
{
	const cop_queue_assoc_t *own = future->job_part->assoc;
	const cop_queue_assoc_t *assoc = job->parts->assoc;
	double tasks =
		(double) COP_MIN(job->ready, job->tasks) - cop_job_claims(job);

	if (assoc->share == own->share && assoc->member != own->member &&
	    !_is_idle(future->job_part))
		return fmin(tasks, 1);
	return tasks;
}

static bool _may_go_before(const future_t *future, const cop_job_t *other)
{
	if (!other->id || other->reserved || _ready_tasks(future, other) < 1 ||
	    other->parts->stuck || other->parts->unreachable ||
	    !cop_headroom_counts_waiting(&future->headroom, other->parts))
		return false;
	COP_EACH_HET_COMP (comp, other)
		if (comp == future->job || !comp->ready)
			return false;
	return true;
}

/* A job that waits for something else takes no room when it comes free. */
static bool _waits_for_the_same(const future_t *future, cop_job_t *other)
{
	cop_verdict_t verdict;

	if (cop_limits_check_job(future->ledger, other, &verdict))
		return _is_idle(future->job_part);
	if (verdict.cause == COP_CAUSE_CLOSED)
		return other->parts->assoc->queue ==
		       future->job_part->assoc->queue;
	return cop_headroom_has_usage(&future->headroom, verdict.usage) &&
	       !cop_above(verdict.need, verdict.max);
}

/* Idle jobs go behind all others, whatever their place in line. */
static void _list_ahead(future_t *future)
{
	bool is_idle = _is_idle(future->job_part), passed = false;
	size_t checked = 0;

	COP_EACH (cop_job_t, other, &future->ledger->waiting) {
		passed |= other == future->job;
		if (passed && !is_idle)
			break;
		if (!_may_go_before(future, other) ||
		    (_is_idle(other->parts) && (passed || !is_idle)))
			continue;
		if (checked++ == MAX_AHEAD) {
			future->more_ahead = future->ahead.count;
			break;
		}
		if (_waits_for_the_same(future, other))
			cop_vec_add(&future->ahead, other);
	}
}

static bool _check_time(const future_t *future, cop_verdict_t *verdict)
{
	COP_EACH_HET_COMP (comp, future->job)
		if (!cop_limits_check_time(future->ledger,
					   comp == future->job ?
						   future->job_part :
						   cop_headroom_part_of(comp),
					   future->when, verdict))
			return false;
	return true;
}

/* RET false if State or a window shuts the job out up to the horizon */
static bool _await_windows(future_t *future)
{
	cop_verdict_t verdict;

	while (future->when < future->horizon && !_check_time(future, &verdict))
		future->when = verdict.window ? cop_window_at(verdict.window,
							      future->when)
							.changes :
						future->horizon;
	return future->when < future->horizon;
}

static void _end_holders(future_t *future)
{
	while (future->holder_count && future->holders->end <= future->when) {
		holder_t holder = _pop(future);

		if (holder.started)
			cop_headroom_release(&future->headroom, holder.started);
		else
			cop_headroom_charge(&future->headroom, holder.job_part,
					    -holder.tasks);
	}
}

static void _start_those_ahead(future_t *future)
{
	while (future->next < future->ahead.count) {
		const cop_job_t *job = future->ahead.items[future->next];
		double left = _ready_tasks(future, job) - future->next_started;
		double tasks =
			cop_headroom_fit(&future->headroom, job->parts, left);

		if (tasks > 0) {
			cop_headroom_charge(&future->headroom, job->parts,
					    tasks);
			_push_tasks(future, job->parts, future->when, tasks);
			future->starts++;
		}
		future->next_started += tasks;
		if (tasks < left)
			return;
		future->next++;
		future->next_started = 0;
	}
}

/* Divides the pool as the Share windows then stand, if they have turned. */
static void _follow_share_windows(future_t *future)
{
	const cop_policy_t *policy = future->ledger->policy;
	cop_phase_t phase;

	if (future->when < future->turn)
		return;
	phase = cop_phase_at(&policy->share_windows, future->when);
	if (future->turn || phase.open != future->ledger->open_windows)
		cop_headroom_set_windows(&future->headroom, phase.open);
	future->turn_work +=
		policy->queues.count + 10 * policy->share_windows.count;
	future->turn = future->turn_work > MAX_TURN_WORK ?
			       future->horizon :
			       COP_MIN(phase.until, future->horizon);
}

/* RET whether the windows turn before any job ends, and if so goes there */
static bool _go_to_turn(future_t *future)
{
	if (future->turn >= future->horizon ||
	    (future->holder_count && future->holders->end < future->turn))
		return false;
	future->when = future->turn;
	return true;
}

static cop_outlook_t _play(future_t *future)
{
	if (!_await_windows(future))
		return COP_OUTLOOK_NEVER;
	_list_holders(future);
	_list_ahead(future);
	do {
		bool could_suffice;

		_follow_share_windows(future);
		could_suffice = cop_headroom_could_suffice(&future->headroom);
		if (!could_suffice && future->turn >= future->horizon)
			return COP_OUTLOOK_NEVER;
		_end_holders(future);
		_start_those_ahead(future);
		if (cop_headroom_suffices(&future->headroom))
			break;
		if (future->starts > MAX_STARTS)
			return COP_OUTLOOK_LATER;
		/* What else is charged, as for closed nodes, goes with them. */
		if (could_suffice && !future->holder_count && !future->endless)
			break;
		if (_go_to_turn(future))
			continue;
		if (!future->holder_count)
			return COP_OUTLOOK_ENDLESS;
		future->when = future->holders->end;
	} while (_await_windows(future));
	if (future->when >= future->horizon)
		return COP_OUTLOOK_FAR;
	if (_is_idle(future->job_part))
		return COP_OUTLOOK_LAST;
	return future->more_ahead ? COP_OUTLOOK_LATER : COP_OUTLOOK_START;
}

/* Takes a future that has only its first fields. */
static cop_estimate_t _estimate(future_t future, const cop_verdict_t *verdict,
				bool on_own_nodes)
{
	cop_estimate_t estimate;

	cop_headroom_init(&future.headroom, future.ledger, future.job,
			  future.job_part, verdict, on_own_nodes);
	estimate.outlook = _play(&future);
	estimate.start = estimate.outlook > COP_OUTLOOK_LATER ? future.horizon :
								future.when;
	estimate.behind_others = future.starts;
	cop_headroom_fini(&future.headroom);
	cop_vec_free(&future.ahead, NULL);
	free(future.holders);
	return estimate;
}

static bool _has_own_nodes(const cop_queue_assoc_t *assoc)
{
	const cop_queue_t *owner = assoc->queue->owner;

	return owner &&
	       cop_queue_share(owner, assoc->share->pool)->has_own_nodes;
}

extern cop_estimate_t cop_limits_estimate(cop_ledger_t *ledger, cop_job_t *job,
					  cop_job_part_t *job_part,
					  time_t earliest)
{
	future_t future = { .ledger = ledger,
			    .job = job,
			    .job_part = job_part,
			    .when = COP_MAX(earliest, ledger->now),
			    .horizon = ledger->now + COP_ESTIMATE_HORIZON };
	cop_estimate_t never = { .outlook = COP_OUTLOOK_NEVER,
				 .start = future.horizon };
	cop_estimate_t pooled, own;
	cop_verdict_t verdict;
	bool passes = cop_limits_check_part(ledger, job, job_part, &verdict) ||
		      verdict.cause == COP_CAUSE_LICENSE;

	if (passes && !_is_idle(job_part))
		return _await_windows(&future) ?
			       (cop_estimate_t){ .start = future.when } :
			       never;
	if (verdict.cause == COP_CAUSE_BARRED ||
	    verdict.cause == COP_CAUSE_JOB_SIZE)
		return never;
	pooled = _estimate(future, &verdict, false);
	if (passes && pooled.start == future.when)
		pooled.outlook = COP_OUTLOOK_OPEN;
	if (_is_idle(job_part) || !_has_own_nodes(job_part->assoc))
		return pooled;
	own = _estimate(future, &verdict, true);
	return cop_estimate_is_better(&own, &pooled) ? own : pooled;
}

extern bool cop_estimate_is_better(const cop_estimate_t *a,
				   const cop_estimate_t *b)
{
	if (a->start != b->start)
		return a->start < b->start;
	return a->outlook < b->outlook;
}
