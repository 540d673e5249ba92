/* reclaim.c - the steps of a tick that look at waiting jobs */
#include "src/plugins/host/hooks/reclaim.h"

#include "src/common/sched/prospect.h"
#include "src/common/sched/tick.h"
#include "src/plugins/host/backend/reason.h"
#include "src/plugins/host/hooks/order.h"
#include "src/plugins/host/sync/standing.h"
#include "src/plugins/host/sync/sync.h"

/* After a restart, no job starts for up to this long while nodes report. */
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

/* RET whether a claim from before the restart might fail for a silent node */
static bool _awaits_nodes(void)
{
	const node_record_t *node_ptr;

	if (!host.warming_ends)
		host.warming_ends = host_clock() + WARMING_SECONDS;
	if (host_clock() > host.warming_ends)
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

	/* A claim in progress never waits for the next ranking. */
	if (host.sched->warming ?
		    _awaits_nodes() :
		    !host.ledger->claims.count && !host_order_renew())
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
