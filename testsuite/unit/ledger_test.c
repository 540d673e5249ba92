/* ledger_test.c - under random policies and events, the ledger stays true */
#include <stdio.h>
#include <stdlib.h>

#include "src/common/ledger/check.h"
#include "testsuite/unit/sim_suite.h"

#define LIMITS 6
#define DRAW(bound) ((int) draw(&dice, bound))
#define ONE_IN(count) (!DRAW(count))

enum {
	JOBS,
	NODES,
	CPUS,
	GPUS,
	MEASURES
};

/* For each user, each group or everyone; in a queue's subtree or in all */
typedef struct {
	cop_limit_kind_t kind;
	cop_key_t entity;
	const char *queue;
	bool in_gpu;
	int measure, max;
} limit_t;

static const char *const users[] = { "alice", "bob", "carol" };
static const char *const groups[] = { "staff", "chem" };
static const char *const partition_lists[] = { "main", "gpu", "main,gpu" };
static const char *const queues[] = { "p.a", "p.b", "q", "r" };

static uint64_t dice;
static limit_t limits[LIMITS];

static void _write_limit(FILE *out, const limit_t *limit)
{
	static const char *const kinds[] = { "Running", "Soft", "Submitted",
					     "Pending" };
	static const char *const entities[] = { "User=*", "Group=*", "", "" };
	static const char *const measures[] = { "jobs", "node", "cpu",
						"gres/gpu" };

	fprintf(out, "Limit=%s %s %s%s %s Max=%s=%d\n", kinds[limit->kind],
		entities[limit->entity], *limit->queue ? "Queue=" : "",
		limit->queue, limit->in_gpu ? "Partition=gpu" : "",
		measures[limit->measure], limit->max);
}

/* No two lines may be alike, so each has its own measure and scope. */
static char *_draw_policy(void)
{
	char *conf;
	size_t size;
	FILE *out = open_memstream(&conf, &size);

	fprintf(out,
		"ReclaimAfter=2 GraceTime=2\nQueueName=p Capacity=%s\n"
		"QueueName=p.a Capacity=1w OwnNodes=n0\nQueueName=p.b MaxCapacity=%s\n"
		"QueueName=q Capacity=40%% AutoCreate=User LeafCapacity=50%%\n"
		"QueueName=r PullFrom=p.b\nLimit=Submitted Account=* Max=cpu=100%%\n%s",
		ONE_IN(2) ? "50%" : "node=2,cpu=8",
		ONE_IN(2) ? "60%" : "node=2",
		ONE_IN(2) ? "PoolName=all Partitions=main,gpu\n" : "");
	for (int i = 0; i < LIMITS; i++) {
		limit_t *limit = &limits[i];

		limit->kind =
			ONE_IN(2) ? COP_LIMIT_RUNNING : DRAW(COP_LIMIT_KINDS);
		limit->entity = ONE_IN(3) ? COP_EVERYONE : DRAW(2);
		limit->queue = i < MEASURES ? "" : queues[DRAW(3)];
		limit->in_gpu = ONE_IN(4);
		limit->measure = i % MEASURES;
		limit->max = (1 + DRAW(4)) * (limit->measure == CPUS ? 4 : 1) *
			     (limit->kind > COP_LIMIT_SOFT ? 5 : 1);
		_write_limit(out, limit);
	}
	fclose(out);
	return conf;
}

static bool _is_under(const limit_t *limit, const cop_sim_job_t *job,
		      const cop_sim_job_t *like)
{
	const char *partitions =
		alloc_of(job) ? job->partition : job->spec.partitions;

	if (!job->record ||
	    strncmp(job->queue, limit->queue, strlen(limit->queue)) != 0 ||
	    (limit->in_gpu && !strstr(partitions, "gpu")) ||
	    (limit->entity == COP_USER && job->spec.user != like->spec.user) ||
	    (limit->entity == COP_GROUP && job->spec.group != like->spec.group))
		return false;
	if (limit->kind == COP_LIMIT_RUNNING)
		return runs(job);
	return limit->kind == COP_LIMIT_SUBMITTED ||
	       (limit->kind == COP_LIMIT_PENDING && !job->started);
}

/* Nodes that run a job already, which are in seen, do not count again. */
static int _amount(const limit_t *limit, const cop_sim_job_t *job,
		   unsigned *seen)
{
	const cop_sim_spec_t *spec = &job->spec;
	int sums[] = { 1, spec->nodes, spec->nodes * spec->cpus,
		       spec->nodes * spec->gpus };

	for (int i = 0; limit->kind == COP_LIMIT_RUNNING && i < spec->nodes;
	     i++) {
		sums[NODES] -= *seen >> node_of(job, i) & 1;
		sums[CPUS] += held_on(job, i, DIM_CPU) - spec->cpus;
		sums[GPUS] += held_on(job, i, DIM_GPU) - spec->gpus;
		*seen |= 1U << node_of(job, i);
	}
	return sums[limit->measure] * spec->tasks;
}

/* For a job that has just been let in, or has just started */
static void _check_limits(const cop_sim_job_t *job, int seed)
{
	for (const limit_t *limit = limits; limit < limits + LIMITS; limit++) {
		unsigned seen = 0, own = 0;
		int sum = 0;

		if ((limit->kind == COP_LIMIT_RUNNING) != runs(job) ||
		    !_is_under(limit, job, job) || !_amount(limit, job, &own))
			continue;
		COP_EACH (const cop_sim_job_t, other, &sim->live)
			sum += _is_under(limit, other, job) ?
				       _amount(limit, other, &seen) :
				       0;
		if (sum > limit->max)
			ck_abort_msg("site %d: job %u passes limit %d", seed,
				     job->id, (int) (limit - limits));
	}
}

static void _submit(int seed)
{
	cop_sim_spec_t spec = { .queue = queues[DRAW(4)] };
	const cop_sim_job_t *job;

	spec.user = users[DRAW(3)];
	spec.group = groups[DRAW(2)];
	spec.partitions = partition_lists[DRAW(3)];
	spec.nodes = 1 + ONE_IN(4);
	spec.cpus = 1 + DRAW(2);
	spec.gpus = ONE_IN(4);
	spec.licenses = license_list(ONE_IN(6));
	spec.exclusive = ONE_IN(8);
	spec.reserved = ONE_IN(20);
	spec.exclusive_user = ONE_IN(4);
	spec.tasks = ONE_IN(6) ? 3 : 1;
	spec.time_limit = 3 + DRAW(40);
	if ((job = submit(&spec)))
		_check_limits(job, seed);
}

static void _disturb(cop_sim_job_t *job)
{
	if (!alloc_of(job) || ONE_IN(3))
		cop_sim_end(sim, job);
	else if (ONE_IN(2))
		cop_sim_requeue(sim, job);
	else
		cop_sim_suspend(sim, job);
}

static void _reload(void)
{
	char *conf = _draw_policy();

	load_policy(conf);
	free(conf);
}

static void _open_site(void)
{
	open_cluster("", 6, 4);
	for (uint32_t i = 0; i < sim->node_count; i++)
		sim->nodes[i].partitions =
			partition_lists[i < 2 ? (int) i : DRAW(3)];
	sim->nodes[2].gpus = sim->nodes[3].gpus = 2;
	sim->licenses = "x:2";
	_reload();
}

/* RET the jobs that have started */
static int _live_a_second(int seed)
{
	int started = 0;

	_submit(seed);
	if (sim->live.count && ONE_IN(3))
		_disturb(sim->live.items[DRAW(sim->live.count)]);
	if (ONE_IN(50))
		_reload();
	check_ledger();
	run_for(1);
	check_ledger();
	COP_EACH (const cop_sim_job_t, job, &sim->live) {
		if (!runs(job) || job->since != sim->now)
			continue;
		_check_limits(job, seed);
		started++;
	}
	return started;
}

START_TEST(ledger_equals_its_recount_and_no_limit_is_passed)
{
	int sites = unit_rounds(40), started = 0;

	for (int seed = 0; seed < sites; seed++) {
		dice = seed;
		_open_site();
		for (int second = 0; second < 80; second++)
			started += _live_a_second(seed);
	}
	ck_assert_int_gt(started, 10 * sites);
}
END_TEST

static void _assert_fault(const char *words)
{
	cop_error_t err;

	ck_assert_int_eq(cop_ledger_check(sim->ledger, &err), -1);
	assert_says(err.text, words);
}

START_TEST(recount_finds_faults)
{
	cop_job_t *job;

	open_cluster("Limit=Running User=* Max=cpu=4\n", 1, 4);
	job = PUT(0, .cpus = 2)->record;
	job->leaving = true;
	_assert_fault("leaving");
	job->leaving = false;
	job->place++;
	_assert_fault("job 1: wrong place");
	job->place--;
	cop_alloc_charge_limits(job->alloc, job->parts->assoc,
				COP_LIMIT_RUNNING, COP_USED, 1, NULL);
	_assert_fault("a limit: used jobs is 2, and the recount 1");
	cop_alloc_charge_limits(job->alloc, job->parts->assoc,
				COP_LIMIT_RUNNING, COP_USED, -1, NULL);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		ledger_equals_its_recount_and_no_limit_is_passed,
		recount_finds_faults,
	};

	return sim_suite("ledger", tests, COP_COUNT(tests));
}
