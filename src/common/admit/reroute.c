/* reroute.c - where today's policy would put a job that is in already */
#include "src/common/admit/reroute.h"

#include <stdlib.h>

#include "src/common/admit/class.h"

/* Else it would have been promoted, so it would lose that class at once. */
static bool _lacks_room(const cop_job_t *job, const cop_queue_t *queue)
{
	return job->standing == COP_STANDING_BORROWED &&
	       job->parts->home->queue == queue && !job->queue_gone;
}

/* The components of a heterogeneous job have one class, which they keep. */
static void _give_class(cop_ledger_t *ledger, const cop_job_t *job,
			const cop_queue_t *queue, cop_submission_t *submission)
{
	cop_part_desc_t *part_desc = submission->part_descs;
	cop_part_desc_t often = *part_desc;

	cop_class_give(ledger->policy, queue, submission);
	cop_class_adopt(ledger, queue, part_desc);
	often.job_class = COP_CLASS_GUARANTEED;
	cop_class_adopt(ledger, queue, &often);
	if (cop_class_is_earned(job, part_desc->kept_idle, queue) &&
	    often.job_class == COP_CLASS_GUARANTEED)
		part_desc->job_class = COP_CLASS_GUARANTEED;
	if (part_desc->job_class == COP_CLASS_GUARANTEED &&
	    job->parts->job_class == COP_CLASS_NORMAL &&
	    _lacks_room(job, queue))
		part_desc->job_class = COP_CLASS_NORMAL;
	if (job->next_comp)
		part_desc->job_class = job->parts->job_class;
	cop_class_keep(queue, part_desc);
}

extern cop_destination_t cop_reroute_find(const cop_router_t *router,
					  cop_ledger_t *ledger,
					  const cop_job_t *job,
					  cop_submission_t *submission)
{
	cop_destination_t to = { .job_class = job->parts->job_class };
	cop_routing_t routing;
	char *refusal = NULL;

	submission->prefer = NULL;
	submission->accepted = true;
	if (cop_router_choose(router, submission, &routing, &refusal)) {
		free(refusal);
		return to;
	}
	to.queue = routing.queue;
	if (job->alloc) {
		_give_class(ledger, job, to.queue, submission);
		to.job_class = submission->part_descs->job_class;
	}
	to.differs = to.queue != job->parts->home->queue || job->queue_gone ||
		     to.job_class != job->parts->job_class;
	return to;
}
