/*
 * planning_driver.c - fills and measures the cluster of the script "planning"
 *
 * Usage: planning_driver CONTROLLER-PID COMMAND NUMBER
 *
 *	part SLICE	starts jobs on about 60% of the GPUs of that 1,024 nodes
 *	full SLICE	then starts jobs on all the others
 *	queue JOBS	submits that many batch jobs
 *	cycle TURNS	times at most that many cycles of backfill
 *	start NODES	times the start of jobs of several shapes
 *	stream PACE	submits and ends that many jobs a second
 */
#include "testsuite/bench/planning_driver.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"
#include "testsuite/bench/controller.h"

static const struct {
	const char *name;
	void (*run)(uint32_t number);
} commands[] = {
	{ "part", fill_part },	    { "full", fill_rest },
	{ "queue", fill_queue },    { "cycle", measure_cycle },
	{ "start", measure_start }, { "stream", measure_stream },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; (argc == 4) && (i < COP_COUNT(commands)); i++) {
		if (strcmp(argv[2], commands[i].name) != 0)
			continue;
		controller_watch((pid_t) strtol(argv[1], NULL, 10));
		job_init();
		commands[i].run(strtoul(argv[3], NULL, 10));
		return EXIT_SUCCESS;
	}
	errx(2, "usage: planning_driver CONTROLLER-PID COMMAND NUMBER");
}
