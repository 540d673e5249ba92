/*
 * churn.c - a stream of jobs through a live controller
 *
 *	churn fill COUNT PARTITION	adds jobs that stay
 *	churn flow COUNT PID		allocations that start and end at once;
 *					prints seconds, and that process's CPU
 *	churn soak COUNT SEED		jobs of mixed shape and fate
 *
 * Jobs go to the accounts a0 to a999, or for a soak a0 to a3. Takes root.
 */
#include <err.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "src/plugins/host/compat_client.h"

#define ACCOUNTS 1000
#define SOAK_ACCOUNTS 4
#define SOAK_WINDOW 60 /* jobs that are in the system at one time */

static unsigned _pick(unsigned count)
{
	return lrand48() % count;
}

static double _seconds(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now))
		err(1, "clock_gettime");
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void _describe(job_desc_msg_t *desc, unsigned accounts)
{
	static const char *const users[] = { "alice", "bob", "carol", "dave" };
	static char account[16];
	const struct passwd *user = getpwnam(users[_pick(4)]);

	if (!user)
		errx(1, "run this in the sandbox");
	snprintf(account, sizeof(account), "a%u", _pick(accounts));
	slurm_init_job_desc_msg(desc);
	desc->user_id = user->pw_uid;
	desc->group_id = user->pw_gid;
	desc->account = account;
	desc->work_dir = "/";
	desc->min_nodes = 1;
	desc->time_limit = 60;
}

/* RET the job's id, or 0 if it was refused */
static uint32_t _allocate(job_desc_msg_t *desc)
{
	resource_allocation_response_msg_t *response;
	uint32_t id;

	if (slurm_allocate_resources(desc, &response))
		return 0;
	id = COMPAT_JOB_ID(response);
	slurm_free_resource_allocation_response_msg(response);
	return id;
}

static uint32_t _submit(job_desc_msg_t *desc)
{
	static char *environment[] = { "PATH=/usr/bin:/bin" };
	submit_response_msg_t *response;
	uint32_t id;

	desc->script = "#!/bin/sh\nexec sleep 600\n";
	desc->std_out = "/dev/null";
	desc->environment = environment;
	desc->env_size = 1;
	if (slurm_submit_batch_job(desc, &response))
		return 0;
	id = COMPAT_JOB_ID(response);
	slurm_free_submit_response_response_msg(response);
	return id;
}

static void _fill(unsigned count, char *partition)
{
	while (count--) {
		job_desc_msg_t desc;

		_describe(&desc, ACCOUNTS);
		desc.partition = partition;
		if (!_allocate(&desc))
			errx(1, "a job was refused: %s", slurm_strerror(errno));
	}
}

static bool _waits(uint32_t id)
{
	resource_allocation_response_msg_t *response;

	if (slurm_allocation_lookup(id, &response))
		return errno == ESLURM_JOB_PENDING;
	slurm_free_resource_allocation_response_msg(response);
	return false;
}

static void _flow(unsigned count, pid_t controller)
{
	double wall = _seconds(CLOCK_MONOTONIC), cpu;
	clockid_t clock;

	if (clock_getcpuclockid(controller, &clock))
		errx(1, "there is no process %d", controller);
	cpu = _seconds(clock);
	while (count--) {
		job_desc_msg_t desc;
		uint32_t id;

		_describe(&desc, ACCOUNTS);
		if (!(id = _allocate(&desc)))
			errx(1, "a job was refused: %s", slurm_strerror(errno));
		while (_waits(id))
			usleep(1000);
		if (compat_complete_job(id))
			errx(1, "job %u: %s", id, slurm_strerror(errno));
	}
	printf("%f %f\n", _seconds(CLOCK_MONOTONIC) - wall,
	       _seconds(clock) - cpu);
}

static uint32_t _start_mixed(void)
{
	job_desc_msg_t desc;

	_describe(&desc, SOAK_ACCOUNTS);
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
	return _submit(&desc);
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

/* Prints the id of each job that was accepted. */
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
	unsigned count = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;

	if (!count)
		errx(2, "usage: churn fill|flow|soak COUNT PARTITION|PID|SEED");
	slurm_init(NULL);
	if (!strcmp(argv[1], "fill")) {
		_fill(count, argv[3]);
	} else if (!strcmp(argv[1], "flow")) {
		_flow(count, strtol(argv[3], NULL, 10));
	} else {
		srand48(strtol(argv[3], NULL, 10));
		_soak(count);
	}
	return EXIT_SUCCESS;
}
