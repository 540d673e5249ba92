/* teams_test.c - standing, classes, and fairness inside a team */
#include <stdlib.h>

#include "src/common/admit/class.h"
#include "testsuite/unit/sim_suite.h"

#define PROMPT "ReclaimAfter=0 GraceTime=0 RoundLimit=100%\n"
#define HALVES PROMPT "QueueName=a Capacity=50%\nQueueName=b Capacity=50%\n"
#define HALVES_WITH(keys)                                                      \
	PROMPT "QueueName=a Capacity=50% " keys "\nQueueName=b Capacity=50%\n"

/* Time for a claim to be heard, and its job to start */
#define SERVED 10

#define IDLE "class=idle"
#define SAFE "class=guaranteed"

#define assert_standing(job, word)                                             \
	ck_assert_str_eq(cop_standing_word((job)->record->standing), word)

/* Asserts that there has been one preemption, and of whom. */
static void _assert_victim(const cop_sim_job_t *job, const char *grounds)
{
	const cop_sim_preemption_t *preemption;

	ck_assert_uint_eq(sim->preemptions.count, 1);
	preemption = sim->preemptions.items[0];
	ck_assert_uint_eq(preemption->victim->id, job->id);
	ck_assert_str_eq(preemption->grounds, grounds);
}

static cop_class_t _class(const cop_sim_job_t *job)
{
	return job->record->parts->job_class;
}

/* Starts one job on each of count nodes, a second apart. */
static void _fill(cop_sim_job_t **jobs, uint32_t first, uint32_t count,
		  const char *queue, const char *user)
{
	for (uint32_t i = 0; i < count; i++) {
		jobs[i] = PUT(first + i, .queue = queue, .user = user);
		skip_time(1);
	}
}

static int _count_running(const char *user)
{
	int count = 0;

	COP_EACH (const cop_sim_job_t, job, &sim->live)
		count += runs(job) && !strcmp(job->spec.user, user);
	return count;
}

START_TEST(a_later_borrower_goes_first_though_it_cannot_be_requeued)
{
	cop_sim_job_t *training, *borrower;

	open_cluster(HALVES, 2, 1);
	training = PUT(0, .queue = "a");
	skip_time(1000);
	borrower = PUT(1, .queue = "a", .no_requeue = true);
	assert_standing(training, "guaranteed");
	assert_standing(borrower, "borrowed");
	SUBMIT(.queue = "b");
	run_for(SERVED);
	_assert_victim(borrower, "guarantee");
}
END_TEST

START_TEST(a_guaranteed_job_goes_where_no_borrowed_one_would_do)
{
	cop_sim_job_t *jobs[2];

	open_cluster(HALVES, 2, 1);
	_fill(jobs, 0, 2, "a", NULL);
	SUBMIT(.queue = "b", .nodelist = "n0");
	run_for(SERVED);
	_assert_victim(jobs[0], "guarantee");
	assert_standing(jobs[1], "guaranteed");
}
END_TEST

START_TEST(room_goes_to_the_oldest_borrower_and_not_to_a_new_job)
{
	cop_sim_job_t *jobs[4], *next;

	open_cluster(HALVES, 4, 1);
	_fill(jobs, 0, 4, "a", NULL);
	next = SUBMIT(.queue = "a");
	cop_sim_end(sim, jobs[0]);
	run_for(SERVED);
	assert_standing(jobs[2], "guaranteed");
	assert_standing(jobs[3], "borrowed");
	assert_standing(next, "borrowed");
}
END_TEST

START_TEST(a_smaller_guarantee_demotes_the_newest_of_the_class_normal)
{
	cop_sim_job_t *jobs[2], *safe;

	open_cluster(PROMPT "QueueName=a Capacity=cpu=3\nQueueName=b\n", 4, 1);
	_fill(jobs, 0, 2, "a", NULL);
	safe = PUT(2, .queue = "a", .comment = SAFE);
	load_policy(PROMPT "QueueName=a Capacity=cpu=2\nQueueName=b\n");
	review();
	assert_standing(jobs[0], "guaranteed");
	assert_standing(jobs[1], "borrowed");
	assert_standing(safe, "guaranteed");
}
END_TEST

START_TEST(room_gathers_for_a_waiting_job_of_the_class_guaranteed)
{
	cop_sim_job_t *jobs[3], *safe;

	open_cluster(HALVES, 4, 1);
	_fill(jobs, 0, 3, "a", NULL);
	safe = SUBMIT(.queue = "a", .nodes = 2, .comment = SAFE);
	cop_sim_end(sim, jobs[0]);
	run_for(SERVED);
	ck_assert_str_eq(reason_word(safe), "QueueGuarantee");
	assert_standing(jobs[2], "borrowed");
	cop_sim_end(sim, jobs[1]);
	run_for(SERVED);
	assert_standing(safe, "guaranteed");
	assert_standing(jobs[2], "borrowed");
}
END_TEST

START_TEST(a_held_job_keeps_no_room_from_borrowers)
{
	cop_sim_job_t *jobs[3];

	open_cluster(HALVES, 4, 1);
	_fill(jobs, 0, 3, "a", NULL);
	SUBMIT(.queue = "a", .nodes = 2, .comment = SAFE, .held = true);
	cop_sim_end(sim, jobs[0]);
	run_for(SERVED);
	assert_standing(jobs[2], "guaranteed");
}
END_TEST

START_TEST(the_comment_sets_a_class_or_lowers_that_of_a_line)
{
	static const struct {
		const char *qos, *comment;
		bool interactive;
		cop_class_t expected;
	} cases[] = {
		{ NULL, NULL, false, COP_CLASS_NORMAL },
		{ NULL, "x,Class=IDLE", false, COP_CLASS_IDLE },
		{ NULL, SAFE, false, COP_CLASS_GUARANTEED },
		{ NULL, "class=CS101", false, COP_CLASS_NORMAL },
		{ NULL, NULL, true, COP_CLASS_GUARANTEED },
		{ NULL, "class=normal", true, COP_CLASS_NORMAL },
		{ "low", NULL, true, COP_CLASS_IDLE },
		{ "low", SAFE, false, COP_CLASS_IDLE },
		{ "plain", SAFE, false, COP_CLASS_NORMAL },
	};

	open_cluster(HALVES "Class=idle QOS=low\nClass=normal QOS=plain\n"
			    "Class=guaranteed Queue=a Interactive=yes\n",
		     4, 1);
	for (size_t i = 0; i < COP_COUNT(cases); i++)
		ck_assert_int_eq(
			_class(SUBMIT(.queue = "a", .qos = cases[i].qos,
				      .comment = cases[i].comment,
				      .interactive = cases[i].interactive)),
			cases[i].expected);
	ck_assert_int_eq(_class(SUBMIT(.queue = "b", .interactive = true)),
			 COP_CLASS_NORMAL);
}
END_TEST

START_TEST(too_large_a_job_is_refused_if_it_asks_and_else_is_normal)
{
	open_cluster(HALVES "Class=guaranteed Interactive=YES\n", 4, 1);
	ck_assert_ptr_null(SUBMIT(.queue = "a", .nodes = 3, .comment = SAFE));
	assert_says(sim->refusal, "needs cpu=3, and a is guaranteed cpu=2");
	ck_assert_int_eq(
		_class(SUBMIT(.queue = "a", .nodes = 3, .interactive = true)),
		COP_CLASS_NORMAL);
	cop_sim_fail_node(sim, 3);
	ck_assert_ptr_nonnull(
		SUBMIT(.queue = "a", .nodes = 2, .comment = SAFE));
}
END_TEST

START_TEST(the_class_guaranteed_is_safe_even_from_an_express_job)
{
	cop_sim_job_t *urgent;

	open_cluster("ExpressPriority=1\n" HALVES "QueueName=x Priority=1\n", 2,
		     1);
	PUT(0, .queue = "a", .comment = SAFE);
	urgent = SUBMIT(.queue = "x", .nodes = 2);
	run_for(SERVED);
	ck_assert_uint_eq(sim->preemptions.count, 0);
	ck_assert_int_eq(urgent->record->claimant->obstacle,
			 COP_OBSTACLE_CLASS);
}
END_TEST

START_TEST(the_class_guaranteed_takes_its_own_queues_borrower)
{
	cop_sim_job_t *wide, *safe;

	open_cluster(HALVES, 4, 1);
	wide = PUT(0, .queue = "a", .nodes = 3);
	PUT(3, .queue = "b");
	safe = SUBMIT(.queue = "a", .comment = SAFE);
	run_for(SERVED);
	_assert_victim(wide, "own-borrowing");
	assert_standing(safe, "guaranteed");
}
END_TEST

START_TEST(the_class_guaranteed_takes_others_only_within_its_guarantee)
{
	cop_sim_job_t *ours[3], *theirs[3], *safe;

	open_cluster(PROMPT "QueueName=a Capacity=cpu=2\nQueueName=b\n", 3, 1);
	_fill(ours, 0, 3, "a", NULL);
	safe = SUBMIT(.queue = "a", .nodes = 2, .comment = SAFE);
	sim->frozen = true;
	for (uint32_t i = 0; i < 2; i++) {
		cop_sim_end(sim, ours[i]);
		_fill(&theirs[i], i, 1, "b", NULL);
	}
	sim->frozen = false;
	run_for(SERVED);
	ck_assert(runs(safe) && runs(theirs[0]));
	ck_assert(!runs(ours[2]) && !runs(theirs[1]));
}
END_TEST

static void _check_idle_job_goes_first(bool by_owner)
{
	cop_sim_job_t *idle, *borrower;

	open_cluster(PROMPT "QueueName=a Capacity=100%\nQueueName=b\n", 2, 1);
	idle = PUT(0, .queue = "a", .comment = IDLE, .no_requeue = true);
	skip_time(100000);
	borrower = PUT(1, .queue = "b");
	assert_standing(idle, "idle");
	assert_near(share_of("a", "main")->usage.of[COP_CPU][COP_USED], 0);
	SUBMIT(.queue = by_owner ? "a" : "b");
	run_for(SERVED);
	_assert_victim(idle, "idle");
	ck_assert(runs(borrower));
}

START_TEST(an_idle_job_goes_first_and_for_any_job)
{
	_check_idle_job_goes_first(false);
	_check_idle_job_goes_first(true);
}
END_TEST

static void _check_idle_job_starts_last(bool two_queues)
{
	cop_sim_job_t *jobs[2], *idle, *normal;

	open_cluster(two_queues ? HALVES : PROMPT "QueueName=b Capacity=100%\n",
		     2, 1);
	_fill(jobs, 0, 2, "b", NULL);
	idle = SUBMIT(.queue = two_queues ? "a" : "b", .comment = IDLE);
	normal = SUBMIT(.queue = "b");
	run_for(SERVED);
	cop_sim_end(sim, jobs[0]);
	run_for(SERVED);
	ck_assert(runs(normal) && !runs(idle));
	ck_assert_uint_eq(sim->preemptions.count, 0);
}

START_TEST(an_idle_job_starts_last_and_never_claims)
{
	_check_idle_job_starts_last(false);
	_check_idle_job_starts_last(true);
}
END_TEST

START_TEST(an_idle_job_counts_for_a_ceiling_and_gives_way_under_it)
{
	cop_sim_job_t *first, *second, *normal;

	open_cluster(PROMPT "QueueName=a Capacity=cpu=1 MaxCapacity=cpu=1\n"
			    "QueueName=b\n",
		     4, 1);
	first = PUT(0, .queue = "a", .comment = IDLE);
	second = SUBMIT(.queue = "a", .comment = IDLE);
	ck_assert_str_eq(reason_word(second), "QueueMaxCapacity");
	normal = SUBMIT(.queue = "a");
	run_for(SERVED);
	_assert_victim(first, "idle");
	ck_assert(runs(normal));
}
END_TEST

static void _check_idle_job_on_own_nodes(bool by_owner)
{
	cop_sim_job_t *idle;

	open_cluster(PROMPT "QueueName=a OwnNodes=n0\nQueueName=b\n", 1, 1);
	idle = PUT(0, .queue = "a", .comment = IDLE);
	SUBMIT(.queue = by_owner ? "a" : "b");
	run_for(SERVED);
	_assert_victim(idle, "idle");
	ck_assert_int_eq(count_running(NULL), 1);
}

START_TEST(an_idle_job_gives_way_on_any_queues_own_nodes)
{
	_check_idle_job_on_own_nodes(false);
	_check_idle_job_on_own_nodes(true);
}
END_TEST

START_TEST(a_job_that_cannot_be_preempted_cannot_hide_as_idle)
{
	open_cluster(HALVES_WITH("DisablePreemption=YES"), 2, 1);
	assert_standing(PUT(0, .queue = "a", .comment = IDLE), "guaranteed");
}
END_TEST

static void _check_mixed_components(bool safe)
{
	cop_sim_job_t *leader, *rest;

	open_cluster(HALVES, 4, 1);
	leader = SUBMIT(.queue = "a", .comment = safe ? SAFE : IDLE);
	rest = SUBMIT(.queue = "a", .nodes = 3);
	cop_sim_join(sim, leader, rest);
	ck_assert_int_eq(_class(leader), COP_CLASS_NORMAL);
	ck_assert_int_eq(_class(rest), COP_CLASS_NORMAL);
}

START_TEST(one_component_neither_shields_nor_hides_the_others)
{
	_check_mixed_components(false);
	_check_mixed_components(true);
}
END_TEST

static void _check_claim_beside_starving_job(bool is_long)
{
	cop_sim_job_t *idle, *wide;

	open_cluster("StarveAfter=100\n" PROMPT, 2, 1);
	sim->conf.bf_window = 86400;
	PUT(0, .time_limit = 1000);
	wide = SUBMIT(.nodes = 2, .time_limit = 1000);
	idle = PUT(1, .comment = IDLE, .time_limit = 900);
	run_for(200);
	cop_sim_backfill(sim);
	SUBMIT(.time_limit = is_long ? 5000 : 100);
	run_for(SERVED);
	ck_assert(runs(idle) == is_long);
	run_for(900);
	ck_assert(runs(wide));
}

START_TEST(a_claim_on_an_idle_job_does_not_delay_a_starving_one)
{
	_check_claim_beside_starving_job(false);
	_check_claim_beside_starving_job(true);
}
END_TEST

START_TEST(a_job_that_saves_its_work_is_the_cheaper_victim)
{
	cop_sim_job_t *saver;

	open_cluster(PROMPT "QueueName=a Capacity=50%\nQueueName=b\n", 2, 1);
	saver = PUT(0, .queue = "b", .comment = "checkpoint=00:10:00");
	skip_time(10000);
	PUT(1, .queue = "b");
	skip_time(700);
	SUBMIT(.queue = "a");
	run_for(SERVED);
	_assert_victim(saver, "guarantee");
	assert_near(share_of("b", "main")->history.work_lost, 300);
}
END_TEST

START_TEST(words_of_the_comment_that_mean_nothing_are_named)
{
	static const char *const wrong[] = { "class=CS101", "checkpoint=/tmp/x",
					     "checkpoint=0", "class=" };

	for (size_t i = 0; i < COP_COUNT(wrong); i++) {
		char *doubt = cop_comment_doubt(wrong[i]);

		assert_says(doubt, wrong[i]);
		free(doubt);
	}
	ck_assert_ptr_null(
		cop_comment_doubt("class=Idle checkpoint=1-00:00:00"));
	ck_assert_uint_eq(cop_comment_checkpoint("a;checkpoint=90;b"), 90);
}
END_TEST

static void _check_max_preemptions(bool fits)
{
	cop_sim_job_t *victim;

	open_cluster(HALVES_WITH("MaxPreemptions=1"), 4, 1);
	victim = PUT(0, .queue = "a", .nodes = fits ? 2 : 3, .comment = IDLE);
	SUBMIT(.queue = "b", .nodelist = "n0");
	run_for(SERVED);
	_assert_victim(victim, "idle");
	assert_standing(victim, fits ? "guaranteed" : "idle");
	ck_assert_int_eq(_class(victim),
			 fits ? COP_CLASS_GUARANTEED : COP_CLASS_IDLE);
}

START_TEST(after_max_preemptions_a_job_is_guaranteed_if_it_could_fit)
{
	_check_max_preemptions(false);
	_check_max_preemptions(true);
}
END_TEST

static void _check_user_order(bool array)
{
	open_cluster(PROMPT "QueueName=a Capacity=100% UserShare=ORDER\n", 6,
		     1);
	PUT(0, .queue = "a", .user = "carol");
	if (array)
		SUBMIT(.queue = "a", .user = "alice", .tasks = 10);
	for (int i = 0; i < 10; i++)
		SUBMIT(.queue = "a", .user = array ? "carol" : "alice");
	for (int i = 0; i < 10; i++) {
		SUBMIT(.queue = "a", .user = "carol");
		SUBMIT(.queue = "a", .user = "bob");
	}
	run_for(SERVED);
	ck_assert_int_eq(_count_running("alice"), 2);
	ck_assert_int_eq(_count_running("bob"), 2);
	ck_assert_int_eq(_count_running("carol"), 2);
}

START_TEST(the_user_who_holds_least_goes_first)
{
	_check_user_order(false);
	_check_user_order(true);
}
END_TEST

START_TEST(a_teammate_reclaims_an_equal_part_and_no_more)
{
	cop_sim_job_t *sweep[4], *outsiders[2];

	open_cluster(PROMPT "QueueName=a Capacity=cpu=4 UserShare=RECLAIM\n"
			    "QueueName=b\n",
		     6, 1);
	_fill(sweep, 0, 4, "a", "alice");
	_fill(outsiders, 4, 2, "b", "carol");
	SUBMIT(.queue = "a", .user = "bob", .tasks = 5);
	run_for(10 * SERVED);
	ck_assert_int_eq(_count_running("alice"), 2);
	ck_assert_int_eq(_count_running("bob"), 2);
	ck_assert_int_eq(_count_running("carol"), 2);
	ck_assert_uint_eq(sim->preemptions.count, 2);
}
END_TEST

START_TEST(held_and_idle_jobs_make_no_part_smaller)
{
	cop_sim_job_t *sweep[4];

	open_cluster(PROMPT "QueueName=a Capacity=100% UserShare=RECLAIM\n", 4,
		     1);
	_fill(sweep, 0, 4, "a", "alice");
	SUBMIT(.queue = "a", .user = "carol", .held = true);
	SUBMIT(.queue = "a", .user = "dave", .comment = IDLE);
	SUBMIT(.queue = "a", .user = "bob", .nodes = 2);
	run_for(SERVED);
	ck_assert_int_eq(_count_running("bob"), 1);
}
END_TEST

START_TEST(a_higher_priority_preempts_only_within_the_subtree)
{
	cop_sim_job_t *low, *outsider, *high, *second;

	open_cluster(PROMPT "QueueName=t Capacity=50% PreemptWithin=YES\n"
			    "QueueName=t.high Priority=2\n"
			    "QueueName=t.low Capacity=100%\nQueueName=b\n",
		     2, 1);
	low = PUT(0, .queue = "t.low");
	skip_time(100);
	outsider = PUT(1, .queue = "b");
	high = SUBMIT(.queue = "t.high");
	second = SUBMIT(.queue = "t.high");
	run_for(SERVED);
	ck_assert(runs(high) && !runs(second));
	/* The victim must not refill the team at other queues' cost. */
	run_for(100 * SERVED);
	_assert_victim(low, "priority");
	ck_assert(runs(outsider));
}
END_TEST

START_TEST(held_jobs_cost_a_teammate_no_place_in_line)
{
	cop_sim_job_t *ready, *outsider;

	open_cluster(PROMPT "QueueName=a UserShare=ORDER\nQueueName=b\n", 2, 1);
	PUT(0, .queue = "a", .user = "bob");
	ready = SUBMIT(.queue = "a", .user = "bob", .priority = 3);
	outsider = SUBMIT(.queue = "b", .priority = 2);
	SUBMIT(.queue = "a", .user = "alice", .held = true);
	review();
	ck_assert_uint_lt(ready->record->place, outsider->record->place);
}
END_TEST

START_TEST(borrow_max_time_binds_an_idle_job_within_the_guarantee_too)
{
	open_cluster(HALVES_WITH("BorrowMaxTime=01:00:00"), 2, 1);
	ck_assert_str_eq(reason_word(SUBMIT(.queue = "a", .comment = IDLE)),
			 "QueueMaxCapacity");
	ck_assert_str_eq(reason_word(SUBMIT(.queue = "a", .comment = IDLE,
					    .time_limit = 60)),
			 "");
}
END_TEST

START_TEST(only_a_job_that_asks_waits_for_a_larger_guarantee)
{
	open_cluster(HALVES "WindowName=w Start=2090-01-01 End=2090-02-01\n"
			    "Share=a When=w Capacity=100%\n"
			    "Class=guaranteed Interactive=YES\n",
		     2, 1);
	ck_assert_int_eq(
		_class(SUBMIT(.queue = "a", .nodes = 2, .interactive = true)),
		COP_CLASS_NORMAL);
	ck_assert_str_eq(
		reason_word(SUBMIT(.queue = "a", .nodes = 2, .comment = SAFE)),
		"QueueGuarantee");
}
END_TEST

START_TEST(a_job_that_a_line_makes_idle_stays_so_past_max_preemptions)
{
	cop_sim_job_t *victim;

	open_cluster(HALVES_WITH("MaxPreemptions=1") "Class=idle Queue=a\n", 4,
		     1);
	victim = PUT(0, .queue = "a");
	SUBMIT(.queue = "b", .nodelist = "n0");
	run_for(SERVED);
	_assert_victim(victim, "idle");
	assert_standing(victim, "idle");
}
END_TEST

START_TEST(a_user_cannot_pick_the_teammate_that_is_to_go)
{
	open_cluster(HALVES_WITH("UserShare=RECLAIM"), 2, 4);
	PUT(0, .queue = "a", .cpus = 4);
	SUBMIT(.queue = "a", .user = "bob", .nodelist = "n0");
	run_for(SERVED);
	ck_assert_uint_eq(sim->preemptions.count, 0);
}
END_TEST

START_TEST(a_claim_inside_a_team_names_the_teammate_that_blocks_it)
{
	cop_sim_job_t *waiting;

	open_cluster(HALVES_WITH("UserShare=RECLAIM"), 2, 4);
	PUT(0, .queue = "b", .cpus = 4, .comment = SAFE);
	PUT(1, .queue = "a", .cpus = 4, .comment = SAFE);
	waiting = SUBMIT(.queue = "a", .user = "bob");
	run_for(SERVED);
	ck_assert_str_eq(waiting->record->claimant->blocker->name, "a");
}
END_TEST

/* The claimant needs a node of a job that has run for two hours. */
static void _check_patience(bool borrows_as_much)
{
	cop_sim_job_t *training;

	open_cluster(PROMPT "QueueName=a Capacity=cpu=2\n"
			    "QueueName=b Capacity=cpu=2\n",
		     4, 1);
	training = PUT(0, .queue = "a", .nodes = 2);
	PUT(2, .queue = "a", .nodes = borrows_as_much ? 2 : 1);
	skip_time(7200);
	SUBMIT(.queue = "b", .nodes = 2, .nodelist = "n0");
	run_for(SERVED);
	ck_assert_uint_eq(training->preemptions, borrows_as_much);
}

START_TEST(a_long_guaranteed_run_is_spared_if_its_team_borrows_less)
{
	_check_patience(false);
	_check_patience(true);
}
END_TEST

START_TEST(a_long_guaranteed_run_is_spared_until_starve_after_at_most)
{
	cop_sim_job_t *training;

	open_cluster("StarveAfter=600\n" PROMPT "QueueName=a Capacity=cpu=2\n"
		     "QueueName=b Capacity=cpu=1\n",
		     3, 1);
	training = PUT(0, .queue = "a", .nodes = 2);
	PUT(2, .queue = "a");
	skip_time(7200);
	SUBMIT(.queue = "b", .nodelist = "n0");
	run_for(590);
	ck_assert(runs(training));
	run_for(10 + SERVED);
	_assert_victim(training, "guarantee");
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		a_later_borrower_goes_first_though_it_cannot_be_requeued,
		a_guaranteed_job_goes_where_no_borrowed_one_would_do,
		room_goes_to_the_oldest_borrower_and_not_to_a_new_job,
		a_smaller_guarantee_demotes_the_newest_of_the_class_normal,
		room_gathers_for_a_waiting_job_of_the_class_guaranteed,
		a_held_job_keeps_no_room_from_borrowers,
		the_comment_sets_a_class_or_lowers_that_of_a_line,
		too_large_a_job_is_refused_if_it_asks_and_else_is_normal,
		the_class_guaranteed_is_safe_even_from_an_express_job,
		the_class_guaranteed_takes_its_own_queues_borrower,
		the_class_guaranteed_takes_others_only_within_its_guarantee,
		an_idle_job_goes_first_and_for_any_job,
		an_idle_job_starts_last_and_never_claims,
		an_idle_job_counts_for_a_ceiling_and_gives_way_under_it,
		an_idle_job_gives_way_on_any_queues_own_nodes,
		a_job_that_cannot_be_preempted_cannot_hide_as_idle,
		one_component_neither_shields_nor_hides_the_others,
		a_claim_on_an_idle_job_does_not_delay_a_starving_one,
		a_job_that_saves_its_work_is_the_cheaper_victim,
		words_of_the_comment_that_mean_nothing_are_named,
		after_max_preemptions_a_job_is_guaranteed_if_it_could_fit,
		the_user_who_holds_least_goes_first,
		a_teammate_reclaims_an_equal_part_and_no_more,
		held_and_idle_jobs_make_no_part_smaller,
		a_higher_priority_preempts_only_within_the_subtree,
		held_jobs_cost_a_teammate_no_place_in_line,
		borrow_max_time_binds_an_idle_job_within_the_guarantee_too,
		only_a_job_that_asks_waits_for_a_larger_guarantee,
		a_job_that_a_line_makes_idle_stays_so_past_max_preemptions,
		a_user_cannot_pick_the_teammate_that_is_to_go,
		a_long_guaranteed_run_is_spared_if_its_team_borrows_less,
		a_long_guaranteed_run_is_spared_until_starve_after_at_most,
		a_claim_inside_a_team_names_the_teammate_that_blocks_it,
	};

	return sim_suite("teams", tests, COP_COUNT(tests));
}
