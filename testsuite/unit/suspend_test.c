/* suspend_test.c - PreemptMode=SUSPEND: who is suspended, and when it resumes
 */
#include <stdlib.h>
#include <string.h>

#include "src/common/ledger/suspension.h"
#include "testsuite/unit/sim_suite.h"

#define TIMES "ReclaimAfter=0 GraceTime=5 RoundLimit=100%\n"
#define OWNER TIMES "QueueName=own Capacity=100%\nQueueName=plain\n"
#define SITE OWNER "QueueName=soft PreemptMode=SUSPEND\n"

#define SEEDS 300

static bool _is_suspended(const cop_sim_job_t *job)
{
	return job->state == COP_SUSPENDED;
}

START_TEST(victim_is_suspended_at_once_and_loses_nothing)
{
	cop_sim_job_t *victim, *claimant;

	open_cluster(SITE, 1, 4);
	victim = PUT(0, .queue = "soft", .cpus = 4, .mem = 1000,
		     .run_time = 100, .time_limit = 100, .no_requeue = true);
	run_for(40);
	claimant = SUBMIT(.queue = "own", .cpus = 2, .run_time = 500);
	run_for(3);
	ck_assert(_is_suspended(victim) && runs(claimant));
	ck_assert_int_eq(node_free(0, DIM_MEM) + held_on(claimant, 0, DIM_MEM),
			 3000);
	ck_assert_double_eq(share_of("soft", "main")->history.work_lost, 0);
	run_for(1000);
	ck_assert_uint_eq(victim->preemptions, 0);
	ck_assert_int_eq(victim->ended - claimant->ended, 100 - 41);
}
END_TEST

START_TEST(victim_is_requeued_if_more_than_its_cpus_is_lacked)
{
	const cop_sim_spec_t *claimants[] = {
		&(cop_sim_spec_t){ .queue = "own", .mem = 2000 },
		&(cop_sim_spec_t){ .queue = "own", .gpus = 1 },
		&(cop_sim_spec_t){ .queue = "own", .licenses = "x" },
		&(cop_sim_spec_t){ .queue = "own", .exclusive = true },
		&(cop_sim_spec_t){
			.queue = "own", .exclusive_user = true, .user = "bob" },
	};

	for (size_t i = 0; i < COP_COUNT(claimants); i++) {
		cop_sim_job_t *victim, *claimant;

		open_cluster(SITE, 1, 4);
		sim->licenses = "x:1";
		set_gpus(0, 1, 1, NULL);
		victim = PUT(0, .queue = "soft", .cpus = 4, .mem = 3000,
			     .gpus = 1, .licenses = "x");
		claimant = submit(claimants[i]);
		run_for(10);
		ck_assert_msg(runs(claimant), "claimant %zu", i);
		ck_assert_uint_eq(victim->preemptions, 1);
		ck_assert_uint_eq(victim->suspensions, 0);
	}
}
END_TEST

START_TEST(whole_node_claimant_starts_beside_suspended_jobs)
{
	cop_sim_job_t *a, *b, *claimant;

	open_cluster(SITE, 1, 4);
	a = PUT(0, .queue = "soft", .mem = 10);
	b = PUT(0, .queue = "soft", .mem = 10);
	claimant = SUBMIT(.queue = "own", .exclusive = true, .mem = 10);
	run_for(3);
	ck_assert(runs(claimant) && _is_suspended(a) && _is_suspended(b));
}
END_TEST

START_TEST(suspension_is_cheaper_than_any_lost_work)
{
	cop_sim_job_t *old, *young;

	open_cluster(SITE, 2, 4);
	old = PUT(0, .queue = "soft", .cpus = 4, .mem = 10);
	young = PUT(1, .queue = "plain", .cpus = 4, .mem = 10);
	backdate(old, 100000);
	SUBMIT(.queue = "own", .cpus = 4, .mem = 10);
	run_for(10);
	ck_assert(_is_suspended(old) && runs(young));
}
END_TEST

START_TEST(job_whose_memory_is_lacked_costs_its_work)
{
	cop_sim_job_t *old, *young;

	open_cluster(SITE, 2, 4);
	old = PUT(0, .queue = "soft", .cpus = 4, .mem = 4000);
	young = PUT(1, .queue = "plain", .cpus = 4, .mem = 4000);
	backdate(old, 100000);
	SUBMIT(.queue = "own", .cpus = 4, .mem = 10);
	run_for(10);
	ck_assert(runs(old) && young->preemptions);
}
END_TEST

START_TEST(only_the_victim_that_frees_the_memory_is_requeued)
{
	cop_sim_job_t *old, *young, *claimant;

	open_cluster(SITE, 1, 4);
	old = PUT(0, .queue = "soft", .cpus = 2, .mem = 2000);
	young = PUT(0, .queue = "soft", .cpus = 2, .mem = 2000);
	backdate(old, 100000);
	claimant = SUBMIT(.queue = "own", .cpus = 4, .mem = 1500);
	run_for(10);
	ck_assert(runs(claimant) && _is_suspended(old) && young->preemptions);
}
END_TEST

START_TEST(borrowed_job_is_requeued_before_a_guaranteed_one_is_suspended)
{
	cop_sim_job_t *assured, *borrowed;

	open_cluster(TIMES "QueueName=own Capacity=50%\n"
			   "QueueName=soft Capacity=50% PreemptMode=SUSPEND\n",
		     2, 4);
	review();
	assured = PUT(0, .queue = "soft", .cpus = 4, .mem = 10);
	borrowed = PUT(1, .queue = "soft", .cpus = 4, .mem = 4000);
	SUBMIT(.queue = "own", .cpus = 4, .mem = 10);
	run_for(10);
	ck_assert(runs(assured) && borrowed->preemptions);
}
END_TEST

START_TEST(idle_job_is_requeued_before_a_guest_is_suspended)
{
	cop_sim_job_t *guest, *idle, *claimant;

	open_cluster(TIMES "QueueName=own OwnNodes=n[0-1]\n"
			   "QueueName=soft PreemptMode=SUSPEND\n",
		     2, 4);
	guest = PUT(0, .queue = "soft", .cpus = 4, .mem = 10);
	idle = PUT(1, .queue = "soft", .cpus = 4, .mem = 4000,
		   .comment = "class=idle");
	claimant = SUBMIT(.queue = "own", .cpus = 4, .mem = 10);
	run_for(10);
	ck_assert(runs(claimant) && runs(guest) && idle->preemptions);
}
END_TEST

START_TEST(victim_over_a_soft_limit_is_not_requeued_for_a_share)
{
	cop_sim_job_t *victim, *claimant;

	/* With the victim's memory the claimant would pass its guarantee. */
	open_cluster(TIMES "QueueName=own Capacity=75% OwnNodes=n0 "
			   "PreemptMode=SUSPEND\nQueueName=plain\n"
			   "Limit=Soft User=bob Max=cpu=1\n",
		     2, 4);
	PUT(0, .queue = "own", .cpus = 4, .mem = 10);
	victim = PUT(1, .queue = "own", .user = "bob", .cpus = 2, .mem = 2000);
	PUT(1, .queue = "plain", .cpus = 2, .mem = 10, .exempt = true);
	claimant = SUBMIT(.queue = "own", .mem = 1500);
	run_for(10);
	ck_assert(runs(claimant) && _is_suspended(victim));
}
END_TEST

START_TEST(victim_is_requeued_if_a_limit_would_count_its_cpus_twice)
{
	/* The limit counts all of a closed node, and a suspended job too. */
	for (int max = 5; max <= 9; max += 4) {
		char *conf = cop_format(
			"%sLimit=Running User=alice Max=cpu=%d\n", SITE, max);
		cop_sim_job_t *victim, *claimant;

		open_cluster(conf, 1, 4);
		victim = PUT(0, .queue = "soft", .cpus = 4, .mem = 10);
		claimant = SUBMIT(.queue = "own", .mem = 10,
				  .exclusive_user = true);
		run_for(10);
		ck_assert(runs(claimant));
		ck_assert_uint_eq(victim->preemptions, max == 5);
		free(conf);
	}
}
END_TEST

START_TEST(owner_claims_the_memory_that_a_suspended_job_keeps)
{
	cop_sim_job_t *victim, *claimant;

	/* The claimant's own node has the memory, but not the CPUs. */
	open_cluster(TIMES "QueueName=own Capacity=100% OwnNodes=n0\n"
			   "QueueName=soft PreemptMode=SUSPEND\n",
		     2, 4);
	PUT(0, .queue = "own", .cpus = 4, .mem = 10);
	victim = PUT(1, .queue = "soft", .cpus = 4, .mem = 2000);
	SUBMIT(.queue = "own", .mem = 10);
	run_for(10);
	ck_assert(_is_suspended(victim));
	claimant = SUBMIT(.queue = "own", .mem = 3000);
	run_for(10);
	ck_assert(runs(claimant) && victim->preemptions);
}
END_TEST

START_TEST(heterogeneous_victim_is_requeued)
{
	cop_sim_job_t *leader;

	open_cluster(SITE, 2, 4);
	leader = PUT(0, .queue = "soft", .cpus = 4, .mem = 10);
	cop_sim_join(sim, leader,
		     PUT(1, .queue = "soft", .cpus = 4, .mem = 10));
	SUBMIT(.queue = "own", .mem = 10);
	run_for(10);
	ck_assert_uint_eq(leader->preemptions, 1);
}
END_TEST

START_TEST(idle_cpus_of_a_victim_go_only_to_a_job_that_could_preempt_it)
{
	cop_sim_job_t *victim, *first, *second, *borrower;

	open_cluster(SITE, 2, 4);
	victim = PUT(0, .queue = "soft", .nodes = 2, .cpus = 4, .mem = 10);
	first = SUBMIT(.queue = "own", .cpus = 4, .mem = 10);
	borrower = SUBMIT(.queue = "plain", .mem = 10);
	run_for(100);
	ck_assert(_is_suspended(victim) && runs(first) && !runs(borrower));
	second = SUBMIT(.queue = "own", .cpus = 4, .mem = 10);
	run_for(3);
	ck_assert(runs(second));
	ck_assert_uint_eq(sim->preemptions.count, 1);
	cop_sim_end(sim, first);
	cop_sim_end(sim, second);
	run_for(1);
	ck_assert(runs(victim) && !runs(borrower));
}
END_TEST

START_TEST(suspended_job_is_requeued_for_a_later_claim_on_its_memory)
{
	cop_sim_job_t *victim, *second;

	open_cluster(SITE, 1, 4);
	victim = PUT(0, .queue = "soft", .cpus = 4, .mem = 3000);
	run_for(20);
	SUBMIT(.queue = "own", .cpus = 2, .mem = 10);
	run_for(1000);
	second = SUBMIT(.queue = "own", .cpus = 2, .mem = 3000);
	run_for(4);
	ck_assert(runs(second));
	ck_assert_uint_eq(victim->earlier_run, 21);
}
END_TEST

START_TEST(suspended_job_that_goes_for_more_frees_its_cpus_too)
{
	const cop_sim_spec_t *claimants[] = {
		&(cop_sim_spec_t){ .queue = "own", .mem = 10 },
		&(cop_sim_spec_t){ .queue = "own", .mem = 3000 },
		&(cop_sim_spec_t){ .queue = "own", .mem = 10, .gpus = 1 },
		&(cop_sim_spec_t){ .queue = "own", .mem = 10, .licenses = "x" },
		&(cop_sim_spec_t){
			.queue = "own", .mem = 10, .exclusive = true },
	};

	/* The victim borrows all but CPUs, so the first has no right to them.
	 */
	for (size_t i = 0; i < COP_COUNT(claimants); i++) {
		cop_sim_job_t *victim, *claimant;

		open_cluster(TIMES "ExpressPriority=10\n"
				   "QueueName=fast Priority=10\n"
				   "QueueName=own Capacity=cpu=4,mem=7000M,"
				   "gres/gpu=1,license/x=1\n"
				   "QueueName=soft Capacity=cpu=8,mem=1000M "
				   "PreemptMode=SUSPEND\nQueueName=plain\n",
			     3, 4);
		sim->licenses = "x:1";
		set_gpus(0, 2, 1, NULL);
		PUT(2, .queue = "plain", .cpus = 4, .mem = 10, .exempt = true);
		victim = PUT(0, .queue = "soft", .nodes = 2, .cpus = 4,
			     .mem = 3000, .gpus = 1, .licenses = "x");
		SUBMIT(.queue = "fast", .mem = 10);
		run_for(10);
		ck_assert(_is_suspended(victim));
		claimant = submit(claimants[i]);
		run_for(10);
		ck_assert_msg(runs(claimant) == (i > 0), "claimant %zu", i);
		ck_assert_int_eq(_is_suspended(victim), i == 0);
	}
}
END_TEST

START_TEST(suspended_job_is_not_requeued_for_its_cpus_alone)
{
	cop_sim_job_t *victim;

	/* The victim borrows a node, but no CPUs. */
	open_cluster(TIMES "ExpressPriority=10\nQueueName=fast Priority=10\n"
			   "QueueName=own Capacity=cpu=4,node=2\n"
			   "QueueName=soft Capacity=cpu=8,node=1 "
			   "PreemptMode=SUSPEND\nQueueName=plain\n",
		     3, 4);
	PUT(2, .queue = "plain", .cpus = 4, .mem = 10, .exempt = true);
	victim = PUT(0, .queue = "soft", .nodes = 2, .cpus = 4, .mem = 10);
	SUBMIT(.queue = "fast", .mem = 10);
	run_for(10);
	ck_assert(_is_suspended(victim));
	SUBMIT(.queue = "own", .mem = 10);
	run_for(100);
	ck_assert(_is_suspended(victim));
}
END_TEST

START_TEST(victim_keeps_its_room_under_limits_and_ceilings)
{
	const char *sites[] = {
		OWNER "QueueName=soft PreemptMode=SUSPEND MaxCapacity=50%\n",
		SITE "Limit=Running Queue=soft Max=jobs=1\n",
	};

	for (size_t i = 0; i < COP_COUNT(sites); i++) {
		cop_sim_job_t *victim, *claimant, *next;

		open_cluster(sites[i], 2, 4);
		victim = PUT(0, .queue = "soft", .cpus = 4, .mem = 10);
		claimant = SUBMIT(.queue = "own", .cpus = 4, .mem = 10,
				  .nodelist = "n0");
		next = SUBMIT(.queue = "soft", .mem = 10);
		run_for(100);
		ck_assert(_is_suspended(victim) && !runs(next));
		cop_sim_end(sim, claimant);
		run_for(1);
		ck_assert(runs(victim));
	}
}
END_TEST

START_TEST(victim_is_requeued_if_its_memory_is_lacked_under_a_ceiling)
{
	cop_sim_job_t *victim, *claimant;

	/* The claimant's own node has the memory, so none seems to be needed.
	 */
	open_cluster(TIMES "QueueName=p MaxCapacity=50% PreemptWithin=YES\n"
			   "QueueName=p.high Priority=1 OwnNodes=n0\n"
			   "QueueName=p.low PreemptMode=SUSPEND\n",
		     3, 4);
	PUT(0, .queue = "p.high", .cpus = 4, .mem = 10);
	victim = PUT(1, .queue = "p.low", .cpus = 4, .mem = 2000);
	claimant = SUBMIT(.queue = "p.high", .mem = 3000);
	run_for(10);
	ck_assert(runs(claimant));
	ck_assert_uint_eq(victim->preemptions, 1);
}
END_TEST

START_TEST(only_the_victim_that_frees_the_licence_is_requeued)
{
	cop_sim_job_t *old, *young, *claimant;

	open_cluster(SITE, 1, 4);
	sim->licenses = "x:2";
	cop_sim_read_nodes(sim);
	old = PUT(0, .queue = "soft", .cpus = 2, .mem = 10, .licenses = "x");
	young = PUT(0, .queue = "soft", .cpus = 2, .mem = 10, .licenses = "x");
	backdate(old, 100000);
	claimant =
		SUBMIT(.queue = "own", .cpus = 4, .mem = 10, .licenses = "x");
	run_for(10);
	ck_assert(runs(claimant) && _is_suspended(old) && young->preemptions);
}
END_TEST

START_TEST(claim_outlasts_a_victim_that_could_resume_at_once)
{
	cop_sim_job_t *teammate, *borrower, *claimant;

	open_cluster(TIMES "QueueName=own Capacity=50% PreemptMode=SUSPEND\n"
			   "QueueName=plain\n",
		     2, 4);
	teammate = PUT(0, .queue = "own", .cpus = 4, .mem = 10);
	cop_job_set_standing(sim->ledger, teammate->record,
			     COP_STANDING_BORROWED);
	borrower = PUT(1, .queue = "plain", .cpus = 4, .mem = 10);
	claimant = SUBMIT(.queue = "own", .cpus = 4, .mem = 10,
			  .nodelist = "n1", .comment = "class=guaranteed");
	run_for(10);
	ck_assert(runs(claimant) && runs(teammate) && borrower->preemptions);
	ck_assert_uint_eq(teammate->suspensions, 1);
	ck_assert_uint_eq(share_of("own", "main")->history.abandoned, 0);
}
END_TEST

START_TEST(hold_ends_if_a_job_whose_end_it_awaits_is_suspended)
{
	cop_sim_job_t *ending, *patient;

	open_cluster("ReclaimAfter=20 GraceTime=5 RoundLimit=100%\n"
		     "QueueName=own Capacity=100%\n"
		     "QueueName=soft PreemptMode=SUSPEND\n",
		     2, 4);
	ending = PUT(0, .queue = "soft", .nodes = 2, .cpus = 2, .mem = 3000,
		     .time_limit = 40);
	PUT(1, .queue = "soft", .cpus = 2, .mem = 10);
	patient = SUBMIT(.queue = "own", .mem = 3000, .nodelist = "n0");
	run_for(1);
	SUBMIT(.queue = "own", .cpus = 4, .mem = 10, .nodelist = "n1");
	run_for(22);
	ck_assert(_is_suspended(ending));
	run_for(30);
	ck_assert(runs(patient));
}
END_TEST

START_TEST(components_share_a_victim_that_is_suspended)
{
	cop_sim_job_t *wide, *leader;

	open_cluster(SITE, 2, 4);
	wide = PUT(0, .queue = "soft", .nodes = 2, .cpus = 2, .mem = 10);
	PUT(0, .queue = "plain", .nodes = 2, .cpus = 2, .mem = 10);
	leader = SUBMIT(.queue = "own", .cpus = 4, .mem = 10);
	cop_sim_join(sim, leader, SUBMIT(.queue = "own", .cpus = 4, .mem = 10));
	run_for(10);
	ck_assert(runs(leader) && _is_suspended(wide));
	ck_assert_uint_eq(share_of("own", "main")->history.abandoned, 0);
}
END_TEST

START_TEST(suspended_job_of_a_lower_queue_gives_grounds_for_a_claim)
{
	cop_sim_job_t *victim, *second;

	open_cluster(TIMES
		     "QueueName=p PreemptWithin=YES\n"
		     "QueueName=p.high Priority=1 Capacity=0%\n"
		     "QueueName=p.low Capacity=100% PreemptMode=SUSPEND\n",
		     1, 4);
	victim = PUT(0, .queue = "p.low", .cpus = 4, .mem = 3000);
	SUBMIT(.queue = "p.high", .mem = 10);
	run_for(10);
	ck_assert(_is_suspended(victim));
	second = SUBMIT(.queue = "p.high", .mem = 3000);
	run_for(10);
	ck_assert(runs(second));
}
END_TEST

START_TEST(user_whose_jobs_are_suspended_has_a_part)
{
	cop_sim_job_t *victim;

	open_cluster(OWNER
		     "QueueName=soft PreemptMode=SUSPEND UserShare=RECLAIM\n",
		     2, 4);
	victim = PUT(0, .queue = "soft", .cpus = 4, .mem = 10);
	PUT(1, .queue = "soft", .user = "bob", .cpus = 4, .mem = 10);
	SUBMIT(.queue = "own", .cpus = 4, .mem = 10, .nodelist = "n0");
	run_for(10);
	ck_assert(_is_suspended(victim));
	SUBMIT(.queue = "soft", .user = "bob", .mem = 10);
	review();
	ck_assert_uint_eq(share_of("soft", "main")->team_size, 2);
}
END_TEST

START_TEST(victim_resumes_under_any_later_policy)
{
	const char *later[] = { SITE, "Mode=Limit\n" SITE, "Mode=Report\n" SITE,
				OWNER "QueueName=soft\n", OWNER };

	for (size_t i = 0; i < COP_COUNT(later); i++) {
		cop_sim_job_t *victim, *claimant;

		open_cluster(SITE, 1, 4);
		victim = PUT(0, .queue = "soft", .cpus = 4, .mem = 10);
		claimant = SUBMIT(.queue = "own", .mem = 10);
		SUBMIT(.queue = "plain", .mem = 10);
		run_for(5);
		load_policy(later[i]);
		run_for(5);
		ck_assert(_is_suspended(victim));
		cop_sim_end(sim, claimant);
		run_for(1);
		ck_assert(runs(victim));
	}
}
END_TEST

START_TEST(job_that_an_admin_suspended_stays_so)
{
	cop_sim_job_t *job;

	open_cluster(SITE, 1, 4);
	job = PUT(0, .queue = "soft", .cpus = 4, .mem = 4000);
	cop_sim_suspend(sim, job);
	SUBMIT(.queue = "own", .mem = 10);
	run_for(1000);
	ck_assert(_is_suspended(job));
}
END_TEST

/* A random site has these, and each may lack the key. */
static const char *const queues[] = { "a", "b", "c", "fast" };

static char *_draw_policy(uint64_t *state)
{
	const char *modes[] = { "REQUEUE", "SUSPEND", "SUSPEND" };
	const char *extras[] = { "", "", "Balance=YES\n",
				 "Class=idle Queue=c\n",
				 "Limit=Running Queue=b Max=cpu=12\n" };
	uint32_t picks[] = { draw(state, 2) * 20, draw(state, 3) * 5,
			     draw(state, 3),	  draw(state, 3),
			     draw(state, 3),	  draw(state, 5) };

	return cop_format(
		"ReclaimAfter=%u GraceTime=%u RoundLimit=100%% ExpressPriority=9\n"
		"QueueName=a Capacity=50%% PreemptMode=%s UserShare=RECLAIM\n"
		"QueueName=b Capacity=30%% MaxCapacity=75%% PreemptMode=%s\n"
		"QueueName=c PreemptMode=SUSPEND\n"
		"QueueName=fast Priority=9 PreemptMode=%s\n%s",
		picks[0], picks[1], modes[picks[2]], modes[picks[3]],
		modes[picks[4]], extras[picks[5]]);
}

static void _draw_job(uint64_t *state)
{
	const char *users[] = { "alice", "bob" };
	cop_sim_spec_t spec = { .queue = queues[draw(state, 10) / 3] };

	spec.user = users[draw(state, 2)];
	spec.nodes = 1 + draw(state, 5) / 3;
	spec.cpus = 1 + draw(state, 4);
	spec.mem = draw(state, 4) ? 100 : 1000 * (1 + draw(state, 3));
	spec.gpus = !draw(state, 6);
	spec.exclusive = !draw(state, 8);
	spec.run_time = 20 + draw(state, 400);
	spec.time_limit = spec.run_time + draw(state, 2) * 600;
	spec.epilog = draw(state, 2) * 3;
	submit(&spec);
}

/* The test's own count of one job */
typedef struct {
	time_t ran; /* in this run */
	time_t could_resume; /* for so many seconds on end */
	size_t awaits_start; /* victims since its last start */
} tally_t;

static tally_t tallies[1000];

static bool _is_held(uint32_t node)
{
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims)
		if (cop_alloc_on_node(claim->alloc, node))
			return true;
	return false;
}

/* RET the node's CPUs that no job holds, and no other waits to resume on */
static double _spare_cpus(uint32_t node, const cop_job_t *but)
{
	double spare = node_free(node, DIM_CPU);

	COP_EACH (const cop_job_t, other, &sim->ledger->suspended)
		if (other != but)
			spare -= cop_suspension_cpus(other, node);
	return spare;
}

static bool _could_resume(const cop_sim_job_t *job)
{
	const cop_share_t *share = job->record->parts->assoc->share;

	if (job->record->leaving ||
	    cop_usage_held(&share->usage, COP_CPU, NULL) +
			    cop_suspension_pooled_cpus(job->record) >
		    share->of[COP_CPU].ceiling)
		return false;
	for (uint32_t i = 0; i < alloc_of(job)->count; i++) {
		uint32_t node = node_of(job, (int) i);

		if (_is_held(node) || cop_nodes_has(sim->completing, node) ||
		    _spare_cpus(node, job->record) <
			    cop_suspension_cpus(job->record, node))
			return false;
	}
	return true;
}

static void _advancing(cop_sim_t *site, time_t until)
{
	const cop_share_t *capped = share_of("b", "main");

	for (uint32_t node = 0; node < site->node_count; node++)
		for (int dim = 0; dim < DIMS; dim++)
			ck_assert_msg(node_free(node, dim) >= 0, "overfull");
	ck_assert_double_le(capped->usage.of[COP_CPU][COP_USED],
			    capped->of[COP_CPU].ceiling);
	COP_EACH (const cop_sim_job_t, job, &site->live) {
		tally_t *tally = &tallies[job->id];

		if (runs(job))
			tally->ran += until - site->now;
		if (_is_suspended(job) && _could_resume(job))
			tally->could_resume += until - site->now;
		else
			tally->could_resume = 0;
		ck_assert_msg(tally->could_resume <= 1,
			      "job %u is left suspended", job->id);
	}
}

static void _claimed(cop_sim_t *site, size_t first)
{
	for (size_t i = first; i < site->preemptions.count; i++) {
		const cop_sim_preemption_t *note = site->preemptions.items[i];

		ck_assert_msg(
			i > first || !tallies[note->claimant->id].awaits_start,
			"job %u has had victims in vain", note->claimant->id);
		tallies[note->claimant->id].awaits_start++;
	}
}

static void _started(cop_sim_t *site, const cop_sim_job_t *job)
{
	(void) site;
	tallies[job->id] = (tally_t){ 0 };
}

static void _stopping(cop_sim_t *site, const cop_sim_job_t *job)
{
	if (!cop_sim_is_cut_off(site, job))
		ck_assert_int_eq(tallies[job->id].ran, job->spec.run_time);
}

/* A job without a claim leaves the CPUs of suspended jobs alone. */
static bool _pick(cop_sim_query_t *query)
{
	if (!cop_sim_pick(query))
		return false;
	if (query->when || query->gone || cop_job_claims(query->job->record))
		return true;
	for (uint32_t i = 0; i < query->count; i++)
		ck_assert_double_le(query->picks[i].cpus,
				    _spare_cpus(query->picks[i].node, NULL));
	return true;
}

/* RET how many suspensions there were */
static size_t _play(uint64_t state)
{
	char *policy = _draw_policy(&state);
	size_t suspensions = 0;

	memset(tallies, 0, sizeof(tallies));
	open_cluster(policy, 3 + draw(&state, 4), 4);
	set_gpus(0, sim->node_count, 1, NULL);
	sim->hooks = (cop_sim_hooks_t){ .pick = _pick,
					.claimed = _claimed,
					.started = _started,
					.stopping = _stopping,
					.advancing = _advancing };
	for (int i = 0; i < 60; i++) {
		_draw_job(&state);
		run_for(1 + draw(&state, 50));
		check_ledger();
		if (!draw(&state, 20))
			load_policy(policy);
	}
	run_for(100000);
	ck_assert_msg(!sim->ledger->running.count, "it comes to no end");
	COP_EACH (const cop_sim_job_t, job, &sim->jobs) {
		ck_assert_uint_eq(tallies[job->id].awaits_start, 0);
		suspensions += job->suspensions;
	}
	free(policy);
	return suspensions;
}

START_TEST(random_sites_keep_the_promises)
{
	size_t suspensions = 0;

	for (uint64_t seed = 1; seed <= SEEDS; seed++)
		suspensions += _play(seed);
	ck_assert_uint_gt(suspensions, (size_t) 3 * SEEDS);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		victim_is_suspended_at_once_and_loses_nothing,
		victim_is_requeued_if_more_than_its_cpus_is_lacked,
		whole_node_claimant_starts_beside_suspended_jobs,
		suspension_is_cheaper_than_any_lost_work,
		job_whose_memory_is_lacked_costs_its_work,
		only_the_victim_that_frees_the_memory_is_requeued,
		borrowed_job_is_requeued_before_a_guaranteed_one_is_suspended,
		idle_job_is_requeued_before_a_guest_is_suspended,
		victim_over_a_soft_limit_is_not_requeued_for_a_share,
		victim_is_requeued_if_a_limit_would_count_its_cpus_twice,
		owner_claims_the_memory_that_a_suspended_job_keeps,
		heterogeneous_victim_is_requeued,
		idle_cpus_of_a_victim_go_only_to_a_job_that_could_preempt_it,
		suspended_job_is_requeued_for_a_later_claim_on_its_memory,
		suspended_job_that_goes_for_more_frees_its_cpus_too,
		suspended_job_is_not_requeued_for_its_cpus_alone,
		victim_keeps_its_room_under_limits_and_ceilings,
		victim_is_requeued_if_its_memory_is_lacked_under_a_ceiling,
		only_the_victim_that_frees_the_licence_is_requeued,
		claim_outlasts_a_victim_that_could_resume_at_once,
		hold_ends_if_a_job_whose_end_it_awaits_is_suspended,
		components_share_a_victim_that_is_suspended,
		suspended_job_of_a_lower_queue_gives_grounds_for_a_claim,
		user_whose_jobs_are_suspended_has_a_part,
		victim_resumes_under_any_later_policy,
		job_that_an_admin_suspended_stays_so,
		random_sites_keep_the_promises,
	};

	return sim_suite("suspend", tests, COP_COUNT(tests));
}
