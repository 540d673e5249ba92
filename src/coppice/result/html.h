/*
 * html.h - build a page with libxml2
 *
 * An element is given as "tag" or "tag.class", where the class may have blanks.
 * Each function adds to its first argument, and returns the new element.
 */
#ifndef COP_HTML_H
#define COP_HTML_H

#include <libxml/tree.h>

#include "src/common/util/error.h"

/* RET the body of a new page that may fetch nothing, and run no script */
extern xmlNode *cop_html_create(const char *title, const char *style);

/* Writes the page and frees it. RET 0, or -1 with errno set */
extern int cop_html_finish(xmlNode *body, const char *path);

extern xmlNode *cop_html_add(xmlNode *parent, const char *element);

/* The text is made printable. With a NULL element, it goes into parent. */
extern xmlNode *cop_html_text(xmlNode *parent, const char *element,
			      const char *format, ...) COP_PRINTF(3, 4);

/* Not for users' text: libxml2 leaves "&{" in an attribute as it is. */
extern void cop_html_set(xmlNode *node, const char *attribute,
			 const char *format, ...) COP_PRINTF(3, 4);

#endif
