/* comparison.c - a result's runs side by side, with their queues matched up */
#include "src/coppice/result/comparison.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/report/run.h"
#include "src/common/util/sort.h"
#include "src/common/util/text.h"

static double _utilisation(json_object *run, const char *resource)
{
	double capacity = cop_json_get_amount(run, "capacity", resource);

	return capacity > 0 ?
		       cop_json_get_amount(run, "used", resource) / capacity :
		       0;
}

static const char *_main_resource(json_object *run)
{
	const char *plotted =
		cop_json_get_text(cop_json_get(run, "series"), "resource");

	if (*plotted)
		return plotted;
	return _utilisation(run, "gres/gpu") >
			       COP_CPU_DISCOUNT * _utilisation(run, "cpu") ?
		       "gres/gpu" :
		       "cpu";
}

static void _add_queue(cop_comparison_t *comparison, cop_map_t *by_name,
		       size_t run, json_object *figures)
{
	const char *name = cop_json_get_text(figures, "name"),
		   *resource = comparison->resource;
	cop_compared_queue_t *queue = cop_map_get_name(by_name, name);
	const double values[COP_RANKINGS] = {
		[COP_BY_USE] = cop_json_get_amount(figures, "used", resource),
		[COP_BY_DELAY] = cop_json_get_number(figures, "mean_delay"),
		[COP_BY_LOSS] = cop_json_get_amount(figures, "lost", resource),
	};

	if (!queue) {
		queue = cop_calloc(1, sizeof(*queue));
		queue->name = cop_printable(name);
		queue->in_run = cop_calloc(comparison->run_count,
					   sizeof(json_object *));
		cop_map_set_name(by_name, name, queue);
		cop_vec_add(&comparison->queues, queue);
	}
	queue->in_run[run] = figures;
	COP_JSON_EACH_KEY (key, cop_json_get(figures, "guaranteed"))
		if (cop_json_get_amount(figures, "guaranteed", key) > 0)
			cop_map_set_name(&comparison->guaranteed[run], key,
					 queue);
	for (size_t by = 0; by < COP_RANKINGS; by++)
		queue->most[by] = fmax(queue->most[by], values[by]);
}

static int _compare_names(const void *a, const void *b)
{
	return strverscmp((*(cop_compared_queue_t *const *) a)->name,
			  (*(cop_compared_queue_t *const *) b)->name);
}

extern cop_comparison_t cop_comparison_of(json_object *result)
{
	json_object *runs = cop_json_get(result, "runs");
	cop_comparison_t comparison = {
		.result = result,
		.runs = runs,
		.run_count = cop_json_count(runs),
		.is_report =
			!strcmp(cop_json_get_text(result, "kind"), "report"),
		.resource = _main_resource(cop_json_at(runs, 0)),
		.guaranteed =
			cop_calloc(cop_json_count(runs), sizeof(cop_map_t)),
	};
	cop_map_t by_name = { 0 };
	size_t number = 0;

	for (size_t run = 0; run < comparison.run_count; run++)
		COP_JSON_EACH (queue,
			       cop_json_get(cop_json_at(runs, run), "queues"))
			_add_queue(&comparison, &by_name, run, queue);
	cop_map_free(&by_name, NULL);
	cop_vec_sort(&comparison.queues, _compare_names);
	COP_EACH (cop_compared_queue_t, queue, &comparison.queues)
		queue->number = number++;
	return comparison;
}

extern void cop_comparison_free(cop_comparison_t *comparison)
{
	COP_EACH (cop_compared_queue_t, queue, &comparison->queues) {
		free(queue->name);
		free(queue->in_run);
	}
	cop_vec_free(&comparison->queues, free);
	for (size_t run = 0; run < comparison->run_count; run++)
		cop_map_free(&comparison->guaranteed[run], NULL);
	free(comparison->guaranteed);
}

extern cop_formatted_t cop_comparison_figure(const cop_comparison_t *comparison,
					     const cop_figure_t *figure,
					     const cop_compared_queue_t *queue,
					     size_t run, const char *resource)
{
	/* A report may leave out the queues that have the guarantees. */
	bool applies = figure->kind != COP_FIGURE_AGAINST_GUARANTEE ||
		       comparison->is_report ||
		       cop_map_get_name(&comparison->guaranteed[run], resource);

	return cop_figure_text(figure, applies ? queue->in_run[run] : NULL,
			       resource);
}

extern cop_vec_t cop_comparison_rank(const cop_comparison_t *comparison,
				     cop_ranking_t by, size_t count)
{
	cop_vec_t ranked = { 0 };
	cop_sort_list_t list;

	cop_sort_init(&list, comparison->queues.count);
	COP_EACH (cop_compared_queue_t, queue, &comparison->queues)
		cop_sort_add(&list, ~cop_sort_key_of_double(queue->most[by]),
			     queue->number);
	cop_sort(&list);
	for (size_t i = 0; i < COP_MIN(count, list.count); i++)
		cop_vec_add(&ranked, comparison->queues.items[list.at[i].id]);
	cop_sort_fini(&list);
	return ranked;
}

extern cop_formatted_t cop_comparison_letter(size_t run)
{
	cop_formatted_t result;

	/* A2 follows Z; a precision of 0 prints nothing for 0. */
	snprintf(result.text, sizeof(result.text), "%c%.0zu",
		 COP_LETTERS[run % 26], run < 26 ? 0 : run / 26 + 1);
	return result;
}

extern const char *cop_comparison_label(const cop_comparison_t *comparison,
					size_t run)
{
	const char *path =
		cop_json_get_text(cop_json_at(comparison->runs, run), "policy");

	COP_JSON_EACH (other, comparison->runs) {
		const char *other_path = cop_json_get_text(other, "policy");

		if (strcmp(path, other_path) != 0 &&
		    !strcmp(basename(path), basename(other_path)))
			return path;
	}
	return basename(path);
}

extern char *cop_comparison_period(const cop_comparison_t *comparison)
{
	double start = INFINITY, end = 0;

	COP_JSON_EACH (run, comparison->runs) {
		if (cop_json_get_number(run, "end") <= 0)
			continue;
		start = fmin(start, cop_json_get_number(run, "start"));
		end = fmax(end, cop_json_get_number(run, "end"));
	}
	if (start > end)
		return NULL;
	return cop_format("%s to %s", cop_local_time("%F %R", start).text,
			  cop_local_time("%F %R %Z", end).text);
}
