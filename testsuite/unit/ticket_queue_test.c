/* ticket_queue_test.c - the questions that slurmctld takes, and their queue */
#include <stdlib.h>
#include <string.h>

#include "src/common/report/ticket_queue.h"
#include "src/common/util/memory.h"
#include "testsuite/unit/unit.h"

#define SECOND 1000000
#define START ((int64_t) 100 * SECOND)
#define SLOW 20000
#define ALICE 1001
#define BOB 1002

static const cop_question_t status = { .kind = COP_ASK_STATUS };
static cop_ticket_queue_t queue;

static void _setup(void)
{
	queue = (cop_ticket_queue_t){ .free_answer = free };
}

/* Expire every ticket, so that the leak checker sees any lost answer. */
static void _teardown(void)
{
	ck_assert_ptr_null(cop_ticket_next(&queue, INT64_MAX));
}

/* RET the uid that was answered, or 0 */
static uint32_t _answer(int64_t now, int64_t lock_time, int64_t takes)
{
	const cop_ticket_t *ticket = cop_ticket_next(&queue, now);

	if (!ticket)
		return 0;
	cop_ticket_answer(&queue, ticket->number, cop_format("%u", ticket->uid),
			  now, lock_time, now + takes);
	return ticket->uid;
}

static uint32_t _answer_next(int64_t now)
{
	return _answer(now, 1, 1);
}

START_TEST(only_the_asker_gets_the_answer_and_only_once)
{
	uint32_t ticket = cop_ticket_issue(&queue, ALICE, &status, START);
	char *answer;

	ck_assert(cop_ticket_collect(&queue, ALICE, ticket, START, &answer));
	ck_assert_ptr_null(answer);
	ck_assert_uint_eq(_answer_next(START), ALICE);
	ck_assert(!cop_ticket_collect(&queue, BOB, ticket, START, &answer));
	ck_assert(!cop_ticket_collect(&queue, 0, ticket, START, &answer));
	ck_assert(!cop_ticket_collect(&queue, 0, 0, START, &answer));
	ck_assert(cop_ticket_collect(&queue, ALICE, ticket, START, &answer));
	ck_assert_str_eq(answer, "1001");
	free(answer);
	ck_assert(!cop_ticket_collect(&queue, ALICE, ticket, START, &answer));
}
END_TEST

START_TEST(a_flood_keeps_another_user_waiting_only_briefly)
{
	int taken = 0;

	for (int i = 0; i < 1000; i++)
		taken += cop_ticket_issue(&queue, ALICE, &status, START) != 0;
	ck_assert_int_eq(taken, COP_TICKETS_PER_USER);
	ck_assert(cop_ticket_issue(&queue, BOB, &status, START));
	ck_assert_uint_eq(_answer_next(START), ALICE);
	ck_assert_uint_eq(_answer_next(START), BOB);
	while (--taken)
		ck_assert_uint_eq(_answer_next(START), ALICE);
	ck_assert_uint_eq(_answer_next(START), 0);
}
END_TEST

START_TEST(many_floods_leave_room_for_a_newcomer)
{
	for (uint32_t uid = 1; uid <= 30; uid++)
		while (cop_ticket_issue(&queue, uid, &status, START))
			;
	ck_assert(cop_ticket_issue(&queue, BOB, &status, START));
}
END_TEST

START_TEST(a_full_queue_refuses_until_tickets_expire)
{
	int64_t later = START + COP_TICKET_TIMEOUT + 1;

	for (uint32_t uid = 1; uid <= COP_TICKET_SLOTS; uid++)
		ck_assert(cop_ticket_issue(&queue, uid, &status, START));
	ck_assert_uint_eq(_answer_next(START), 1);
	ck_assert(!cop_ticket_issue(&queue, BOB, &status, START));
	ck_assert(cop_ticket_issue(&queue, BOB, &status, later));
	ck_assert_uint_eq(_answer_next(later), BOB);
}
END_TEST

START_TEST(an_answer_that_comes_too_late_is_dropped)
{
	uint32_t ticket = cop_ticket_issue(&queue, ALICE, &status, START);
	int64_t later = START + COP_TICKET_TIMEOUT + 1;
	char *answer;

	ck_assert_ptr_null(cop_ticket_next(&queue, later));
	cop_ticket_answer(&queue, ticket, cop_strdup("late"), later, 0, later);
	ck_assert(!cop_ticket_collect(&queue, ALICE, ticket, later, &answer));
}
END_TEST

/* Ask without pause for a minute. RET the thousandths of it spent answering */
static int64_t _flood(int64_t lock_time)
{
	const int64_t takes = SLOW, span = (int64_t) 60 * SECOND;
	int64_t spent = 0;
	uint32_t ticket = 0;

	for (int64_t now = START; now < START + span; now += 1000) {
		char *answer;

		if (!cop_ticket_collect(&queue, ALICE, ticket, now, &answer))
			ticket = cop_ticket_issue(&queue, ALICE, &status, now);
		free(answer);
		if (_answer(now, lock_time, takes)) {
			spent += takes;
			now += takes;
		}
	}
	return 1000 * spent / span;
}

START_TEST(answers_hold_the_locks_a_tenth_of_the_time)
{
	ck_assert_double_eq_tol(_flood(SLOW), 100, 3);
}
END_TEST

START_TEST(writing_answers_leaves_half_of_the_time_free)
{
	ck_assert_double_eq_tol(_flood(1), 500, 10);
}
END_TEST

START_TEST(a_slow_report_holds_up_only_other_reports)
{
	static const cop_question_t report = { .kind = COP_ASK_REPORT };
	uint32_t first = cop_ticket_issue(&queue, ALICE, &report, START);
	char *answer;

	cop_ticket_issue(&queue, ALICE, &report, START);
	cop_ticket_issue(&queue, BOB, &status, START);
	cop_ticket_defer(&queue, first, START, 1, START);
	ck_assert_uint_eq(_answer_next(START), BOB);
	ck_assert_uint_eq(_answer_next(START), 0);
	cop_ticket_deliver(&queue, cop_strdup("late"));
	ck_assert(cop_ticket_collect(&queue, ALICE, first, START, &answer));
	ck_assert_str_eq(answer, "late");
	free(answer);
	ck_assert_uint_eq(_answer_next(START), ALICE);
}
END_TEST

START_TEST(a_report_needs_a_period)
{
	char *words[] = { "report", "10", "20", "queue=a", "series" };
	cop_question_t question;

	ck_assert(!cop_question_parse(5, words, &question, NULL));
	ck_assert(question.start == 10 && question.end == 20 &&
		  question.series);
	ck_assert_str_eq(question.queue, "a");
	ck_assert(cop_question_parse(2, words, &question, NULL) < 0);
	words[3] = "user=al";
	ck_assert(cop_question_parse(4, words, &question, NULL) < 0);
	words[2] = "10";
	ck_assert(cop_question_parse(3, words, &question, NULL) < 0);
}
END_TEST

START_TEST(questions_are_read)
{
	cop_question_t question;

	ck_assert(!cop_question_parse(
		3, (char *[]){ "status", "user=al", "queue=a.b" }, &question,
		NULL));
	ck_assert_str_eq(question.user, "al");
	ck_assert_str_eq(question.queue, "a.b");
	ck_assert_str_eq(question.partition, "");
	ck_assert(!cop_question_parse(2, (char *[]){ "why", "12_3" }, &question,
				      NULL));
	ck_assert_int_eq(question.kind, COP_ASK_WHY);
	ck_assert(question.job.id == 12 && question.job.mark == '_' &&
		  question.job.index == 3);
	ck_assert(!cop_job_name_parse("12+0", &question.job, NULL));
	ck_assert(question.job.mark == '+' && question.job.index == 0);
	ck_assert(!cop_job_name_parse("12_[3-9%2]", &question.job, NULL));
	ck_assert(question.job.id == 12 && !question.job.mark);
}
END_TEST

START_TEST(bad_questions_are_refused)
{
	static char *const bad[][2] = {
		{ "why", "" },		 { "why", "0" },
		{ "why", "-1" },	 { "why", "1_" },
		{ "why", "1_2_3" },	 { "why", "1.0" },
		{ "why", "1_[" },	 { "why", NULL },
		{ "why", "4294967294" }, { "ticket", "1x" },
		{ "status", "user" },	 { "cancel", "1" },
		{ NULL, "status" },
	};
	char *huge = cop_format("user=%*s", COP_QUESTION_MAX_NAME, "");
	cop_question_t question;

	for (size_t i = 0; i < COP_COUNT(bad); i++)
		ck_assert_msg(cop_question_parse(2, bad[i], &question, NULL) <
				      0,
			      "question %zu", i);
	ck_assert(cop_question_parse(0, NULL, &question, NULL) < 0);
	ck_assert(cop_question_parse(2, (char *[]){ "status", huge }, &question,
				     NULL) < 0);
	free(huge);
}
END_TEST

extern Suite *unit_suite(void)
{
	Suite *suite = suite_create("ticket_queue");
	TCase *tests = tcase_create("ticket_queue");

	tcase_add_checked_fixture(tests, _setup, _teardown);
	tcase_add_test(tests, only_the_asker_gets_the_answer_and_only_once);
	tcase_add_test(tests, a_flood_keeps_another_user_waiting_only_briefly);
	tcase_add_test(tests, many_floods_leave_room_for_a_newcomer);
	tcase_add_test(tests, a_full_queue_refuses_until_tickets_expire);
	tcase_add_test(tests, an_answer_that_comes_too_late_is_dropped);
	tcase_add_test(tests, answers_hold_the_locks_a_tenth_of_the_time);
	tcase_add_test(tests, writing_answers_leaves_half_of_the_time_free);
	tcase_add_test(tests, a_slow_report_holds_up_only_other_reports);
	tcase_add_test(tests, a_report_needs_a_period);
	tcase_add_test(tests, questions_are_read);
	tcase_add_test(tests, bad_questions_are_refused);
	suite_add_tcase(suite, tests);
	return suite;
}
