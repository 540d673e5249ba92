/* reclaim_test.c - an example of each rule of reclaim */
#include <stdlib.h>

#include "src/common/reclaim/fit.h"
#include "testsuite/unit/sim_suite.h"

#define TIMES "ReclaimAfter=10 GraceTime=5 RoundLimit=100%\n"
#define TWO TIMES "QueueName=a Capacity=50%\nQueueName=b Capacity=50%\n"

/* Time for a claim to be noticed, heard and served */
#define SERVED 17

static void _assert_victim(const cop_sim_job_t *victim, const char *grounds)
{
	const cop_sim_preemption_t *preemption;

	ck_assert_uint_eq(sim->preemptions.count, 1);
	preemption = sim->preemptions.items[0];
	ck_assert_ptr_eq(preemption->victim, victim);
	ck_assert_str_eq(preemption->grounds, grounds);
}

static void _assert_served(const cop_sim_job_t *job,
			   const cop_sim_job_t *victim, const char *grounds)
{
	run_for(SERVED);
	ck_assert(runs(job));
	run_for(100);
	_assert_victim(victim, grounds);
}

static void _assert_blocked(const cop_sim_job_t *job, cop_obstacle_t obstacle)
{
	run_for(SERVED);
	ck_assert_uint_eq(sim->preemptions.count, 0);
	ck_assert_int_eq(job->record->claimant->obstacle, obstacle);
}

/* Fills each node with a job of b. RET the last, which is the youngest */
static cop_sim_job_t *_fill(cop_sim_spec_t spec)
{
	cop_sim_job_t *job = NULL;

	spec.queue = "b";
	spec.cpus = 4;
	for (uint32_t node = 0; node < sim->node_count; node++) {
		job = put(&spec, node);
		skip_time(1);
	}
	return job;
}

static cop_sim_job_t *_claimant(void)
{
	return SUBMIT(.queue = "a", .cpus = 4);
}

START_TEST(guarantee_comes_back_after_the_wait)
{
	cop_sim_job_t *victim, *job;

	open_cluster(TWO, 2, 4);
	victim = _fill((cop_sim_spec_t){ 0 });
	job = _claimant();
	run_for(10);
	ck_assert_uint_eq(sim->preemptions.count, 0);
	run_for(6);
	ck_assert(runs(job));
	_assert_victim(victim, "guarantee");
	ck_assert_uint_eq(share_of("a", "main")->history.served, 1);
}
END_TEST

START_TEST(obstacles_are_named)
{
	open_cluster(
		TIMES
		"QueueName=a Capacity=50%\nQueueName=b DisablePreemption=YES\n",
		2, 4);
	_fill((cop_sim_spec_t){ 0 });
	_assert_blocked(_claimant(), COP_OBSTACLE_PROTECTED);
	open_cluster(
		TIMES
		"QueueName=a Capacity=50%\nQueueName=b PreemptExemptTime=100\n",
		2, 4);
	_fill((cop_sim_spec_t){ 0 });
	_assert_blocked(_claimant(), COP_OBSTACLE_EXEMPT);
	open_cluster(TWO, 2, 4);
	_fill((cop_sim_spec_t){ .exempt = true });
	_assert_blocked(_claimant(), COP_OBSTACLE_EXEMPT);
	open_cluster(TWO, 2, 4);
	_fill((cop_sim_spec_t){ 0 });
	_assert_blocked(SUBMIT(.queue = "a", .comment = ONE_WITH("fast")),
			COP_OBSTACLE_FIT);
}
END_TEST

START_TEST(job_that_no_queue_takes_is_never_preempted)
{
	open_cluster(TWO, 2, 4);
	_fill((cop_sim_spec_t){ 0 });
	load_policy(TIMES "QueueName=a Capacity=50%\nQueueName=c\n");
	_assert_blocked(_claimant(), COP_OBSTACLE_PROTECTED);
}
END_TEST

START_TEST(claim_that_cannot_be_served_blocks_no_other)
{
	cop_sim_job_t *victim;

	open_cluster(TWO "Limit=Running Queue=a Max=jobs=1\n", 2, 4);
	victim = _fill((cop_sim_spec_t){ 0 });
	for (int i = 0; i < 50; i++)
		SUBMIT(.queue = "a", .cpus = 4, .features = "fast",
		       .priority = 9);
	_assert_served(_claimant(), victim, "guarantee");
}
END_TEST

START_TEST(near_time_limit_spares_everyone)
{
	cop_sim_job_t *job;

	open_cluster(TWO, 2, 4);
	PUT(0, .queue = "b", .cpus = 4, .time_limit = 26);
	PUT(1, .queue = "b", .cpus = 4);
	job = _claimant();
	run_for(11);
	ck_assert_uint_eq(cop_job_claims(job->record), 1);
	run_for(15);
	ck_assert(runs(job));
	ck_assert_uint_eq(sim->preemptions.count, 0);
}
END_TEST

START_TEST(slow_epilog_costs_no_more_victims)
{
	cop_sim_job_t *victim, *job;

	open_cluster(TIMES "QueueName=a Capacity=50%\nQueueName=b\n", 2, 4);
	victim = _fill((cop_sim_spec_t){ .epilog = 300 });
	job = _claimant();
	run_for(320);
	ck_assert(runs(job));
	_assert_victim(victim, "guarantee");
}
END_TEST

START_TEST(hold_outlasts_a_victim_that_starts_again)
{
	cop_sim_job_t *job, *other;

	open_cluster(TWO, 2, 4);
	PUT(0, .queue = "b", .cpus = 2, .lingers = 50);
	PUT(0, .queue = "b", .cpus = 2);
	other = PUT(1, .queue = "b", .cpus = 4, .no_requeue = true);
	job = _claimant();
	run_for(SERVED);
	cop_sim_end(sim, other);
	run_for(10);
	ck_assert(runs(cop_sim_job(sim, 2)) || runs(job));
	ck_assert_uint_eq(share_of("a", "main")->history.abandoned, 0);
}
END_TEST

START_TEST(reload_in_the_middle_kills_nobody_more)
{
	cop_sim_job_t *victim, *job;

	open_cluster(TWO, 4, 4);
	victim = _fill((cop_sim_spec_t){ 0 });
	job = _claimant();
	run_for(12);
	load_policy(TWO);
	_assert_served(job, victim, "guarantee");
}
END_TEST

START_TEST(hold_ends_when_it_is_not_used)
{
	cop_sim_job_t *job;

	open_cluster(TWO, 4, 4);
	_fill((cop_sim_spec_t){ 0 });
	job = _claimant();
	sim->frozen = true;
	run_for(SERVED + COP_HOLD_UNUSED + 10);
	ck_assert_uint_eq(sim->ledger->claims.count, 0);
	ck_assert_int_eq(job->record->claimant->obstacle, COP_OBSTACLE_FAILED);
}
END_TEST

START_TEST(nobody_goes_for_a_window_that_is_closing)
{
	open_cluster(
		TIMES
		"WindowName=w Hours=00:00-00:01\n"
		"QueueName=a Capacity=50% When=w\nQueueName=b GraceTime=60\n",
		2, 4);
	_fill((cop_sim_spec_t){ 0 });
	_claimant();
	run_for(70);
	ck_assert_uint_eq(sim->preemptions.count, 0);
}
END_TEST

START_TEST(nobody_goes_for_a_job_that_misses_its_deadline)
{
	cop_job_t *claimant;

	open_cluster(TIMES
		     "QueueName=a Capacity=50%\nQueueName=b GraceTime=60\n",
		     2, 4);
	_fill((cop_sim_spec_t){ 0 });
	claimant = _claimant()->record;
	claimant->start_by = sim->ledger->now + 60;
	run_for(SERVED);
	ck_assert_uint_eq(sim->preemptions.count, 0);
	claimant->start_by += 60;
	cop_sim_wake(sim);
	run_for(SERVED);
	ck_assert_uint_eq(sim->preemptions.count, 1);
}
END_TEST

/* Three groups of three nodes, a job on each, for two segments of two */
START_TEST(room_counts_only_whole_segments)
{
	uint32_t group_of[] = { 0, 0, 0, 1, 1, 1, 2, 2, 2 };
	cop_request_t request = { .min_nodes = 4,
				  .max_nodes = 4,
				  .group_of = group_of,
				  .groups = 3,
				  .max_groups = 2,
				  .segment = 2 };
	cop_fit_bounds_t bounds = { 9, 9, 9, 0 };
	cop_tres_t cpu = { 0 };
	cop_fit_model_t *room;

	open_cluster("", 9, 1);
	cop_tres_set(&cpu, COP_CPU, 1);
	request.per_node = cpu;
	cop_tres_add(&request.total, &cpu, 4);
	room = cop_fit_create(&request, &bounds);
	for (uint32_t i = 0; i < 9; i++) {
		cop_fit_node_t *node = cop_fit_add_node(
			room, i, &sim->ledger->cluster.nodes[i]);

		cop_fit_occupy(room, node, &cpu, 1);
		cop_fit_add_holding(room, node, &cpu,
				    cop_fit_add_candidate(room, NULL));
	}
	cop_fit_open(room);
	for (uint32_t i = 0; i < 4; i++)
		cop_fit_set_gone(room, &room->candidates[i], true);
	ck_assert(!cop_fit_fits(room));
	cop_fit_set_gone(room, &room->candidates[4], true);
	cop_fit_set_gone(room, &room->candidates[0], false);
	ck_assert(cop_fit_fits(room));
	cop_fit_set_gone(room, &room->candidates[1], false);
	ck_assert(!cop_fit_fits(room));
	cop_fit_destroy(room);
}
END_TEST

START_TEST(guarantee_is_of_the_cpus_that_a_partition_may_use)
{
	open_cluster(TWO, 2, 4);
	cop_partition_get(sim->ledger, "main")->max_cpus = 3;
	cop_sim_read_nodes(sim);
	assert_near(tres_share_of("a", "cpu")->guaranteed, 3);
}
END_TEST

START_TEST(nobody_goes_while_another_partition_has_room)
{
	cop_sim_job_t *job;

	open_cluster(TWO, 4, 4);
	sim->nodes[2].partitions = sim->nodes[3].partitions = "gpu";
	cop_sim_read_nodes(sim);
	PUT(0, .queue = "b", .cpus = 4, .nodes = 2);
	job = SUBMIT(.queue = "a", .cpus = 4, .partitions = "main,gpu");
	sim->frozen = true;
	run_for(SERVED);
	ck_assert_uint_eq(sim->preemptions.count, 0);
	ck_assert_uint_eq(cop_job_claims(job->record), 1);
}
END_TEST

START_TEST(rounds_serve_an_array_task_by_task)
{
	open_cluster("ReclaimAfter=10 GraceTime=5 RoundLimit=10%\n"
		     "QueueName=a Capacity=100%\nQueueName=b\n",
		     4, 4);
	_fill((cop_sim_spec_t){ 0 });
	SUBMIT(.queue = "a", .cpus = 4, .tasks = 3);
	for (size_t round = 1; round <= 4; round++) {
		run_for(15);
		ck_assert_uint_eq(sim->preemptions.count, COP_MIN(round, 3));
	}
	ck_assert_int_eq(count_running("a"), 3);
}
END_TEST

START_TEST(heterogeneous_victim_goes_whole)
{
	cop_sim_job_t *leader, *part;

	open_cluster(TWO, 2, 4);
	leader = PUT(0, .queue = "b", .cpus = 4);
	part = PUT(1, .queue = "b", .cpus = 4);
	cop_sim_join(sim, leader, part);
	_assert_served(_claimant(), leader, "guarantee");
	ck_assert_uint_eq(part->preemptions, 1);
}
END_TEST

START_TEST(heterogeneous_victim_leaves_by_its_longest_grace)
{
	cop_sim_job_t *leader;

	open_cluster(TIMES "QueueName=a Capacity=100%\nQueueName=b\n"
			   "QueueName=c GraceTime=100\n",
		     3, 4);
	PUT(2, .queue = "b", .cpus = 4);
	skip_time(1000);
	leader = PUT(0, .queue = "b", .cpus = 4);
	cop_sim_join(sim, leader, PUT(1, .queue = "c", .cpus = 4));
	_claimant();
	_claimant();
	run_for(SERVED + 100);
	ck_assert_int_eq(count_running("a"), 2);
	_assert_victim(leader, "guarantee");
}
END_TEST

/* RET a job whose second component needs the node that b has */
static cop_sim_job_t *_claim_in_two_parts(void)
{
	cop_sim_job_t *leader = _claimant();

	PUT(1, .queue = "b", .cpus = 4);
	cop_sim_join(sim, leader, _claimant());
	return leader;
}

START_TEST(heterogeneous_hold_waits_for_its_last_component)
{
	cop_sim_job_t *job;

	open_cluster(TIMES
		     "QueueName=a Capacity=100%\nQueueName=b GraceTime=200\n",
		     2, 4);
	job = _claim_in_two_parts();
	run_for(SERVED + 200);
	ck_assert(runs(job));
	ck_assert_uint_eq(share_of("a", "main")->history.abandoned, 0);
}
END_TEST

START_TEST(heterogeneous_hold_that_is_not_used_is_not_made_again)
{
	open_cluster(TIMES "QueueName=a Capacity=100%\nQueueName=b\n", 2, 4);
	_claim_in_two_parts();
	sim->frozen = true;
	run_for(SERVED + COP_HOLD_UNUSED);
	for (int second = 0; second < 3 * COP_HOLD_UNUSED; second++) {
		run_for(1);
		ck_assert_uint_eq(sim->ledger->claims.count, 0);
	}
}
END_TEST

START_TEST(nobody_goes_if_one_components_window_is_closing)
{
	cop_sim_job_t *leader;

	open_cluster(TIMES
		     "WindowName=w Hours=00:00-00:01\n"
		     "QueueName=a Capacity=50% When=w\n"
		     "QueueName=c Capacity=50%\nQueueName=b GraceTime=60\n",
		     2, 4);
	PUT(1, .queue = "b", .cpus = 4);
	leader = _claimant();
	cop_sim_join(sim, leader, SUBMIT(.queue = "c", .cpus = 4));
	run_for(70);
	ck_assert_uint_eq(sim->preemptions.count, 0);
}
END_TEST

START_TEST(mode_limit_only_reports)
{
	cop_sim_job_t *victim;

	open_cluster("Mode=Limit " TWO, 2, 4);
	victim = _fill((cop_sim_spec_t){ 0 });
	_claimant();
	run_for(100);
	_assert_victim(victim, "guarantee");
	ck_assert(runs(victim) && !sim->ledger->claims.count);
}
END_TEST

START_TEST(report_is_withdrawn_when_it_no_longer_holds)
{
	cop_sim_job_t *victim, *job;

	open_cluster("Mode=Limit " TIMES
		     "QueueName=a Capacity=100%\nQueueName=b\n",
		     1, 4);
	victim = _fill((cop_sim_spec_t){ 0 });
	job = _claimant();
	run_for(SERVED);
	ck_assert_uint_eq(job->record->claimant->would_preempt, 1);
	victim->spec.exempt = true;
	run_for(600);
	ck_assert_uint_eq(job->record->claimant->would_preempt, 0);
}
END_TEST

START_TEST(soft_limit_goes_before_least_loss)
{
	cop_sim_job_t *victim;

	open_cluster(
		TIMES
		"QueueName=a Capacity=50%\nQueueName=b\nLimit=Soft User=bob Max=cpu=2\n",
		2, 4);
	victim = PUT(0, .queue = "b", .cpus = 4, .user = "bob");
	skip_time(5000);
	PUT(1, .queue = "b", .cpus = 4);
	_assert_served(_claimant(), victim, "guarantee");
}
END_TEST

START_TEST(soft_limit_elsewhere_earns_no_hold)
{
	open_cluster(TIMES "Limit=Soft User=bob Max=cpu=2\n", 2, 4);
	sim->nodes[1].features = "fast";
	cop_sim_read_nodes(sim);
	PUT(0, .cpus = 4, .user = "bob");
	PUT(1, .cpus = 4, .time_limit = 20);
	SUBMIT(.cpus = 4, .features = "fast");
	run_for(15);
	ck_assert_uint_eq(sim->ledger->claims.count, 0);
}
END_TEST

START_TEST(express_job_takes_from_within_a_guarantee)
{
	cop_sim_job_t *victim;

	open_cluster(
		TIMES
		"ExpressPriority=5\nQueueName=a Priority=5\nQueueName=b Capacity=100%\n",
		2, 4);
	victim = _fill((cop_sim_spec_t){ 0 });
	_assert_served(_claimant(), victim, "express");
}
END_TEST

START_TEST(owner_gets_its_own_node_back)
{
	cop_sim_job_t *victim;

	open_cluster(TIMES
		     "QueueName=a OwnNodes=n0\nQueueName=b Capacity=100%\n",
		     2, 4);
	sim->nodes[0].features = "fast";
	cop_sim_read_nodes(sim);
	victim = PUT(0, .queue = "b", .cpus = 4);
	_assert_served(SUBMIT(.queue = "a", .cpus = 4, .features = "fast"),
		       victim, "own-nodes");
}
END_TEST

START_TEST(sibling_gives_room_under_a_ceiling)
{
	cop_sim_job_t *victim;

	open_cluster(TIMES "QueueName=p Capacity=50% MaxCapacity=50%\n"
			   "QueueName=p.a Capacity=100%\nQueueName=p.b\n",
		     2, 4);
	victim = PUT(0, .queue = "p.b", .cpus = 4);
	_assert_served(SUBMIT(.queue = "p.a", .cpus = 4), victim, "guarantee");
}
END_TEST

START_TEST(gpu_guarantee_holds_against_a_cpu_guarantee)
{
	cop_sim_job_t *victim;

	open_cluster(
		TIMES
		"QueueName=a Capacity=gres/gpu=1\nQueueName=b Capacity=cpu=4\n",
		1, 4);
	set_gpus(0, 1, 1, NULL);
	victim = PUT(0, .queue = "b", .cpus = 4, .gpus = 1);
	_assert_served(SUBMIT(.queue = "a", .cpus = 4, .gpus = 1), victim,
		       "guarantee");
}
END_TEST

START_TEST(typed_guarantee_holds_against_a_percent)
{
	cop_sim_job_t *victim;

	open_cluster(
		TIMES
		"QueueName=a Capacity=gres/gpu:a100=1\nQueueName=b Capacity=100%\n",
		2, 4);
	set_gpus(0, 1, 1, "a100");
	set_gpus(1, 1, 1, "v100");
	victim = PUT(0, .queue = "b", .gpus = 1);
	_assert_served(SUBMIT(.queue = "a", .gpus = 1, .gpu_type = "a100"),
		       victim, "guarantee");
}
END_TEST

START_TEST(untyped_requests_do_not_take_turns)
{
	open_cluster(
		TIMES
		"QueueName=a Capacity=gres/gpu:a100=1\nQueueName=b Capacity=gres/gpu:a100=1\n"
		"QueueName=c DisablePreemption=YES\n",
		2, 4);
	set_gpus(0, 1, 2, "a100");
	set_gpus(1, 1, 1, "v100");
	PUT(0, .queue = "c", .gpus = 2);
	PUT(1, .queue = "b", .gpus = 1, .cpus = 4);
	_assert_blocked(SUBMIT(.queue = "a", .gpus = 1, .cpus = 4),
			COP_OBSTACLE_PROTECTED);
}
END_TEST

START_TEST(borrower_gives_up_a_license)
{
	cop_sim_job_t *victim;

	open_cluster(TWO, 4, 4);
	sim->licenses = "x:1";
	cop_sim_read_nodes(sim);
	victim = PUT(0, .queue = "b", .cpus = 3, .nodes = 3, .licenses = "x:1");
	_assert_served(SUBMIT(.queue = "a", .licenses = "x:1"), victim,
		       "guarantee");
}
END_TEST

START_TEST(selector_may_lack_what_the_model_has_free)
{
	cop_sim_job_t *victim;

	open_cluster(TIMES "QueueName=a Capacity=100%\nQueueName=b\n", 1, 4);
	PUT(0, .queue = "b");
	skip_time(100);
	victim = PUT(0, .queue = "b");
	_assert_served(SUBMIT(.queue = "a", .comment = SHY), victim,
		       "guarantee");
}
END_TEST

/* Puts first on node 0, as the leader of a component of b on node 1. */
static cop_sim_job_t *_pair(cop_sim_spec_t first)
{
	cop_sim_job_t *leader = put(&first, 0);

	cop_sim_join(sim, leader, PUT(1, .queue = "b", .cpus = 4));
	return leader;
}

static void _assert_no_shield(cop_sim_spec_t first)
{
	char *conf = cop_format(
		"%sQueueName=a Capacity=cpu=2\nQueueName=b\n"
		"QueueName=c Capacity=cpu=1\nQueueName=lab %s\n",
		TIMES, strcmp(first.queue, "lab") ? "" : "OwnNodes=n0");
	cop_sim_job_t *leader;

	open_cluster(conf, 2, 4);
	free(conf);
	sim->nodes[1].features = "fast";
	cop_sim_read_nodes(sim);
	leader = _pair(first);
	_assert_served(SUBMIT(.queue = "a", .cpus = 2, .features = "fast"),
		       leader, "guarantee");
}

START_TEST(one_borrowing_component_exposes_its_job)
{
	_assert_no_shield((cop_sim_spec_t){ .queue = "b", .reserved = true });
	_assert_no_shield((cop_sim_spec_t){ .queue = "b", .exempt = true });
	_assert_no_shield((cop_sim_spec_t){ .queue = "lab" });
	_assert_no_shield((cop_sim_spec_t){ .queue = "c" });
}
END_TEST

START_TEST(one_protected_component_protects_its_job)
{
	open_cluster(TIMES "QueueName=a Capacity=100%\nQueueName=b\n"
			   "QueueName=c DisablePreemption=YES\n",
		     2, 4);
	_pair((cop_sim_spec_t){ .queue = "c" });
	_assert_blocked(_claimant(), COP_OBSTACLE_PROTECTED);
}
END_TEST

START_TEST(order_of_lines_changes_no_right)
{
	static const char *const confs[] = {
		TIMES "QueueName=a Capacity=license/x=1\n"
		      "QueueName=b Capacity=gres/gpu=1\n",
		TIMES "QueueName=b Capacity=gres/gpu=1\n"
		      "QueueName=a Capacity=license/x=1\n",
	};

	for (size_t i = 0; i < COP_COUNT(confs); i++) {
		cop_sim_job_t *victim;

		open_cluster(confs[i], 1, 4);
		sim->licenses = "x:1";
		set_gpus(0, 1, 1, NULL);
		victim = PUT(0, .queue = "b", .gpus = 1, .licenses = "x:1");
		_assert_served(
			SUBMIT(.queue = "a", .gpus = 1, .licenses = "x:1"),
			victim, "guarantee");
		SUBMIT(.queue = "b", .gpus = 1, .licenses = "x:1");
		run_for(100);
		ck_assert_uint_eq(sim->preemptions.count, 1);
	}
}
END_TEST

/* b's target is 1 node of its 2, and c's both of its 2. */
START_TEST(use_above_a_target_goes_first_unless_it_has_run_much_longer)
{
	static const struct {
		time_t above, below;
		bool spared;
	} ages[] = { { 3500, 10, false },
		     { 4000, 10, true },
		     { 9000, 5000, false },
		     { 9000, 4000, true } };

	for (size_t i = 0; i < COP_COUNT(ages); i++) {
		cop_sim_job_t *above, *below;

		open_cluster(TIMES "QueueName=a Capacity=cpu=4\n"
				   "QueueName=b Capacity=cpu=3\n"
				   "QueueName=c Capacity=cpu=7\n",
			     4, 4);
		backdate(PUT(0, .queue = "b", .cpus = 4), 20000);
		backdate(PUT(1, .queue = "c", .cpus = 4), 20000);
		backdate(above = PUT(2, .queue = "b", .cpus = 4),
			 ages[i].above);
		backdate(below = PUT(3, .queue = "c", .cpus = 4),
			 ages[i].below);
		_assert_served(_claimant(), ages[i].spared ? below : above,
			       "guarantee");
	}
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		guarantee_comes_back_after_the_wait,
		use_above_a_target_goes_first_unless_it_has_run_much_longer,
		obstacles_are_named,
		job_that_no_queue_takes_is_never_preempted,
		claim_that_cannot_be_served_blocks_no_other,
		near_time_limit_spares_everyone,
		slow_epilog_costs_no_more_victims,
		hold_outlasts_a_victim_that_starts_again,
		reload_in_the_middle_kills_nobody_more,
		hold_ends_when_it_is_not_used,
		nobody_goes_for_a_window_that_is_closing,
		nobody_goes_for_a_job_that_misses_its_deadline,
		room_counts_only_whole_segments,
		guarantee_is_of_the_cpus_that_a_partition_may_use,
		nobody_goes_while_another_partition_has_room,
		rounds_serve_an_array_task_by_task,
		heterogeneous_victim_goes_whole,
		heterogeneous_victim_leaves_by_its_longest_grace,
		heterogeneous_hold_waits_for_its_last_component,
		heterogeneous_hold_that_is_not_used_is_not_made_again,
		nobody_goes_if_one_components_window_is_closing,
		mode_limit_only_reports,
		report_is_withdrawn_when_it_no_longer_holds,
		soft_limit_goes_before_least_loss,
		soft_limit_elsewhere_earns_no_hold,
		express_job_takes_from_within_a_guarantee,
		owner_gets_its_own_node_back,
		sibling_gives_room_under_a_ceiling,
		gpu_guarantee_holds_against_a_cpu_guarantee,
		typed_guarantee_holds_against_a_percent,
		untyped_requests_do_not_take_turns,
		borrower_gives_up_a_license,
		one_borrowing_component_exposes_its_job,
		one_protected_component_protects_its_job,
		order_of_lines_changes_no_right,
		selector_may_lack_what_the_model_has_free,
	};

	return sim_suite("reclaim", tests, COP_COUNT(tests));
}
