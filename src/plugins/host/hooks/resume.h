/* resume.h - give suspended victims their CPUs back */
#ifndef COP_HOST_RESUME_H
#define COP_HOST_RESUME_H

#include "src/plugins/host/host.h"

/* Resumes each that may. It needs no policy. RET whether work is left */
extern bool host_resume_victims(void);

/* For any resuming of such a job, an admin's too. RET whether it may go on */
extern bool host_resume_admit(job_record_t *job_ptr);

#endif
