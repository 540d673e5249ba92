/*
 * victim.c - a victim's life, from the choice to the end of its run
 *
 * Slurm requeues a batch job that exits with GRACE_PREEMPT set, whatever its
 * exit code. That is right for a job that exits on its warning, and runs a job
 * twice that has finished its work. So the flag is set only where a signal
 * reaches the job, and only for that run.
 */
#include "src/plugins/host/backend/victim.h"

#include "src/plugins/host/record/comment.h"
#include "src/plugins/host/lock.h"
#include "src/plugins/host/backend/suspend.h"
#include "src/plugins/host/backend/warning.h"

/* Seconds */
#define MIN_GRACE 1 /* for the warning to arrive before the kill */
#define KEPT_WHEN_GONE 60 /* by then Slurm has saved the end of the run */
#define COMPLETION_RETRY 17 /* slurmstepd reports a script's end every 15 */

static struct {
	cop_vec_t all;
	cop_map_t suspending; /* by id: chosen, and not yet suspended */
	uint32_t version;
} victims;

/* The record of a preempted run, before Slurm counts that as a failed launch */
static struct {
	uint32_t id, priority, reason;
	uint16_t launches;
} ending;

static host_figures_t *_copy_figures(const host_figures_t *figures)
{
	host_figures_t *copy;

	if (!figures)
		return NULL;
	copy = xmalloc(sizeof(*copy));
	*copy = *figures;
	copy->queue = xstrdup(figures->queue);
	copy->of_victim = xstrdup(figures->of_victim);
	copy->of_claimant = xstrdup(figures->of_claimant);
	return copy;
}

static void _free_figures(host_victim_t *victim)
{
	if (!victim->figures)
		return;
	xfree(victim->figures->queue);
	xfree(victim->figures->of_victim);
	xfree(victim->figures->of_claimant);
	xfree(victim->figures);
}

static host_victim_t *_add(const job_record_t *job_ptr,
			   const host_victim_t *model)
{
	host_victim_t *victim = cop_calloc(1, sizeof(*victim));

	*victim = *model;
	victim->id = job_ptr->job_id;
	victim->submitted = job_ptr->details->submit_time;
	victim->restarts = job_ptr->restart_cnt;
	victim->claimant_queue = xstrdup(model->claimant_queue);
	victim->grounds = xstrdup(model->grounds);
	victim->figures = _copy_figures(model->figures);
	cop_vec_add(&victims.all, victim);
	victims.version++;
	return victim;
}

static void _free(void *item)
{
	host_victim_t *victim = item;

	xfree(victim->claimant_queue);
	xfree(victim->grounds);
	_free_figures(victim);
	free(victim);
}

static void _set_stage(host_victim_t *victim, host_victim_stage_t stage)
{
	victim->stage = stage;
	victim->since = time(NULL);
	victims.version++;
}

/* RET the job's record while it is on the run that was preempted, or NULL */
static job_record_t *_find_run(const host_victim_t *victim)
{
	job_record_t *job_ptr = find_job_record(victim->id);

	if (job_ptr && (IS_JOB_RUNNING(job_ptr) || IS_JOB_SUSPENDED(job_ptr)) &&
	    job_ptr->restart_cnt == victim->restarts &&
	    job_ptr->details->submit_time == victim->submitted)
		return job_ptr;
	return NULL;
}

/* Writes the preemption into the record of each component. */
static void _mark(job_record_t *job_ptr, const host_victim_t *victim,
		  time_t end, bool signalled)
{
	cop_vec_t components = { 0 };

	host_job_components(job_ptr, &components);
	COP_EACH (job_record_t, component, &components) {
		component->preempt_time = victim->since;
		component->end_time = end;
		component->warn_flags |= component->warn_signal ? WARN_SENT : 0;
		if (signalled)
			component->bit_flags |= GRACE_PREEMPT;
		/* Cancelling a scrontab job would disable its crontab entry. */
		if (component->bit_flags & CRON_JOB)
			component->details->requeue = 1;
	}
	cop_vec_free(&components, NULL);
	last_job_update = time(NULL);
}

static time_t _grace_end(const host_victim_t *victim)
{
	return victim->since + MAX(victim->grace, MIN_GRACE);
}

/* The grace runs from the warning, however long the journal took. */
static void _warn(host_victim_t *victim, job_record_t *job_ptr)
{
	_set_stage(victim, HOST_VICTIM_WARNED);
	victim->signalled &= host_warning_reaches(job_ptr, victim->grace);
	_mark(job_ptr, victim, _grace_end(victim), victim->signalled);
	host_warning_note(job_ptr, victim);
	schedule_job_save();
	host_warning_log(job_ptr, victim, "preempting");
	host_warning_write(job_ptr, victim);
	if (victim->signalled)
		host_warning_signal(job_ptr);
}

static void _note_suspending(const host_victim_t *victim, bool is)
{
	cop_map_set(&victims.suspending, &victim->id, sizeof(victim->id),
		    is ? victim : NULL);
}

/* job_ptr is NULL if the run is over. */
static void _suspend(host_victim_t *victim, job_record_t *job_ptr)
{
	_note_suspending(victim, false);
	_set_stage(victim, HOST_VICTIM_GONE);
	if (job_ptr)
		host_suspend(job_ptr, victim);
}

/* After a crash, Slurm may not know of a suspension that its nodes have made.
 */
static void _restore_suspension(const job_record_t *job_ptr,
				const host_victim_t *saved)
{
	host_victim_t *victim;

	if (!IS_JOB_RUNNING(job_ptr) || (saved->stage == HOST_VICTIM_GONE &&
					 job_ptr->suspend_time >= saved->since))
		return;
	victim = _add(job_ptr, saved);
	_set_stage(victim, HOST_VICTIM_CHOSEN);
	_note_suspending(victim, true);
}

static bool _is_grace_over(const job_record_t *job_ptr)
{
	return job_ptr &&
	       (IS_JOB_RUNNING(job_ptr) || host_is_suspended(job_ptr)) &&
	       job_ptr->end_time <= time(NULL);
}

static void _end_grace(const host_victim_t *victim, job_record_t *job_ptr)
{
	slurm_job_preempt(job_ptr, find_job_record(victim->claimant),
			  slurm_job_preempt_mode(job_ptr), true);
	last_job_update = time(NULL);
	schedule_job_save();
}

static void _forget_the_long_gone(void)
{
	cop_vec_t *all = &victims.all;
	time_t now = time(NULL);
	size_t kept = 0;

	for (size_t i = 0; i < all->count; i++) {
		host_victim_t *victim = all->items[i];

		if (victim->stage == HOST_VICTIM_GONE &&
		    now - victim->since > KEPT_WHEN_GONE)
			_free(victim);
		else
			all->items[kept++] = victim;
	}
	victims.version += kept != all->count;
	cop_vec_truncate(all, kept);
}

/* Slurm holds a job after MaxBatchRequeue such runs, and an expedited one. */
static void _uncount_failed_launch(job_record_t *job_ptr)
{
	job_ptr->batch_flag = ending.launches;
	compat_end_expediting(job_ptr);
	if (job_ptr->state_reason != WAIT_MAX_REQUEUE)
		return;
	job_state_unset_flag(job_ptr, JOB_REQUEUE_HOLD);
	job_ptr->priority = ending.priority;
	job_ptr->state_reason = ending.reason;
	xfree(job_ptr->state_desc);
}

/* Slurm takes the end of the grace for the time limit of a job that exits 0. */
static void _complete(job_record_t *job_ptr)
{
	job_state_set(job_ptr,
		      JOB_COMPLETE | (job_ptr->job_state & JOB_STATE_FLAGS));
	job_ptr->state_reason = WAIT_NO_REASON;
}

/* Slurm links the components of a job only later in its start-up. */
static void _follow_leader(job_record_t *job_ptr, const job_record_t *leader)
{
	if (!leader || !leader->preempt_time)
		return;
	job_ptr->preempt_time = leader->preempt_time;
	job_ptr->end_time = leader->end_time;
	job_ptr->bit_flags |= leader->bit_flags & GRACE_PREEMPT;
}

static void _add_warned(const job_record_t *job_ptr)
{
	host_preemption_t note = { 0 };
	host_victim_t warned = {
		.stage = HOST_VICTIM_WARNED,
		.since = job_ptr->preempt_time,
		.grace = MAX(job_ptr->end_time - job_ptr->preempt_time, 0),
		.signalled = job_ptr->bit_flags & GRACE_PREEMPT,
	};

	host_comment_preemption(job_ptr->admin_comment, &note);
	warned.claimant = note.claimant;
	_add(job_ptr, &warned);
}

static int _adopt(void *x, void *known)
{
	job_record_t *job_ptr = x;
	uint32_t id = job_ptr->job_id;
	bool runs = IS_JOB_RUNNING(job_ptr) || IS_JOB_SUSPENDED(job_ptr);
	host_preemption_t note;

	/* Slurm leaves the time on a job that it once suspended for another. */
	if (runs && job_ptr->preempt_time &&
	    !(job_ptr->bit_flags & GRACE_PREEMPT) &&
	    !cop_map_get(known, &id, sizeof(id)) &&
	    !host_comment_preemption(job_ptr->admin_comment, &note))
		job_ptr->preempt_time = 0;
	if (!runs || !job_ptr->preempt_time)
		job_ptr->bit_flags &= ~GRACE_PREEMPT;
	if (!runs)
		return 0;
	if (job_ptr->het_job_id && job_ptr->het_job_id != id)
		_follow_leader(job_ptr, find_job_record(job_ptr->het_job_id));
	else if (job_ptr->preempt_time && !cop_map_get(known, &id, sizeof(id)))
		_add_warned(job_ptr);
	return 0;
}

extern void host_victim_choose(job_record_t *job_ptr,
			       const host_victim_t *chosen)
{
	host_victim_t *victim = _add(job_ptr, chosen);

	victim->signalled = host_warning_reaches(job_ptr, victim->grace);
	_set_stage(victim, HOST_VICTIM_CHOSEN);
	if (victim->suspends)
		_note_suspending(victim, true);
	else
		_mark(job_ptr, victim, _grace_end(victim), false);
}

extern bool host_victims_warn(void)
{
	COP_EACH (host_victim_t, victim, &victims.all) {
		job_record_t *job_ptr;

		if (victim->stage != HOST_VICTIM_CHOSEN)
			continue;
		if (host_lock_is_spent())
			return true;
		job_ptr = _find_run(victim);
		if (victim->suspends && job_ptr &&
		    host_suspend_is_too_soon(job_ptr))
			continue;
		if (victim->suspends)
			_suspend(victim, job_ptr);
		else if (job_ptr)
			_warn(victim, job_ptr);
		else
			_set_stage(victim, HOST_VICTIM_GONE);
		_free_figures(victim);
	}
	return false;
}

extern void host_victims_note_graces_over(void)
{
	COP_EACH (host_victim_t, victim, &victims.all) {
		if (victim->stage != HOST_VICTIM_WARNED || victim->signalled ||
		    !_is_grace_over(_find_run(victim)))
			continue;
		victim->signalled = true;
		victims.version++;
	}
}

extern bool host_victims_end_graces(void)
{
	COP_EACH (host_victim_t, victim, &victims.all) {
		job_record_t *job_ptr;

		if (victim->stage != HOST_VICTIM_WARNED)
			continue;
		job_ptr = _find_run(victim);
		if (victim->signalled && _is_grace_over(job_ptr)) {
			_end_grace(victim, job_ptr);
			if (!_find_run(victim) && host_lock_is_spent())
				return true;
		} else if (!job_ptr) {
			_set_stage(victim, HOST_VICTIM_GONE);
		}
	}
	_forget_the_long_gone();
	return false;
}

/*
 * As a run ends, Slurm first calls the burst buffer, with the state that it
 * will record. For a job that exited in its grace it then counts a launch,
 * makes the job pending, and calls the selector.
 */
extern void host_victim_changed(job_record_t *job_ptr)
{
	bool second_call = ending.id == job_ptr->job_id;

	ending.id = 0;
	if (!host.own_preempt || !job_ptr->preempt_time ||
	    IS_JOB_RUNNING(job_ptr) || IS_JOB_SUSPENDED(job_ptr))
		return;
	job_ptr->bit_flags &= ~GRACE_PREEMPT;
	if (IS_JOB_TIMEOUT(job_ptr)) {
		_complete(job_ptr);
	} else if ((job_ptr->job_state & JOB_STATE_BASE) == JOB_PREEMPTED) {
		ending.id = job_ptr->job_id;
		ending.priority = job_ptr->priority;
		ending.reason = job_ptr->state_reason;
		ending.launches = job_ptr->batch_flag;
	} else if (second_call && IS_JOB_PENDING(job_ptr)) {
		_uncount_failed_launch(job_ptr);
	}
}

extern bool host_victim_is_suspending(uint32_t id)
{
	return victims.suspending.count &&
	       cop_map_get(&victims.suspending, &id, sizeof(id));
}

extern const cop_vec_t *host_victims(void)
{
	return &victims.all;
}

extern uint32_t host_victims_version(void)
{
	return victims.version;
}

/*
 * A script that got no signal may have finished its work while slurmctld was
 * down, so it is left until that can have been reported. A reconfigure loses no
 * report.
 */
extern void host_victim_restore(const host_victim_t *saved)
{
	job_record_t *job_ptr = _find_run(saved);
	host_victim_t *victim;
	time_t end;

	if (job_ptr && saved->suspends)
		_restore_suspension(job_ptr, saved);
	if (!job_ptr || saved->suspends)
		return;
	victim = _add(job_ptr, saved);
	if (saved->stage != HOST_VICTIM_CHOSEN && !job_ptr->preempt_time)
		host_warning_note(job_ptr, saved);
	if (saved->stage == HOST_VICTIM_CHOSEN)
		_set_stage(victim, HOST_VICTIM_CHOSEN);
	end = _grace_end(victim);
	if (saved->stage == HOST_VICTIM_GONE) {
		victim->stage = HOST_VICTIM_WARNED;
		victim->grace = 0;
		end = victim->since;
	}
	if (victim->stage == HOST_VICTIM_WARNED && !victim->signalled &&
	    job_ptr->batch_flag && !IS_JOB_CONFIGURING(job_ptr) &&
	    IS_JOB_RUNNING(job_ptr) && !getenv("SLURMCTLD_RECONF"))
		end = MAX(end, time(NULL) + COMPLETION_RETRY);
	_mark(job_ptr, victim, end, victim->signalled);
}

/* An earlier release also left GRACE_PREEMPT on jobs that it had requeued. */
extern void host_victims_adopt(void)
{
	cop_map_t known = { 0 };

	COP_EACH (const host_victim_t, victim, &victims.all)
		cop_map_set(&known, &victim->id, sizeof(victim->id), victim);
	list_for_each_ro(job_list, _adopt, &known);
	cop_map_free(&known, NULL);
}

extern void host_victims_free(void)
{
	cop_vec_free(&victims.all, _free);
	cop_map_free(&victims.suspending, NULL);
}
