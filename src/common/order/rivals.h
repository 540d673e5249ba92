/* rivals.h - the room that other queues keep taking under their guarantees */
#ifndef COP_RIVALS_H
#define COP_RIVALS_H

#include "src/common/ledger/job.h"

/* During a ranking: the job part would start once jobs of its own queue have
 * ended.
 */
extern void cop_rivals_note(const cop_ledger_t *ledger,
			    const cop_job_part_t *job_part);

/*
 * Sets what the other queues leave for each queue, by the last ranking. Call it
 * about once a second, and only if the scheduler follows the ranking's order.
 */
extern void cop_rivals_measure(cop_ledger_t *ledger);

/*
 * RET NULL if the other queues leave enough for the job part; else the one of
 *them that takes most, or its parent if that is an auto-created leaf
 */
extern const cop_queue_t *cop_rivals_find(const cop_ledger_t *ledger,
					  const cop_job_t *job,
					  const cop_job_part_t *job_part);

#endif
