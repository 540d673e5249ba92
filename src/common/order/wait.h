/* wait.h - what a job waits for, where that is not just room */
#ifndef COP_WAIT_H
#define COP_WAIT_H

#include "src/common/order/order.h"

#define COP_WAIT_PARTITIONS 4 /* the most that one reason names */

/* The reason of a job that waits for a rule in each of its partitions */
typedef struct {
	size_t count; /* 0 if the job only lacks room somewhere */
	size_t more; /* partitions that are left out */
	struct {
		const cop_partition_t *partition;
		cop_verdict_t verdict;
	} in[COP_WAIT_PARTITIONS];
	bool one_rule; /* the same rule stops the job in all partitions */
	bool never; /* the job is too large for all partitions */
} cop_wait_t;

/*
 * Sets verdict to the result of the limits check, or else to what keeps the job
 * part from room that it would fit. Leaves the ledger as it was.
 * RET whether verdict has a cause
 */
extern bool cop_wait_of_job_part(const cop_order_t *order, cop_job_t *job,
				 cop_job_part_t *job_part,
				 cop_verdict_t *verdict);

/*
 * Does cop_wait_of_job_part() for each part of the job.
 * RET the verdict that gives the reason its word
 */
extern const cop_verdict_t *cop_wait_of_job(const cop_order_t *order,
					    cop_job_t *job, cop_wait_t *wait);

/* As cop_verdict_word() and cop_verdict_text(), for those verdicts */
extern const char *cop_wait_word(const cop_verdict_t *verdict);
extern char *cop_wait_rule(const cop_ledger_t *ledger,
			   const cop_verdict_t *verdict);

/* RET a new, printable string, for a wait that has a cause */
extern char *cop_wait_text(const cop_ledger_t *ledger, const cop_wait_t *wait);

/* RET a number that changes whenever the text would, and is never 0 */
extern uint32_t cop_wait_digest(const cop_wait_t *wait);

#endif
