/* compare.c - the columns of a replay, as its JSON result */
#include "src/coppice/replay/compare.h"

#include <stdlib.h>

#include "src/common/report/run.h"
#include "src/common/util/sort.h"
#include "src/common/util/text.h"
#include "src/coppice/replay/notes.h"

#define WORST_JOBS 10

/* A queue's finished jobs, while they are gone through by rising delay */
typedef struct {
	json_object *to;
	size_t left; /* until the 99th percentile */
} percentile_t;

static void _write_omissions(const cop_vec_t *omissions, json_object *array)
{
	COP_EACH (const cop_omission_t, omission, omissions) {
		json_object *entry = cop_json_object(array, NULL), *examples;

		cop_json_text(entry, "cause", omission->cause);
		cop_json_bool(entry, "unreadable", omission->unreadable);
		cop_json_number(entry, "count", omission->count);
		examples = cop_json_array(entry, "examples");
		COP_EACH (const char, example, &omission->examples)
			cop_json_text(examples, NULL, example);
	}
}

static percentile_t *_start_percentile(json_object *to)
{
	percentile_t *percentile = cop_calloc(1, sizeof(*percentile));

	percentile->to = to;
	percentile->left = ceil(cop_json_get_number(to, "finished") * 99 / 100);
	return percentile;
}

static void _pass_delay(percentile_t *percentile, const cop_fate_t *fate)
{
	if (percentile && percentile->left && !--percentile->left)
		cop_json_number(percentile->to, "p99_delay", fate->delay);
}

/* The totals have delays only in bins. */
static void _write_exact_p99(const cop_column_t *column, json_object *run)
{
	size_t count = column->replay->jobs.count;
	percentile_t *all = _start_percentile(run);
	cop_map_t queues = { 0 };
	cop_sort_list_t list;

	COP_JSON_EACH (queue, cop_json_get(run, "queues"))
		cop_map_set_name(&queues, cop_json_get_text(queue, "name"),
				 _start_percentile(queue));
	cop_sort_init(&list, count);
	for (size_t i = 0; i < count; i++)
		if (column->fates[i].finished)
			cop_sort_add(&list, column->fates[i].delay, i);
	cop_sort(&list);
	for (size_t i = 0; i < list.count; i++) {
		const cop_fate_t *fate = &column->fates[list.at[i].id];

		_pass_delay(all, fate);
		_pass_delay(cop_map_get_name(&queues, fate->queue), fate);
	}
	cop_sort_fini(&list);
	cop_map_free(&queues, free);
	free(all);
}

static void _write_worst(const cop_column_t *column, const cop_column_t *first,
			 json_object *array)
{
	size_t count = column->replay->jobs.count;
	cop_sort_list_t list;

	cop_sort_init(&list, count);
	for (size_t i = 0; i < count; i++) {
		int64_t more = column->fates[i].delay - first->fates[i].delay;

		if (column->fates[i].finished && first->fates[i].finished &&
		    more > 0)
			cop_sort_add(&list, ~(uint64_t) more, i);
	}
	cop_sort(&list);
	for (size_t i = 0; i < list.count && i < WORST_JOBS; i++) {
		const cop_fate_t *fate = &column->fates[list.at[i].id];
		json_object *entry = cop_json_object(array, NULL);

		cop_json_text(entry, "job", fate->job->id);
		cop_json_text(entry, "queue", fate->queue);
		cop_json_text(entry, "user", fate->job->user);
		cop_json_number(entry, "delay", fate->delay);
		cop_json_number(entry, "first_delay",
				first->fates[list.at[i].id].delay);
		cop_json_number(entry, "preemptions", fate->preemptions);
	}
	cop_sort_fini(&list);
}

static void _write_column(const cop_column_t *column, cop_scope_t *scope,
			  json_object *run)
{
	size_t count = column->replay->jobs.count;
	uint32_t most = 0;

	for (size_t i = 0; i < count; i++)
		most = COP_MAX(most, column->fates[i].preemptions);
	cop_json_text(run, "policy", column->name);
	cop_json_bool(run, "recorded", column->recorded);
	/* A job that ends in the last second is of the period too. */
	scope->end = column->end + 1;
	cop_run_write_totals(column->totals, scope, run);
	/* A job that was refused is in no queue's count. */
	cop_json_number(run, "jobs", count);
	_write_exact_p99(column, run);
	cop_json_number(run, "most_preemptions", most);
	cop_json_number(run, "cancelled", column->cancelled);
	cop_json_number(run, "cut_short", column->cut_short);
	_write_omissions(&column->never_ran, cop_json_array(run, "never_ran"));
}

extern json_object *cop_replay_result(const cop_replay_t *replay,
				      const cop_vec_t *columns, bool series)
{
	json_object *result = cop_json_document(), *runs;
	cop_scope_t scope = { .start = replay->start, .series = series };

	cop_json_text(result, "kind", "replay");
	cop_replay_write_notes(replay, columns,
			       cop_json_array(result, "notes"));
	_write_omissions(&replay->history->omissions,
			 cop_json_array(result, "omitted"));
	runs = cop_json_array(result, "runs");
	COP_EACH (const cop_column_t, column, columns) {
		json_object *run = cop_json_object(runs, NULL);

		_write_column(column, &scope, run);
		if (column != columns->items[0])
			_write_worst(column, columns->items[0],
				     cop_json_array(run, "worst"));
		else if (series)
			scope.resource = cop_json_get_text(
				cop_json_get(run, "series"), "resource");
	}
	return result;
}
