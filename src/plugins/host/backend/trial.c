/*
 * trial.c - ask Slurm whether a job would start with some others gone
 *
 * A probe is a test-only select_nodes(), which starts and preempts nothing but
 * applies all of Slurm's rules on features, reservations and partitions. Where
 * that would ask the selector if the job can ever run, the wrapper asks if it
 * would run now without those jobs.
 */
#include "src/plugins/host/backend/trial.h"

#include "src/plugins/host/backend/accounting.h"
#include "src/plugins/host/record/blocks.h"
#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/record/exclusive.h"
#include "src/plugins/host/record/devices.h"
#include "src/plugins/host/mask.h"
#include "src/plugins/host/place.h"
#include "src/plugins/host/record/request.h"

typedef struct {
	const cop_trial_t *trial;
	cop_map_t gone_ids;
	cop_vec_t gone; /* gone_t */
	bitstr_t *allowed, *picked;
	bitstr_t *stuck; /* nodes that a job has been completing on for long */
	uint32_t cpus;
} probe_t;

/* A job that is taken to be gone, and the fields that a probe changes in it */
typedef struct {
	job_record_t *job_ptr;
	time_t end_time;
	uint32_t
		time_min; /* the selector's end, under time_min_as_soft_limit */
	uint8_t share_res;
} gone_t;

static probe_t *probe;

extern job_record_t *host_probe_point(const cop_job_t *job,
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

extern void host_probe_restore(job_record_t *job_ptr, const host_saved_t *saved)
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

/*
 * Points the job at each QOS that it lists, until test passes. An iterator
 * leaves the list unlocked meanwhile. RET whether it passed
 */
static bool _under_any_qos(job_record_t *job_ptr,
			   bool (*test)(job_record_t *, void *), void *arg)
{
	list_itr_t *iterator;
	bool passed = false;

	if (!job_ptr->qos_list)
		return test(job_ptr, arg);
	iterator = list_iterator_create(job_ptr->qos_list);
	while (!passed && (job_ptr->qos_ptr = list_next(iterator)))
		passed = test(job_ptr, arg);
	list_iterator_destroy(iterator);
	return passed;
}

static bool _within_limits(job_record_t *job_ptr, void *arg)
{
	(void) arg;
	return job_limits_check(&job_ptr, false) == WAIT_NO_REASON;
}

static bool _switches_bind(const job_record_t *job_ptr)
{
	return job_ptr->req_switch && compat_has_tree(job_ptr->part_ptr) &&
	       (!job_ptr->wait4switch_start ||
		host.ledger->now - job_ptr->wait4switch_start <
			job_ptr->wait4switch);
}

/* Gives the next group to the nodes of group that are left, and takes them. */
static void _add_group(cop_wish_t *wish, bitstr_t *left, bitstr_t *group)
{
	bit_and(group, left);
	for (int i = 0; next_node_bitmap(group, &i); i++)
		wish->nodes[i].group = wish->groups;
	bit_and_not(left, group);
	wish->groups++;
}

static void _group_by_switch(cop_wish_t *wish, const part_record_t *part_ptr,
			     bitstr_t *nodes)
{
	bitstr_t *left = bit_copy(nodes), *leaf = bit_alloc(node_record_count);

	for (int first; (first = bit_ffs(left)) >= 0;) {
		bit_clear_all(leaf);
		bit_set(leaf, first);
		compat_fill_leaves(part_ptr, leaf);
		_add_group(wish, left, leaf);
	}
	FREE_NULL_BITMAP(leaf);
	FREE_NULL_BITMAP(left);
}

static void _group_by_feature(cop_wish_t *wish,
			      const cop_selection_t *selection,
			      const cop_job_part_t *job_part)
{
	bitstr_t *left = bit_copy(selection->nodes);
	cop_vec_t groups = { 0 };

	host_mask_groups(selection, job_part, &groups);
	COP_EACH (bitstr_t, group, &groups)
		_add_group(wish, left, group);
	if (groups.count) {
		wish->max_groups = 1;
		bit_and_not(selection->nodes, left);
	}
	cop_vec_free(&groups, host_free_bitmap);
	FREE_NULL_BITMAP(left);
}

static double _shortage(const cop_tres_t *tres, int license)
{
	return cop_usage_held(&host.ledger->license_use, license) +
	       tres->of[license] - host.ledger->license_total.of[license];
}

/*
 * Of "a|b", wishes for the licence that is nearest to free; or for none, if
 * the ledger does not count them all.
 */
static void _choose_license(const job_record_t *job_ptr, cop_tres_t *tres)
{
	cop_mask_t counted = tres->has & host.ledger->licenses;
	cop_mask_t best = 0;
	int choices = compat_license_choices(job_ptr);
	double least = INFINITY;

	if (!choices)
		return;
	COP_EACH_BIT (r, counted) {
		if (_shortage(tres, r) < least) {
			least = _shortage(tres, r);
			best = COP_BIT(r);
		}
		choices--;
	}
	COP_EACH_BIT (r, choices ? counted : counted & ~best)
		cop_tres_set(tres, r, 0);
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

static void _describe(const cop_selection_t *selection,
		      const cop_job_part_t *job_part, cop_wish_t *wish)
{
	const job_record_t *job_ptr = selection->job_ptr;
	bitstr_t *required = job_ptr->details->req_node_bitmap;
	job_desc_msg_t desc;

	host_desc_of_record(&desc, job_ptr);
	host_request(&desc, job_ptr->part_ptr, &wish->request);
	_choose_license(job_ptr, &wish->request.total);
	compat_mask_hierarchies(selection->job_ptr, selection->nodes);
	host_mask_fixed(job_part, job_ptr->part_ptr, selection->nodes);
	if (job_ptr->gres_list_req)
		list_for_each_ro(job_ptr->gres_list_req, _require_unconsumed,
				 selection->nodes);
	if (_switches_bind(job_ptr)) {
		wish->max_groups = job_ptr->req_switch;
		_group_by_switch(wish, job_ptr->part_ptr, selection->nodes);
	} else {
		_group_by_feature(wish, selection, job_part);
	}
	if (!wish->groups)
		host_blocks_describe(selection, wish);
	for (int i = 0; next_node_bitmap(selection->nodes, &i); i++)
		wish->nodes[i].eligible = true;
	host_exclusive_describe(selection, wish);
	host_devices_describe(wish);
	for (int i = 0; required && next_node_bitmap(required, &i); i++)
		wish->nodes[i].required = true;
}

static void _note_gone(probe_t *new, cop_job_t *comp)
{
	job_record_t *job_ptr = find_job_record(comp->id);
	gone_t *gone;

	cop_map_set(&new->gone_ids, &comp->id, sizeof(comp->id), comp);
	if (!job_ptr)
		return;
	gone = cop_calloc(1, sizeof(*gone));
	*gone = (gone_t){ job_ptr, job_ptr->end_time, job_ptr->time_min,
			  job_ptr->details->share_res };
	cop_vec_add(&new->gone, gone);
}

static void _set_sharing(const probe_t *new, bool as_asked)
{
	COP_EACH (const gone_t, gone, &new->gone)
		gone->job_ptr->details->share_res =
			as_asked ? gone->share_res : 0;
}

/*
 * The selector leaves out the jobs that end before the start that it is asked
 * about. Given them as candidates, it would search that list for every job.
 */
static int _place_without_gone(const cop_selection_t *selection,
			       host_placing_t *placing)
{
	int rc;

	COP_EACH (const gone_t, gone, &probe->gone) {
		gone->job_ptr->end_time = host.ledger->now;
		gone->job_ptr->time_min = 0;
	}
	rc = host_place(selection, placing);
	COP_EACH (const gone_t, gone, &probe->gone) {
		gone->job_ptr->end_time = gone->end_time;
		gone->job_ptr->time_min = gone->time_min;
	}
	return rc;
}

/*
 * Slurm leaves out nodes that are completing, held whole or kept to one user,
 * though they will be free. The last kind it gives back only where a candidate
 * does not share.
 */
static bool _run(job_record_t *job_ptr, probe_t *new)
{
	bitstr_t *completing = cg_node_bitmap, *sharable = share_node_bitmap;
	job_node_select_t request = { .job_ptr = job_ptr };
	int rc;

	cg_node_bitmap = new->stuck;
	share_node_bitmap = bit_copy(new->allowed);
	_set_sharing(new, false);
	probe = new;
	rc = select_nodes(&request, true, false, SLURMDB_JOB_FLAG_SCHED);
	probe = NULL;
	_set_sharing(new, true);
	FREE_NULL_BITMAP(share_node_bitmap);
	share_node_bitmap = sharable;
	cg_node_bitmap = completing;
	return rc == SLURM_SUCCESS && new->picked;
}

static bool _would_start(job_record_t *job_ptr, void *arg)
{
	probe_t *new = arg;

	FREE_NULL_BITMAP(new->picked);
	return _within_limits(job_ptr, NULL) && _run(job_ptr, new) &&
	       host_accounting_allows(job_ptr, new->trial->job_part, new->cpus,
				      bit_set_count(new->picked));
}

extern bool host_probe_within_limits(job_record_t *job_ptr)
{
	return _under_any_qos(job_ptr, _within_limits, NULL);
}

extern bool host_probe_describe(void *arg, const cop_job_t *job,
				const cop_job_part_t *job_part,
				cop_wish_t *wish)
{
	cop_selection_t selection;
	resv_exc_t resv_exc;
	host_saved_t saved;
	job_record_t *job_ptr = host_probe_point(job, job_part, &saved);
	bool ready;

	if (!job_ptr)
		return false;
	ready = job->ready && job_ptr->priority &&
		host_probe_within_limits(job_ptr) &&
		host_reach(job_ptr, &selection, &resv_exc);
	if (ready) {
		bit_and_not(selection.nodes, arg);
		_describe(&selection, job_part, wish);
		host_reach_free(&selection);
	}
	host_probe_restore(job_ptr, &saved);
	return ready;
}

extern bool host_probe_confirm(void *arg, cop_trial_t *trial)
{
	probe_t new = { .trial = trial, .stuck = arg };
	host_saved_t saved;
	job_record_t *job_ptr =
		host_probe_point(trial->job, trial->job_part, &saved);
	bool placed;

	if (!job_ptr)
		return false;
	new.allowed = bit_alloc(node_record_count);
	for (int i = 0; i < node_record_count; i++)
		if (trial->nodes[i])
			bit_set(new.allowed, i);
	COP_EACH (const cop_job_t, job, trial->gone)
		COP_EACH_HET_COMP (comp, job)
			_note_gone(&new, comp);
	placed = _under_any_qos(job_ptr, _would_start, &new);
	if (placed && host_closes_blocks(job_ptr))
		compat_fill_leaves(job_ptr->part_ptr, new.picked);
	for (int i = 0; placed && i < node_record_count; i++)
		trial->nodes[i] = bit_test(new.picked, i);
	trial->cpus = new.cpus;
	host_probe_restore(job_ptr, &saved);
	cop_map_free(&new.gone_ids, NULL);
	cop_vec_free(&new.gone, free);
	FREE_NULL_BITMAP(new.allowed);
	FREE_NULL_BITMAP(new.picked);
	return placed;
}

extern bool host_is_probing(void)
{
	return probe;
}

extern int host_probe_select(const cop_selection_t *selection)
{
	job_record_t *job_ptr = selection->job_ptr;
	time_t now = time(NULL);
	/* A start ahead skips the try as things are; the end, the rest. */
	will_run_data_t when = { .start = now + 2, .end = now };
	host_placing_t placing = {
		.job = (cop_job_t *) probe->trial->job,
		.job_part = (cop_job_part_t *) probe->trial->job_part
	};
	cop_selection_t without = *selection;

	/* After a failure Slurm asks if it could ever run: no matter. */
	if (!selection->victims)
		return SLURM_SUCCESS;
	FREE_NULL_BITMAP(probe->picked);
	bit_and(without.nodes, probe->allowed);
	compat_mask_hierarchies(job_ptr, without.nodes);
	if (!host_devices_suffice(job_ptr, &probe->gone_ids, without.nodes))
		return ESLURM_NODES_BUSY;
	without.req_nodes = without.min_nodes;
	without.victims = NULL;
	without.candidates = NULL;
	/* Another plugin may forbid the trial, and then the model must do. */
	if (host.own_preempt) {
		without.mode = SELECT_MODE_WILL_RUN;
		without.will_run = &when;
	}
	job_ptr->start_time = 0;
	if (_place_without_gone(&without, &placing) != SLURM_SUCCESS ||
	    job_ptr->start_time > when.start ||
	    !host_devices_suffice(job_ptr, &probe->gone_ids, without.nodes))
		return ESLURM_NODES_BUSY;
	probe->picked = bit_copy(without.nodes);
	probe->cpus = host.own_preempt ? job_ptr->total_cpus :
					 placing.job_part->tres->of[COP_CPU];
	return SLURM_SUCCESS;
}

/* Slurm gives back a candidate's nodes where --exclusive=user took them out. */
extern bool cop_host_is_candidate(const job_record_t *job_ptr)
{
	return probe && cop_map_get(&probe->gone_ids, &job_ptr->job_id,
				    sizeof(job_ptr->job_id));
}
