/*
 * burst_buffer/coppice - admits a job to its queue, and lets it try to start
 *
 * No buffers are involved. This interface has the only veto on one job that
 * both of Slurm's schedulers ask for and that holds up no other job. Slurm
 * calls each function here with the interface's mutex held, so none may end a
 * job or take a lock of slurmctld's.
 */
#include "src/plugins/host/hooks.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define GO 1
#define WAIT (-1)

const char plugin_name[] = "Coppice queue plugin";
const char plugin_type[] = "burst_buffer/coppice";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

extern int init(void)
{
	return cop_host_check_setup();
}

extern void fini(void)
{
	cop_host_pause();
}

/* After a reconfigure that failed, only the periodic call comes. */
extern int bb_p_load_state(bool init_config)
{
	if (init_config)
		cop_host_start();
	cop_host_run();
	return SLURM_SUCCESS;
}

extern int bb_p_job_validate(job_desc_msg_t *job_desc, uid_t submit_uid,
			     char **err_msg)
{
	return cop_host_admit(job_desc, err_msg);
}

extern int bb_p_job_validate2(job_record_t *job_ptr, char **err_msg)
{
	cop_host_submitted(job_ptr);
	return SLURM_SUCCESS;
}

extern int bb_p_job_test_stage_in(job_record_t *job_ptr, bool test_only)
{
	return cop_host_gate(job_ptr, test_only) ? GO : WAIT;
}

extern int bb_p_job_try_stage_in(list_t *job_queue)
{
	cop_host_end_pass();
	return SLURM_SUCCESS;
}

extern int bb_p_job_start_stage_out(job_record_t *job_ptr)
{
	cop_host_changed(job_ptr);
	return SLURM_SUCCESS;
}

extern int bb_p_job_cancel(job_record_t *job_ptr)
{
	cop_host_changed(job_ptr);
	return SLURM_SUCCESS;
}

extern char *bb_p_get_status(uint32_t argc, char **argv, uint32_t uid,
			     uint32_t gid)
{
	return cop_host_ask(argc, argv, uid);
}

/* The rest is as Slurm behaves with no burst buffer plugin. */

extern char *bb_p_build_het_job_script(char *script, uint32_t het_job_offset)
{
	return xstrdup(script);
}

extern uint64_t bb_p_get_system_size(void)
{
	return 0;
}

extern int bb_p_state_pack(uid_t uid, buf_t *buffer, uint16_t protocol_version)
{
	return SLURM_SUCCESS;
}

extern int bb_p_reconfig(void)
{
	return SLURM_SUCCESS;
}

extern void bb_p_job_set_tres_cnt(job_record_t *job_ptr, uint64_t *tres_cnt,
				  bool locked)
{
}

extern time_t bb_p_job_get_est_start(job_record_t *job_ptr)
{
	return time(NULL);
}

extern int bb_p_job_begin(job_record_t *job_ptr)
{
	return SLURM_SUCCESS;
}

extern int bb_p_job_revoke_alloc(job_record_t *job_ptr)
{
	return SLURM_SUCCESS;
}

extern int bb_p_job_test_post_run(job_record_t *job_ptr)
{
	return GO;
}

extern int bb_p_job_test_stage_out(job_record_t *job_ptr)
{
	return GO;
}

extern int bb_p_run_script(char *func, uint32_t job_id, uint32_t argc,
			   char **argv, job_info_msg_t *job_info,
			   char **resp_msg)
{
	return SLURM_SUCCESS;
}

extern char *bb_p_xlate_bb_2_tres_str(char *burst_buffer)
{
	return NULL;
}
