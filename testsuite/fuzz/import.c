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

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *name = getenv("FUZZ_IMPORTER");
	bool yarn = name && !strcmp(name, cop_yarn_importer.name);
	cop_import_file_t file = { "f", (const char *) data, size };
	cop_import_t import = { 0 };
	cop_vec_t files = { 0 };
	char *policy;

	cop_vec_add(&files, &file);
	policy = cop_import_run(
		&import, yarn ? &cop_yarn_importer : &cop_pbs_importer, &files);
	if (!policy == !import.errors.count)
		abort();
	_check_messages(&import.errors);
	_check_messages(&import.warnings);
	free(policy);
	cop_import_free(&import);
	cop_vec_free(&files, NULL);
	return 0;
}
