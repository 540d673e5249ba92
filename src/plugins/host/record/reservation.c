/* reservation.c - how far a job's reservation exempts it from queues' rules */
#include "src/plugins/host/record/reservation.h"

static bool _asks_to_close(const job_record_t *job_ptr)
{
	return job_ptr->details->whole_node &
	       (WHOLE_NODE_USER | WHOLE_NODE_MCS | WHOLE_TOPO);
}

static bool _is_of_cores(const slurmctld_resv_t *resv)
{
	return resv->core_bitmap && !(resv->ctld_flags & RESV_CTLD_FULL_NODE);
}

/* Before a start there are no cores to go by, so the job is trusted. */
static bool _keeps_to_reserved_cores(const job_record_t *job_ptr,
				     const slurmctld_resv_t *resv, int node)
{
	job_resources_t *resources = job_ptr->job_resrcs;
	bitstr_t *reserved = resv->core_bitmap, *cores;
	int64_t first = cr_get_coremap_offset(node);
	bool keeps = true;

	if (!resources || !resources->core_bitmap)
		return true;
	cores = copy_job_resources_node(
		resources,
		bit_set_count_range(resources->node_bitmap, 0, node));
	for (int64_t i = 0; cores && keeps && i < bit_size(cores); i++)
		keeps = !bit_test(cores, i) ||
			(first + i < bit_size(reserved) &&
			 bit_test(reserved, first + i));
	FREE_NULL_BITMAP(cores);
	return keeps;
}

/* Just after a start, Slurm has yet to point jobs at their reservations. */
extern bool host_is_confined(const job_record_t *job_ptr)
{
	return job_ptr->resv_name &&
	       (!job_ptr->resv_ptr || !host_lets_roam(job_ptr->resv_ptr));
}

extern bitstr_t *host_reserved_nodes(const slurmctld_resv_t *resv)
{
	time_t now = host.ledger->now;

	if (!resv || !resv->node_cnt || now < resv->start_time ||
	    now >= resv->end_time || (resv->flags & RESERVE_FLAG_TIME_FLOAT))
		return NULL;
	return resv->node_bitmap;
}

extern bool host_has_reserved_room(const job_record_t *job_ptr)
{
	return host_is_confined(job_ptr) ||
	       host_reserved_nodes(job_ptr->resv_ptr);
}

/*
 * Slurm lets a running job join any reservation that is open to its user,
 * wherever and whenever that is. So the name alone exempts no started job.
 */
static bool _runs_in_reservation(const job_record_t *job_ptr,
				 const slurmctld_resv_t *resv, int node)
{
	if (host_reservation_moves(resv))
		return true;
	if (host.ledger->now < resv->start_time || !resv->node_bitmap ||
	    !bit_test(resv->node_bitmap, node))
		return false;
	return !_is_of_cores(resv) ||
	       _keeps_to_reserved_cores(job_ptr, resv, node);
}

static bool _is_reserved_by(const job_record_t *job_ptr,
			    const slurmctld_resv_t *resv, int node)
{
	bool confined = !host_lets_roam(resv);
	bitstr_t *nodes = host_reserved_nodes(resv);
	bool in_part = nodes && _is_of_cores(resv);

	/* Slurm gives a job in a reservation of cores any GRES of the node. */
	if (in_part && (_asks_to_close(job_ptr) ||
			(job_ptr->gres_list_req && !resv->gres_list_alloc)))
		return false;
	if (confined && !IS_JOB_PENDING(job_ptr))
		return _runs_in_reservation(job_ptr, resv, node);
	if (confined)
		return !nodes || bit_test(nodes, node) ||
		       !(job_ptr->details->whole_node & WHOLE_TOPO);
	if (!nodes || !bit_test(nodes, node))
		return false;
	return !in_part || _keeps_to_reserved_cores(job_ptr, resv, node);
}

/*
 * For a started job that lists several reservations, Slurm clears resv_ptr at
 * each scheduling pass and points it at the first after a restart. The names
 * are read, because Slurm may hold the lock of the job's own resv_list.
 */
static bool _is_reserved_by_any(const job_record_t *job_ptr, int node)
{
	char *list = xstrdup(job_ptr->resv_name), *rest = NULL;
	bool held = false, moved = false, roams = false;

	for (char *name = strtok_r(list, ",", &rest); name;
	     name = strtok_r(NULL, ",", &rest)) {
		const slurmctld_resv_t *resv = find_resv_name(name);

		if (!resv)
			continue;
		roams |= host_lets_roam(resv);
		if (host_reservation_moves(resv))
			moved |= _is_reserved_by(job_ptr, resv, node);
		else
			held |= _is_reserved_by(job_ptr, resv, node);
	}
	xfree(list);
	return held || (moved && !roams);
}

extern bool host_is_reserved_on(const job_record_t *job_ptr, int node)
{
	/* At start-up there is no list until Slurm has loaded reservations. */
	if (!IS_JOB_PENDING(job_ptr) && job_ptr->resv_list)
		return _is_reserved_by_any(job_ptr, node);
	if (!job_ptr->resv_ptr)
		return host_is_confined(job_ptr);
	return _is_reserved_by(job_ptr, job_ptr->resv_ptr, node);
}
