/* trial.h - ask Slurm whether a job would start with some others gone */
#ifndef COP_HOST_TRIAL_H
#define COP_HOST_TRIAL_H

#include "src/plugins/host/host.h"

#include "src/common/reclaim/reclaim.h"

/* For cop_reclaim_ops_t. arg is a bitmap of nodes that are stuck completing. */
extern bool host_probe_describe(void *arg, const cop_job_t *job,
				const cop_job_part_t *job_part,
				cop_wish_t *wish);
extern bool host_probe_confirm(void *arg, cop_trial_t *trial);

/* What trying a job in a partition changes in its record */
typedef struct {
	job_record_t record;
	job_details_t details;
} host_saved_t;

/* RET the job's record, pointed at the job part's partition until restored; or
 * NULL
 */
extern job_record_t *host_probe_point(const cop_job_t *job,
				      const cop_job_part_t *job_part,
				      host_saved_t *saved);
extern void host_probe_restore(job_record_t *job_ptr,
			       const host_saved_t *saved);

/* RET whether its partition takes it under a QOS, which it then points at */
extern bool host_probe_within_limits(job_record_t *job_ptr);

extern bool host_is_probing(void);

/* What the selector does while a probe is on */
extern int host_probe_select(const cop_selection_t *selection);

#endif
