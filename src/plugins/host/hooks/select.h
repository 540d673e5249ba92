/* select.h - what the wrapper around select/cons_tres does */
#ifndef COP_HOST_SELECT_H
#define COP_HOST_SELECT_H

#include "src/plugins/host/host.h"

extern int host_select(const cop_job_test_t *test);

/* RET whether a suspended job is within its limits again if it runs */
extern bool host_may_resume(job_record_t *job_ptr);

#endif
