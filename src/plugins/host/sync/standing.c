/* standing.c - a job's class and standing, between its record and the ledger */
#include "src/plugins/host/sync/standing.h"

#include "src/common/admit/class.h"
#include "src/common/order/standing.h"
#include "src/plugins/host/record/comment.h"

/* RET a number that stands for both words, and is never 0 */
static uint8_t _digest(const cop_job_t *job)
{
	return 4 * job->standing + job->parts->job_class - COP_CLASS_IDLE + 1;
}

/*
 * While slurmctld starts, the array of a task that has run for long is in the
 * ledger too, and tells nothing of that task.
 */
extern void host_standing_read(const job_record_t *job_ptr,
			       const cop_job_t *source, cop_job_desc_t *desc,
			       cop_part_desc_t *part_desc)
{
	const cop_job_part_t *before =
		source ? cop_job_find_part(source, job_ptr->part_ptr->name) :
			 NULL;

	if (before && source->id == job_ptr->job_id) {
		desc->standing = cop_standing_kept(source, desc->alloc);
		part_desc->job_class = before->job_class;
	} else if ((desc->standing =
			    host_comment_standing(job_ptr->admin_comment))) {
		part_desc->job_class =
			host_comment_class(job_ptr->admin_comment);
	} else if (before && !source->alloc && host.started) {
		part_desc->job_class = before->job_class;
	} else {
		cop_class_adopt(host.ledger, desc->queue, part_desc);
	}
	cop_class_keep(desc->queue, part_desc);
}

extern void host_standing_show(job_record_t *job_ptr, cop_job_t *job)
{
	if (job->shown_standing == _digest(job))
		return;
	job->shown_standing = _digest(job);
	if (!host_comment_set_safety(&job_ptr->admin_comment, job->standing,
				     job->parts->job_class))
		return;
	last_job_update = time(NULL);
	schedule_job_save();
}

extern void host_standing_show_all(void)
{
	static uint32_t shown;

	if (host.started && shown == host.ledger->standing_version)
		return;
	shown = host.ledger->standing_version;
	COP_EACH (cop_job_t, job, &host.ledger->running) {
		job_record_t *job_ptr;

		if (job->shown_standing != _digest(job) &&
		    (job_ptr = find_job_record(job->id)))
			host_standing_show(job_ptr, job);
	}
}
