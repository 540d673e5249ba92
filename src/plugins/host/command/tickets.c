/*
 * tickets.c - pass the command's questions to the library's thread, and back
 *
 * A question arrives without the job lock, under the mutex that every call to
 * the gate needs. So the question is only queued. The command gets a ticket,
 * and polls with that for the answer.
 * The mutex here guards only the queue. No other lock is taken under it.
 */
#include "src/plugins/host/command/tickets.h"

#include <pthread.h>

#include "src/plugins/host/command/answer.h"
#include "src/plugins/host/lock.h"
#include "src/plugins/host/totals/keeper.h"
#include "src/plugins/host/wake.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static cop_ticket_queue_t queue = { .free_answer = xfree_ptr };

static int64_t _now(void)
{
	return host_clock() * USEC_IN_SEC;
}

static char *_refuse(const char *message)
{
	host_answer_t answer = { .document = cop_json_document() };

	cop_json_text(answer.document, "error", message);
	return host_answer_finish(&answer);
}

static char *_exchange(const cop_question_t *question, uint32_t uid)
{
	uint32_t ticket = question->ticket;
	char *answer = NULL;

	/* Seed the numbers, so that no ticket outlives a restart. */
	if (!queue.sequence)
		queue.sequence = _now();
	if (question->kind != COP_ASK_TICKET)
		ticket = cop_ticket_issue(&queue, uid, question, _now());
	else if (!cop_ticket_collect(&queue, uid, ticket, _now(), &answer))
		ticket = 0;
	if (answer)
		return answer;
	return ticket ? xstrdup_printf(COP_REPLY_WAIT "%u", ticket) :
			xstrdup(COP_REPLY_AGAIN);
}

/* Copy the next ticket, unless ticket is NULL. RET whether one is due */
static bool _peek(cop_ticket_t *ticket)
{
	const cop_ticket_t *next;

	slurm_mutex_lock(&mutex);
	next = cop_ticket_next(&queue, _now());
	if (next && ticket)
		*ticket = *next;
	slurm_mutex_unlock(&mutex);
	return next;
}

static void _deliver(char *answer)
{
	slurm_mutex_lock(&mutex);
	cop_ticket_deliver(&queue, answer);
	slurm_mutex_unlock(&mutex);
	if (_peek(NULL))
		host_wake();
}

extern char *cop_host_ask(uint32_t argc, char **argv, uint32_t uid)
{
	cop_question_t question;
	cop_error_t err;
	char *reply;

	if (!argc || xstrncmp(argv[0], "coppice-", strlen("coppice-")))
		return xstrdup(
			"Coppice keeps queues here, not burst buffers: try \"coppice status\".\n");
	if (xstrcmp(argv[0], COP_PROTOCOL))
		return _refuse(
			"this command and the plugins in slurmctld are of different releases");
	if (cop_question_parse(argc - 1, argv + 1, &question, &err) < 0)
		return _refuse(err.text);
	slurm_mutex_lock(&mutex);
	reply = _exchange(&question, uid);
	slurm_mutex_unlock(&mutex);
	if (_peek(NULL))
		host_wake();
	return reply;
}

/* The wait for the locks is not the answer's cost: others were using them. */
extern void host_serve_ticket(void)
{
	host_answer_t answer;
	cop_ticket_t ticket;
	int64_t started, lock_time;
	char *text;

	if (!_peek(&ticket) || !host_lock())
		return;
	started = _now();
	answer = host_answer_begin(&ticket);
	lock_time = _now() - started;
	host_unlock();
	text = answer.report ? NULL : host_answer_finish(&answer);
	slurm_mutex_lock(&mutex);
	if (answer.report)
		cop_ticket_defer(&queue, ticket.number, started, lock_time,
				 _now());
	else
		cop_ticket_answer(&queue, ticket.number, text, started,
				  lock_time, _now());
	slurm_mutex_unlock(&mutex);
	if (answer.report)
		host_keeper_ask(answer.report, _deliver);
	if (_peek(NULL))
		host_wake();
}
