/* parts.h - what the sections of the page are made of */
#ifndef COP_PARTS_H
#define COP_PARTS_H

#include "src/coppice/result/comparison.h"
#include "src/coppice/result/timeplot.h"

typedef struct {
	cop_comparison_t comparison;
	cop_time_axis_t axis;
	xmlNode *contents, *main;
} cop_page_t;

/* RET a new section, which the page's contents link to */
extern xmlNode *cop_page_add_section(const cop_page_t *page, const char *id,
				     const char *title);

/* Adds the run's letter, unless it is the only run. */
extern void cop_page_add_letter(const cop_page_t *page, xmlNode *parent,
				size_t run);

/* Adds the run's letter and label. */
extern void cop_page_add_run(const cop_page_t *page, xmlNode *parent,
			     size_t run);

/* Adds the queue's name, as a link to its plots. */
extern void cop_page_add_link(xmlNode *parent,
			      const cop_compared_queue_t *queue);

/* Adds to a legend the colour of a class of page.css, and what it means. */
extern void cop_page_add_key(xmlNode *legend, const char *class,
			     const char *meaning);

/* RET a new table, in a box that scrolls if the screen is too narrow */
extern xmlNode *cop_page_add_table(xmlNode *parent, const char *element);

/* Adds a term and its description to a list of them. */
extern void cop_page_add_term(xmlNode *list, const char *term,
			      const char *description);

#endif
