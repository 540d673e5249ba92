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

/* RET a new string, or NULL having said why */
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

/* Takes the last reply. RET the next */
static char *_send_again(const char *const *words, char *last)
{
	const char *ticket[] = { "ticket", NULL, NULL };
	char *reply;

	if (strcmp(last, COP_REPLY_AGAIN) != 0)
		ticket[1] = last + strlen(COP_REPLY_WAIT);
	reply = _send(ticket[1] ? ticket : words);
	free(last);
	return reply;
}

static bool _is_final(const char *reply)
{
	return strcmp(reply, COP_REPLY_AGAIN) != 0 &&
	       strncmp(reply, COP_REPLY_WAIT, strlen(COP_REPLY_WAIT)) != 0;
}

static char *_wait_for_answer(const char *const *words)
{
	char *reply = _send(words);
	useconds_t pause = FIRST_PAUSE;

	while (reply && !_is_final(reply)) {
		usleep(pause);
		pause = COP_MIN(2 * pause, LONGEST_PAUSE);
		reply = _send_again(words, reply);
	}
	return reply;
}

static json_object *_read_answer(const char *reply)
{
	json_object *answer = json_tokener_parse(reply);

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

/* libslurm would wait a minute for the file to appear. */
static bool _finds_slurm_conf(void)
{
	const char *path = getenv("SLURM_CONF");

	if (!path || !access(path, R_OK))
		return true;
	cop_complain("cannot read %s, which SLURM_CONF names: %s", path,
		     strerror(errno));
	return false;
}

extern json_object *cop_ask(const char *const *words)
{
	json_object *answer = NULL;
	char *reply;

	if (!_finds_slurm_conf())
		return NULL;
	signal(SIGALRM, _give_up);
	alarm(DEADLINE);
	slurm_init(NULL);
	reply = _wait_for_answer(words);
	alarm(0);
	if (reply)
		answer = _read_answer(reply);
	free(reply);
	return answer;
}
