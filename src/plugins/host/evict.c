/* evict.c - have the core hear the claims, and take on the victims it chooses
 */
#include "src/plugins/host/evict.h"

#include "src/common/reclaim/reclaim.h"
#include "src/plugins/host/lock.h"
#include "src/plugins/host/backend/trial.h"
#include "src/plugins/host/prospect.h"
#include "src/plugins/host/backend/reason.h"
#include "src/plugins/host/sync/sync.h"
#include "src/plugins/host/backend/warning.h"

/* After a restart, no job starts for up to this long while nodes report. */
#define WARMING_SECONDS 15

static struct {
	bitstr_t *stuck;
	uint32_t exempt_priority; /* min_exempt_priority; 0 until it is read */
	double warming_ends;
	unsigned asked; /* in this turn, whether there is time for a claim more
			 */
	bool cut_short;
} preemptions;

static void _read_parameters(void)
{
	const char *params = slurm_conf.preempt_params;
	const char *found = xstrcasestr(params, "min_exempt_priority=");

	preemptions.exempt_priority =
		found ? strtoul(strchr(found, '=') + 1, NULL, 10) : NO_VAL;
	/* Slurm reads this one only when it preempts by itself. */
	if (host.own_preempt)
		preempt_send_user_signal =
			xstrcasestr(params, "send_user_signal") ||
			xstrcasestr(slurm_conf.slurmctld_params,
				    "preempt_send_user_signal");
}

static bool _exempt(void *arg, const cop_job_t *job)
{
	job_record_t *job_ptr = find_job_record(job->id);

	(void) arg;
	return !job_ptr || !IS_JOB_RUNNING(job_ptr) || job_ptr->preempt_time ||
	       job_ptr->priority > preemptions.exempt_priority ||
	       (host.own_preempt &&
		job_ptr->part_ptr->preempt_mode == PREEMPT_MODE_OFF) ||
	       acct_policy_is_job_preempt_exempt(job_ptr);
}

static bool _cleaning(void *arg, uint32_t node)
{
	(void) arg;
	return bit_test(cg_node_bitmap, node);
}

/* However long the ranking took, one claim is heard. */
static bool _out_of_time(void *arg)
{
	(void) arg;
	preemptions.cut_short = preemptions.asked++ && host_lock_is_spent();
	return preemptions.cut_short;
}

static bool _overdue(void *arg)
{
	(void) arg;
	return host_lock_is_overdue();
}

/* One claim may have thousands of victims, so their texts are written later. */
static void _evict(void *arg, const cop_preemption_t *preemption)
{
	const cop_job_t *job = preemption->victim;
	job_record_t *job_ptr = find_job_record(job->id);
	host_victim_t chosen = {
		.grace = MIN(cop_job_grace(job), YEAR_SECONDS),
		.claimant = preemption->claimant->id,
		.claimant_queue = preemption->assoc->queue->name,
		.grounds = (char *) preemption->grounds,
		.ran = preemption->ran,
		.figures =
			&(host_figures_t){
				.queue = job->parts->assoc->queue->name,
				.of_victim =
					(char *) preemption->victim_figures,
				.of_claimant =
					(char *) preemption->claimant_figures,
				.resource = preemption->resource,
				.amount = job->alloc->total
						  ->of[preemption->resource],
			},
	};

	(void) arg;
	if (job_ptr->het_job_id && find_job_record(job_ptr->het_job_id))
		job_ptr = find_job_record(job_ptr->het_job_id);
	if (host.reclaiming)
		host_victim_choose(job_ptr, &chosen);
	else
		host_warning_log(job_ptr, &chosen, "would preempt");
}

/* The reasons of those that have no claim yet wait for the next refresh. */
static void _show_claims(void)
{
	COP_EACH (const cop_claim_t, claim, &host.ledger->claims) {
		job_record_t *job_ptr = find_job_record(claim->job->id);

		if (job_ptr)
			host_reason_show(job_ptr, claim->job, WAIT_NO_REASON);
	}
}

/* RET whether a claim from before the restart might fail for a silent node */
static bool _awaits_nodes(void)
{
	const node_record_t *node_ptr;

	if (!preemptions.warming_ends)
		preemptions.warming_ends = host_clock() + WARMING_SECONDS;
	if (host_clock() > preemptions.warming_ends)
		return false;
	for (int i = 0; (node_ptr = next_node(&i)); i++)
		if ((IS_NODE_UNKNOWN(node_ptr) ||
		     IS_NODE_NO_RESPOND(node_ptr)) &&
		    !IS_NODE_DOWN(node_ptr) &&
		    !IS_NODE_POWERED_DOWN(node_ptr) &&
		    !IS_NODE_POWERING_UP(node_ptr))
			return true;
	return false;
}

/* RET whether to hear claims in this turn. One in progress never waits. */
static bool _is_time_to_hear(void)
{
	if (host.warming)
		return !_awaits_nodes();
	return host.ledger->claims.count || host_order_renew();
}

extern bool host_reclaim(void)
{
	cop_reclaim_ops_t site = { host_probe_describe,
				   host_probe_confirm,
				   _exempt,
				   _cleaning,
				   _evict,
				   host_prospect_lasts,
				   _out_of_time,
				   preemptions.stuck,
				   host.reclaiming,
				   _overdue };
	size_t holds = host.ledger->claims.count;
	bool room_is_free;
	double started;

	if (!preemptions.exempt_priority)
		_read_parameters();
	if (!_is_time_to_hear())
		return false;
	started = host_clock();
	preemptions.asked = 0;
	preemptions.cut_short = false;
	host_settle();
	room_is_free = cop_reclaim(host.ledger, &site);
	host_settle();
	if (host.reclaiming)
		_show_claims();
	if (room_is_free || host.warming || host.ledger->claims.count < holds)
		schedule(false);
	host.warming = false;
	host_spend(HOST_TIME_RECLAIM, started);
	return preemptions.cut_short;
}

extern void host_evict_note_cleaning(const job_record_t *job_ptr)
{
	if (!job_ptr) {
		FREE_NULL_BITMAP(preemptions.stuck);
		preemptions.stuck = bit_alloc(node_record_count);
	} else if (IS_JOB_COMPLETING(job_ptr) && job_ptr->node_bitmap_cg &&
		   host.ledger->now - job_ptr->end_time > COP_HOLD_OVERDUE) {
		bit_or(preemptions.stuck, job_ptr->node_bitmap_cg);
	}
}

extern void host_evict_free(void)
{
	FREE_NULL_BITMAP(preemptions.stuck);
	memset(&preemptions, 0, sizeof(preemptions));
}

static const cop_job_t *_find(const job_record_t *job_ptr)
{
	return host.ledger ? cop_job_find(host.ledger, job_ptr->job_id) : NULL;
}

/* To requeue a job of scrontab ends this run, and keeps its schedule. */
extern uint16_t cop_host_preempt_mode(const job_record_t *job_ptr)
{
	const cop_job_t *job = _find(job_ptr);

	if (job && job->parts->assoc->queue->conf->cancel &&
	    !(job_ptr->bit_flags & CRON_JOB))
		return PREEMPT_MODE_CANCEL;
	return PREEMPT_MODE_REQUEUE;
}

extern uint32_t cop_host_grace_time(const job_record_t *job_ptr)
{
	const cop_job_t *job = _find(job_ptr);

	return job ? MIN(cop_job_grace(job), YEAR_SECONDS) : 0;
}
