/* render.c - write an imported policy, and prove that it loads */
#include "src/coppice/import/import.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/conf.h"

#define WIDTH 78
#define FOLD "\\\n    "
#define NAME "policy"

static const char preamble[] =
	"#\n"
	"# Mode=Report changes no job's fate. Watch \"coppice status\", then go on to\n"
	"# Mode=Limit and Mode=Reclaim. A job names a queue with --comment=queue=NAME.\n"
	"#\n"
	"# slurm.conf needs the slurm-coppice folder first in PluginDir, and:\n"
	"#   JobSubmitPlugins=coppice\n"
	"#   BurstBufferType=burst_buffer/coppice\n"
	"#   PreemptType=preempt/coppice\n"
	"#   PreemptMode=REQUEUE\n";

typedef struct {
	FILE *out;
	size_t column;
	cop_vec_t sources; /* cop_import_line_t, for each written line */
	const cop_import_line_t *source;
} output_t;

static void _put(output_t *output, const char *text, size_t length)
{
	fwrite(text, 1, length, output->out);
	for (size_t i = 0; i < length; i++) {
		output->column = text[i] == '\n' ? 0 : output->column + 1;
		if (text[i] == '\n')
			cop_vec_add(&output->sources, output->source);
	}
}

static void _puts(output_t *output, const char *text)
{
	_put(output, text, strlen(text));
}

/* Write each note as a comment, folded at blanks. */
static void _put_notes(output_t *output, const char *heading,
		       const cop_vec_t *notes)
{
	if (notes->count)
		_puts(output, heading);
	COP_EACH (const char, note, notes) {
		_puts(output, "#   ");
		for (const char *text = note; *text;) {
			size_t length = strcspn(text + 1, " ") + 1;

			if (*text == ' ' && output->column + length > WIDTH)
				_puts(output, "\n#      ");
			_put(output, text, length);
			text += length;
		}
		_puts(output, "\n");
	}
}

/* Folds before the word, and in a long list after commas. */
static void _put_word(output_t *output, const char *word)
{
	_puts(output, " ");
	if (output->column + strlen(word) >= WIDTH &&
	    output->column > strlen(FOLD))
		_puts(output, FOLD);
	while (*word) {
		size_t length = strcspn(word, ",");

		length += word[length] == ',';
		_put(output, word, length);
		word += length;
		if (*word && output->column + strcspn(word, ",") >= WIDTH)
			_puts(output, FOLD);
	}
}

static void _put_all(output_t *output, const cop_import_t *import,
		     const char *title)
{
	_puts(output, "# coppice.conf, imported from ");
	_puts(output, title);
	_puts(output, "\n");
	_puts(output, preamble);
	_put_notes(output, "", &import->slurm);
	_put_notes(output, "#\n# Stays Slurm's, and holds as today:\n",
		   &import->kept);
	_put_notes(output, "#\n# Carried over only roughly:\n", &import->rough);
	_put_notes(output, "#\n# Not carried over:\n", &import->dropped);
	_puts(output, "\nMode=Report\n");
	COP_EACH (cop_import_line_t, line, &import->lines) {
		output->source = line;
		_puts(output, line->words.items[0]);
		for (size_t i = 1; i < line->words.count; i++)
			_put_word(output, line->words.items[i]);
		_puts(output, "\n");
	}
}

/* Report an error in the generated policy at the input line that caused it. */
static void _blame(cop_import_t *import, const output_t *output,
		   const char *error)
{
	char *message;
	size_t number = strtoul(error + strlen(NAME ":"), &message, 10);
	cop_origin_t origin = { 0 };

	if (number && number <= output->sources.count)
		origin = ((cop_import_line_t *)
				  output->sources.items[number - 1])
				 ->origin;
	cop_import_error(import, origin, "this gives no valid policy: %s",
			 message + strspn(message, ": "));
}

extern char *cop_import_render(cop_import_t *import, const char *title)
{
	static const cop_import_line_t top;
	output_t output = { .source = &top };
	cop_vec_t errors = { 0 };
	char *text = NULL;
	size_t size;

	output.out = open_memstream(&text, &size);
	if (!output.out)
		abort();
	_put_all(&output, import, title);
	if (fclose(output.out) == EOF)
		abort();
	cop_policy_destroy(cop_conf_parse(NAME, text, &errors));
	COP_EACH (char, error, &errors)
		_blame(import, &output, error);
	if (errors.count) {
		free(text);
		text = NULL;
	}
	cop_vec_free(&errors, free);
	cop_vec_free(&output.sources, NULL);
	return text;
}
