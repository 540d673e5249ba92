/*
 * burst_buffer/coppice - admits a job to its queue, and lets it try to start
 *
 * No buffers are involved. This interface has the only veto on one job that
 * both of Slurm's schedulers ask for and that holds up no other job. Slurm
 * calls each function here with the interface's mutex held, so none may end a
 * job or take a lock of slurmctld's.
 *
 * Slurm loads only one such plugin, so this one loads the site's own, if
 * coppice.conf names one, and passes every call on.
 */
#include "src/plugins/host/hooks.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define GO 1
#define WAIT (-1)

const char plugin_name[] = "Coppice queue plugin";
const char plugin_type[] = "burst_buffer/coppice";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static plugin_context_t *site;

/* Calls the site's plugin, or gives what Slurm does with none. */
#define SITE(otherwise, name, ...)                                             \
	(site ? ((__typeof__(name) *) plugin_get_sym(site->cur_plugin,         \
						     #name))(__VA_ARGS__) :    \
		(otherwise))

static int _load_site(void)
{
	static const char *names[] = { "bb_p_load_state" };
	const char *type = cop_host_burst_buffer_type();
	void *functions[1];

	if (type)
		site = plugin_context_create("burst_buffer", type, functions,
					     names, sizeof(names));
	if (site || !type)
		return SLURM_SUCCESS;
	error("coppice: cannot load BurstBufferType=%s, which coppice.conf names",
	      type);
	return SLURM_ERROR;
}

static int _is_held_back(void *job_ptr, void *arg)
{
	return !((job_record_t *) job_ptr)->start_time;
}

/* slurmscriptd loads this too, only to run the site's script. */
extern int init(void)
{
	if (running_in_slurmctld() && cop_host_check_setup() != SLURM_SUCCESS)
		return SLURM_ERROR;
	return _load_site();
}

extern void fini(void)
{
	cop_host_pause();
	if (site)
		plugin_context_destroy(site);
	site = NULL;
}

/* After a reconfigure that failed, only the periodic call comes. */
extern int bb_p_load_state(bool init_config)
{
	if (init_config)
		cop_host_start();
	cop_host_run();
	return SITE(SLURM_SUCCESS, bb_p_load_state, init_config);
}

extern int bb_p_job_validate(job_desc_msg_t *job_desc, uid_t submit_uid,
			     char **err_msg)
{
	int rc = cop_host_admit(job_desc, err_msg);

	return rc != SLURM_SUCCESS ? rc :
				     SITE(SLURM_SUCCESS, bb_p_job_validate,
					  job_desc, submit_uid, err_msg);
}

extern int bb_p_job_validate2(job_record_t *job_ptr, char **err_msg)
{
	int rc = cop_host_submitted(job_ptr, err_msg);

	return rc != SLURM_SUCCESS ? rc :
				     SITE(SLURM_SUCCESS, bb_p_job_validate2,
					  job_ptr, err_msg);
}

extern int bb_p_job_test_stage_in(job_record_t *job_ptr, bool test_only)
{
	if (!cop_host_gate(job_ptr, test_only))
		return WAIT;
	return SITE(GO, bb_p_job_test_stage_in, job_ptr, test_only);
}

extern int bb_p_job_try_stage_in(list_t *job_queue)
{
	cop_host_end_pass();
	list_delete_all(job_queue, _is_held_back, NULL);
	return SITE(SLURM_SUCCESS, bb_p_job_try_stage_in, job_queue);
}

extern int bb_p_job_start_stage_out(job_record_t *job_ptr)
{
	cop_host_changed(job_ptr);
	return SITE(SLURM_SUCCESS, bb_p_job_start_stage_out, job_ptr);
}

extern int bb_p_job_cancel(job_record_t *job_ptr)
{
	cop_host_changed(job_ptr);
	return SITE(SLURM_SUCCESS, bb_p_job_cancel, job_ptr);
}

extern char *bb_p_get_status(uint32_t argc, char **argv, uint32_t uid,
			     uint32_t gid)
{
	if (site && (!argc || xstrncmp(argv[0], "coppice-", 8)))
		return SITE(NULL, bb_p_get_status, argc, argv, uid, gid);
	cop_host_run();
	return cop_host_ask(argc, argv, uid);
}

extern char *bb_p_build_het_job_script(char *script, uint32_t het_job_offset)
{
	return SITE(xstrdup(script), bb_p_build_het_job_script, script,
		    het_job_offset);
}

extern uint64_t bb_p_get_system_size(void)
{
	return SITE(0, bb_p_get_system_size, );
}

extern int bb_p_state_pack(uid_t uid, buf_t *buffer, uint16_t protocol_version)
{
	return SITE(SLURM_SUCCESS, bb_p_state_pack, uid, buffer,
		    protocol_version);
}

extern int bb_p_reconfig(void)
{
	return SITE(SLURM_SUCCESS, bb_p_reconfig, );
}

extern void bb_p_job_set_tres_cnt(job_record_t *job_ptr, uint64_t *tres_cnt,
				  bool locked)
{
	SITE((void) 0, bb_p_job_set_tres_cnt, job_ptr, tres_cnt, locked);
}

extern time_t bb_p_job_get_est_start(job_record_t *job_ptr)
{
	return SITE(time(NULL), bb_p_job_get_est_start, job_ptr);
}

extern int bb_p_job_begin(job_record_t *job_ptr)
{
	return SITE(SLURM_SUCCESS, bb_p_job_begin, job_ptr);
}

extern int bb_p_job_revoke_alloc(job_record_t *job_ptr)
{
	return SITE(SLURM_SUCCESS, bb_p_job_revoke_alloc, job_ptr);
}

extern int bb_p_job_test_post_run(job_record_t *job_ptr)
{
	return SITE(GO, bb_p_job_test_post_run, job_ptr);
}

extern int bb_p_job_test_stage_out(job_record_t *job_ptr)
{
	return SITE(GO, bb_p_job_test_stage_out, job_ptr);
}

extern int bb_p_run_script(char *func, uint32_t job_id, uint32_t argc,
			   char **argv, job_info_msg_t *job_info,
			   char **resp_msg)
{
	return SITE(SLURM_SUCCESS, bb_p_run_script, func, job_id, argc, argv,
		    job_info, resp_msg);
}

extern char *bb_p_xlate_bb_2_tres_str(char *burst_buffer)
{
	return SITE(NULL, bb_p_xlate_bb_2_tres_str, burst_buffer);
}
