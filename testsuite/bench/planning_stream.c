/*
 * planning_stream.c - the whole controller under submissions and ends
 *
 * At each seeded moment one job is submitted, and one of those that filled the
 * cluster is ended. A call that is late is made at once, so every run makes the
 * same calls. Prints the jobs submitted, ended and started, the cycles of
 * backfill, the seconds that it took, and CPU milliseconds: of the controller,
 * without the waking of emulated nodes, and then of each thread of note.
 */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "src/plugins/compat/client.h"

#include "src/common/util/memory.h"
#include "testsuite/bench/controller.h"
#include "testsuite/bench/planning_driver.h"
#include "testsuite/unit/place_world.h"

#define SECONDS 32 /* holds one cycle of backfill at its default interval */
#define SETTLE_SECONDS 3 /* for the scheduler to use the last ends */

static const char *const threads[] = { "bckfl", "sched_agent", "sstate",
				       "coppice*" };

typedef struct {
	double whole, of_thread[COP_COUNT(threads)];
	double seconds;
	controller_counts_t counts;
} reading_t;

static double _seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double) now.tv_sec + ((double) now.tv_nsec / 1e9);
}

static reading_t _read(void)
{
	reading_t reading = { .counts = controller_counts(),
			      .seconds = _seconds() };

	reading.whole = controller_time() - controller_thread_time("powersave");
	for (size_t i = 0; i < COP_COUNT(threads); i++)
		reading.of_thread[i] = controller_thread_time(threads[i]);
	return reading;
}

/* RET the ids of count running jobs, in seeded order; caller frees */
static uint32_t *_choose_ends(uint32_t count, uint64_t *seed)
{
	job_info_msg_t *jobs;
	uint32_t *ids, running = 0;

	if (slurm_load_jobs(0, &jobs, SHOW_ALL) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "list jobs: %s", slurm_strerror(errno));
	ids = cop_calloc(jobs->record_count, sizeof(*ids));
	for (uint32_t i = 0; i < jobs->record_count; i++)
		if ((jobs->job_array[i].job_state & JOB_STATE_BASE) ==
		    JOB_RUNNING)
			ids[running++] = jobs->job_array[i].job_id;
	slurm_free_job_info_msg(jobs);
	if (running < count)
		errx(EXIT_FAILURE, "%u jobs run, and %u are to end", running,
		     count);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t other = world_random(seed, i, running - 1);
		uint32_t id = ids[other];

		ids[other] = ids[i];
		ids[i] = id;
	}
	return ids;
}

/* Sleeps until a seeded moment in the step's own slot of time. */
static void _await_step(double start, uint32_t step, uint32_t pace,
			uint64_t *seed)
{
	double slots = step + (world_random(seed, 0, 999) / 1000.0);
	double left = start + (slots / pace) - _seconds();

	if (left > 0)
		usleep((useconds_t) (left * 1e6));
}

static void _print(const reading_t *first, const reading_t *last)
{
	printf("%u %u %u %u %.1f %.0f",
	       last->counts.submitted - first->counts.submitted,
	       last->counts.cancelled - first->counts.cancelled,
	       last->counts.started - first->counts.started,
	       last->counts.cycles - first->counts.cycles,
	       last->seconds - first->seconds, last->whole - first->whole);
	for (size_t i = 0; i < COP_COUNT(threads); i++)
		printf(" %.0f", last->of_thread[i] - first->of_thread[i]);
	putchar('\n');
}

extern void measure_stream(uint32_t pace)
{
	uint64_t seed = 3;
	uint32_t count = SECONDS * pace;
	uint32_t *ends = _choose_ends(count, &seed);
	reading_t first = _read(), last;

	for (uint32_t step = 0; step < count; step++) {
		draw_t draw = mix_draw(&seed);
		job_t job = mix_job(&draw);

		_await_step(first.seconds, step, pace, &seed);
		job_submit_batch(&job);
		job_cancel(ends[step]);
	}
	sleep(SETTLE_SECONDS);
	last = _read();
	_print(&first, &last);
	free(ends);
}
