/* answer.c - what slurmctld tells the command */
#include "src/plugins/host/command/answer.h"

#include "src/plugins/host/command/explain.h"
#include "src/plugins/host/command/privacy.h"
#include "src/plugins/host/command/reroute.h"
#include "src/plugins/host/plan/plan.h"
#include "src/plugins/host/sync/refresh.h"
#include "src/plugins/host/sync/sync.h"
#include "src/plugins/host/totals/keeper.h"
#include "src/plugins/host/totals/totals.h"

#define REFRESH_PART 0.05 /* of the time, however often the command asks */
#define MAX_ERRORS 20 /* listed; all are counted */

static void _catch_up(void)
{
	if (host_refresh_within(REFRESH_PART))
		return;
	host_settle_submitted();
	cop_order_rank_pending(host.sched->order);
}

static const char *_source(void)
{
	if (!host.policy)
		return "none";
	return host.errors.count ? "saved" : "file";
}

/* Errors quote the file, which names users and accounts. */
static void _write_policy(uid_t uid, json_object *to)
{
	size_t shown = host_private_data(uid) ? 0 : MAX_ERRORS;
	json_object *errors;

	cop_json_text(to, "source", _source());
	cop_json_text(to, "path", host.path);
	cop_json_number(to, "error_count", host.errors.count);
	errors = cop_json_array(to, "errors");
	for (size_t i = 0; i < MIN(shown, host.errors.count); i++)
		cop_json_text(errors, NULL, host.errors.items[i]);
}

static void _write_time_spent(json_object *to)
{
	static const char *const tasks[HOST_TIMES] = {
		[HOST_TIME_SUBMIT] = "submit",
		[HOST_TIME_GATE] = "gate",
		[HOST_TIME_ORDER] = "order",
		[HOST_TIME_REFRESH] = "refresh",
		[HOST_TIME_RECLAIM] = "reclaim",
		[HOST_TIME_ANSWER] = "answer",
	};

	for (int task = 0; task < HOST_TIMES; task++)
		cop_json_number(to, tasks[task], host.seconds[task]);
}

static void _write_state(uid_t uid, json_object *document)
{
	cop_json_number(document, "time", time(NULL));
	cop_json_bool(document, "preemption", host.reclaiming);
	_write_policy(uid, cop_json_object(document, "policy"));
	_write_time_spent(cop_json_object(document, "plugin_seconds"));
	cop_json_number(document, "longest_lock_hold", host.longest_hold);
	host_plan_write_counts(cop_json_object(document, "planner"));
	cop_json_bool(document, "totals_unsaved", host_keeper_is_failing());
	if (host.ledger)
		return;
	cop_json_text(document, "mode", "Off");
	cop_json_bool(document, "partial", false);
	cop_json_array(document, "pools");
	cop_json_array(document, "limits");
	cop_json_array(document, "claims");
	cop_json_array(document, "running");
}

static bool _owns(void *uid, uint32_t id)
{
	const job_record_t *job_ptr = find_job_record(id);

	return job_ptr && job_ptr->user_id == *(uid_t *) uid;
}

static const char *_or_null(const char *text)
{
	return *text ? text : NULL;
}

/* Borrows uid. */
static cop_viewer_t _viewer(uid_t *uid)
{
	uint16_t hidden = host_private_data(*uid);
	cop_viewer_t viewer = { .arg = uid,
				.no_pools = hidden & HOST_PRIVATE_POOLS };

	if (hidden & (PRIVATE_DATA_JOBS | PRIVATE_DATA_USAGE))
		viewer.owns = _owns;
	return viewer;
}

static int _prepare_report(const cop_question_t *question, uid_t uid,
			   host_answer_t *answer, cop_error_t *err)
{
	cop_viewer_t viewer = _viewer(&uid);

	answer->report =
		cop_period_request_create(host.ledger, &viewer, question, err);
	if (!answer->report)
		return -1;
	json_object_put(answer->document);
	answer->document = NULL;
	host_totals_hand_over(false);
	return 0;
}

static int _take_status(const cop_question_t *question, uid_t uid,
			host_answer_t *answer, cop_error_t *err)
{
	cop_viewer_t viewer = _viewer(&uid);
	cop_filter_t filter = { _or_null(question->queue),
				_or_null(question->partition),
				_or_null(question->user) };

	if (host.ledger &&
	    !(answer->status = cop_status_take(host.sched->order, &viewer,
					       &filter, host.reclaiming, err)))
		return -1;
	_write_state(uid, answer->document);
	return 0;
}

extern host_answer_t host_answer_begin(const cop_ticket_t *ticket)
{
	const cop_question_t *question = &ticket->question;
	host_answer_t answer = { .document = cop_json_document() };
	cop_error_t err;
	double started;
	int result;

	if (host.ledger)
		_catch_up();
	started = host_clock();
	if (question->kind == COP_ASK_WHY)
		result = host_explain(&question->job, ticket->uid,
				      answer.document, &err);
	else if (question->kind == COP_ASK_REROUTE)
		result = host_reroute(question, ticket->uid, answer.document,
				      &err);
	else if (question->kind == COP_ASK_REPORT)
		result = _prepare_report(question, ticket->uid, &answer, &err);
	else
		result = _take_status(question, ticket->uid, &answer, &err);
	if (result < 0)
		cop_json_text(answer.document, "error", err.text);
	host_spend(HOST_TIME_ANSWER, started);
	return answer;
}

extern char *host_answer_finish(host_answer_t *answer)
{
	char *text;

	if (answer->status)
		cop_status_write_live(answer->status, answer->document);
	text = xstrdup(cop_json_write(answer->document));
	cop_status_destroy(answer->status);
	json_object_put(answer->document);
	return text;
}
