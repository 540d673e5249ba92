/* grounds.h - the grounds by which preemptions are counted */
#ifndef COP_TOTALS_GROUNDS_H
#define COP_TOTALS_GROUNDS_H

#include "src/common/ledger/queue.h"

/* Their numbers are stored. The first is "other", as for Slurm's own. */
extern const char *const cop_counted_grounds[COP_COUNTED_GROUNDS];

/* RET the number of the grounds; 0 for NULL, or for a word that is not known */
extern int cop_counted_grounds_find(const char *word);

#endif
