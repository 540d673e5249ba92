/* reclaim_test.c - an example of each rule of reclaim */
#include "src/common/reclaim/fit.h"
#include "testsuite/unit/scene.h"

#define TIMES "ReclaimAfter=10 GraceTime=5 RoundLimit=100%\n"
#define TWO TIMES "QueueName=a Capacity=50%\nQueueName=b Capacity=50%\n"

/* Time for a claim to be noticed, heard and served */
#define SERVED 17

static void _assert_victim(const fake_job_t *victim, const char *grounds)
{
	const fake_preemption_t *preemption;

	ck_assert_uint_eq(fake->preemptions.count, 1);
	preemption = fake->preemptions.items[0];
	ck_assert_ptr_eq(preemption->victim, victim);
	ck_assert_str_eq(preemption->grounds, grounds);
}

static void _assert_served(const fake_job_t *job, const fake_job_t *victim,
			   const char *grounds)
{
	fake_tick(fake, SERVED);
	ck_assert(fake_runs(job));
	fake_tick(fake, 100);
	_assert_victim(victim, grounds);
}

static void _assert_blocked(const fake_job_t *job, cop_obstacle_t obstacle)
{
	fake_tick(fake, SERVED);
	ck_assert_uint_eq(fake->preemptions.count, 0);
	ck_assert_int_eq(fake_record(fake, job)->claimant->obstacle, obstacle);
}

/* Fills each node with a job of b. RET the last, which is the youngest */
static fake_job_t *_fill(fake_ask_t ask)
{
	fake_job_t *job = NULL;

	ask.queue = "b";
	ask.cpus = 4;
	for (uint32_t node = 0; node < fake->node_count; node++) {
		job = fake_put(fake, &ask, node);
		fake_skip(fake, 1);
	}
	return job;
}

static fake_job_t *_claimant(void)
{
	return SUBMIT(fake, .queue = "a", .cpus = 4);
}

START_TEST(guarantee_comes_back_after_the_wait)
{
	fake_job_t *victim, *job;

	scene_open(TWO, 2, 4);
	victim = _fill((fake_ask_t){ 0 });
	job = _claimant();
	fake_tick(fake, 10);
	ck_assert_uint_eq(fake->preemptions.count, 0);
	fake_tick(fake, 6);
	ck_assert(fake_runs(job));
	_assert_victim(victim, "guarantee");
	ck_assert_uint_eq(fake_share(fake, "a", "main")->history.served, 1);
}
END_TEST

START_TEST(obstacles_are_named)
{
	scene_open(
		TIMES
		"QueueName=a Capacity=50%\nQueueName=b DisablePreemption=YES\n",
		2, 4);
	_fill((fake_ask_t){ 0 });
	_assert_blocked(_claimant(), COP_OBSTACLE_PROTECTED);
	scene_open(
		TIMES
		"QueueName=a Capacity=50%\nQueueName=b PreemptExemptTime=100\n",
		2, 4);
	_fill((fake_ask_t){ 0 });
	_assert_blocked(_claimant(), COP_OBSTACLE_EXEMPT);
	scene_open(TWO, 2, 4);
	_fill((fake_ask_t){ .qos = "exempt" });
	_assert_blocked(_claimant(), COP_OBSTACLE_EXEMPT);
	scene_open(TWO, 2, 4);
	_fill((fake_ask_t){ 0 });
	_assert_blocked(SUBMIT(fake, .queue = "a", .one_with = 1),
			COP_OBSTACLE_FIT);
}
END_TEST

START_TEST(job_that_no_queue_takes_is_never_preempted)
{
	scene_open(TWO, 2, 4);
	_fill((fake_ask_t){ 0 });
	fake_reload(fake, TIMES "QueueName=a Capacity=50%\nQueueName=c\n");
	_assert_blocked(_claimant(), COP_OBSTACLE_PROTECTED);
}
END_TEST

START_TEST(claim_that_cannot_be_served_blocks_no_other)
{
	fake_job_t *victim;

	scene_open(TWO "Limit=Running Queue=a Max=jobs=1\n", 2, 4);
	victim = _fill((fake_ask_t){ 0 });
	for (int i = 0; i < 50; i++)
		SUBMIT(fake, .queue = "a", .cpus = 4, .features = 1,
		       .priority = 9);
	_assert_served(_claimant(), victim, "guarantee");
}
END_TEST

START_TEST(near_time_limit_spares_everyone)
{
	fake_job_t *job;

	scene_open(TWO, 2, 4);
	PUT(fake, 0, .queue = "b", .cpus = 4, .time_limit = 26);
	PUT(fake, 1, .queue = "b", .cpus = 4);
	job = _claimant();
	fake_tick(fake, 11);
	ck_assert_uint_eq(cop_job_claims(fake_record(fake, job)), 1);
	fake_tick(fake, 15);
	ck_assert(fake_runs(job));
	ck_assert_uint_eq(fake->preemptions.count, 0);
}
END_TEST

START_TEST(slow_epilog_costs_no_more_victims)
{
	fake_job_t *victim, *job;

	scene_open(TIMES "QueueName=a Capacity=50%\nQueueName=b\n", 2, 4);
	victim = _fill((fake_ask_t){ .epilog = 300 });
	job = _claimant();
	fake_tick(fake, 320);
	ck_assert(fake_runs(job));
	_assert_victim(victim, "guarantee");
}
END_TEST

START_TEST(hold_outlasts_a_victim_that_starts_again)
{
	fake_job_t *job, *other;

	scene_open(TWO, 2, 4);
	PUT(fake, 0, .queue = "b", .cpus = 2, .lingers = 50);
	PUT(fake, 0, .queue = "b", .cpus = 2);
	other = PUT(fake, 1, .queue = "b", .cpus = 4, .no_requeue = true);
	job = _claimant();
	fake_tick(fake, SERVED);
	fake_end(fake, other);
	fake_tick(fake, 10);
	ck_assert(fake_runs(fake_job(fake, 2)) || fake_runs(job));
	ck_assert_uint_eq(fake_share(fake, "a", "main")->history.abandoned, 0);
}
END_TEST

START_TEST(reload_in_the_middle_kills_nobody_more)
{
	fake_job_t *victim, *job;

	scene_open(TWO, 4, 4);
	victim = _fill((fake_ask_t){ 0 });
	job = _claimant();
	fake_tick(fake, 12);
	fake_reload(fake, TWO);
	_assert_served(job, victim, "guarantee");
}
END_TEST

START_TEST(hold_ends_when_it_is_not_used)
{
	fake_job_t *job;

	scene_open(TWO, 4, 4);
	_fill((fake_ask_t){ 0 });
	job = _claimant();
	fake->frozen = true;
	fake_tick(fake, SERVED + COP_HOLD_UNUSED + 10);
	ck_assert_uint_eq(fake->ledger->claims.count, 0);
	ck_assert_int_eq(fake_record(fake, job)->claimant->obstacle,
			 COP_OBSTACLE_FAILED);
}
END_TEST

START_TEST(nobody_goes_for_a_window_that_is_closing)
{
	scene_open(
		TIMES
		"WindowName=w Hours=00:00-00:01\n"
		"QueueName=a Capacity=50% When=w\nQueueName=b GraceTime=60\n",
		2, 4);
	_fill((fake_ask_t){ 0 });
	_claimant();
	fake_tick(fake, 70);
	ck_assert_uint_eq(fake->preemptions.count, 0);
}
END_TEST

START_TEST(nobody_goes_for_a_job_that_misses_its_deadline)
{
	cop_job_t *claimant;

	scene_open(TIMES "QueueName=a Capacity=50%\nQueueName=b GraceTime=60\n",
		   2, 4);
	_fill((fake_ask_t){ 0 });
	claimant = fake_record(fake, _claimant());
	claimant->start_by = fake->ledger->now + 60;
	fake_tick(fake, SERVED);
	ck_assert_uint_eq(fake->preemptions.count, 0);
	claimant->start_by += 60;
	fake_tick(fake, SERVED);
	ck_assert_uint_eq(fake->preemptions.count, 1);
}
END_TEST

/* Three groups of three nodes, a job on each, for two segments of two */
START_TEST(room_counts_only_whole_segments)
{
	cop_request_t request = { .min_nodes = 4,
				  .max_nodes = 4,
				  .segment = 2 };
	cop_fit_bounds_t bounds = { 9, 9, 9, .groups = 3, .max_groups = 2 };
	cop_tres_t cpu = { 0 };
	cop_fit_model_t *room;

	cop_tres_set(&cpu, COP_CPU, 1);
	request.per_node = cpu;
	cop_tres_add(&request.total, &cpu, 4);
	room = cop_fit_create(&request, &bounds);
	for (uint32_t i = 0; i < 9; i++) {
		cop_fit_node_t *spot = cop_fit_add_node(room, i, &cpu);

		spot->group = i / 3;
		cop_fit_occupy(room, spot, &cpu,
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
	scene_open(TWO, 2, 4);
	cop_partition_get(fake->ledger, "main")->max_cpus = 3;
	fake_sync(fake);
	assert_near(scene_tres_share("a", "cpu")->guaranteed, 3);
}
END_TEST

START_TEST(nobody_goes_while_another_partition_has_room)
{
	fake_job_t *job;

	scene_open(TWO, 4, 4);
	fake->nodes[2].partitions = fake->nodes[3].partitions = IN_GPU;
	fake_sync(fake);
	PUT(fake, 0, .queue = "b", .cpus = 4, .nodes = 2);
	job = SUBMIT(fake, .queue = "a", .cpus = 4,
		     .partitions = IN_MAIN | IN_GPU);
	fake->frozen = true;
	fake_tick(fake, SERVED);
	ck_assert_uint_eq(fake->preemptions.count, 0);
	ck_assert_uint_eq(cop_job_claims(fake_record(fake, job)), 1);
}
END_TEST

START_TEST(rounds_serve_an_array_task_by_task)
{
	scene_open("ReclaimAfter=10 GraceTime=5 RoundLimit=10%\n"
		   "QueueName=a Capacity=100%\nQueueName=b\n",
		   4, 4);
	_fill((fake_ask_t){ 0 });
	SUBMIT(fake, .queue = "a", .cpus = 4, .tasks = 3);
	for (size_t round = 1; round <= 4; round++) {
		fake_tick(fake, 15);
		ck_assert_uint_eq(fake->preemptions.count, COP_MIN(round, 3));
	}
	ck_assert_int_eq(scene_running("a"), 3);
}
END_TEST

START_TEST(heterogeneous_victim_goes_whole)
{
	fake_job_t *leader, *part;

	scene_open(TWO, 2, 4);
	leader = PUT(fake, 0, .queue = "b", .cpus = 4);
	part = PUT(fake, 1, .queue = "b", .cpus = 4);
	fake_join(fake, leader, part);
	_assert_served(_claimant(), leader, "guarantee");
	ck_assert_uint_eq(part->preemptions, 1);
}
END_TEST

START_TEST(heterogeneous_victim_leaves_by_its_longest_grace)
{
	fake_job_t *leader;

	scene_open(TIMES "QueueName=a Capacity=100%\nQueueName=b\n"
			 "QueueName=c GraceTime=100\n",
		   3, 4);
	PUT(fake, 2, .queue = "b", .cpus = 4);
	fake_skip(fake, 1000);
	leader = PUT(fake, 0, .queue = "b", .cpus = 4);
	fake_join(fake, leader, PUT(fake, 1, .queue = "c", .cpus = 4));
	_claimant();
	_claimant();
	fake_tick(fake, SERVED + 100);
	ck_assert_int_eq(scene_running("a"), 2);
	_assert_victim(leader, "guarantee");
}
END_TEST

/* RET a job whose second component needs the node that b has */
static fake_job_t *_claim_in_two_parts(void)
{
	fake_job_t *leader = _claimant();

	PUT(fake, 1, .queue = "b", .cpus = 4);
	fake_join(fake, leader, _claimant());
	return leader;
}

START_TEST(heterogeneous_hold_waits_for_its_last_component)
{
	fake_job_t *job;

	scene_open(TIMES
		   "QueueName=a Capacity=100%\nQueueName=b GraceTime=200\n",
		   2, 4);
	job = _claim_in_two_parts();
	fake_tick(fake, SERVED + 200);
	ck_assert(fake_runs(job));
	ck_assert_uint_eq(fake_share(fake, "a", "main")->history.abandoned, 0);
}
END_TEST

START_TEST(heterogeneous_hold_that_is_not_used_is_not_made_again)
{
	scene_open(TIMES "QueueName=a Capacity=100%\nQueueName=b\n", 2, 4);
	_claim_in_two_parts();
	fake->frozen = true;
	fake_tick(fake, SERVED + COP_HOLD_UNUSED);
	for (int second = 0; second < 3 * COP_HOLD_UNUSED; second++) {
		fake_tick(fake, 1);
		ck_assert_uint_eq(fake->ledger->claims.count, 0);
	}
}
END_TEST

START_TEST(nobody_goes_if_one_components_window_is_closing)
{
	fake_job_t *leader;

	scene_open(TIMES "WindowName=w Hours=00:00-00:01\n"
			 "QueueName=a Capacity=50% When=w\n"
			 "QueueName=c Capacity=50%\nQueueName=b GraceTime=60\n",
		   2, 4);
	PUT(fake, 1, .queue = "b", .cpus = 4);
	leader = _claimant();
	fake_join(fake, leader, SUBMIT(fake, .queue = "c", .cpus = 4));
	fake_tick(fake, 70);
	ck_assert_uint_eq(fake->preemptions.count, 0);
}
END_TEST

START_TEST(mode_limit_only_reports)
{
	fake_job_t *victim;

	scene_open("Mode=Limit " TWO, 2, 4);
	victim = _fill((fake_ask_t){ 0 });
	_claimant();
	fake_tick(fake, 100);
	_assert_victim(victim, "guarantee");
	ck_assert(fake_runs(victim) && !fake->ledger->claims.count);
}
END_TEST

START_TEST(report_is_withdrawn_when_it_no_longer_holds)
{
	fake_job_t *victim, *job;

	scene_open("Mode=Limit " TIMES
		   "QueueName=a Capacity=100%\nQueueName=b\n",
		   1, 4);
	victim = _fill((fake_ask_t){ 0 });
	job = _claimant();
	fake_tick(fake, SERVED);
	ck_assert_uint_eq(fake_record(fake, job)->claimant->would_preempt, 1);
	victim->ask.qos = "exempt";
	fake_tick(fake, 600);
	ck_assert_uint_eq(fake_record(fake, job)->claimant->would_preempt, 0);
}
END_TEST

START_TEST(soft_limit_goes_before_least_loss)
{
	fake_job_t *victim;

	scene_open(
		TIMES
		"QueueName=a Capacity=50%\nQueueName=b\nLimit=Soft User=bob Max=cpu=2\n",
		2, 4);
	victim = PUT(fake, 0, .queue = "b", .cpus = 4, .user = "bob");
	fake_skip(fake, 5000);
	PUT(fake, 1, .queue = "b", .cpus = 4);
	_assert_served(_claimant(), victim, "guarantee");
}
END_TEST

START_TEST(soft_limit_elsewhere_earns_no_hold)
{
	scene_open(TIMES "Limit=Soft User=bob Max=cpu=2\n", 2, 4);
	fake->nodes[1].features = 1;
	PUT(fake, 0, .cpus = 4, .user = "bob");
	PUT(fake, 1, .cpus = 4, .time_limit = 20);
	SUBMIT(fake, .cpus = 4, .features = 1);
	fake_tick(fake, 15);
	ck_assert_uint_eq(fake->ledger->claims.count, 0);
}
END_TEST

START_TEST(express_job_takes_from_within_a_guarantee)
{
	fake_job_t *victim;

	scene_open(
		TIMES
		"ExpressPriority=5\nQueueName=a Priority=5\nQueueName=b Capacity=100%\n",
		2, 4);
	victim = _fill((fake_ask_t){ 0 });
	_assert_served(_claimant(), victim, "express");
}
END_TEST

START_TEST(owner_gets_its_own_node_back)
{
	fake_job_t *victim;

	scene_open(TIMES "QueueName=a OwnNodes=n0\nQueueName=b Capacity=100%\n",
		   2, 4);
	fake->nodes[0].owner = "a";
	fake->nodes[0].features = 1;
	fake_sync(fake);
	victim = PUT(fake, 0, .queue = "b", .cpus = 4);
	_assert_served(SUBMIT(fake, .queue = "a", .cpus = 4, .features = 1),
		       victim, "own-nodes");
}
END_TEST

START_TEST(sibling_gives_room_under_a_ceiling)
{
	fake_job_t *victim;

	scene_open(TIMES "QueueName=p Capacity=50% MaxCapacity=50%\n"
			 "QueueName=p.a Capacity=100%\nQueueName=p.b\n",
		   2, 4);
	victim = PUT(fake, 0, .queue = "p.b", .cpus = 4);
	_assert_served(SUBMIT(fake, .queue = "p.a", .cpus = 4), victim,
		       "guarantee");
}
END_TEST

START_TEST(gpu_guarantee_holds_against_a_cpu_guarantee)
{
	fake_job_t *victim;

	scene_open(
		TIMES
		"QueueName=a Capacity=gres/gpu=1\nQueueName=b Capacity=cpu=4\n",
		1, 4);
	scene_gpus(0, 1, 1, NULL);
	victim = PUT(fake, 0, .queue = "b", .cpus = 4, .gpus = 1);
	_assert_served(SUBMIT(fake, .queue = "a", .cpus = 4, .gpus = 1), victim,
		       "guarantee");
}
END_TEST

START_TEST(typed_guarantee_holds_against_a_percent)
{
	fake_job_t *victim;

	scene_open(
		TIMES
		"QueueName=a Capacity=gres/gpu:a100=1\nQueueName=b Capacity=100%\n",
		2, 4);
	scene_gpus(0, 1, 1, "gres/gpu:a100");
	scene_gpus(1, 1, 1, "gres/gpu:v100");
	victim = PUT(fake, 0, .queue = "b", .gpus = 1);
	_assert_served(
		SUBMIT(fake, .queue = "a", .gpus = 1, .type = "gres/gpu:a100"),
		victim, "guarantee");
}
END_TEST

START_TEST(untyped_requests_do_not_take_turns)
{
	scene_open(
		TIMES
		"QueueName=a Capacity=gres/gpu:a100=1\nQueueName=b Capacity=gres/gpu:a100=1\n"
		"QueueName=c DisablePreemption=YES\n",
		2, 4);
	scene_gpus(0, 1, 2, "gres/gpu:a100");
	scene_gpus(1, 1, 1, "gres/gpu:v100");
	PUT(fake, 0, .queue = "c", .gpus = 2);
	PUT(fake, 1, .queue = "b", .gpus = 1, .cpus = 4);
	_assert_blocked(SUBMIT(fake, .queue = "a", .gpus = 1, .cpus = 4),
			COP_OBSTACLE_PROTECTED);
}
END_TEST

START_TEST(borrower_gives_up_a_license)
{
	fake_job_t *victim;

	scene_open(TWO, 4, 4);
	fake->licenses = 1;
	fake_sync(fake);
	victim = PUT(fake, 0, .queue = "b", .cpus = 3, .nodes = 3,
		     .licenses = 1);
	_assert_served(SUBMIT(fake, .queue = "a", .licenses = 1), victim,
		       "guarantee");
}
END_TEST

START_TEST(selector_may_lack_what_the_model_has_free)
{
	fake_job_t *victim;

	scene_open(TIMES "QueueName=a Capacity=100%\nQueueName=b\n", 1, 4);
	PUT(fake, 0, .queue = "b");
	fake_skip(fake, 100);
	victim = PUT(fake, 0, .queue = "b");
	_assert_served(SUBMIT(fake, .queue = "a", .shy = true), victim,
		       "guarantee");
}
END_TEST

/* Puts first on node 0, as the leader of a component of b on node 1. */
static fake_job_t *_pair(fake_ask_t first)
{
	fake_job_t *leader = fake_put(fake, &first, 0);

	fake_join(fake, leader, PUT(fake, 1, .queue = "b", .cpus = 4));
	return leader;
}

static void _assert_no_shield(fake_ask_t first)
{
	fake_job_t *leader;

	scene_open(TIMES "QueueName=a Capacity=cpu=2\nQueueName=b\n"
			 "QueueName=c Capacity=cpu=1\n"
			 "QueueName=lab OwnNodes=n0\n",
		   2, 4);
	if (!strcmp(first.queue, "lab"))
		fake->nodes[0].owner = "lab";
	fake->nodes[1].features = 1;
	fake_sync(fake);
	leader = _pair(first);
	_assert_served(SUBMIT(fake, .queue = "a", .cpus = 2, .features = 1),
		       leader, "guarantee");
}

START_TEST(one_borrowing_component_exposes_its_job)
{
	_assert_no_shield((fake_ask_t){ .queue = "b", .reserved = true });
	_assert_no_shield((fake_ask_t){ .queue = "b", .qos = "exempt" });
	_assert_no_shield((fake_ask_t){ .queue = "lab" });
	_assert_no_shield((fake_ask_t){ .queue = "c" });
}
END_TEST

START_TEST(one_protected_component_protects_its_job)
{
	scene_open(TIMES "QueueName=a Capacity=100%\nQueueName=b\n"
			 "QueueName=c DisablePreemption=YES\n",
		   2, 4);
	_pair((fake_ask_t){ .queue = "c" });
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
		fake_job_t *victim;

		scene_open(confs[i], 1, 4);
		fake->licenses = 1;
		scene_gpus(0, 1, 1, NULL);
		victim = PUT(fake, 0, .queue = "b", .gpus = 1, .licenses = 1);
		_assert_served(
			SUBMIT(fake, .queue = "a", .gpus = 1, .licenses = 1),
			victim, "guarantee");
		SUBMIT(fake, .queue = "b", .gpus = 1, .licenses = 1);
		fake_tick(fake, 100);
		ck_assert_uint_eq(fake->preemptions.count, 1);
	}
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		guarantee_comes_back_after_the_wait,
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

	return scene_suite("reclaim", tests, COP_COUNT(tests));
}
