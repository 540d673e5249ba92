/* print.c - text and tables for people, within the width of the terminal */
#include "src/coppice/show/print.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "src/common/util/text.h"

#define DEFAULT_WIDTH 80
#define MIN_WIDTH 30

COP_PRINTF(1, 0)
static char *_printable(const char *format, va_list args)
{
	char *text = cop_vformat(format, args);
	char *printable = cop_printable(text);

	free(text);
	return printable;
}

extern void cop_complain(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = _printable(format, args);
	va_end(args);
	fflush(stdout);
	fprintf(stderr, "coppice: %s\n", text);
	free(text);
}

/* RET the length of the words that fit in room; at least of the first word */
static size_t _fitting(const char *text, size_t room)
{
	size_t length = strcspn(text, " ");

	while (text[length]) {
		size_t longer = length + 1 + strcspn(text + length + 1, " ");

		if (longer > room)
			break;
		length = longer;
	}
	return length;
}

extern void cop_say(const char *label, const char *format, ...)
{
	int indent = strlen(label);
	va_list args;
	char *text;

	va_start(args, format);
	text = _printable(format, args);
	va_end(args);
	for (const char *rest = text; *rest; label = "") {
		size_t length = _fitting(rest, cop_screen_width() - indent);

		printf("%*s%.*s\n", indent, label, (int) length, rest);
		rest += length + strspn(rest + length, " ");
	}
	free(text);
}

extern int cop_screen_width(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0 || !size.ws_col)
		return DEFAULT_WIDTH;
	return COP_MAX(size.ws_col, MIN_WIDTH);
}

static bool _wants_colour(void)
{
	const char *refused = getenv("NO_COLOR"), *term = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(refused && *refused) && term &&
	       strcmp(term, "dumb") != 0;
}

extern struct libscols_table *cop_table_create(const cop_heading_t *headings)
{
	struct libscols_table *table = scols_new_table();

	if (!table)
		abort();
	/* To fit a terminal, libsmartcols would cut a cell in mid-word. */
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_colors(table, _wants_colour());
	for (; headings->title; headings++)
		if (!scols_table_new_column(table, headings->title, 0,
					    headings->flags))
			abort();
	return table;
}

extern struct libscols_line *cop_table_add(struct libscols_table *table,
					   const char *const *cells)
{
	struct libscols_line *line = scols_table_new_line(table, NULL);

	if (!line)
		abort();
	for (size_t i = 0; i < scols_table_get_ncols(table); i++)
		if (scols_line_set_data(line, i, cells[i]) < 0)
			abort();
	return line;
}

static int _column_width(struct libscols_table *table, size_t column)
{
	size_t widest = strlen(scols_cell_get_data(scols_column_get_header(
		scols_table_get_column(table, column))));
	struct libscols_iter *lines = scols_new_iter(SCOLS_ITER_FORWARD);
	struct libscols_line *line;

	while (!scols_table_next_line(table, lines, &line)) {
		const char *text =
			scols_cell_get_data(scols_line_get_cell(line, column));

		widest = COP_MAX(widest, text ? strlen(text) : 0);
	}
	scols_free_iter(lines);
	return widest;
}

extern int cop_table_width(struct libscols_table *table)
{
	int width = 0;

	for (size_t column = 0; column < scols_table_get_ncols(table); column++)
		if (!scols_column_is_hidden(
			    scols_table_get_column(table, column)))
			width += _column_width(table, column) + (column > 0);
	return width;
}

/* RET the width that the other columns leave of the screen */
static size_t _room_for(struct libscols_table *table, size_t column)
{
	int room = cop_screen_width() - cop_table_width(table) +
		   _column_width(table, column);

	return COP_MAX(room, 0);
}

/* Turn blanks into line feeds, so that each cell fits the room that is left. */
static void _wrap_column(struct libscols_table *table, size_t column)
{
	struct libscols_column *heading = scols_table_get_column(table, column);
	size_t room = _room_for(table, column);
	struct libscols_iter *lines = scols_new_iter(SCOLS_ITER_FORWARD);
	struct libscols_line *line;

	while (!scols_table_next_line(table, lines, &line)) {
		struct libscols_cell *cell = scols_line_get_cell(line, column);
		char *text = cop_strdup(scols_cell_get_data(cell)),
		     *rest = text;

		while (*(rest += _fitting(rest, room)))
			*rest++ = '\n';
		scols_cell_refer_data(cell, text);
	}
	scols_free_iter(lines);
	scols_column_set_safechars(heading, "\n");
	scols_column_set_wrapfunc(heading, scols_wrapnl_chunksize,
				  scols_wrapnl_nextchunk, NULL);
}

extern void cop_table_finish(struct libscols_table *table)
{
	for (size_t column = 0; column < scols_table_get_ncols(table); column++)
		if (scols_column_is_wrap(scols_table_get_column(table, column)))
			_wrap_column(table, column);
	if (!scols_table_is_empty(table))
		scols_print_table(table);
	scols_unref_table(table);
}

/* Blank the names that are too wide. RET for each line, that name or "" */
static cop_vec_t _take_wide_names(struct libscols_table *table)
{
	size_t room = _room_for(table, 0);
	struct libscols_iter *lines = scols_new_iter(SCOLS_ITER_FORWARD);
	struct libscols_line *line;
	cop_vec_t names = { 0 };

	while (!scols_table_next_line(table, lines, &line)) {
		struct libscols_cell *cell = scols_line_get_cell(line, 0);
		const char *name = scols_cell_get_data(cell);
		/* libsmartcols would escape an escaped byte again. */
		bool wide = strlen(name) > room || strstr(name, "\\x");

		cop_vec_add(&names, cop_strdup(wide ? name : ""));
		if (wide)
			scols_cell_set_data(cell, "");
	}
	scols_free_iter(lines);
	return names;
}

extern void cop_table_print_named(struct libscols_table *table)
{
	cop_vec_t names;
	char *text, *rest;

	if (scols_table_is_empty(table))
		return;
	names = _take_wide_names(table);
	if (scols_print_table_to_string(table, &text) < 0)
		abort();
	rest = text;
	puts(strsep(&rest, "\n"));
	COP_EACH (const char, name, &names) {
		if (*name)
			puts(name);
		if (rest)
			puts(strsep(&rest, "\n"));
	}
	free(text);
	cop_vec_free(&names, free);
}

extern cop_formatted_t cop_brief_amount(const char *resource, double amount)
{
	static const char *const units[] = { "M", "G", "T", "P" };
	bool memory = !strcmp(resource, "mem") && amount > 0;
	cop_formatted_t result;
	size_t unit = 0;

	while (memory && amount >= 1024 && unit + 1 < COP_COUNT(units)) {
		amount /= 1024;
		unit++;
	}
	amount = amount < 1000 ? round(10 * amount) / 10 : round(amount);
	snprintf(result.text, sizeof(result.text), "%.30s%s",
		 cop_format_number(amount).text, memory ? units[unit] : "");
	return result;
}

extern cop_formatted_t cop_brief_field(json_object *from, const char *key,
				       const char *resource)
{
	return cop_brief_amount(resource,
				cop_json_get_amount(from, key, resource));
}

extern void cop_list_add(char **list, const char *format, ...)
{
	char *before = *list, *item;
	va_list args;

	va_start(args, format);
	item = cop_vformat(format, args);
	va_end(args);
	*list = cop_format("%s%s%s", before ? before : "", before ? ", " : "",
			   item);
	free(before);
	free(item);
}

extern char *cop_amounts_text(json_object *amounts)
{
	char *list = NULL;

	COP_JSON_EACH_KEY (resource, amounts) {
		double amount = cop_json_get_number(amounts, resource);

		cop_list_add(&list, "%s=%s", resource,
			     cop_brief_amount(resource, amount).text);
	}
	return list;
}

/* depths maps each queue seen to its children's indent, a suffix of blanks. */
extern char *cop_indented_name(json_object *queue, cop_map_t *depths)
{
	static const char blanks[] = "        ";
	const char *name = cop_json_get_text(queue, "name");
	const char *indent =
		cop_map_get_name(depths, cop_json_get_text(queue, "parent"));

	if (!indent)
		indent = blanks + strlen(blanks);
	cop_map_set_name(depths, name, indent > blanks ? indent - 1 : indent);
	return cop_format("%s%s", indent, name);
}
