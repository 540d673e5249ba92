/* run.c - totals as one run in the result of a report or replay */
#include "src/common/report/run.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/totals/delay.h"
#include "src/common/totals/grounds.h"
#include "src/common/util/memory.h"

#define ALL_SIZES (-1)

typedef struct {
	const cop_summary_t *summary;
	cop_cells_t all; /* of all queues */
	cop_mask_t resources; /* that are shown */
	int plotted; /* the resource of the series */
} writer_t;

static bool _is_finish(const cop_cell_t *cell, int size)
{
	return cell->total == COP_TOTAL_FINISHED &&
	       (size == ALL_SIZES || cell->of == size);
}

static double _sum_sizes(const cop_cells_t *cells, cop_total_t total)
{
	double sum = 0;

	for (int size = 0; size < COP_JOB_SIZES; size++)
		sum += cop_cells_get(cells, total, size);
	return sum;
}

static double _mean(double sum, double count)
{
	return count > 0 ? sum / count : 0;
}

/* RET the least delay that 99% of the finished jobs did not exceed */
static double _p99(const cop_cells_t *cells)
{
	double left = ceil(_sum_sizes(cells, COP_TOTAL_FINISHED) * 99 / 100);
	cop_cells_t bins = { 0 };
	uint32_t bin = 0;

	COP_EACH_CELL(cell, cells)
	if (_is_finish(cell, ALL_SIZES))
		cop_cells_add(&bins, (cop_cell_t){ cell->total, 0, cell->bin,
						   cell->value });
	for (uint32_t i = 0; i < bins.count && left > 0; i++) {
		bin = bins.at[i].bin;
		left -= bins.at[i].value;
	}
	cop_cells_free(&bins);
	return cop_delay_of_bin(bin);
}

static void _write_delay_counts(const cop_cells_t *cells, int size,
				json_object *to)
{
	json_object *array = cop_json_array(to, "delay_counts");
	double counts[COP_DELAY_EDGES + 1] = { 0 };

	COP_EACH_CELL(cell, cells)
	if (_is_finish(cell, size))
		counts[cop_delay_coarse_bin(cell->bin)] += cell->value;
	for (size_t i = 0; i < COP_COUNT(counts); i++)
		cop_json_number(array, NULL, counts[i]);
}

static void _write_preemptions(const cop_cells_t *cells, json_object *to)
{
	json_object *grounds = cop_json_object(to, "grounds");
	double all = 0;

	for (int i = 0; i < COP_COUNTED_GROUNDS; i++) {
		double count = cop_cells_get(cells, COP_TOTAL_PREEMPTIONS, i);

		if (count > 0)
			cop_json_number(grounds, cop_counted_grounds[i], count);
		all += count;
	}
	cop_json_number(to, "preemptions", all);
}

static void _write_counts(const cop_cells_t *cells, json_object *to)
{
	double finished = _sum_sizes(cells, COP_TOTAL_FINISHED);
	double claims = cop_cells_get(cells, COP_TOTAL_CLAIMS, 0);

	cop_json_number(to, "jobs", cop_cells_get(cells, COP_TOTAL_JOBS, 0));
	cop_json_number(to, "finished", finished);
	cop_json_number(to, "mean_delay",
			_mean(_sum_sizes(cells, COP_TOTAL_DELAY), finished));
	cop_json_number(to, "p99_delay", _p99(cells));
	_write_preemptions(cells, to);
	cop_json_number(to, "claims", claims);
	cop_json_number(
		to, "mean_claim_wait",
		_mean(cop_cells_get(cells, COP_TOTAL_CLAIM_WAIT, 0), claims));
	cop_json_number(to, "longest_claim_wait",
			cop_cells_get(cells, COP_TOTAL_LONGEST_CLAIM_WAIT, 0));
}

static void _write_hours(const writer_t *writer, const cop_cells_t *cells,
			 cop_total_t total, json_object *to)
{
	static const char *const keys[COP_TOTAL_AMOUNTS] = {
		"guaranteed", "used", "borrowed", "lent",
		"lost",	      "idle", "capacity",
	};
	double hours[COP_MAX_RESOURCES];

	COP_EACH_BIT (r, writer->resources)
		hours[r] = fmax(cop_cells_get(cells, total, r), 0) / COP_HOUR;
	cop_json_amounts(to, keys[total], &writer->summary->resources,
			 writer->resources, hours);
}

/* The first and the last point may lie partly outside the period. */
static void _write_points(const writer_t *writer, const cop_summary_row_t *row,
			  cop_total_t total, json_object *array)
{
	const cop_summary_t *summary = writer->summary;
	const double *points = row->points[total][writer->plotted];

	for (size_t i = 0; i < summary->point_count; i++) {
		time_t start = summary->first_point + i * summary->point_step;
		time_t end = start + summary->point_step;
		double mean =
			_mean(points ? fmax(points[i], 0) : 0,
			      COP_MIN(end, summary->scope.end) -
				      COP_MAX(start, summary->scope.start));

		cop_json_number(array, NULL, round(mean * 100) / 100);
	}
}

static void _write_queue(const writer_t *writer, const cop_summary_row_t *row,
			 json_object *to)
{
	json_object *series;

	cop_json_text(to, "name", row->name);
	_write_counts(&row->cells, to);
	for (int total = 0; total < COP_TOTAL_CAPACITY; total++)
		_write_hours(writer, &row->cells, total, to);
	_write_delay_counts(&row->cells, ALL_SIZES, to);
	if (!writer->summary->scope.series)
		return;
	series = cop_json_object(to, "series");
	_write_points(writer, row, COP_TOTAL_USED,
		      cop_json_array(series, "used"));
	_write_points(writer, row, COP_TOTAL_GUARANTEED,
		      cop_json_array(series, "guaranteed"));
}

static void _write_delays(const cop_cells_t *all, json_object *run)
{
	json_object *edges = cop_json_array(run, "delay_edges"), *sizes;

	for (int i = 0; i < COP_DELAY_EDGES; i++)
		cop_json_number(edges, NULL, cop_delay_edges[i]);
	_write_delay_counts(all, ALL_SIZES, run);
	sizes = cop_json_array(run, "sizes");
	for (int size = 0; size < COP_JOB_SIZES; size++) {
		json_object *entry = cop_json_object(sizes, NULL);
		double jobs = cop_cells_get(all, COP_TOTAL_FINISHED, size);

		cop_json_text(entry, "name", cop_job_sizes[size]);
		cop_json_number(entry, "jobs", jobs);
		cop_json_number(
			entry, "mean_delay",
			_mean(cop_cells_get(all, COP_TOTAL_DELAY, size), jobs));
		_write_delay_counts(all, size, entry);
	}
}

static void _write_series(const writer_t *writer, json_object *to)
{
	const cop_summary_t *summary = writer->summary;

	cop_json_text(to, "resource",
		      summary->resources.names[writer->plotted]);
	cop_json_number(to, "start", summary->first_point);
	cop_json_number(to, "step", summary->point_step);
	_write_points(writer, &summary->cluster, COP_TOTAL_CAPACITY,
		      cop_json_array(to, "capacity"));
}

/* RET the part of the cluster's capacity that was used */
static double _load(const writer_t *writer, int resource)
{
	return _mean(cop_cells_get(&writer->all, COP_TOTAL_USED, resource),
		     cop_cells_get(&writer->summary->cluster.cells,
				   COP_TOTAL_CAPACITY, resource));
}

/* RET CPUs or a GRES, of whatever type: queues are mostly judged by those */
static int _choose_plotted(const writer_t *writer)
{
	const cop_resources_t *names = &writer->summary->resources;
	const char *wanted = writer->summary->scope.resource;
	int best = wanted ? cop_resources_find(names, wanted) : -1;

	if (best >= 0)
		return best;
	best = COP_CPU;
	COP_EACH_BIT (r, writer->resources & ~COP_BIT(COP_MEM))
		if (strncmp(names->names[r], "license/", 8) != 0 &&
		    cop_resources_untyped(names, r) < 0 &&
		    _load(writer, r) >
			    _load(writer, best) *
				    (best == COP_CPU ? COP_CPU_DISCOUNT : 1))
			best = r;
	return best;
}

/* Replaces the last queue with its text, which takes far less memory. */
static void _pack_last(json_object *queues)
{
	size_t last = cop_json_count(queues) - 1;
	json_object *packed = json_object_new_boolean(true);
	const char *text = cop_json_write(cop_json_at(queues, last));

	if (!packed)
		abort();
	json_object_set_serializer(packed, json_object_userdata_to_json_string,
				   cop_strdup(text), json_object_free_userdata);
	json_object_array_put_idx(queues, last, packed);
}

static void _write_run(const cop_summary_t *summary, bool packed,
		       json_object *run)
{
	writer_t writer = { .summary = summary, .resources = COP_BIT(COP_CPU) };
	json_object *queues;

	COP_EACH (const cop_summary_row_t, row, &summary->queues)
		cop_cells_add_all(&writer.all, &row->cells, 1);
	COP_EACH_CELL(cell, &writer.all)
	if (cell->total == COP_TOTAL_USED)
		writer.resources |= COP_BIT(cell->of);
	writer.plotted = _choose_plotted(&writer);

	cop_json_number(run, "start", summary->scope.start);
	cop_json_number(run, "end", summary->scope.end);
	_write_counts(&writer.all, run);
	_write_hours(&writer, &summary->cluster.cells, COP_TOTAL_CAPACITY, run);
	_write_hours(&writer, &writer.all, COP_TOTAL_USED, run);
	_write_hours(&writer, &writer.all, COP_TOTAL_LOST, run);
	_write_hours(&writer, &writer.all, COP_TOTAL_IDLE, run);
	_write_delays(&writer.all, run);
	queues = cop_json_array(run, "queues");
	COP_EACH (const cop_summary_row_t, row, &summary->queues) {
		_write_queue(&writer, row, cop_json_object(queues, NULL));
		if (packed)
			_pack_last(queues);
	}
	if (summary->scope.series)
		_write_series(&writer, cop_json_object(run, "series"));
	cop_cells_free(&writer.all);
}

extern void cop_run_write_packed(const cop_summary_t *summary, json_object *run)
{
	_write_run(summary, true, run);
}

extern void cop_run_write_totals(const cop_totals_t *totals,
				 const cop_scope_t *scope, json_object *run)
{
	cop_summary_t *summary = cop_summary_create(scope, totals->step);

	cop_summary_add(summary, totals);
	_write_run(summary, false, run);
	cop_summary_destroy(summary);
}
