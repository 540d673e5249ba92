/*
 * planning_cycle.c - the CPU time of a cycle of backfill
 *
 * Prints the milliseconds of backfill's thread and Coppice's threads together,
 * those of Coppice's alone, the jobs tried, the jobs started, the peak
 * megabytes, and the jobs planned. A turn runs from the end of one cycle to the
 * end of the next, so it includes what Coppice's threads do in the pause. The
 * times are medians.
 */
#include <err.h>
#include <errno.h>
#include <unistd.h>

#include "src/plugins/compat/client.h"

#include "src/common/util/memory.h"
#include "testsuite/bench/controller.h"
#include "testsuite/bench/median.h"
#include "testsuite/bench/planning_driver.h"

#define PATIENCE 3000 /* no turn begins after this many milliseconds of CPU */
#define POLL_MICROSECONDS 50000
#define MAX_POLLS 12000

/* RET the counts at the end of the next cycle */
static controller_counts_t _run_cycle(void)
{
	uint32_t cycles = controller_counts().cycles;

	/* Backfill runs only after a change, and this counts as one. */
	controller_open_partition(NULL);
	for (int polls = 0; polls < MAX_POLLS; polls++) {
		controller_counts_t counts = controller_counts();

		if (counts.cycles > cycles)
			return counts;
		usleep(POLL_MICROSECONDS);
	}
	errx(EXIT_FAILURE, "no cycle of backfill ended");
}

/* Must come before the next cycle, which clears the plans. */
static uint32_t _count_planned(void)
{
	job_info_msg_t *jobs;
	uint32_t count = 0;

	if (slurm_load_jobs(0, &jobs, SHOW_ALL) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "list jobs: %s", slurm_strerror(errno));
	for (uint32_t i = 0; i < jobs->record_count; i++) {
		const slurm_job_info_t *job = &jobs->job_array[i];

		count += ((job->job_state & JOB_STATE_BASE) == JOB_PENDING) &&
			 job->start_time;
	}
	slurm_free_job_info_msg(jobs);
	return count;
}

extern void measure_cycle(uint32_t most_turns)
{
	double *both = cop_calloc(most_turns, sizeof(*both));
	double *ours = cop_calloc(most_turns, sizeof(*ours)), spent = 0;
	controller_counts_t counts;
	size_t turns = 0;

	do {
		double backfill = controller_thread_time("bckfl");
		double coppice = controller_thread_time("coppice*");

		counts = _run_cycle();
		ours[turns] = controller_thread_time("coppice*") - coppice;
		both[turns] = controller_thread_time("bckfl") - backfill +
			      ours[turns];
		spent += both[turns++];
	} while ((turns < most_turns) && (spent < PATIENCE));
	printf("%.1f %.1f %u %u %.1f", median(both, turns), median(ours, turns),
	       counts.depth, counts.started, controller_peak_megabytes());
	printf(" %u\n", _count_planned());
	free(both);
	free(ours);
}
