/* ask.c - put a question to Coppice in slurmctld */
#include "src/coppice/show/ask.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"

#include "slurm/slurm.h"
#include "src/common/xmalloc.h"

#include "src/common/report/question.h"
#include "src/common/util/text.h"
#include "src/coppice/command.h"
#include "src/coppice/show/print.h"

#define DEADLINE 30 /* seconds */
#define FIRST_PAUSE 2000 /* microseconds */
#define LONGEST_PAUSE 250000
#define MAX_WORDS 8

static void _give_up(int signal_number)
{
	static const char message[] =
		"coppice: slurmctld gave no answer in time; it may be down or busy\n";

	(void) signal_number;
	(void) !write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(COP_EXIT_FAULT);
}

/* RET the reply, a new string; or NULL, with a message on standard error */
static char *_send(const char *const *words)
{
	char *argv[MAX_WORDS] = { (char *) COP_PROTOCOL }, *reply = NULL, *copy;
	int argc = 1;

	while (*words && argc < MAX_WORDS)
		argv[argc++] = (char *) *words++;
	if (slurm_load_burst_buffer_stat(argc, argv, &reply) != SLURM_SUCCESS) {
		cop_complain("cannot ask slurmctld: %s", slurm_strerror(errno));
		return NULL;
	}
	copy = cop_strdup(reply ? reply : "");
	xfree(reply);
	return copy;
}

/* Ask, and poll with the ticket until the answer is ready. */
static char *_wait_for_answer(const char *const *words)
{
	char *reply = _send(words);
	useconds_t pause = FIRST_PAUSE;

	while (reply) {
		char *last = reply;
		bool has_ticket =
			!strncmp(last, COP_REPLY_WAIT, strlen(COP_REPLY_WAIT));

		if (!has_ticket && strcmp(last, COP_REPLY_AGAIN) != 0)
			break;
		usleep(pause);
		pause = COP_MIN(2 * pause, LONGEST_PAUSE);
		if (has_ticket)
			reply = _send((const char *[]){
				"ticket", last + strlen(COP_REPLY_WAIT),
				NULL });
		else
			reply = _send(words);
		free(last);
	}
	return reply;
}

extern json_object *cop_ask(const char *const *words)
{
	const char *conf = getenv("SLURM_CONF");
	json_object *answer;
	char *reply;

	/* libslurm would wait a minute for the file to appear. */
	if (conf && access(conf, R_OK) < 0) {
		cop_complain("cannot read %s, which SLURM_CONF names: %s", conf,
			     strerror(errno));
		return NULL;
	}
	signal(SIGALRM, _give_up);
	alarm(DEADLINE);
	slurm_init(NULL);
	reply = _wait_for_answer(words);
	alarm(0);
	if (!reply)
		return NULL;
	answer = json_tokener_parse(reply);
	free(reply);
	if (!cop_json_get(answer, "format"))
		cop_complain(
			"slurmctld does not run Coppice's queues: its slurm.conf lacks BurstBufferType=burst_buffer/coppice");
	else if (cop_json_get(answer, "error"))
		cop_complain("%s", cop_json_get_text(answer, "error"));
	else
		return answer;
	json_object_put(answer);
	return NULL;
}
