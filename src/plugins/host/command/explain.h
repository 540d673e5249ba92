/* explain.h - the answer to coppice why */
#ifndef COP_HOST_EXPLAIN_H
#define COP_HOST_EXPLAIN_H

#include "src/plugins/host/host.h"

#include "src/common/report/json.h"
#include "src/common/report/question.h"

/* Adds "jobs" to document. RET 0, or -1 with err set */
extern int host_explain(const cop_job_name_t *name, uid_t uid,
			json_object *document, cop_error_t *err);

/* RET a new string, as squeue writes the id */
extern char *host_job_name(const job_record_t *job_ptr);

#endif
