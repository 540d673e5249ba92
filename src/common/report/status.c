/* status.c - write the copied figures as JSON */
#include "src/common/report/rows.h"

#include "src/common/totals/grounds.h"
#include "src/common/totals/totals.h"

typedef struct {
	const cop_status_t *status;
	const cop_pool_row_t *pool;
	bool live;
} writer_t;

static void _write_figure(const writer_t *writer, const cop_queue_row_t *row,
			  cop_figure_t figure, const char *key, json_object *to)
{
	const cop_status_t *status = writer->status;

	cop_json_amounts(to, key, &status->policy->resources,
			 writer->pool->resources,
			 row->figures + cop_figure_at(status, figure));
}

static void _write_figures(const writer_t *writer, const cop_queue_row_t *row,
			   json_object *entry)
{
	static const char *const keys[COP_FIGURE_OF_GUARANTEED] = {
		"guaranteed", "max",	  "used",	"pending",   "target",
		"reclaim",    "borrowed", "guest_used", "own_total", "own_used",
	};
	int end = row->owner ? COP_FIGURE_OF_GUARANTEED : COP_FIGURE_OWN_TOTAL;

	if (!row->shows_use)
		end = COP_FIGURE_USED;
	for (int figure = 0; figure < end; figure++)
		_write_figure(writer, row, figure, keys[figure], entry);
	if (!row->shows_use || !writer->status->policy->usage_half_life)
		return;
	_write_figure(writer, row, COP_FIGURE_RECENT_BORROWING,
		      "recent_borrowing", entry);
	_write_figure(writer, row, COP_FIGURE_WEIGHT_FACTOR, "weight_factor",
		      entry);
}

static void _write_team(const writer_t *writer, const cop_queue_row_t *row,
			json_object *entry)
{
	json_object *use = cop_json_object(entry, "standing");

	_write_figure(writer, row, COP_FIGURE_OF_GUARANTEED, "guaranteed", use);
	_write_figure(writer, row, COP_FIGURE_OF_BORROWED, "borrowed", use);
	_write_figure(writer, row, COP_FIGURE_OF_IDLE, "idle", use);
	if (!row->leaf || !row->conf->user_share)
		return;
	_write_figure(writer, row, COP_FIGURE_USER_PART, "user_part", entry);
	cop_users_write(row, &writer->status->policy->resources,
			writer->pool->resources,
			cop_json_array(entry, "users"));
}

/* A job that has just started may have no standing yet. */
static void _write_running(const cop_queue_row_t *row, json_object *jobs)
{
	json_object *by_standing = cop_json_object(jobs, "standing");
	uint64_t all = row->running[COP_STANDING_NONE];

	for (int i = COP_STANDING_GUARANTEED; i > COP_STANDING_NONE; i--) {
		cop_json_number(by_standing, cop_standing_word(i),
				row->running[i]);
		all += row->running[i];
	}
	cop_json_number(jobs, "running", all);
}

static void _write_jobs(const cop_queue_row_t *row, json_object *entry)
{
	json_object *jobs = cop_json_object(entry, "jobs"), *waiting;

	_write_running(row, jobs);
	waiting = cop_json_object(jobs, "waiting");
	for (int reason = 0; reason < COP_REASONS; reason++)
		if (row->waiting[reason])
			cop_json_number(waiting, cop_reasons[reason],
					row->waiting[reason]);
	cop_json_number(jobs, "claims", row->claims);
	cop_json_number(jobs, "longest_claim", row->longest_claim);
}

static void _write_history(const cop_reclaim_counts_t *history,
			   json_object *entry)
{
	json_object *to = cop_json_object(entry, "history"), *grounds;

	cop_json_number(to, "preempted", history->preempted);
	cop_json_number(to, "reported", history->reported);
	cop_json_number(to, "work_lost", history->work_lost);
	cop_json_number(to, "cpu_hours_lost", history->cpu_lost / COP_HOUR);
	cop_json_number(to, "gpu_hours_lost", history->gpu_lost / COP_HOUR);
	cop_json_number(to, "claims_served", history->served);
	cop_json_number(to, "claims_abandoned", history->abandoned);
	cop_json_number(to, "claims_waited", history->waited);
	grounds = cop_json_object(to, "grounds");
	for (int i = 0; i < COP_COUNTED_GROUNDS; i++)
		if (history->ended[i])
			cop_json_number(grounds, cop_counted_grounds[i],
					history->ended[i]);
}

static void _write_settings(const cop_queue_row_t *row, json_object *entry)
{
	if (row->parent->parent)
		cop_json_text(entry, "parent", row->parent->name);
	cop_json_bool(entry, "leaf", row->leaf);
	cop_json_bool(entry, "automatic", row->automatic);
	cop_json_bool(entry, "route", row->conf->route.count);
	cop_json_bool(entry, "protected", row->conf->disable_preemption);
	cop_json_bool(entry, "express", row->express);
	cop_json_text(entry, "state", cop_state_words[row->conf->state]);
	cop_json_text(entry, "user_share",
		      cop_user_share_words[row->conf->user_share]);
	cop_json_bool(entry, "preempt_within", row->conf->preempt_within);
	if (row->conf->max_preemptions != COP_UNLIMITED)
		cop_json_number(entry, "max_preemptions",
				row->conf->max_preemptions);
	cop_timed_share_write(row->timed, entry);
	cop_json_line(entry, row->conf->origin);
}

static void _write_queue(const writer_t *writer, const cop_queue_row_t *row,
			 json_object *entry)
{
	cop_json_text(entry, "name", row->name);
	_write_figures(writer, row, entry);
	_write_settings(row, entry);
	if (!writer->live || !row->shows_use)
		return;
	_write_team(writer, row, entry);
	_write_jobs(row, entry);
	_write_history(&row->history, entry);
}

static void _write_outside(const writer_t *writer, json_object *entry)
{
	const cop_pool_row_t *pool = writer->pool;
	double used[COP_MAX_RESOURCES];

	COP_EACH_BIT (r, pool->resources)
		used[r] = pool->outside.of[r][COP_USED];
	cop_json_amounts(entry, "used_outside",
			 &writer->status->policy->resources, pool->resources,
			 used);
}

static void _write_pool(const writer_t *writer, json_object *entry)
{
	const cop_pool_row_t *pool = writer->pool;
	const cop_queue_row_t *root = pool->queues.items[0];
	json_object *array;

	cop_json_text(entry, "name", pool->name);
	cop_json_text(entry, "charge", cop_charge_words[pool->charge]);
	if (writer->live) {
		array = cop_json_array(entry, "partitions");
		COP_EACH (const char, name, &pool->partitions)
			cop_json_text(array, NULL, name);
	}
	_write_figure(writer, root, COP_FIGURE_MAX, "total", entry);
	if (root->shows_use) {
		_write_figure(writer, root, COP_FIGURE_USED, "used", entry);
		_write_figure(writer, root, COP_FIGURE_PENDING, "pending",
			      entry);
	}
	if (root->shows_use && writer->live) {
		_write_outside(writer, entry);
		_write_figure(writer, root, COP_FIGURE_OF_IDLE, "idle_used",
			      entry);
	}
	if (pool->unqueued.has)
		cop_json_amounts(entry, "unqueued",
				 &writer->status->policy->resources,
				 pool->resources, pool->unqueued.of);
	array = cop_json_array(entry, "queues");
	COP_EACH (const cop_queue_row_t, row, &pool->queues)
		if (row->parent)
			_write_queue(writer, row, cop_json_object(array, NULL));
}

static void _write(const cop_status_t *status, bool live, json_object *document)
{
	json_object *pools;

	cop_json_text(document, "mode", cop_mode_words[status->policy->mode]);
	pools = cop_json_array(document, "pools");
	COP_EACH (const cop_pool_row_t, pool, &status->pools) {
		writer_t writer = { status, pool, live };

		_write_pool(&writer, cop_json_object(pools, NULL));
	}
}

extern void cop_status_write(const cop_status_t *status, json_object *document)
{
	_write(status, false, document);
}

extern void cop_status_write_live(const cop_status_t *status,
				  json_object *document)
{
	cop_json_bool(document, "partial", status->partial);
	_write(status, true, document);
	cop_limits_write(status, cop_json_array(document, "limits"));
	cop_json_share(document, "claims", status->claims);
	cop_json_share(document, "running", status->running);
	cop_json_number(document, "more_running", status->more_running);
}
