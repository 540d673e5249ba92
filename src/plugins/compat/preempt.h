/* preempt.h - what Slurm asks a preempt plugin, in any release's form */
#ifndef COP_COMPAT_PREEMPT_H
#define COP_COMPAT_PREEMPT_H

#include "src/plugins/compat/compat.h"

/* The host library answers these. */

/* RET whether Slurm has to think preemption enabled, where it lets us say */
extern bool cop_host_needs_preemption(void);

/* These two need only the job read lock. */
extern uint16_t cop_host_preempt_mode(const job_record_t *job_ptr);
extern uint32_t cop_host_grace_time(const job_record_t *job_ptr);

#endif
