/* result.h - show the JSON result of replay or report to people */
#ifndef COP_RESULT_H
#define COP_RESULT_H

#include <json.h>

/* Prints tables to standard output. */
extern void cop_result_print(json_object *result);

/*
 * Writes a page of HTML that needs no other file and no script. The plots of
 * use over time need the result's "series".
 * RET 0, or -1 with errno set
 */
extern int cop_result_write_page(json_object *result, const char *path);

#endif
