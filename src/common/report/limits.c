/* limits.c - the Limit lines, with the usage of each owner that they bind */
#include <stdlib.h>
#include <string.h>

#include "src/common/report/rows.h"
#include "src/common/util/memory.h"

typedef struct {
	cop_status_t *status;
	const cop_view_t *view;
	cop_map_t seen; /* limit usages and limits */
} lister_t;

/* RET whether thing is seen for the first time */
static bool _note(lister_t *lister, const void *thing)
{
	if (cop_map_get(&lister->seen, &thing, sizeof(thing)))
		return false;
	cop_map_set(&lister->seen, &thing, sizeof(thing), thing);
	return true;
}

static cop_limit_row_t *_add_row(cop_status_t *status, const cop_limit_t *limit)
{
	size_t figures = 2 * (size_t) status->policy->resources.count;
	cop_limit_row_t *row =
		cop_calloc(1, sizeof(*row) + figures * sizeof(double));

	row->limit = limit;
	cop_vec_add(&status->limits, row);
	return row;
}

static void _copy_bound(lister_t *lister, const cop_bound_t *bound)
{
	cop_limit_row_t *row = _add_row(lister->status, bound->limit);
	double *used = row->figures + lister->status->policy->resources.count;

	_note(lister, bound->limit);
	row->name = bound->name ? cop_strdup(bound->name) : NULL;
	row->pool = bound->pool ? cop_strdup(bound->pool->name) : NULL;
	row->resources = bound->resources;
	COP_EACH_BIT (r, bound->resources) {
		const double *of = bound->limit_usage->usage.of[r];

		row->figures[r] = cop_bound_max(bound, r);
		used[r] = of[COP_USED] + of[COP_GUEST];
	}
}

static void _copy_assoc(void *value, void *arg)
{
	const cop_queue_assoc_t *assoc = value;
	lister_t *lister = arg;

	if (!assoc->users || !cop_view_has_assoc(lister->view, assoc))
		return;
	for (int kind = 0; kind < COP_LIMIT_KINDS; kind++)
		COP_EACH (const cop_bound_t, bound, &assoc->bounds[kind])
			if (_note(lister, bound->limit_usage))
				_copy_bound(lister, bound);
}

static bool _line_in_view(const cop_ledger_t *ledger, const cop_view_t *view,
			  const cop_limit_t *limit)
{
	const cop_partition_t *partition;

	if (limit->name && view->viewer.owns)
		return false;
	if (limit->name && view->user &&
	    (limit->entity != COP_USER || strcmp(limit->name, view->user) != 0))
		return false;
	if (!cop_view_has_queue(view,
				ledger->declared.items[limit->queue->index]))
		return false;
	if (!limit->partition || !view->pool)
		return true;
	partition =
		cop_map_get_name(&ledger->cluster.partitions, limit->partition);
	return partition && partition->pool == view->pool;
}

static void _copy_idle(cop_status_t *status, const cop_limit_t *limit)
{
	cop_limit_row_t *row = _add_row(status, limit);

	row->idle = true;
	row->resources = limit->max.named & ~limit->max.percent;
	COP_EACH_BIT (r, limit->max.named)
		row->figures[r] = limit->max.values[r] *
				  (row->resources & COP_BIT(r) ? 1 : 100);
}

extern void cop_limits_take(cop_status_t *status, const cop_ledger_t *ledger,
			    const cop_view_t *view)
{
	lister_t lister = { .status = status, .view = view };

	cop_map_walk(&ledger->assocs, _copy_assoc, &lister);
	COP_EACH (const cop_limit_t, limit, &ledger->policy->limits)
		if (!cop_map_get(&lister.seen, &limit, sizeof(void *)) &&
		    _line_in_view(ledger, view, limit))
			_copy_idle(status, limit);
	cop_map_free(&lister.seen, NULL);
}

static int _compare_names(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

static int _compare_rows(const void *a, const void *b)
{
	const cop_limit_row_t *x = *(cop_limit_row_t *const *) a;
	const cop_limit_row_t *y = *(cop_limit_row_t *const *) b;
	int order = x->limit->origin.order - y->limit->origin.order;

	if (!order)
		order = _compare_names(x->name, y->name);
	return order ? order : _compare_names(x->pool, y->pool);
}

static const char *_name(const cop_limit_row_t *row)
{
	if (!row->idle || row->limit->entity == COP_EVERYONE)
		return row->name;
	return row->limit->name ? row->limit->name : "*";
}

static void _write_row(const cop_resources_t *names, const cop_limit_row_t *row,
		       json_object *entry)
{
	const cop_limit_t *limit = row->limit;

	cop_json_text(entry, "kind", cop_limit_words[limit->kind]);
	cop_json_text(entry, "entity", cop_entity_nouns[limit->entity]);
	cop_json_text(entry, "name", _name(row));
	if (limit->queue->parent)
		cop_json_text(entry, "queue", limit->queue->name);
	cop_json_text(entry, "partition", limit->partition);
	cop_json_text(entry, "pool", row->pool);
	cop_json_line(entry, limit->origin);
	cop_json_amounts(entry, "max", names, row->resources, row->figures);
	if (!row->idle)
		cop_json_amounts(entry, "used", names, row->resources,
				 row->figures + names->count);
	else if (limit->max.percent)
		cop_json_amounts(entry, "max_percent", names,
				 limit->max.percent, row->figures);
}

extern void cop_limits_write(const cop_status_t *status, json_object *array)
{
	cop_vec_t sorted = { 0 };

	COP_EACH (const cop_limit_row_t, row, &status->limits)
		cop_vec_add(&sorted, row);
	cop_vec_sort(&sorted, _compare_rows);
	COP_EACH (const cop_limit_row_t, row, &sorted)
		_write_row(&status->policy->resources, row,
			   cop_json_object(array, NULL));
	cop_vec_free(&sorted, NULL);
}

extern void cop_limit_row_destroy(void *row)
{
	cop_limit_row_t *limit = row;

	free(limit->name);
	free(limit->pool);
	free(limit);
}
