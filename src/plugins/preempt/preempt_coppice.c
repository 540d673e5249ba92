/*
 * preempt/coppice - the order of the queue, and how a victim goes
 *
 * Slurm's own way of preempting takes more jobs than it needs, so it is offered
 * none. The host chooses victims, and Slurm asks in compat/preempt.c how to end
 * them.
 */
#include "src/plugins/host/hooks.h"

const char plugin_name[] = "Coppice preemption plugin";
const char plugin_type[] = "preempt/coppice";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

extern int init(void)
{
	return cop_host_check_setup();
}

extern bool preempt_p_job_preempt_check(job_queue_rec_t *preemptor,
					job_queue_rec_t *preemptee)
{
	return cop_host_goes_before(preemptor, preemptee);
}

extern bool preempt_p_preemptable(job_record_t *preemptee,
				  job_record_t *preemptor)
{
	(void) preemptor;
	return cop_host_is_candidate(preemptee);
}
