/*
 * columns.h - the columns of sacct's text, and how a record is cut into them
 *
 * sacct escapes nothing, so a job's name may hold the delimiter. A record with
 * too many pieces is cut so that the other columns have their proper forms.
 */
#ifndef COP_HISTORY_COLUMNS_H
#define COP_HISTORY_COLUMNS_H

#include "src/coppice/history/reader.h"

#define COP_MAX_COLUMNS 256
#define COP_MAX_PIECES 1024 /* of a record, cut at each delimiter */

typedef enum {
	COP_FORM_ANY, /* anything but the delimiter */
	COP_FORM_TEXT, /* a user's own words */
	COP_FORM_FEATURES, /* names with | between them */
	COP_FORM_NAME,
	COP_FORM_ID,
	COP_FORM_TIME,
	COP_FORM_DURATION,
	COP_FORM_AMOUNT, /* anything that starts with a digit */
	COP_FORM_TRES,
	COP_FORM_STATE,
	COP_FORM_EMPTY, /* what follows the last delimiter of --parsable */
} cop_form_t;

typedef struct {
	cop_cell_t cell;
	cop_form_t form;
	cop_map_t seen; /* the names that it has had in plain records */
} cop_column_t;

typedef struct {
	cop_column_t at[COP_MAX_COLUMNS + 1];
	int count;
	int texts; /* how many columns may hold the delimiter */
	int first_text; /* the first of COP_FORM_TEXT, or COP_MAX_PIECES */
	bool is_anchored; /* a job id or a time comes before any such text */
	char delimiter[16];
	cop_calendar_t *calendar;
} cop_columns_t;

/* columns.c */

/* RET whether the line has the names of columns, with JobID among them */
extern bool cop_columns_is_header(const char *line);

/* Each sets up zeroed columns, or ends the reading. */
extern void cop_columns_from_header(cop_columns_t *columns, const char *line,
				    cop_history_reader_t *reader);
extern void cop_columns_from_fields(cop_columns_t *columns, const char *fields,
				    cop_history_reader_t *reader);

extern void cop_columns_free(cop_columns_t *columns);

/* split.c */

/* RET into how many pieces the delimiter cuts text */
extern size_t cop_columns_count(const cop_columns_t *columns, const char *text);

/* RET whether a line has a job id or a time among its first count columns */
extern bool cop_columns_may_start(const cop_columns_t *columns,
				  const char *line, int count);

/* RET how many columns have a wrong form at the best cut; INT_MAX for no cut */
extern int cop_columns_misfits(const cop_columns_t *columns, const char *text);

/*
 * The cells point into text, which is changed.
 * IN length - whatever follows this much of text is part of the last column
 * RET NULL, or why the text cannot be cut
 */
extern const char *cop_columns_split(cop_columns_t *columns, char *text,
				     size_t length, cop_cells_t *cells);

#endif
