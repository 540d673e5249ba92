/* point.c - point a waiting job's record at one partition, and put it back */
#include "src/plugins/host/backend/point.h"

extern job_record_t *host_point(const cop_job_t *job,
				const cop_job_part_t *job_part,
				host_saved_t *saved)
{
	job_record_t *job_ptr = find_job_record(job->id);
	part_record_t *part_ptr =
		find_part_record(job_part->assoc->partition->name);

	if (!job_ptr || !part_ptr || !IS_JOB_PENDING(job_ptr) ||
	    IS_JOB_COMPLETING(job_ptr))
		return NULL;
	saved->record = *job_ptr;
	saved->details = *job_ptr->details;
	job_ptr->state_desc = NULL;
	job_ptr->tres_per_task = xstrdup(job_ptr->tres_per_task);
	job_ptr->cpus_per_tres = xstrdup(job_ptr->cpus_per_tres);
	job_ptr->mem_per_tres = xstrdup(job_ptr->mem_per_tres);
	job_ptr->part_ptr = part_ptr;
	job_ptr->bit_flags &= ~BACKFILL_SCHED;
	job_ptr->details->features_use = job_ptr->details->features;
	job_ptr->details->feature_list_use = job_ptr->details->feature_list;
	return job_ptr;
}

extern void host_point_back(job_record_t *job_ptr, const host_saved_t *saved)
{
	job_details_t *details = job_ptr->details;

	xfree(job_ptr->state_desc);
	job_ptr->state_desc = saved->record.state_desc;
	xfree(job_ptr->tres_per_task);
	job_ptr->tres_per_task = saved->record.tres_per_task;
	xfree(job_ptr->cpus_per_tres);
	job_ptr->cpus_per_tres = saved->record.cpus_per_tres;
	xfree(job_ptr->mem_per_tres);
	job_ptr->mem_per_tres = saved->record.mem_per_tres;
	job_ptr->state_reason = saved->record.state_reason;
	job_ptr->part_ptr = saved->record.part_ptr;
	job_ptr->qos_ptr = saved->record.qos_ptr;
	job_ptr->bit_flags = saved->record.bit_flags;
	job_ptr->start_time = saved->record.start_time;
	job_ptr->total_cpus = saved->record.total_cpus;
	job_ptr->cpu_cnt = saved->record.cpu_cnt;
	job_ptr->node_cnt_wag = saved->record.node_cnt_wag;
	job_ptr->best_switch = saved->record.best_switch;
	job_ptr->wait4switch_start = saved->record.wait4switch_start;
	details->min_cpus = saved->details.min_cpus;
	details->max_cpus = saved->details.max_cpus;
	details->pn_min_cpus = saved->details.pn_min_cpus;
	details->cpus_per_task = saved->details.cpus_per_task;
	details->features_use = saved->details.features_use;
	details->feature_list_use = saved->details.feature_list_use;
	details->whole_node = saved->details.whole_node;
	details->share_res = saved->details.share_res;
	details->pn_min_memory = saved->details.pn_min_memory;
}

/* An iterator leaves the list unlocked while test runs. */
extern bool host_point_at_qos(job_record_t *job_ptr,
			      bool (*test)(job_record_t *job_ptr, void *arg),
			      void *arg)
{
	list_itr_t *iterator = job_ptr->qos_list ?
				       list_iterator_create(job_ptr->qos_list) :
				       NULL;
	bool passed;

	do {
		if (iterator && !(job_ptr->qos_ptr = list_next(iterator))) {
			passed = false;
			break;
		}
		passed = job_limits_check(&job_ptr, false) == WAIT_NO_REASON &&
			 (!test || test(job_ptr, arg));
	} while (iterator && !passed);
	if (iterator)
		list_iterator_destroy(iterator);
	return passed;
}
