/*
 * reclaim_measure.c - what preemption costs the victims and the controller
 *
 * Usage: reclaim_measure loss|choice|pass NODES SEED CONTROLLER-PID
 *
 * For the cluster that the script "reclaim" starts, which it fills first.
 * Prints lines of a figure and what it is of, with a tab between.
 */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/plugins/compat/client.h"

#include "src/common/util/memory.h"
#include "testsuite/bench/controller.h"
#include "testsuite/bench/median.h"
#include "testsuite/bench/placement_job.h"
#include "testsuite/bench/reclaim_crowd.h"

#define CHOICES 5
#define PATIENCE 2000 /* a choice that takes more milliseconds is made once */
#define PASSES 21
#define WAITING 10000
#define POLL_MICROSECONDS 200000
#define MAX_POLLS 3000

static const job_t claims[] = {
	{ .tasks = 1, .cpus_per_task = 16 },
	{ 1, .exclusive = true },
	{ 4, .exclusive = true },
	{ 16, .exclusive = true },
	{ 64, .exclusive = true },
	{ 8, .tasks_per_node = 16 },
	{ .tasks = 256 },
};

/* RET the CPU milliseconds of all threads but the one that saves state */
static double _controller_time(void)
{
	return controller_time() - controller_thread_time("sstate");
}

static void _wait_for(bool (*condition)(uint32_t), uint32_t arg)
{
	for (int polls = 0; polls < MAX_POLLS; polls++) {
		usleep(POLL_MICROSECONDS);
		if (condition(arg))
			return;
	}
	errx(EXIT_FAILURE, "slurmctld did not get there in time");
}

static bool _has_victims(uint32_t id)
{
	const slurm_job_info_t *job;
	job_info_msg_t *info;
	bool chosen;

	if (slurm_load_job(&info, id, SHOW_ALL) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "job %u: %s", id, slurm_strerror(errno));
	job = info->job_array;
	/* Stock warns its victims in the pass that gives the job a reason. */
	if (controller_thread_time("coppice"))
		chosen = job->state_desc && strstr(job->state_desc, "to leave");
	else
		chosen = job->state_reason != WAIT_NO_REASON;
	slurm_free_job_info_msg(info);
	return chosen;
}

static bool _has_passed(uint32_t passes)
{
	return controller_counts().passes > passes;
}

/* RET the CPU hours lost; spent is the controller's time up to the warnings */
static double _claim(job_t job, double *spent)
{
	double before = _controller_time(), lost;
	size_t victims;
	uint32_t id;

	job.partition = "owner";
	id = job_submit_batch(&job);
	_wait_for(_has_victims, id);
	*spent = _controller_time() - before;
	job_cancel(id);
	lost = crowd_replace_victims(&victims);
	if (!victims)
		errx(EXIT_FAILURE, "nobody was preempted for job %u", id);
	return lost;
}

static void _measure_loss(void)
{
	for (size_t i = 0; i < COP_COUNT(claims); i++) {
		double spent;

		printf("%f\t", _claim(claims[i], &spent));
		job_print(stdout, &claims[i]);
		putchar('\n');
	}
}

static void _measure_choice(size_t running)
{
	double spent[CHOICES];
	size_t turns = 0;

	do
		_claim((job_t){ 64, .exclusive = true }, &spent[turns]);
	while (spent[turns++] < PATIENCE && turns < CHOICES);
	printf("%f\tVictims for 64 nodes among %zu jobs\n",
	       median(spent, turns), running);
}

static void _add_waiting(uint32_t n)
{
	job_submit_batch(
		&(job_t){ .tasks = 1 + n % 64, .partition = "scavenger" });
}

/* Each pass follows a submission, so that no result of the last one holds. */
static void _measure_pass(void)
{
	double pass[PASSES], beside = 0;
	time_t began = 0;

	for (uint32_t i = 0; i < WAITING; i++)
		_add_waiting(i);
	for (int i = -2; i < PASSES; i++) {
		uint32_t passes = controller_counts().passes;
		double before = controller_thread_time("sched_agent");

		if (!i) {
			began = time(NULL);
			beside = controller_thread_time("coppice");
		}
		_add_waiting(0);
		_wait_for(_has_passed, passes);
		pass[COP_MAX(i, 0)] =
			(controller_thread_time("sched_agent") - before) /
			(controller_counts().passes - passes);
	}
	printf("%f\tA pass with %d waiting jobs\n", median(pass, PASSES),
	       WAITING);
	printf("%f\tCoppice's own thread meanwhile, each second\n",
	       (controller_thread_time("coppice") - beside) /
		       (time(NULL) - began));
}

int main(int argc, char **argv)
{
	size_t running;

	if (argc != 5)
		errx(2,
		     "usage: reclaim_measure loss|choice|pass NODES SEED PID");
	controller_watch((pid_t) strtol(argv[4], NULL, 10));
	job_init();
	running = crowd_start(strtoul(argv[2], NULL, 10),
			      strtoull(argv[3], NULL, 10));
	if (!strcmp(argv[1], "loss"))
		_measure_loss();
	else if (!strcmp(argv[1], "choice"))
		_measure_choice(running);
	else
		_measure_pass();
	return EXIT_SUCCESS;
}
