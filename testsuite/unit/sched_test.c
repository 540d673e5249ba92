/* sched_test.c - which nodes a job is offered, and who blocks whom */
#include "src/common/sched/backfill.h"
#include "src/common/sched/select.h"
#include "src/common/sched/prospect.h"
#include "testsuite/unit/sim_suite.h"

#define DAY (24 * 3600)
#define TIMES "ReclaimAfter=2 GraceTime=20 RoundLimit=100%\n"

/* RET the nodes that the job runs on, a bit each */
static unsigned _nodes(const cop_sim_job_t *job)
{
	unsigned nodes = 0;

	for (uint32_t i = 0; runs(job) && i < alloc_of(job)->count; i++)
		nodes |= 1U << node_of(job, i);
	return nodes;
}

/* Submits a job and lets a second go by. RET as _nodes() */
static unsigned _place(const cop_sim_spec_t *spec)
{
	const cop_sim_job_t *job = submit(spec);

	run_for(1);
	return _nodes(job);
}

#define ASSERT_PLACED(nodes, ...)                                              \
	ck_assert_uint_eq(_place(&(cop_sim_spec_t){ __VA_ARGS__ }), nodes)

/* Asks as backfill does. RET whether it may keep nodes for the job */
static bool _may_plan(const cop_sim_job_t *job)
{
	cop_selection_t selection = { .job = job->record,
				      .job_part = job->record->parts,
				      .caller = COP_CALLER_PLAN,
				      .mode = COP_SELECT_SOONEST };
	bool planned;

	ck_assert(sim->backend.open(sim->sched, &selection));
	planned = cop_select(sim->sched, &selection);
	sim->backend.close(sim->sched, &selection);
	return planned;
}

static void _set_features(uint32_t first, uint32_t count, const char *features)
{
	for (uint32_t i = first; i < first + count; i++)
		sim->nodes[i].features = features;
	cop_sim_read_nodes(sim);
}

START_TEST(nodes_binds_its_queue_and_keeps_others_off)
{
	open_cluster("QueueName=a Nodes=n[0-1]\nQueueName=b\n", 4, 1);
	ASSERT_PLACED(0x4, .queue = "b");
	ASSERT_PLACED(0x0, .queue = "b", .nodes = 2);
	ASSERT_PLACED(0x3, .queue = "a", .nodes = 2);
	ASSERT_PLACED(0x0, .queue = "a");
}
END_TEST

START_TEST(nodes_of_a_child_are_taken_from_its_parent)
{
	open_cluster("QueueName=p Nodes=n[0-1]\nQueueName=p.a Nodes=n0\n"
		     "QueueName=p.b\n",
		     3, 1);
	ASSERT_PLACED(0x2, .queue = "p.b");
	ASSERT_PLACED(0x0, .queue = "p.b");
	ASSERT_PLACED(0x1, .queue = "p.a");
}
END_TEST

START_TEST(own_nodes_come_first_and_foreign_ones_last)
{
	open_cluster("QueueName=a OwnNodes=n2\nQueueName=b OwnNodes=n0\n", 3,
		     1);
	ASSERT_PLACED(0x4, .queue = "a");
	ASSERT_PLACED(0x2, .queue = "a");
	ASSERT_PLACED(0x1, .queue = "a");
}
END_TEST

START_TEST(own_nodes_follow_a_partition)
{
	open_cluster("QueueName=a OwnPartition=lab,gone OwnNodes=n3\n"
		     "QueueName=safe DisablePreemption=YES\n",
		     4, 1);
	sim->nodes[0].partitions = sim->nodes[2].partitions = "main,lab";
	cop_sim_read_nodes(sim);
	ASSERT_PLACED(0x2, .queue = "safe");
	sim->nodes[2].partitions = "main";
	cop_sim_read_nodes(sim);
	ASSERT_PLACED(0x4, .queue = "safe");
	ASSERT_PLACED(0x0, .queue = "safe");
}
END_TEST

START_TEST(job_that_cannot_be_preempted_is_no_guest)
{
	open_cluster("QueueName=a OwnNodes=n0\nQueueName=b\n"
		     "QueueName=safe DisablePreemption=YES\n",
		     1, 4);
	ASSERT_PLACED(0x0, .queue = "safe");
	ASSERT_PLACED(0x1, .queue = "b");
	cop_partition_get(sim->ledger, "main")->no_preemption = true;
	ASSERT_PLACED(0x0, .queue = "b");
	ASSERT_PLACED(0x1, .queue = "a");
}
END_TEST

START_TEST(job_stays_in_the_smallest_node_group_that_has_room)
{
	open_cluster("QueueName=a Users=* NodeGroups=large,small\n", 5, 1);
	_set_features(0, 3, "large");
	_set_features(3, 2, "small");
	ASSERT_PLACED(0x08, .nodes = 1);
	ASSERT_PLACED(0x03, .nodes = 2);
	ASSERT_PLACED(0x00, .nodes = 2);
}
END_TEST

START_TEST(job_spans_node_groups_only_if_none_could_hold_it)
{
	open_cluster("QueueName=a Users=* NodeGroups=large,small\n", 5, 1);
	_set_features(0, 3, "large");
	_set_features(3, 2, "small");
	ASSERT_PLACED(0x0f, .nodes = 4);
}
END_TEST

START_TEST(own_nodes_outrank_the_size_of_a_node_group)
{
	open_cluster("QueueName=a Users=* OwnNodes=n1 NodeGroups=large,small\n",
		     5, 1);
	_set_features(0, 3, "large");
	_set_features(3, 2, "small");
	ASSERT_PLACED(0x02, .nodes = 1);
	ASSERT_PLACED(0x08, .nodes = 1);
}
END_TEST

START_TEST(hold_keeps_the_whole_node_until_the_claimant_starts)
{
	cop_sim_job_t *claimant, *small;

	open_cluster(TIMES "QueueName=a Capacity=100%\nQueueName=b\n", 1, 8);
	PUT(0, .queue = "b", .cpus = 6);
	claimant = SUBMIT(.queue = "a", .cpus = 3);
	run_for(5);
	ck_assert_uint_eq(cop_job_claims(claimant->record), 1);
	small = SUBMIT(.queue = "b", .time_limit = 1);
	run_for(10);
	ck_assert(!small->started);
	run_for(10);
	ck_assert(runs(claimant) && small->started);
}
END_TEST

START_TEST(claim_without_victims_leaves_a_range_its_most_nodes)
{
	cop_sim_job_t *claimant;

	open_cluster(TIMES "QueueName=a Capacity=50%\nQueueName=b\n", 4, 1);
	sim->frozen = true;
	claimant = SUBMIT(.queue = "a", .max_nodes = 4);
	run_for(30);
	ck_assert_uint_eq(sim->sched->ledger->claims.count, 1);
	sim->frozen = false;
	cop_sim_wake(sim);
	run_for(1);
	ck_assert_uint_eq(_nodes(claimant), 0xf);
}
END_TEST

START_TEST(claimant_starts_on_its_held_nodes_at_its_least_size)
{
	cop_sim_job_t *first, *claimant;

	open_cluster(TIMES "QueueName=a Capacity=100%\nQueueName=b\n", 2, 1);
	first = PUT(0, .queue = "b");
	skip_time(100);
	PUT(1, .queue = "b");
	claimant = SUBMIT(.queue = "a", .max_nodes = 2);
	run_for(5);
	sim->frozen = true;
	run_for(20);
	cop_sim_end(sim, first);
	sim->frozen = false;
	run_for(1);
	ck_assert_uint_eq(_nodes(claimant), 0x2);
}
END_TEST

START_TEST(range_of_nodes_shrinks_to_a_limit)
{
	open_cluster("Limit=Running User=* Max=cpu=7\n", 6, 2);
	ASSERT_PLACED(0x07, .cpus = 2, .max_nodes = 6);
	ASSERT_PLACED(0x00, .cpus = 2, .max_nodes = 6);
}
END_TEST

START_TEST(whole_node_job_takes_a_node_that_its_limit_allows)
{
	open_cluster("Limit=Running User=* Max=cpu=4\n", 2, 8);
	sim->nodes[1].cpus = 4;
	cop_sim_read_nodes(sim);
	ASSERT_PLACED(0x2, .exclusive = true);
}
END_TEST

START_TEST(job_at_a_limit_of_nodes_joins_its_owners_node)
{
	open_cluster("Limit=Running User=* Max=node=1\n", 2, 4);
	PUT(1, .cpus = 1);
	ASSERT_PLACED(0x2, .cpus = 1);
}
END_TEST

START_TEST(backfill_depth_bounds_the_plans_of_a_queue)
{
	cop_sim_job_t *first, *second, *other;

	open_cluster("QueueName=a BackfillDepth=1\nQueueName=b\n", 1, 1);
	PUT(0, .queue = "b", .time_limit = 100);
	first = SUBMIT(.queue = "a");
	second = SUBMIT(.queue = "a");
	other = SUBMIT(.queue = "b");
	review();
	ck_assert(_may_plan(first));
	ck_assert(_may_plan(first));
	ck_assert(!_may_plan(second));
	ck_assert(_may_plan(other));
	cop_backfill_end_cycle(sim->sched);
	ck_assert(_may_plan(second));
}
END_TEST

START_TEST(job_that_a_rule_stops_gets_no_plan)
{
	open_cluster("Limit=Running User=* Max=jobs=1\n", 1, 1);
	PUT(0, .time_limit = 100);
	ck_assert(!_may_plan(SUBMIT(.user = "alice")));
	ck_assert(_may_plan(SUBMIT(.user = "bob")));
}
END_TEST

/* The large job's start lies past bf_window, so Slurm keeps no nodes for it. */
START_TEST(starving_job_keeps_its_nodes_however_far_its_start)
{
	for (int waited = 10; waited <= 70; waited += 60) {
		open_cluster("StarveAfter=60\nQueueName=a\nQueueName=b\n", 2,
			     1);
		sim->conf.bf_window = DAY;
		PUT(0, .queue = "a", .time_limit = 3 * DAY);
		SUBMIT(.queue = "a", .nodes = 2, .priority = 9);
		run_for(waited);
		ASSERT_PLACED(waited > 60 ? 0x0 : 0x2, .queue = "a",
			      .time_limit = 4 * DAY);
		ASSERT_PLACED(waited > 60 ? 0x2 : 0x0, .queue = "a",
			      .time_limit = 2 * DAY);
	}
}
END_TEST

START_TEST(job_that_lacks_room_blocks_its_partition)
{
	open_cluster("", 2, 1);
	sim->conf.bf_interval = 0;
	PUT(0, .cpus = 1);
	SUBMIT(.nodes = 2, .priority = 9);
	ASSERT_PLACED(0x0, .cpus = 1);
}
END_TEST

START_TEST(job_that_a_limit_stops_blocks_nobody)
{
	open_cluster("Limit=Running User=alice Max=jobs=1\n", 2, 1);
	sim->conf.bf_interval = 0;
	PUT(0, .cpus = 1);
	SUBMIT(.nodes = 2, .priority = 9);
	ASSERT_PLACED(0x2, .user = "bob");
}
END_TEST

START_TEST(job_that_comes_out_too_large_blocks_nobody)
{
	open_cluster("Limit=Running User=alice Max=cpu=4\n", 2, 8);
	sim->conf.bf_interval = 0;
	sim->nodes[1].cpus = 4;
	cop_sim_read_nodes(sim);
	PUT(1, .user = "bob");
	SUBMIT(.exclusive = true, .priority = 9);
	ASSERT_PLACED(0x1, .user = "bob", .cpus = 4);
}
END_TEST

START_TEST(job_blocks_only_the_nodes_that_it_waits_for)
{
	open_cluster("QueueName=a Nodes=n[0-1] Priority=1\nQueueName=b\n", 3,
		     1);
	sim->conf.bf_interval = 0;
	PUT(0, .queue = "a");
	SUBMIT(.queue = "a", .nodes = 2, .priority = 9);
	ASSERT_PLACED(0x0, .queue = "a");
	ASSERT_PLACED(0x4, .queue = "b");
}
END_TEST

START_TEST(claimant_blocks_only_its_held_nodes)
{
	open_cluster(TIMES "QueueName=a Capacity=100%\nQueueName=b\n", 2, 4);
	sim->conf.bf_interval = 0;
	PUT(0, .queue = "b", .cpus = 4);
	PUT(1, .queue = "b", .cpus = 3, .no_requeue = true);
	SUBMIT(.queue = "a", .cpus = 4);
	run_for(5);
	ck_assert_uint_eq(sim->ledger->claims.count, 1);
	ASSERT_PLACED(0x2, .queue = "b");
}
END_TEST

START_TEST(job_that_no_node_could_hold_is_unreachable)
{
	cop_sim_job_t *job;

	open_cluster(TIMES "QueueName=a Capacity=100%\nQueueName=b\n", 2, 4);
	PUT(0, .queue = "b", .nodes = 2, .cpus = 4);
	job = SUBMIT(.queue = "a", .features = "fast");
	run_for(10);
	ck_assert(job->record->parts->unreachable);
	ck_assert_uint_eq(rank_of(job)->rights, 0);
	_set_features(1, 1, "fast");
	run_for(5);
	ck_assert(!job->record->parts->unreachable);
	ck_assert_uint_eq(sim->preemptions.count, 1);
}
END_TEST

START_TEST(prospects_name_the_queue_whose_nodes_are_idle)
{
	static const char *const confs[] = {
		"QueueName=a Nodes=n0\nQueueName=b DisablePreemption=YES\n",
		"QueueName=a OwnNodes=n0\nQueueName=b DisablePreemption=YES\n",
	};

	for (int own = 0; own < 2; own++) {
		const cop_job_part_t *job_part;

		open_cluster(confs[own], 2, 1);
		PUT(1, .queue = "b");
		job_part = SUBMIT(.queue = "b")->record->parts;
		run_for(1);
		ck_assert_ptr_eq(job_part->kept_off_by,
				 cop_queue_find(sim->ledger, "a"));
		ck_assert(job_part->kept_off_own == own &&
			  !job_part->unreachable);
		PUT(0, .queue = "a");
		ck_assert(cop_prospects_review(sim->sched));
		ck_assert_ptr_null(job_part->kept_off_by);
	}
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		nodes_binds_its_queue_and_keeps_others_off,
		nodes_of_a_child_are_taken_from_its_parent,
		own_nodes_come_first_and_foreign_ones_last,
		own_nodes_follow_a_partition,
		job_that_cannot_be_preempted_is_no_guest,
		job_stays_in_the_smallest_node_group_that_has_room,
		job_spans_node_groups_only_if_none_could_hold_it,
		own_nodes_outrank_the_size_of_a_node_group,
		hold_keeps_the_whole_node_until_the_claimant_starts,
		claim_without_victims_leaves_a_range_its_most_nodes,
		claimant_starts_on_its_held_nodes_at_its_least_size,
		range_of_nodes_shrinks_to_a_limit,
		whole_node_job_takes_a_node_that_its_limit_allows,
		job_at_a_limit_of_nodes_joins_its_owners_node,
		backfill_depth_bounds_the_plans_of_a_queue,
		job_that_a_rule_stops_gets_no_plan,
		starving_job_keeps_its_nodes_however_far_its_start,
		job_that_lacks_room_blocks_its_partition,
		job_that_a_limit_stops_blocks_nobody,
		job_that_comes_out_too_large_blocks_nobody,
		job_blocks_only_the_nodes_that_it_waits_for,
		claimant_blocks_only_its_held_nodes,
		job_that_no_node_could_hold_is_unreachable,
		prospects_name_the_queue_whose_nodes_are_idle,
	};

	return sim_suite("sched", tests, COP_COUNT(tests));
}
