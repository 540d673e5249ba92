/*
 * meter.h - count what a ledger's queues have and do into totals
 *
 * The meter has a clock of its own. Advance it to the time of a change, and
 * then make the change. The ledger tells the meter which shares have changed,
 * so an advance costs nothing for the others, except at the end of each step.
 * Served claims are counted without a note.
 */
#ifndef COP_METER_H
#define COP_METER_H

#include "src/common/ledger/job.h"
#include "src/common/totals/totals.h"

typedef struct cop_meter cop_meter_t;

/*
 * The clock starts at the totals' end. Borrows both, so destroy the meter
 * first. A ledger has at most one meter.
 */
extern cop_meter_t *cop_meter_create(cop_totals_t *totals,
				     cop_ledger_t *ledger);

/* Flushes first. Accepts NULL. */
extern void cop_meter_destroy(cop_meter_t *meter);

/* Accrues the ledger's present state up to that time, unless it is past. */
extern void cop_meter_advance(cop_meter_t *meter, time_t until);

/*
 * Its two halves: take the ledger's state, and accrue the last that was taken
 */
extern void cop_meter_read(cop_meter_t *meter);
extern void cop_meter_catch_up(cop_meter_t *meter, time_t until);

/* Brings the totals up to the meter's clock. Call it before they are read. */
extern void cop_meter_flush(cop_meter_t *meter);

extern time_t cop_meter_time(const cop_meter_t *meter);

/* Counts a new job: once, or once for each of its tasks. */
extern void cop_meter_note_job(cop_meter_t *meter, const cop_job_t *job);

/* These are for a job that still has its allocation in the ledger. */
extern void cop_meter_note_finish(cop_meter_t *meter, const cop_job_t *job,
				  int64_t delay);
extern void cop_meter_note_preemption(cop_meter_t *meter, const cop_job_t *job,
				      int64_t seconds_lost,
				      const char *grounds);

/* Adds to the job's use the seconds that the ledger missed; may be below 0. */
extern void cop_meter_amend_use(cop_meter_t *meter, const cop_job_t *job,
				int64_t seconds);

/* Takes the job's last seconds off what its queue has used and borrowed. */
extern void cop_meter_take_back(cop_meter_t *meter, const cop_job_t *job,
				int64_t seconds);

#endif
