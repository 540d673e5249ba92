/* import.c - libFuzzer target: the importer that FUZZ_IMPORTER names */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "src/coppice/import/import.h"

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void _check_messages(const cop_vec_t *messages)
{
	COP_EACH (char, message, messages)
		if (!cop_text_is_printable(message))
			abort();
}

static const cop_importer_t *_find_importer(void)
{
	const char *name = getenv("FUZZ_IMPORTER");

	if (name && !strcmp(name, cop_slurm_importer.name))
		return &cop_slurm_importer;
	if (name && !strcmp(name, cop_yarn_importer.name))
		return &cop_yarn_importer;
	return &cop_pbs_importer;
}

/* Slurm's files differ in form, so a form feed starts the next one. */
static void _add_files(cop_import_t *import, const char *text, size_t size,
		       bool split, cop_vec_t *files)
{
	for (const char *end = text + size, *cut; text <= end; text = cut + 1) {
		cop_import_file_t *file =
			cop_import_alloc(import, sizeof(*file));

		if (!split || !(cut = memchr(text, '\f', end - text)))
			cut = end;
		*file = (cop_import_file_t){ .name = "nodes.conf",
					     .text = text,
					     .size = cut - text };
		cop_vec_add(files, file);
	}
}

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const cop_importer_t *importer = _find_importer();
	cop_import_t import = { .given_only = true };
	cop_vec_t files = { 0 };
	char *policy;

	_add_files(&import, (const char *) data, size,
		   importer == &cop_slurm_importer, &files);
	policy = cop_import_run(&import, importer, &files);
	if (!policy == !import.errors.count)
		abort();
	_check_messages(&import.errors);
	_check_messages(&import.warnings);
	free(policy);
	cop_import_free(&import);
	cop_vec_free(&files, NULL);
	return 0;
}
