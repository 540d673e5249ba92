/* sim.c - the clock, which jumps to the next moment at which anything is due */
#include <stdlib.h>

#include "src/common/sched/prospect.h"
#include "src/common/sched/tick.h"
#include "src/sim/internal.h"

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

/* As in Slurm, backfill skips a cycle if nothing has changed. */
static time_t _next_backfill(const cop_sim_t *sim, time_t from)
{
	time_t interval = sim->bf_interval;

	if (!interval || sim->frozen || !sim->backfill_wanted ||
	    sim->live.count == sim->ledger->running.count)
		return COP_NEVER;
	return (from + interval - 1) / interval * interval;
}

static void _handle(cop_sim_t *sim, cop_sim_event_t event)
{
	switch (event.kind) {
	case COP_EVENT_SUBMIT:
		if (!cop_sim_submit(sim, event.about) && sim->hooks.refused)
			sim->hooks.refused(sim, event.about);
		break;
	case COP_EVENT_JOB:
		cop_sim_job_is_due(sim, (cop_sim_job_t *) event.about);
		break;
	case COP_EVENT_EPILOG:
		COP_EACH_NODE (node, sim->completing)
			if (sim->clean_at[node] <= sim->now)
				cop_nodes_remove(sim->completing, node);
		break;
	}
}

static void _tick(cop_sim_t *sim)
{
	sim->tick_due = COP_NEVER;
	cop_sim_refresh(sim);
	if (cop_prospects_review(sim->sched))
		cop_sim_wake(sim);
	cop_sim_reclaim(sim);
	sim->tick_due = COP_MIN(sim->tick_due, cop_tick_next_due(sim->sched));
}

static void _step(cop_sim_t *sim)
{
	bool changed = sim->tick_due <= sim->now;

	sim->steps++;
	for (; _next_event(sim) <= sim->now; changed = true)
		_handle(sim, cop_sim_events_take(&sim->events));
	if (changed) {
		_tick(sim);
		sim->backfill_wanted = true;
		if (!sim->frozen)
			cop_sim_pass(sim);
	}
	if (_next_backfill(sim, sim->now) == sim->now) {
		sim->backfill_wanted = false;
		cop_sim_backfill(sim);
	}
	if (cop_order_is_stale(sim->sched->order))
		cop_sim_wake(sim);
}

static void _set_time(cop_sim_t *sim, time_t now)
{
	sim->now = now;
	cop_ledger_set_time(sim->ledger, now);
}

extern cop_sim_t *cop_sim_create(uint32_t node_count, time_t now)
{
	cop_sim_t *sim = cop_calloc(1, sizeof(*sim));

	*sim = (cop_sim_t){
		.nodes = cop_calloc(node_count, sizeof(*sim->nodes)),
		.requeue_delay = 120,
		.bf_interval = 30,
		.bf_window = 24 * 3600,
		.bf_max_job_test = 500,
		.backend = cop_sim_backend,
		.now = now,
		.node_count = node_count,
		.tick_due = COP_NEVER,
		.up = cop_nodes_create(node_count),
		.completing = cop_nodes_create(node_count),
		.clean_at = cop_calloc(node_count, sizeof(*sim->clean_at)),
		.leaf_of = cop_calloc(node_count, sizeof(*sim->leaf_of)),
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
	free(sim);
}

extern void cop_sim_run_until(cop_sim_t *sim, time_t until)
{
	while (sim->now < until) {
		time_t event = _next_event(sim);
		time_t backfill = _next_backfill(sim, sim->now + 1);
		time_t next = COP_MIN(COP_MIN(event, backfill), sim->tick_due);

		if (next == COP_NEVER && until == COP_NEVER)
			return;
		_set_time(sim, COP_MIN(COP_MAX(next, sim->now + 1), until));
		if (next <= until)
			_step(sim);
	}
}

extern void cop_sim_wake(cop_sim_t *sim)
{
	sim->tick_due = COP_MIN(sim->tick_due, sim->now + 1);
}

/* Jobs change the size of a pool only from another pool or a reservation. */
extern void cop_sim_refresh(cop_sim_t *sim)
{
	if (sim->ledger->pools.count > 1 || sim->has_reserved_jobs)
		cop_pools_measure(sim->ledger);
	cop_tick_refresh(sim->sched, true);
}

extern void cop_sim_reclaim(cop_sim_t *sim)
{
	if (cop_tick_reclaim(sim->sched))
		cop_sim_wake(sim);
	cop_sim_warn_victims(sim);
}
