/* command.c - what the sub-commands share */
#include "src/coppice/command.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "coppice_config.h"
#include "src/common/conf/conf.h"
#include "src/common/util/text.h"

/* libslurm has this, and no installed header declares it. RET 0 for a fault */
extern time_t slurm_parse_time(const char *text, int past);

extern int cop_command_misused(const cop_command_t *command, const char *format,
			       ...)
{
	const char *blank = command ? " " : "";
	const char *name = command ? command->name : "";
	char message[512], *text;
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	text = cop_printable(message);
	fprintf(stderr, "coppice%s%s: %s\nTry 'coppice%s%s --help'.\n", blank,
		name, text, blank, name);
	free(text);
	return COP_EXIT_USAGE;
}

extern int cop_command_bad_option(const cop_command_t *command, int option,
				  char **argv)
{
	const char *word = argv[optind - 1];

	if (option == ':')
		return cop_command_misused(command, "%s needs a value", word);
	if (optopt && strncmp(word, "--", 2) != 0)
		return cop_command_misused(command, "unknown option -%c",
					   optopt);
	return cop_command_misused(command, "unknown option %s", word);
}

extern bool cop_command_parse_date(const char *text, time_t *when)
{
	bool is_month = !fnmatch("[12][0-9][0-9][0-9]-[01][0-9]", text, 0);
	char *date = cop_format("%s%s", text, is_month ? "-01" : "");

	*when = cop_text_is_printable(date) ? slurm_parse_time(date, 1) : 0;
	free(date);
	return *when > 0;
}

extern const char *cop_command_slurm_conf(void)
{
	const char *path = getenv("SLURM_CONF");

	return (path && *path) ? path : COPPICE_SLURM_CONF_DIR "/slurm.conf";
}

extern char *cop_command_conf_path(void)
{
	const char *slurm_conf = cop_command_slurm_conf();
	const char *slash = strrchr(slurm_conf, '/');

	return cop_format("%.*scoppice.conf",
			  slash ? (int) (slash + 1 - slurm_conf) : 0,
			  slurm_conf);
}

extern cop_policy_t *cop_command_load_policy(const char *path,
					     cop_vec_t *errors)
{
	char *default_path = cop_command_conf_path();
	bool is_default = !strcmp(path, default_path);

	free(default_path);
	return is_default ? cop_conf_load(path, errors, NULL) :
			    cop_conf_load_stream(path, errors);
}

extern const char *cop_command_input_name(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard input";
}

extern char *cop_command_read(const char *path, size_t max, size_t *size)
{
	char *text;
	int fd;

	if (!strcmp(path, "-"))
		return cop_text_read(STDIN_FILENO, max, size);
	if ((fd = open(path, O_RDONLY | O_CLOEXEC)) < 0)
		return NULL;
	text = cop_text_read(fd, max, size);
	close(fd);
	return text;
}
