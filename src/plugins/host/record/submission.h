/* submission.h - who a job is, and where it may go, for choosing its queue */
#ifndef COP_HOST_SUBMISSION_H
#define COP_HOST_SUBMISSION_H

#include "src/plugins/host/host.h"

/* Must not move once it is made. */
typedef struct {
	cop_submission_t core;
	job_desc_msg_t desc;
	char *named; /* what core.named points at */
	bool nameless; /* numbers stand in for names that the policy needs */
} host_submission_t;

/*
 * desc is as request.h describes, and what it points to must last.
 * RET false, with nothing to free, if it names no partition that exists
 */
extern bool host_submission_of_desc(host_submission_t *submission,
				    const job_desc_msg_t *desc);

/*
 * As host_submission_of_desc(), for a new job, whose time limit Slurm's own
 * limits may yet set
 */
extern bool host_submission_of_submission(host_submission_t *submission,
					  const job_desc_msg_t *desc);

/* As host_submission_of_desc(), for a job that has been accepted */
extern bool host_submission_of_record(host_submission_t *submission,
				      const job_record_t *job_ptr);

extern void host_submission_free(host_submission_t *submission);

/*
 * Finds the rule by which the job would come to queue today.
 * RET false if none leads there
 */
extern bool host_submission_rule(const job_record_t *job_ptr,
				 const cop_queue_t *queue,
				 cop_routing_t *routing);

/*
 * For a job that lists several partitions, and has started unseen.
 * IN first - its first queue, while it waited
 * RET its queue in the partition where it runs; first if it has none there
 */
extern cop_queue_t *host_submission_starting_queue(const job_record_t *job_ptr,
						   cop_queue_t *first);

/*
 * A job enters a queue if any QOS that it lists matches, and Slurm would then
 * start it under any other.
 * RET for xfree(), a list of only those QOS under which queue takes the job; or
 *	NULL if it takes the job under each of them
 */
extern char *host_submission_narrow_qos(const job_desc_msg_t *desc,
					const cop_queue_t *queue);

#endif
