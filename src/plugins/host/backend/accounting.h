/* accounting.h - Slurm's own limits, for a job that has a claim */
#ifndef COP_HOST_ACCOUNTING_H
#define COP_HOST_ACCOUNTING_H

#include "src/plugins/host/host.h"

/*
 * RET whether association and QOS limits would let the job start at that size,
 *	beside the jobs whose claims are in progress
 */
extern bool host_accounting_allows(job_record_t *job_ptr,
				   const cop_trial_t *trial, uint32_t cpus,
				   bitstr_t *picked);

#endif
