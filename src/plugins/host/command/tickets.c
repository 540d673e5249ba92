/*
 * tickets.c - pass the command's questions to the library's thread, and back
 *
 * A question comes without the job lock, holding the mutex that every call to
 * the gate needs. So it is only posted, and its asker comes back with a ticket.
 * The mutex here is held for a look at the slots, and never with another lock
 * taken after it.
 */
#include "src/plugins/host/command/answer.h"

#include <pthread.h>

#include "src/plugins/host/lock.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static cop_mailbox_t box = { .free_answer = xfree_ptr };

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

	/* So that a ticket from before a restart fits no new question */
	if (!box.posted)
		box.posted = _now();
	if (question->kind != COP_ASK_TICKET)
		ticket = cop_mailbox_post(&box, uid, question, _now());
	else if (!cop_mailbox_collect(&box, uid, ticket, _now(), &answer))
		ticket = 0;
	if (answer)
		return answer;
	return ticket ? xstrdup_printf(COP_REPLY_WAIT "%u", ticket) :
			xstrdup(COP_REPLY_AGAIN);
}

/* letter may be NULL. RET whether a question is due */
static bool _peek(cop_letter_t *letter)
{
	const cop_letter_t *next;

	slurm_mutex_lock(&mutex);
	next = cop_mailbox_next(&box, _now());
	if (next && letter)
		*letter = *next;
	slurm_mutex_unlock(&mutex);
	return next;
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
extern void host_mailbox_serve(void)
{
	host_answer_t answer;
	cop_letter_t letter;
	int64_t since, locked;
	char *text;

	if (!_peek(&letter) || !host_lock())
		return;
	since = _now();
	answer = host_answer_begin(&letter);
	locked = _now() - since;
	host_unlock();
	text = host_answer_finish(&answer);
	slurm_mutex_lock(&mutex);
	cop_mailbox_answer(&box, letter.ticket, text, since, locked, _now());
	slurm_mutex_unlock(&mutex);
	if (_peek(NULL))
		host_wake();
}
