/* play.c - submit the history's jobs to the model, under one policy */
#include <stdlib.h>
#include <string.h>

#include "src/common/limits/reason.h"
#include "src/coppice/replay/column.h"
#include "src/coppice/replay/progress.h"
#include "src/coppice/replay/spec.h"

#define DAY ((time_t) 24 * 3600)

/* Jobs that still wait after so long on an idle cluster will never start. */
#define PATIENCE (40 * DAY)

static void _stopping(cop_sim_t *sim, const cop_sim_job_t *job)
{
	cop_column_t *column = sim->hooks.arg;
	cop_fate_t *fate = (cop_fate_t *) job->spec.tag;
	const cop_past_job_t *past = fate->job;
	int64_t done = job->saved + (sim->now - job->since);
	cop_run_end_t run = { .start = job->since,
			      .end = sim->now,
			      .preempted = cop_sim_is_cut_off(sim, job),
			      .lost = cop_sim_unsaved(sim, job) };

	if (!past->run_time && !run.preempted) {
		run.end = run.start;
		done = 0;
	}
	run.delay = run.end - past->submit - done;
	column->cut_short += !run.preempted && done < past->run_time;
	column->cancelled +=
		run.preempted && (job->spec.no_requeue ||
				  cop_job_is_cancelled_as_victim(job->record));
	cop_column_note_run(column, job, fate, &run);
	cop_progress_add(!run.preempted);
}

/* RET the number of the job's components, whose fates lie side by side */
static size_t _count_comps(const cop_column_t *column, size_t first)
{
	size_t end = first + 1;

	while (end < column->replay->jobs.count &&
	       column->fates[end].job->leader == column->fates[first].job)
		end++;
	return end - first;
}

/* RET NULL, or why the component was refused */
static const char *_submit_comp(cop_column_t *column, cop_fate_t *fate,
				uint32_t run_time, cop_sim_job_t **leader)
{
	cop_sim_t *sim = column->sim;
	cop_sim_spec_t spec;
	const char *cause = cop_spec_make(column->replay, fate->job, &spec);
	cop_sim_job_t *job;

	if (cause)
		return cause;
	spec.tag = fate;
	spec.run_time = COP_MAX(spec.run_time, run_time);
	if (!(job = cop_sim_submit(sim, &spec))) {
		sim->refusal[strcspn(sim->refusal, "\n")] = '\0';
		return sim->refusal;
	}
	if (*leader)
		cop_sim_join(sim, *leader, job);
	else
		*leader = job;
	return NULL;
}

/* A heterogeneous job is refused as a whole, and ends as a whole. */
static void _submit(cop_column_t *column, cop_fate_t *fates, size_t count)
{
	cop_sim_job_t *leader = NULL;
	const char *cause = NULL;
	uint32_t run_time = 0;

	for (size_t i = 0; i < count; i++)
		run_time = COP_MAX(run_time, fates[i].job->run_time);
	for (size_t i = 0; i < count && !cause; i++)
		cause = _submit_comp(column, &fates[i], run_time, &leader);
	if (!cause) {
		COP_EACH_HET_COMP (comp, leader->record)
			cop_meter_note_job(column->meter, comp);
		return;
	}
	for (size_t i = 0; i < count; i++)
		cop_column_note_never(column, fates[i].job, cause);
	if (leader)
		cop_sim_end(column->sim, leader);
	cop_progress_add(count);
}

static void _give_up(cop_column_t *column, cop_sim_job_t *job,
		     const char *cause)
{
	COP_EACH_HET_COMP (comp, job->record) {
		const cop_fate_t *fate =
			cop_sim_job(column->sim, comp->id)->spec.tag;

		cop_column_note_never(column, fate->job, cause);
		cop_progress_add(1);
	}
	cop_sim_end(column->sim, job);
}

/* RET NULL, or why the job would not start even on the idle cluster */
static const char *_misfit(const cop_job_t *job)
{
	bool kept_off = false;

	for (size_t i = 0; i < job->part_count; i++) {
		if (!job->parts[i].unreachable)
			return NULL;
		kept_off |= job->parts[i].kept_off_by != NULL;
	}
	if (kept_off)
		return "the job fits only on nodes that are kept from its queue";
	if (job->parts->assoc->queue->nodes_queue)
		return "the job does not fit on the Nodes of its queue";
	return "the job is too large for its partition, or no nodes there have what it asks for";
}

/* Such jobs would stay in line to the end, and use up Submitted limits. */
static void _drop_misfits(cop_column_t *column, size_t first_new)
{
	const cop_vec_t *jobs = &column->sim->jobs;

	for (size_t i = first_new; i < jobs->count; i++) {
		cop_sim_job_t *job = jobs->items[i];
		const char *cause;

		if (job->record && (cause = _misfit(job->record)))
			_give_up(column, job, cause);
	}
}

static void _submit_all(cop_column_t *column)
{
	size_t count = column->replay->jobs.count;
	cop_sim_t *sim = column->sim;

	for (size_t i = 0; i < count;) {
		size_t first_new = sim->jobs.count, comps;

		cop_sim_run_before(sim, column->fates[i].job->submit);
		for (; i < count && column->fates[i].job->submit <= sim->now;
		     i += comps) {
			comps = _count_comps(column, i);
			_submit(column, &column->fates[i], comps);
		}
		cop_sim_step(sim);
		_drop_misfits(column, first_new);
	}
	column->all_submitted = true;
	column->end = sim->now;
}

static void _drop_stuck(cop_column_t *column)
{
	cop_sim_t *sim = column->sim;

	while (sim->live.count) {
		cop_sim_job_t *job = sim->live.items[0];
		cop_verdict_t verdict;
		char *cause =
			cop_limits_check_job(sim->ledger, job->record,
					     &verdict) ?
				cop_strdup(
					"the job found no room on the idle cluster") :
				cop_verdict_text(sim->ledger, &verdict);

		_give_up(column, job, cause);
		free(cause);
	}
}

extern cop_column_t *cop_column_play(cop_replay_t *replay, const char *name,
				     cop_policy_t *policy)
{
	cop_column_t *column = cop_column_open(replay, name, policy);
	cop_sim_t *sim = column->sim;

	sim->hooks.stopping = _stopping;
	cop_progress_start(name, replay->jobs.count);
	_submit_all(column);
	while (sim->live.count &&
	       (sim->ledger->running.count ||
		sim->now < COP_MAX(column->end, replay->end) + PATIENCE))
		cop_sim_run_until(sim, sim->now + DAY);
	_drop_stuck(column);
	cop_progress_end();
	cop_column_close(column);
	return column;
}
