/*
 * inquiry.c - ask Slurm's daemons from processes that can be lost
 *
 * libslurm exits on a bad slurm.conf, and waits long for a daemon that is down.
 */
#include "src/coppice/check/inquiry.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/common/util/text.h"

/* Seconds that a daemon has for a short answer, and for a list of any length */
#define SHORT_PATIENCE 2
#define LONG_PATIENCE 10
#define MAX_ANSWER (256 << 20)

extern void cop_inquiry_answered(void)
{
	alarm(0);
}

/* The child process: writes a warning a line to fd. RET its exit status */
static int _ask(cop_inquiry_t *inquiry, unsigned patience,
		const cop_policy_t *policy, int fd)
{
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
	cop_vec_t warnings = { 0 };

	if (null < 0 || dup2(null, STDERR_FILENO) < 0)
		return EXIT_FAILURE;
	signal(SIGALRM, SIG_DFL);
	alarm(patience);
	if (inquiry(policy, &warnings) < 0)
		return EXIT_FAILURE;
	COP_EACH (char, warning, &warnings)
		dprintf(fd, "%s\n", warning);
	return EXIT_SUCCESS;
}

static void _take_answer(int fd, cop_vec_t *warnings)
{
	size_t size;
	char *answer = cop_text_read(fd, MAX_ANSWER, &size);

	for (char *rest = answer; rest && *rest;)
		cop_vec_add(warnings, cop_strdup(strsep(&rest, "\n")));
	free(answer);
}

/* RET whether the daemon answered */
static bool _run(cop_inquiry_t *inquiry, unsigned patience,
		 const cop_policy_t *policy, cop_vec_t *warnings)
{
	int ends[2], status;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return false;
	fflush(NULL);
	child = fork();
	if (!child) {
		close(ends[0]);
		_exit(_ask(inquiry, patience, policy, ends[1]));
	}
	close(ends[1]);
	_take_answer(ends[0], warnings);
	close(ends[0]);
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

extern bool cop_advice_on_cluster(const cop_policy_t *policy,
				  cop_vec_t *warnings)
{
	static const struct {
		cop_inquiry_t *inquiry;
		const char *failure;
	} further[] = {
		{ cop_inquire_amounts,
		  "slurmctld did not list its nodes, so Capacity amounts were not checked" },
		{ cop_inquire_accounting,
		  "slurmdbd did not answer, so accounts, QOS and WCKeys were not checked" },
		{ cop_inquire_suspended,
		  "slurmctld did not list its jobs, so suspended ones were not looked for" },
	};

	if (!_run(cop_inquire_site, SHORT_PATIENCE, policy, warnings))
		return false;
	for (size_t i = 0; i < COP_COUNT(further); i++)
		if (!_run(further[i].inquiry, LONG_PATIENCE, policy, warnings))
			cop_advice_add(warnings, (cop_origin_t){ 0 }, "%s",
				       further[i].failure);
	return true;
}
