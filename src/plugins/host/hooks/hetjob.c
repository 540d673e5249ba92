/*
 * hetjob.c - start heterogeneous claimants, without a wait for backfill
 *
 * Slurm leaves such jobs to backfill, because only that plans room for all
 * components at once, and no plugin can wake it. A claim is such a plan. So the
 * job is started here as a scheduler plugin would, by select_nodes() on each
 * component. Whatever is in doubt is left to backfill.
 */
#include "src/plugins/host/hooks/hetjob.h"

#include "src/common/reclaim/hold.h"
#include "src/plugins/host/backend/trial.h"
#include "src/plugins/host/backend/warning.h"
#include "src/plugins/host/lock.h"
#include "src/plugins/host/record/nodes.h"
#include "src/plugins/host/sync/sync.h"

/* A component and its room. Its claim goes as it starts. */
typedef struct {
	job_record_t *job_ptr;
	part_record_t *part_ptr;
	bitstr_t *elsewhere; /* all nodes but those of its claim */
	bool had_victims;
} comp_t;

/*
 * A cycle of backfill lets go of the locks now and then. It would go on to
 * start a job that it had planned before, even if that job ran by then.
 */
static bool _is_backfill_under_way(void)
{
	bool active;

	/* Slurm waits for the job lock while it holds this one. */
	if (pthread_mutex_trylock(&check_bf_running_lock))
		return true;
	active = slurmctld_diag_stats.bf_active;
	slurm_mutex_unlock(&check_bf_running_lock);
	return active;
}

/* Slurm's schedulers see to these before they call select_nodes(). */
static bool _is_authorised(job_record_t *job_ptr)
{
	assoc_mgr_lock_t locks = { .assoc = READ_LOCK, .qos = READ_LOCK };
	bool has_qos = true;

	assoc_mgr_lock(&locks);
	if ((accounting_enforce & ACCOUNTING_ENFORCE_QOS) && job_ptr->qos_ptr &&
	    job_ptr->assoc_ptr && !job_ptr->limit_set.qos) {
		const slurmdb_assoc_usage_t *usage = job_ptr->assoc_ptr->usage;
		uint32_t id = job_ptr->qos_ptr->id;

		has_qos = usage && usage->valid_qos &&
			  id < bit_size(usage->valid_qos) &&
			  bit_test(usage->valid_qos, id);
	}
	assoc_mgr_unlock(&locks);
	return has_qos &&
	       !assoc_mgr_validate_assoc_id(acct_db_conn, job_ptr->assoc_id,
					    accounting_enforce);
}

/* The schedulers have more to do for a deadline, a federation or a QOS list. */
static bool _is_runnable(job_record_t *job_ptr)
{
	return IS_JOB_PENDING(job_ptr) && !IS_JOB_COMPLETING(job_ptr) &&
	       job_ptr->priority && !job_ptr->details->prolog_running &&
	       !(job_ptr->step_list && list_count(job_ptr->step_list)) &&
	       (!job_ptr->deadline || job_ptr->deadline == NO_VAL) &&
	       !job_ptr->fed_details && !job_ptr->qos_list &&
	       _is_authorised(job_ptr) && job_independent(job_ptr);
}

/* RET whether Slurm would start the component now, on its claim's nodes */
static bool _passes_trial(cop_job_t *job, bitstr_t *picked)
{
	const cop_claim_t *claim = job->claimant->claims;
	cop_vec_t none = { 0 };
	cop_trial_t trial = { .job = job,
			      .job_part = claim->job_part,
			      .gone = &none,
			      .other_comps = &none,
			      .claim = claim,
			      .nodes = cop_nodes_create(node_record_count) };
	bool passes;

	cop_alloc_add_nodes(claim->alloc, trial.nodes);
	host_write_bitmap(picked, trial.nodes);
	passes = !bit_overlap_any(picked, cg_node_bitmap) &&
		 host_trial(NULL, &trial);
	free(trial.nodes);
	return passes;
}

/* RET whether the component can start, and is now filled in */
static bool _prepare(comp_t *comp)
{
	cop_job_t *job = cop_job_find(host.ledger, comp->job_ptr->job_id);

	comp->elsewhere = bit_alloc(node_record_count);
	if (!job || !cop_job_claims(job) || !_is_runnable(comp->job_ptr) ||
	    !_passes_trial(job, comp->elsewhere))
		return false;
	bit_not(comp->elsewhere);
	comp->had_victims = job->claimant->claims->victims;
	comp->part_ptr = find_part_record(
		job->claimant->claims->job_part->assoc->partition->name);
	return comp->part_ptr;
}

/* RET Slurm's code */
static int _allocate(const comp_t *comp)
{
	job_record_t *job_ptr = comp->job_ptr;
	job_details_t *details = job_ptr->details;
	job_node_select_t request = { .job_ptr = job_ptr };
	bitstr_t *excluded = details->exc_node_bitmap;
	int rc;

	job_ptr->part_ptr = comp->part_ptr;
	job_ptr->bit_flags &= ~BACKFILL_SCHED;
	job_ptr->last_sched_eval = time(NULL);
	details->features_use = details->features;
	details->feature_list_use = details->feature_list;
	details->exc_node_bitmap = bit_copy(comp->elsewhere);
	if (excluded)
		bit_or(details->exc_node_bitmap, excluded);
	rc = select_nodes(&request, false, false, SLURMDB_JOB_FLAG_SCHED);
	FREE_NULL_BITMAP(details->exc_node_bitmap);
	details->exc_node_bitmap = excluded;
	return rc;
}

/*
 * Makes a component wait again, as backfill does when a later one fails. The
 * logger counts the job as finished, so it is counted as submitted anew.
 */
static void _take_back(job_record_t *job_ptr)
{
	job_ptr->end_time = time(NULL);
	job_ptr->details->begin_time =
		job_ptr->end_time + cred_expiration() + 1;
	job_state_set(job_ptr, JOB_PENDING | JOB_COMPLETING);
	build_cg_bitmap(job_ptr);
	job_completion_logger(job_ptr, false);
	deallocate_nodes(job_ptr, false, false, false);
	acct_policy_add_job_submit(job_ptr, false);
	if (!job_ptr->node_bitmap_cg || bit_ffs(job_ptr->node_bitmap_cg) < 0)
		batch_requeue_fini(job_ptr);
}

/* The refused component bears it, as those that started are claimants anew. */
static void _penalise(const comp_t *refused, const comp_t *comps, size_t count)
{
	cop_job_t *job = cop_job_find(host.ledger, refused->job_ptr->job_id);
	bool victims = false;

	for (size_t i = 0; i < count; i++)
		victims |= comps[i].had_victims;
	if (job && job->claimant)
		cop_hold_penalise(host.ledger, job->claimant, victims);
}

/* RET whether all components have their nodes; if not, none has */
static bool _allocate_all(const comp_t *comps, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		int rc = _allocate(&comps[i]);

		if (rc == SLURM_SUCCESS)
			continue;
		if (!i)
			return false;
		info("coppice: %pJ did not start, so the components before it wait again: %s",
		     comps[i].job_ptr, slurm_strerror(rc));
		_penalise(&comps[i], comps, count);
		while (i--)
			_take_back(comps[i].job_ptr);
		return false;
	}
	return true;
}

/* Each of these calls acts for all components, once all are ready. */
static void _launch(job_record_t *leader)
{
	if (!leader->batch_flag)
		srun_allocate(leader);
	else if (!IS_JOB_CONFIGURING(leader))
		launch_job(leader);
}

static void _start(job_record_t *leader)
{
	cop_vec_t records = { 0 };
	size_t count = 0;
	bool ready = true;
	comp_t *comps;

	host_job_components(leader, &records);
	comps = cop_calloc(records.count, sizeof(*comps));
	for (; ready && count < records.count; count++) {
		comps[count].job_ptr = records.items[count];
		ready = _prepare(&comps[count]);
	}
	if (ready && _allocate_all(comps, count)) {
		COP_EACH (job_record_t, job_ptr, &records)
			info("coppice: started %pJ in %s on %s", job_ptr,
			     job_ptr->part_ptr->name, job_ptr->nodes);
		_launch(leader);
	}
	if (ready) {
		last_job_update = time(NULL);
		schedule_job_save();
		schedule_node_save();
		host_settle();
	}
	while (count--)
		FREE_NULL_BITMAP(comps[count].elsewhere);
	free(comps);
	cop_vec_free(&records, NULL);
}

/* The ids are listed first, since a start changes the ledger's claims. */
extern void host_hetjobs_start(void)
{
	host_ids_t ready = { 0 };

	if (!host.reclaiming || host.sched->warming ||
	    slurmctld_config.scheduling_disabled || _is_backfill_under_way())
		return;
	host_settle();
	COP_EACH (const cop_claim_t, claim, &host.ledger->claims)
		if (claim->job->next_comp && cop_hold_is_free(claim->job))
			host_ids_add(&ready, claim->job->id);
	for (size_t i = 0; i < ready.count && !host_lock_is_spent(); i++) {
		job_record_t *job_ptr = find_job_record(ready.ids[i]);

		if (job_ptr && job_ptr->het_job_list)
			_start(job_ptr);
	}
	free(ready.ids);
}
