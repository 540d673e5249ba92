/*
 * reclaim_measure.c - what preemption costs the victims and the controller
 *
 * Usage: reclaim_measure loss|choice|pass NODES SEED CONTROLLER-PID
 *
 * For the cluster that the script "reclaim" starts, which it fills first.
 * Prints lines of a figure and what it is of, with a tab between.
 */
#include "config.h"

#include <err.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/plugins/compat/client.h"

#include "src/common/slurm_protocol_defs.h"
#include "src/common/util/memory.h"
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

static pid_t controller;

static bool _read_line(const char *folder, const char *name, char *line,
		       int size)
{
	char path[128];
	FILE *file;
	bool read;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	if (!(file = fopen(path, "r")))
		return false;
	read = fgets(line, size, file);
	line[read ? strcspn(line, "\n") : 0] = '\0';
	fclose(file);
	return read;
}

/* RET the CPU milliseconds of the controller's thread of that name, or 0 */
static double _thread_time(const char *name)
{
	char line[128];
	double time = 0;
	glob_t found;

	snprintf(line, sizeof(line), "/proc/%d/task/*", controller);
	if (glob(line, 0, NULL, &found))
		errx(EXIT_FAILURE, "slurmctld is gone");
	for (size_t i = 0; i < found.gl_pathc && !time; i++)
		if (_read_line(found.gl_pathv[i], "comm", line, sizeof(line)) &&
		    !strcmp(line, name) &&
		    _read_line(found.gl_pathv[i], "schedstat", line,
			       sizeof(line)))
			time = strtod(line, NULL) / 1e6;
	globfree(&found);
	return time;
}

/* RET the CPU milliseconds of all its threads but the one that saves state */
static double _controller_time(void)
{
	struct timespec now;
	clockid_t clock;

	if (clock_getcpuclockid(controller, &clock) ||
	    clock_gettime(clock, &now))
		errx(EXIT_FAILURE, "slurmctld is gone");
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6 - _thread_time("sstate");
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
	if (_thread_time("coppice"))
		chosen = job->state_desc && strstr(job->state_desc, "to leave");
	else
		chosen = job->state_reason != WAIT_NO_REASON;
	slurm_free_job_info_msg(info);
	return chosen;
}

static uint32_t _passes(void)
{
	stats_info_request_msg_t request = { STAT_COMMAND_GET };
	stats_info_response_msg_t *stats;
	uint32_t passes;

	if (slurm_get_statistics(&stats, &request) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "statistics: %s", slurm_strerror(errno));
	passes = stats->schedule_cycle_counter;
	slurm_free_stats_response_msg(stats);
	return passes;
}

static bool _has_passed(uint32_t passes)
{
	return _passes() > passes;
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
		uint32_t passes = _passes();
		double before = _thread_time("sched_agent");

		if (!i) {
			began = time(NULL);
			beside = _thread_time("coppice");
		}
		_add_waiting(0);
		_wait_for(_has_passed, passes);
		pass[COP_MAX(i, 0)] = (_thread_time("sched_agent") - before) /
				      (_passes() - passes);
	}
	printf("%f\tA pass with %d waiting jobs\n", median(pass, PASSES),
	       WAITING);
	printf("%f\tCoppice's own thread meanwhile, each second\n",
	       (_thread_time("coppice") - beside) / (time(NULL) - began));
}

int main(int argc, char **argv)
{
	size_t running;

	if (argc != 5)
		errx(2,
		     "usage: reclaim_measure loss|choice|pass NODES SEED PID");
	controller = strtol(argv[4], NULL, 10);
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
