/*
 * standing.h - which running jobs are guaranteed, and which are borrowed
 *
 * Room that opens in a guarantee goes to waiting jobs of the class guaranteed,
 * then to borrowed jobs, the oldest first. So a job that starts while such room
 * is not given out yet is borrowed, until the review of that second.
 */
#ifndef COP_STANDING_H
#define COP_STANDING_H

#include "src/common/order/order.h"

/* Gives a job that has just started its standing, unless it has one. */
extern void cop_standing_give(cop_order_t *order, cop_job_t *job);

/* RET the standing that a waiting job would have, by its least size */
extern cop_standing_t cop_standing_foresee(const cop_order_t *order,
					   const cop_job_part_t *job_part);

/* RET the lowest standing of the job's running components */
extern cop_standing_t cop_standing_of_whole(const cop_job_t *job);

/* Demotes and promotes. It walks the running jobs, and reads the last ranks. */
extern void cop_standing_review(cop_order_t *order);

#endif
