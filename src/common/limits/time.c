/* time.c - the rules on when a queue starts jobs: State and windows */
#include "src/common/limits/limits.h"

typedef struct {
	const cop_ledger_t *ledger;
	time_t start;
	uint32_t time_limit;
	cop_verdict_t *verdict;
} run_t;

static cop_window_state_t _state(const run_t *run, const cop_window_t *window)
{
	const cop_clock_t *clock = cop_ledger_clock(run->ledger, window);

	if (run->start < clock->state.changes)
		return clock->state;
	return cop_window_at(window, run->start);
}

static bool _ends_by(const run_t *run, time_t deadline, int64_t spill)
{
	if (deadline == COP_UNLIMITED || spill == COP_UNLIMITED)
		return true;
	return run->time_limit != COP_NO_TIME_LIMIT &&
	       run->start + run->time_limit - spill <= deadline;
}

static bool _refuse(const run_t *run, cop_cause_t cause,
		    const cop_queue_t *queue, const cop_window_t *window)
{
	*run->verdict = (cop_verdict_t){
		.cause = cause,
		.queue = queue,
		.window = window,
	};
	return false;
}

static bool _check_state(const run_t *run, const cop_queue_t *leaf)
{
	for (const cop_queue_t *queue = leaf; queue; queue = queue->parent)
		if (!queue->automatic &&
		    (queue->conf->state == COP_STATE_DOWN ||
		     queue->conf->state == COP_STATE_INACTIVE))
			return _refuse(run, COP_CAUSE_DOWN, queue, NULL);
	return true;
}

static bool _check_when(const run_t *run, const cop_queue_t *queue)
{
	const cop_window_t *window = queue->conf->when;
	cop_window_state_t state = _state(run, window);
	int64_t spill = window->spill;

	if (state.open == queue->conf->when_outside)
		return _refuse(run, COP_CAUSE_CLOSED, queue, window);
	if (window->dedicated && spill == COP_UNLIMITED)
		spill = 0;
	if (!_ends_by(run, state.changes, spill))
		return _refuse(run, COP_CAUSE_SPILL, queue, window);
	return true;
}

static bool _check_dedicated(const run_t *run, const cop_queue_t *leaf,
			     const cop_window_t *window)
{
	cop_window_state_t state;

	for (const cop_queue_t *queue = leaf; queue; queue = queue->parent)
		if (queue->conf->when == window && !queue->conf->when_outside)
			return true;
	state = _state(run, window);
	if (state.open || !_ends_by(run, state.changes, 0))
		return _refuse(run, COP_CAUSE_DEDICATED, leaf, window);
	return true;
}

extern bool cop_limits_check_time(const cop_ledger_t *ledger,
				  const cop_job_part_t *job_part, time_t start,
				  cop_verdict_t *verdict)
{
	const cop_queue_t *leaf = job_part->assoc->queue;
	run_t run = { ledger, start, job_part->time_limit, verdict };

	if (leaf->ruled && !_check_state(&run, leaf))
		return false;
	COP_EACH (const cop_clock_t, clock, &ledger->dedicated)
		if (!_check_dedicated(&run, leaf, clock->window))
			return false;
	for (const cop_queue_t *up = leaf; up && up->ruled; up = up->parent)
		if (up->conf->when && !up->automatic && !_check_when(&run, up))
			return false;
	return true;
}
