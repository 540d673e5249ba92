/* remedy.h - what would let a waiting job start */
#ifndef COP_REMEDY_H
#define COP_REMEDY_H

#include "src/common/conf/format.h"
#include "src/common/order/order.h"

/* In local time, as Slurm writes it */
extern cop_formatted_t cop_moment_text(time_t when);

/* RET a new string, for a job that a rule stops in that partition */
extern char *cop_remedy_for_verdict(const cop_ledger_t *ledger,
				    const cop_job_t *job,
				    const cop_job_part_t *job_part,
				    const cop_verdict_t *verdict);

/* RET a new string, for a job that no rule stops in that partition */
extern char *cop_remedy_for_room(const cop_order_t *order, const cop_job_t *job,
				 const cop_job_part_t *job_part, bool preempts);

#endif
