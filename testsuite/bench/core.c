/*
 * core.c - what the core costs, on the simulated cluster
 *
 * Build it with "make testsuite/bench/core". Times are of the processor, and
 * the least of a few runs.
 */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/unit/full_cluster.h"

#define RUNS 5
#define CALLS 100 /* in a run, of what is too quick to time alone */
#define BUSY_NODES 4096
#define USERS 1000
#define NODES 2200 /* which about 10,000 jobs fill */

/* guest borrows 88 nodes. */
#define TIGHT_CONF "QueueName=owner Capacity=4%\nQueueName=guest Capacity=96%\n"

typedef struct {
	const char *name, *conf;
	cop_sim_spec_t spec;
} claim_case_t;

static double selector_seconds;
static size_t questions;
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
static void _open_site(int queues, int limits)
{
	char *conf;
	size_t size;
	FILE *out = open_memstream(&conf, &size);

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
	open_cluster(conf, 1000, FULL_CPUS);
	free(conf);
}

/* Straight into the ledger, so that the heap grows by what it needs alone */
static void _add_waiting(uint32_t id, int queues, uint64_t *random)
{
	char user[16], queue[32];
	const char *names[] = { user, "staff", NULL };
	int owner = draw(random, USERS);
	cop_part_desc_t part_desc = {
		.partition = cop_partition_get(sim->ledger, "main"),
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
	desc.queue = cop_queue_find(sim->ledger, queue);
	cop_tres_set(&part_desc.tres, COP_JOBS, 1);
	cop_tres_set(&part_desc.tres, COP_NODE, 1);
	cop_tres_set(&part_desc.tres, COP_CPU, 1 << draw(random, 4));
	cop_tres_set(&part_desc.tres, COP_MEM, 500 << draw(random, 4));
	job = cop_job_set(sim->ledger, &desc);
	job->ready = 1;
	job->since = sim->now;
	job->priority = UINT32_MAX - id;
}

static void _gate_all(void)
{
	cop_verdict_t verdict;

	COP_EACH (cop_job_t, job, &sim->ledger->waiting)
		cop_limits_check_job(sim->ledger, job, &verdict);
}

static void _ranking(void)
{
	cop_ledger_touch(sim->ledger);
	cop_order_rank_pending(sim->sched->order);
}

/* slurmctld measures the pools at each refresh, as the sim need not. */
static void _review(void)
{
	cop_pools_measure(sim->ledger);
	review();
}

static double _time(void (*step)(void))
{
	double least = INFINITY;

	for (int run = 0; run < RUNS; run++) {
		double start = _seconds();

		step();
		least = fmin(least, _seconds() - start);
	}
	return least;
}

static void _measure_line(int jobs, int queues, int limits)
{
	double heap, gate, ranking;
	uint64_t random = 1;

	_open_site(queues, limits);
	heap = _heap();
	for (int id = 1; id <= jobs; id++)
		_add_waiting(id, queues, &random);
	heap = _heap() - heap;
	gate = _time(_gate_all);
	ranking = _time(_ranking);
	printf("%7d %7d %7d %12.0f %14.0f %10.2f %10.0f\n", jobs, queues,
	       limits, 1e9 * gate / jobs, 1e9 * ranking / jobs,
	       1e3 * _time(_review), heap / jobs);
}

static bool _timed_selector(void *arg, cop_trial_t *trial)
{
	double start = _seconds();
	bool placed = selector(arg, trial);

	questions++;
	selector_seconds += _seconds() - start;
	return placed;
}

/* The claim is only reported, so that it can be heard again. */
static void _measure_claim(const claim_case_t *example)
{
	cop_sim_spec_t spec = example->spec;
	double least = INFINITY;
	cop_sim_job_t *job;

	open_cluster(example->conf, NODES, FULL_CPUS);
	fill_cluster(1, 400);
	for (uint32_t i = 0; i < NODES; i += 500)
		sim->nodes[i].features = "fast";
	cop_sim_read_nodes(sim);
	questions = 0;
	spec.queue = "owner";
	job = submit(&spec);
	make_due(job);
	selector = sim->backend.preempt.trial;
	sim->backend.preempt.trial = _timed_selector;
	sim->sched->reclaim.act = false;
	for (int run = 0; run < RUNS; run++) {
		double start = _seconds();

		selector_seconds = 0;
		job->record->claimant->next_try = 0;
		cop_sim_reclaim(sim);
		least = fmin(least, _seconds() - start - selector_seconds);
	}
	printf("%-38s %7zu %7zu %9zu %7.1f\n", example->name,
	       sim->ledger->running.count, sim->preemptions.count / RUNS,
	       questions / RUNS, 1e3 * least);
}

/* Each node has about four jobs, which end within the next day. */
static void _measure_earliest_start(void)
{
	cop_request_t request = { .min_nodes = 64, .max_nodes = 64 };
	const cop_nodes_t *nodes;
	double least = INFINITY;
	uint64_t random = 1;

	open_cluster(FULL_CONF, BUSY_NODES, FULL_CPUS);
	fill_cluster(1, 400);
	COP_EACH (cop_job_t, job, &sim->ledger->running)
		cop_job_set_end(sim->ledger, job,
				sim->now + 1 + draw(&random, 24 * 3600));
	nodes = cop_partition_get(sim->ledger, "main")->nodes;
	cop_tres_set(&request.per_node, COP_CPU, 16);
	cop_tres_set(&request.per_node, COP_MEM, 8000);
	for (int run = 0; run < RUNS; run++) {
		double start = _seconds();

		for (int call = 0; call < CALLS; call++)
			cop_cluster_earliest_start(&sim->ledger->cluster,
						   &request, nodes, sim->now);
		least = fmin(least, (_seconds() - start) / CALLS);
	}
	printf("\nearliest start of 64 half nodes among %d busy ones: %.0f us\n",
	       BUSY_NODES, 1e6 * least);
}

int main(void)
{
	static const int lines[][3] = {
		{ 10000, 10, 100 },	 { 10000, 1000, 100 },
		{ 10000, 1000, 10000 },	 { 100000, 10, 100 },
		{ 100000, 1000, 10000 },
	};
	static const claim_case_t claims[] = {
		{ "1 node, 8 CPUs", FULL_CONF, { .cpus = 8 } },
		{ "64 whole nodes",
		  FULL_CONF,
		  { .nodes = 64, .exclusive = true } },
		{ "64 half nodes", FULL_CONF, { .nodes = 64, .cpus = 16 } },
		{ "1,500 CPUs on 64 nodes",
		  FULL_CONF,
		  { .nodes = 64, .spread = 1436 } },
		{ "64 whole nodes on 2 switches",
		  FULL_CONF,
		  { .nodes = 64, .exclusive = true, .switches = 2 } },
		{ "64 whole nodes, selector stricter",
		  FULL_CONF,
		  { .nodes = 64,
		    .exclusive = true,
		    .comment = ONE_WITH("fast") } },
		{ "64 whole nodes, selector refuses all",
		  FULL_CONF,
		  { .nodes = 64,
		    .exclusive = true,
		    .comment = ONE_WITH("rare") } },
		{ "87 whole nodes, all that is borrowed",
		  TIGHT_CONF,
		  { .nodes = 87, .exclusive = true } },
		{ "2,000 whole nodes",
		  FULL_CONF,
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
	_measure_earliest_start();
	close_cluster();
	return 0;
}
