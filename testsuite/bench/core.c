/*
 * core.c - what the core costs, on the fake cluster
 *
 * Build it with "make testsuite/bench/core". Times are of the processor, and
 * the least of a few runs.
 */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/unit/crowd.h"

#define RUNS 5
#define USERS 1000
#define NODES 2200 /* which about 10,000 jobs fill */

/* guest borrows 88 nodes. */
#define TIGHT_CONF "QueueName=owner Capacity=4%\nQueueName=guest Capacity=96%\n"

typedef struct {
	const char *name, *conf;
	fake_ask_t ask;
} claim_case_t;

static double selector_seconds;
static bool (*selector)(void *, cop_trial_t *);

static double _seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static double _heap(void)
{
	struct mallinfo2 info = mallinfo2();

	return info.uordblks + info.hblkhd;
}

/* Ten parents share the queues. Each queue limits each of its users. */
static fake_t *_open_site(int queues, int limits)
{
	char *conf;
	size_t size;
	FILE *out = open_memstream(&conf, &size);
	fake_t *fake;

	fputs("Limit=Running User=* Max=jobs=500,cpu=4000\n", out);
	for (int i = 0; i < 10; i++)
		fprintf(out, "QueueName=p%d Capacity=10%% MaxCapacity=50%%\n",
			i);
	for (int i = 0; i < queues; i++)
		fprintf(out, "QueueName=p%d.q%d Capacity=1w\n", i % 10, i);
	for (int i = 1; i < limits; i++)
		fprintf(out,
			"Limit=Running Queue=p%d.q%d User=u%d Max=cpu=2000\n",
			i % 10, i % queues, i);
	fclose(out);
	fake = fake_create(conf, 1000, CROWD_CPUS);
	free(conf);
	return fake;
}

/* Straight into the ledger, so that the heap grows by what it needs alone */
static void _add_waiting(fake_t *fake, uint32_t id, int queues,
			 uint64_t *random)
{
	char user[16], queue[32];
	const char *names[] = { user, "staff", NULL };
	int owner = fake_draw(random, USERS);
	cop_part_desc_t part_desc = {
		.partition = cop_partition_get(fake->ledger, "main"),
		.time_limit = 3600,
	};
	cop_job_desc_t desc = { .id = id,
				.names = names,
				.part_descs = &part_desc,
				.part_count = 1,
				.tasks = 1 };
	cop_job_t *job;

	snprintf(user, sizeof(user), "u%d", owner);
	snprintf(queue, sizeof(queue), "p%d.q%d", owner % 10, owner % queues);
	desc.queue = cop_queue_find(fake->ledger, queue);
	cop_tres_set(&part_desc.tres, COP_JOBS, 1);
	cop_tres_set(&part_desc.tres, COP_NODE, 1);
	cop_tres_set(&part_desc.tres, COP_CPU, 1 << fake_draw(random, 4));
	cop_tres_set(&part_desc.tres, COP_MEM, 500 << fake_draw(random, 4));
	job = cop_job_set(fake->ledger, &desc);
	job->ready = 1;
	job->since = fake->now;
	job->priority = UINT32_MAX - id;
}

static void _gate_all(fake_t *fake)
{
	cop_verdict_t verdict;

	COP_EACH (cop_job_t, job, &fake->ledger->waiting)
		cop_limits_check_job(fake->ledger, job, &verdict);
}

static void _ranking(fake_t *fake)
{
	fake->ledger->changed = true;
	cop_order_rank_pending(fake->ledger);
}

static double _time(void (*step)(fake_t *), fake_t *fake)
{
	double least = INFINITY;

	for (int run = 0; run < RUNS; run++) {
		double start = _seconds();

		step(fake);
		least = fmin(least, _seconds() - start);
	}
	return least;
}

static void _measure_line(int jobs, int queues, int limits)
{
	fake_t *fake = _open_site(queues, limits);
	double heap = _heap(), gate, ranking;
	uint64_t random = 1;

	for (int id = 1; id <= jobs; id++)
		_add_waiting(fake, id, queues, &random);
	heap = _heap() - heap;
	gate = _time(_gate_all, fake);
	ranking = _time(_ranking, fake);
	printf("%7d %7d %7d %12.0f %14.0f %10.2f %10.0f\n", jobs, queues,
	       limits, 1e9 * gate / jobs, 1e9 * ranking / jobs,
	       1e3 * _time(fake_review, fake), heap / jobs);
	fake_destroy(fake);
}

static bool _timed_selector(void *arg, cop_trial_t *trial)
{
	double start = _seconds();
	bool placed = selector(arg, trial);

	selector_seconds += _seconds() - start;
	return placed;
}

/* The claim is only reported, so that it can be heard again. */
static void _measure_claim(const claim_case_t *example)
{
	fake_t *fake = fake_create(example->conf, NODES, CROWD_CPUS);
	fake_ask_t ask = example->ask;
	double least = INFINITY;
	fake_job_t *job;

	crowd_fill(fake, 1, 400);
	for (uint32_t i = 0; i < NODES; i += 500)
		fake->nodes[i].features = 1;
	ask.queue = "owner";
	job = fake_submit(fake, &ask);
	crowd_make_due(fake, job);
	selector = fake->site.confirm;
	fake->site.confirm = _timed_selector;
	fake->site.act = false;
	for (int run = 0; run < RUNS; run++) {
		double start = _seconds();

		selector_seconds = 0;
		fake_record(fake, job)->claimant->next_try = 0;
		fake_reclaim(fake);
		least = fmin(least, _seconds() - start - selector_seconds);
	}
	printf("%-38s %7zu %7zu %9zu %7.1f\n", example->name,
	       fake->ledger->running.count, fake->preemptions.count / RUNS,
	       fake->confirms / RUNS, 1e3 * least);
	fake_destroy(fake);
}

int main(void)
{
	static const int lines[][3] = {
		{ 10000, 10, 100 },	 { 10000, 1000, 100 },
		{ 10000, 1000, 10000 },	 { 100000, 10, 100 },
		{ 100000, 1000, 10000 },
	};
	static const claim_case_t claims[] = {
		{ "1 node, 8 CPUs", CROWD_CONF, { .cpus = 8 } },
		{ "64 whole nodes",
		  CROWD_CONF,
		  { .nodes = 64, .exclusive = true } },
		{ "64 half nodes", CROWD_CONF, { .nodes = 64, .cpus = 16 } },
		{ "1,500 CPUs on 64 nodes",
		  CROWD_CONF,
		  { .nodes = 64, .spread = 1436 } },
		{ "64 whole nodes on 2 switches",
		  CROWD_CONF,
		  { .nodes = 64, .exclusive = true, .switches = 2 } },
		{ "64 whole nodes, selector stricter",
		  CROWD_CONF,
		  { .nodes = 64, .exclusive = true, .one_with = 1 } },
		{ "64 whole nodes, selector refuses all",
		  CROWD_CONF,
		  { .nodes = 64, .exclusive = true, .one_with = 2 } },
		{ "87 whole nodes, all that is borrowed",
		  TIGHT_CONF,
		  { .nodes = 87, .exclusive = true } },
		{ "2,000 whole nodes",
		  CROWD_CONF,
		  { .nodes = 2000, .exclusive = true } },
	};

	puts("   jobs  queues  limits  gate ns/job  survey ns/job  review ms  bytes/job");
	for (size_t i = 0; i < COP_COUNT(lines); i++)
		_measure_line(lines[i][0], lines[i][1], lines[i][2]);
	printf("\n%-38s %7s %7s %9s %7s\n",
	       "claim (the selector's time left out)", "running", "victims",
	       "questions", "ms");
	for (size_t i = 0; i < COP_COUNT(claims); i++)
		_measure_claim(&claims[i]);
	return 0;
}
