/*
 * suspend.c - suspend a victim, and know it from the jobs of an admin
 *
 * A victim is suspended as by "scontrol suspend": only then does cons_tres free
 * its cores, and leave them free after a restart, which it tells by a priority
 * of 0. Our mark is a word in AdminComment, which Slurm saves together with the
 * job's state. The word has the time of the suspension, so one that is left
 * over says nothing about a later one.
 */
#include "src/plugins/host/backend/suspend.h"

#include "src/plugins/compat/suspend.h"
#include "src/plugins/host/backend/warning.h"
#include "src/plugins/host/record/comment.h"
#include "src/plugins/host/record/exclusive.h"

/* Slurm's messages to a node may overtake each other within so many seconds. */
#define SETTLING 2

#define REASON "QueueSuspended: "

static struct {
	host_ids_t all;
	uint32_t version;
} suspended;

static int _compare_latest(const void *a, const void *b)
{
	const job_record_t *x = *(job_record_t *const *) a;
	const job_record_t *y = *(job_record_t *const *) b;

	if (x->suspend_time != y->suspend_time)
		return x->suspend_time > y->suspend_time ? -1 : 1;
	return (x->job_id > y->job_id) - (x->job_id < y->job_id);
}

/* RET the job's place in the list, or NULL */
static uint32_t *_find(uint32_t id)
{
	for (size_t i = 0; i < suspended.all.count; i++)
		if (suspended.all.ids[i] == id)
			return &suspended.all.ids[i];
	return NULL;
}

static void _remove(uint32_t *place)
{
	if (place)
		*place = suspended.all.ids[--suspended.all.count];
	suspended.version++;
}

static void _unlist(job_record_t *job_ptr)
{
	if (!xstrncmp(job_ptr->state_desc, REASON, strlen(REASON)))
		xfree(job_ptr->state_desc);
	_remove(_find(job_ptr->job_id));
	last_job_update = time(NULL);
}

/* Slurm drops the reason whenever the job is updated. */
static void _show_reason(job_record_t *job_ptr)
{
	host_suspension_t note;

	if (job_ptr->state_desc ||
	    !host_comment_suspension(job_ptr->admin_comment, &note))
		return;
	xstrcat(job_ptr->state_desc, REASON);
	if (note.claimant)
		xstrfmtcat(job_ptr->state_desc, "for queue %s; ", note.queue);
	xstrcat(job_ptr->state_desc, "it resumes when its CPUs are free");
	last_job_update = time(NULL);
}

static void _mark(job_record_t *job_ptr, const host_victim_t *victim,
		  uint32_t priority)
{
	bool may_name = host_may_name_claimant();
	host_suspension_t note = { .claimant = may_name ? victim->claimant : 0,
				   .since = job_ptr->suspend_time,
				   .priority = priority };

	snprintf(note.queue, sizeof(note.queue), "%s",
		 may_name ? victim->claimant_queue : "-");
	host_comment_set_suspension(&job_ptr->admin_comment, &note);
	xfree(job_ptr->state_desc);
	_show_reason(job_ptr);
	host_ids_add(&suspended.all, job_ptr->job_id);
	suspended.version++;
}

static void _count(const job_record_t *job_ptr, const char *grounds)
{
	const cop_job_t *job =
		host.meter ? cop_job_find(host.ledger, job_ptr->job_id) : NULL;

	if (job && job->alloc)
		cop_meter_note_preemption(host.meter, job, 0, grounds);
}

static int _adopt(void *x, void *arg)
{
	job_record_t *job_ptr = x;

	(void) arg;
	if (host_is_suspended(job_ptr))
		host_ids_add(&suspended.all, job_ptr->job_id);
	else
		host_comment_set_suspension(&job_ptr->admin_comment, NULL);
	return 0;
}

static int _zero_priority(void *x, void *arg)
{
	job_record_t *job_ptr = x;

	(void) arg;
	if (job_ptr->priority && host_is_suspended(job_ptr))
		job_ptr->priority = 0;
	return 0;
}

/*
 * A job that shares its cores might never find them free of all others. One
 * that only asked to would still make the selector take its nodes for busy.
 */
extern bool host_suspend_is_possible(job_record_t *job_ptr)
{
	return IS_JOB_RUNNING(job_ptr) && !IS_JOB_CONFIGURING(job_ptr) &&
	       !compat_is_external(job_ptr) &&
	       !job_ptr->details->prolog_running &&
	       job_ptr->state_reason != WAIT_PROLOG && job_ptr->job_resrcs &&
	       job_ptr->job_resrcs->node_req != NODE_CR_AVAILABLE &&
	       job_ptr->details->share_res != 1 && !host_closes_blocks(job_ptr);
}

extern bool host_suspend_is_too_soon(const job_record_t *job_ptr)
{
	time_t since =
		time(NULL) - MAX(job_ptr->start_time, job_ptr->suspend_time);

	return since >= 0 && since <= SETTLING;
}

extern void host_suspend(job_record_t *job_ptr, const host_victim_t *victim)
{
	uint32_t priority = job_ptr->priority;
	int rc = ESLURM_JOB_NOT_RUNNING;

	/* Slurm passes no message on to a job that is suspended already. */
	if (IS_JOB_RUNNING(job_ptr)) {
		host_warning_write(job_ptr, victim);
		rc = compat_suspend(job_ptr, SUSPEND_JOB);
	}
	cop_host_changed(job_ptr);
	if (rc != SLURM_SUCCESS) {
		info("coppice: cannot suspend %pJ: %s", job_ptr,
		     slurm_strerror(rc));
		return;
	}
	_mark(job_ptr, victim, priority);
	_count(job_ptr, victim->grounds);
	schedule_job_save();
	host_warning_log(job_ptr, victim, "suspending");
}

extern bool host_is_suspended(const job_record_t *job_ptr)
{
	host_suspension_t note;

	return IS_JOB_SUSPENDED(job_ptr) &&
	       host_comment_suspension(job_ptr->admin_comment, &note) &&
	       note.since == job_ptr->suspend_time;
}

extern cop_vec_t host_suspended(void)
{
	cop_vec_t jobs = { 0 };

	for (size_t i = 0; i < suspended.all.count; i++) {
		job_record_t *job_ptr = find_job_record(suspended.all.ids[i]);

		if (job_ptr && IS_JOB_SUSPENDED(job_ptr))
			cop_vec_add(&jobs, job_ptr);
	}
	cop_vec_sort(&jobs, _compare_latest);
	return jobs;
}

extern uint32_t host_suspended_version(void)
{
	return suspended.version;
}

/* With a priority of 0, a job that is requeued while suspended would be held.
 */
extern void host_suspend_changed(job_record_t *job_ptr)
{
	if (!job_ptr->suspend_time || !_find(job_ptr->job_id))
		return;
	suspended.version++;
	if (!IS_JOB_SUSPENDED(job_ptr))
		host_suspend_unmark(job_ptr);
}

extern void host_suspend_unmark(job_record_t *job_ptr)
{
	host_suspension_t note;

	if (host_comment_suspension(job_ptr->admin_comment, &note))
		job_ptr->priority = note.priority;
	host_comment_set_suspension(&job_ptr->admin_comment, NULL);
	_unlist(job_ptr);
}

/* Its owner can give such a job a priority, by holding and releasing it. */
extern void host_suspended_review(void)
{
	for (size_t i = suspended.all.count; i--;) {
		job_record_t *job_ptr = find_job_record(suspended.all.ids[i]);

		if (!job_ptr) {
			_remove(&suspended.all.ids[i]);
			continue;
		}
		if (IS_JOB_SUSPENDED(job_ptr) && job_ptr->priority) {
			job_ptr->priority = 0;
			schedule_job_save();
		}
		if (host_is_suspended(job_ptr)) {
			_show_reason(job_ptr);
			continue;
		}
		if (IS_JOB_SUSPENDED(job_ptr))
			info("coppice: %pJ has lost coppice:suspended from its AdminComment, and stays suspended until \"scontrol resume\"",
			     job_ptr);
		_unlist(job_ptr);
		cop_host_changed(job_ptr);
	}
}

/* At start the list of such jobs has not been made yet. */
extern void host_suspended_zero_priorities(void)
{
	if (job_list)
		list_for_each_ro(job_list, _zero_priority, NULL);
}

extern void host_suspended_adopt(void)
{
	list_for_each_ro(job_list, _adopt, NULL);
	suspended.version++;
}

extern void host_suspended_free(void)
{
	free(suspended.all.ids);
	suspended.all = (host_ids_t){ 0 };
	suspended.version++;
}
