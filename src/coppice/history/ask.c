/* ask.c - run sacct, and read what it prints */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/common/util/text.h"
#include "src/coppice/history/history.h"

#define FORMAT                                                                 \
	"--format=JobID,User,Group,Account,QOS,Partition,Reservation,State,"   \
	"Submit,Eligible,Start,End,ElapsedRaw,TimelimitRaw,ReqTRES,AllocTRES," \
	"NodeList,Licenses,Constraints,%sAdminComment,Comment"

/* The user's own settings for sacct are left out. */
static void _make_environment(cop_vec_t *variables)
{
	cop_vec_add(variables, "SLURM_TIME_FORMAT=%s");
	cop_vec_add(variables, "SLURM_BITSTR_LEN=0");
	for (char **at = environ; *at; at++)
		if (strstr(*at, "SACCT_") != *at &&
		    strstr(*at, "SLURM_TIME_FORMAT=") != *at &&
		    strstr(*at, "SLURM_BITSTR_LEN=") != *at)
			cop_vec_add(variables, *at);
}

/* RET 0, or the number of an error */
static int _spawn(time_t start, time_t end, bool submit_lines, int out, int err,
		  pid_t *pid)
{
	char *from = cop_format("--starttime=uts%lld", (long long) start);
	char *to = cop_format("--endtime=uts%lld", (long long) end);
	char *format = cop_format(FORMAT, submit_lines ? "SubmitLine," : "");
	/* Constraints and comments often have |, and hardly ever this. */
	char delimiter[] = "--delimiter=\x1f";
	char *argv[] = { "sacct",	 "--allusers", "--allocations",
			 "--duplicates", "--local",    "--noconvert",
			 "--parsable2",	 delimiter,    format,
			 from,		 to,	       NULL };
	posix_spawn_file_actions_t actions;
	cop_vec_t variables = { 0 };
	int rc;

	_make_environment(&variables);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
	rc = posix_spawnp(pid, argv[0], &actions, NULL, argv,
			  (char **) variables.items);
	posix_spawn_file_actions_destroy(&actions);
	cop_vec_free(&variables, NULL);
	free(format);
	free(from);
	free(to);
	return rc;
}

/* RET the start of what sacct wrote to that file, as one new line of text */
static char *_read_complaint(int fd)
{
	char text[512] = "";

	if (pread(fd, text, sizeof(text) - 1, 0) < 0)
		return cop_strdup(strerror(errno));
	for (char *at = cop_text_trim(text); (at = strchr(at, '\n'));)
		*at = ' ';
	return cop_printable(text);
}

/*
 * IN was_read - false if sacct's output was refused, which may give it SIGPIPE
 * RET why sacct failed as a new string, or NULL if it did not
 */
static char *_describe_failure(int status, const char *complaint, bool was_read)
{
	if (WIFSIGNALED(status) && (was_read || WTERMSIG(status) != SIGPIPE))
		return cop_format("sacct was killed: %s",
				  strsignal(WTERMSIG(status)));
	if (WIFEXITED(status) && WEXITSTATUS(status))
		return cop_format("sacct failed with status %d%s%s",
				  WEXITSTATUS(status), *complaint ? ": " : "",
				  complaint);
	return NULL;
}

/* Under PrivateData=jobs, sacct leaves out other users' jobs without a word. */
static bool _may_be_private(const cop_history_t *history)
{
	const cop_past_job_t *first;

	if (!geteuid() || !history->jobs.count)
		return false;
	first = history->jobs.items[0];
	COP_EACH (const cop_past_job_t, job, &history->jobs)
		if (job->user != first->user)
			return false;
	return true;
}

static void _add_notes(cop_history_t *history, const char *complaint)
{
	if (*complaint)
		cop_vec_add(&history->notes,
			    cop_format("sacct said: %s", complaint));
	if (_may_be_private(history))
		cop_vec_add(
			&history->notes,
			cop_strdup(
				"sacct gave the jobs of one user only; PrivateData may hide the others."));
}

/* Closes out. */
static cop_history_t *_collect(pid_t pid, int out, int err, char **error)
{
	FILE *stream = fdopen(out, "r");
	char *refusal = NULL, *complaint;
	cop_history_t *history = cop_history_read(stream, NULL, &refusal);
	int status = 0;

	fclose(stream);
	waitpid(pid, &status, 0);
	complaint = _read_complaint(err);
	if ((*error = _describe_failure(status, complaint, history))) {
		cop_history_destroy(history);
		history = NULL;
	} else if (history) {
		_add_notes(history, complaint);
	} else {
		*error = cop_format("cannot read sacct's output: %s%s%s",
				    refusal, *complaint ? "; " : "", complaint);
	}
	free(complaint);
	free(refusal);
	return history;
}

extern cop_history_t *cop_history_ask_sacct(time_t start, time_t end,
					    bool submit_lines, char **error)
{
	int err = memfd_create("sacct", MFD_CLOEXEC), out[2], rc;
	cop_history_t *history = NULL;
	pid_t pid;

	/* If it were ignored, sacct's exit status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	if (err < 0 || pipe2(out, O_CLOEXEC) < 0) {
		rc = errno;
	} else {
		rc = _spawn(start, end, submit_lines, out[1], err, &pid);
		close(out[1]);
		if (rc)
			close(out[0]);
		else
			history = _collect(pid, out[0], err, error);
	}
	if (rc)
		*error = cop_format("cannot run sacct: %s", strerror(rc));
	if (err >= 0)
		close(err);
	return history;
}
