/* queue_tables.h - the queues of a result, as tables for a terminal */
#ifndef COP_QUEUE_TABLES_H
#define COP_QUEUE_TABLES_H

#include "src/coppice/result/comparison.h"

/* Of many queues, prints those that used most or had the longest delays. */
extern void cop_queue_tables_print(const cop_comparison_t *comparison);

#endif
