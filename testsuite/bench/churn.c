/*
 * churn.c - a stream of jobs through a live controller
 *
 * Usage: churn soak COUNT SEED
 *
 * Starts jobs of mixed shape and fate in the accounts a0 to a3, and prints
 * their ids. Takes root.
 */
#include <err.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/plugins/compat/client.h"

#define ACCOUNTS 4
#define SOAK_WINDOW 60 /* jobs that are in the system at one time */

static unsigned _pick(unsigned count)
{
	return lrand48() % count;
}

static void _describe(job_desc_msg_t *desc)
{
	static const char *const users[] = { "alice", "bob", "carol", "dave" };
	static char account[16];
	const struct passwd *user = getpwnam(users[_pick(4)]);

	if (!user)
		errx(1, "run this in the sandbox");
	snprintf(account, sizeof(account), "a%u", _pick(ACCOUNTS));
	slurm_init_job_desc_msg(desc);
	desc->user_id = user->pw_uid;
	desc->group_id = user->pw_gid;
	desc->account = account;
	desc->work_dir = "/";
	desc->min_nodes = 1;
	desc->time_limit = 60;
}

/* Slurm gives an allocation to its sender, whatever user the request names. */
static int _allocate_as_owner(job_desc_msg_t *desc,
			      resource_allocation_response_msg_t **response)
{
	int rc;

	if (setegid(desc->group_id) || seteuid(desc->user_id))
		err(1, "cannot become user %u", desc->user_id);
	rc = slurm_allocate_resources(desc, response);
	if (seteuid(0) || setegid(0))
		err(1, "cannot become root again");
	return rc;
}

/* RET the job's id, or 0 if it was refused */
static uint32_t _allocate(job_desc_msg_t *desc)
{
	resource_allocation_response_msg_t *response;
	uint32_t id;

	if (_allocate_as_owner(desc, &response))
		return 0;
	id = COMPAT_JOB_ID(response);
	slurm_free_resource_allocation_response_msg(response);
	return id;
}

static uint32_t _submit(job_desc_msg_t *desc, char *script)
{
	static char *environment[] = { "PATH=/usr/bin:/bin" };
	submit_response_msg_t *response;
	uint32_t id;

	desc->script = script;
	desc->std_out = "/dev/null";
	desc->environment = environment;
	desc->env_size = 1;
	if (slurm_submit_batch_job(desc, &response))
		return 0;
	id = COMPAT_JOB_ID(response);
	slurm_free_submit_response_response_msg(response);
	return id;
}

static uint32_t _start_mixed(void)
{
	job_desc_msg_t desc;

	_describe(&desc);
	desc.min_nodes += !_pick(5);
	desc.max_nodes = desc.min_nodes + (_pick(8) ? 0 : 2);
	desc.min_cpus = desc.num_tasks = desc.min_nodes * (1 + _pick(3));
	desc.partition = _pick(4) ? "main" : "side,main";
	desc.tres_per_node = _pick(5) ? NULL : "gres/gpu:1";
	desc.licenses = _pick(10) ? NULL : "sim";
	if (!_pick(8))
		desc.shared = JOB_SHARED_NONE;
	if (!_pick(16))
		desc.pn_min_memory = 0;
	if (_pick(12))
		return _allocate(&desc);
	desc.array_inx = _pick(2) ? NULL : "1-3%2";
	return _submit(&desc, "#!/bin/sh\nexec sleep 600\n");
}

/* Most of these do not suit the job's state, and Slurm refuses them. */
static void _disturb(uint32_t id)
{
	job_desc_msg_t change;

	slurm_init_job_desc_msg(&change);
	COMPAT_JOB_ID(&change) = id;
	switch (_pick(24)) {
	case 0:
		slurm_requeue(id, 0);
		return;
	case 1:
		slurm_suspend(id);
		return;
	case 2:
		slurm_resume(id);
		return;
	case 3:
		change.account = "a1";
		break;
	case 4:
		change.min_nodes = 1;
		break;
	default:
		return;
	}
	slurm_update_job(&change);
}

static void _soak(unsigned count)
{
	uint32_t window[SOAK_WINDOW] = { 0 };

	for (unsigned i = 0; i < count + SOAK_WINDOW; i++) {
		uint32_t *id = &window[i % SOAK_WINDOW];
		uint32_t other = window[_pick(SOAK_WINDOW)];

		if (other)
			_disturb(other);
		if (*id)
			slurm_kill_job(*id, SIGKILL, 0);
		if ((*id = i < count ? _start_mixed() : 0))
			printf("%u\n", *id);
	}
}

int main(int argc, char **argv)
{
	if ((argc != 4) || (strcmp(argv[1], "soak") != 0))
		errx(2, "usage: churn soak COUNT SEED");
	slurm_init(NULL);
	srand48(strtol(argv[3], NULL, 10));
	_soak(strtoul(argv[2], NULL, 10));
	return EXIT_SUCCESS;
}
