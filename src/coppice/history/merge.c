/*
 * merge.c - make jobs of rows
 *
 * Slurm writes a new row when it requeues or resizes a job, with that moment as
 * its Submit. It also uses an id again, after MaxJobId or the loss of its
 * state.
 */
#include <string.h>

#include "src/coppice/history/reader.h"

#define HOUR 3600
#define DAY (24 * HOUR)
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A job, while its rows are being merged */
typedef struct {
	const cop_row_t *previous; /* its latest row, started or not */
	cop_row_t *job; /* the row that began its latest run, or NULL */
	time_t submit, eligible;
	cop_past_run_t *runs;
	cop_row_state_t state; /* of its latest row that started */
	bool lacks_start, resized;
} merger_t;

static int _compare_jobs(const cop_row_t *x, const cop_row_t *y)
{
	if (x->cluster != y->cluster)
		return strcmp(x->cluster ? x->cluster : "",
			      y->cluster ? y->cluster : "");
	if (x->id.job != y->id.job)
		return COMPARE(x->id.job, y->id.job);
	return COMPARE(x->id.kind, y->id.kind);
}

static int _compare_ids(const cop_row_t *x, const cop_row_t *y)
{
	int order = _compare_jobs(x, y);

	return order ? order : COMPARE(x->id.index, y->id.index);
}

/* Of two rows for one run, the one that knows more is last. */
static int _by_id(const void *a, const void *b)
{
	const cop_row_t *x = *(cop_row_t *const *) a;
	const cop_row_t *y = *(cop_row_t *const *) b;
	int order = _compare_ids(x, y);

	if (!order)
		order = COMPARE(x->job.submit, y->job.submit);
	if (!order)
		order = COMPARE(x->run.start, y->run.start);
	if (!order)
		order = COMPARE(y->state == COP_ROW_WAITING,
				x->state == COP_ROW_WAITING);
	if (!order)
		order = COMPARE(y->state == COP_ROW_RUNNING,
				x->state == COP_ROW_RUNNING);
	return order ? order : COMPARE(x->number, y->number);
}

static int _by_submit(const void *a, const void *b)
{
	const cop_row_t *x = *(cop_row_t *const *) a;
	const cop_row_t *y = *(cop_row_t *const *) b;
	int order = _compare_jobs(x, y);

	if (!order)
		order = COMPARE(x->job.submit, y->job.submit);
	return order ? order : _by_id(a, b);
}

static int _by_eligible(const void *a, const void *b)
{
	const cop_row_t *x = *(cop_row_t *const *) a;
	const cop_row_t *y = *(cop_row_t *const *) b;

	if (x->job.eligible != y->job.eligible)
		return COMPARE(x->job.eligible, y->job.eligible);
	if (x->id.job != y->id.job)
		return COMPARE(x->id.job, y->id.job);
	return (x->id.kind == COP_ID_COMPONENT) ? _by_submit(a, b) :
						  _by_id(a, b);
}

/* Dumps of periods that follow each other share the jobs at their border. */
static bool _is_repeated_by(const cop_row_t *row, const cop_row_t *next)
{
	if (!next || _compare_ids(row, next) ||
	    row->job.submit != next->job.submit ||
	    row->job.user != next->job.user)
		return false;
	if (row->state == COP_ROW_WAITING)
		return true;
	return row->run.start == next->run.start &&
	       (row->state == COP_ROW_RUNNING ||
		(row->state == next->state &&
		 row->job.run_time == next->job.run_time));
}

static bool _is_same_job(const cop_row_t *row, const cop_row_t *next)
{
	bool has_end = row->run.end != COP_NO_TIME;
	time_t gap = next->job.submit - row->run.end;

	if (_compare_ids(row, next) || row->job.user != next->job.user ||
	    row->id.kind == COP_ID_RANGE)
		return false;
	switch (row->state) {
	case COP_ROW_REQUEUED:
	case COP_ROW_NODE_FAIL:
	case COP_ROW_RESIZED:
		return !has_end || gap < DAY;
	case COP_ROW_UNKNOWN:
		return has_end && gap < HOUR;
	case COP_ROW_WAITING:
		return next->job.submit - row->job.submit < DAY;
	default:
		return false;
	}
}

/* A row with no End and no Elapsed had run until the history's latest time. */
static void _end_run(cop_history_reader_t *reader, cop_row_t *row)
{
	cop_past_job_t *job = &row->job;
	bool has_start = row->run.start != COP_NO_TIME;

	if (has_start && row->run.end == COP_NO_TIME)
		job->run_time = COP_MIN(reader->latest - row->run.start,
					COP_HISTORY_MAX_DURATION);
	if (job->time_limit && job->run_time > job->time_limit + DAY) {
		job->run_time = job->time_limit;
		reader->tally[COP_TALLY_RUNAWAY]++;
	}
	if (has_start)
		row->run.end = row->run.start + job->run_time;
}

static void _add_row(merger_t *merger, cop_row_t *row)
{
	cop_row_t *last = merger->job;

	if (!merger->previous) {
		merger->submit = row->job.submit;
		merger->eligible = row->job.eligible;
	}
	merger->previous = row;
	if (row->state == COP_ROW_WAITING)
		return;
	merger->lacks_start |= row->run.start == COP_NO_TIME;
	if (last && merger->state == COP_ROW_RESIZED) {
		last->run.end = COP_MAX(last->run.end, row->run.end);
		last->job.run_time =
			COP_MIN(last->job.run_time + row->job.run_time,
				COP_HISTORY_MAX_DURATION);
		merger->resized = true;
	} else if (last) {
		last->run.preempted = true;
		last->run.next = &row->run;
		merger->job = row;
	} else {
		merger->runs = &row->run;
		merger->job = row;
	}
	merger->state = row->state;
}

static void _end_job(cop_history_reader_t *reader, const merger_t *merger)
{
	const cop_row_t *last = merger->previous;
	cop_past_job_t *job;

	if (!merger->job) {
		cop_history_omit(
			reader, COP_NEVER_STARTED, last->job.id,
			last->id.kind == COP_ID_RANGE ? last->id.index : 1);
		return;
	}
	job = &merger->job->job;
	job->submit = merger->submit;
	job->eligible = merger->eligible;
	job->runs = merger->lacks_start ? NULL : merger->runs;
	if (job->runs) {
		if (job->runs->start < job->submit) {
			job->submit = job->runs->start;
			reader->tally[COP_TALLY_EARLY_START]++;
		}
		job->eligible = COP_MIN(job->eligible, job->runs->start);
	}
	if (merger->state == COP_ROW_REQUEUED ||
	    last->state == COP_ROW_WAITING) {
		merger->job->run.preempted = true;
		reader->tally[COP_TALLY_NOT_RUN_AGAIN]++;
	}
	reader->tally[COP_TALLY_NEVER_ENDED] +=
		merger->state == COP_ROW_RUNNING;
	reader->tally[COP_TALLY_RESIZED] += merger->resized;
	reader->tally[COP_TALLY_NO_START] += merger->lacks_start;
	cop_vec_add(&reader->history->jobs, job);
}

/* An SWF job that ran in parts may also have a row for the whole. */
static bool _has_summary(const cop_row_t *row, const cop_row_t *before,
			 const cop_row_t *after)
{
	return row->state == COP_ROW_PARTS &&
	       ((before && !_compare_ids(before, row)) ||
		(after && !_compare_ids(row, after)));
}

static void _merge_rows(cop_history_reader_t *reader)
{
	const cop_vec_t *rows = &reader->history->rows;
	merger_t merger = { 0 };

	for (size_t i = 0; i < rows->count; i++) {
		cop_row_t *row = rows->items[i];
		const cop_row_t *before = merger.previous;
		const cop_row_t *after = rows->items[i + 1];

		if (_has_summary(row, before, after))
			continue;
		if (_is_repeated_by(row, after)) {
			reader->tally[COP_TALLY_REPEATED]++;
			continue;
		}
		if (before && !_compare_ids(before, row))
			row->job.id = before->job.id;
		if (before && !_is_same_job(before, row)) {
			_end_job(reader, &merger);
			merger = (merger_t){ 0 };
			reader->tally[COP_TALLY_REUSED_ID] +=
				row->job.id == before->job.id;
			reader->tally[COP_TALLY_CLUSTERS] +=
				row->cluster != before->cluster;
		}
		if (row->state == COP_ROW_RUNNING)
			_end_run(reader, row);
		_add_row(&merger, row);
	}
	if (merger.previous)
		_end_job(reader, &merger);
}

/* The components of a job are submitted together, and eligible together. */
static void _link_components(const cop_vec_t *jobs)
{
	cop_row_t *leader = NULL;
	cop_vec_t components = { 0 };
	uint32_t index = 0;

	COP_EACH (cop_row_t, row, jobs)
		if (row->id.kind == COP_ID_COMPONENT)
			cop_vec_add(&components, row);
	cop_vec_sort(&components, _by_submit);
	COP_EACH (cop_row_t, row, &components) {
		if (!leader || _compare_jobs(leader, row) ||
		    row->id.index <= index ||
		    row->job.submit > leader->job.submit + HOUR)
			leader = row;
		else
			row->job.leader = &leader->job;
		index = row->id.index;
		leader->job.eligible =
			COP_MAX(leader->job.eligible, row->job.eligible);
	}
	COP_EACH (cop_past_job_t, job, &components) {
		if (!job->leader)
			continue;
		job->eligible = job->leader->eligible;
		job->submitted = job->leader->submitted;
	}
	cop_vec_free(&components, NULL);
}

extern void cop_history_merge(cop_history_reader_t *reader)
{
	cop_history_t *history = reader->history;
	size_t *tally = reader->tally;

	cop_vec_sort(&history->rows, _by_id);
	_merge_rows(reader);
	_link_components(&history->jobs);
	cop_vec_sort(&history->jobs, _by_eligible);
	history->has_starts = history->jobs.count && !tally[COP_TALLY_NO_START];
	if (tally[COP_TALLY_NO_START] == history->jobs.count)
		tally[COP_TALLY_NO_START] = 0;
	/* So far it counts the changes of cluster. */
	if (tally[COP_TALLY_CLUSTERS])
		tally[COP_TALLY_CLUSTERS]++;
}
