/*
 * reader.h - what the readers of histories share
 *
 * sacct's text and JSON become cells, and cells become rows. SWF becomes rows
 * directly. Rows are merged into jobs when all have been read.
 */
#ifndef COP_HISTORY_READER_H
#define COP_HISTORY_READER_H

#include "src/common/util/text.h"
#include "src/coppice/history/history.h"
#include "src/coppice/history/source.h"
#include "src/coppice/history/values.h"

#define COP_NEVER_STARTED "never started"

/* The columns of sacct that a replay uses */
typedef enum {
	COP_CELL_UNUSED,
	COP_CELL_ACCOUNT,
	COP_CELL_ADMIN_COMMENT,
	COP_CELL_ALLOC_CPUS,
	COP_CELL_ALLOC_GRES,
	COP_CELL_ALLOC_NODES,
	COP_CELL_ALLOC_TRES,
	COP_CELL_CLUSTER,
	COP_CELL_COMMENT,
	COP_CELL_CONSTRAINTS,
	COP_CELL_ELAPSED,
	COP_CELL_ELIGIBLE,
	COP_CELL_END,
	COP_CELL_GID,
	COP_CELL_GROUP,
	COP_CELL_ID,
	COP_CELL_ID_RAW,
	COP_CELL_LICENSES,
	COP_CELL_NODE_LIST,
	COP_CELL_PARTITION,
	COP_CELL_QOS,
	COP_CELL_REQ_CPUS,
	COP_CELL_REQ_GRES,
	COP_CELL_REQ_MEM,
	COP_CELL_REQ_NODES,
	COP_CELL_REQ_TRES,
	COP_CELL_RESERVATION,
	COP_CELL_START,
	COP_CELL_STATE,
	COP_CELL_SUBMIT,
	COP_CELL_SUBMIT_LINE,
	COP_CELL_TIME_LIMIT,
	COP_CELL_UID,
	COP_CELL_USER,
	COP_CELL_COUNT
} cop_cell_t;

/* One record's text, with no blanks around it. What is not given is "". */
typedef struct {
	const char *at[COP_CELL_COUNT];
} cop_cells_t;

/* How a row's run came to its end */
typedef enum {
	COP_ROW_UNKNOWN, /* there is no State */
	COP_ROW_WAITING, /* it did not start */
	COP_ROW_RUNNING,
	COP_ROW_ENDED,
	COP_ROW_CANCELLED,
	COP_ROW_NODE_FAIL,
	COP_ROW_REQUEUED, /* or preempted */
	COP_ROW_RESIZED,
	COP_ROW_REVOKED,
	COP_ROW_PARTS, /* the sum of an SWF job's partial executions */
} cop_row_state_t;

typedef struct {
	cop_past_job_t job; /* first, so that a job is also its row */
	cop_past_run_t run; /* a time that is not known is COP_NO_TIME */
	cop_past_id_t id;
	const char *cluster;
	uint32_t number; /* its place among the rows */
	cop_row_state_t state;
	char id_text[];
} cop_row_t;

/* What is counted for the notes */
typedef enum {
	COP_TALLY_NEVER_ENDED,
	COP_TALLY_RUNAWAY,
	COP_TALLY_NOT_RUN_AGAIN,
	COP_TALLY_RESIZED,
	COP_TALLY_REUSED_ID,
	COP_TALLY_REPEATED,
	COP_TALLY_REVOKED,
	COP_TALLY_EARLY_START,
	COP_TALLY_NO_START,
	COP_TALLY_CLUSTERS,
	COP_TALLY_COUNT
} cop_tally_t;

typedef struct {
	cop_history_t *history;
	cop_source_t source; /* its error ends the reading */
	cop_calendar_t calendar;
	size_t line; /* where the present row starts */
	size_t entry; /* its place in JSON's list of jobs, from 1; or 0 */
	size_t steps, unreadable;
	time_t last_submit; /* of the row before */
	time_t latest; /* of all times that had come when sacct ran */
	size_t tally[COP_TALLY_COUNT];
} cop_history_reader_t;

/* reader.c */

/* Ends the reading. Only the first message is kept. */
extern void cop_history_fail(cop_history_reader_t *reader, const char *format,
			     ...) COP_PRINTF(2, 3);

/* Counts the present row as one that cannot be read. */
extern void cop_history_reject(cop_history_reader_t *reader, const char *cause);

/* Counts jobs that are left out, all under that id. */
extern void cop_history_omit(cop_history_reader_t *reader, const char *cause,
			     const char *id, size_t count);

/* RET the history's one copy of text, or NULL if text is empty */
extern const char *cop_history_intern(cop_history_t *history, const char *text);

/* RET the history's copy of row, with that id */
extern cop_row_t *cop_history_keep(cop_history_reader_t *reader,
				   const cop_row_t *row, const char *id);

/* row.c */

extern void cop_cells_clear(cop_cells_t *cells);

/* Keeps the cells as a row, or counts why not. */
extern void cop_history_add_cells(cop_history_reader_t *reader,
				  const cop_cells_t *cells);

/* size.c: RET NULL, or why the size cannot be read */
extern const char *cop_history_read_size(cop_history_t *history,
					 const cop_cells_t *cells,
					 cop_past_job_t *job);

/* text.c, json.c and swf.c each read the whole source. */
extern void cop_history_read_text(cop_history_reader_t *reader,
				  const char *fields);
extern void cop_history_read_json(cop_history_reader_t *reader);
extern void cop_history_read_swf(cop_history_reader_t *reader);

/* merge.c: makes the history's jobs from its rows */
extern void cop_history_merge(cop_history_reader_t *reader);

#endif
