/*
 * placement_speed.c - CPU time of stock and Coppice on a fragmented cluster
 *
 * Usage: placement_speed NODES CONTROLLER-PID
 *
 * For the cluster that the script "placement" starts. Prints a line for each
 * shape of job: its kind; the microseconds of one call, for stock and for
 * Coppice; the microseconds of the whole controller for the allocation, for
 * both; whether each started the job; and the job's options. Stock and Coppice
 * take turns, and the figures are medians.
 */
#include <err.h>
#include <time.h>

#include "src/common/util/memory.h"
#include "testsuite/bench/median.h"
#include "testsuite/bench/placement_job.h"
#include "testsuite/bench/placement_probe.h"

#define LEAF_SIZE 32
#define TURNS 21
#define STOCK_TIME_LIMIT                                                       \
	2e6 /* microseconds that stock may spend on one shape */

typedef struct {
	const char *kind;
	job_t job;
} job_shape_t;

typedef struct {
	double call[TURNS];
	double controller[TURNS];
	size_t turns;
	double spent;
	bool started;
} timing_t;

static const job_shape_t shapes[] = {
	{ "ordinary", { .tasks = 1 } },
	{ "ordinary", { 4, .exclusive = true } },
	{ "ordinary", { 16, .tasks_per_node = 8 } },
	{ "ordinary", { 64, .exclusive = true } },
	{ "ordinary", { .tasks = 256 } },
	{ "ordinary", { .tasks = 1000, .cpus_per_task = 2 } },
	{ "ordinary", { 8, .gpus_per_node = 2 } },
	{ "ordinary", { .gpus = 32 } },
	{ "retries", { 16, 512, .switches = 1 } },
	{ "retries", { 64, .tasks = 3500 } },
	{ "other", { 256, .exclusive = true } },
	{ "other", { .tasks = 12000 } },
	{ "other", { 16, 512, .switches = 4 } },
	{ "other", { 100, .switches = 2 } },
	{ "other", { 40, .required = "n1,n1024" } },
	{ "other", { 16, .tasks = 880, .gpus = 48 } },
	{ "other", { .gpus = 64, .cpus_per_gpu = 12 } },
	{ "other", { .tasks = 48, .gpus_per_task = 1 } },
	{ "other", { 16, 64, .gpus = 64, .switches = 4 } },
	{ "other", { 64, .tasks = 4000, .switches = 4 } },
	{ "other", { 8, .spread = true } },
};

static void _occupy(job_t job, const bool *chosen, uint32_t node_count)
{
	job.required = job_node_list(chosen, node_count);
	for (uint32_t node = 0; node < node_count; node++)
		job.min_nodes += chosen[node];
	if (!job_start(&job, false))
		errx(EXIT_FAILURE, "cannot fill the cluster");
	free(job.required);
}

/* Each leaf is up to 80% full, and a third of the other nodes are part used. */
static void _fragment(uint32_t node_count)
{
	static const job_t users[] = {
		{ .exclusive = true },
		{ .tasks_per_node = 3 },
		{ .tasks_per_node = 8 },
		{ .tasks_per_node = 21 },
	};
	bool *chosen = cop_calloc(COP_COUNT(users), node_count * sizeof(bool));
	uint64_t seed = 1;
	uint32_t full = 0;

	for (uint32_t node = 0; node < node_count; node++) {
		uint32_t user = world_random(&seed, 1, 9);

		if (!(node % LEAF_SIZE))
			full = world_random(&seed, 0, 80);
		if (world_random(&seed, 1, 100) <= full)
			user = 0;
		if ((user < COP_COUNT(users)) && node && (node != 1023))
			chosen[(user * node_count) + node] = true;
	}
	for (size_t user = 0; user < COP_COUNT(users); user++)
		_occupy(users[user], chosen + (user * node_count), node_count);
	free(chosen);
}

static double _microseconds(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now) < 0)
		err(EXIT_FAILURE, "slurmctld's clock");
	return ((double) now.tv_sec * 1e6) + ((double) now.tv_nsec / 1e3);
}

/* Waits until slurmctld is done with the last job. RET its CPU time */
static double _wait_until_idle(clockid_t clock)
{
	const struct timespec pause = { .tv_nsec = 500000 };
	double before, now = _microseconds(clock);

	do {
		before = now;
		nanosleep(&pause, NULL);
		now = _microseconds(clock);
	} while (now > before);
	return now;
}

static void _take_turn(timing_t *timing, const job_t *job, bool on_stock,
		       probe_t *probe, clockid_t clock)
{
	double start = _wait_until_idle(clock), spent;
	uint32_t id;

	probe->calls = probe->nanoseconds = 0;
	id = job_start(job, on_stock);
	spent = _microseconds(clock) - start;
	if (!probe->calls)
		errx(EXIT_FAILURE, "a job did not reach the topology plugin");
	timing->call[timing->turns] =
		(double) probe->nanoseconds / 1e3 / (double) probe->calls;
	timing->controller[timing->turns++] = spent;
	timing->spent += spent;
	timing->started = id;
	job_cancel(id);
}

static void _measure(const job_shape_t *shape, probe_t *probe, clockid_t clock)
{
	timing_t stock = { 0 }, ours = { 0 };

	for (int turn = 0; turn < TURNS; turn++) {
		if (stock.spent < STOCK_TIME_LIMIT)
			_take_turn(&stock, &shape->job, true, probe, clock);
		_take_turn(&ours, &shape->job, false, probe, clock);
	}
	printf("%s %.1f %.1f %.0f %.0f %d %d", shape->kind,
	       median(stock.call, stock.turns), median(ours.call, ours.turns),
	       median(stock.controller, stock.turns),
	       median(ours.controller, ours.turns), stock.started,
	       ours.started);
	job_print(stdout, &shape->job);
	putchar('\n');
	fflush(stdout);
}

int main(int argc, char **argv)
{
	probe_t *probe = probe_open();
	clockid_t clock;

	if ((argc != 3) || !probe ||
	    clock_getcpuclockid((pid_t) strtol(argv[2], NULL, 10), &clock))
		errx(2,
		     "usage: PLACEMENT_PROBE=FILE placement_speed NODES PID");
	job_init();
	_fragment(strtoul(argv[1], NULL, 10));
	for (size_t i = 0; i < COP_COUNT(shapes); i++)
		_measure(&shapes[i], probe, clock);
	return EXIT_SUCCESS;
}
