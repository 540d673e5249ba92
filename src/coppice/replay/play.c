/* play.c - submit the history's jobs to the model, under one policy */
#include <stdlib.h>
#include <string.h>

#include "src/common/limits/reason.h"
#include "src/coppice/replay/column.h"
#include "src/coppice/replay/progress.h"
#include "src/coppice/replay/spec.h"

#define DAY ((time_t) 24 * 3600)

/* Jobs that still wait after so long on an idle cluster will never start. */
#define PATIENCE DAY
#define PATIENCE_WITH_WINDOWS (40 * DAY)

/* A victim ends soon after its warning, so the search is short. */
static const char *_grounds(const cop_sim_t *sim, const cop_sim_job_t *job)
{
	for (size_t i = sim->preemptions.count; i--;) {
		const cop_sim_preemption_t *preemption =
			sim->preemptions.items[i];

		COP_EACH_HET_COMP (comp, job->record)
			if (comp->id == preemption->victim->id)
				return preemption->grounds;
	}
	return NULL;
}

/* RET when the job last got CPUs; now, if it is suspended and has none */
static time_t _last_start(const cop_sim_t *sim, const cop_sim_job_t *job)
{
	if (job->suspended)
		return sim->now;
	return job->resumed ? job->resumed : job->since;
}

static void _suspending(cop_sim_t *sim, const cop_sim_job_t *job)
{
	cop_run_end_t run = { .start = _last_start(sim, job),
			      .end = sim->now,
			      .preempted = true,
			      .suspended = true,
			      .grounds = _grounds(sim, job) };

	cop_column_note_run(sim->hooks.arg, job, (cop_fate_t *) job->spec.tag,
			    &run);
}

static void _stopping(cop_sim_t *sim, const cop_sim_job_t *job)
{
	cop_column_t *column = sim->hooks.arg;
	cop_fate_t *fate = (cop_fate_t *) job->spec.tag;
	const cop_past_job_t *past = fate->job;
	int64_t done = job->saved + (sim->now - job->since);
	cop_run_end_t run = { .start = _last_start(sim, job),
			      .end = sim->now,
			      .preempted = cop_sim_is_cut_off(sim, job),
			      .lost = cop_sim_unsaved(sim, job) };

	/* Backfill takes a component back if a later one cannot start. */
	if (!run.preempted && run.end == run.start)
		return;
	if (!past->run_time && !run.preempted && done == 1) {
		run.end = run.start;
		done = 0;
	}
	if (run.preempted)
		run.grounds = _grounds(sim, job);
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
	if (count > 1 && !column->sim->conf.bf_interval)
		cause = "only backfill starts a heterogeneous job, and slurm.conf turns it off";
	for (size_t i = 0; i < count && !cause; i++)
		cause = _submit_comp(column, &fates[i], run_time, &leader);
	if (!cause && leader) {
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

/* Such jobs would fill the line to the end, and use up Submitted limits. */
static void _drop_misfits(cop_column_t *column, size_t first_new)
{
	cop_sim_t *sim = column->sim;

	for (size_t i = first_new; i < sim->jobs.count; i++) {
		cop_sim_job_t *job = sim->jobs.items[i];
		char *cause;

		if (!job->record || job->state != COP_WAITING)
			continue;
		if ((cause = cop_sim_explain_misfit(sim, job)))
			_give_up(column, job, cause);
		free(cause);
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

static void _drop_stuck(cop_column_t *column, cop_sim_job_t *job)
{
	cop_ledger_t *ledger = column->sim->ledger;
	cop_verdict_t verdict;
	char *cause;

	if (!cop_limits_check_job(ledger, job->record, &verdict))
		cause = cop_verdict_text(ledger, &verdict);
	else if (job->record->next_comp)
		cause = cop_strdup(
			"the job's components found no room together on the idle cluster");
	else if (job->in_backlog)
		cause = cop_strdup(
			"the model never saw the job, behind many of its user's that could not start");
	else if (cop_limits_bind_size(job->record->parts->assoc))
		cause = cop_strdup(
			"the job found no room within its queue's limits, even on the idle cluster");
	else
		cause = cop_strdup("the job found no room on the idle cluster");
	_give_up(column, job, cause);
	free(cause);
}

/* Runs until no job is left, or none has run for long since that time. */
static void _run_out(cop_column_t *column, time_t since)
{
	cop_sim_t *sim = column->sim;
	time_t patience =
		sim->policy->windows.count ? PATIENCE_WITH_WINDOWS : PATIENCE;

	patience += sim->conf.requeue_delay;
	while (sim->live.count &&
	       (sim->ledger->running.count ||
		sim->now < COP_MAX(column->end, since) + patience))
		cop_sim_run_until(sim, sim->now + DAY);
}

/* A heterogeneous job that is stuck may hold nodes, and so keep others back. */
static void _finish(cop_column_t *column)
{
	cop_sim_t *sim = column->sim;

	_run_out(column, column->replay->end);
	COP_EACH (cop_sim_job_t, job, &sim->jobs)
		if (job->record && job->record->next_comp)
			_drop_stuck(column, job);
	_run_out(column, sim->now);
	COP_EACH (cop_sim_job_t, job, &sim->jobs)
		if (job->record && job->in_backlog)
			_drop_stuck(column, job);
	while (sim->live.count)
		_drop_stuck(column, sim->live.items[0]);
}

extern cop_column_t *cop_column_play(cop_replay_t *replay, const char *name,
				     cop_policy_t *policy)
{
	cop_column_t *column = cop_column_open(replay, name, policy);
	cop_sim_t *sim = column->sim;

	sim->hooks.stopping = _stopping;
	sim->hooks.suspending = _suspending;
	cop_progress_start(name, replay->jobs.count);
	_submit_all(column);
	_finish(column);
	cop_progress_end();
	cop_column_close(column);
	return column;
}
