/* whatif.h - try claims and preemptions, and leave the ledger as it is */
#ifndef COP_WHATIF_H
#define COP_WHATIF_H

#include "src/common/ledger/claim.h"

/* Forgets all that was tried, and keeps the memory. */
extern void cop_whatif_clear(cop_whatif_t *whatif);

/* Leaves the what-if empty. Its claims stay the caller's. */
extern void cop_whatif_free(cop_whatif_t *whatif);

/* Counts a claim that is not in the ledger. Borrows it. */
extern void cop_whatif_claim(cop_whatif_t *whatif, cop_ledger_t *ledger,
			     const cop_claim_t *claim);

/* Counts all components of a running job as preempted, for good. */
extern void cop_whatif_preempt(cop_whatif_t *whatif, const cop_job_t *job,
			       bool suspends);

/*
 * Counts a job's components as gone (sign 1) or as back, unless they are
 * leaving anyway.
 */
extern void cop_whatif_set_gone(cop_whatif_t *whatif, const cop_job_t *job,
				int sign);

/* RET whether the component is preempted, really or by cop_whatif_preempt() */
extern bool cop_job_is_leaving(const cop_job_t *job,
			       const cop_whatif_t *whatif);

/* RET whether a job that is leaving gives up only its CPUs */
extern bool cop_job_is_suspending(const cop_job_t *job,
				  const cop_whatif_t *whatif);

/*
 * RET whether the component is leaving or counts as gone. Valid only while some
 * node is closed.
 */
extern bool cop_job_is_gone(const cop_job_t *job, const cop_whatif_t *whatif);

#endif
