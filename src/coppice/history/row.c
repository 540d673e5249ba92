/* row.c - one record of sacct's, from its cells */
#include <stdlib.h>
#include <string.h>

#include "src/coppice/history/reader.h"

#define QUEUE_KEY "coppice:queue="
#define NOT_A_TIME " is not a time such as 2026-11-01T08:00:00"

typedef struct {
	cop_moment_t submit, eligible, start, end;
	int64_t elapsed; /* -1 if not given */
	int64_t limit;
} times_t;

extern void cop_cells_clear(cop_cells_t *cells)
{
	for (int i = 0; i < COP_CELL_COUNT; i++)
		cells->at[i] = "";
}

static const char *_either(const cop_cells_t *cells, cop_cell_t first,
			   cop_cell_t second)
{
	return cells->at[*cells->at[first] ? first : second];
}

static cop_row_state_t _read_state(const char *text)
{
	static const struct {
		const char *start;
		cop_row_state_t state;
	} states[] = {
		{ "COMPLETED", COP_ROW_ENDED },
		{ "CANCELLED", COP_ROW_CANCELLED },
		{ "DEADLINE", COP_ROW_CANCELLED },
		{ "PENDING", COP_ROW_WAITING },
		{ "RUNNING", COP_ROW_RUNNING },
		{ "SUSPENDED", COP_ROW_RUNNING },
		{ "NODE_FAIL", COP_ROW_NODE_FAIL },
		{ "BOOT_FAIL", COP_ROW_NODE_FAIL },
		{ "PREEMPTED", COP_ROW_REQUEUED },
		{ "REQUEUE", COP_ROW_REQUEUED },
		{ "RESIZING", COP_ROW_RESIZED },
		{ "REVOKED", COP_ROW_REVOKED },
	};

	for (size_t i = 0; i < COP_COUNT(states); i++)
		if (!strncasecmp(text, states[i].start,
				 strlen(states[i].start)))
			return states[i].state;
	return *text ? COP_ROW_ENDED : COP_ROW_UNKNOWN;
}

/* RET NULL, or why the times cannot be read */
static const char *_read_times(cop_calendar_t *calendar,
			       const cop_cells_t *cells, times_t *times)
{
	const char *const *at = cells->at;

	times->elapsed = -1;
	if (!cop_sacct_time(calendar, at[COP_CELL_SUBMIT], &times->submit) ||
	    times->submit.early == COP_NO_TIME)
		return "Submit" NOT_A_TIME;
	if (!cop_sacct_time(calendar, at[COP_CELL_ELIGIBLE], &times->eligible))
		return "Eligible" NOT_A_TIME;
	if (!cop_sacct_time(calendar, at[COP_CELL_START], &times->start))
		return "Start" NOT_A_TIME;
	if (!cop_sacct_time(calendar, at[COP_CELL_END], &times->end))
		return "End" NOT_A_TIME;
	if (*at[COP_CELL_ELAPSED] &&
	    !cop_sacct_duration(at[COP_CELL_ELAPSED], 1, &times->elapsed))
		return "Elapsed is not a duration of at most ten years";
	if (!cop_sacct_time_limit(at[COP_CELL_TIME_LIMIT], &times->limit))
		return "Timelimit is not a duration";
	return NULL;
}

/* Before 22.05, a job that was cancelled while it waited got a Start. */
static bool _has_started(const cop_cells_t *cells, const times_t *times,
			 cop_row_state_t state)
{
	const char *nodes = cells->at[COP_CELL_NODE_LIST];
	bool has_start = times->start.early != COP_NO_TIME;

	if (state == COP_ROW_WAITING || !strcasecmp(nodes, "None assigned"))
		return false;
	if (times->elapsed > 0)
		return true;
	if (!has_start && (*cells->at[COP_CELL_START] || times->elapsed < 0))
		return false;
	if (has_start && times->start.early != times->end.early &&
	    times->elapsed < 0)
		return true;
	return state != COP_ROW_CANCELLED || *nodes ||
	       *cells->at[COP_CELL_ALLOC_TRES];
}

static time_t _first_from(cop_moment_t moment, time_t least)
{
	return (moment.early >= least) ? moment.early : moment.late;
}

/*
 * In the hour that clocks repeat, a job's times keep their order, Elapsed lies
 * between Start and End, and sacct lists jobs as they were submitted.
 */
static void _settle_times(const times_t *times, time_t last_submit,
			  cop_row_t *row)
{
	cop_past_run_t *run = &row->run;
	time_t submit = times->submit.early;

	if (last_submit > submit && last_submit <= times->submit.late &&
	    (times->start.late == COP_NO_TIME ||
	     times->start.late >= times->submit.late))
		submit = times->submit.late;
	row->job.submit = submit;
	row->job.eligible =
		COP_MAX(submit, _first_from(times->eligible, submit));
	run->start = _first_from(times->start, row->job.eligible);
	if (times->elapsed >= 0 &&
	    run->start + times->elapsed != times->end.early &&
	    times->start.late + times->elapsed == times->end.late)
		run->start = times->start.late;
	run->end = _first_from(times->end,
			       run->start + COP_MAX(0, times->elapsed));
}

/* Finds what is missing of Start, End and Elapsed. RET NULL, or why not */
static const char *_complete_run(const cop_cells_t *cells, int64_t elapsed,
				 cop_row_t *row)
{
	cop_past_run_t *run = &row->run;

	if (run->end == COP_NO_TIME && *cells->at[COP_CELL_END])
		row->state = COP_ROW_RUNNING;
	if (elapsed < 0 && run->end == COP_NO_TIME) {
		row->state = COP_ROW_RUNNING;
		return NULL;
	}
	if (elapsed < 0)
		elapsed = run->end - run->start;
	if (elapsed < 0)
		return "End is before Start";
	if (elapsed > COP_HISTORY_MAX_DURATION)
		return "End is over ten years after Start";
	row->job.run_time = elapsed;
	if (run->start == COP_NO_TIME && run->end >= elapsed)
		run->start = run->end - elapsed;
	if (run->start == COP_NO_TIME)
		run->end = COP_NO_TIME;
	else
		run->end = COP_MAX(run->end, run->start + elapsed);
	return NULL;
}

static const char *_read_queue(cop_history_t *history, const char *comment)
{
	const char *at = comment, *queue;
	char *name;

	while ((at = strstr(at, QUEUE_KEY)) && at > comment &&
	       !strchr(COP_BLANKS, at[-1]))
		at++;
	if (!at)
		return NULL;
	at += strlen(QUEUE_KEY);
	name = cop_format("%.*s", (int) strcspn(at, COP_BLANKS), at);
	queue = cop_history_intern(history, name);
	free(name);
	return queue;
}

/* Only a batch job can be an array. A line of scrontab has no SubmitLine. */
static cop_submitted_t _read_submitted(const cop_past_id_t *id,
				       const char *line)
{
	char *command = cop_format("%.*s", (int) strcspn(line, " "), line);
	const char *name = basename(command);
	cop_submitted_t submitted = COP_SUBMITTED_SOMEHOW;

	if (id->kind == COP_ID_TASK || !strcmp(name, "sbatch"))
		submitted = COP_SUBMITTED_BATCH;
	else if (!strcmp(name, "srun") || !strcmp(name, "salloc"))
		submitted = COP_SUBMITTED_INTERACTIVE;
	free(command);
	return submitted;
}

/* sacct lists a job's steps right after it. A script has a step of its own. */
static void _note_step(cop_history_reader_t *reader, const char *id)
{
	const cop_vec_t *rows = &reader->history->rows;
	cop_row_t *last = rows->count ? rows->items[rows->count - 1] : NULL;
	size_t length = last ? strlen(last->job.id) : 0;

	reader->steps++;
	if (!last || strncmp(id, last->job.id, length) != 0 ||
	    id[length] != '.')
		return;
	if (!strcmp(id + length, ".batch"))
		last->job.submitted = COP_SUBMITTED_BATCH;
	else if (!last->job.submitted)
		last->job.submitted = COP_SUBMITTED_INTERACTIVE;
}

static void _read_names(cop_history_t *history, const cop_cells_t *cells,
			cop_row_t *row)
{
	const char *const *at = cells->at;
	cop_past_job_t *job = &row->job;

	job->user = cop_history_intern(
		history, _either(cells, COP_CELL_USER, COP_CELL_UID));
	job->group = cop_history_intern(
		history, _either(cells, COP_CELL_GROUP, COP_CELL_GID));
	job->account = cop_history_intern(history, at[COP_CELL_ACCOUNT]);
	job->qos = cop_history_intern(history, at[COP_CELL_QOS]);
	job->comment = cop_history_intern(history, at[COP_CELL_COMMENT]);
	job->queue = _read_queue(history, at[COP_CELL_ADMIN_COMMENT]);
	job->partitions = cop_history_intern(history, at[COP_CELL_PARTITION]);
	job->constraints =
		cop_history_intern(history, at[COP_CELL_CONSTRAINTS]);
	job->reservation =
		cop_history_intern(history, at[COP_CELL_RESERVATION]);
	job->submitted = _read_submitted(&row->id, at[COP_CELL_SUBMIT_LINE]);
	row->run.nodes = cop_history_intern(history, at[COP_CELL_NODE_LIST]);
	row->cluster = cop_history_intern(history, at[COP_CELL_CLUSTER]);
}

/* RET NULL, or why the row cannot be read */
static const char *_read_row(cop_history_reader_t *reader,
			     const cop_cells_t *cells, cop_row_t *row)
{
	const char *fault;
	times_t times;

	if ((fault = _read_times(&reader->calendar, cells, &times)))
		return fault;
	_settle_times(&times, reader->last_submit, row);
	reader->last_submit = row->job.submit;
	reader->latest = COP_MAX(reader->latest, row->job.submit);
	row->job.time_limit = times.limit;
	_read_names(reader->history, cells, row);
	if (row->id.kind == COP_ID_RANGE ||
	    !_has_started(cells, &times, row->state)) {
		if (row->id.kind != COP_ID_RANGE &&
		    row->state == COP_ROW_ENDED && times.elapsed < 0 &&
		    !*cells->at[COP_CELL_START])
			return "the row has no run time";
		row->state = COP_ROW_WAITING;
		row->run.start = COP_NO_TIME;
		return NULL;
	}
	if ((fault = _complete_run(cells, times.elapsed, row)))
		return fault;
	reader->latest =
		COP_MAX(reader->latest, COP_MAX(row->run.start, row->run.end));
	return cop_history_read_size(reader->history, cells, &row->job);
}

extern void cop_history_add_cells(cop_history_reader_t *reader,
				  const cop_cells_t *cells)
{
	const char *id = _either(cells, COP_CELL_ID, COP_CELL_ID_RAW), *fault;
	cop_row_t row = { .state = _read_state(cells->at[COP_CELL_STATE]) };

	if (!cop_sacct_id(id, &row.id))
		cop_history_reject(reader, "JobID is not a job id");
	else if (row.id.kind == COP_ID_STEP)
		_note_step(reader, id);
	else if (row.state == COP_ROW_REVOKED)
		reader->tally[COP_TALLY_REVOKED]++;
	else if ((fault = _read_row(reader, cells, &row)))
		cop_history_reject(reader, fault);
	else
		cop_history_keep(reader, &row, id);
}
