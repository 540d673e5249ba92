/* rivals.h - the room that other queues keep taking under their guarantees */
#ifndef COP_RIVALS_H
#define COP_RIVALS_H

#include "src/common/order/order.h"

/* During a ranking: the job would start once others of its queue had ended. */
extern void cop_rivals_note(cop_order_t *order, const cop_job_part_t *job_part);

/*
 * Sets what the other queues leave for each queue, by the last ranking. Call it
 * about once a second, and only if the scheduler follows that ranking.
 */
extern void cop_rivals_measure(cop_order_t *order);

/*
 * RET NULL if the other queues leave enough for the job; else the one of them
 *	that takes most, or its parent if that is an auto-created leaf
 */
extern const cop_queue_t *cop_rivals_find(const cop_order_t *order,
					  const cop_job_t *job,
					  const cop_job_part_t *job_part);

#endif
