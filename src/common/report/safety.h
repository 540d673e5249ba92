/* safety.h - what coppice why says of a job's class, standing and team */
#ifndef COP_SAFETY_H
#define COP_SAFETY_H

#include "src/common/admit/admit.h"
#include "src/common/report/json.h"

/* Adds "class", and "standing", "checkpoint" and the like where they apply. */
extern void cop_safety_write(const cop_job_t *job, json_object *entry);

/* RET a sentence: whether a started job may be preempted, and by whom */
extern const char *cop_safety_text(const cop_ledger_t *ledger,
				   const cop_job_t *job, bool preempts);

/*
 * Adds "class_by" to each of the "partitions" in entry where anything has
 * spoken for another class than normal. The line is found anew.
 */
extern void cop_safety_write_origins(const cop_ledger_t *ledger,
				     const cop_job_t *job,
				     const cop_submission_t *submission,
				     json_object *entry);

#endif
