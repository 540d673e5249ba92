/* summary.h - the page's figures of whole runs */
#ifndef COP_SUMMARY_H
#define COP_SUMMARY_H

#include "src/coppice/result/parts.h"

/* Adds a card for each run, with its chief figures against the first run's. */
extern void cop_summary_add_cards(const cop_page_t *page);

/* Adds a section with all figures of the runs, side by side. */
extern void cop_summary_add_table(const cop_page_t *page);

#endif
