/* gate.c - the veto that each of Slurm's schedulers asks for */
#include "src/plugins/host/hooks/gate.h"

#include "src/common/sched/backfill.h"
#include "src/common/sched/pass.h"
#include "src/plugins/host/backend/reason.h"
#include "src/plugins/host/backend/selector.h"
#include "src/plugins/host/backend/trial.h"
#include "src/plugins/host/hooks/submit.h"
#include "src/plugins/host/record/names.h"
#include "src/plugins/host/sync/sync.h"

/* What Slurm overwrites in a job that is vetoed */
typedef struct {
	uint32_t id;
	uint32_t reason;
	time_t start_time;
} veto_t;

static cop_vec_t vetoes;

/* Slurm tells no plugin that a cycle is over, but it counts them. */
static void _note_new_cycles(void)
{
	static uint32_t passes, backfills;

	if (passes != slurmctld_diag_stats.schedule_cycle_counter)
		cop_pass_end(host.sched);
	if (backfills != slurmctld_diag_stats.bf_cycle_counter)
		cop_backfill_end_cycle(host.sched);
	passes = slurmctld_diag_stats.schedule_cycle_counter;
	backfills = slurmctld_diag_stats.bf_cycle_counter;
}

/* With no start time, Slurm calls back at the end of the pass. RET false */
static bool _veto(job_record_t *job_ptr, uint32_t reason)
{
	veto_t *veto = cop_calloc(1, sizeof(*veto));

	*veto = (veto_t){ job_ptr->job_id, reason, job_ptr->start_time };
	cop_vec_add(&vetoes, veto);
	job_ptr->start_time = 0;
	return false;
}

static bool _judge(job_record_t *job_ptr, cop_job_t *job,
		   cop_job_part_t *job_part, bool test_only)
{
	host_call_t call = { .test.job_ptr = job_ptr };
	cop_selection_t asked;
	cop_admission_t answer;

	if (!job_part || !host_names_known(job_ptr))
		return _veto(job_ptr, WAIT_PRIORITY);
	host_selection_init(&asked, &call, job, job_part);
	asked.caller = host_caller(job_ptr);
	answer = cop_pass_judge(host.sched, &asked, test_only);
	return answer == COP_MAY_TRY ||
	       _veto(job_ptr, answer == COP_WAITS_FOR_ROOM ? WAIT_RESOURCES :
							     WAIT_PRIORITY);
}

/*
 * Each submission asks this of every waiting job, only to see whether the new
 * one may start before the next pass. The last ranking's word is enough.
 */
static bool _stands_in_line(const job_record_t *job_ptr)
{
	const cop_job_t *job = cop_job_find(host.ledger, job_ptr->job_id);

	/* A job that no ranking has seen yet counts as blocked. */
	return !job || !job->shown ||
	       !cop_order_is_blocked(host.sched->order, job);
}

extern cop_job_t *host_gate_find(job_record_t *job_ptr,
				 cop_job_part_t **job_part)
{
	bool known;
	cop_job_t *job;

	if (host_in_request())
		host_settle();
	else
		host_settle_submitted();
	_note_new_cycles();
	known = cop_job_find(host.ledger, job_ptr->job_id);
	if (!(job = host_sync_find(job_ptr)) || job->state != COP_WAITING)
		return NULL;
	/* It may be a job of --test-only, whose record goes without a word. */
	if (!known && host_in_request())
		host_sync_doubt(job);
	*job_part = cop_job_find_part(job, job_ptr->part_ptr->name);
	/* One of the job's reservations may have brought that partition. */
	if (!*job_part && job_ptr->resv_list)
		cop_host_changed(job_ptr);
	return job;
}

extern bool cop_host_gate(job_record_t *job_ptr, bool test_only)
{
	cop_job_t *job;
	cop_job_part_t *job_part;

	if (!host.ledger || host_in_trial())
		return true;
	if (!host.enforcing) {
		if (!test_only && (job = host_gate_find(job_ptr, &job_part)))
			host_reason_show(job_ptr, job, WAIT_NO_REASON);
		return true;
	}
	if (test_only && host_in_request() && !host_is_submitting(job_ptr))
		return _stands_in_line(job_ptr);
	/* A veto here would keep Slurm from checking that it can ever run. */
	if (test_only && host_in_request() && !host_is_immediate())
		return true;
	job = host_gate_find(job_ptr, &job_part);
	return !job || _judge(job_ptr, job, job_part, test_only);
}

/* The last veto of a job has its reason, and the first its start time. */
extern void cop_host_end_pass(void)
{
	if (!host.ledger)
		return;
	host_settle_submitted();
	for (size_t i = vetoes.count; i--;) {
		const veto_t *veto = vetoes.items[i];
		job_record_t *job_ptr = find_job_record(veto->id);
		cop_job_t *job = cop_job_find(host.ledger, veto->id);

		if (!job_ptr || !job || job->state != COP_WAITING)
			continue;
		job_ptr->start_time = veto->start_time;
		host_reason_show(job_ptr, job, veto->reason);
	}
	cop_vec_free(&vetoes, free);
	cop_pass_end(host.sched);
}

extern cop_caller_t host_caller(const job_record_t *job_ptr)
{
	if (job_ptr->bit_flags & BACKFILL_TEST)
		return COP_CALLER_PLAN;
	if (job_ptr->bit_flags & BACKFILL_SCHED)
		return COP_CALLER_BACKFILL;
	return host_in_request() ? COP_CALLER_REQUEST : COP_CALLER_MAIN;
}
