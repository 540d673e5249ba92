/* would.c - under Mode=Report, log what Mode=Limit would do to a job */
#include "src/plugins/host/would.h"

#include "src/common/conf/format.h"
#include "src/common/gate/reason.h"
#include "src/plugins/host/mask.h"

/* RET whether the nodes left to the bid are enough, and have those it names */
static bool _has_nodes(const job_record_t *job_ptr, const cop_bid_t *bid)
{
	const part_record_t *part_ptr =
		find_part_record(bid->seat->partition->name);
	const job_details_t *details = job_ptr->details;
	bitstr_t *nodes;
	bool enough;

	if (!part_ptr || !part_ptr->node_bitmap)
		return true;
	nodes = bit_copy(part_ptr->node_bitmap);
	host_mask_fixed(bid, part_ptr, nodes);
	/* If the queue takes no node away, any lack is Slurm's to tell of. */
	enough = bit_equal(nodes, part_ptr->node_bitmap);
	if (details->exc_node_bitmap)
		bit_and_not(nodes, details->exc_node_bitmap);
	enough |= bit_set_count(nodes) >= bid->size->of[COP_NODE] &&
		  (!details->req_node_bitmap ||
		   bit_super_set(details->req_node_bitmap, nodes));
	FREE_NULL_BITMAP(nodes);
	return enough;
}

static void _check_nodes(const job_record_t *job_ptr, const cop_bid_t *bid)
{
	bitstr_t *open = bit_copy(job_ptr->node_bitmap);
	bitstr_t *closed = bit_copy(job_ptr->node_bitmap);

	host_mask_fixed(bid, job_ptr->part_ptr, open);
	bit_and_not(closed, open);
	if (bit_ffs(closed) >= 0) {
		char *names = bitmap2node_name(closed);

		info("coppice: would keep %pJ off %s, which Nodes or OwnNodes close to queue %s",
		     job_ptr, names, bid->seat->queue->name);
		xfree(names);
	}
	FREE_NULL_BITMAP(open);
	FREE_NULL_BITMAP(closed);
}

extern void host_would_fill(const job_record_t *job_ptr,
			    const cop_ruling_t *ruling)
{
	uint32_t minutes = ROUNDUP((uint64_t) ruling->time_limit, 60);

	if (ruling->partition && xstrcmp(ruling->partition, job_ptr->partition))
		info("coppice: would send %pJ to partition %s, the DefaultPartition for queue %s",
		     job_ptr, ruling->partition, ruling->queue->name);
	if (minutes && minutes != job_ptr->time_limit)
		info("coppice: would give %pJ a time limit of %s, the default for queue %s",
		     job_ptr,
		     cop_format_duration(ruling->time_limit ==
							 COP_NO_TIME_LIMIT ?
						 COP_UNLIMITED :
						 minutes * 60LL)
			     .text,
		     ruling->queue->name);
}

extern void host_would_bar(const job_record_t *job_ptr,
			   const cop_queue_t *queue,
			   const cop_applicant_t *applicant)
{
	for (size_t i = 0; i < applicant->option_count; i++)
		if (applicant->options[i].barred)
			info("coppice: would bar %pJ from partition %s, where queue %s does not take it",
			     job_ptr, applicant->options[i].partition->name,
			     queue->name);
}

extern void host_would_lack_nodes(const job_record_t *job_ptr,
				  const cop_job_t *job)
{
	if (job->reserved)
		return;
	for (size_t i = 0; i < job->bid_count; i++)
		if (!job->bids[i].barred && _has_nodes(job_ptr, &job->bids[i]))
			return;
	info("coppice: would refuse a job of uid %u: %pJ needs nodes that Nodes or OwnNodes close to queue %s",
	     job_ptr->user_id, job_ptr, job->bids->home->queue->name);
}

extern void host_would_start(const job_record_t *job_ptr, cop_job_t *job,
			     const cop_layout_t *layout)
{
	cop_bid_t *bid = cop_job_bid(job, job_ptr->part_ptr->name);
	cop_attempt_t attempt = { .job = job,
				  .bid = bid,
				  .layout = layout,
				  .reserved = job->reserved };
	cop_verdict_t verdict;
	char *text;

	if (!bid || !job_ptr->node_bitmap)
		return;
	if (!job->reserved)
		_check_nodes(job_ptr, bid);
	/* What held a job as it asked has been logged. Its real size has not.
	 */
	if (job->shown || cop_gate_further(host.ledger, &attempt, &verdict) ||
	    !cop_verdict_word(&verdict))
		return;
	text = cop_verdict_text(host.ledger, &verdict);
	info("coppice: would hold %pJ: %s: %s", job_ptr,
	     cop_verdict_word(&verdict), text);
	free(text);
}
