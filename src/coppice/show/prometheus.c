/* prometheus.c - a status in Prometheus's text form */
#include "src/coppice/show/prometheus.h"

#include <string.h>

#include "src/common/report/status.h"
#include "src/common/totals/grounds.h"
#include "src/common/util/memory.h"

#define BYTES_IN_MB 1048576.0
#define MAX_LABELS 6

typedef struct metric metric_t;

/* The labels so far: name, value, name, value */
typedef struct {
	FILE *out;
	const metric_t *metric;
	const char *labels[2 * MAX_LABELS];
	int count;
	json_object *pool;
	cop_map_t queues; /* of the pool, by name */
} metric_writer_t;

struct metric {
	enum {
		OF_STATUS,
		OF_POOL,
		OF_QUEUE
	} subject;
	void (*write)(metric_writer_t *writer, json_object *subject);
	const char *key, *inner; /* where in the subject the value is */
	const char *type, *name, *help;
};

static void _push(metric_writer_t *writer, const char *name, const char *value)
{
	writer->labels[writer->count++] = name;
	writer->labels[writer->count++] = value;
}

static void _pop(metric_writer_t *writer, int labels)
{
	writer->count -= 2 * labels;
}

/* Text in a status is printable, so a label has no line feed to escape. */
static void _sample(const metric_writer_t *writer, const char *suffix,
		    double value)
{
	FILE *out = writer->out;

	fprintf(out, "coppice_%s%s", writer->metric->name, suffix);
	for (int i = 0; i < writer->count; i += 2) {
		fprintf(out, "%c%s=\"", i ? ',' : '{', writer->labels[i]);
		for (const char *at = writer->labels[i + 1]; *at; at++) {
			if (*at == '"' || *at == '\\')
				putc('\\', out);
			putc(*at, out);
		}
		putc('"', out);
	}
	fprintf(out, "%s %.15g\n", writer->count ? "}" : "", value);
}

static void _sample_by(metric_writer_t *writer, const char *label,
		       const char *name, double value)
{
	_push(writer, label, name);
	_sample(writer, "", value);
	_pop(writer, 1);
}

static void _sample_amounts(metric_writer_t *writer, json_object *amounts)
{
	COP_JSON_EACH_KEY (resource, amounts)
		_sample_by(writer, "resource", resource,
			   cop_json_get_number(amounts, resource) *
				   (strcmp(resource, "mem") ? 1 : BYTES_IN_MB));
}

static void _amounts(metric_writer_t *writer, json_object *subject)
{
	_sample_amounts(writer, cop_json_get(subject, writer->metric->key));
}

static void _use_by_standing(metric_writer_t *writer, json_object *queue)
{
	json_object *use = cop_json_get(queue, "standing");

	COP_JSON_EACH_KEY (standing, use) {
		_push(writer, "standing", standing);
		_sample_amounts(writer, cop_json_get(use, standing));
		_pop(writer, 1);
	}
}

static void _use_by_user(metric_writer_t *writer, json_object *queue)
{
	COP_JSON_EACH (user, cop_json_get(queue, "users")) {
		_push(writer, "user", cop_json_get_text(user, "name"));
		_sample_amounts(writer, cop_json_get(user, "used"));
		_pop(writer, 1);
	}
}

static void _ratios(metric_writer_t *writer, json_object *queue,
		    json_object *whole)
{
	json_object *amounts = cop_json_get(queue, writer->metric->key);

	COP_JSON_EACH_KEY (resource, amounts) {
		double all = cop_json_get_number(whole, resource);
		double part = cop_json_get_number(amounts, resource);

		_sample_by(writer, "resource", resource,
			   all > 0 ? part / all : 0);
	}
}

static void _of_pool(metric_writer_t *writer, json_object *queue)
{
	_ratios(writer, queue, cop_json_get(writer->pool, "total"));
}

static void _of_parent(metric_writer_t *writer, json_object *queue)
{
	json_object *parent = cop_map_get_name(
		&writer->queues, cop_json_get_text(queue, "parent"));

	if (parent)
		_ratios(writer, queue,
			cop_json_get(parent, writer->metric->key));
	else
		_of_pool(writer, queue);
}

static void _number(metric_writer_t *writer, json_object *subject)
{
	json_object *value = cop_json_get(subject, writer->metric->key);

	if (writer->metric->inner)
		value = cop_json_get(value, writer->metric->inner);
	if (value)
		_sample(writer, "", json_object_get_double(value));
}

static void _info(metric_writer_t *writer, json_object *queue)
{
	static const char *const keys[] = { "leaf", "protected", "state" };

	_push(writer, "parent", cop_json_get_text(queue, "parent"));
	for (size_t i = 0; i < COP_COUNT(keys); i++)
		_push(writer, keys[i],
		      json_object_get_string(cop_json_get(queue, keys[i])));
	_sample(writer, "", 1);
	_pop(writer, 1 + COP_COUNT(keys));
}

/* Write zeros too, so that a series does not come and go. */
static void _waiting(metric_writer_t *writer, json_object *queue)
{
	json_object *jobs = cop_json_get(queue, "jobs");

	for (int i = 0; jobs && i < COP_REASONS; i++)
		_sample_by(
			writer, "reason", cop_reasons[i],
			cop_json_get_amount(jobs, "waiting", cop_reasons[i]));
}

static void _by_grounds(metric_writer_t *writer, json_object *queue)
{
	json_object *history = cop_json_get(queue, "history");

	for (int i = 0; history && i < COP_COUNTED_GROUNDS; i++)
		_sample_by(writer, "grounds", cop_counted_grounds[i],
			   cop_json_get_amount(history, "grounds",
					       cop_counted_grounds[i]));
}

static void _time_to_reclaim(metric_writer_t *writer, json_object *queue)
{
	json_object *history = cop_json_get(queue, "history");

	if (!history)
		return;
	_sample(writer, "_sum", cop_json_get_number(history, "claims_waited"));
	_sample(writer, "_count",
		cop_json_get_number(history, "claims_served"));
}

static void _policy(metric_writer_t *writer, json_object *status)
{
	_push(writer, "mode", cop_json_get_text(status, "mode"));
	_sample_by(writer, "source",
		   cop_json_get_text(cop_json_get(status, "policy"), "source"),
		   1);
	_pop(writer, 1);
}

static void _sample_each(metric_writer_t *writer, const char *label,
			 json_object *numbers)
{
	COP_JSON_EACH_KEY (key, numbers)
		_sample_by(writer, label, key,
			   cop_json_get_number(numbers, key));
}

static void _jobs_by_standing(metric_writer_t *writer, json_object *queue)
{
	_sample_each(writer, "standing",
		     cop_json_get(cop_json_get(queue, "jobs"), "standing"));
}

static void _factors(metric_writer_t *writer, json_object *queue)
{
	_sample_each(writer, "resource", cop_json_get(queue, "weight_factor"));
}

static void _charge(metric_writer_t *writer, json_object *pool)
{
	_sample_by(writer, "charge", cop_json_get_text(pool, "charge"), 1);
}

static void _window(metric_writer_t *writer, json_object *queue)
{
	json_object *window = cop_json_get(queue, "share_window");

	if (window)
		_sample_by(writer, "when", cop_json_get_text(window, "when"),
			   1);
}

static void _by_task(metric_writer_t *writer, json_object *status)
{
	_sample_each(writer, "task", cop_json_get(status, "plugin_seconds"));
}

static void _by_answer(metric_writer_t *writer, json_object *status)
{
	_sample_each(writer, "answer",
		     cop_json_get(cop_json_get(status, "planner"), "answers"));
}

static void _by_fallback(metric_writer_t *writer, json_object *status)
{
	_sample_each(
		writer, "reason",
		cop_json_get(cop_json_get(status, "planner"), "fallbacks"));
}

static const metric_t metrics[] = {
	{ OF_STATUS, _policy, NULL, NULL, "gauge", "policy_info",
	  "The Mode, and whether the policy is the file, a saved copy or none." },
	{ OF_STATUS, _number, "policy", "error_count", "gauge", "policy_errors",
	  "Mistakes that keep coppice.conf from loading." },
	{ OF_STATUS, _number, "preemption", NULL, "gauge", "preemption_enabled",
	  "1 if Coppice really preempts jobs." },
	{ OF_STATUS, _number, "totals_unsaved", NULL, "gauge", "totals_unsaved",
	  "1 while the totals cannot be written to StateSaveLocation." },
	{ OF_STATUS, _number, "time", NULL, "gauge", "status_timestamp_seconds",
	  "When slurmctld gave these figures." },
	{ OF_STATUS, _by_task, NULL, NULL, "counter", "plugin_seconds_total",
	  "Time that slurmctld spent in the plugins." },
	{ OF_STATUS, _number, "longest_lock_hold", NULL, "gauge",
	  "longest_lock_hold_seconds",
	  "The longest that the plugins have held slurmctld's job lock." },
	{ OF_STATUS, _by_answer, NULL, NULL, "counter", "planner_answers_total",
	  "Questions for the node selector, by how they were answered." },
	{ OF_STATUS, _by_fallback, NULL, NULL, "counter",
	  "planner_fallbacks_total",
	  "Questions that the planner left to select/cons_tres, by reason." },
	{ OF_STATUS, _number, "planner", "differences", "counter",
	  "planner_differences_total",
	  "Wrong answers of the planner that CheckCoppicePlanner has found." },
	{ OF_POOL, _charge, NULL, NULL, "gauge", "pool_info",
	  "How the pool charges jobs to its shares." },
	{ OF_POOL, _amounts, "total", NULL, "gauge", "pool_size",
	  "What the pool has to share; mem in bytes." },
	{ OF_POOL, _amounts, "used", NULL, "gauge", "pool_used",
	  "What the pool's jobs hold, apart from idle ones." },
	{ OF_POOL, _amounts, "idle_used", NULL, "gauge", "pool_idle_used",
	  "What the pool's jobs of the class idle hold." },
	{ OF_POOL, _amounts, "used_outside", NULL, "gauge", "pool_used_outside",
	  "What the pool's jobs hold of nodes that its size leaves out." },
	{ OF_QUEUE, _info, NULL, NULL, "gauge", "queue_info",
	  "The queue's place in the tree, its protection and its state." },
	{ OF_QUEUE, _amounts, "guaranteed", NULL, "gauge", "queue_guaranteed",
	  "The queue's guarantee; mem in bytes." },
	{ OF_QUEUE, _of_parent, "guaranteed", NULL, "gauge",
	  "queue_guaranteed_parent_ratio",
	  "The guarantee as a part of the parent's." },
	{ OF_QUEUE, _of_pool, "guaranteed", NULL, "gauge",
	  "queue_guaranteed_pool_ratio",
	  "The guarantee as a part of the pool." },
	{ OF_QUEUE, _amounts, "max", NULL, "gauge", "queue_max",
	  "The queue's ceiling." },
	{ OF_QUEUE, _of_parent, "max", NULL, "gauge", "queue_max_parent_ratio",
	  "The ceiling as a part of the parent's." },
	{ OF_QUEUE, _of_pool, "max", NULL, "gauge", "queue_max_pool_ratio",
	  "The ceiling as a part of the pool." },
	{ OF_QUEUE, _amounts, "used", NULL, "gauge", "queue_used",
	  "What the queue's jobs hold of the pool." },
	{ OF_QUEUE, _amounts, "borrowed", NULL, "gauge", "queue_borrowed",
	  "The part of the queue's use that is above the guarantee." },
	{ OF_QUEUE, _amounts, "recent_borrowing", NULL, "gauge",
	  "queue_recent_borrowing",
	  "Resource hours that the queue borrowed, faded by UsageHalfLife." },
	{ OF_QUEUE, _factors, NULL, NULL, "gauge", "queue_weight_factor",
	  "What that borrowing leaves of the queue's weight in the surplus." },
	{ OF_QUEUE, _window, NULL, NULL, "gauge", "queue_share_window_info",
	  "The When of the queue's Share line that is in force." },
	{ OF_QUEUE, _use_by_standing, NULL, NULL, "gauge",
	  "queue_standing_used", "What the queue's jobs hold, by standing." },
	{ OF_QUEUE, _use_by_user, NULL, NULL, "gauge", "queue_user_used",
	  "What each user with work holds of a queue with UserShare." },
	{ OF_QUEUE, _amounts, "user_part", NULL, "gauge", "queue_user_part",
	  "One user's equal part of a queue with UserShare." },
	{ OF_QUEUE, _amounts, "guest_used", NULL, "gauge", "queue_guest_used",
	  "What the queue's jobs hold of other queues' OwnNodes." },
	{ OF_QUEUE, _amounts, "pending", NULL, "gauge", "queue_pending",
	  "What waiting jobs that could run ask for." },
	{ OF_QUEUE, _amounts, "target", NULL, "gauge", "queue_target",
	  "The queue's fair part of the pool at the present demand." },
	{ OF_QUEUE, _amounts, "reclaim", NULL, "gauge", "queue_reclaim",
	  "What one round would take from the queue." },
	{ OF_QUEUE, _amounts, "own_total", NULL, "gauge", "queue_own_size",
	  "What the queue's OwnNodes have." },
	{ OF_QUEUE, _amounts, "own_used", NULL, "gauge", "queue_own_used",
	  "What the queue's jobs hold of its OwnNodes." },
	{ OF_QUEUE, _number, "jobs", "running", "gauge", "queue_running_jobs",
	  "Jobs that run or are suspended." },
	{ OF_QUEUE, _jobs_by_standing, NULL, NULL, "gauge",
	  "queue_standing_jobs",
	  "Jobs that run or are suspended, by standing." },
	{ OF_QUEUE, _waiting, NULL, NULL, "gauge", "queue_waiting_jobs",
	  "Jobs and array tasks that wait, by reason." },
	{ OF_QUEUE, _number, "jobs", "claims", "gauge", "queue_claims",
	  "Claims for which room is being made or held." },
	{ OF_QUEUE, _number, "jobs", "longest_claim", "gauge",
	  "queue_longest_claim_seconds",
	  "The longest that a job which still waits has had a claim." },
	{ OF_QUEUE, _number, "history", "preempted", "counter",
	  "queue_preemptions_total", "Jobs of the queue that were preempted." },
	{ OF_QUEUE, _number, "history", "reported", "counter",
	  "queue_reported_preemptions_total",
	  "Jobs that would have been preempted, were preemption in force." },
	{ OF_QUEUE, _by_grounds, NULL, NULL, "counter",
	  "queue_preempted_runs_total",
	  "Runs that preemption ended, by its grounds." },
	{ OF_QUEUE, _number, "history", "work_lost", "counter",
	  "queue_work_lost_seconds_total",
	  "Work lost to preemption, in seconds of the whole pool." },
	{ OF_QUEUE, _number, "history", "cpu_hours_lost", "counter",
	  "queue_work_lost_cpuhours_total",
	  "CPU hours of the runs that preemption ended." },
	{ OF_QUEUE, _number, "history", "gpu_hours_lost", "counter",
	  "queue_work_lost_gpuhours_total",
	  "GPU hours of the runs that preemption ended." },
	{ OF_QUEUE, _time_to_reclaim, NULL, NULL, "summary",
	  "queue_time_to_reclaim_seconds",
	  "From when a job had a claim until it started." },
	{ OF_QUEUE, _number, "history", "claims_abandoned", "counter",
	  "queue_abandoned_claims_total",
	  "Claims that ended without their job starting." },
};

static void _write_queues(metric_writer_t *writer)
{
	COP_JSON_EACH (queue, cop_json_get(writer->pool, "queues")) {
		const char *name = cop_json_get_text(queue, "name");

		cop_map_set_name(&writer->queues, name, queue);
		_push(writer, "queue", name);
		writer->metric->write(writer, queue);
		_pop(writer, 1);
	}
	cop_map_free(&writer->queues, NULL);
}

static void _write_metric(metric_writer_t *writer, json_object *status)
{
	const metric_t *metric = writer->metric;

	fprintf(writer->out, "# HELP coppice_%s %s\n# TYPE coppice_%s %s\n",
		metric->name, metric->help, metric->name, metric->type);
	if (metric->subject == OF_STATUS) {
		metric->write(writer, status);
		return;
	}
	COP_JSON_EACH (pool, cop_json_get(status, "pools")) {
		writer->pool = pool;
		_push(writer, "pool", cop_json_get_text(pool, "name"));
		if (metric->subject == OF_POOL)
			metric->write(writer, pool);
		else
			_write_queues(writer);
		_pop(writer, 1);
	}
}

extern void cop_prometheus_write(json_object *status, FILE *out)
{
	for (size_t i = 0; i < COP_COUNT(metrics); i++)
		_write_metric(
			&(metric_writer_t){ .out = out, .metric = &metrics[i] },
			status);
}
