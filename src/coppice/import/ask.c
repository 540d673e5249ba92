/* ask.c - get the settings of the running Slurm cluster from its commands */
#include "src/coppice/import/ask.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/coppice/command.h"

#define MAX_ANSWER (64 << 20)

/* Its standard error is ours. RET 0, or the number of an error */
static int _spawn(char *const *argv, int out, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	int rc;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
	rc = posix_spawnp(pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return rc;
}

/* Sets the file's text to what the command prints. RET why not, or NULL */
static const char *_capture(char *const *argv, cop_import_file_t *file)
{
	int ends[2], rc, status = 0;
	pid_t pid = 0;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return strerror(errno);
	rc = _spawn(argv, ends[1], &pid);
	close(ends[1]);
	if (!rc &&
	    !(file->text = cop_text_read(ends[0], MAX_ANSWER, &file->size)))
		rc = errno;
	close(ends[0]);
	if (pid > 0)
		waitpid(pid, &status, 0);
	if (rc)
		return strerror(rc);
	return status ? "it failed" : NULL;
}

/* RET what the command prints, or NULL after any error */
static const char *_ask(cop_import_t *import, cop_vec_t *files,
			const char *name, char *const *argv)
{
	cop_import_file_t *file = cop_import_alloc(import, sizeof(*file));
	const char *cause;

	if (import->errors.count)
		return NULL;
	file->name = name;
	file->is_answer = true;
	cop_vec_add(files, file);
	if (!(cause = _capture(argv, file)))
		return file->text;
	cop_import_error(import, (cop_origin_t){ 0 },
			 "cannot run %s: %s; name the files instead", name,
			 cause);
	return NULL;
}

/* RET the value of a key in "scontrol show config", or "" */
static const char *_find_value(cop_import_t *import, const char *config,
			       const char *key)
{
	const char *at = strstr(config, cop_import_text(import, "\n%s ", key));

	if (!at)
		return "";
	at += strlen(key) + 1;
	at += strspn(at, " =");
	return cop_import_text(import, "%.*s", (int) strcspn(at, "\n"), at);
}

/* Under PrivateData, Slurm's commands leave things out without a word. */
static void _check_privacy(cop_import_t *import, const char *config)
{
	cop_setting_t setting = {
		.name = "PrivateData",
		.value = _find_value(import, config, "PrivateData"),
	};
	const char *user = _find_value(import, config, "SlurmUser");
	const char *uid = strchr(user, '(');

	if (!geteuid() || (uid && strtoul(uid + 1, NULL, 10) == geteuid()))
		return;
	if (strstr(setting.value, "partitions"))
		cop_import_bad(import, &setting,
			       "partitions may be hidden; run this as root");
	else if (strstr(setting.value, "users") ||
		 strstr(setting.value, "accounts"))
		cop_import_bad(import, &setting,
			       "associations may be hidden; run this as root");
}

static void _ask_accounting(cop_import_t *import, cop_vec_t *files,
			    const char *cluster)
{
	char *only = cop_import_text(import, "cluster=%s", cluster);
	char format[] = "format=Account,ParentName,User,Share,QOS,DefaultQOS,"
			"GrpTRES,GrpJobs,GrpSubmit,GrpTRESMins,MaxTRES,MaxJobs,"
			"MaxSubmit,MaxWall";

	_ask(import, files, "sacctmgr show qos",
	     (char *[]){ "sacctmgr", "--parsable2", "show", "qos", NULL });
	_ask(import, files, "sacctmgr show associations",
	     (char *[]){ "sacctmgr", "--parsable2", "show", "associations",
			 only, format, NULL });
}

extern void cop_import_ask_cluster(cop_import_t *import, cop_vec_t *files)
{
	const char *config;

	/* Without a slurm.conf, scontrol would search the network for one. */
	if (access(cop_command_slurm_conf(), R_OK) < 0) {
		cop_import_error(
			import,
			(cop_origin_t){ .file = cop_command_slurm_conf() },
			"cannot read: %s; set SLURM_CONF, or name the files",
			strerror(errno));
		return;
	}
	/* If it were ignored, the commands' exit status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	config = _ask(import, files, "scontrol show config",
		      (char *[]){ "scontrol", "show", "config", NULL });
	if (!config)
		return;
	_check_privacy(import, config);
	_ask(import, files, "scontrol show partitions",
	     (char *[]){ "scontrol", "--all", "--local", "--oneliner", "show",
			 "partitions", NULL });
	if (strstr(_find_value(import, config, "AccountingStorageType"),
		   "slurmdbd"))
		_ask_accounting(import, files,
				_find_value(import, config, "ClusterName"));
}
