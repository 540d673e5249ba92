/* column.c - set up the model for one column, and count what happens on it */
#include "src/coppice/replay/column.h"

#include <stdlib.h>
#include <string.h>

#include "src/coppice/replay/runs.h"
#include "src/coppice/replay/spec.h"

/* A refusal may name the user, so there could be as many causes as jobs. */
#define MAX_CAUSES 50

/*
 * A column may last this many times as long as its totals' step was meant for.
 */
#define MAX_STRETCH 4

/* Limits and windows can make a column last far longer than its history. */
static void _fit_step(cop_totals_t *totals, time_t until)
{
	int64_t step =
		cop_totals_step_for((until - totals->start) / MAX_STRETCH);

	if (step > totals->step)
		cop_totals_coarsen(totals,
				   cop_totals_step_for(until - totals->start));
}

/* Idle time after the last submission counts only if a job starts after it. */
static void _advance(cop_sim_t *sim, time_t until)
{
	const cop_column_t *column = sim->hooks.arg;

	if (sim->ledger->running.count || !column->all_submitted) {
		_fit_step(column->totals, until);
		cop_meter_catch_up(column->meter, sim->now);
		cop_meter_advance(column->meter, until);
	} else if (cop_meter_time(column->meter) == sim->now) {
		cop_meter_read(column->meter);
	}
}

static cop_sim_t *_create_sim(const cop_site_t *site, time_t now)
{
	cop_sim_t *sim = cop_sim_create(site->node_count, now);

	for (uint32_t i = 0; i < site->node_count; i++) {
		free(sim->nodes[i].name);
		sim->nodes[i] = site->nodes[i];
		sim->nodes[i].name = cop_strdup(site->nodes[i].name);
	}
	sim->partitions = site->partitions;
	sim->partition_count = site->partition_count;
	sim->default_partition = site->default_partition;
	sim->fabric = site->fabric;
	sim->licenses = site->licenses;
	sim->conf = site->conf;
	/* Slurm adds a second to the delay that slurm.conf gives. */
	sim->conf.requeue_delay++;
	return sim;
}

extern cop_column_t *cop_column_open(cop_replay_t *replay, const char *name,
				     cop_policy_t *policy)
{
	cop_column_t *column = cop_calloc(1, sizeof(*column));
	cop_sim_t *sim = _create_sim(replay->site, replay->start - 1);

	*column = (cop_column_t){
		.replay = replay,
		.name = name,
		.policy = policy,
		.fates = cop_calloc(replay->jobs.count, sizeof(cop_fate_t)),
		.totals = cop_totals_create(
			replay->start,
			cop_totals_step_for(replay->end - replay->start)),
		.end = replay->start,
		.sim = sim,
	};
	for (size_t i = 0; i < replay->jobs.count; i++)
		column->fates[i].job = replay->jobs.items[i];
	cop_sim_load(sim, policy);
	sim->no_claims = !sim->sched->reclaiming;
	sim->lazy = true;
	sim->hooks = (cop_sim_hooks_t){ .advancing = _advance, .arg = column };
	column->enforced = sim->sched->enforcing;
	column->meter = cop_meter_create(column->totals, sim->ledger);
	return column;
}

extern void cop_column_note_run(cop_column_t *column, const cop_sim_job_t *job,
				cop_fate_t *fate, const cop_run_end_t *run)
{
	const cop_job_t *record = job->record;

	fate->queue = cop_replay_keep(
		column->replay, cop_strdup(record->parts->assoc->queue->name));
	column->end = COP_MAX(column->end, column->sim->now);
	/* The model has no run shorter than a second. */
	if (!run->preempted && run->end == run->start &&
	    column->sim->now > job->since)
		cop_meter_take_back(column->meter, record, 1);
	if (run->preempted) {
		fate->preemptions++;
		cop_meter_note_preemption(column->meter, record, run->lost,
					  run->grounds);
	} else {
		fate->finished = true;
		fate->delay = COP_MAX(run->delay, 0);
		cop_meter_note_finish(column->meter, record, fate->delay);
	}
	if (column->replay->runs)
		cop_runs_write(column, fate, run, record->alloc);
}

extern void cop_column_note_never(cop_column_t *column,
				  const cop_past_job_t *job, const char *cause)
{
	bool has_room = column->never_ran.count < MAX_CAUSES;

	COP_EACH (const cop_omission_t, known, &column->never_ran)
		has_room |= !strcmp(known->cause, cause);
	cop_omissions_add_job(&column->never_ran,
			      has_room ? cause : "other causes", job);
}

extern void cop_column_close(cop_column_t *column)
{
	column->had_backlog = column->sim->backlog.was_used;
	cop_meter_destroy(column->meter);
	column->sim->policy = NULL;
	cop_sim_destroy(column->sim);
	column->meter = NULL;
	column->sim = NULL;
}

extern void cop_column_destroy(cop_column_t *column)
{
	cop_totals_destroy(column->totals);
	cop_omissions_free(&column->never_ran);
	free(column->fates);
	free(column);
}
