/* sim.c - the clock, which jumps to the next moment at which anything is due */
#include <stdlib.h>

#include "src/common/sched/prospect.h"
#include "src/common/sched/tick.h"
#include "src/sim/internal.h"

/*
 * The plugins refresh within a part of the processor's time. That comes to a
 * second between two refreshes for each so many jobs and nodes.
 */
#define RECORDS_A_SECOND 1000
#define MAX_REFRESH_GAP 15

/* A lazy sim of that size ticks before each pass, and else only this often. */
#define MAX_TICK_GAP 3

static time_t _refresh_gap(const cop_sim_t *sim)
{
	return COP_MIN((sim->live.count + sim->node_count) / RECORDS_A_SECOND,
		       MAX_REFRESH_GAP);
}

static time_t _tick_gap(const cop_sim_t *sim)
{
	return sim->lazy && _refresh_gap(sim) >= MAX_TICK_GAP ? MAX_TICK_GAP :
								1;
}

/* RET the time of the next event, past those that have become void */
static time_t _next_event(cop_sim_t *sim)
{
	while (sim->events.count) {
		const cop_sim_event_t *event = sim->events.at;

		if (event->kind != COP_EVENT_JOB ||
		    ((const cop_sim_job_t *) event->about)->due == event->time)
			return event->time;
		cop_sim_events_take(&sim->events);
	}
	return COP_NEVER;
}

static bool _may_schedule(const cop_sim_t *sim)
{
	const cop_ledger_t *ledger = sim->ledger;

	return !sim->frozen &&
	       sim->live.count > ledger->running.count + ledger->aside.count;
}

/* As in Slurm, backfill rests for its interval, and then until a change. */
static time_t _next_backfill(const cop_sim_t *sim)
{
	if (!sim->conf.bf_interval || !sim->backfill_wanted ||
	    !_may_schedule(sim))
		return COP_NEVER;
	return sim->last_backfill + sim->conf.bf_interval;
}

static time_t _next_step(cop_sim_t *sim)
{
	time_t next = COP_MIN(_next_event(sim), sim->tick_due);

	next = COP_MIN(next, _next_backfill(sim));
	if (_may_schedule(sim))
		next = COP_MIN(next,
			       COP_MIN(sim->pass_due, sim->full_pass_due));
	return COP_MAX(next, sim->now + 1);
}

static void _want_full_pass(cop_sim_t *sim, time_t from)
{
	time_t interval = COP_MAX(sim->conf.sched_interval, 1);

	sim->full_pass_due =
		COP_MIN(sim->full_pass_due,
			(from + interval - 1) / interval * interval);
}

static void _handle(cop_sim_t *sim, cop_sim_event_t event)
{
	if (event.kind == COP_EVENT_JOB) {
		cop_sim_job_is_due(sim, (cop_sim_job_t *) event.about);
		return;
	}
	COP_EACH_NODE (node, sim->completing)
		if (sim->clean_at[node] <= sim->now)
			cop_nodes_remove(sim->completing, node);
	if (sim->ledger->suspended.count)
		cop_sim_wake(sim);
	sim->pass_wanted = true;
}

/* A job's prospects change only with the nodes, so one look at each will do. */
static void _examine_prospects(cop_sim_t *sim)
{
	COP_EACH (const cop_sim_job_t, job, &sim->unexamined)
		if (job->record && job->state == COP_WAITING &&
		    !job->spec.held && !job->spec.reserved)
			cop_prospects_examine(sim->sched, job->record);
	cop_vec_truncate(&sim->unexamined, 0);
}

/* After an event, or else only to see what the last starts have changed */
static void _tick(cop_sim_t *sim, bool follows_up)
{
	time_t refresh = sim->refreshed + _refresh_gap(sim);
	bool lazy = sim->lazy && !sim->policy->balance &&
		    !sim->policy->usage_half_life;

	sim->tick_due = COP_NEVER;
	cop_sim_recalculate(sim);
	if (refresh <= sim->now && !(follows_up && lazy))
		cop_sim_refresh(sim);
	else if (!lazy || !follows_up)
		sim->tick_due = refresh;
	sim->tick_due = COP_MIN(sim->tick_due, sim->ledger->clocks_change);
	cop_sim_resume_victims(sim);
	if (sim->no_claims)
		return;
	cop_sim_reclaim(sim);
	cop_sim_start_hetjobs(sim);
	sim->tick_due = COP_MIN(sim->tick_due, cop_tick_next_due(sim->sched));
}

static void _run_main_scheduler(cop_sim_t *sim)
{
	bool full = sim->full_pass_due <= sim->now;

	if (full)
		sim->full_pass_due = COP_NEVER;
	if (full || sim->pass_due <= sim->now) {
		sim->pass_due = COP_NEVER;
		sim->last_pass = sim->now;
	} else if (!sim->pass_wanted) {
		return;
	}
	if (cop_sim_pass(sim,
			 full ? UINT32_MAX : sim->conf.default_queue_depth))
		_want_full_pass(sim, sim->now + 1);
}

/* Slurm runs its timed passes and cycles even while no job waits. */
static void _skip_idle_turns(cop_sim_t *sim, time_t now)
{
	time_t backfill = sim->last_backfill + sim->conf.bf_interval;

	if (sim->backfill_wanted && backfill < now) {
		sim->last_backfill = COP_MAX(backfill, sim->now);
		sim->backfill_wanted = false;
	}
	if (sim->pass_due < now) {
		sim->last_pass = sim->pass_due;
		sim->pass_due = COP_NEVER;
	}
	if (sim->full_pass_due < now)
		sim->full_pass_due = COP_NEVER;
}

static void _set_time(cop_sim_t *sim, time_t now)
{
	if (sim->hooks.advancing)
		sim->hooks.advancing(sim, now);
	if (!_may_schedule(sim))
		_skip_idle_turns(sim, now);
	sim->now = now;
	cop_ledger_set_time(sim->ledger, now);
}

extern cop_sim_t *cop_sim_create(uint32_t node_count, time_t now)
{
	cop_sim_t *sim = cop_calloc(1, sizeof(*sim));

	*sim = (cop_sim_t){
		.nodes = cop_calloc(node_count, sizeof(*sim->nodes)),
		.conf = COP_SIM_DEFAULT_CONF,
		.backend = cop_sim_backend,
		.now = now,
		.node_count = node_count,
		.tick_due = COP_NEVER,
		.pass_due = COP_NEVER,
		.full_pass_due = COP_NEVER,
		.last_backfill = now,
		.fair.calculated = now,
		.up = cop_nodes_create(node_count),
		.completing = cop_nodes_create(node_count),
		.clean_at = cop_calloc(node_count, sizeof(*sim->clean_at)),
		.leaf_of = cop_calloc(node_count, sizeof(*sim->leaf_of)),
		.weights = cop_calloc(node_count, sizeof(uint64_t)),
		.offered_nodes = cop_calloc(node_count, sizeof(uint32_t)),
		.gathered_cpus = cop_calloc(node_count, sizeof(int)),
		.usable = cop_calloc(node_count, 2 * sizeof(*sim->usable)),
		.offered_cpus = cop_calloc(node_count, sizeof(uint64_t)),
	};
	for (uint32_t i = 0; i < node_count; i++)
		sim->nodes[i].name = cop_format("n%u", i);
	return sim;
}

extern void cop_sim_destroy(cop_sim_t *sim)
{
	if (!sim)
		return;
	cop_sched_destroy(sim->sched);
	cop_policy_destroy(sim->policy);
	COP_EACH (cop_sim_job_t, job, &sim->jobs) {
		cop_sim_release(sim, job);
		free(job->queue);
	}
	cop_vec_free(&sim->jobs, free);
	cop_vec_free(&sim->live, NULL);
	cop_vec_free(&sim->preemptions, free);
	cop_map_free(&sim->tres_table, NULL);
	cop_map_free(&sim->features, free);
	cop_map_free(&sim->partition_names, free);
	for (uint32_t i = 0; i < sim->node_count; i++)
		free(sim->nodes[i].name);
	free(sim->nodes);
	free(sim->events.at);
	free(sim->refusal);
	free(sim->up);
	free(sim->completing);
	free(sim->clean_at);
	free(sim->leaf_of);
	free(sim->weights);
	free(sim->offered_cpus);
	free(sim->usable);
	free(sim->offered_nodes);
	free(sim->gathered_cpus);
	free(sim->spare_query);
	cop_vacancy_destroy(sim->vacancy);
	cop_placer_destroy(sim->placer);
	cop_sort_fini(&sim->ends);
	cop_vec_free(&sim->unexamined, NULL);
	cop_map_free(&sim->backlog.owners, free);
	cop_vec_free(&sim->backlog.hiding, NULL);
	cop_map_free(&sim->fair.by_name, free);
	cop_vec_free(&sim->fair.accounts, NULL);
	cop_vec_free(&sim->fair.users, NULL);
	free(sim);
}

extern void cop_sim_step(cop_sim_t *sim)
{
	bool changed = sim->pass_due <= sim->now || sim->unexamined.count;
	bool follows_up = sim->last_step == sim->now - 1;

	sim->steps++;
	sim->last_step = sim->now;
	for (; _next_event(sim) <= sim->now; changed = true)
		_handle(sim, cop_sim_events_take(&sim->events));
	_examine_prospects(sim);
	if (sim->tick_due <= sim->now ||
	    (changed && (sim->pass_due <= sim->now || _tick_gap(sim) == 1))) {
		_tick(sim, follows_up && !changed);
		sim->backfill_wanted = true;
		_want_full_pass(sim, sim->now);
	}
	if (_may_schedule(sim))
		_run_main_scheduler(sim);
	if (_next_backfill(sim) <= sim->now) {
		sim->backfill_wanted = false;
		sim->last_backfill = sim->now;
		cop_sim_backfill(sim);
	}
	if (sim->sched->enforcing && cop_order_is_stale(sim->sched->order))
		cop_sim_wake(sim);
}

extern void cop_sim_run_until(cop_sim_t *sim, time_t until)
{
	while (sim->now < until) {
		time_t next = _next_step(sim);

		if (next == COP_NEVER && until == COP_NEVER)
			return;
		_set_time(sim, COP_MIN(next, until));
		if (next <= until)
			cop_sim_step(sim);
	}
}

extern void cop_sim_run_before(cop_sim_t *sim, time_t when)
{
	cop_sim_run_until(sim, when - 1);
	_set_time(sim, when);
}

extern void cop_sim_queue_pass(cop_sim_t *sim)
{
	sim->pass_due =
		COP_MAX(sim->last_pass + sim->conf.batch_sched_delay, sim->now);
}

extern void cop_sim_wake(cop_sim_t *sim)
{
	sim->tick_due = COP_MIN(sim->tick_due, sim->now + _tick_gap(sim));
}

extern void cop_sim_refresh(cop_sim_t *sim)
{
	sim->refreshed = sim->now;
	if (sim->pools_vary)
		cop_pools_measure(sim->ledger);
	cop_tick_refresh(sim->sched, true);
}

extern void cop_sim_reclaim(cop_sim_t *sim)
{
	if (cop_tick_reclaim(sim->sched))
		cop_sim_wake(sim);
	cop_sim_warn_victims(sim);
}
