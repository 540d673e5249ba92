/* readiness.h - the facts about a job that change without an event */
#ifndef COP_HOST_READINESS_H
#define COP_HOST_READINESS_H

#include "src/plugins/host/host.h"

/* RET the tasks that the record stands for */
extern uint32_t host_task_count(const job_record_t *job_ptr);

/* Copies priority, times, and what Slurm's own rules let run. Cheap. */
extern void host_read_readiness(const job_record_t *job_ptr, cop_job_t *job);

#endif
