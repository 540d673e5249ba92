/* order.c - the order in which Slurm's schedulers see the waiting jobs */
#include "src/plugins/host/host.h"

#include "src/common/order/order.h"
#include "src/plugins/host/sync.h"

static bool _is_reserved(const job_queue_rec_t *rec)
{
	return rec->resv_ptr || rec->job_ptr->resv_id;
}

/* A task that Slurm has only just split off stands where its array does. */
static int64_t _rank(const job_queue_rec_t *rec)
{
	const cop_ledger_t *ledger = host.ledger;
	const cop_job_t *job = cop_job_find(ledger, rec->job_id);
	const cop_bid_t *bid;

	if (_is_reserved(rec))
		return INT64_MAX;
	if (!job && !(job = cop_job_find(ledger, rec->job_ptr->array_job_id)))
		return 0;
	bid = job->bid_count == 1 ? job->bids :
				    cop_job_bid(job, rec->part_ptr->name);
	return bid ? cop_order_rank(ledger, bid) : 0;
}

/* Nothing changes during a sort, so only its first call finds work here. */
extern bool cop_host_goes_before(const job_queue_rec_t *a,
				 const job_queue_rec_t *b)
{
	if (!host.enforcing)
		return false;
	if (cop_order_is_stale(host.ledger) || host_sync_is_behind()) {
		double started = host_clock();

		host_settle_submitted();
		cop_order_survey(host.ledger);
		host_spend(HOST_TIME_ORDER, started);
	}
	return _rank(a) > _rank(b);
}
