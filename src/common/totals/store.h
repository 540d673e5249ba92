/*
 * store.h - a folder of tallies: one for each day, and one that is current
 *
 * Only the current tally is kept in memory. It has the counters, and the hours
 * that are not yet in the file of their day. Each file is replaced whole. A
 * day's file says how far it reaches, so a crash between two files counts no
 * hour twice. One thread at a time may use a store.
 */
#ifndef COP_STORE_H
#define COP_STORE_H

#include "src/common/totals/summary.h"
#include "src/common/totals/tally.h"
#include "src/common/util/error.h"

/* Today, and 400 whole days in any time zone */
#define COP_STORE_DAYS 402

typedef struct {
	char *folder;
	cop_tally_t *current;
	/* Is told of each file that is damaged, or cannot be read. */
	void (*complain)(const char *message);
} cop_store_t;

/* Makes no folder. With no current tally there, an empty one starts at now. */
extern cop_store_t *cop_store_open(const char *folder, time_t now,
				   void (*complain)(const char *message));

/* Saves nothing. Accepts NULL. */
extern void cop_store_close(cop_store_t *store);

/*
 * Moves the hours that are over to their days, removes the oldest days, and
 * writes the current tally. What cannot be written stays in memory.
 * RET 0, or -1 with err set
 */
extern int cop_store_save(cop_store_t *store, cop_error_t *err);

/* RET a new tally from another file of the folder, or NULL if none is read */
extern cop_tally_t *cop_store_read(const cop_store_t *store, const char *name);

/* Replaces such a file. RET 0, or -1 with err set */
extern int cop_store_write(const cop_store_t *store, const char *name,
			   const cop_tally_t *tally, cop_error_t *err);

/* RET a new tally of the day that starts then, or NULL if it cannot be read */
extern cop_tally_t *cop_store_day(const cop_store_t *store, time_t day);

/*
 * Adds up the period of scope, widened to whole hours and then narrowed to the
 * time that the store has.
 * IN go_on - is asked before each day, and may update and save the store
 * OUT missing_days - within the narrowed period, those that have no totals
 * RET a new summary, or NULL if go_on returned false
 */
extern cop_summary_t *cop_store_sum_up(cop_store_t *store,
				       const cop_scope_t *scope,
				       bool (*go_on)(void), int *missing_days);

#endif
