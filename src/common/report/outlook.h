/* outlook.h - a job's estimated start, in words and as a number */
#ifndef COP_OUTLOOK_H
#define COP_OUTLOOK_H

#include "src/common/limits/estimate.h"
#include "src/common/report/json.h"

/* Adds "estimate" to entry, unless no rule stops the job. */
extern void cop_outlook_write(const cop_job_t *job,
			      const cop_estimate_t *estimate,
			      json_object *entry);

#endif
