/*
 * slurm_sacctmgr.c - read what sacctmgr prints: a dump, or a table with -P
 *
 * Each QOS and association becomes a line of the reader. An association's line
 * is of an "account", or of a "user" with the key Account.
 */
#include "src/coppice/import/slurm.h"

#include <stdlib.h>
#include <string.h>

#define MAX_COLUMNS 128

/* Other names of a key, as a table's heading or in a dump */
static const struct {
	const char *written, *key;
} synonyms[] = {
	{ "Share", "Fairshare" },     { "Shares", "Fairshare" },
	{ "Par Name", "ParentName" }, { "Def QOS", "DefaultQOS" },
	{ "QosLevel", "QOS" },
};

static void _add_pair(cop_slurm_t *slurm, cop_site_line_t *line,
		      const char *key, const char *value)
{
	for (size_t i = 0; i < COP_COUNT(synonyms); i++)
		if (!strcasecmp(key, synonyms[i].written))
			key = synonyms[i].key;
	if (*value)
		cop_site_add_pair(
			&slurm->reader, line,
			(cop_site_pair_t){ key, value, line->head.place });
}

/* Slurm keeps all these names in lower case. */
static cop_site_line_t *_add_line(cop_slurm_t *slurm, const char *type,
				  char *name, cop_site_place_t place)
{
	bool is_qos = !strcmp(type, "QOS");
	cop_site_line_t *line = cop_site_add_line(
		&slurm->reader,
		(cop_site_pair_t){ type, cop_text_lower(name), place });

	if (!*name)
		cop_site_fail(&slurm->reader, place, "the %s has no name",
			      type);
	cop_vec_add(is_qos ? &slurm->qos : &slurm->associations, line);
	return line;
}

/* The colon of GrpTRES=gres/gpu:a100=2 has no quotes around it. */
static bool _ends_in_gres(const char *field, const char *end)
{
	const char *at = end;

	while (at > field && !strchr(",=:", at[-1]))
		at--;
	return at > field && end - at > 5 && !strncasecmp(at, "gres/", 5);
}

/*
 * Cuts the next field off a line of a dump, and takes its quotes away.
 * RET NULL if a quote is not closed
 */
static char *_cut_field(char **rest)
{
	char *field = *rest, *to = field, *at, quote = '\0';

	for (at = field; *at; at++) {
		if (!quote && *at == ':' && !_ends_in_gres(field, to))
			break;
		if (quote && *at == quote && strchr(":" COP_BLANKS, at[1]))
			quote = '\0';
		else if (!quote && (*at == '\'' || *at == '"'))
			quote = *at;
		else
			*to++ = *at;
	}
	*rest = *at ? at + 1 : NULL;
	*to = '\0';
	return quote ? NULL : cop_text_trim(field);
}

typedef struct {
	cop_slurm_t *slurm;
	cop_site_place_t place;
	const char *cluster, *parent;
} dump_t;

/* RET the line for the fields that follow the name; NULL if it takes none */
static cop_site_line_t *_start_entry(dump_t *dump, const char *type, char *name)
{
	cop_slurm_t *slurm = dump->slurm;
	cop_site_line_t *line;

	if (!strcasecmp(type, "QOS"))
		return _add_line(slurm, "QOS", name, dump->place);
	if (!strcasecmp(type, "Parent")) {
		dump->parent = cop_site_intern(slurm->reader.site, name);
		return NULL;
	}
	if (!strcasecmp(type, "Cluster")) {
		dump->cluster = cop_site_intern(slurm->reader.site, name);
		dump->parent = "root";
		line = _add_line(slurm, "account", (char[]){ "root" },
				 dump->place);
	} else if (!strcasecmp(type, "Account")) {
		line = _add_line(slurm, "account", name, dump->place);
		_add_pair(slurm, line, "ParentName", dump->parent);
	} else if (!strcasecmp(type, "User")) {
		line = _add_line(slurm, "user", name, dump->place);
		_add_pair(slurm, line, "Account", dump->parent);
	} else {
		cop_site_fail(
			&slurm->reader, dump->place,
			"expected Cluster, Parent, Account, User or QOS, not \"%.40s\"",
			type);
		return NULL;
	}
	_add_pair(slurm, line, "Cluster", dump->cluster);
	return line;
}

/* Account - 'chem':Description='chemistry':Fairshare=10 */
static void _read_entry(dump_t *dump, char *text)
{
	cop_site_reader_t *reader = &dump->slurm->reader;
	const char *type = cop_text_trim(strsep(&text, "-"));
	cop_site_line_t *line = NULL;

	if (!text)
		cop_site_fail(reader, dump->place,
			      "expected a line such as Account - 'name'");
	for (bool first = true; text && !reader->error; first = false) {
		char *value = _cut_field(&text), *key;

		if (!value) {
			cop_site_fail(reader, dump->place,
				      "a quote is not closed");
		} else if (first) {
			line = _start_entry(dump, type, value);
		} else if (line && (key = strsep(&value, "=")) && value) {
			_add_pair(dump->slurm, line, cop_text_trim(key),
				  cop_text_trim(value));
		}
	}
}

extern void cop_slurm_read_dump(cop_slurm_t *slurm, const cop_site_file_t *file)
{
	cop_lines_t lines = cop_lines_start(file->text, file->size);
	dump_t dump = { .slurm = slurm, .cluster = "", .parent = "root" };

	while (!slurm->reader.error && cop_lines_next(&lines)) {
		char *copy = cop_format("%.*s", (int) lines.length, lines.text);
		char *text = cop_text_trim(copy);

		dump.place = cop_site_place(file, lines.number);
		if (*text && *text != '#')
			_read_entry(&dump, text);
		free(copy);
	}
}

typedef struct {
	char *cells[MAX_COLUMNS];
	size_t count;
} row_t;

/* The row points into text. With -p, each line ends in an empty cell. */
static row_t _split_row(char *text)
{
	row_t row = { 0 };

	while (text && row.count < MAX_COLUMNS)
		row.cells[row.count++] = cop_text_trim(strsep(&text, "|"));
	return row;
}

/* RET the row's cell under that heading, or NULL if there is no such column */
static char *_cell(const row_t *head, const row_t *row, const char *heading)
{
	for (size_t i = 0; i < head->count; i++)
		if (!strcasecmp(head->cells[i], heading))
			return row->cells[i];
	return NULL;
}

static bool _has_columns(const row_t *head, const char *a, const char *b)
{
	return _cell(head, head, a) && _cell(head, head, b);
}

static bool _is_of_qos(const row_t *head)
{
	return _has_columns(head, "Name", "Preempt");
}

static void _check_head(cop_slurm_t *slurm, const row_t *head,
			cop_site_place_t place)
{
	if (_is_of_qos(head) ? _has_columns(head, "PreemptMode", "GraceTime") :
			       _has_columns(head, "Account", "User") &&
				       (_cell(head, head, "ParentName") ||
					_cell(head, head, "Par Name")))
		return;
	cop_site_fail(
		&slurm->reader, place,
		"expected the headings of \"sacctmgr -P show qos\", with Name, Preempt, PreemptMode and GraceTime; or of associations, with Account, User and ParentName");
}

static void _read_row(cop_slurm_t *slurm, const row_t *head, const row_t *row,
		      cop_site_place_t place)
{
	cop_site_line_t *line;

	if (row->count != head->count) {
		cop_site_fail(&slurm->reader, place,
			      "there are %zu values for %zu headings",
			      row->count, head->count);
		return;
	}
	if (_is_of_qos(head))
		line = _add_line(slurm, "QOS", _cell(head, row, "Name"), place);
	else if (*_cell(head, row, "User"))
		line = _add_line(slurm, "user", _cell(head, row, "User"),
				 place);
	else
		line = _add_line(slurm, "account", _cell(head, row, "Account"),
				 place);
	for (size_t i = 0; i < head->count; i++)
		_add_pair(slurm, line, head->cells[i], row->cells[i]);
}

extern void cop_slurm_read_table(cop_slurm_t *slurm,
				 const cop_site_file_t *file)
{
	cop_lines_t lines = cop_lines_start(file->text, file->size);
	row_t head = { 0 };

	while (!slurm->reader.error && cop_lines_next(&lines)) {
		cop_site_place_t place = cop_site_place(file, lines.number);
		char *text = cop_text_trim(cop_import_text(
			slurm->import, "%.*s", (int) lines.length, lines.text));
		row_t row;

		if (!*text || *text == '#')
			continue;
		row = _split_row(text);
		if (head.count) {
			_read_row(slurm, &head, &row, place);
		} else {
			head = row;
			_check_head(slurm, &head, place);
		}
	}
}
