/* columns.c - the columns of sacct's text, from its header or from --fields */
#include "src/coppice/history/columns.h"

#include <stdlib.h>
#include <string.h>

#define NAME_ALPHABET COP_LETTERS COP_DIGITS

/*
 * In sacct's own order, in which it takes the first that an abbreviation fits
 */
static const struct {
	const char *name;
	cop_cell_t cell;
	cop_form_t form;
} known[] = {
	{ "Account", COP_CELL_ACCOUNT, COP_FORM_NAME },
	{ "AdminComment", COP_CELL_ADMIN_COMMENT, COP_FORM_TEXT },
	{ "AllocCPUS", COP_CELL_ALLOC_CPUS, COP_FORM_AMOUNT },
	{ "AllocGRES", COP_CELL_ALLOC_GRES, COP_FORM_ANY },
	{ "AllocNodes", COP_CELL_ALLOC_NODES, COP_FORM_AMOUNT },
	{ "AllocTRES", COP_CELL_ALLOC_TRES, COP_FORM_TRES },
	{ "Cluster", COP_CELL_CLUSTER, COP_FORM_NAME },
	{ "Comment", COP_CELL_COMMENT, COP_FORM_TEXT },
	{ "Constraints", COP_CELL_CONSTRAINTS, COP_FORM_FEATURES },
	{ "Container", COP_CELL_UNUSED, COP_FORM_TEXT },
	{ "CPUTime", COP_CELL_UNUSED, COP_FORM_AMOUNT },
	{ "Elapsed", COP_CELL_ELAPSED, COP_FORM_DURATION },
	{ "ElapsedRaw", COP_CELL_ELAPSED, COP_FORM_DURATION },
	{ "Eligible", COP_CELL_ELIGIBLE, COP_FORM_TIME },
	{ "End", COP_CELL_END, COP_FORM_TIME },
	{ "ExitCode", COP_CELL_UNUSED, COP_FORM_AMOUNT },
	{ "Extra", COP_CELL_UNUSED, COP_FORM_TEXT },
	{ "GID", COP_CELL_GID, COP_FORM_AMOUNT },
	{ "Group", COP_CELL_GROUP, COP_FORM_NAME },
	{ "JobID", COP_CELL_ID, COP_FORM_ID },
	{ "JobIDRaw", COP_CELL_ID_RAW, COP_FORM_ID },
	{ "JobName", COP_CELL_UNUSED, COP_FORM_TEXT },
	{ "Licenses", COP_CELL_LICENSES, COP_FORM_FEATURES },
	{ "NCPUS", COP_CELL_ALLOC_CPUS, COP_FORM_AMOUNT },
	{ "NNodes", COP_CELL_ALLOC_NODES, COP_FORM_AMOUNT },
	{ "NodeList", COP_CELL_NODE_LIST, COP_FORM_ANY },
	{ "Partition", COP_CELL_PARTITION, COP_FORM_NAME },
	{ "Priority", COP_CELL_UNUSED, COP_FORM_AMOUNT },
	{ "QOS", COP_CELL_QOS, COP_FORM_NAME },
	{ "ReqCPUS", COP_CELL_REQ_CPUS, COP_FORM_AMOUNT },
	{ "ReqGRES", COP_CELL_REQ_GRES, COP_FORM_ANY },
	{ "ReqMem", COP_CELL_REQ_MEM, COP_FORM_AMOUNT },
	{ "ReqNodes", COP_CELL_REQ_NODES, COP_FORM_AMOUNT },
	{ "ReqTRES", COP_CELL_REQ_TRES, COP_FORM_TRES },
	{ "Reservation", COP_CELL_RESERVATION, COP_FORM_NAME },
	{ "Start", COP_CELL_START, COP_FORM_TIME },
	{ "State", COP_CELL_STATE, COP_FORM_STATE },
	{ "StdErr", COP_CELL_UNUSED, COP_FORM_TEXT },
	{ "StdIn", COP_CELL_UNUSED, COP_FORM_TEXT },
	{ "StdOut", COP_CELL_UNUSED, COP_FORM_TEXT },
	{ "Submit", COP_CELL_SUBMIT, COP_FORM_TIME },
	{ "SubmitLine", COP_CELL_SUBMIT_LINE, COP_FORM_TEXT },
	{ "Suspended", COP_CELL_UNUSED, COP_FORM_AMOUNT },
	{ "SystemComment", COP_CELL_UNUSED, COP_FORM_TEXT },
	{ "SystemCPU", COP_CELL_UNUSED, COP_FORM_AMOUNT },
	{ "Timelimit", COP_CELL_TIME_LIMIT, COP_FORM_DURATION },
	{ "TimelimitRaw", COP_CELL_TIME_LIMIT, COP_FORM_DURATION },
	{ "TotalCPU", COP_CELL_UNUSED, COP_FORM_AMOUNT },
	{ "UID", COP_CELL_UID, COP_FORM_AMOUNT },
	{ "User", COP_CELL_USER, COP_FORM_NAME },
	{ "WCKey", COP_CELL_UNUSED, COP_FORM_TEXT },
	{ "WorkDir", COP_CELL_UNUSED, COP_FORM_TEXT },
};

/* IN name - perhaps abbreviated, or with a width as in JobName%30 */
static void _add_column(cop_columns_t *columns, char *name)
{
	cop_column_t *column = &columns->at[columns->count];
	size_t length;

	name[strcspn(name, "%")] = '\0';
	name = cop_text_trim(name);
	length = strlen(name);
	for (size_t i = 0; length && i < COP_COUNT(known); i++) {
		if (strncasecmp(known[i].name, name, length) != 0)
			continue;
		column->cell = known[i].cell;
		column->form = known[i].form;
		break;
	}
	if (column->form == COP_FORM_ID || column->form == COP_FORM_TIME)
		columns->is_anchored |= columns->count < columns->first_text;
	if (column->form == COP_FORM_TEXT)
		columns->first_text =
			COP_MIN(columns->first_text, columns->count);
	if (column->form == COP_FORM_TEXT || column->form == COP_FORM_FEATURES)
		columns->texts++;
	columns->count++;
}

static bool _has(const cop_columns_t *columns, cop_cell_t cell)
{
	for (int i = 0; i < columns->count; i++)
		if (columns->at[i].cell == cell)
			return true;
	return false;
}

static bool _has_tres(const cop_columns_t *columns)
{
	return _has(columns, COP_CELL_ALLOC_TRES) ||
	       _has(columns, COP_CELL_REQ_TRES);
}

/* RET what a replay needs and the columns lack, or NULL */
static const char *_find_missing(const cop_columns_t *columns)
{
	if (!_has(columns, COP_CELL_ID) && !_has(columns, COP_CELL_ID_RAW))
		return "JobID";
	if (!_has(columns, COP_CELL_SUBMIT))
		return "Submit";
	if (!_has(columns, COP_CELL_ELAPSED) &&
	    !(_has(columns, COP_CELL_START) && _has(columns, COP_CELL_END)))
		return "Elapsed, or Start and End";
	if (!_has_tres(columns) && !_has(columns, COP_CELL_ALLOC_CPUS) &&
	    !_has(columns, COP_CELL_REQ_CPUS))
		return "AllocTRES, ReqTRES or NCPUS";
	return NULL;
}

static void _read_names(cop_columns_t *columns, const char *names,
			const char *separator, cop_history_reader_t *reader)
{
	char *copy = cop_strdup(names), *name = copy, *next;
	const char *missing;

	columns->calendar = &reader->calendar;
	columns->first_text = COP_MAX_PIECES;
	for (; name && columns->count < COP_MAX_COLUMNS; name = next) {
		if ((next = strstr(name, separator))) {
			*next = '\0';
			next += strlen(separator);
		}
		_add_column(columns, name);
		if (!next && !*cop_text_trim(name))
			columns->at[columns->count - 1].form = COP_FORM_EMPTY;
	}
	if (name)
		cop_history_fail(reader, "there are more than %d columns",
				 COP_MAX_COLUMNS);
	else if ((missing = _find_missing(columns)))
		cop_history_fail(reader, "a replay needs the column %s",
				 missing);
	free(copy);
}

extern bool cop_columns_is_header(const char *line)
{
	const char *id = strcasestr(line, "JobID");

	/* A command line that was pasted with its output has options. */
	return id && !strstr(line, " -") && !strchr(line, '=') &&
	       (id == line || !strchr(NAME_ALPHABET, id[-1]));
}

extern void cop_columns_from_header(cop_columns_t *columns, const char *line,
				    cop_history_reader_t *reader)
{
	const char *first = line + strspn(line, " "), *delimiter;
	const char *after = first + strspn(first, NAME_ALPHABET);
	char gap[sizeof(columns->delimiter)];

	snprintf(gap, sizeof(gap), "%.*s", (int) strcspn(after, NAME_ALPHABET),
		 after);
	delimiter = strchr(gap, '\t') ? "\t" : cop_text_trim(gap);
	snprintf(columns->delimiter, sizeof(columns->delimiter), "%s",
		 delimiter);
	if (!*delimiter || strchr(line, '"')) {
		cop_history_fail(
			reader,
			"line %zu: the columns are padded or quoted; run sacct with --parsable2",
			reader->source.line);
		return;
	}
	_read_names(columns, line, columns->delimiter, reader);
	if (!strcmp(delimiter, ",") && _has_tres(columns))
		cop_history_fail(
			reader,
			"commas are both between the columns and within TRES; run sacct without --delimiter");
}

extern void cop_columns_from_fields(cop_columns_t *columns, const char *fields,
				    cop_history_reader_t *reader)
{
	columns->delimiter[0] = '|';
	_read_names(columns, fields, strchr(fields, '|') ? "|" : ",", reader);
}

extern void cop_columns_free(cop_columns_t *columns)
{
	for (int i = 0; i < columns->count; i++)
		cop_map_free(&columns->at[i].seen, NULL);
}
