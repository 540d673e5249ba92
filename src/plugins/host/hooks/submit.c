/* submit.c - a job's way in: defaults, admission and updates */
#include "src/plugins/host/hooks/submit.h"

#include "src/common/admit/class.h"
#include "src/common/sched/forecast.h"
#include "src/common/sched/update.h"
#include "src/plugins/host/record/submission.h"
#include "src/plugins/host/record/blank.h"
#include "src/plugins/host/record/comment.h"
#include "src/plugins/host/record/names.h"
#include "src/plugins/host/record/request.h"
#include "src/plugins/host/record/reservation.h"
#include "src/plugins/host/sync/sync.h"
#include "src/plugins/host/backend/report_mode.h"

#define MAX_COMPONENTS 128 /* of a heterogeneous job, in Slurm */

/* Tools try again only after Slurm's own code for a submit limit. */
static const int refusal_codes[] = {
	[COP_REFUSED_ACCESS] = ESLURM_ACCESS_DENIED,
	[COP_REFUSED_SIZE] = ESLURM_INVALID_TRES,
	[COP_REFUSED_TIME] = ESLURM_INVALID_TIME_LIMIT,
	[COP_REFUSED_STATE] = ESLURM_PARTITION_NOT_AVAIL,
	[COP_REFUSED_FULL] = ESLURM_ACCOUNTING_POLICY,
};

/* Requests are prepared side by side; read locks keep all else out. */
static pthread_mutex_t prepare_mutex = PTHREAD_MUTEX_INITIALIZER;

static __thread bool in_request;

/* By component of this thread's request, before Slurm filled in its defaults */
static __thread bool gave_no_time[MAX_COMPONENTS];

/* From cop_host_admit() to cop_host_submitted(), under one hold of the lock */
static struct {
	host_submission_t submission;
	cop_queue_t *queue; /* NULL when no job is being submitted */
	cop_routing_t routing;
	bool immediate;
	uint32_t id;

	/* The components so far of a heterogeneous job */
	char *whole_queue;
	cop_tres_t whole_tres;
} entering;

static void _apply_defaults(job_desc_msg_t *desc, const cop_routing_t *routing)
{
	if (routing->partition)
		desc->partition = xstrdup(routing->partition);
	if (!routing->time_limit)
		return;
	desc->time_limit = routing->time_limit == COP_NO_TIME_LIMIT ?
				   INFINITE :
				   ROUNDUP(routing->time_limit, 60);
	/* As Slurm does, so that a default gives way to the job's deadline. */
	if (desc->deadline && desc->time_min == NO_VAL)
		desc->time_min = 1;
}

static bool *_gave_no_time(const job_desc_msg_t *desc)
{
	uint32_t offset = desc->het_job_offset;

	return &gave_no_time[offset < MAX_COMPONENTS ? offset : 0];
}

static void _add_note(char **note, const char *text)
{
	if (note && text)
		xstrfmtcat(*note, "%scoppice: %s", *note ? "\n" : "", text);
}

/* Takes text. RET the error for Slurm, which under Mode=Report is none */
static int _refuse(uid_t uid, cop_refusal_t kind, char *text, char **refusal)
{
	if (host.enforcing)
		_add_note(refusal, text);
	for (char *at = text; (at = strchr(at, '\n')); at++)
		*at = ';';
	info("coppice: %s a job of uid %u: %s",
	     host.enforcing ? "refused" : "would refuse", uid, text);
	free(text);
	return host.enforcing ? refusal_codes[kind] : SLURM_SUCCESS;
}

/* RET the error after which sbatch, salloc and srun try again by themselves */
static int _put_off(const job_desc_msg_t *desc, char **refusal)
{
	char *text = cop_format(
		"the name service has not answered yet for uid %u and gid %u",
		desc->user_id, desc->group_id);

	_add_note(refusal, text);
	verbose("coppice: put off a job: %s", text);
	free(text);
	return EAGAIN;
}

static void _forget_entering(void)
{
	if (entering.queue)
		host_submission_free(&entering.submission);
	entering.queue = NULL;
}

static void _count_component(const cop_submission_t *submission,
			     const cop_queue_t *queue)
{
	const cop_part_desc_t *part_desc = submission->part_descs;

	while (part_desc->barred)
		part_desc++;
	if (xstrcmp(entering.whole_queue, queue->name)) {
		xfree(entering.whole_queue);
		entering.whole_queue = xstrdup(queue->name);
		entering.whole_tres = (cop_tres_t){ 0 };
	}
	cop_tres_add(&entering.whole_tres, &part_desc->tres, 1);
}

/* Under Mode=Report a job that would be refused gets the nearest queue. */
static int _choose_queue(const job_desc_msg_t *desc,
			 cop_submission_t *submission, char **refusal)
{
	char *prepared = host_comment_queue(desc->admin_comment), *text = NULL;
	cop_routing_t *routing = &entering.routing;
	int rc = SLURM_SUCCESS;

	submission->prefer = prepared;
	submission->earlier_queue = entering.whole_queue;
	submission->earlier_tres = &entering.whole_tres;
	if (cop_router_choose(host.sched->router, submission, routing, &text)) {
		rc = _refuse(desc->user_id, routing->refusal, text, refusal);
		submission->accepted = true;
		text = NULL;
		cop_router_choose(host.sched->router, submission, routing,
				  &text);
		*routing = (cop_routing_t){ .queue = routing->queue };
		free(text);
	}
	free(prepared);
	return rc;
}

/* Under Mode=Report the job stays in the partition that Slurm has given it. */
static void _keep_partition(const job_desc_msg_t *desc)
{
	cop_submission_t *submission = &entering.submission.core;
	const part_record_t *part_ptr = find_part_record(desc->partition);
	cop_part_desc_t *part_desc = submission->part_descs;

	if (part_ptr && submission->try_partition &&
	    strcmp(part_desc->partition->name, part_ptr->name) != 0)
		host_part_desc(&entering.submission.desc, part_ptr, part_desc);
}

static int _admit(job_desc_msg_t *desc, char **refusal)
{
	cop_submission_t *submission = &entering.submission.core;
	bool component = desc->het_job_offset != NO_VAL;
	const cop_routing_t *routing = &entering.routing;
	int rc = SLURM_SUCCESS;

	if (!component || !desc->het_job_offset)
		xfree(entering.whole_queue);
	entering.routing = (cop_routing_t){ 0 };
	if (!entering.submission.nameless)
		rc = _choose_queue(desc, submission, refusal);
	else if (host.enforcing)
		rc = _put_off(desc, refusal);
	entering.queue = routing->queue ? routing->queue : host.ledger->root;
	if (host.enforcing)
		_apply_defaults(desc, routing);
	else
		_keep_partition(desc);
	host_comment_set_queue(&desc->admin_comment,
			       routing->queue ? routing->queue->name : NULL);
	if (component && rc == SLURM_SUCCESS)
		_count_component(submission, entering.queue);
	return rc;
}

/* Takes Slurm's defaults out of a copy, where a queue's would come first. */
static void _undo_defaults(job_desc_msg_t *desc)
{
	if (!(desc->bitflags & JOB_MEM_SET))
		desc->pn_min_memory = NO_VAL64;
	if (host.enforcing)
		return;
	if (desc->bitflags & JOB_PART_ASSIGNED)
		desc->partition = NULL;
	if (*_gave_no_time(desc))
		desc->time_limit = NO_VAL;
}

/* The gate would stop the job, and Slurm would blame a burst buffer. */
static int _check_immediate(cop_job_t *job, char **refusal)
{
	char *rule = cop_forecast_rule(host.ledger, job);

	if (!rule)
		return SLURM_SUCCESS;
	_add_note(refusal, rule);
	free(rule);
	return ESLURM_CAN_NOT_START_IMMEDIATELY;
}

/* RET whether the job has lost a QOS under which its queue does not take it */
static bool _narrow_qos(job_desc_msg_t *desc, const cop_queue_t *queue,
			char **note)
{
	char *kept = host_submission_narrow_qos(desc, queue), *text;

	if (!kept)
		return false;
	text = cop_format("queue %s takes this job only with QOS=%s",
			  queue->name, kept);
	_add_note(note, text);
	free(text);
	xfree(desc->qos);
	desc->qos = kept;
	return true;
}

/* Refuses nothing: cop_host_admit() does, once Slurm has filled the job in. */
static void _prepare(job_desc_msg_t *desc, cop_submission_t *submission,
		     char **note)
{
	cop_routing_t routing;
	char *text = cop_comment_doubt(desc->comment);

	_add_note(note, text);
	free(text);
	text = NULL;
	if (!cop_router_choose(host.sched->router, submission, &routing,
			       &text)) {
		text = cop_forecast_too_large(host.ledger, submission,
					      routing.queue);
		/* A submit plugin learns of --test-only in no other way. */
		if (!text && xstrstr(desc->submit_line, " --test-only"))
			text = cop_forecast_wait(host.ledger, submission,
						 routing.queue,
						 desc->reservation);
		_add_note(note, text);
		_apply_defaults(desc, &routing);
		if (_narrow_qos(desc, routing.queue, note) ||
		    routing.partition || routing.time_limit)
			host_comment_set_queue(&desc->admin_comment,
					       routing.queue->name);
	}
	free(text);
}

/* Of a job that has started, only the time limit and the QOS can grow. */
static char *_check_running(const cop_job_t *job, const job_record_t *job_ptr,
			    const job_desc_msg_t *changes)
{
	uint32_t minutes = changes->time_limit;

	if (changes->end_time > job_ptr->start_time)
		minutes = ROUNDUP(changes->end_time - job_ptr->start_time, 60);
	if (minutes == NO_VAL || minutes <= job_ptr->time_limit)
		return NULL;
	return cop_update_time_limit(
		host.ledger, job, host_time_limit(minutes, job_ptr->part_ptr));
}

/* RET NULL if the queue takes the job under each QOS that it lists */
static char *_check_qos(const job_desc_msg_t *desc, const cop_queue_t *queue)
{
	char *kept = host_submission_narrow_qos(desc, queue), *text = NULL;

	if (kept)
		text = cop_format("queue %s takes it only with QOS=%s",
				  queue->name, kept);
	xfree(kept);
	return text;
}

static char *_check_waiting(const cop_job_t *job, job_record_t *job_ptr,
			    const job_desc_msg_t *changes, cop_refusal_t *kind)
{
	const cop_queue_t *queue = job->parts->home->queue;
	host_submission_t submission;
	cop_routing_t routing;
	job_desc_msg_t desc;
	char *text = NULL;

	host_desc_of_record(&desc, job_ptr);
	desc.id = job_ptr->id;
	if (!host_desc_apply(&desc, changes) ||
	    !host_submission_of_desc(&submission, &desc))
		return NULL;
	submission.core.self = job;
	submission.core.has_reservation =
		job_ptr->resv_name || changes->reservation;
	submission.core.prefer = queue->name;
	submission.core.tasks = job->tasks;
	/* Under Mode=Report a job lacks the time that its queue would give. */
	if (host.enforcing)
		submission.core.time = COP_TIME_GIVEN;
	if (cop_router_choose(host.sched->router, &submission.core, &routing,
			      &text)) {
		*kind = routing.refusal;
	} else if ((changes->qos || routing.queue != queue) &&
		   (text = _check_qos(&desc, routing.queue))) {
		*kind = COP_REFUSED_ACCESS;
	} else {
		host_sync_reroute(job_ptr);
		if (!host.enforcing)
			host_would_bar(job_ptr, routing.queue,
				       &submission.core);
	}
	host_submission_free(&submission);
	return text;
}

extern int cop_host_prepare(job_desc_msg_t *job_desc, char **note)
{
	host_submission_t submission;
	double started;
	bool named;

	host_drop_blank_nodelist(job_desc);
	if (!host.ledger)
		return SLURM_SUCCESS;
	*_gave_no_time(job_desc) = job_desc->time_limit == NO_VAL;
	named = host_names_await(job_desc);
	if (!host.enforcing)
		return SLURM_SUCCESS;
	if (!named)
		return _put_off(job_desc, note);
	host_drop_blank_names(job_desc);
	slurm_mutex_lock(&prepare_mutex);
	started = host_clock();
	if (host_submission_of_submission(&submission, job_desc)) {
		_prepare(job_desc, &submission.core, note);
		host_submission_free(&submission);
	}
	host_spend(HOST_TIME_SUBMIT, started);
	slurm_mutex_unlock(&prepare_mutex);
	return SLURM_SUCCESS;
}

extern int cop_host_admit(job_desc_msg_t *job_desc, char **refusal)
{
	double started = host_clock();
	job_desc_msg_t desc = *job_desc;
	int rc = SLURM_SUCCESS;

	in_request = true;
	_forget_entering();
	entering.id = 0;
	entering.immediate = job_desc->immediate;
	if (!host.ledger)
		return SLURM_SUCCESS;
	host_settle_submitted();
	_undo_defaults(&desc);
	if (host_submission_of_submission(&entering.submission, &desc))
		rc = _admit(job_desc, refusal);
	if (rc != SLURM_SUCCESS)
		_forget_entering();
	host_spend(HOST_TIME_SUBMIT, started);
	return rc;
}

extern int cop_host_submitted(job_record_t *job_ptr, char **refusal)
{
	const cop_submission_t *submission = &entering.submission.core;
	int rc = SLURM_SUCCESS;
	cop_job_t *job;

	/* Slurm also calls this for a task that it has split off an array. */
	if (!host.ledger || !entering.queue || job_ptr->array_job_id)
		return SLURM_SUCCESS;
	entering.id = job_ptr->job_id;
	host_sync_new(job_ptr, entering.queue, submission);
	job = cop_job_find(host.ledger, job_ptr->job_id);
	if (host.enforcing && entering.immediate) {
		rc = _check_immediate(job, refusal);
	} else if (!host.enforcing && entering.routing.queue) {
		host_would_fill(job_ptr, &entering.routing);
		host_would_bar(job_ptr, entering.queue, submission);
		host_would_lack_nodes(job_ptr, job);
	}
	_forget_entering();
	return rc;
}

/* Slurm has ended the job on its nodes before it asks the selector. */
static char *_check_merge(const cop_job_t *job, const job_record_t *job_ptr,
			  const job_desc_msg_t *changes, cop_refusal_t *kind)
{
	const cop_job_t *taker =
		cop_job_find(host.ledger, job_ptr->details->expanding_jobid);
	char *text = NULL;

	if (taker && !changes->min_nodes &&
	    (text = cop_update_merge(job, taker)))
		*kind = COP_REFUSED_ACCESS;
	return text;
}

/* The jobs of such a reservation are exempt wherever they run. */
static char *_check_reservation(const job_record_t *job_ptr,
				const job_desc_msg_t *changes,
				cop_refusal_t *kind)
{
	char *list = xstrdup(changes->reservation), *rest = NULL, *text = NULL;

	for (char *name = list ? strtok_r(list, ",", &rest) : NULL;
	     name && !text; name = strtok_r(NULL, ",", &rest)) {
		const slurmctld_resv_t *resv = find_resv_name(name);

		if (!resv || resv == job_ptr->resv_ptr ||
		    !host_reservation_moves(resv))
			continue;
		*kind = COP_REFUSED_ACCESS;
		text = cop_strdup(
			"a running job cannot join a reservation that has Flags=REPLACE");
	}
	xfree(list);
	return text;
}

extern int cop_host_update(job_desc_msg_t *changes, job_record_t *job_ptr,
			   char **refusal)
{
	cop_refusal_t kind = COP_REFUSED_TIME;
	const cop_job_t *job;
	char *rule, *text;

	if (!host.ledger)
		return SLURM_SUCCESS;
	host_settle_submitted();
	if (!(job = host_sync_find(job_ptr)))
		return SLURM_SUCCESS;
	if (!job->alloc && host.enforcing && !host_names_known(job_ptr)) {
		job_desc_msg_t desc;

		host_desc_of_record(&desc, job_ptr);
		if (host_desc_apply(&desc, changes))
			return _put_off(&desc, refusal);
	}
	rule = job->alloc ? _check_running(job, job_ptr, changes) :
			    _check_waiting(job, job_ptr, changes, &kind);
	if (!rule && job->alloc)
		rule = _check_merge(job, job_ptr, changes, &kind);
	if (!rule && job->alloc)
		rule = _check_reservation(job_ptr, changes, &kind);
	if (!rule && job->alloc &&
	    (rule = cop_update_comment(job, job_ptr->comment,
				       changes->comment)))
		kind = COP_REFUSED_ACCESS;
	if (!rule || !host.enforcing)
		cop_host_changed(job_ptr);
	if (!rule)
		return SLURM_SUCCESS;
	text = cop_format("job %u cannot be changed so: %s", job_ptr->job_id,
			  rule);
	free(rule);
	return _refuse(job_ptr->user_id, kind, text, refusal);
}

extern bool host_in_request(void)
{
	return in_request;
}

/* A job of "sbatch --test-only" never gets as far as having its id noted. */
extern bool host_is_submitting(const job_record_t *job_ptr)
{
	if (!in_request)
		return false;
	if (entering.id)
		return job_ptr->job_id == entering.id;
	return !cop_job_find(host.ledger, job_ptr->job_id);
}

extern bool host_is_immediate(void)
{
	return entering.immediate;
}
