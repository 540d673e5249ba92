/* report_mode.c - under Mode=Report, log what Mode=Limit would do to a job */
#include "src/plugins/host/backend/report_mode.h"

#include "src/common/conf/format.h"
#include "src/common/limits/reason.h"
#include "src/common/sched/nodes.h"
#include "src/plugins/host/record/nodes.h"

/* RET whether the queue leaves the job enough nodes, and its required ones */
static bool _has_nodes(const job_record_t *job_ptr,
		       const cop_job_part_t *job_part)
{
	cop_nodes_t *nodes = cop_nodes_of_queue(host.sched, job_part);
	cop_nodes_t *excluded =
		host_nodes_of(job_ptr->details->exc_node_bitmap);
	cop_nodes_t *required =
		host_nodes_of(job_ptr->details->req_node_bitmap);
	/* If the queue takes no node away, Slurm reports any shortage. */
	bool enough = cop_nodes_equal(nodes, job_part->assoc->partition->nodes);

	if (excluded)
		cop_nodes_and_not(nodes, excluded);
	enough |= cop_nodes_count(nodes) >= job_part->tres->of[COP_NODE] &&
		  cop_nodes_include(nodes, required);
	free(required);
	free(excluded);
	free(nodes);
	return enough;
}

static void _check_nodes(const job_record_t *job_ptr,
			 const cop_job_part_t *job_part)
{
	cop_nodes_t *open = host_nodes_of(job_ptr->node_bitmap);
	bitstr_t *closed = bit_copy(job_ptr->node_bitmap);

	cop_mask_by_queue(host.sched, job_part, open);
	COP_EACH_NODE (node, open)
		bit_clear(closed, node);
	if (bit_ffs(closed) >= 0) {
		char *names = bitmap2node_name(closed);

		info("coppice: would keep %pJ off %s, which Nodes or OwnNodes close to queue %s",
		     job_ptr, names, job_part->assoc->queue->name);
		xfree(names);
	}
	free(open);
	FREE_NULL_BITMAP(closed);
}

extern void host_would_fill(const job_record_t *job_ptr,
			    const cop_routing_t *routing)
{
	uint32_t minutes = ROUNDUP((uint64_t) routing->time_limit, 60);

	if (routing->partition &&
	    xstrcmp(routing->partition, job_ptr->partition))
		info("coppice: would send %pJ to partition %s, the DefaultPartition for queue %s",
		     job_ptr, routing->partition, routing->queue->name);
	if (minutes && minutes != job_ptr->time_limit)
		info("coppice: would give %pJ a time limit of %s, the default for queue %s",
		     job_ptr,
		     cop_format_duration(routing->time_limit ==
							 COP_NO_TIME_LIMIT ?
						 COP_UNLIMITED :
						 minutes * 60LL)
			     .text,
		     routing->queue->name);
}

extern void host_would_bar(const job_record_t *job_ptr,
			   const cop_queue_t *queue,
			   const cop_submission_t *submission)
{
	for (size_t i = 0; i < submission->part_count; i++)
		if (submission->part_descs[i].barred)
			info("coppice: would bar %pJ from partition %s, where queue %s does not take it",
			     job_ptr, submission->part_descs[i].partition->name,
			     queue->name);
}

extern void host_would_lack_nodes(const job_record_t *job_ptr,
				  const cop_job_t *job)
{
	if (job->reserved)
		return;
	for (size_t i = 0; i < job->part_count; i++)
		if (!job->parts[i].barred &&
		    _has_nodes(job_ptr, &job->parts[i]))
			return;
	info("coppice: would refuse a job of uid %u: %pJ needs nodes that Nodes or OwnNodes close to queue %s",
	     job_ptr->user_id, job_ptr, job->parts->home->queue->name);
}

extern void host_would_start(const job_record_t *job_ptr, cop_job_t *job,
			     const cop_alloc_t *alloc)
{
	cop_job_part_t *job_part =
		cop_job_find_part(job, job_ptr->part_ptr->name);
	cop_attempt_t attempt = { .job = job,
				  .job_part = job_part,
				  .alloc = alloc,
				  .reserved = job->reserved };
	cop_verdict_t verdict;
	char *text;

	if (!job_part || !job_ptr->node_bitmap)
		return;
	if (!job->reserved)
		_check_nodes(job_ptr, job_part);
	/* Only the job's least size has been logged, not its real size. */
	if (job->shown ||
	    cop_limits_check_task(host.ledger, &attempt, &verdict) ||
	    !cop_verdict_word(&verdict))
		return;
	text = cop_verdict_text(host.ledger, &verdict);
	info("coppice: would hold %pJ: %s: %s", job_ptr,
	     cop_verdict_word(&verdict), text);
	free(text);
}
