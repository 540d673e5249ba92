/*
 * planning_start.c - the controller's CPU time to start a job, or to refuse it
 *
 * Each job is an allocation that starts at once or not at all, and is then
 * cancelled. Its time is that of all threads, from the request until slurmctld
 * is at rest, but for the saving of state and the waking of emulated nodes.
 * Ordinary shapes also start as batch jobs, a few in each pass of the main
 * scheduler, and then only the scheduler's thread counts.
 *
 * Prints a line for each shape and way: its kind, or "pass"; the median of its
 * milliseconds; whether it started; and its options.
 */
#include <string.h>
#include <unistd.h>

#include "src/common/util/memory.h"
#include "testsuite/bench/controller.h"
#include "testsuite/bench/median.h"
#include "testsuite/bench/planning_driver.h"

#define TURNS 15
#define PASS_TURNS 5
#define JOBS_A_PASS 8
#define PATIENCE 1000 /* milliseconds, after which a shape has no turns */
#define HALF UINT32_MAX /* stands for half the nodes */

/* The clock of a running thread moves only at the kernel's ticks. */
#define REST_MICROSECONDS 11000

typedef struct {
	const char *kind;
	job_t job;
} job_shape_t;

typedef struct {
	double times[TURNS], spent;
	size_t turns;
	bool started;
} timing_t;

static const job_shape_t shapes[] = {
	{ "ordinary", { .tasks = 1, .mem_per_node = 4000 } },
	{ "ordinary", { .tasks = 256, .mem_per_cpu = 2000 } },
	{ "ordinary", { 4, .exclusive = true } },
	{ "ordinary",
	  { 1, .cpus_per_task = 8, .gpus_per_node = 1,
	    .mem_per_node = 32000 } },
	{ "ordinary",
	  { .tasks = 4,
	    .cpus_per_task = 6,
	    .gpus_per_task = 1,
	    .mem_per_cpu = 8000 } },
	{ "ordinary", { .gpus = 16, .cpus_per_gpu = 8, .mem_per_gpu = 48000 } },
	{ "ordinary",
	  { 16, .cpus_per_task = 8, .tasks_per_node = 8, .gpus_per_node = 8 } },
	{ "unusual", { 4, .gpus_per_node = 8, .contiguous = true } },
	{ "unusual", { 8, .tasks = 64, .spread = true } },
	{ "unusual", { 8, .gpus_per_node = 8, .switches = 1 } },
	{ "unusual", { 1, .gpus_per_node = 1, .licenses = "solver:2" } },
	{ "unusual", { 2, .tasks = 16, .tasks_per_socket = 4 } },
	{ "unusual", { 4, 32, .gpus_per_node = 8 } },
	{ "unusual", { HALF, .tasks_per_node = 4 } },
	{ "unusual", { HALF, .gpus_per_node = 8 } }, /* too few are idle */
};

static job_t _job_of(const job_shape_t *shape, uint32_t node_count)
{
	job_t job = shape->job;

	if (job.min_nodes == HALF)
		job.min_nodes = node_count / 2;
	job.minutes = 240;
	job.account = "a0";
	job.user = "alice";
	return job;
}

/* RET the milliseconds that count, once slurmctld is at rest */
static double _time_at_rest(void)
{
	double before, uncounted, now = controller_time();

	do {
		before = now;
		usleep(REST_MICROSECONDS);
		uncounted = controller_thread_time("sstate") +
			    controller_thread_time("powersave");
		now = controller_time();
	} while (now > before);
	return now - uncounted;
}

static void _take_turn(timing_t *timing, job_t job)
{
	double start = _time_at_rest();
	uint32_t id = job_start(&job, false);

	timing->times[timing->turns] = _time_at_rest() - start;
	timing->spent += timing->times[timing->turns++];
	timing->started = id;
	job_cancel(id);
}

static void _take_pass(timing_t *timing, job_t job)
{
	uint32_t ids[JOBS_A_PASS], started = controller_counts().started;
	double start = controller_thread_time("sched_agent");

	for (int i = 0; i < JOBS_A_PASS; i++)
		ids[i] = job_submit_batch(&job);
	while (controller_counts().started < started + JOBS_A_PASS)
		usleep(10 * REST_MICROSECONDS);
	_time_at_rest();
	timing->times[timing->turns++] =
		(controller_thread_time("sched_agent") - start) / JOBS_A_PASS;
	timing->started = true;
	for (int i = 0; i < JOBS_A_PASS; i++)
		job_cancel(ids[i]);
}

static void _print(const char *kind, timing_t *timing, job_t job)
{
	printf("%s %.3f %d", kind, median(timing->times, timing->turns),
	       timing->started);
	job_print(stdout, &job);
	putchar('\n');
}

/* The shapes take turns, so that none gains from having just been asked. */
extern void measure_start(uint32_t node_count)
{
	timing_t timings[COP_COUNT(shapes)] = { 0 };

	for (int turn = 0; turn < TURNS; turn++)
		for (size_t i = 0; i < COP_COUNT(shapes); i++)
			if (timings[i].spent < PATIENCE)
				_take_turn(&timings[i],
					   _job_of(&shapes[i], node_count));
	for (size_t i = 0; i < COP_COUNT(shapes); i++)
		_print(shapes[i].kind, &timings[i],
		       _job_of(&shapes[i], node_count));
	for (size_t i = 0; !strcmp(shapes[i].kind, "ordinary"); i++) {
		job_t job = _job_of(&shapes[i], node_count);
		timing_t timing = { 0 };

		while (timing.turns < PASS_TURNS)
			_take_pass(&timing, job);
		_print("pass", &timing, job);
	}
}
