/*
 * trial.c - ask Slurm whether a job would start with some others gone
 *
 * A trial is a test-only select_nodes(), which starts and preempts nothing but
 * applies all of Slurm's rules on features, reservations and partitions. Where
 * that would ask the selector if the job can ever run, the wrapper asks if it
 * would run now without those jobs.
 */
#include "src/plugins/host/backend/trial.h"

#include "src/common/core_array.h"

#include "src/common/sched/select.h"
#include "src/plugins/host/backend/accounting.h"
#include "src/plugins/host/backend/cores.h"
#include "src/plugins/host/backend/selector.h"
#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/record/devices.h"
#include "src/plugins/host/record/exclusive.h"
#include "src/plugins/host/record/nodes.h"

typedef struct {
	const cop_trial_t *trial;
	cop_map_t gone_ids;
	cop_vec_t gone; /* gone_t */
	cop_map_t suspended_ids;
	cop_vec_t licenses; /* the license_list of each, in their order */
	list_t *suspended; /* job_record_t, or NULL for none */
	host_cores_t spared; /* of suspended jobs that keep them */
	bitstr_t *allowed, *picked;
	uint32_t cpus;
	bool skips_candidates; /* until Slurm has come to their search */
} trial_state_t;

/* A job that is taken to be gone, and the fields that a trial changes in it */
typedef struct {
	job_record_t *job_ptr;
	time_t end_time;
	/* The end that the selector uses under time_min_as_soft_limit */
	uint32_t time_min;
	uint8_t share_res;
} gone_t;

static trial_state_t *current;

static void _note_gone(trial_state_t *new, cop_job_t *comp)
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

static void _note_suspended(trial_state_t *new, const cop_vec_t *jobs)
{
	if (!jobs || !jobs->count)
		return;
	new->suspended = list_create(NULL);
	COP_EACH (const cop_job_t, job, jobs) {
		job_record_t *job_ptr = find_job_record(job->id);

		cop_map_set(&new->suspended_ids, &job->id, sizeof(job->id),
			    job);
		if (!job_ptr)
			continue;
		list_append(new->suspended, job_ptr);
		cop_vec_add(&new->licenses, job_ptr->license_list);
	}
}

static void _note_spared(trial_state_t *new, const cop_vec_t *jobs)
{
	if (!jobs)
		return;
	COP_EACH (const cop_job_t, job, jobs) {
		const job_record_t *job_ptr = find_job_record(job->id);

		if (job_ptr)
			host_cores_add(&new->spared, job_ptr);
	}
}

static void _set_sharing(const trial_state_t *new, bool as_asked)
{
	COP_EACH (const gone_t, gone, &new->gone)
		gone->job_ptr->details->share_res =
			as_asked ? gone->share_res : 0;
}

/*
 * The selector walks job_list only to find the jobs that end first, so it is
 * lent a list of just those. It needs all jobs under gang scheduling, and for
 * licences, whose test may renew a reservation. The list is never freed, in
 * case of a reader with no lock.
 */
static bool _select_among_gone(cop_selection_t *selection)
{
	static list_t *only_gone;
	const host_call_t *call = selection->call;
	list_t *all = job_list;
	bool placed;

	if (!host.own_preempt || call->test.job_ptr->license_list ||
	    (slurm_conf.preempt_mode & PREEMPT_MODE_GANG))
		return cop_select_for_trial(host.sched, selection);
	if (!only_gone)
		only_gone = list_create(NULL);
	COP_EACH (const gone_t, gone, &current->gone)
		list_append(only_gone, gone->job_ptr);
	if (current->suspended)
		list_append_list(only_gone, current->suspended);
	job_list = only_gone;
	placed = cop_select_for_trial(host.sched, selection);
	job_list = all;
	list_flush(only_gone);
	return placed;
}

/* The selector would count on the licences of a job that is only suspended. */
static void _hide_licenses(bool hide)
{
	list_itr_t *jobs;

	if (!current->suspended)
		return;
	jobs = list_iterator_create(current->suspended);
	for (size_t i = 0; i < current->licenses.count; i++) {
		job_record_t *job_ptr = list_next(jobs);

		job_ptr->license_list =
			hide ? NULL : current->licenses.items[i];
	}
	list_iterator_destroy(jobs);
}

/*
 * The selector leaves out the jobs that end before the start that it is asked
 * about. Given them as candidates, it would search that list for every job.
 */
static bool _select_without_gone(cop_selection_t *selection)
{
	bool placed;

	COP_EACH (const gone_t, gone, &current->gone) {
		gone->job_ptr->end_time = host.ledger->now;
		gone->job_ptr->time_min = 0;
	}
	_hide_licenses(true);
	placed = _select_among_gone(selection);
	_hide_licenses(false);
	COP_EACH (const gone_t, gone, &current->gone) {
		gone->job_ptr->end_time = gone->end_time;
		gone->job_ptr->time_min = gone->time_min;
	}
	return placed;
}

/* The selector takes the cores of a suspended job to be free. */
static bool _select_without_spared(cop_selection_t *selection)
{
	cop_job_test_t *test = &((host_call_t *) selection->call)->test;
	resv_exc_t *reserved = test->resv_exc, excluded;
	bool placed;

	if (!current->spared.nodes || !reserved)
		return _select_without_gone(selection);
	excluded = host_cores_exclude(&current->spared, test);
	test->resv_exc = &excluded;
	placed = _select_without_gone(selection);
	test->resv_exc = reserved;
	free_core_array(&excluded.exc_cores);
	return placed;
}

/* RET whether --exclusive=user keeps the job from some of the nodes */
static bool _meets_other_user(job_record_t *job_ptr, bitstr_t *nodes)
{
	bitstr_t *open = bit_copy(nodes);
	bool meets;

	filter_by_node_owner(job_ptr, open);
	meets = !bit_equal(open, nodes);
	FREE_NULL_BITMAP(open);
	return meets;
}

/*
 * Slurm leaves out nodes that are completing, held whole or kept to one user,
 * though they will be free. Slurm gives back the last kind only where a
 * candidate does not share.
 */
static bool _run(job_record_t *job_ptr, trial_state_t *new)
{
	bitstr_t *completing = cg_node_bitmap, *sharable = share_node_bitmap;
	job_node_select_t request = { .job_ptr = job_ptr };
	int rc;

	new->skips_candidates = !_meets_other_user(job_ptr, new->allowed);
	cg_node_bitmap = host_stuck_nodes();
	share_node_bitmap = bit_copy(new->allowed);
	_set_sharing(new, false);
	current = new;
	rc = select_nodes(&request, true, false, SLURMDB_JOB_FLAG_SCHED);
	current = NULL;
	_set_sharing(new, true);
	FREE_NULL_BITMAP(share_node_bitmap);
	share_node_bitmap = sharable;
	cg_node_bitmap = completing;
	return rc == SLURM_SUCCESS && new->picked;
}

static bool _would_start(job_record_t *job_ptr, void *arg)
{
	trial_state_t *new = arg;

	FREE_NULL_BITMAP(new->picked);
	return _run(job_ptr, new) &&
	       host_accounting_allows(job_ptr, new->trial, new->cpus,
				      new->picked);
}

extern bool host_trial(void *arg, cop_trial_t *trial)
{
	trial_state_t new = { .trial = trial };
	host_saved_t saved;
	job_record_t *job_ptr = host_point(trial->job, trial->job_part, &saved);
	bool placed;

	(void) arg;
	if (!job_ptr)
		return false;
	new.allowed = bit_alloc(node_record_count);
	host_write_bitmap(new.allowed, trial->nodes);
	COP_EACH (const cop_job_t, job, trial->gone)
		COP_EACH_HET_COMP (comp, job)
			_note_gone(&new, comp);
	_note_suspended(&new, trial->suspended);
	_note_spared(&new, trial->spared);
	/* Slurm tries several reservations in turn, and a trial only one. */
	placed = !job_ptr->resv_list &&
		 host_point_at_qos(job_ptr, _would_start, &new);
	if (placed && host_closes_blocks(job_ptr))
		compat_fill_leaves(job_ptr->part_ptr, new.picked);
	if (placed)
		host_read_bitmap(trial->nodes, new.picked);
	trial->cpus = new.cpus;
	host_point_back(job_ptr, &saved);
	cop_map_free(&new.gone_ids, NULL);
	cop_vec_free(&new.gone, free);
	cop_map_free(&new.suspended_ids, NULL);
	cop_vec_free(&new.licenses, NULL);
	FREE_NULL_LIST(new.suspended);
	host_cores_free(&new.spared);
	FREE_NULL_BITMAP(new.allowed);
	FREE_NULL_BITMAP(new.picked);
	return placed;
}

extern bool host_in_trial(void)
{
	return current;
}

/*
 * Slurm asks first before it walks all jobs for candidates, and then to learn
 * whether busy nodes may be offered.
 */
extern bool host_trial_needs_preemption(void)
{
	bool needs = !current->skips_candidates;

	current->skips_candidates = false;
	return needs;
}

extern int host_trial_select(const cop_job_test_t *test)
{
	const cop_trial_t *trial = current->trial;
	job_record_t *job_ptr = test->job_ptr;
	time_t now = time(NULL);
	/*
	 * A future start skips the selector's try with all jobs running, and an
	 * end of now skips all later tries.
	 */
	will_run_data_t when = { .start = now + 2, .end = now };
	host_call_t call = { .test = *test, .past_planner = true };
	cop_selection_t selection;
	bool placed;

	/* After a failure Slurm asks if the job could ever run: say yes. */
	if (!test->victims)
		return SLURM_SUCCESS;
	FREE_NULL_BITMAP(current->picked);
	bit_and(test->nodes, current->allowed);
	compat_mask_hierarchies(job_ptr, test->nodes);
	if (!host_devices_suffice(job_ptr, &current->gone_ids, test->nodes))
		return ESLURM_NODES_BUSY;
	call.test.victims = NULL;
	/*
	 * Another preempt plugin may forbid a trial; then trust the fit model.
	 */
	if (host.own_preempt) {
		call.test.mode = SELECT_MODE_WILL_RUN;
		call.test.will_run = &when;
		call.suspended = current->suspended;
	}
	job_ptr->start_time = 0;
	host_selection_init(&selection, &call, trial->job, trial->job_part);
	host_selection_read(&selection);
	placed = _select_without_spared(&selection) &&
		 selection.start <= when.start;
	if (host_selection_finish(&selection, placed) != SLURM_SUCCESS ||
	    !host_devices_suffice(job_ptr, &current->gone_ids, test->nodes))
		return ESLURM_NODES_BUSY;
	current->picked = bit_copy(test->nodes);
	current->cpus = host.own_preempt ? selection.cpus :
					   trial->job_part->tres->of[COP_CPU];
	return SLURM_SUCCESS;
}

extern bool host_trial_suspends(const job_record_t *job_ptr)
{
	return current && cop_map_get(&current->suspended_ids, &job_ptr->job_id,
				      sizeof(job_ptr->job_id));
}

/* Slurm gives back a candidate's nodes where --exclusive=user took them out. */
extern bool cop_host_is_candidate(const job_record_t *job_ptr)
{
	return current && cop_map_get(&current->gone_ids, &job_ptr->job_id,
				      sizeof(job_ptr->job_id));
}
