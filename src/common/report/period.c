/* period.c - the answer to coppice report */
#include "src/common/report/period.h"

#include <stdlib.h>

#include "src/common/report/run.h"
#include "src/common/util/memory.h"

struct cop_period_request {
	cop_question_t question;
	bool partial; /* for privacy: only the visible queues are shown */
	cop_map_t visible;
	bool queue_is_declared; /* that of the question */
};

static void _list_visible(const cop_view_t *view, const cop_queue_t *queue,
			  cop_period_request_t *request)
{
	if (cop_queue_holds_jobs(queue))
		COP_EACH (const cop_share_t, share, &queue->shares)
			if (cop_view_has_use(view, share))
				cop_map_set_name(&request->visible, queue->name,
						 request);
	COP_EACH (const cop_queue_t, child, &queue->children)
		_list_visible(view, child, request);
}

static void _write_notes(const cop_period_request_t *request,
			 const cop_summary_t *summary, int missing_days,
			 json_object *notes)
{
	const cop_question_t *asked = &request->question;
	const cop_scope_t *scope = &summary->scope;

	if (request->partial)
		cop_json_text(
			notes, NULL,
			"PrivateData shows you only the queues where you have jobs now.");
	if (scope->start == scope->end)
		cop_json_text(notes, NULL,
			      "Coppice has no totals for this period.");
	else if (scope->start > asked->start)
		cop_json_text(
			notes, NULL,
			"The period starts later than you asked, as that is where its totals begin.");
	if (scope->start < scope->end &&
	    (scope->start < asked->start || scope->end > asked->end))
		cop_json_text(
			notes, NULL,
			"Totals are kept by the hour, so the period is widened to whole hours.");
	if (missing_days)
		cop_json_take(
			notes, NULL,
			cop_format(
				"There are no totals for %d of the days: Coppice was not running, or their files were damaged.",
				missing_days));
}

/* With no totals there is nothing to narrow the period to. */
static void _write_asked_period(const cop_question_t *asked, time_t counted,
				json_object *run)
{
	bool is_open = asked->end == COP_QUESTION_MAX_NUMBER;

	cop_json_number(run, "start", asked->start);
	cop_json_number(run, "end",
			is_open ? COP_MAX(counted, asked->start) : asked->end);
}

static void _write_result(const cop_period_request_t *request,
			  const cop_summary_t *summary, int missing_days,
			  json_object *result)
{
	json_object *run;

	cop_json_text(result, "kind", "report");
	cop_json_bool(result, "partial", request->partial);
	_write_notes(request, summary, missing_days,
		     cop_json_array(result, "notes"));
	run = cop_json_object(cop_json_array(result, "runs"), NULL);
	cop_json_text(run, "policy", "recorded");
	cop_json_bool(run, "recorded", true);
	cop_run_write_packed(summary, run);
	if (summary->scope.start == summary->scope.end)
		_write_asked_period(&request->question, summary->scope.end,
				    run);
}

extern cop_period_request_t *
cop_period_request_create(const cop_ledger_t *ledger,
			  const cop_viewer_t *viewer,
			  const cop_question_t *question, cop_error_t *err)
{
	cop_period_request_t *request;
	const cop_queue_t *queue;
	cop_view_t view;

	if (cop_viewer_check(viewer, err) < 0)
		return NULL;
	request = cop_calloc(1, sizeof(*request));
	request->question = *question;
	request->partial = viewer->owns;
	if (!ledger)
		return request;
	queue = cop_queue_find(ledger, question->queue);
	request->queue_is_declared = queue && !queue->automatic;
	if (!cop_view_open(&view, ledger, viewer, &(cop_filter_t){ 0 }, NULL) &&
	    request->partial)
		_list_visible(&view, ledger->root, request);
	cop_view_close(&view);
	return request;
}

extern void cop_period_request_destroy(cop_period_request_t *request)
{
	cop_map_free(&request->visible, NULL);
	free(request);
}

extern json_object *cop_period_report(cop_store_t *store,
				      const cop_period_request_t *request,
				      bool (*go_on)(void))
{
	const cop_question_t *question = &request->question;
	cop_scope_t scope = {
		.start = question->start,
		.end = question->end,
		.queue = *question->queue ? question->queue : NULL,
		.visible = request->partial ? &request->visible : NULL,
		.series = question->series,
		.most_queues = question->series ? COP_PERIOD_MAX_PLOTTED :
						  COP_PERIOD_MAX_QUEUES,
	};
	int missing_days;
	cop_summary_t *summary =
		cop_store_sum_up(store, &scope, go_on, &missing_days);
	json_object *result = summary ? cop_json_document() : NULL;

	if (!summary)
		return NULL;
	if (summary->overflows)
		cop_json_take(
			result, "error",
			cop_format(
				"a %s has room for %zu queues; choose fewer with -q, or a shorter period",
				scope.series ? "page" : "report",
				scope.most_queues));
	else if (scope.queue && !request->queue_is_declared &&
		 !summary->queues.count)
		cop_json_take(result, "error",
			      cop_format("there is no queue %s in this period",
					 scope.queue));
	else
		_write_result(request, summary, missing_days, result);
	cop_summary_destroy(summary);
	return result;
}
