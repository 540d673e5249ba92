/*
 * names_client.c - job_submit/client, which gives jobs an identity
 *
 * It stands in for AuthInfo=use_client_ids, which needs a Slurm with
 * auth/slurm. Every job becomes one of user "remote", in the groups "home" and
 * "lab".
 */
#include "config.h"

#include "slurm/slurm.h"
#include "slurm/slurm_errno.h"

#include "src/common/identity.h"

const char plugin_name[] = "Identities for a test";
const char plugin_type[] = "job_submit/client";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

extern int init(void)
{
	return SLURM_SUCCESS;
}

extern void fini(void)
{
}

extern int job_submit(job_desc_msg_t *desc, uint32_t submit_uid, char **err_msg)
{
	gid_t gids[] = { 70001, desc->group_id };
	char *groups[] = { "lab", "home" };
	identity_t id = { .uid = submit_uid,
			  .gid = desc->group_id,
			  .pw_name = "remote",
			  .ngids = 2,
			  .gids = gids,
			  .gr_names = groups };

	(void) err_msg;
	desc->id = copy_identity(&id);
	return SLURM_SUCCESS;
}

extern int job_modify(job_desc_msg_t *desc, void *job_ptr, uint32_t submit_uid,
		      char **err_msg)
{
	(void) desc, (void) job_ptr, (void) submit_uid, (void) err_msg;
	return SLURM_SUCCESS;
}
