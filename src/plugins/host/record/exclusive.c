/*
 * exclusive.c - which jobs Slurm keeps off one another's nodes
 *
 * These are the rules of --exclusive=user and --exclusive=mcs. The selector
 * does not know them: Slurm takes such nodes out before it asks. It does
 * know --exclusive=topo, but applies it only under some topologies.
 */
#include "src/plugins/host/record/exclusive.h"

#include "src/plugins/host/record/cluster.h"

static bool _keeps_to_user(const job_record_t *job_ptr)
{
	return (job_ptr->details->whole_node & WHOLE_NODE_USER) ||
	       (job_ptr->part_ptr->flags & PART_FLAG_EXCLUSIVE_USER);
}

static bool _keeps_to_label(job_record_t *job_ptr)
{
	return job_ptr->mcs_label && slurm_mcs_get_select(job_ptr) == 1;
}

/* RET the label that other gives the node. It stays until the node is idle. */
static const char *_label(job_record_t *other, uint32_t node)
{
	if (!IS_JOB_PENDING(other))
		return node_record_table_ptr[node]->mcs_label;
	return _keeps_to_label(other) ? other->mcs_label : NULL;
}

static bool _clashes(const cop_job_t *job, const cop_job_t *other,
		     uint32_t node)
{
	job_record_t *a = find_job_record(job->id);
	job_record_t *b = find_job_record(other->id);

	if (!a || !b)
		return false;
	if (a->user_id != b->user_id &&
	    (_keeps_to_user(a) || _keeps_to_user(b)))
		return true;
	return xstrcmp(_keeps_to_label(a) ? a->mcs_label : NULL,
		       _label(b, node));
}

static bool _clashes_on(const cop_job_t *job, uint32_t node)
{
	COP_EACH_NODE_JOB (other, &host.ledger->cluster.nodes[node])
		if (other->job->state == COP_RUNNING &&
		    _clashes(job, other->job, node))
			return true;
	return false;
}

extern bool host_closes_nodes(job_record_t *job_ptr)
{
	return _keeps_to_user(job_ptr) || _keeps_to_label(job_ptr);
}

extern bool host_closes_blocks(const job_record_t *job_ptr)
{
	return IS_JOB_WHOLE_TOPO(job_ptr) && compat_has_exclusive_topo();
}

extern void host_exclusive_mask(job_record_t *job_ptr, const cop_job_t *job,
				bitstr_t *nodes)
{
	bool choosy = host_closes_nodes(job_ptr);

	if (!choosy && !host.ledger->closers)
		return;
	for (int i = 0; next_node_bitmap(nodes, &i); i++) {
		const cop_node_t *node = &host.ledger->cluster.nodes[i];

		if ((choosy || node->closers) && _clashes_on(job, i))
			bit_clear(nodes, i);
	}
}

extern void host_exclusive_describe(const cop_job_test_t *test,
				    cop_request_t *request)
{
	job_record_t *job_ptr = test->job_ptr;
	bool choosy = host_closes_nodes(job_ptr);
	const node_record_t *node_ptr;

	request->clashes = _clashes;
	if (host_closes_blocks(job_ptr)) {
		request->exclusive = true;
		request->whole |= host_exclusive_resources();
	} else if (choosy) {
		request->closes = host_exclusive_resources();
	}
	request->guarded = cop_nodes_create(node_record_count);
	for (int i = 0; (node_ptr = next_node_bitmap(test->nodes, &i)); i++)
		if (choosy || node_ptr->mcs_label || node_ptr->owner != NO_VAL)
			cop_nodes_add(request->guarded, i);
}
