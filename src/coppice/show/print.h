/* print.h - text and tables for people, within the width of the terminal */
#ifndef COP_PRINT_H
#define COP_PRINT_H

#include <libsmartcols.h>

#include "src/common/conf/format.h"
#include "src/common/report/json.h"
#include "src/common/util/error.h"

typedef struct {
	const char *title;
	int flags; /* SCOLS_FL_; a WRAP column may have no NULL cell */
} cop_heading_t;

/* Prints "coppice: " and the message, made printable, to standard error. */
extern void cop_complain(const char *format, ...) COP_PRINTF(1, 2);

/* Prints label and the text, wrapped and indented; nothing for empty text. */
extern void cop_say(const char *label, const char *format, ...)
	COP_PRINTF(2, 3);

/* RET the columns of the terminal, or 80 */
extern int cop_screen_width(void);

/* The last of headings has a NULL title. */
extern struct libscols_table *cop_table_create(const cop_heading_t *headings);

/* cells has an entry for each heading; NULL gives an empty cell. */
extern struct libscols_line *cop_table_add(struct libscols_table *table,
					   const char *const *cells);

/* RET the width of the table with no cell wrapped */
extern int cop_table_width(struct libscols_table *table);

/* Prints the table, unless it has no lines, and frees it. */
extern void cop_table_finish(struct libscols_table *table);

/*
 * Prints a table whose first column has printable names and that wraps no cell.
 * As in df(1), a name that leaves the figures no room gets a line of its own.
 */
extern void cop_table_print_named(struct libscols_table *table);

/* Rounded for a table: 38.4, 1250, 3.9G */
extern cop_formatted_t cop_brief_amount(const char *resource, double amount);

/* cop_brief_amount() of from.key.resource */
extern cop_formatted_t cop_brief_field(json_object *from, const char *key,
				       const char *resource);

/* Appends an item to *list, a new string or NULL, with ", " between items. */
extern void cop_list_add(char **list, const char *format, ...) COP_PRINTF(2, 3);

/* RET a new string, "cpu=4, mem=1G", or NULL if there is no amount */
extern char *cop_amounts_text(json_object *amounts);

/* RET a new string: the queue's name, indented by its depth in the pool */
extern char *cop_indented_name(json_object *queue, cop_map_t *depths);

#endif
