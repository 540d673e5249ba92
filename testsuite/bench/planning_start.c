/*
 * planning_start.c - the controller's CPU time to start a job, or to refuse it
 *
 * Each job is an allocation that starts at once or not at all, and is then
 * cancelled. Its time is that of all threads, from the request until slurmctld
 * is at rest, but for the saving of state and the waking of emulated nodes.
 * Prints a line for each shape: its kind, the median of its milliseconds,
 * whether it started, and its options.
 */
#include <unistd.h>

#include "src/common/util/memory.h"
#include "testsuite/bench/controller.h"
#include "testsuite/bench/median.h"
#include "testsuite/bench/planning_driver.h"

#define TURNS 15
#define PATIENCE 1000 /* milliseconds after which a shape gets no more turns   \
		       */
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

/* The shapes take turns, so that none gains from having just been asked. */
extern void measure_start(uint32_t node_count)
{
	timing_t timings[COP_COUNT(shapes)] = { 0 };

	for (int turn = 0; turn < TURNS; turn++)
		for (size_t i = 0; i < COP_COUNT(shapes); i++)
			if (timings[i].spent < PATIENCE)
				_take_turn(&timings[i],
					   _job_of(&shapes[i], node_count));
	for (size_t i = 0; i < COP_COUNT(shapes); i++) {
		job_t job = _job_of(&shapes[i], node_count);

		printf("%s %.3f %d", shapes[i].kind,
		       median(timings[i].times, timings[i].turns),
		       timings[i].started);
		job_print(stdout, &job);
		putchar('\n');
	}
}
