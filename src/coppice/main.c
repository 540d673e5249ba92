/* main.c - the coppice command: find the sub-command, and run it */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "coppice_config.h"
#include "src/common/util/text.h"
#include "src/coppice/command.h"

static const cop_command_t *const commands[] = {
	&cop_status_command,  &cop_why_command,	   &cop_report_command,
	&cop_metrics_command, &cop_check_command,  &cop_plan_command,
	&cop_replay_command,  &cop_import_command, &cop_reroute_command,
};

static const char examples[] =
	"Examples:\n"
	"  coppice status               who has what, and who waits\n"
	"  coppice why 1234             what would let job 1234 start\n"
	"  coppice report               what each queue used and lent this month\n"
	"  coppice check -f new.conf    find the mistakes in a policy\n"
	"  coppice status --json | coppice plan -f new.conf -\n"
	"                               what that policy would change\n";

static int _help(void)
{
	printf("Usage: coppice COMMAND [OPTION...]\n\n"
	       "Queues with guaranteed shares for Slurm.\n\nCommands:\n");
	for (size_t i = 0; i < COP_COUNT(commands); i++)
		printf("  %-9s %s\n", commands[i]->name, commands[i]->summary);
	printf("\n%s\n"
	       "'coppice COMMAND --help' tells more; 'coppice --version' names the release.\n"
	       "Exit status: 0, 1 for a fault in the input or the cluster, 2 for wrong usage.\n",
	       examples);
	return COP_EXIT_OK;
}

static bool _is_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h");
}

static int _run(const cop_command_t *command, int argc, char **argv)
{
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
		if (!_is_help(argv[i]))
			continue;
		printf("Usage: coppice %s %s\n\n%s", command->name,
		       command->arguments, command->help);
		return COP_EXIT_OK;
	}
	return command->run(argc, argv);
}

static int _dispatch(int argc, char **argv)
{
	cop_guess_t guess = { .word = argv[0] };

	if (_is_help(argv[0]) || !strcmp(argv[0], "help"))
		return _help();
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V")) {
		printf("coppice %s (for Slurm %s)\n", COPPICE_VERSION,
		       COPPICE_SLURM_VERSION);
		return COP_EXIT_OK;
	}
	for (size_t i = 0; i < COP_COUNT(commands); i++) {
		if (!strcmp(argv[0], commands[i]->name))
			return _run(commands[i], argc, argv);
		cop_guess_try(&guess, commands[i]->name);
	}
	if (guess.best)
		return cop_command_misused(
			NULL, "unknown command %s; did you mean %s?", argv[0],
			guess.best);
	return cop_command_misused(NULL, "unknown %s %s",
				   *argv[0] == '-' ? "option" : "command",
				   argv[0]);
}

int main(int argc, char **argv)
{
	int status = argc < 2 ? cop_command_misused(NULL, "no command given") :
				_dispatch(argc - 1, argv + 1);

	if (fflush(stdout) == EOF || ferror(stdout)) {
		fprintf(stderr, "coppice: cannot write: %s\n", strerror(errno));
		return COP_EXIT_FAULT;
	}
	return status;
}
