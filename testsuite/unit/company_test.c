/* company_test.c - packing and standing, on the simulated cluster */
#include "testsuite/unit/sim_suite.h"

#define TEAMS                                                                  \
	"QueueName=a Users=alice Capacity=gres/gpu=16\n"                       \
	"QueueName=b Users=bob Capacity=0%\n"

static void _open(const char *conf, uint32_t nodes)
{
	open_cluster(conf, nodes, 16);
	set_gpus(0, nodes, 8, NULL);
}

static uint32_t _place(const char *user, int gpus)
{
	cop_sim_job_t *job = SUBMIT(.user = user, .gpus = gpus);

	run_for(1);
	ck_assert(runs(job));
	return node_of(job, 0);
}

START_TEST(fewest_free_gpus_come_before_standing)
{
	_open(TEAMS, 4);
	PUT(1, .gpus = 2);
	PUT(2, .user = "bob", .gpus = 5);
	ck_assert_uint_eq(_place("alice", 2), 2);
	ck_assert_uint_eq(_place("bob", 2), 1);
}
END_TEST

START_TEST(equals_go_by_standing)
{
	_open(TEAMS, 5);
	PUT(1, .user = "bob", .gpus = 4);
	PUT(2, .gpus = 4);
	PUT(3, .gpus = 4);
	PUT(4, .user = "bob", .gpus = 4);
	ck_assert_uint_eq(_place("alice", 4), 2);
	ck_assert_uint_eq(_place("bob", 4), 1);
	ck_assert_uint_eq(_place("bob", 4), 4);
}
END_TEST

START_TEST(an_owners_job_beyond_its_guarantee_goes_with_borrowers)
{
	_open(TEAMS, 4);
	PUT(0, .gpus = 8);
	PUT(1, .gpus = 5);
	PUT(2, .user = "bob", .gpus = 5);
	PUT(3, .gpus = 3);
	ck_assert_uint_eq(_place("alice", 1), 2);
}
END_TEST

START_TEST(a_report_packs_nothing)
{
	_open("Mode=Report\n" TEAMS, 4);
	PUT(1, .cpus = 8);
	PUT(2, .gpus = 7);
	ck_assert_uint_eq(_place("alice", 1), 1);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = {
		fewest_free_gpus_come_before_standing,
		equals_go_by_standing,
		an_owners_job_beyond_its_guarantee_goes_with_borrowers,
		a_report_packs_nothing,
	};

	return sim_suite("company", tests, COP_COUNT(tests));
}
