/*
 * column.h - one column of a replay's result: a policy, or what was recorded
 *
 * The JSON calls it a run. Here a run is one start of one job.
 */
#ifndef COP_REPLAY_COLUMN_H
#define COP_REPLAY_COLUMN_H

#include "src/common/totals/meter.h"
#include "src/coppice/replay/replay.h"
#include "src/sim/sim.h"

/* What became of one job */
typedef struct {
	const cop_past_job_t *job;
	const char *queue; /* NULL if it never ran */
	int64_t delay; /* once it has finished */
	uint32_t preemptions;
	bool finished;
} cop_fate_t;

typedef struct {
	cop_replay_t *replay;
	const char *name;
	const cop_policy_t *policy;
	bool recorded;

	cop_fate_t *fates; /* as the replay's jobs */
	cop_totals_t *totals;
	time_t end; /* of the last run, or the last submission */
	cop_vec_t never_ran; /* cop_omission_t */
	size_t cut_short; /* jobs that met a time limit of their queue's */
	size_t cancelled; /* victims that were not requeued */
	bool had_backlog, enforced;

	/* Only while it is played */
	cop_sim_t *sim;
	cop_meter_t *meter;
	bool all_submitted;
} cop_column_t;

/* How one run of a job ended */
typedef struct {
	time_t start, end;
	bool preempted;
	int64_t lost; /* seconds, if it was preempted */
	const char *grounds; /* NULL if they are not known */
	int64_t delay; /* if it was not preempted */
	const char *nodes; /* for --runs; NULL for those of the allocation */
	bool suspended; /* preempted, but it will go on where it stopped */
} cop_run_end_t;

/*
 * Each plays all jobs of the replay. Both borrow the policy, and add to its
 * resources. RET a new column
 */
extern cop_column_t *cop_column_play(cop_replay_t *replay, const char *name,
				     cop_policy_t *policy);

/* The policy only sorts the jobs into queues, and gives those guarantees. */
extern cop_column_t *cop_column_of_record(cop_replay_t *replay,
					  cop_policy_t *policy);

extern void cop_column_destroy(cop_column_t *column);

/* The rest is for those two. */

/* RET a column with an idle cluster, a second before the first submission */
extern cop_column_t *cop_column_open(cop_replay_t *replay, const char *name,
				     cop_policy_t *policy);

/* For the sim's hook stopping */
extern void cop_column_note_run(cop_column_t *column, const cop_sim_job_t *job,
				cop_fate_t *fate, const cop_run_end_t *run);

extern void cop_column_note_never(cop_column_t *column,
				  const cop_past_job_t *job, const char *cause);

/* Completes the totals, and frees the sim. */
extern void cop_column_close(cop_column_t *column);

#endif
