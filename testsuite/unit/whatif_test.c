/* whatif_test.c - a claim that is only tried leaves the ledger as it was */
#include <stdio.h>
#include <stdlib.h>

#include "src/common/ledger/whatif.h"
#include "src/common/reclaim/restore.h"
#include "testsuite/unit/sim_suite.h"

#define QUEUES                                                                 \
	"Limit=Running User=* Max=cpu=100\nLimit=Soft User=bob Max=cpu=2\n"    \
	"QueueName=a Capacity=100%\nQueueName=b\n"                             \
	"QueueName=safe DisablePreemption=YES\n"

static char *before;
static int trials;
static bool (*selector)(void *, cop_trial_t *);

static void _write_usage(FILE *out, const cop_usage_t *usage)
{
	for (int r = 0; r < usage->resources; r++)
		for (int counter = 0; counter < COP_COUNTERS; counter++)
			fprintf(out, "%a ", usage->of[r][counter]);
}

static void _write_limit_usage(void *limit_usage, void *out)
{
	_write_usage(out, &((cop_limit_usage_t *) limit_usage)->usage);
}

/* RET a new string that has every counter of the ledger */
static char *_snapshot(void)
{
	const cop_ledger_t *ledger = sim->ledger;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	_write_usage(out, &ledger->license_use);
	_write_usage(out, &share_of("root", "main")->usage);
	COP_EACH (const cop_queue_t, queue, &ledger->declared)
		_write_usage(out, &share_of(queue->name, "main")->usage);
	cop_map_walk(&ledger->limit_usages, _write_limit_usage, out);
	for (uint32_t i = 0; i < sim->node_count; i++)
		fprintf(out, "%d ", node_free(i, DIM_CPU));
	COP_EACH (const cop_job_t, job, &ledger->running)
		fprintf(out, "%d ", job->leaving);
	fprintf(out, "%zu %u %zu", ledger->claims.count, ledger->claims_version,
		ledger->changed_from);
	fclose(out);
	return text;
}

static void _assert_unchanged(void)
{
	char *now = _snapshot();

	ck_assert_msg(!strcmp(now, before), "the ledger has changed");
	free(now);
}

/* The search asks this while it counts its victims as gone. */
static bool _watched_trial(void *arg, cop_trial_t *trial)
{
	trials += trial->gone->count > 0;
	_assert_unchanged();
	return selector(arg, trial);
}

/* Three nodes have jobs that may go, and the fourth has one that may not. */
static void _open(const char *conf)
{
	open_cluster(conf, 4, 4);
	sim->licenses = "x:1";
	cop_sim_read_nodes(sim);
	PUT(0, .queue = "b", .cpus = 4, .user = "bob", .licenses = "x:1");
	PUT(1, .queue = "b", .exclusive_user = true, .user = "bob");
	PUT(2, .queue = "b", .cpus = 4);
	PUT(3, .queue = "safe", .cpus = 4);
}

static void _try_claim(const cop_sim_job_t *job)
{
	review();
	cop_claimant_resume(sim->ledger, job->record);
	selector = sim->backend.preempt.trial;
	sim->backend.preempt.trial = _watched_trial;
	trials = 0;
	before = _snapshot();
	cop_sim_reclaim(sim);
	_assert_unchanged();
	ck_assert_int_gt(trials, 0);
	free(before);
}

START_TEST(reported_claim_changes_nothing)
{
	_open("Mode=Limit\n" QUEUES);
	_try_claim(
		SUBMIT(.queue = "a", .nodes = 3, .cpus = 4, .licenses = "x:1"));
	ck_assert_uint_eq(sim->preemptions.count, 3);
}
END_TEST

START_TEST(claim_that_the_selector_refuses_changes_nothing)
{
	_open(QUEUES);
	_try_claim(SUBMIT(.queue = "a", .nodes = 2, .cpus = 4,
			  .comment = ONE_WITH("rare")));
	ck_assert_uint_eq(sim->preemptions.count, 0);
}
END_TEST

START_TEST(claim_that_fails_in_its_second_component_changes_nothing)
{
	cop_sim_job_t *leader;

	_open(QUEUES);
	leader = SUBMIT(.queue = "a", .nodes = 3, .cpus = 4);
	cop_sim_join(sim, leader, SUBMIT(.queue = "a", .cpus = 4));
	_try_claim(leader);
	ck_assert_uint_eq(sim->preemptions.count, 0);
}
END_TEST

START_TEST(only_the_whatif_sees_its_victims_as_gone)
{
	cop_whatif_t whatif = { 0 };
	const cop_usage_t *usage;

	_open(QUEUES);
	usage = &share_of("b", "main")->usage;
	before = _snapshot();
	cop_whatif_preempt(&whatif, cop_sim_job(sim, 1)->record, false);
	cop_whatif_preempt(&whatif, cop_sim_job(sim, 2)->record, false);
	assert_near(cop_usage_standing(usage, COP_CPU, &whatif), 4);
	assert_near(cop_usage_standing(usage, COP_CPU, NULL), 12);
	_assert_unchanged();
	cop_whatif_clear(&whatif);
	assert_near(cop_usage_standing(usage, COP_CPU, &whatif), 12);
	cop_whatif_free(&whatif);
	free(before);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		reported_claim_changes_nothing,
		claim_that_the_selector_refuses_changes_nothing,
		claim_that_fails_in_its_second_component_changes_nothing,
		only_the_whatif_sees_its_victims_as_gone,
	};

	return sim_suite("whatif", tests, COP_COUNT(tests));
}
