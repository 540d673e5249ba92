/* placement_job.c - jobs that start at once or not at all, through libslurm */
#include "testsuite/bench/placement_job.h"

#include <err.h>
#include <errno.h>
#include <pwd.h>
#include <signal.h>

#include "src/plugins/compat/client.h"
#include "src/common/util/memory.h"
#include "testsuite/bench/placement_probe.h"

#define TEXT_SIZE 64
#define LONG_WAIT 300

/* The strings that a request points to. */
typedef struct {
	char per_job[TEXT_SIZE];
	char per_node[TEXT_SIZE];
	char per_task[TEXT_SIZE];
	char cpus_per[TEXT_SIZE];
	char mem_per[TEXT_SIZE];
} tres_strings_t;

extern void job_init(void)
{
	slurm_init(NULL);
	if (slurm_ping(0) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "slurmctld does not answer");
}

static char *_gpus(char *text, uint32_t count)
{
	snprintf(text, TEXT_SIZE, "gres/gpu:%u", count);
	return count ? text : NULL;
}

static void _ask_for_gres(job_desc_msg_t *desc, const job_t *job,
			  tres_strings_t *texts)
{
	desc->tres_per_job = _gpus(texts->per_job, job->gpus);
	desc->tres_per_node = _gpus(texts->per_node, job->gpus_per_node);
	desc->tres_per_task = _gpus(texts->per_task, job->gpus_per_task);
	desc->cpus_per_tres = _gpus(texts->cpus_per, job->cpus_per_gpu);
	desc->mem_per_tres = _gpus(texts->mem_per, job->mem_per_gpu);
	if (job->nics) {
		snprintf(texts->per_job, TEXT_SIZE, "gres/gpu:%u,gres/nic:%u",
			 job->gpus, job->nics);
	}
	if (job->bind_gpus)
		desc->bitflags |= GRES_ENFORCE_BIND;
}

/* Fills in what salloc works out from its options. */
static void _ask_for_size(job_desc_msg_t *desc, const job_t *job)
{
	uint32_t tasks = job->tasks;

	if (job->min_nodes) {
		desc->min_nodes = job->min_nodes;
		desc->max_nodes = COP_MAX(job->min_nodes, job->max_nodes);
	}
	if (job->tasks_per_node)
		desc->ntasks_per_node = job->tasks_per_node;
	if (job->tasks_per_socket)
		desc->ntasks_per_socket = job->tasks_per_socket;
	if (tasks) {
		desc->num_tasks = tasks;
		desc->bitflags |= JOB_NTASKS_SET;
	} else {
		tasks = COP_MAX(job->min_nodes, 1) *
			COP_MAX(job->tasks_per_node, 1);
	}
	if (job->cpus_per_task) {
		desc->cpus_per_task = desc->pn_min_cpus = job->cpus_per_task;
		desc->bitflags |= JOB_CPUS_SET;
	}
	desc->min_cpus = tasks * COP_MAX(job->cpus_per_task, 1);
	if (job->mem_per_cpu)
		desc->pn_min_memory = job->mem_per_cpu | MEM_PER_CPU;
	if (job->mem_per_node)
		desc->pn_min_memory = job->mem_per_node;
	if (job->minutes)
		desc->time_limit = job->minutes;
}

static void _ask_for_place(job_desc_msg_t *desc, const job_t *job)
{
	desc->partition = job->partition;
	desc->req_nodes = job->required;
	desc->exc_nodes = job->excluded;
	desc->contiguous = job->contiguous;
	if (job->exclusive)
		desc->shared = JOB_SHARED_NONE;
	if (job->spread)
		desc->bitflags |= SPREAD_JOB;
	if (job->switches) {
		desc->req_switch = job->switches;
		desc->wait4switch = job->wait_is_over ? 0 : LONG_WAIT;
	}
}

static void _name_owner(job_desc_msg_t *desc, const job_t *job)
{
	const struct passwd *user = job->user ? getpwnam(job->user) : NULL;

	if (job->user && !user)
		errx(EXIT_FAILURE, "there is no user %s", job->user);
	desc->user_id = user ? user->pw_uid : getuid();
	desc->group_id = user ? user->pw_gid : getgid();
	desc->account = job->account;
}

static void _ask(job_desc_msg_t *desc, const job_t *job, tres_strings_t *texts)
{
	slurm_init_job_desc_msg(desc);
	desc->work_dir = "/";
	desc->licenses = job->licenses;
	_name_owner(desc, job);
	_ask_for_size(desc, job);
	_ask_for_gres(desc, job, texts);
	_ask_for_place(desc, job);
}

/* RET whether slurmctld refused the job, as opposed to not being reached */
static bool _is_refusal(int error)
{
	return ((error >= ESLURM_INVALID_PARTITION_NAME) &&
		(error < SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT)) ||
	       compat_is_topology_error(error);
}

/* Slurm gives an allocation to its sender. RET 0, or Slurm's error */
static int _allocate_as_owner(job_desc_msg_t *desc,
			      resource_allocation_response_msg_t **response)
{
	int error;

	if (setegid(desc->group_id) || seteuid(desc->user_id))
		err(EXIT_FAILURE, "cannot become user %u", desc->user_id);
	error = slurm_allocate_resources(desc, response) ? errno : 0;
	if (seteuid(getuid()) || setegid(getgid()))
		err(EXIT_FAILURE, "cannot become user %u again", getuid());
	return error;
}

extern uint32_t job_start(const job_t *job, bool on_stock)
{
	resource_allocation_response_msg_t *response = NULL;
	job_desc_msg_t desc;
	tres_strings_t texts;
	uint32_t id;
	int error;

	_ask(&desc, job, &texts);
	desc.name = on_stock ? PROBE_STOCK_NAME : "coppice";
	desc.immediate = 1;
	if ((error = _allocate_as_owner(&desc, &response))) {
		if (!_is_refusal(error))
			errx(EXIT_FAILURE, "allocate: %s",
			     slurm_strerror(error));
		return 0;
	}
	id = COMPAT_JOB_ID(response);
	slurm_free_resource_allocation_response_msg(response);
	return id;
}

extern uint32_t job_submit_batch(const job_t *job)
{
	char *environment[] = { "PATH=/bin" };
	submit_response_msg_t *response = NULL;
	job_desc_msg_t desc;
	tres_strings_t texts;
	uint32_t id;

	_ask(&desc, job, &texts);
	desc.script = "#!/bin/sh\n";
	desc.environment = environment;
	desc.env_size = COP_COUNT(environment);
	if (slurm_submit_batch_job(&desc, &response) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "submit: %s", slurm_strerror(errno));
	id = COMPAT_JOB_ID(response);
	slurm_free_submit_response_response_msg(response);
	return id;
}

extern void job_cancel(uint32_t id)
{
	if (id && (slurm_kill_job(id, SIGKILL, 0) != SLURM_SUCCESS))
		errx(EXIT_FAILURE, "cancel %u: %s", id, slurm_strerror(errno));
}

static void _print_number(FILE *out, const char *option, uint32_t number)
{
	if (number)
		fprintf(out, "%s%u", option, number);
}

static void _print_text(FILE *out, const char *option, const char *text)
{
	if (text)
		fprintf(out, "%s%s", option, text);
}

extern void job_print(FILE *out, const job_t *job)
{
	_print_number(out, " -N", job->min_nodes);
	_print_number(out, "-", job->max_nodes);
	_print_number(out, " -n", job->tasks);
	_print_number(out, " -c", job->cpus_per_task);
	_print_number(out, " --ntasks-per-node=", job->tasks_per_node);
	_print_number(out, " --ntasks-per-socket=", job->tasks_per_socket);
	_print_number(out, " --gpus=", job->gpus);
	_print_number(out, " --gpus-per-node=", job->gpus_per_node);
	_print_number(out, " --gpus-per-task=", job->gpus_per_task);
	_print_number(out, " --cpus-per-gpu=", job->cpus_per_gpu);
	_print_number(out, " TresPerJob=gres/nic:", job->nics);
	_print_number(out, " --mem-per-cpu=", job->mem_per_cpu);
	_print_number(out, " --mem=", job->mem_per_node);
	_print_number(out, " --mem-per-gpu=", job->mem_per_gpu);
	_print_number(out, " --switches=", job->switches);
	_print_text(out, "@", job->wait_is_over ? "0" : NULL);
	_print_text(out, " --", job->exclusive ? "exclusive" : NULL);
	_print_text(out, " --gres-flags=",
		    job->bind_gpus ? "enforce-binding" : NULL);
	_print_text(out, " --", job->spread ? "spread-job" : NULL);
	_print_text(out, " --", job->contiguous ? "contiguous" : NULL);
	_print_text(out, " -L ", job->licenses);
	_print_text(out, " -p ", job->partition);
	_print_text(out, " -w ", job->required);
	_print_text(out, " -x ", job->excluded);
}

extern char *job_node_list(const bool *chosen, uint32_t node_count)
{
	char *list = cop_calloc(node_count, sizeof(",n4294967295")),
	     *end = list;

	for (uint32_t node = 0; node < node_count; node++)
		if (chosen[node])
			end += sprintf(end, "%sn%u", (end > list) ? "," : "",
				       node + 1);
	if (end > list)
		return list;
	free(list);
	return NULL;
}
