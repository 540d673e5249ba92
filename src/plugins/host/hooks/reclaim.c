/* reclaim.c - the steps of a tick that look at waiting jobs */
#include "src/plugins/host/hooks/reclaim.h"

#include "src/common/sched/prospect.h"
#include "src/common/sched/tick.h"
#include "src/plugins/host/backend/reason.h"
#include "src/plugins/host/hooks/order.h"
#include "src/plugins/host/sync/standing.h"
#include "src/plugins/host/sync/sync.h"

/* After a restart, claims wait for up to this long while nodes report. */
#define WARMING_SECONDS 15

/* The reasons of jobs that have no claim yet wait for the next refresh. */
static void _show_claims(void)
{
	COP_EACH (const cop_claim_t, claim, &host.ledger->claims) {
		job_record_t *job_ptr = find_job_record(claim->job->id);

		if (job_ptr)
			host_reason_show(job_ptr, claim->job, WAIT_NO_REASON);
	}
}

static bool _is_any_node_silent(void)
{
	const node_record_t *node_ptr;

	for (int i = 0; (node_ptr = next_node(&i)); i++)
		if ((IS_NODE_UNKNOWN(node_ptr) ||
		     IS_NODE_NO_RESPOND(node_ptr)) &&
		    !IS_NODE_DOWN(node_ptr) &&
		    !IS_NODE_POWERED_DOWN(node_ptr) &&
		    !IS_NODE_POWERING_UP(node_ptr))
			return true;
	return false;
}

/*
 * After a restart, Slurm offers a node only once it has reported. Until then a
 * restored claim might fail, and a new one would miss the cheapest victims.
 */
static bool _awaits_nodes(void)
{
	double now = host_clock();

	if (!host.warming_ends)
		host.warming_ends = now + WARMING_SECONDS;
	if (now < host.warming_ends && !_is_any_node_silent())
		host.warming_ends = now;
	return now < host.warming_ends;
}

extern void host_review_prospects(void)
{
	double started = host_clock();
	bool changed;

	host_settle_submitted();
	changed = cop_prospects_review(host.sched);
	host_spend(HOST_TIME_GATE, started);
	if (changed && host_order_renew())
		host_reasons_show_all();
}

extern bool host_reclaim(void)
{
	bool claims_left;
	double started;

	if (_awaits_nodes())
		return false;
	/* A claim in progress never waits for the next ranking. */
	if (!host.sched->warming && !host.ledger->claims.count &&
	    !host_order_renew())
		return false;
	started = host_clock();
	host_settle();
	claims_left = cop_tick_reclaim(host.sched);
	host_settle();
	host_standing_show_all();
	if (host.reclaiming)
		_show_claims();
	host_spend(HOST_TIME_RECLAIM, started);
	return claims_left;
}
