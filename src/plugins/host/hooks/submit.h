/* submit.h - the job that this thread is submitting */
#ifndef COP_HOST_SUBMIT_H
#define COP_HOST_SUBMIT_H

#include "src/plugins/host/host.h"

/* RET whether this thread serves requests, and so is no scheduler's */
extern bool host_in_request(void);

/* RET whether the job is the one that this thread has just admitted */
extern bool host_is_submitting(const job_record_t *job_ptr);

/* RET whether the job being submitted must start at once or fail */
extern bool host_is_immediate(void);

#endif
