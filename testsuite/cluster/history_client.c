/*
 * history_client.c - print a history as the command reads it
 *
 * Usage: history_client [FILE]. Without a file it asks sacct for the last hour.
 */
#include <stdlib.h>

#include "testsuite/unit/history_print.h"

int main(int argc, char **argv)
{
	cop_history_t *history;
	char *error = NULL;

	if (argc > 1 && !freopen(argv[1], "r", stdin)) {
		perror(argv[1]);
		return EXIT_FAILURE;
	}
	if (argc > 1)
		history = cop_history_read(stdin, NULL, &error);
	else
		history = cop_history_ask_sacct(time(NULL) - 3600,
						time(NULL) + 60, true, &error);
	if (!history) {
		fprintf(stderr, "%s\n", error);
		free(error);
		return EXIT_FAILURE;
	}
	history_print(stdout, history, 0);
	cop_history_destroy(history);
	return EXIT_SUCCESS;
}
