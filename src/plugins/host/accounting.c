/* accounting.c - Slurm's own limits, for a job that has a claim */
#include "src/plugins/host/accounting.h"

/* RET a new array, for xfree() */
static uint64_t *_tres(const job_record_t *job_ptr, double cpus, double memory,
		       double nodes)
{
	uint64_t *tres = xcalloc(slurmctld_tres_cnt, sizeof(*tres));

	memcpy(tres, job_ptr->tres_req_cnt, slurmctld_tres_cnt * sizeof(*tres));
	tres[TRES_ARRAY_CPU] = cpus;
	tres[TRES_ARRAY_MEM] = memory;
	tres[TRES_ARRAY_NODE] = nodes;
	tres[TRES_ARRAY_BILLING] = assoc_mgr_tres_weighted(
		tres, job_ptr->part_ptr->billing_weights,
		slurm_conf.priority_flags, false);
	return tres;
}

/* As backfill does for a heterogeneous job: a run that ends as it begins. */
static void _end_pretence(job_record_t *job_ptr)
{
	time_t end = job_ptr->end_time, expected = job_ptr->end_time_exp;
	uint32_t state = job_ptr->job_state;

	job_ptr->end_time = job_ptr->start_time;
	job_ptr->end_time_exp = host.ledger->now;
	job_state_set(job_ptr, JOB_COMPLETE | JOB_COMPLETING);
	acct_policy_job_fini(job_ptr, false);
	job_state_set(job_ptr, state);
	job_ptr->end_time = end;
	job_ptr->end_time_exp = expected;
}

static void _pretend_claims_run(bool run)
{
	COP_EACH (const cop_claim_t, claim, &host.ledger->claims) {
		job_record_t *job_ptr = find_job_record(claim->job->id);
		const double *size = claim->layout->total->of;
		uint64_t *allocated;

		if (!job_ptr || !job_ptr->tres_req_cnt)
			continue;
		allocated = job_ptr->tres_alloc_cnt;
		job_ptr->tres_alloc_cnt = _tres(job_ptr, size[COP_CPU],
						size[COP_MEM], size[COP_NODE]);
		if (run)
			acct_policy_job_begin(job_ptr, false);
		else
			_end_pretence(job_ptr);
		xfree(job_ptr->tres_alloc_cnt);
		job_ptr->tres_alloc_cnt = allocated;
	}
}

extern bool host_accounting_allows(job_record_t *job_ptr, const cop_bid_t *bid,
				   uint32_t cpus, uint32_t nodes)
{
	uint64_t *tres;
	bool allowed;

	if (!(accounting_enforce & ACCOUNTING_ENFORCE_LIMITS))
		return true;
	tres = _tres(job_ptr, cpus, bid->size->of[COP_MEM], nodes);
	_pretend_claims_run(true);
	allowed = acct_policy_job_runnable_pre_select(job_ptr, false) &&
		  acct_policy_job_runnable_post_select(job_ptr, tres, false);
	_pretend_claims_run(false);
	xfree(tres);
	return allowed;
}
