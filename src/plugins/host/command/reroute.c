/* reroute.c - sort jobs anew for coppice reroute */
#include "src/plugins/host/command/reroute.h"

#include "src/common/admit/reroute.h"
#include "src/plugins/host/command/explain.h"
#include "src/plugins/host/lock.h"
#include "src/plugins/host/record/comment.h"
#include "src/plugins/host/record/submission.h"
#include "src/plugins/host/sync/sync.h"

typedef struct {
	const cop_question_t *question;
	uid_t uid;
	cop_vec_t records; /* job_record_t */
	json_object *moved, *stranded;
} reroute_t;

static bool _is_named(const cop_job_name_t *name, const job_record_t *job_ptr)
{
	if (name->mark == '_')
		return job_ptr->array_job_id == name->id &&
		       job_ptr->array_task_id == name->index;
	if (name->mark == '+')
		return job_ptr->het_job_id == name->id &&
		       job_ptr->het_job_offset == name->index;
	return !name->id || job_ptr->job_id == name->id ||
	       job_ptr->array_job_id == name->id ||
	       job_ptr->het_job_id == name->id;
}

static int _add_if_named(void *x, void *arg)
{
	job_record_t *job_ptr = x;
	reroute_t *reroute = arg;

	if (job_ptr->job_id > reroute->question->after &&
	    _is_named(&reroute->question->job, job_ptr) &&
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

/* A victim stays in the queue that it was taken from, until it has gone. */
static void _sort(const reroute_t *reroute, job_record_t *job_ptr)
{
	const cop_job_t *job = host_sync_find(job_ptr);
	host_submission_t submission;
	cop_destination_t to = { 0 };

	if (!job || job->leaving ||
	    !host_submission_of_record(&submission, job_ptr))
		return;
	if (!submission.nameless)
		to = cop_reroute_find(host.sched->router, host.ledger, job,
				      &submission.core);
	if (to.differs)
		_move(reroute, job_ptr, job, &to, &submission.core);
	else if (!to.queue)
		cop_json_text(_describe(reroute->stranded, job_ptr, job), "why",
			      submission.nameless ?
				      "the name service has not answered" :
				      "no queue takes it");
	host_submission_free(&submission);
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
	reroute.moved = cop_json_array(document, "moved");
	reroute.stranded = cop_json_array(document, "stranded");
	list_for_each_ro(job_list, _add_if_named, &reroute);
	cop_vec_sort(&reroute.records, _compare_ids);
	COP_EACH (job_record_t, job_ptr, &reroute.records) {
		_sort(&reroute, job_ptr);
		if (++examined < reroute.records.count &&
		    host_lock_is_spent()) {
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
