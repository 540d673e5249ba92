/*
 * keeper.h - the thread that owns the stored totals
 *
 * It takes none of slurmctld's locks, so a slow disk or a long report holds up
 * neither Slurm nor reclaim. Nothing here needs a lock.
 */
#ifndef COP_HOST_KEEPER_H
#define COP_HOST_KEEPER_H

#include "src/plugins/host/host.h"

#include "src/common/report/period.h"
#include "src/common/totals/tally.h"

/* Reads the store anew. RET what it has, valid until host_keeper_start() */
extern const cop_tally_t *host_keeper_open(void);

/*
 * Call it between host_keeper_open() and host_keeper_start().
 * OUT recalling - whether the store has later hours; the thread then sums them
 * RET a new tally of the recent borrowing that was saved, or NULL
 */
extern cop_tally_t *host_keeper_open_recent(int64_t half_life, bool *recalling);

/* RET a new tally of the borrowing in those hours, once; until then NULL */
extern cop_tally_t *host_keeper_take_recalled(void);

/* Takes recent, which is written at the next save. */
extern void host_keeper_set_recent(cop_tally_t *recent);

/* Does nothing if the thread runs. */
extern void host_keeper_start(void);

/* Returns once all that was handed over has been saved, or has failed to be. */
extern void host_keeper_stop(void);

/* Takes tally, which goes on from the last one. Waits for no disk. */
extern void host_keeper_add(cop_tally_t *tally, bool save);

/*
 * Takes request; only one may be open at a time. The thread calls deliver with
 * the answer, for xfree().
 */
extern void host_keeper_ask(cop_period_request_t *request,
			    void (*deliver)(char *answer));

/* RET whether the last save failed */
extern bool host_keeper_is_failing(void);

#endif
