/* applicant.h - who a job is, and where it may go, for choosing its queue */
#ifndef COP_HOST_APPLICANT_H
#define COP_HOST_APPLICANT_H

#include "src/plugins/host/host.h"

/* Must not move once it is made. */
typedef struct {
	cop_applicant_t core;
	job_desc_msg_t desc;
	char *named; /* what core.named points at */
	bool nameless; /* numbers stand in for names that the policy needs */
} host_applicant_t;

/*
 * desc is as request.h describes, and what it points to must last.
 * RET false, with nothing to free, if it names no partition that exists
 */
extern bool host_applicant_of_desc(host_applicant_t *applicant,
				   const job_desc_msg_t *desc);

/* The same for a new job, whose time limit Slurm's own limits may yet set */
extern bool host_applicant_of_submission(host_applicant_t *applicant,
					 const job_desc_msg_t *desc);

/* The same for a job that has been accepted */
extern bool host_applicant_of_record(host_applicant_t *applicant,
				     const job_record_t *job_ptr);

extern void host_applicant_free(host_applicant_t *applicant);

/*
 * Finds the rule by which the job would come to queue today.
 * RET false if none leads there
 */
extern bool host_applicant_rule(const job_record_t *job_ptr,
				const cop_queue_t *queue, cop_ruling_t *ruling);

/*
 * A job enters a queue if any QOS that it lists matches, and Slurm would then
 * start it under any other.
 * RET for xfree(), a list of only those QOS under which queue takes the job; or
 *	NULL if it takes the job under each of them
 */
extern char *host_applicant_narrow_qos(const job_desc_msg_t *desc,
				       const cop_queue_t *queue);

#endif
