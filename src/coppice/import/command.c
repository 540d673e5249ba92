/* command.c - coppice import: read the files, print the policy */
#include "src/coppice/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/coppice/import/ask.h"

static const cop_importer_t *const importers[] = { &cop_slurm_importer,
						   &cop_pbs_importer,
						   &cop_yarn_importer };

/* Add the file to files, and subtract its size from *room. */
static void _read_file(cop_import_t *import, const char *path, size_t *room,
		       cop_vec_t *files)
{
	cop_import_file_t *file = cop_import_alloc(import, sizeof(*file));
	cop_origin_t origin = { .file = cop_command_input_name(path) };

	file->name = origin.file;
	file->text = cop_command_read(path, *room, &file->size);
	if (file->text) {
		*room -= file->size;
		cop_vec_add(files, file);
	} else if (errno == EFBIG) {
		cop_import_error(import, origin,
				 "the files may hold %d MiB in all",
				 COP_IMPORT_MAX_BYTES >> 20);
	} else {
		cop_import_error(import, origin, "cannot read: %s",
				 strerror(errno));
	}
}

static int _import(const cop_importer_t *importer, char **paths)
{
	size_t room = COP_IMPORT_MAX_BYTES;
	cop_import_t import = { 0 };
	cop_vec_t files = { 0 };
	char *policy = NULL;
	int status = COP_EXIT_FAULT;

	if (!*paths)
		cop_import_ask_cluster(&import, &files);
	for (; *paths; paths++)
		_read_file(&import, *paths, &room, &files);
	if (!import.errors.count)
		policy = cop_import_run(&import, importer, &files);
	COP_EACH (char, error, &import.errors)
		fprintf(stderr, "%s\n", error);
	if (policy) {
		COP_EACH (char, warning, &import.warnings)
			fprintf(stderr, "warning: %s\n", warning);
		fputs(policy, stdout);
		status = COP_EXIT_OK;
	}
	COP_EACH (cop_import_file_t, file, &files)
		free((char *) file->text);
	cop_vec_free(&files, NULL);
	cop_import_free(&import);
	free(policy);
	return status;
}

static int _run(int argc, char **argv)
{
	static const struct option none[] = { { 0 } };
	const cop_command_t *self = &cop_import_command;
	int option = getopt_long(argc, argv, ":", none, NULL);

	if (option != -1)
		return cop_command_bad_option(self, option, argv);
	for (size_t i = 0; optind < argc && i < COP_COUNT(importers); i++) {
		if (strcmp(argv[optind], importers[i]->name) != 0)
			continue;
		if (optind + 1 == argc && importers[i] != &cop_slurm_importer)
			return cop_command_misused(self, "no file given");
		return _import(importers[i], argv + optind + 1);
	}
	return cop_command_misused(
		self, "expected slurm, pbs or yarn, and then files");
}

const cop_command_t cop_import_command = {
	.name = "import",
	.arguments = "slurm|pbs|yarn [FILE...]",
	.summary =
		"write a coppice.conf from the settings of Slurm, PBS or YARN",
	.help = "Prints a coppice.conf in Mode=Report. What is carried over only roughly, or\n"
		"not at all, is listed at its top and on standard error. FILE may be - for\n"
		"standard input.\n"
		"\n"
		"  slurm slurm.conf, sacctmgr dump and sacctmgr -P show qos; with no FILE, the\n"
		"        running cluster is asked\n"
		"  pbs   qmgr commands or listings, qstat -Qf and -Bf, sched_config, holidays\n"
		"        and dedicated_time, of OpenPBS, PBS Pro or Torque\n"
		"  yarn  capacity-scheduler.xml, and yarn-site.xml for preemption\n"
		"\n"
		"Examples:\n"
		"  coppice import slurm >coppice.conf\n"
		"  qmgr -c 'print server' | coppice import pbs - sched_config >coppice.conf\n"
		"  coppice import yarn capacity-scheduler.xml yarn-site.xml >coppice.conf\n",
	.run = _run,
};
