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

/*
 * Gives a running job its standing, unless it has one. A job of the class
 * guaranteed that does not fit becomes normal, unless it is checked: it has
 * just started, and the limits have seen that it fits.
 */
extern void cop_standing_give(cop_order_t *order, cop_job_t *job, bool checked);

/* RET the standing that a job keeps with its new allocation, if any */
extern cop_standing_t cop_standing_kept(const cop_job_t *job,
					const cop_alloc_t *alloc);

/* RET the standing that a waiting job would have, by its least size */
extern cop_standing_t cop_standing_foresee(const cop_order_t *order,
					   const cop_job_part_t *job_part);

/* RET the lowest standing of the job's running components */
extern cop_standing_t cop_standing_of_whole(const cop_job_t *job);

/* Demotes and promotes. It walks the running jobs, and reads the last ranks. */
extern void cop_standing_review(cop_order_t *order);

#endif
