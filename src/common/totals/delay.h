/* delay.h - the bins of delay and of job size, by which jobs are counted */
#ifndef COP_DELAY_H
#define COP_DELAY_H

#include "src/common/ledger/job.h"

/* The coarse bins that a result shows lie between these seconds. */
#define COP_DELAY_EDGES 6
extern const uint32_t cop_delay_edges[COP_DELAY_EDGES];

/* Stored totals have these by number. */
#define COP_JOB_SIZES 5
extern const char *const cop_job_sizes[COP_JOB_SIZES];

/*
 * A fine bin lies within one coarse bin. It is a second wide below 32 seconds,
 * and at most a sixteenth of its start above that.
 * RET the start of the delay's fine bin
 */
extern uint32_t cop_delay_bin(int64_t delay);

/* RET the delay that stands for all in a fine bin */
extern double cop_delay_of_bin(uint32_t bin);

/* RET how many of the edges the delay has reached */
extern int cop_delay_coarse_bin(int64_t delay);

/* RET the index in cop_job_sizes of what the job holds, or else asks for */
extern int cop_job_size(const cop_ledger_t *ledger, const cop_job_t *job);

#endif
