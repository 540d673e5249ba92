/* preempt.c - how Slurm asks preempt/coppice about a victim */
#include "src/plugins/compat/preempt.h"

#if COP_SLURM_SINCE(25, 5)

extern uint16_t preempt_p_get_mode(job_record_t *job_ptr)
{
	return cop_host_preempt_mode(job_ptr);
}

extern uint32_t preempt_p_get_prio(job_record_t *job_ptr)
{
	return job_ptr->node_cnt;
}

extern uint32_t preempt_p_get_grace_time(job_record_t *job_ptr)
{
	return cop_host_grace_time(job_ptr);
}

#else

extern int preempt_p_get_data(job_record_t *job_ptr,
			      slurm_preempt_data_type_t data_type, void *data)
{
	switch (data_type) {
	case PREEMPT_DATA_ENABLED:
		*(bool *) data = cop_host_needs_preemption();
		return SLURM_SUCCESS;
	case PREEMPT_DATA_MODE:
		*(uint16_t *) data = cop_host_preempt_mode(job_ptr);
		return SLURM_SUCCESS;
	case PREEMPT_DATA_PRIO:
		*(uint32_t *) data = job_ptr->node_cnt;
		return SLURM_SUCCESS;
	case PREEMPT_DATA_GRACE_TIME:
		*(uint32_t *) data = cop_host_grace_time(job_ptr);
		return SLURM_SUCCESS;
	default:
		return SLURM_ERROR;
	}
}

#endif
