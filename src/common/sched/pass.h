/* pass.h - which jobs may try to start, and who blocks whom in a pass */
#ifndef COP_PASS_H
#define COP_PASS_H

#include "src/common/sched/sched.h"

typedef enum {
	COP_MAY_TRY,
	COP_WAITS_IN_LINE, /* for a rule, or behind another job */
	COP_WAITS_FOR_ROOM,
} cop_admission_t;

/*
 * The scheduler asks this before it looks for nodes for a job.
 * IN asked - without its node sets
 * IN test_only - the job is not about to start, so only rules count
 */
extern cop_admission_t cop_pass_judge(cop_sched_t *sched,
				      const cop_selection_t *asked,
				      bool test_only);

/*
 * The selector has found nothing for a job that the scheduler let try. Asks for
 * another pass if the job has blocked this one only by being too large.
 */
extern void cop_pass_note_failure(cop_sched_t *sched,
				  const cop_selection_t *selection);

/*
 * Call it before the ledger has the start.
 * IN waiting - the job, or the array of which the job of that id was a task
 * IN job_part - where it starts, or NULL if that is none of its partitions
 */
extern void cop_pass_note_start(cop_sched_t *sched, cop_job_t *waiting,
				const cop_job_part_t *job_part, uint32_t id,
				const cop_alloc_t *alloc);

/* A backend calls it between two passes of the main scheduler. */
extern void cop_pass_end(cop_sched_t *sched);

#endif
