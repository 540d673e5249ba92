/* sync.c - keep the ledger's jobs equal to Slurm's records */
#include "src/plugins/host/sync/sync.h"

#include "src/common/admit/class.h"
#include "src/common/order/standing.h"
#include "src/common/sched/pass.h"
#include "src/common/share/share.h"
#include "src/plugins/host/record/allocation.h"
#include "src/plugins/host/record/submission.h"
#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/record/comment.h"
#include "src/plugins/host/record/names.h"
#include "src/plugins/host/record/readiness.h"
#include "src/plugins/host/record/reservation.h"
#include "src/plugins/host/backend/suspend.h"
#include "src/plugins/host/backend/victim.h"
#include "src/plugins/host/backend/report_mode.h"
#include "src/plugins/host/sync/standing.h"
#include "src/plugins/host/totals/runs.h"
#include "src/plugins/host/totals/totals.h"

#define FINISHED (-1)

typedef enum {
	GLANCE,
	REREAD,
	REROUTE
} read_depth_t;

/* One walk of all records */
typedef struct {
	bool resized;
	size_t unfinished;
} walk_t;

static struct {
	host_ids_t changed, rerouted;
	host_ids_t fresh; /* submitted, and not yet given a priority */
} notes;

/* A job that is over loses its partition when that is deleted. */
static bool _is_readable(const job_record_t *job_ptr)
{
	return job_ptr->details && job_ptr->part_ptr &&
	       !IS_JOB_REVOKED(job_ptr);
}

/* Under gang scheduling a job that waits for its time slice still runs. */
static int _state(const job_record_t *job_ptr)
{
	if (!_is_readable(job_ptr))
		return FINISHED;
	if (IS_JOB_PENDING(job_ptr))
		return COP_WAITING;
	if (IS_JOB_SUSPENDED(job_ptr))
		return job_ptr->priority && !host_is_suspended(job_ptr) ?
			       COP_RUNNING :
			       COP_SUSPENDED;
	return IS_JOB_RUNNING(job_ptr) ? COP_RUNNING : FINISHED;
}

/* RET the job as it waited: itself, or the array that it has come out of */
static cop_job_t *_source(const job_record_t *job_ptr)
{
	cop_job_t *job = cop_job_find(host.ledger, job_ptr->job_id);

	if (!job && job_ptr->array_job_id)
		job = cop_job_find(host.ledger, job_ptr->array_job_id);
	return job;
}

/* As under stock Slurm, which leaves the job the words with which it waited */
static bool _has_started_unseen(const job_record_t *job_ptr)
{
	return !IS_JOB_PENDING(job_ptr) &&
	       !host_comment_standing(job_ptr->admin_comment);
}

/* RET the queue that the ledger or the record gives it, or NULL */
static cop_queue_t *_known_queue(const job_record_t *job_ptr, bool *vanished)
{
	const cop_job_t *source = _source(job_ptr);
	cop_queue_t *queue = NULL;
	char *name;

	if (source && (source->id == job_ptr->job_id ||
		       (!source->alloc && !IS_JOB_PENDING(job_ptr)))) {
		const cop_job_part_t *job_part =
			cop_job_find_part(source, job_ptr->part_ptr->name);

		*vanished = source->queue_gone;
		return job_part && !IS_JOB_PENDING(job_ptr) ?
			       job_part->assoc->queue :
			       source->parts->home->queue;
	}
	if ((name = host_comment_queue(job_ptr->admin_comment)))
		queue = cop_queue_restore(host.ledger, name);
	*vanished = name && !queue;
	free(name);
	if (queue && job_ptr->part_ptr_list && _has_started_unseen(job_ptr))
		return host_submission_starting_queue(job_ptr, queue);
	return queue;
}

static void _note_start(const job_record_t *job_ptr, const cop_alloc_t *alloc)
{
	cop_job_t *source = _source(job_ptr);

	if (!source || source->state != COP_WAITING)
		return;
	/* More claimants may have room than one pass goes deep. */
	if (cop_job_claims(source) && host.ledger->claims.count > 1)
		schedule(false);
	if (!host.enforcing)
		host_would_start(job_ptr, source, alloc);
	cop_pass_note_start(host.sched, source,
			    cop_job_find_part(source, job_ptr->part_ptr->name),
			    job_ptr->job_id, alloc);
}

static void _read_history(const job_record_t *job_ptr, cop_job_t *job)
{
	host_preemption_t last;

	job->can_requeue = job_ptr->batch_flag && job_ptr->details->requeue;
	job->signal_lead = job_ptr->warn_signal ? job_ptr->warn_time : 0;
	job->checkpoint = cop_comment_checkpoint(job_ptr->comment);
	/* Each run of a scrontab entry is new work, though in one record. */
	if (!(job_ptr->bit_flags & CRON_JOB))
		job->preemptions =
			host_comment_preemptions(job_ptr->admin_comment);
	if (!host_comment_preemption(job_ptr->admin_comment, &last))
		return;
	job->preempted = true;
	job->earlier_run = last.ran;
}

/* For a started job: whether it is a victim, and how far that has come */
static void _read_victim(job_record_t *job_ptr, cop_job_desc_t *desc)
{
	if (host_is_suspended(job_ptr)) {
		desc->resumed =
			host_alloc_of_record(job_ptr, desc->queue, false);
		desc->suspended = job_ptr->suspend_time;
	}
	desc->suspending = IS_JOB_RUNNING(job_ptr) &&
			   host_victim_is_suspending(job_ptr->job_id);
	desc->leaving = desc->suspending ||
			(job_ptr->preempt_time &&
			 (IS_JOB_RUNNING(job_ptr) || desc->resumed));
}

/*
 * A job that is over is entered as it ran. One that an operator moves while it
 * runs has the class in submission, and gets its standing anew.
 */
static cop_job_t *_enter(job_record_t *job_ptr, cop_queue_t *queue,
			 const cop_submission_t *submission, uint32_t tasks,
			 bool moved)
{
	const cop_job_t *source = _source(job_ptr);
	bool starts = source && !source->alloc;
	cop_part_desc_t part_desc;
	cop_job_t *job;
	int state = _state(job_ptr);
	cop_job_desc_t desc = {
		.id = job_ptr->job_id,
		.state = state == FINISHED ? COP_RUNNING : state,
		.queue = queue,
		.names = submission->names,
		.part_descs = submission->part_descs,
		.part_count = submission->part_count,
		.tasks = tasks,
		.started = job_ptr->restart_cnt || !IS_JOB_PENDING(job_ptr),
		.reserved = host_has_reserved_room(job_ptr),
	};

	if (!moved || desc.state == COP_WAITING)
		cop_class_give(host.policy, queue, submission);
	if (desc.state != COP_WAITING) {
		desc.alloc = host_alloc_of_record(job_ptr, queue,
						  desc.state == COP_SUSPENDED);
		if (desc.alloc->count)
			desc.reserved = cop_alloc_is_reserved(desc.alloc);
		_read_victim(job_ptr, &desc);
		part_desc = submission->part_descs[0];
		part_desc.barred = false;
		if (desc.state == COP_RUNNING)
			part_desc.tres = *desc.alloc->total;
		desc.part_descs = &part_desc;
		if (!moved)
			host_standing_read(job_ptr, source, &desc, &part_desc);
		cop_alloc_set_pool(host.ledger, desc.alloc,
				   part_desc.partition->pool);
		_note_start(job_ptr, desc.alloc);
	}
	job = cop_job_set(host.ledger, &desc);
	_read_history(job_ptr, job);
	/* Someone may have written over the words. */
	job->shown_standing = 0;
	if (!job->alloc)
		cop_class_settle(host.ledger, job);
	else if (host.started)
		cop_standing_give(host.sched->order, job,
				  host.enforcing && starts);
	if (job->alloc)
		host_run_entered(job);
	return job;
}

static cop_job_t *_read(job_record_t *job_ptr, bool reroute)
{
	bool vanished = false;
	cop_queue_t *queue = _known_queue(job_ptr, &vanished);
	host_submission_t submission;
	cop_job_t *job;

	if (!host_submission_of_record(&submission, job_ptr))
		return NULL;
	if (submission.nameless)
		queue = queue ? queue : host.ledger->root;
	else if (!queue ||
		 (reroute && (IS_JOB_PENDING(job_ptr) || !queue->parent)))
		queue = cop_router_reroute(host.sched->router, &submission.core,
					   queue);
	else
		queue = cop_router_keep(host.sched->router, &submission.core,
					queue);
	if (!queue->parent && !submission.nameless)
		debug("coppice: no queue takes %pJ", job_ptr);
	job = _enter(job_ptr, queue, &submission.core, host_task_count(job_ptr),
		     false);
	host_submission_free(&submission);
	/* A running job keeps the old name, to stay safe after a restart. */
	job->queue_gone = vanished && job->alloc;
	if (!job->queue_gone)
		host_comment_set_queue(&job_ptr->admin_comment,
				       queue->parent ? queue->name : NULL);
	return job;
}

static cop_job_t *_sync(uint32_t id, job_record_t *job_ptr, read_depth_t depth);

/*
 * Each component joins the leader when it is read. Slurm calls hooks inside its
 * walks of het_job_list, which lock it, so the list itself is never read.
 */
static void _join_leader(const job_record_t *job_ptr, cop_job_t *component)
{
	uint32_t id = job_ptr->het_job_id;
	cop_job_t *leader = cop_job_find(host.ledger, id);

	if (!leader)
		leader = _sync(id, find_job_record(id), GLANCE);
	if (!leader)
		return;
	cop_job_join(leader, component);
	cop_class_settle(host.ledger, leader);
}

static void _remove(uint32_t id)
{
	cop_job_t *job = cop_job_find(host.ledger, id);

	if (job && job->alloc)
		host_run_leaving(job, true);
	if (job)
		cop_job_remove(host.ledger, job);
	host_run_settled(id, true);
}

/* A job may start and end between two reads, and must still be counted. */
static cop_job_t *_sync(uint32_t id, job_record_t *job_ptr, read_depth_t depth)
{
	cop_job_t *job = cop_job_find(host.ledger, id), *fresh = job;
	int state = job_ptr ? _state(job_ptr) : FINISHED;

	if (state == FINISHED && job_ptr && _is_readable(job_ptr) &&
	    host_run_is_new(id))
		_read(job_ptr, false);
	if (state == COP_WAITING && job && job->alloc)
		host_run_leaving(job, false);
	if (state == FINISHED)
		fresh = NULL;
	else if (!job || depth != GLANCE || job->state != state ||
		 (job->alloc && host_alloc_is_stale(job_ptr, job->alloc)))
		fresh = _read(job_ptr, depth == REROUTE);
	if (!fresh) {
		_remove(id);
		return NULL;
	}
	host_run_settled(id, false);
	if (job_ptr->het_job_id && !fresh->next_comp)
		_join_leader(job_ptr, fresh);
	host_read_readiness(job_ptr, fresh);
	fresh->can_suspend =
		host.ledger->suspends && host_suspend_is_possible(job_ptr);
	if (!fresh->alloc && !host_names_known(job_ptr))
		fresh->ready = 0;
	host_standing_show(job_ptr, fresh);
	return fresh;
}

/* A task that starts, or ends, changes what is left of its array. */
static void _settle_one(uint32_t id, read_depth_t depth)
{
	job_record_t *job_ptr = find_job_record(id);
	uint32_t array = job_ptr ? job_ptr->array_job_id : 0;

	_sync(id, job_ptr, depth);
	if (array && array != id)
		_sync(array, find_job_record(array), GLANCE);
}

/* A job that had no name may have had no queue for that reason. */
static void _reread_renamed(job_record_t *job_ptr)
{
	const cop_job_t *job = cop_job_find(host.ledger, job_ptr->job_id);

	if (job)
		_sync(job->id, job_ptr,
		      job->parts->home->queue->parent ? REREAD : REROUTE);
}

/* RET whether a change of nodes or partitions may have changed its charge */
static bool _is_resized(const job_record_t *job_ptr)
{
	const cop_job_t *job = cop_job_find(host.ledger, job_ptr->job_id);

	return IS_JOB_PENDING(job_ptr) ||
	       (job && job->alloc &&
		cop_alloc_changed_hands(host.ledger, job->parts->assoc->queue,
					job->alloc));
}

static int _sync_record(void *x, void *arg)
{
	job_record_t *job_ptr = x;
	walk_t *walk = arg;

	if (host_names_changed(job_ptr))
		_reread_renamed(job_ptr);
	if (_sync(job_ptr->job_id, job_ptr,
		  walk->resized && _is_resized(job_ptr) ? REREAD : GLANCE))
		walk->unfinished++;
	host_cluster_note_completing(job_ptr);
	return 0;
}

/* Slurm purges some records without a word to any plugin. */
static void _remove_purged(const cop_vec_t *jobs)
{
	for (size_t i = jobs->count; i--;) {
		cop_job_t *job = jobs->items[i];
		const job_record_t *job_ptr =
			job->id ? find_job_record(job->id) : NULL;

		if (job->id && (!job_ptr || _state(job_ptr) == FINISHED))
			_remove(job->id);
	}
}

static bool _is_listed(const host_ids_t *list, uint32_t id)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->ids[i] == id)
			return true;
	return false;
}

/*
 * A job may start in another queue than its first. Slurm may save the record
 * before it is next read, and after a restart only its word tells the queue.
 */
static void _name_starting_queue(job_record_t *job_ptr)
{
	const cop_job_t *source =
		_state(job_ptr) == COP_RUNNING ? _source(job_ptr) : NULL;
	const cop_job_part_t *job_part =
		source && !source->alloc ?
			cop_job_find_part(source, job_ptr->part_ptr->name) :
			NULL;

	if (job_part && job_part->assoc->queue != source->parts->home->queue)
		host_comment_set_queue(&job_ptr->admin_comment,
				       job_part->assoc->queue->name);
}

extern void cop_host_changed(job_record_t *job_ptr)
{
	host_victim_changed(job_ptr);
	host_suspend_changed(job_ptr);
	host_run_changed(job_ptr);
	if (!host.ledger)
		return;
	_name_starting_queue(job_ptr);
	host_ids_add(&notes.changed, job_ptr->job_id);
}

extern void host_sync_reroute(const job_record_t *job_ptr)
{
	host_ids_add(&notes.rerouted, job_ptr->job_id);
}

extern void host_settle(void)
{
	cop_mask_t open_windows = host.ledger->open_windows;

	cop_ledger_set_time(host.ledger, time(NULL));
	host_cluster_catch_up();
	if (host.ledger->open_windows != open_windows)
		cop_shares_divide(host.ledger);
	for (size_t i = 0; i < notes.changed.count; i++)
		_settle_one(notes.changed.ids[i], REREAD);
	for (size_t i = 0; i < notes.rerouted.count; i++)
		_settle_one(notes.rerouted.ids[i], REROUTE);
	notes.changed.count = notes.rerouted.count = 0;
	host_totals_advance();
}

extern void host_settle_submitted(void)
{
	host_settle();
	for (size_t i = 0; i < notes.fresh.count; i++)
		_settle_one(notes.fresh.ids[i], GLANCE);
	notes.fresh.count = 0;
}

extern bool host_sync_is_behind(void)
{
	return notes.changed.count || notes.rerouted.count || notes.fresh.count;
}

extern bool host_sync_must_read(const job_record_t *job_ptr)
{
	const cop_job_t *job = cop_job_find(host.ledger, job_ptr->job_id);

	return !job || job->state != _state(job_ptr) ||
	       _is_listed(&notes.changed, job->id) ||
	       _is_listed(&notes.rerouted, job->id);
}

extern void host_sync_doubt(const cop_job_t *job)
{
	host_ids_add(&notes.fresh, job->id);
}

extern void host_sync_new(job_record_t *job_ptr, cop_queue_t *queue,
			  const cop_submission_t *submission)
{
	cop_job_t *job =
		_enter(job_ptr, queue, submission, submission->tasks, false);

	job->since = host.ledger->now;
	host_ids_add(&notes.fresh, job->id);
	cop_meter_note_job(host.meter, job);
	cop_leaves_welcome(job);
	cop_shares_divide(host.ledger);
	cop_class_settle(host.ledger, job);
}

extern void host_sync_move(job_record_t *job_ptr, cop_queue_t *queue,
			   const cop_submission_t *submission)
{
	cop_job_t *job = _enter(job_ptr, queue, submission,
				host_task_count(job_ptr), true);

	job->queue_gone = false;
	cop_leaves_welcome(job);
	host_comment_set_queue(&job_ptr->admin_comment, queue->name);
	_sync(job->id, job_ptr, GLANCE);
	last_job_update = time(NULL);
	schedule_job_save();
}

extern cop_job_t *host_sync_find(job_record_t *job_ptr)
{
	cop_job_t *job = cop_job_find(host.ledger, job_ptr->job_id);

	if (job && job->state == _state(job_ptr) &&
	    (!job_ptr->het_job_id || job->next_comp))
		return job;
	return _sync(job_ptr->job_id, job_ptr, GLANCE);
}

extern void host_sync_all(bool resized)
{
	walk_t walk = { resized, 0 };

	host_names_publish();
	host_cluster_note_completing(NULL);
	list_for_each_ro(job_list, _sync_record, &walk);
	if (walk.unfinished == host.ledger->job_count)
		return;
	_remove_purged(&host.ledger->running);
	_remove_purged(&host.ledger->waiting);
}

extern void host_sync_free(void)
{
	free(notes.changed.ids);
	free(notes.rerouted.ids);
	free(notes.fresh.ids);
	memset(&notes, 0, sizeof(notes));
}
