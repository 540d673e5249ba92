/* history.h - the jobs of a past period, from sacct or a trace */
#ifndef COP_HISTORY_H
#define COP_HISTORY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#include "src/common/util/map.h"
#include "src/common/util/vec.h"

/* A file past the first three limits is refused; a row past the others is. */
#define COP_HISTORY_MAX_ROWS 10000000 /* not counting steps */
#define COP_HISTORY_MAX_LINE (1 << 20) /* bytes */
#define COP_HISTORY_MAX_JSON (64 << 20) /* bytes of one job with its steps */
#define COP_HISTORY_MAX_TIME 4102444800 /* the year 2100 */
#define COP_HISTORY_MAX_DURATION (3650 * 24 * 3600)
#define COP_HISTORY_MAX_NODES 1000000
#define COP_HISTORY_MAX_COUNT 100000000 /* CPUs or GPUs of a job */
#define COP_HISTORY_MAX_AMOUNT 1e15 /* MB, other GRES or licences */

/* One run of a job, as it really happened */
typedef struct cop_past_run {
	time_t start, end; /* a run that never ended ends where it had got to */
	const char *nodes; /* a host list, or NULL */
	bool preempted; /* or requeued: its work was lost */
	struct cop_past_run *next; /* the job's next run */
} cop_past_run_t;

typedef enum {
	COP_SUBMITTED_SOMEHOW, /* the history does not tell */
	COP_SUBMITTED_BATCH,
	COP_SUBMITTED_INTERACTIVE,
} cop_submitted_t;

/*
 * One job, array task or heterogeneous component, with all its rows merged.
 * Equal text is one string, so pointers may be compared. Text that the history
 * does not give is NULL.
 */
typedef struct cop_past_job {
	const char *id; /* as sacct prints it: 12, 12_4 or 12+1 */
	const char *user, *group, *account, *qos, *comment;
	const char *queue; /* from coppice:queue= in AdminComment */
	const char *partitions; /* with commas */
	const char *constraints, *reservation;
	cop_submitted_t submitted;

	/* The job's size in all. It has a CPU at least. */
	uint32_t nodes; /* 0 if any number will do */
	uint32_t cpus, gpus;
	uint64_t mem; /* MB; 0 if not given */
	const char *gpu_type; /* if the job asked for one */
	const char *gres; /* other kinds: fpga:2,nic:fast:1 */
	const char *licenses; /* matlab:2 */

	time_t submit; /* the first time */
	time_t eligible; /* never before submit */
	uint32_t run_time; /* of its last run; may be 0 */
	uint32_t time_limit; /* seconds; 0 for none, or the partition's */

	cop_past_run_t *runs; /* the earliest first; NULL if none is recorded */
	struct cop_past_job *leader; /* NULL but in a later component */
} cop_past_job_t;

/* Rows or jobs that are not in a replay, all for one cause */
typedef struct {
	char *cause; /* "never started", "Elapsed is not a duration" */
	bool unreadable; /* these are rows, and not jobs */
	size_t count;
	cop_vec_t examples; /* char: the first few, as "line 12" or "job 7_1" */
} cop_omission_t;

typedef struct {
	/* cop_past_job_t by eligible, then id; components follow the leader */
	cop_vec_t jobs;
	bool has_starts; /* every job has its runs */
	bool is_trace; /* SWF: partitions and memory are left out of the jobs */
	uint32_t trace_nodes, trace_cpus; /* by an SWF header, in all; or 0 */

	cop_vec_t omissions; /* cop_omission_t, in the order of finding */
	cop_vec_t notes; /* char: sentences on what had to be assumed */
	cop_map_t strings;
	cop_vec_t rows; /* owns the jobs and their runs */
} cop_history_t;

/*
 * Reads sacct's text or JSON, or SWF, whichever the stream holds.
 * IN fields - the columns of text that has no header, with commas; or NULL
 * RET the history, or NULL with *error set to a new string
 */
extern cop_history_t *cop_history_read(FILE *stream, const char *fields,
				       char **error);

/*
 * As cop_history_read(), from sacct: all users' jobs between those times.
 * IN submit_lines - also fetch these, which are long, to tell interactive jobs
 */
extern cop_history_t *cop_history_ask_sacct(time_t start, time_t end,
					    bool submit_lines, char **error);

/* Counts one more for that cause. Copies cause and example. */
extern void cop_omissions_add(cop_vec_t *omissions, const char *cause,
			      bool unreadable, const char *example);

extern void cop_omissions_free(cop_vec_t *omissions);

/* Accepts NULL. */
extern void cop_history_destroy(cop_history_t *history);

#endif
