/* team_faults_test.c - corners of classes and standings, as the audit finds
 * them */
#include "src/common/reclaim/restore.h"
#include "testsuite/unit/sim_suite.h"

#define TIMES "ReclaimAfter=10 GraceTime=30 RoundLimit=100%\n"
#define HALVES "QueueName=a Capacity=50%\nQueueName=b Capacity=50%\n"
#define IDLE .comment = "class=idle"
#define OF_CLASS .comment = "class=guaranteed"

/* The partition low has only the first node. */
static void _open_with_low(uint32_t nodes)
{
	open_cluster(TIMES HALVES "PoolName=main Partitions=main,low\n", nodes,
		     4);
	sim->nodes[0].partitions = "main,low";
	cop_sim_read_nodes(sim);
}

static void _assert_only_victim(const cop_sim_job_t *victim)
{
	const cop_sim_preemption_t *preemption;

	ck_assert_uint_eq(sim->preemptions.count, 1);
	preemption = sim->preemptions.items[0];
	ck_assert_uint_eq(preemption->victim->id, victim->id);
}

START_TEST(idle_job_in_a_later_partition_goes_first)
{
	cop_sim_job_t *idle;

	_open_with_low(3);
	PUT(1, .queue = "b", .cpus = 4);
	PUT(0, .queue = "b", .cpus = 4);
	idle = PUT(2, .queue = "b", .cpus = 4, IDLE);
	SUBMIT(.queue = "a", .cpus = 4, .partitions = "low,main");
	run_for(15);
	_assert_only_victim(idle);
}
END_TEST

START_TEST(borrowed_job_in_a_later_partition_goes_before_a_guaranteed_one)
{
	cop_sim_job_t *borrowed;

	_open_with_low(2);
	PUT(0, .queue = "b", .cpus = 4);
	borrowed = PUT(1, .queue = "b", .cpus = 4);
	SUBMIT(.queue = "a", .cpus = 4, .partitions = "low,main");
	run_for(15);
	_assert_only_victim(borrowed);
}
END_TEST

START_TEST(borrowed_teammate_goes_before_a_guaranteed_stranger)
{
	cop_sim_job_t *teammate;

	open_cluster(TIMES "QueueName=lab Capacity=cpu=12\n"
			   "QueueName=lab.a Capacity=cpu=4\n"
			   "QueueName=b Capacity=cpu=4\n",
		     4, 4);
	PUT(0, .queue = "b", .cpus = 4);
	PUT(1, .queue = "b", .cpus = 4, .exempt = true);
	teammate = PUT(2, .queue = "lab.a", .nodes = 2, .cpus = 4);
	SUBMIT(.queue = "lab.a", .cpus = 4, OF_CLASS);
	run_for(15);
	_assert_only_victim(teammate);
}
END_TEST

START_TEST(gpus_of_a_closed_node_count_for_standing)
{
	cop_sim_job_t *job;

	open_cluster(HALVES, 4, 4);
	set_gpus(0, 1, 2, NULL);
	job = PUT(0, .queue = "a", .exclusive_user = true);
	run_for(2);
	ck_assert_int_eq(job->record->standing, COP_STANDING_BORROWED);
}
END_TEST

START_TEST(job_on_a_node_that_is_paid_for_is_guaranteed)
{
	cop_sim_job_t *job;

	open_cluster(HALVES, 2, 4);
	PUT(0, .queue = "a", .exclusive_user = true);
	job = PUT(0, .queue = "a", .cpus = 2);
	run_for(2);
	ck_assert_int_eq(job->record->standing, COP_STANDING_GUARANTEED);
}
END_TEST

START_TEST(blocked_job_of_the_class_keeps_its_turn_in_the_guarantee)
{
	cop_sim_job_t *first, *borrowed, *waiting;

	open_cluster(TIMES HALVES, 2, 4);
	first = PUT(0, .queue = "a", .cpus = 2);
	PUT(0, .queue = "b", .cpus = 2, OF_CLASS);
	borrowed = PUT(1, .queue = "a", .cpus = 4, .exempt = true);
	waiting = SUBMIT(.queue = "a", .cpus = 4, OF_CLASS);
	run_for(5);
	cop_sim_end(sim, first);
	run_for(60);
	ck_assert_int_eq(borrowed->record->standing, COP_STANDING_BORROWED);
	borrowed->spec.exempt = false;
	run_for(45);
	ck_assert(runs(waiting));
}
END_TEST

START_TEST(room_of_a_broken_heterogeneous_claim_is_free_at_once)
{
	cop_sim_job_t *leader, *other;

	open_cluster(TIMES "QueueName=a Capacity=100%\nQueueName=b\n", 3, 4);
	PUT(0, .queue = "b", .cpus = 4);
	PUT(2, .queue = "b", .cpus = 4);
	sim->frozen = true;
	leader = SUBMIT(.queue = "a", .cpus = 4, .nodelist = "n0");
	cop_sim_join(sim, leader,
		     SUBMIT(.queue = "a", .cpus = 4, .nodelist = "n1"));
	run_for(15);
	ck_assert_uint_eq(sim->ledger->claims.count, 2);
	other = SUBMIT(.queue = "a", .cpus = 4);
	cop_sim_fail_node(sim, 0);
	review();
	cop_claimant_resume(sim->ledger, other->record);
	cop_sim_reclaim(sim);
	ck_assert_uint_eq(sim->preemptions.count, 1);
}
END_TEST

START_TEST(claim_on_the_nodes_of_another_queue_is_not_use)
{
	open_cluster(TIMES HALVES "QueueName=owner OwnNodes=n2\n", 3, 4);
	PUT(0, .queue = "a", .cpus = 4);
	PUT(1, .queue = "b", .cpus = 4);
	PUT(2, .queue = "b", .cpus = 4, IDLE);
	SUBMIT(.queue = "a", .cpus = 4);
	run_for(15);
	ck_assert_uint_eq(sim->ledger->claims.count, 1);
	assert_near(cop_usage_standing(&share_of("a", "main")->usage, COP_CPU,
				       NULL),
		    4);
	assert_near(
		cop_usage_held(&share_of("a", "main")->usage, COP_CPU, NULL),
		8);
}
END_TEST

START_TEST(later_claims_under_a_ceiling_do_not_delay_an_earlier_one)
{
	cop_sim_job_t *first;

	open_cluster(TIMES "QueueName=a MaxCapacity=cpu=8\nQueueName=b\n", 2,
		     4);
	PUT(0, .queue = "a", .cpus = 4, IDLE);
	PUT(1, .queue = "a", .cpus = 4, IDLE);
	first = SUBMIT(.queue = "a", .cpus = 4);
	run_for(25);
	SUBMIT(.queue = "a", .cpus = 4);
	run_for(20);
	ck_assert_uint_eq(sim->preemptions.count, 2);
	ck_assert(runs(first));
	ck_assert_int_eq(count_running("a"), 2);
}
END_TEST

START_TEST(job_whose_real_size_could_never_fit_stays_normal)
{
	cop_sim_job_t *by_line, *insisting;

	open_cluster(
		"QueueName=a Capacity=cpu=2\nClass=guaranteed Users=alice\n", 2,
		4);
	by_line = SUBMIT(.queue = "a", .exclusive_user = true);
	insisting = SUBMIT(.queue = "a", .user = "bob", .exclusive_user = true,
			   OF_CLASS);
	run_for(1);
	review();
	cop_sim_wake(sim);
	run_for(2);
	ck_assert(runs(by_line));
	ck_assert_int_eq(by_line->record->standing, COP_STANDING_BORROWED);
	ck_assert(!runs(insisting));
}
END_TEST

START_TEST(claim_of_the_class_on_its_own_nodes_outlasts_a_full_guarantee)
{
	cop_sim_job_t *job;

	open_cluster(TIMES
		     "QueueName=a Capacity=cpu=4 OwnNodes=n0\nQueueName=b\n",
		     3, 4);
	PUT(0, .queue = "a", .nodes = 3, .cpus = 4);
	job = SUBMIT(.queue = "a", .cpus = 4, .nodelist = "n0", OF_CLASS);
	SUBMIT(.queue = "a", .cpus = 4, .nodelist = "n1", OF_CLASS);
	run_for(15);
	ck_assert_uint_eq(sim->preemptions.count, 1);
	ck_assert_uint_eq(cop_job_claims(job->record), 1);
	run_for(30);
	ck_assert_int_eq(count_running("a"), 2);
}
END_TEST

START_TEST(full_team_takes_no_room_from_its_own_department)
{
	open_cluster(TIMES "QueueName=d Capacity=100%\n"
			   "QueueName=d.lab Capacity=cpu=4 PreemptWithin=YES\n"
			   "QueueName=d.lab.high Priority=1\n"
			   "QueueName=d.lab.low Capacity=cpu=4\n"
			   "QueueName=d.other Capacity=cpu=1\n",
		     3, 4);
	PUT(0, .queue = "d.lab.high", .cpus = 4);
	PUT(1, .queue = "d.other", .nodes = 2, .cpus = 2);
	SUBMIT(.queue = "d.lab.low", .cpus = 4);
	run_for(15);
	ck_assert_uint_eq(sim->preemptions.count, 0);
}
END_TEST

START_TEST(idle_job_that_is_not_in_the_way_is_spared)
{
	cop_sim_job_t *wide;

	open_cluster(TIMES "QueueName=a Capacity=90%\nQueueName=b\n", 3, 4);
	PUT(1, .queue = "b", .nodes = 2, IDLE);
	wide = PUT(0, .queue = "b", .nodes = 2, .cpus = 3);
	backdate(wide, 800000);
	backdate(PUT(2, .queue = "b", .cpus = 2), 700000);
	SUBMIT(.queue = "a", .nodes = 2, .cpus = 3);
	run_for(15);
	_assert_only_victim(wide);
}
END_TEST

START_TEST(job_of_the_class_starts_on_own_nodes_that_its_user_has_closed)
{
	cop_sim_job_t *job;

	open_cluster("QueueName=a OwnNodes=n0\nQueueName=b Capacity=100%\n", 2,
		     4);
	PUT(0, .queue = "a", .exclusive_user = true);
	job = SUBMIT(.queue = "a", .cpus = 2, OF_CLASS);
	run_for(2);
	ck_assert(runs(job));
	ck_assert_uint_eq(node_of(job, 0), 0);
}
END_TEST

START_TEST(own_node_that_an_idle_job_closes_pays_for_no_other)
{
	cop_sim_job_t *job;

	open_cluster("QueueName=a OwnNodes=n0 MaxCapacity=cpu=5\nQueueName=b\n",
		     3, 4);
	PUT(0, .queue = "a", .exclusive_user = true, IDLE);
	job = SUBMIT(.queue = "a", .cpus = 2, .nodelist = "n[0-1]");
	run_for(2);
	ck_assert(!runs(job));
}
END_TEST

START_TEST(claim_that_closes_a_node_does_not_void_an_earlier_one)
{
	cop_sim_job_t *first;

	open_cluster(TIMES "QueueName=a Capacity=100%\nQueueName=b\n"
			   "Limit=Running User=alice Max=cpu=8\n",
		     3, 4);
	PUT(0, .queue = "a", .cpus = 3);
	PUT(0, .queue = "b", .user = "bob");
	PUT(1, .queue = "b", .user = "bob", .cpus = 4);
	PUT(2, .queue = "b", .user = "bob", .cpus = 4);
	first = SUBMIT(.queue = "a", .cpus = 4);
	run_for(15);
	SUBMIT(.queue = "a", .nodelist = "n0", .exclusive_user = true);
	run_for(15);
	ck_assert_uint_eq(cop_job_claims(first->record), 1);
	run_for(80);
	ck_assert_int_eq(count_running("a"), 3);
	ck_assert_uint_eq(share_of("a", "main")->history.abandoned, 0);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		idle_job_in_a_later_partition_goes_first,
		borrowed_job_in_a_later_partition_goes_before_a_guaranteed_one,
		borrowed_teammate_goes_before_a_guaranteed_stranger,
		gpus_of_a_closed_node_count_for_standing,
		job_on_a_node_that_is_paid_for_is_guaranteed,
		blocked_job_of_the_class_keeps_its_turn_in_the_guarantee,
		room_of_a_broken_heterogeneous_claim_is_free_at_once,
		claim_on_the_nodes_of_another_queue_is_not_use,
		later_claims_under_a_ceiling_do_not_delay_an_earlier_one,
		job_whose_real_size_could_never_fit_stays_normal,
		claim_of_the_class_on_its_own_nodes_outlasts_a_full_guarantee,
		full_team_takes_no_room_from_its_own_department,
		idle_job_that_is_not_in_the_way_is_spared,
		job_of_the_class_starts_on_own_nodes_that_its_user_has_closed,
		own_node_that_an_idle_job_closes_pays_for_no_other,
		claim_that_closes_a_node_does_not_void_an_earlier_one,
	};

	return sim_suite("team_faults", tests, COP_COUNT(tests));
}
