/* describe.c - a claimant's request, and where reservations let it run */
#include "src/plugins/host/backend/describe.h"

#include "src/plugins/host/backend/selector.h"
#include "src/plugins/host/record/blocks.h"
#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/record/devices.h"
#include "src/plugins/host/record/exclusive.h"
#include "src/plugins/host/record/nodes.h"
#include "src/plugins/host/record/request.h"

static bool _switches_bind(const job_record_t *job_ptr)
{
	return job_ptr->req_switch && compat_has_tree(job_ptr->part_ptr) &&
	       (!job_ptr->wait4switch_start ||
		host.ledger->now - job_ptr->wait4switch_start <
			job_ptr->wait4switch);
}

static void _group_by_switch(const cop_job_test_t *test, cop_request_t *request)
{
	bitstr_t *left = bit_copy(test->nodes);
	bitstr_t *leaf = bit_alloc(node_record_count);
	cop_nodes_t *group = cop_nodes_create(node_record_count);

	request->groups_asked = true;
	request->max_groups = test->job_ptr->req_switch;
	for (int first; (first = bit_ffs(left)) >= 0;) {
		bit_clear_all(leaf);
		bit_set(leaf, first);
		compat_fill_leaves(test->job_ptr->part_ptr, leaf);
		bit_and(leaf, left);
		bit_and_not(left, leaf);
		host_read_bitmap(group, leaf);
		cop_request_add_group(request, &host.ledger->cluster, group);
	}
	free(group);
	FREE_NULL_BITMAP(leaf);
	FREE_NULL_BITMAP(left);
}

/* A no_consume GRES is no amount to make room for, but a node must have it. */
static int _require_unconsumed(void *x, void *nodes)
{
	const gres_state_t *gres = x;
	const gres_job_state_t *wanted = gres->gres_data;

	if (host_gres_is_consumed(gres))
		return 0;
	for (int i = 0; next_node_bitmap(nodes, &i); i++) {
		const gres_node_state_t *has = host_node_gres(i, gres);

		if (!has || has->gres_cnt_avail < MAX(wanted->gres_per_node, 1))
			bit_clear(nodes, i);
	}
	return 0;
}

/*
 * The selector first tries no more nodes than the job has tasks. It may then
 * spread --gpus wider, onto nodes with no task, but nobody is preempted for
 * that.
 */
static void _limit_nodes_to_tasks(const job_details_t *details,
				  cop_request_t *request)
{
	if (details->num_tasks && !details->ntasks_per_node)
		request->max_nodes =
			MAX(MIN(request->max_nodes, details->num_tasks),
			    request->min_nodes);
}

static int _clear_use(void *x, void *arg)
{
	(void) arg;
	((licenses_t *) x)->used = 0;
	return 0;
}

/* RET whether reservations and other clusters leave the job its licences */
static bool _licenses_exist(job_record_t *job_ptr, time_t start)
{
	list_t *unused;
	bool exist;

	if (!job_ptr->license_list || !(unused = compat_copy_licenses()))
		return true;
	list_for_each(unused, _clear_use, NULL);
	exist = license_job_test_with_list(job_ptr, start, true, unused,
					   false) == SLURM_SUCCESS;
	FREE_NULL_LIST(unused);
	return exist;
}

extern void host_describe(void *arg, cop_selection_t *selection,
			  cop_request_t *request)
{
	const cop_job_test_t *test = &((host_call_t *) selection->call)->test;
	job_record_t *job_ptr = test->job_ptr;
	job_desc_msg_t desc;

	(void) arg;
	host_desc_of_record(&desc, job_ptr);
	host_request(&desc, job_ptr->part_ptr, request);
	_limit_nodes_to_tasks(job_ptr->details, request);
	request->license_choices = compat_license_choices(job_ptr);

	host_write_bitmap(test->nodes, selection->nodes);
	bit_and_not(test->nodes, host_stuck_nodes());
	compat_mask_hierarchies(job_ptr, test->nodes);
	if (job_ptr->gres_list_req)
		list_for_each_ro(job_ptr->gres_list_req, _require_unconsumed,
				 test->nodes);
	host_read_bitmap(selection->nodes, test->nodes);

	if (_switches_bind(job_ptr))
		_group_by_switch(test, request);
	else
		host_blocks_describe(test, request);
	host_exclusive_describe(test, request);
	host_devices_describe(request);
}

extern bool host_avoid_reservations(void *arg, const cop_job_t *job,
				    const cop_job_part_t *job_part,
				    time_t start, cop_nodes_t *nodes)
{
	host_saved_t saved;
	job_record_t *job_ptr = host_point(job, job_part, &saved);
	bitstr_t *unreserved = NULL;
	resv_exc_t resv_exc = { 0 };
	bool overlap, possible;

	(void) arg;
	if (!job_ptr)
		return false;
	possible = _licenses_exist(job_ptr, start) &&
		   job_test_resv(job_ptr, &start, false, &unreserved, &resv_exc,
				 &overlap, true) == SLURM_SUCCESS;
	if (possible) {
		COP_EACH_NODE (node, nodes)
			if (!bit_test(unreserved, node))
				cop_nodes_remove(nodes, node);
	}
	FREE_NULL_BITMAP(unreserved);
	reservation_delete_resv_exc_parts(&resv_exc);
	host_point_back(job_ptr, &saved);
	return possible;
}
