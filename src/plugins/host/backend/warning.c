/* warning.c - how a job, its owner and the log are told of a preemption */
#include "src/plugins/host/backend/warning.h"

#include <signal.h>

#include "src/stepmgr/srun_comm.h"

#include "src/common/conf/format.h"
#include "src/plugins/host/record/comment.h"

static int _add_component(void *job_ptr, void *components)
{
	cop_vec_add(components, job_ptr);
	return 0;
}

static int _is_users_step(void *x, void *arg)
{
	const step_record_t *step_ptr = x;
	uint32_t id = step_ptr->step_id.step_id;

	(void) arg;
	return id != SLURM_BATCH_SCRIPT && id != SLURM_EXTERN_CONT &&
	       id != SLURM_PENDING_STEP;
}

/* Under the step manager, slurmctld does not know of a job's steps. */
static bool _may_have_steps(const job_record_t *job_ptr)
{
	return (job_ptr->bit_flags & STEPMGR_ENABLED) ||
	       list_find_first(job_ptr->step_list, _is_users_step, NULL);
}

static bool _any_has_signal(const cop_vec_t *components)
{
	COP_EACH (const job_record_t, component, components)
		if (component->warn_signal)
			return true;
	return false;
}

/* A configuring job has launched nothing, and a suspended one hears nothing. */
static bool _reaches(const job_record_t *job_ptr, bool by_default)
{
	if (IS_JOB_CONFIGURING(job_ptr) || IS_JOB_SUSPENDED(job_ptr))
		return false;
	if (!job_ptr->warn_signal)
		return by_default && _may_have_steps(job_ptr);
	if (job_ptr->warn_flags & KILL_JOB_BATCH)
		return job_ptr->batch_flag;
	return _may_have_steps(job_ptr);
}

/* Any signal to a job of scrontab would disable its entry for good. */
static void _signal(job_record_t *job_ptr)
{
	uint64_t cron = job_ptr->bit_flags & CRON_JOB;

	job_ptr->bit_flags &= ~CRON_JOB;
	if (job_ptr->warn_signal) {
		job_ptr->warn_flags &= ~WARN_SENT;
		send_job_warn_signal(job_ptr, true);
	} else {
		job_signal(job_ptr, SIGCONT, 0, 0, false);
		job_signal(job_ptr, SIGTERM, 0, 0, false);
	}
	job_ptr->bit_flags |= cron;
}

/* A queue may bear the name of a user or an account. */
extern bool host_may_name_claimant(void)
{
	return !(slurm_conf.private_data &
		 (PRIVATE_DATA_JOBS | PRIVATE_DATA_USAGE | PRIVATE_DATA_USERS |
		  PRIVATE_DATA_ACCOUNTS));
}

extern void host_job_components(job_record_t *job_ptr, cop_vec_t *components)
{
	if (job_ptr->het_job_list)
		list_for_each_ro(job_ptr->het_job_list, _add_component,
				 components);
	else
		cop_vec_add(components, job_ptr);
}

/* SIGTERM would end an interactive job at once, so only batch jobs get it. */
extern bool host_warning_reaches(job_record_t *job_ptr, uint32_t grace)
{
	cop_vec_t components = { 0 };
	bool by_default, reaches = false;

	host_job_components(job_ptr, &components);
	by_default =
		grace && job_ptr->batch_flag && !_any_has_signal(&components);
	COP_EACH (const job_record_t, component, &components)
		reaches |= _reaches(component, by_default);
	cop_vec_free(&components, NULL);
	return reaches;
}

/* Where one component has --signal, SIGTERM to another would spoil its use. */
extern void host_warning_signal(job_record_t *job_ptr)
{
	cop_vec_t components = { 0 };
	bool by_default;

	host_job_components(job_ptr, &components);
	by_default = !_any_has_signal(&components);
	COP_EACH (job_record_t, component, &components)
		if (_reaches(component, by_default))
			_signal(component);
	cop_vec_free(&components, NULL);
}

extern void host_warning_note(job_record_t *job_ptr,
			      const host_victim_t *victim)
{
	host_preemption_t note = { .queue = "-", .ran = victim->ran };
	cop_vec_t components = { 0 };
	struct tm local;

	if (!victim->grounds || !*victim->grounds)
		return;
	if (host_may_name_claimant()) {
		note.claimant = victim->claimant;
		snprintf(note.queue, sizeof(note.queue), "%s",
			 victim->claimant_queue);
	}
	snprintf(note.grounds, sizeof(note.grounds), "%s", victim->grounds);
	strftime(note.at, sizeof(note.at), "%FT%T",
		 localtime_r(&victim->since, &local));
	host_job_components(job_ptr, &components);
	COP_EACH (job_record_t, component, &components) {
		host_comment_set_preemption(&component->admin_comment, &note);
		cop_host_changed(component);
	}
	cop_vec_free(&components, NULL);
}

extern void host_warning_log(job_record_t *job_ptr, const host_victim_t *victim,
			     const char *verb)
{
	const host_figures_t *figures = victim->figures;
	job_record_t *claimant = find_job_record(victim->claimant);
	char *lost;

	if (!figures || !claimant) {
		info("coppice: %s %pJ for JobId=%u of queue %s; grounds: %s; chosen before a restart",
		     verb, job_ptr, victim->claimant, victim->claimant_queue,
		     victim->grounds);
		return;
	}
	if (victim->suspends)
		lost = xstrdup("none");
	else
		lost = xstrdup_printf(
			"%s=%s for %s",
			host.policy->resources.names[figures->resource],
			cop_format_amount(figures->resource, figures->amount)
				.text,
			cop_format_duration(figures->lost).text);
	info("coppice: %s %pJ of queue %s (%s) for %pJ of queue %s (%s); grounds: %s; work lost: %s",
	     verb, job_ptr, figures->queue, figures->of_victim, claimant,
	     victim->claimant_queue, figures->of_claimant, victim->grounds,
	     lost);
	xfree(lost);
}

extern void host_warning_write(job_record_t *job_ptr,
			       const host_victim_t *victim)
{
	const char *queue =
		host_may_name_claimant() ? victim->claimant_queue : NULL;
	char *line = NULL, clock[16];
	struct tm local;

	/* The job has no output yet, and its node may not be up. */
	if (job_ptr->batch_flag && IS_JOB_CONFIGURING(job_ptr))
		return;
	if (job_ptr->array_task_id != NO_VAL)
		xstrfmtcat(line, "coppice: job %u_%u", job_ptr->array_job_id,
			   job_ptr->array_task_id);
	else
		xstrfmtcat(line, "coppice: job %u", job_ptr->job_id);
	strftime(clock, sizeof(clock), "%T",
		 localtime_r(&job_ptr->end_time, &local));
	xstrfmtcat(line, " is %s%s%s, and ",
		   victim->suspends ? "suspended" : "preempted",
		   queue ? " for queue " : "", queue ? queue : "");
	if (victim->suspends)
		xstrcat(line, "resumes when its CPUs are free");
	else
		xstrfmtcat(line, "ends at %s", clock);
	srun_user_message(job_ptr, line);
	xfree(line);
}
