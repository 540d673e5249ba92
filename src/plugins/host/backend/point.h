/* point.h - point a waiting job's record at one partition, and put it back */
#ifndef COP_HOST_POINT_H
#define COP_HOST_POINT_H

#include "src/plugins/host/host.h"

/* What trying a job in a partition changes in its record */
typedef struct {
	job_record_t record;
	job_details_t details;
} host_saved_t;

/* RET the job's record, pointed at that partition until restored; or NULL */
extern job_record_t *host_point(const cop_job_t *job,
				const cop_job_part_t *job_part,
				host_saved_t *saved);
extern void host_point_back(job_record_t *job_ptr, const host_saved_t *saved);

/*
 * Points the job at each QOS that it lists, until its partition takes it under
 * one and test, unless NULL, passes. RET whether there was such a QOS
 */
extern bool host_point_at_qos(job_record_t *job_ptr,
			      bool (*test)(job_record_t *job_ptr, void *arg),
			      void *arg);

#endif
