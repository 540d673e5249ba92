/* readiness.c - the facts about a job that change without an event */
#include "src/plugins/host/record/readiness.h"
#include "src/plugins/host/record/reservation.h"

/* Slurm holds a requeued job back for a while. */
static bool _is_requeue_wait(const job_record_t *job_ptr)
{
	const job_details_t *details = job_ptr->details;

	if (IS_JOB_COMPLETING(job_ptr))
		return true;
	return job_ptr->restart_cnt && details->begin_time > host.ledger->now &&
	       details->begin_time <=
		       details->submit_time + compat_requeue_delay() + 1;
}

static bool _is_stopped(const job_record_t *job_ptr)
{
	switch (job_ptr->state_reason) {
	case WAIT_ARRAY_TASK_LIMIT: /* judged by the count, which is fresher */
	case WAIT_BURST_BUFFER_RESOURCE:
	case WAIT_NODE_NOT_AVAIL:
		return false;
	case WAIT_DEP_INVALID:
	case WAIT_PART_CONFIG:
	case WAIT_RESERVATION:
		return true;
	default:
		/* With several partitions or QOS, it is of the last only. */
		return job_state_reason_check(
			job_ptr->state_reason,
			JSR_MISC | (job_ptr->qos_list ? 0 : JSR_QOS_ASSOC) |
				(job_ptr->part_ptr_list ? 0 : JSR_PART));
	}
}

static uint32_t _throttle(const job_record_t *job_ptr, uint32_t tasks)
{
	const job_record_t *array = job_ptr;
	const job_array_struct_t *counts;

	if (job_ptr->array_job_id && !job_ptr->array_recs)
		array = find_job_record(job_ptr->array_job_id);
	if (!array || !(counts = array->array_recs) || !counts->max_run_tasks)
		return tasks;
	if (counts->tot_run_tasks >= counts->max_run_tasks)
		return 0;
	return MIN(tasks, counts->max_run_tasks - counts->tot_run_tasks);
}

static bool _is_eligible(const job_record_t *job_ptr, const cop_job_t *job)
{
	const job_details_t *details = job_ptr->details;

	return job_ptr->priority &&
	       !(details->dependency && *details->dependency) &&
	       !_is_stopped(job_ptr) &&
	       (details->begin_time <= host.ledger->now || job->requeue_wait);
}

/* Slurm calls the selector inside its walks of part_ptr_list, which lock it. */
static void _read_partitions(const job_record_t *job_ptr, cop_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++) {
		cop_job_part_t *job_part = &job->parts[i];
		const part_record_t *part_ptr =
			job_ptr->part_ptr_list || job->part_count > 1 ?
				find_part_record(
					job_part->assoc->partition->name) :
				job_ptr->part_ptr;

		job_part->stuck =
			!part_ptr || !(part_ptr->state_up & PARTITION_SCHED);
	}
}

/* RET the last start that Slurm allows a job with --deadline, or 0 */
static time_t _start_by(const job_record_t *job_ptr)
{
	uint32_t minutes = job_ptr->time_min;

	if (!job_ptr->deadline || job_ptr->deadline == NO_VAL)
		return 0;
	if (!minutes || minutes == NO_VAL)
		minutes = job_ptr->time_limit;
	if (minutes == NO_VAL || minutes == INFINITE)
		return job_ptr->deadline;
	return MAX(job_ptr->deadline - (time_t) minutes * 60, 1);
}

static void _read_waiting(const job_record_t *job_ptr, cop_job_t *job)
{
	const job_details_t *details = job_ptr->details;
	/* A magnetic reservation is only being tried, and others follow. */
	bool reserved = !(job_ptr->bit_flags & JOB_MAGNETIC) &&
			host_has_reserved_room(job_ptr);
	uint32_t ready;
	bool eligible;

	cop_job_set_tasks(host.ledger, job, host_task_count(job_ptr));
	job->requeue_wait = _is_requeue_wait(job_ptr);
	job->start_by = _start_by(job_ptr);
	job->since = MAX(details->submit_time, details->begin_time);
	eligible = _is_eligible(job_ptr, job);
	ready = eligible ? _throttle(job_ptr, job->tasks) : 0;
	job->throttled = eligible && !ready;
	if (job->ready != ready || job->reserved != reserved ||
	    job->priority != job_ptr->priority)
		cop_job_touch(host.ledger, job);
	job->ready = ready;
	job->reserved = reserved;
	job->priority = job_ptr->priority;
	_read_partitions(job_ptr, job);
}

/* RET when Slurm will end a running job. A victim gets no OverTimeLimit. */
static time_t _end(const job_record_t *job_ptr)
{
	uint16_t minutes = job_ptr->part_ptr->over_time_limit;

	if (job_ptr->preempt_time)
		return job_ptr->end_time;
	if (minutes == NO_VAL16)
		minutes = slurm_conf.over_time_limit;
	return job_ptr->end_time +
	       (minutes == INFINITE16 ? YEAR_SECONDS : (time_t) minutes * 60);
}

extern uint32_t host_task_count(const job_record_t *job_ptr)
{
	const job_array_struct_t *array = job_ptr->array_recs;

	return array && IS_JOB_PENDING(job_ptr) ? MAX(array->task_cnt, 1) : 1;
}

extern void host_read_readiness(const job_record_t *job_ptr, cop_job_t *job)
{
	if (job->state == COP_WAITING) {
		_read_waiting(job_ptr, job);
		return;
	}
	job->ready = 0;
	job->since = job_ptr->start_time + job_ptr->tot_sus_time;
	cop_job_set_end(host.ledger, job, _end(job_ptr));
	if (job_ptr->preempt_time &&
	    (IS_JOB_RUNNING(job_ptr) || job->suspension))
		cop_job_set_leaving(host.ledger, job, true);
}
