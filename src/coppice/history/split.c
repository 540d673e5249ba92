/* split.c - cut a record of sacct's text into its columns */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/coppice/history/columns.h"

/* A cut costs this for each column of a wrong form, and less for a doubt. */
#define MISFIT 100000
#define NEW_NAME 4
#define NO_CUT (INT_MAX / 2)

#define FEATURE_ALPHABET COP_LETTERS COP_DIGITS "_-.:=@&*,()[]"

/* A record that is cut at each delimiter */
typedef struct {
	char *at[COP_MAX_PIECES];
	int count;
	int extra; /* how many more there are than columns */
	int last[COP_MAX_COLUMNS + 1]; /* each column's last piece */
} pieces_t;

static char *_find_delimiter(const cop_columns_t *columns, const char *text)
{
	if (columns->delimiter[1])
		return strstr(text, columns->delimiter);
	return strchr(text, columns->delimiter[0]);
}

extern size_t cop_columns_count(const cop_columns_t *columns, const char *text)
{
	size_t count = 1, length = strlen(columns->delimiter);

	for (; (text = _find_delimiter(columns, text)); text += length)
		count++;
	return count;
}

/* Cuts at each delimiter before end. RET false if there are too many pieces */
static bool _cut(const cop_columns_t *columns, char *text, const char *end,
		 pieces_t *pieces)
{
	size_t length = strlen(columns->delimiter);

	for (pieces->count = 0; pieces->count < COP_MAX_PIECES;
	     text += length) {
		pieces->at[pieces->count++] = text;
		if (!(text = _find_delimiter(columns, text)) || text >= end) {
			pieces->extra = pieces->count - columns->count;
			return true;
		}
		*text = '\0';
	}
	return false;
}

static bool _has_form(const cop_columns_t *columns, cop_form_t form,
		      const char *text)
{
	cop_moment_t moment;
	cop_past_id_t id;
	int64_t seconds;

	switch (form) {
	case COP_FORM_ANY:
	case COP_FORM_NAME:
		return !strchr(text, '\n');
	case COP_FORM_FEATURES:
		return !*text || cop_text_is_of(text, FEATURE_ALPHABET " |");
	case COP_FORM_ID:
		return cop_sacct_id(text, &id);
	case COP_FORM_TIME:
		return cop_sacct_time(columns->calendar, text, &moment);
	case COP_FORM_DURATION:
		return cop_sacct_time_limit(text, &seconds);
	case COP_FORM_AMOUNT:
		return !*text || isdigit((unsigned char) *text);
	case COP_FORM_TRES:
		return !*text || (strchr(text, '=') && !strpbrk(text, " \n"));
	case COP_FORM_STATE:
		return isalpha((unsigned char) *text);
	case COP_FORM_EMPTY:
		return !*text;
	default:
		return true;
	}
}

/* RET the cost of a column's starting with that piece */
static int _cost(const cop_columns_t *columns, int index, const char *piece)
{
	const cop_column_t *column = &columns->at[index];

	if (!_has_form(columns, column->form, piece) ||
	    (column->cell == COP_CELL_SUBMIT && !*piece))
		return MISFIT;
	if (column->form != COP_FORM_NAME ||
	    cop_map_get_name(&column->seen, piece))
		return 0;
	if (!*piece)
		return (column->cell == COP_CELL_RESERVATION) ? 0 :
								2 * NEW_NAME;
	return strpbrk(piece, " /") ? 2 * NEW_NAME : NEW_NAME;
}

/* RET the cost of a column's going on into the piece at that place */
static int _cost_to_go_on(cop_form_t form, char *const *piece)
{
	if (form == COP_FORM_TEXT)
		return 1;
	if (form == COP_FORM_FEATURES &&
	    cop_text_is_of(piece[-1], FEATURE_ALPHABET) &&
	    cop_text_is_of(piece[0], FEATURE_ALPHABET))
		return 0;
	return NO_CUT;
}

/*
 * Sets pieces->last to the cheapest cut. After column c, cost[e] is the least
 * for the columns up to c to take e of the extra pieces.
 * RET how many columns have a wrong form, or INT_MAX if there is no cut
 */
static int _choose_cut(const cop_columns_t *columns, pieces_t *pieces)
{
	int width = pieces->extra + 1, *cost, least, e;
	bool *goes_on;

	if (pieces->extra < 0)
		return INT_MAX;
	cost = cop_calloc(width, sizeof(*cost));
	goes_on = cop_calloc(columns->count, width);
	for (e = 1; e < width; e++)
		cost[e] = NO_CUT;
	for (int c = 0; c < columns->count; c++) {
		for (e = 0; e < width && c + e < pieces->count; e++) {
			char *const *piece = &pieces->at[c + e];
			int longer = NO_CUT;

			if (cost[e] < NO_CUT)
				cost[e] += _cost(columns, c, *piece);
			if (e)
				longer = cost[e - 1] +
					 _cost_to_go_on(columns->at[c].form,
							piece);
			if (longer < cost[e]) {
				cost[e] = longer;
				goes_on[c * width + e] = true;
			}
		}
	}
	e = pieces->extra;
	for (int c = columns->count - 1; c >= 0; c--) {
		pieces->last[c] = c + e;
		while (goes_on[c * width + e])
			e--;
	}
	least = cost[pieces->extra];
	free(goes_on);
	free(cost);
	return (least < NO_CUT) ? least / MISFIT : INT_MAX;
}

extern bool cop_columns_may_start(const cop_columns_t *columns,
				  const char *line, int count)
{
	for (int c = 0; c < count; c++) {
		const char *end = _find_delimiter(columns, line);
		cop_form_t form = columns->at[c].form;
		char piece[32] = "";

		if (!end)
			break;
		if (form == COP_FORM_ID || form == COP_FORM_TIME) {
			line += strspn(line, " ");
			if (line < end)
				memcpy(piece, line,
				       COP_MIN((size_t) (end - line),
					       sizeof(piece) - 1));
			return *piece &&
			       _has_form(columns, form, cop_text_trim(piece));
		}
		line = end + strlen(columns->delimiter);
	}
	return false;
}

extern int cop_columns_misfits(const cop_columns_t *columns, const char *text)
{
	char *copy = cop_strdup(text);
	pieces_t pieces;
	int misfits = INT_MAX;

	if (_cut(columns, copy, copy + strlen(copy), &pieces))
		misfits = _choose_cut(columns, &pieces);
	free(copy);
	return misfits;
}

/* Puts the delimiters back within each column, and makes it one piece. */
static void _join(const cop_columns_t *columns, pieces_t *pieces)
{
	size_t length = strlen(columns->delimiter);

	for (int c = 0, first = 0; c < columns->count; c++) {
		for (int p = first + 1; p <= pieces->last[c]; p++)
			*(pieces->at[p] - length) = columns->delimiter[0];
		pieces->at[c] = pieces->at[first];
		first = pieces->last[c] + 1;
	}
}

extern const char *cop_columns_split(cop_columns_t *columns, char *text,
				     size_t length, cop_cells_t *cells)
{
	pieces_t pieces;

	if (!_cut(columns, text, text + length, &pieces) ||
	    (pieces.extra > 0 && _choose_cut(columns, &pieces)))
		return "the row has more columns than the header";
	/* An editor may have taken the last delimiter of --parsable. */
	if (pieces.extra <
	    -(columns->at[columns->count - 1].form == COP_FORM_EMPTY))
		return "the row has fewer columns than the header";
	if (pieces.extra > 0)
		_join(columns, &pieces);
	cop_cells_clear(cells);
	for (int c = 0; c < COP_MIN(columns->count, pieces.count); c++) {
		cop_column_t *column = &columns->at[c];
		const char *value;

		if (!column->cell || *cells->at[column->cell])
			continue;
		cells->at[column->cell] = value = cop_text_trim(pieces.at[c]);
		if (column->form == COP_FORM_NAME && columns->texts > 1 &&
		    !pieces.extra && *value)
			cop_map_set_name(&column->seen, value, column);
	}
	return NULL;
}
