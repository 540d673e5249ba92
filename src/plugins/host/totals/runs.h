/*
 * runs.h - tell the meter when each run really started and ended, and how
 *
 * The ledger hears of a start or an end up to a tick late, and by then Slurm
 * may have wiped the record of a requeued job. So the hooks note the facts, and
 * they are counted when the ledger catches up. All of this needs the job lock,
 * and does nothing while there is no meter.
 */
#ifndef COP_HOST_RUNS_H
#define COP_HOST_RUNS_H

#include "src/plugins/host/host.h"

#include "src/common/totals/tally.h"

/* For any hook that tells of a change */
extern void host_run_changed(const job_record_t *job_ptr);

/* RET whether the job has started, and the ledger has yet to hear of it */
extern bool host_run_is_new(uint32_t id);

/* The ledger now has the job's allocation. */
extern void host_run_entered(const cop_job_t *job);

/* The ledger is about to lose the allocation; for good, if the job is over. */
extern void host_run_leaving(const cop_job_t *job, bool job_is_over);

/* The ledger has caught up with the job, or has removed it. */
extern void host_run_settled(uint32_t id, bool job_is_over);

/* For a new meter, whose clock may be from before some jobs started */
extern void host_runs_restore(const cop_tally_t *tally);

/* Adds the jobs that have been requeued to tally. */
extern void host_runs_save(cop_tally_t *tally);

extern void host_runs_free(void);

#endif
