/* reroute.c - sort jobs anew for coppice reroute */
#include "src/plugins/host/command/reroute.h"

#include "src/common/admit/reroute.h"
#include "src/common/ledger/claim.h"
#include "src/plugins/host/command/explain.h"
#include "src/plugins/host/lock.h"
#include "src/plugins/host/record/comment.h"
#include "src/plugins/host/record/submission.h"
#include "src/plugins/host/sync/sync.h"

typedef struct {
	const cop_question_t *question;
	cop_job_name_t name;
	uid_t uid;
	cop_vec_t records; /* job_record_t */
	json_object *moved, *stranded;

	/* What a heterogeneous job's components so far bring to one queue */
	const cop_queue_t *whole_queue;
	cop_tres_t whole_tres;
} reroute_t;

/* A heterogeneous job is sorted whole, since its components add up. */
static cop_job_name_t _name_of_whole(const cop_job_name_t *name)
{
	const job_record_t *job_ptr = NULL;

	if (name->mark == '+')
		job_ptr = find_het_job_record(name->id, name->index);
	else if (!name->mark)
		job_ptr = find_job_record(name->id);
	if (job_ptr && job_ptr->het_job_id)
		return (cop_job_name_t){ .id = job_ptr->het_job_id };
	return *name;
}

static bool _is_named(const cop_job_name_t *name, const job_record_t *job_ptr)
{
	if (name->mark == '_')
		return job_ptr->array_job_id == name->id &&
		       job_ptr->array_task_id == name->index;
	if (name->mark == '+')
		return false;
	return !name->id || job_ptr->job_id == name->id ||
	       job_ptr->array_job_id == name->id ||
	       job_ptr->het_job_id == name->id;
}

static int _add_if_named(void *x, void *arg)
{
	job_record_t *job_ptr = x;
	reroute_t *reroute = arg;

	if (job_ptr->job_id > reroute->question->after &&
	    _is_named(&reroute->name, job_ptr) &&
	    cop_job_find(host.ledger, job_ptr->job_id))
		cop_vec_add(&reroute->records, job_ptr);
	return 0;
}

static int _compare_ids(const void *a, const void *b)
{
	uint32_t x = (*(job_record_t *const *) a)->job_id;
	uint32_t y = (*(job_record_t *const *) b)->job_id;

	return (x > y) - (x < y);
}

/* A job whose queue has gone still bears that name. */
static json_object *_describe(json_object *list, const job_record_t *job_ptr,
			      const cop_job_t *job)
{
	json_object *entry = cop_json_object(list, NULL);

	cop_json_take(entry, "job", host_job_name(job_ptr));
	cop_json_text(entry, "state", job_state_string(job_ptr->job_state));
	cop_json_take(entry, "from",
		      host_comment_queue(job_ptr->admin_comment));
	cop_json_text(entry, "from_class",
		      cop_class_word(job->parts->job_class));
	return entry;
}

static void _move(const reroute_t *reroute, job_record_t *job_ptr,
		  const cop_job_t *job, const cop_destination_t *to,
		  const cop_submission_t *submission)
{
	json_object *entry = _describe(reroute->moved, job_ptr, job);

	cop_json_text(entry, "to", to->queue->name);
	if (job->alloc)
		cop_json_text(entry, "to_class", cop_class_word(to->job_class));
	if (reroute->question->dry_run)
		return;
	info("coppice: rerouted %pJ to queue %s for uid %u", job_ptr,
	     to->queue->name, reroute->uid);
	host_sync_move(job_ptr, to->queue, submission);
	/* A job that does not fit the guarantee has not got that class. */
	if ((job = cop_job_find(host.ledger, job_ptr->job_id)) && job->alloc)
		cop_json_text(entry, "to_class",
			      cop_class_word(job->parts->job_class));
}

/*
 * Slurm may start a job under any QOS that it lists.
 * RET a new string that says why the job cannot go to that queue, or NULL
 */
static char *_check_qos(const host_submission_t *submission,
			const cop_queue_t *queue)
{
	char *kept = host_submission_narrow_qos(&submission->desc, queue);
	char *text = kept ? cop_format("queue %s takes it only with QOS=%s",
				       queue->name, kept) :
			    NULL;

	xfree(kept);
	return text;
}

/*
 * A victim stays in the queue that it was taken from, until it has gone. To
 * move a claimant would end its claim, and its victims would die for nothing.
 */
static const char *_preemption_text(const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job) {
		if (comp->leaving)
			return "it is being preempted";
		if (cop_job_claims(comp))
			return "its claim is in progress";
	}
	return NULL;
}

/* RET a new string that says why the job stays where it is, or NULL */
static char *_find(const reroute_t *reroute, const cop_job_t *job,
		   host_submission_t *submission, cop_destination_t *to)
{
	if (submission->nameless)
		return cop_strdup("the name service has not answered");
	if (reroute->whole_queue) {
		submission->core.earlier_queue = reroute->whole_queue->name;
		submission->core.earlier_tres = &reroute->whole_tres;
	}
	*to = cop_reroute_find(host.sched->router, host.ledger, job,
			       &submission->core);
	if (!to->queue)
		return cop_strdup("no queue takes it");
	if (to->differs && _preemption_text(job))
		return cop_strdup(_preemption_text(job));
	if (to->queue == job->parts->home->queue)
		return NULL;
	return _check_qos(submission, to->queue);
}

/* As at submission */
static void _count_component(reroute_t *reroute, const cop_queue_t *queue,
			     const cop_submission_t *submission)
{
	size_t i = 0;

	while (i + 1 < submission->part_count &&
	       submission->part_descs[i].barred)
		i++;
	if (reroute->whole_queue != queue)
		reroute->whole_tres = (cop_tres_t){ 0 };
	reroute->whole_queue = queue;
	cop_tres_add(&reroute->whole_tres, &submission->part_descs[i].tres, 1);
}

static void _sort(reroute_t *reroute, job_record_t *job_ptr)
{
	const cop_job_t *job = host_sync_find(job_ptr);
	host_submission_t submission;
	cop_destination_t to = { 0 };
	char *obstacle;

	if (!job_ptr->het_job_offset)
		reroute->whole_queue = NULL;
	if (!job || !host_submission_of_record(&submission, job_ptr))
		return;
	if ((obstacle = _find(reroute, job, &submission, &to))) {
		to.queue = job->parts->home->queue;
		cop_json_take(_describe(reroute->stranded, job_ptr, job), "why",
			      obstacle);
	} else if (to.differs) {
		_move(reroute, job_ptr, job, &to, &submission.core);
	}
	if (job_ptr->het_job_id)
		_count_component(reroute, to.queue, &submission.core);
	host_submission_free(&submission);
}

/* RET whether the answer must end before that record, for lack of time */
static bool _must_pause(const job_record_t *next)
{
	return !next->het_job_offset && host_lock_is_spent();
}

extern int host_reroute(const cop_question_t *question, uid_t uid,
			json_object *document, cop_error_t *err)
{
	reroute_t reroute = { .question = question, .uid = uid };
	size_t examined = 0;

	if (!validate_operator(uid))
		return cop_error_set(err, "only an operator may reroute jobs");
	if (!host.ledger)
		return cop_error_set(err, "slurmctld has no coppice.conf");
	reroute.name = _name_of_whole(&question->job);
	reroute.moved = cop_json_array(document, "moved");
	reroute.stranded = cop_json_array(document, "stranded");
	list_for_each_ro(job_list, _add_if_named, &reroute);
	cop_vec_sort(&reroute.records, _compare_ids);
	COP_EACH (job_record_t, job_ptr, &reroute.records) {
		_sort(&reroute, job_ptr);
		if (++examined < reroute.records.count &&
		    _must_pause(reroute.records.items[examined])) {
			cop_json_number(document, "after", job_ptr->job_id);
			break;
		}
	}
	cop_json_number(document, "examined", examined);
	cop_vec_free(&reroute.records, NULL);
	if (!question->dry_run && cop_json_count(reroute.moved))
		schedule(false);
	return 0;
}
