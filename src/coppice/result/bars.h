/* bars.h - the page's bar charts: the spread of delays, and work lost */
#ifndef COP_BARS_H
#define COP_BARS_H

#include "src/coppice/result/parts.h"

/* Each adds a section. */
extern void cop_bars_add_delays(const cop_page_t *page);
extern void cop_bars_add_losses(const cop_page_t *page);

/* Adds one bar, for the "delay_counts" of a run, size or queue. */
extern void cop_bars_add_spread(xmlNode *parent, json_object *jobs);

/* Adds what the colours of such a bar mean. */
extern void cop_bars_add_legend(const cop_page_t *page, xmlNode *parent);

#endif
