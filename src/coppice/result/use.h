/* use.h - the page's sections on use over time */
#ifndef COP_USE_H
#define COP_USE_H

#include "src/coppice/result/parts.h"

/* Adds a section with all queues' use against the capacity. */
extern void cop_use_add_cluster(const cop_page_t *page);

/* Adds a section with each queue's plots and figures, and an index. */
extern void cop_use_add_queues(const cop_page_t *page);

#endif
