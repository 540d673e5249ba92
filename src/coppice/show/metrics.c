/* metrics.c - coppice metrics: the status, for Prometheus */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/common/util/memory.h"
#include "src/coppice/command.h"
#include "src/coppice/show/ask.h"
#include "src/coppice/show/print.h"
#include "src/coppice/show/prometheus.h"

/* Closes fd. RET 0, or -1 with errno set */
static int _write_fd(json_object *status, int fd)
{
	mode_t mask = umask(0);
	FILE *out;
	bool failed;

	umask(mask);
	if (fchmod(fd, DEFFILEMODE & ~mask) < 0 || !(out = fdopen(fd, "w"))) {
		close(fd);
		return -1;
	}
	cop_prometheus_write(status, out);
	failed = ferror(out);
	return fclose(out) == EOF || failed ? -1 : 0;
}

/* A collector must never find half a file. */
static int _replace_file(json_object *status, const char *path)
{
	char *temporary = cop_format("%s.XXXXXX", path);
	int fd = mkstemp(temporary), result = COP_EXIT_OK;

	if (fd < 0 || _write_fd(status, fd) < 0 ||
	    rename(temporary, path) < 0) {
		cop_complain("cannot write %s: %s", path, strerror(errno));
		if (fd >= 0)
			unlink(temporary);
		result = COP_EXIT_FAULT;
	}
	free(temporary);
	return result;
}

static int _export(const char *path)
{
	json_object *status;
	struct stat existing;
	int result = COP_EXIT_OK;

	if (path && !lstat(path, &existing) && !S_ISREG(existing.st_mode)) {
		cop_complain("%s is not a plain file, so it is not replaced",
			     path);
		return COP_EXIT_FAULT;
	}
	if (!(status = cop_ask((const char *[]){ "status", NULL })))
		return COP_EXIT_FAULT;
	if (cop_json_get_bool(status, "partial"))
		cop_complain(
			"warning: PrivateData hides other users' use; run this as an operator");
	if (path)
		result = _replace_file(status, path);
	else
		cop_prometheus_write(status, stdout);
	json_object_put(status);
	return result;
}

static int _run(int argc, char **argv)
{
	static const struct option known[] = {
		{ "output", required_argument, NULL, 'o' },
		{ 0 },
	};
	const cop_command_t *self = &cop_metrics_command;
	const char *path = NULL;
	int option;

	while ((option = getopt_long(argc, argv, ":o:", known, NULL)) != -1) {
		if (option != 'o')
			return cop_command_bad_option(self, option, argv);
		path = optarg;
	}
	if (optind < argc)
		return cop_command_misused(self,
					   "unexpected %s; name a file with -o",
					   argv[optind]);
	return _export(path);
}

const cop_command_t cop_metrics_command = {
	.name = "metrics",
	.arguments = "[-o FILE]",
	.summary = "print the queues' figures for Prometheus",
	.help = "Prints each queue's guarantee, ceiling, use, demand, waiting jobs and\n"
		"preemptions, and the plugins' own time, in Prometheus's text form.\n"
		"\n"
		"  -o, --output FILE  replace FILE in one step; on failure it is left alone\n"
		"\n"
		"Examples:\n"
		"  coppice metrics | grep coppice_queue_borrowed\n"
		"  coppice metrics -o /var/lib/prometheus/node-exporter/coppice.prom\n",
	.run = _run,
};
