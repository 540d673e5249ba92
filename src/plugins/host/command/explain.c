/* explain.c - the answer to coppice why: Slurm's records, with the ledger's */
#include "src/plugins/host/command/explain.h"

#include "src/common/job_state_reason.h"
#include "src/interfaces/mcs.h"

#include "src/common/admit/class.h"
#include "src/common/conf/format.h"
#include "src/common/report/safety.h"
#include "src/common/report/why.h"
#include "src/common/sched/nodes.h"
#include "src/plugins/host/command/privacy.h"
#include "src/plugins/host/record/submission.h"
#include "src/plugins/host/record/comment.h"
#include "src/plugins/host/record/names.h"

#define MAX_RECORDS 8 /* explained; all are counted */
#define MAX_CONSTRAINT 200 /* characters of each that are shown */

typedef struct {
	const cop_job_name_t *name;
	uid_t uid;
	uint16_t hidden;
	cop_vec_t waiting, others; /* job_record_t */
	size_t count;
} lookup_t;

/* As for squeue */
static bool _may_see(const lookup_t *search, job_record_t *job_ptr)
{
	if (!(search->hidden & PRIVATE_DATA_JOBS) ||
	    job_ptr->user_id == search->uid)
		return true;
	if (slurm_mcs_get_privatedata())
		return !mcs_g_check_mcs_label(search->uid, job_ptr->mcs_label,
					      false);
	return assoc_mgr_is_user_acct_coord(acct_db_conn, search->uid,
					    job_ptr->account, false);
}

static void _add(lookup_t *search, job_record_t *job_ptr)
{
	cop_vec_t *list =
		IS_JOB_PENDING(job_ptr) ? &search->waiting : &search->others;

	if (!_may_see(search, job_ptr))
		return;
	search->count++;
	if (list->count < MAX_RECORDS)
		cop_vec_add(list, job_ptr);
}

static int _add_if_member(void *x, void *arg)
{
	job_record_t *job_ptr = x;
	lookup_t *search = arg;
	uint32_t id = search->name->id;

	if (job_ptr->array_job_id == id || job_ptr->het_job_id == id)
		_add(search, job_ptr);
	return 0;
}

/* An array's own record may be purged while its tasks are still known. */
static void _find(lookup_t *search)
{
	const cop_job_name_t *name = search->name;
	job_record_t *job_ptr = find_job_record(name->id);

	if (name->mark == '_')
		job_ptr = find_job_array_rec(name->id, name->index);
	else if (name->mark == '+')
		job_ptr = find_het_job_record(name->id, name->index);
	if (!name->mark && (!job_ptr || job_ptr->array_job_id == name->id ||
			    job_ptr->het_job_id == name->id))
		list_for_each_ro(job_list, _add_if_member, search);
	else if (job_ptr && (name->mark != '+' || job_ptr->het_job_id))
		_add(search, job_ptr);
}

extern char *host_job_name(const job_record_t *job_ptr)
{
	const job_array_struct_t *array = job_ptr->array_recs;
	char tasks[48];

	if (job_ptr->het_job_id)
		return cop_format("%u+%u", job_ptr->het_job_id,
				  job_ptr->het_job_offset);
	if (job_ptr->array_task_id != NO_VAL)
		return cop_format("%u_%u", job_ptr->array_job_id,
				  job_ptr->array_task_id);
	if (!array || !array->task_id_bitmap)
		return cop_format("%u", job_ptr->job_id);
	bit_fmt(tasks, sizeof(tasks), array->task_id_bitmap);
	return cop_format("%u_[%s%s]", job_ptr->array_job_id, tasks,
			  strlen(tasks) + 1 == sizeof(tasks) ? "..." : "");
}

/* A task that still waits has no record but its array's. RET a new string */
static char *_name(const cop_job_name_t *asked, const job_record_t *job_ptr)
{
	if (!asked->mark)
		return host_job_name(job_ptr);
	return cop_format("%u%c%u", asked->id, asked->mark, asked->index);
}

/* Of Coppice's own reasons only the word, as the rest follows in full. */
static void _write_reason(const job_record_t *job_ptr, json_object *entry)
{
	const char *text = job_ptr->state_desc;

	if (!IS_JOB_PENDING(job_ptr) || job_ptr->state_reason == WAIT_NO_REASON)
		return;
	if (text && job_ptr->state_reason == WAIT_BURST_BUFFER_RESOURCE)
		cop_json_take(
			entry, "reason",
			cop_format("%.*s", (int) strcspn(text, ":"), text));
	else
		cop_json_text(
			entry, "reason",
			text ? text :
			       job_state_reason_string(job_ptr->state_reason));
}

static const char *_grounds_text(const char *grounds)
{
	static const char *const texts[][2] = {
		{ "guarantee",
		  "that job fitted a guarantee, and this one's queue was borrowing" },
		{ "own-nodes", "this job ran on that queue's own nodes" },
		{ "express", "that job's queue is express" },
		{ "balance", "this job's queue was above its target" },
		{ "soft-limit", "this job's owner was over a soft limit" },
		{ "idle", "this job was idle, and that job lacked room" },
		{ "own-borrowing",
		  "that job is of the class guaranteed, and this one borrowed for the same queue" },
		{ "user-share",
		  "this job's user was above an equal part of the queue, and that job's within it" },
		{ "priority",
		  "that job's queue has a higher Priority in the same team" },
	};

	for (size_t i = 0; i < COP_COUNT(texts); i++)
		if (!strcmp(grounds, texts[i][0]))
			return texts[i][1];
	return grounds;
}

/* Adds the fields that name the claimant. RET a new string that names it */
static char *_claimant(const lookup_t *search, const host_preemption_t *last,
		       json_object *to)
{
	job_record_t *job_ptr = find_job_record(last->claimant);

	if (!last->claimant || (job_ptr ? !_may_see(search, job_ptr) :
					  search->hidden & PRIVATE_DATA_JOBS))
		return cop_strdup("another job");
	cop_json_number(to, "for", last->claimant);
	cop_json_text(to, "queue", last->queue);
	return cop_format(
		"job %u%s%s in queue %s", last->claimant, job_ptr ? " of " : "",
		job_ptr ? host_user_name(job_ptr->user_id) : "", last->queue);
}

/* Each preemption costs the job one checkpoint's time at most. */
static int64_t _seconds_lost(const job_record_t *job_ptr,
			     const host_preemption_t *last)
{
	int64_t most = (int64_t) cop_comment_checkpoint(job_ptr->comment) *
		       host_comment_preemptions(job_ptr->admin_comment);

	return most ? MIN(most, last->ran) : last->ran;
}

static void _write_preemption(const lookup_t *search,
			      const job_record_t *job_ptr, json_object *entry)
{
	host_preemption_t last;
	json_object *to;
	char *claimant;
	int64_t lost;

	if (!host_comment_preemption(job_ptr->admin_comment, &last))
		return;
	lost = _seconds_lost(job_ptr, &last);
	to = cop_json_object(entry, "preempted");
	claimant = _claimant(search, &last, to);
	cop_json_text(to, "grounds", last.grounds);
	cop_json_text(to, "at", last.at);
	cop_json_number(to, "ran", last.ran);
	cop_json_number(to, "lost", lost);
	cop_json_take(to, "text",
		      cop_format("at %s for %s: %s. Run time lost in all: %s%s",
				 last.at, claimant, _grounds_text(last.grounds),
				 lost < last.ran ? "at most " : "",
				 cop_format_duration(lost).text));
	free(claimant);
}

/* The rule is found anew, so there is none if the policy has changed. */
static void _write_queue(const job_record_t *job_ptr, const cop_job_t *job,
			 json_object *entry)
{
	char *name = host_comment_queue(job_ptr->admin_comment);
	const cop_queue_t *queue = job ? job->parts->home->queue : NULL;
	cop_routing_t routing;

	if (!queue && name && host.ledger)
		queue = cop_queue_find(host.ledger, name);
	cop_json_take(entry, "queue", name);
	if (queue && queue->parent &&
	    host_submission_rule(job_ptr, queue, &routing))
		cop_why_routing(host.ledger, &routing, entry);
}

static void _add_constraint(json_object *array, const char *option,
			    const char *value)
{
	if (value && *value)
		cop_json_take(
			array, NULL,
			cop_format("%s=%.*s%s", option, MAX_CONSTRAINT, value,
				   strlen(value) > MAX_CONSTRAINT ? "..." :
								    ""));
}

static int _add_gres_type(void *x, void *array)
{
	const gres_state_t *gres = x;
	const gres_job_state_t *state = gres->gres_data;
	char *typed;

	if (!state->type_name)
		return 0;
	typed = cop_format("%s:%s", gres->gres_name, state->type_name);
	_add_constraint(array, "--gres", typed);
	free(typed);
	return 0;
}

/* What keeps a waiting job off some nodes, and so narrows its claim too */
static void _write_constraints(const job_record_t *job_ptr,
			       const cop_job_t *job, json_object *entry)
{
	const job_details_t *details = job_ptr->details;
	json_object *array = cop_json_array(entry, "constraints");

	_add_constraint(array, "--constraint", details->features);
	_add_constraint(array, "--nodelist", details->req_nodes);
	_add_constraint(array, "--exclude", details->exc_nodes);
	if (job_ptr->gres_list_req)
		list_for_each_ro(job_ptr->gres_list_req, _add_gres_type, array);
	if (job_ptr->req_switch)
		cop_json_take(array, NULL,
			      cop_format("--switches=%u", job_ptr->req_switch));
	if (details->contiguous)
		cop_json_text(array, NULL, "--contiguous");
	_add_constraint(array, "Nodes", cop_node_rules_text(host.sched, job));
}

/* What only routing the job anew can tell */
static void _write_origins(const job_record_t *job_ptr, const cop_job_t *job,
			   json_object *entry)
{
	host_submission_t submission;

	if (!host_submission_of_record(&submission, job_ptr))
		return;
	cop_safety_write_origins(host.ledger, job, &submission.core, entry);
	cop_why_barred(host.sched->router, job, &submission.core, entry);
	host_submission_free(&submission);
}

static void _write_record(const lookup_t *search, job_record_t *job_ptr,
			  json_object *entry)
{
	cop_job_t *job =
		host.ledger ? cop_job_find(host.ledger, job_ptr->job_id) : NULL;
	uint16_t hides_shares = HOST_PRIVATE_POOLS;

	if (job_ptr->user_id != search->uid)
		hides_shares |= PRIVATE_DATA_USAGE;
	cop_json_take(entry, "job", _name(search->name, job_ptr));
	cop_json_number(entry, "id", job_ptr->job_id);
	cop_json_text(entry, "user", host_user_name(job_ptr->user_id));
	cop_json_text(entry, "state", job_state_string(job_ptr->job_state));
	_write_reason(job_ptr, entry);
	_write_queue(job_ptr, job, entry);
	if (job && job->state == COP_WAITING)
		_write_constraints(job_ptr, job, entry);
	if (job) {
		cop_why_job(host.sched->order, job,
			    !(search->hidden & hides_shares), host.reclaiming,
			    entry);
		_write_origins(job_ptr, job, entry);
	}
	_write_preemption(search, job_ptr, entry);
}

static void _write_records(const lookup_t *search, const cop_vec_t *records,
			   json_object *array)
{
	COP_EACH (job_record_t, job_ptr, records)
		if (cop_json_count(array) < MAX_RECORDS)
			_write_record(search, job_ptr,
				      cop_json_object(array, NULL));
}

/* A job that may not be seen gets the same answer as one that is not there. */
extern int host_explain(const cop_job_name_t *name, uid_t uid,
			json_object *document, cop_error_t *err)
{
	lookup_t search = { name, uid, .hidden = host_private_data(uid) };
	json_object *jobs;

	_find(&search);
	if (!search.count)
		return cop_error_set(
			err,
			"slurmctld has no such job%s; it forgets a job MinJobAge after its end",
			search.hidden & PRIVATE_DATA_JOBS ?
				" that you may see" :
				"");
	jobs = cop_json_array(document, "jobs");
	_write_records(&search, &search.waiting, jobs);
	_write_records(&search, &search.others, jobs);
	cop_json_number(document, "more", search.count - cop_json_count(jobs));
	cop_vec_free(&search.waiting, NULL);
	cop_vec_free(&search.others, NULL);
	return 0;
}
