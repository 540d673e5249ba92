/* jobs.c - count the jobs of each queue; list claims and running jobs */
#include <stdlib.h>
#include <string.h>

#include "src/common/limits/reason.h"
#include "src/common/order/order.h"
#include "src/common/order/wait.h"
#include "src/common/report/rows.h"
#include "src/common/report/why.h"
#include "src/common/util/memory.h"

/* Listed; all are counted. */
#define MAX_CLAIMS 200
#define MAX_RUNNING 200

enum {
	RECLAIMING = COP_REASONS - 3,
	RESOURCES,
	NOT_READY
};

const char *const cop_reasons[COP_REASONS] = {
	"QueueUserLimit",
	"QueueGroupLimit",
	"QueueAccountLimit",
	"QueueLimit",
	"QueueMaxCapacity",
	"QueueGuarantee",
	"QueueWindow",
	"QueueDown",
	[RECLAIMING] = COP_REASON_RECLAIMING,
	[RESOURCES] = "Resources",
	[NOT_READY] = "NotReady",
};

/* The last ranking saves a check of the limits for most jobs. */
static bool _was_blocked(const cop_order_t *order, const cop_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++)
		if (cop_order_rank(order, job, &job->parts[i])->tier !=
			    COP_TIER_BLOCKED &&
		    !job->parts[i].kept_off_by)
			return false;
	return true;
}

static bool _is_stuck(const cop_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++)
		if (!cop_job_is_stuck(job, &job->parts[i]))
			return false;
	return true;
}

static int _reason(const cop_order_t *order, cop_job_t *job, bool preempts)
{
	cop_verdict_t verdict = { 0 };
	const char *word;
	cop_wait_t wait;

	if (job->requeue_wait)
		return NOT_READY;
	if (_was_blocked(order, job))
		verdict = *cop_wait_of_job(order, job, &wait);
	if (preempts && cop_job_is_reclaiming(order, job, &verdict))
		return RECLAIMING;
	word = cop_wait_word(&verdict);
	for (int reason = 0; word && reason < RECLAIMING; reason++)
		if (!strcmp(word, cop_reasons[reason]))
			return reason;
	return _is_stuck(job) ? NOT_READY : RESOURCES;
}

/* A job that waits in several pools is counted in the first. */
static cop_queue_row_t *_row(const cop_map_t *rows, const cop_job_t *job)
{
	return cop_map_get(rows, &job->parts->home->share, sizeof(void *));
}

static void _count_waiting(const cop_order_t *order, cop_job_t *job,
			   bool preempts, cop_queue_row_t *row)
{
	uint32_t ready = COP_MIN(job->ready, job->tasks);
	int reason = ready ? _reason(order, job, preempts) : NOT_READY;
	int64_t waited = cop_job_is_owed(order, job) ?
				 order->ledger->now - job->claimant->since :
				 0;

	for (; row; row = row->parent) {
		row->waiting[reason] += ready;
		row->waiting[NOT_READY] += job->tasks - ready;
		row->claims += cop_job_claims(job);
		row->longest_claim = COP_MAX(row->longest_claim, waited);
	}
}

extern void cop_jobs_count(const cop_order_t *order, bool preempts,
			   const cop_map_t *rows)
{
	COP_EACH (const cop_job_t, job, &order->ledger->running)
		for (cop_queue_row_t *row = _row(rows, job); row;
		     row = row->parent)
			row->running[job->standing]++;
	COP_EACH (cop_job_t, job, &order->ledger->waiting)
		if (job->id)
			_count_waiting(order, job, preempts, _row(rows, job));
}

static void _list_claim(const cop_ledger_t *ledger, const cop_job_t *job,
			json_object *array)
{
	const cop_claim_t *claim = job->claimant->claims;
	const cop_queue_assoc_t *assoc =
		(claim ? claim->job_part : job->parts)->assoc;
	json_object *entry = cop_json_object(array, NULL);

	cop_json_number(entry, "job", job->id);
	cop_json_text(entry, "user", assoc->names[COP_USER]);
	cop_json_text(entry, "queue", assoc->queue->name);
	cop_json_text(entry, "pool", assoc->share->pool->name);
	cop_why_claim(ledger, job, entry);
}

/* Claims in progress come first. */
extern json_object *cop_claims_list(const cop_order_t *order,
				    const cop_view_t *view)
{
	const cop_ledger_t *ledger = order->ledger;
	json_object *array = json_object_new_array();

	if (!array)
		abort();
	COP_EACH (const cop_claim_t, claim, &ledger->claims)
		if (cop_json_count(array) < MAX_CLAIMS &&
		    claim == claim->job->claimant->claims &&
		    cop_view_has_job(view, claim->job))
			_list_claim(ledger, claim->job, array);
	COP_EACH (const cop_job_t, job, &ledger->waiting)
		if (cop_job_is_owed(order, job) && !cop_job_claims(job) &&
		    cop_json_count(array) < MAX_CLAIMS &&
		    cop_view_has_job(view, job))
			_list_claim(ledger, job, array);
	return array;
}

static int _compare_ids(const void *a, const void *b)
{
	uint32_t x = (*(cop_job_t *const *) a)->id;
	uint32_t y = (*(cop_job_t *const *) b)->id;

	return (x > y) - (x < y);
}

static void _list_running(const cop_job_t *job, json_object *array)
{
	const cop_queue_assoc_t *assoc = job->parts->assoc;
	json_object *entry = cop_json_object(array, NULL);

	cop_json_number(entry, "job", job->id);
	cop_json_text(entry, "user", assoc->names[COP_USER]);
	cop_json_text(entry, "queue", assoc->queue->name);
	cop_json_text(entry, "pool", assoc->share->pool->name);
	cop_json_text(entry, "class", cop_class_word(job->parts->job_class));
	cop_json_text(entry, "standing", cop_standing_word(job->standing));
	if (job->state == COP_SUSPENDED)
		cop_json_bool(entry, "suspended", true);
}

extern void cop_running_take(cop_status_t *status, const cop_ledger_t *ledger,
			     const cop_view_t *view)
{
	cop_vec_t jobs = { 0 };

	if (!(status->running = json_object_new_array()))
		abort();
	COP_EACH (const cop_job_t, job, &ledger->running) {
		if (!cop_view_has_job(view, job))
			continue;
		if (jobs.count < MAX_RUNNING)
			cop_vec_add(&jobs, job);
		else
			status->more_running++;
	}
	cop_vec_sort(&jobs, _compare_ids);
	COP_EACH (const cop_job_t, job, &jobs)
		_list_running(job, status->running);
	cop_vec_free(&jobs, NULL);
}
