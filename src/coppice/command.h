/* command.h - what the sub-commands share */
#ifndef COP_COMMAND_H
#define COP_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "src/common/policy/policy.h"
#include "src/common/util/error.h"

enum {
	COP_EXIT_OK,
	COP_EXIT_FAULT, /* in the input or the cluster */
	COP_EXIT_USAGE
};

typedef struct {
	const char *name;
	const char *arguments; /* for the usage line */
	const char *summary;
	const char *help; /* options and examples */
	/* argv[0] is the name; --help is handled already. RET a COP_EXIT_ */
	int (*run)(int argc, char **argv);
} cop_command_t;

extern const cop_command_t cop_status_command;
extern const cop_command_t cop_why_command;
extern const cop_command_t cop_reroute_command;
extern const cop_command_t cop_report_command;
extern const cop_command_t cop_metrics_command;
extern const cop_command_t cop_plan_command;
extern const cop_command_t cop_replay_command;
extern const cop_command_t cop_check_command;
extern const cop_command_t cop_import_command;

/* Prints a usage error, and how to get help. RET COP_EXIT_USAGE */
extern int cop_command_misused(const cop_command_t *command, const char *format,
			       ...) COP_PRINTF(2, 3);

/*
 * Reports the ':' or '?' that getopt_long() returned. Its option string must
 * start with ':'. RET COP_EXIT_USAGE
 */
extern int cop_command_bad_option(const cop_command_t *command, int option,
				  char **argv);

/*
 * Reads a local time as sacct's --start does, such as 2026-11-01, 11/01,
 * 2026-11-01T12:00 or now-7days; and a month, as 2026-11.
 * RET false if text is no date, of which libslurm may have told standard error
 */
extern bool cop_command_parse_date(const char *text, time_t *when);

/* RET a new string: coppice.conf, in the folder of slurm.conf */
extern char *cop_command_conf_path(void);

/*
 * As cop_conf_load(). path may be a pipe, unless it is the file that slurmctld
 * reads, because slurmctld would refuse a pipe.
 */
extern cop_policy_t *cop_command_load_policy(const char *path,
					     cop_vec_t *errors);

/* RET the path of slurm.conf, which may not exist */
extern const char *cop_command_slurm_conf(void);

/* As cop_text_read(), from a file or, for "-", from standard input */
extern char *cop_command_read(const char *path, size_t max, size_t *size);

/* RET path, or "standard input" for "-" */
extern const char *cop_command_input_name(const char *path);

#endif
