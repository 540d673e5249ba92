/*
 * accounting.c - Slurm's own limits, for a job that has a claim
 *
 * Claims in progress must count against association and QOS limits as if they
 * ran. Slurm's acct_policy_job_begin() and _fini() cannot be undone exactly, as
 * they also bill fair share. So the claims are added to just the counters that
 * Slurm's checks read, and taken off again within one hold of the write locks.
 */
#include "src/plugins/host/backend/accounting.h"

#include "src/plugins/host/record/nodes.h"

/* What a claim would use once it ran */
typedef struct {
	const uint64_t *tres;
	uint64_t seconds;
	int64_t sign; /* 1 to add it, -1 to take it off */
} usage_t;

/* As it starts a job on whole nodes, Slurm counts all their GRES. */
static void _add_gres_of_nodes(const job_record_t *job_ptr,
			       const cop_nodes_t *nodes, uint64_t *tres)
{
	uint64_t *whole = xcalloc(slurmctld_tres_cnt, sizeof(*whole));
	list_t *gres = NULL;

	COP_EACH_NODE (i, nodes) {
		const node_record_t *node_ptr = node_record_table_ptr[i];

		if (node_ptr && node_ptr->gres_list)
			gres_stepmgr_job_select_whole_node(
				&gres, node_ptr->gres_list, job_ptr->job_id,
				node_ptr->name);
	}
	gres_stepmgr_set_job_tres_cnt(gres, cop_nodes_count(nodes), whole,
				      true);
	for (int i = 0; i < slurmctld_tres_cnt; i++)
		tres[i] = MAX(tres[i], whole[i]);
	FREE_NULL_LIST(gres);
	xfree(whole);
}

/* RET a new array, for xfree(). Needs the TRES lock. */
static uint64_t *_tres(const job_record_t *job_ptr, double cpus, double memory,
		       const cop_nodes_t *nodes)
{
	uint64_t *tres = xcalloc(slurmctld_tres_cnt, sizeof(*tres));

	memcpy(tres, job_ptr->tres_req_cnt, slurmctld_tres_cnt * sizeof(*tres));
	tres[TRES_ARRAY_CPU] = cpus;
	tres[TRES_ARRAY_MEM] = memory;
	tres[TRES_ARRAY_NODE] = cop_nodes_count(nodes);
	if (job_ptr->details &&
	    ((job_ptr->details->whole_node & WHOLE_NODE_REQUIRED) ||
	     !job_ptr->part_ptr->max_share))
		_add_gres_of_nodes(job_ptr, nodes, tres);
	tres[TRES_ARRAY_BILLING] = assoc_mgr_tres_weighted(
		tres, job_ptr->part_ptr->billing_weights,
		slurm_conf.priority_flags, true);
	return tres;
}

/* The counters are unsigned, so taking off undoes adding even if they wrap. */
static void _count(const usage_t *usage, uint32_t *jobs, uint64_t *tres,
		   uint64_t *run_seconds)
{
	*jobs += usage->sign;
	for (int i = 0; i < slurmctld_tres_cnt; i++) {
		if (i == TRES_ARRAY_ENERGY ||
		    usage->tres[i] == NO_CONSUME_VAL64)
			continue;
		tres[i] += usage->sign * usage->tres[i];
		run_seconds[i] += usage->sign * usage->tres[i] * usage->seconds;
	}
}

static void _count_in_qos(const usage_t *usage, const job_record_t *job_ptr,
			  slurmdb_qos_usage_t *qos)
{
	slurmdb_used_limits_t *user = acct_policy_get_user_used_limits(
		&qos->user_limit_list, job_ptr->user_id);
	slurmdb_used_limits_t *account = acct_policy_get_acct_used_limits(
		&qos->acct_limit_list, job_ptr->assoc_ptr->acct);

	_count(usage, &qos->grp_used_jobs, qos->grp_used_tres,
	       qos->grp_used_tres_run_secs);
	_count(usage, &user->jobs, user->tres, user->tres_run_secs);
	_count(usage, &account->jobs, account->tres, account->tres_run_secs);
}

/* The record must point at the claim's partition, whose QOS counts too. */
static void _count_claim(const cop_claim_t *claim, job_record_t *job_ptr,
			 int sign)
{
	const double *held = claim->alloc->total->of;
	cop_nodes_t *nodes = cop_nodes_create(node_record_count);
	usage_t usage = { NULL, claim->job_part->time_limit, sign };
	slurmdb_qos_rec_t *first, *second;
	uint64_t *tres;

	cop_alloc_add_nodes(claim->alloc, nodes);
	usage.tres = tres = _tres(job_ptr, held[COP_CPU], held[COP_MEM], nodes);
	free(nodes);
	if (job_ptr->qos_ptr && job_ptr->qos_ptr->usage_factor >= 0)
		usage.seconds *= job_ptr->qos_ptr->usage_factor;
	acct_policy_set_qos_order(job_ptr, &first, &second);
	if (first)
		_count_in_qos(&usage, job_ptr, first->usage);
	if (second)
		_count_in_qos(&usage, job_ptr, second->usage);
	for (slurmdb_assoc_rec_t *assoc = job_ptr->assoc_ptr; assoc;
	     assoc = assoc->usage->parent_assoc_ptr)
		_count(&usage, &assoc->usage->used_jobs,
		       assoc->usage->grp_used_tres,
		       assoc->usage->grp_used_tres_run_secs);
	xfree(tres);
}

static void _count_claims(const cop_vec_t *claims, const cop_claim_t *but,
			  int sign)
{
	COP_EACH (const cop_claim_t, claim, claims) {
		job_record_t *job_ptr = find_job_record(claim->job->id);
		part_record_t *part_ptr = find_part_record(
			claim->job_part->assoc->partition->name);
		part_record_t *present;

		if (claim == but || !job_ptr || !part_ptr ||
		    !job_ptr->tres_req_cnt || !job_ptr->assoc_ptr)
			continue;
		present = job_ptr->part_ptr;
		job_ptr->part_ptr = part_ptr;
		_count_claim(claim, job_ptr, sign);
		job_ptr->part_ptr = present;
	}
}

/* Slurm would look for another association, under locks of its own. */
static bool _has_association(const job_record_t *job_ptr)
{
	const slurmdb_assoc_rec_t *assoc = job_ptr->assoc_ptr;

	return assoc && assoc->id == job_ptr->assoc_id &&
	       assoc->uid == job_ptr->user_id;
}

extern bool host_accounting_allows(job_record_t *job_ptr,
				   const cop_trial_t *trial, uint32_t cpus,
				   bitstr_t *picked)
{
	assoc_mgr_lock_t locks = { .assoc = WRITE_LOCK,
				   .qos = WRITE_LOCK,
				   .tres = READ_LOCK };
	slurmdb_qos_rec_t *blocking = job_ptr->qos_blocking_ptr;
	uint16_t time_set_by = job_ptr->limit_set.time;
	cop_nodes_t *nodes;
	uint64_t *tres;
	bool allowed;

	if (!(accounting_enforce & ACCOUNTING_ENFORCE_LIMITS))
		return true;
	nodes = host_nodes_of(picked);
	assoc_mgr_lock(&locks);
	tres = _tres(job_ptr, cpus, trial->job_part->tres->of[COP_MEM], nodes);
	_count_claims(&host.ledger->claims, trial->claim, 1);
	_count_claims(trial->other_comps, trial->claim, 1);
	allowed = _has_association(job_ptr) &&
		  acct_policy_job_runnable_pre_select(job_ptr, true) &&
		  acct_policy_job_runnable_post_select(job_ptr, tres, true);
	_count_claims(trial->other_comps, trial->claim, -1);
	_count_claims(&host.ledger->claims, trial->claim, -1);
	assoc_mgr_unlock(&locks);
	job_ptr->qos_blocking_ptr = blocking;
	job_ptr->limit_set.time = time_set_by;
	xfree(tres);
	free(nodes);
	return allowed;
}
