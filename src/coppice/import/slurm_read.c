/* slurm_read.c - tell the files apart, and read those that stand for slurm.conf
 */
#include "src/coppice/import/slurm.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
	FORM_EMPTY,
	FORM_CONF,
	FORM_CONFIG, /* scontrol show config */
	FORM_PARTITIONS, /* scontrol show partitions */
	FORM_DUMP,
	FORM_TABLE,
	FORM_COLUMNS /* of sacctmgr without -P, which cuts long values short */
} form_t;

/* RET the first line that is neither empty nor a comment, or "" */
static const char *_first_line(cop_slurm_t *slurm, const cop_site_file_t *file)
{
	cop_lines_t lines = cop_lines_start(file->text, file->size);

	while (cop_lines_next(&lines)) {
		size_t blanks = strspn(lines.text, " \t");

		if (blanks < lines.length && lines.text[blanks] != '#')
			return cop_import_text(slurm->import, "%.*s",
					       (int) (lines.length - blanks),
					       lines.text + blanks);
	}
	return "";
}

static bool _starts_dump(const char *line)
{
	size_t length = strspn(line, COP_LETTERS);

	return length && line[length + strspn(line + length, " \t")] == '-';
}

static form_t _find_form(cop_slurm_t *slurm, const cop_site_file_t *file)
{
	const char *line = _first_line(slurm, file);

	if (!*line)
		return FORM_EMPTY;
	if (strstr(line, "Configuration data as of") == line)
		return FORM_CONFIG;
	if (_starts_dump(line))
		return FORM_DUMP;
	if (line[strcspn(line, "|=#")] == '|')
		return FORM_TABLE;
	if (!strchr(line, '=') && strstr(file->text, "--- ---"))
		return FORM_COLUMNS;
	if (strstr(line, "PartitionName=") == line &&
	    strstr(file->text, " TotalNodes="))
		return FORM_PARTITIONS;
	return FORM_CONF;
}

/* Lines of "Key = value". Plugins may repeat a key in their own sections. */
static void _read_config(cop_slurm_t *slurm, const cop_site_file_t *file)
{
	cop_lines_t lines = cop_lines_start(file->text, file->size);
	cop_site_line_t *globals = &slurm->reader.globals;

	while (cop_lines_next(&lines)) {
		char *key = cop_format("%.*s", (int) lines.length, lines.text);
		char *value = strchr(key, '=');

		if (value) {
			cop_site_pair_t pair = { .place = cop_site_place(
							 file, lines.number) };

			*value = '\0';
			pair.key = cop_text_trim(key);
			pair.value = cop_text_trim(value + 1);
			if (strcmp(pair.value, "(null)") != 0 &&
			    !cop_site_find(globals, pair.key))
				cop_site_add_pair(&slurm->reader, globals,
						  pair);
		}
		free(key);
	}
}

static void _add_listed(cop_slurm_t *slurm, cop_site_line_t **line,
			cop_site_pair_t pair)
{
	if (!strcmp(pair.key, "PartitionName"))
		*line = cop_site_add_line(&slurm->reader, pair);
	else if (*line && strcmp(pair.value, "(null)") != 0)
		cop_site_add_pair(&slurm->reader, *line, pair);
}

static void _read_listing(cop_slurm_t *slurm, const cop_site_file_t *file)
{
	cop_lines_t lines = cop_lines_start(file->text, file->size);
	cop_site_line_t *line = NULL;

	while (cop_lines_next(&lines)) {
		char *text = cop_format("%.*s", (int) lines.length, lines.text);

		for (char *rest = text; rest;) {
			char *value = strsep(&rest, COP_BLANKS);
			cop_site_pair_t pair = { .place = cop_site_place(
							 file, lines.number) };

			pair.key = strsep(&value, "=");
			pair.value = value;
			if (value)
				_add_listed(slurm, &line, pair);
		}
		free(text);
	}
}

/* A listing of partitions has no NodeName lines, so each node gets one. */
static void _declare_nodes(cop_site_reader_t *reader)
{
	size_t line_count = reader->lines.count;
	cop_map_t seen = { 0 };

	for (size_t i = 0; i < line_count; i++) {
		const cop_site_line_t *line = reader->lines.items[i];
		cop_vec_t names = { 0 };

		cop_site_expand(reader, cop_site_find(line, "Nodes"), &names);
		COP_EACH (const char, name, &names) {
			if (cop_map_get_name(&seen, name) ||
			    seen.count > COP_SITE_MAX_NODES)
				continue;
			cop_map_set_name(&seen, name, line);
			cop_site_add_line(
				reader, (cop_site_pair_t){ "NodeName", name,
							   line->head.place });
		}
		cop_vec_free(&names, free);
	}
	cop_map_free(&seen, NULL);
}

/* RET the file's form, having read it unless it is part of slurm.conf */
static form_t _take_file(cop_slurm_t *slurm, const cop_import_file_t *given)
{
	cop_import_t *import = slurm->import;
	cop_site_file_t *file = cop_import_alloc(import, sizeof(*file));
	cop_setting_t whole = { .name = given->name };
	cop_site_place_t place = { given->name, 0 };
	form_t form;

	if (memchr(given->text, '\0', given->size)) {
		cop_site_fail(
			&slurm->reader, place,
			"it has a NUL byte, so it is no text, or is in UTF-16");
		return FORM_EMPTY;
	}
	file->path = given->name;
	file->size = given->size;
	file->is_answer = given->is_answer;
	file->text =
		cop_import_text(import, "%.*s", (int) given->size, given->text);
	switch (form = _find_form(slurm, file)) {
	case FORM_EMPTY:
		cop_import_drop(import, &whole, "it is empty");
		/* An Include may name it. */
		/* fall through */
	case FORM_CONF:
		cop_vec_add(&slurm->reader.given, file);
		break;
	case FORM_CONFIG:
		_read_config(slurm, file);
		break;
	case FORM_PARTITIONS:
		_read_listing(slurm, file);
		break;
	case FORM_DUMP:
		cop_slurm_read_dump(slurm, file);
		break;
	case FORM_TABLE:
		cop_slurm_read_table(slurm, file);
		break;
	case FORM_COLUMNS:
		cop_site_fail(
			&slurm->reader, place,
			"these columns may be cut short; run sacctmgr with -P");
		break;
	}
	return form;
}

static bool _has_include(const cop_site_file_t *file)
{
	cop_lines_t lines = cop_lines_start(file->text, file->size);

	while (cop_lines_next(&lines))
		if (!strncasecmp(lines.text + strspn(lines.text, " \t"),
				 "Include", strlen("Include")))
			return true;
	return false;
}

/* A file that is given and included too is read once, where it is included. */
static void _parse_conf(cop_site_reader_t *reader)
{
	COP_EACH (cop_site_file_t, file, &reader->given) {
		if (strcmp(basename(file->path), "slurm.conf") != 0)
			continue;
		reader->path = file->path;
		cop_site_parse_given(reader, file);
	}
	for (int pass = 0; pass < 2; pass++) {
		COP_EACH (cop_site_file_t, file, &reader->given) {
			if (file->parsed || (!pass && !_has_include(file)))
				continue;
			reader->path = file->path;
			cop_site_parse_given(reader, file);
		}
	}
}

static bool _has_line(const cop_site_reader_t *reader, const char *key)
{
	COP_EACH (const cop_site_line_t, line, &reader->lines)
		if (cop_site_is(line, key))
			return true;
	return false;
}

extern void cop_slurm_read(cop_slurm_t *slurm, const cop_vec_t *files)
{
	cop_site_reader_t *reader = &slurm->reader;
	unsigned forms = 0;

	reader->given_only = slurm->import->given_only;
	COP_EACH (const cop_import_file_t, file, files) {
		reader->path = file->name;
		forms |= 1U << _take_file(slurm, file);
	}
	_parse_conf(reader);
	if (reader->error)
		return;
	if (!_has_line(reader, "PartitionName")) {
		cop_import_error(
			slurm->import, (cop_origin_t){ 0 },
			"no file has a PartitionName line; give slurm.conf too");
		return;
	}
	if ((forms & (1U << FORM_PARTITIONS)) && !reader->globals.pairs.count) {
		cop_import_error(
			slurm->import, (cop_origin_t){ 0 },
			"a listing of partitions needs \"scontrol show config\" beside it");
		return;
	}
	if ((forms & (1U << FORM_PARTITIONS)) && !_has_line(reader, "NodeName"))
		_declare_nodes(reader);
	if (!reader->error && !_has_line(reader, "NodeName")) {
		cop_import_error(
			slurm->import, (cop_origin_t){ 0 },
			"no node is defined; if all are dynamic, import with no file while they are up");
		return;
	}
	cop_site_read_nodes(reader);
	if (!reader->error)
		cop_site_read_partitions(reader);
}
