/*
 * query.c - run each query of Slurm's daemons in a child, with a timeout
 *
 * libslurm exits on a bad slurm.conf, and waits long for a daemon that is down.
 */
#include "src/coppice/check/query.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/common/util/text.h"

/* Seconds that a daemon has for a short answer, and for a list of any length */
#define SHORT_TIMEOUT 2
#define LONG_TIMEOUT 10
#define MAX_ANSWER (256 << 20)

extern void cop_query_answered(void)
{
	alarm(0);
}

/* The child process: writes a warning a line to fd. RET its exit status */
static int _run_child(cop_query_t *query, unsigned timeout,
		      const cop_policy_t *policy, int fd)
{
	int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
	cop_vec_t warnings = { 0 };

	if (null < 0 || dup2(null, STDERR_FILENO) < 0)
		return EXIT_FAILURE;
	signal(SIGALRM, SIG_DFL);
	alarm(timeout);
	if (query(policy, &warnings) < 0)
		return EXIT_FAILURE;
	COP_EACH (char, warning, &warnings)
		dprintf(fd, "%s\n", warning);
	return EXIT_SUCCESS;
}

/* RET whether the daemon answered */
static bool _run(cop_query_t *query, unsigned timeout,
		 const cop_policy_t *policy, cop_vec_t *warnings)
{
	int ends[2], status;
	char *answer;
	size_t size;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return false;
	fflush(NULL);
	child = fork();
	if (!child) {
		close(ends[0]);
		_exit(_run_child(query, timeout, policy, ends[1]));
	}
	close(ends[1]);
	answer = cop_text_read(ends[0], MAX_ANSWER, &size);
	close(ends[0]);
	for (char *rest = answer; rest && *rest;)
		cop_vec_add(warnings, cop_strdup(strsep(&rest, "\n")));
	free(answer);
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

extern bool cop_warn_about_cluster(const cop_policy_t *policy,
				   cop_vec_t *warnings)
{
	static const struct {
		cop_query_t *query;
		const char *failure;
	} further[] = {
		{ cop_query_amounts,
		  "slurmctld did not list its nodes, so Capacity amounts were not checked" },
		{ cop_query_accounting,
		  "slurmdbd did not answer, so accounts, QOS and WCKeys were not checked" },
		{ cop_query_suspended,
		  "slurmctld did not list its jobs, so suspended ones were not looked for" },
	};

	if (!_run(cop_query_names, SHORT_TIMEOUT, policy, warnings))
		return false;
	for (size_t i = 0; i < COP_COUNT(further); i++)
		if (!_run(further[i].query, LONG_TIMEOUT, policy, warnings))
			cop_warn(warnings, (cop_origin_t){ 0 }, "%s",
				 further[i].failure);
	return true;
}
