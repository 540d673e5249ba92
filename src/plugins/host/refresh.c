/* refresh.c - bring the whole ledger up to date */
#include "src/plugins/host/host.h"

#include "src/common/order/order.h"
#include "src/plugins/host/applicant.h"
#include "src/plugins/host/cluster.h"
#include "src/plugins/host/reason.h"
#include "src/plugins/host/sync.h"

static bool _lets_in(const cop_job_t *job, const cop_queue_t *queue)
{
	job_record_t *job_ptr = find_job_record(job->id);
	host_applicant_t applicant;
	char *refusal;
	bool allowed;

	if (!job_ptr || !host_applicant_of_record(&applicant, job_ptr))
		return false;
	refusal = cop_admit_access(queue, &applicant.core);
	allowed = !refusal;
	free(refusal);
	host_applicant_free(&applicant);
	return allowed;
}

extern void host_refresh(void)
{
	double started = host_clock();
	bool resized;

	host_settle_submitted();
	host_cluster_read();
	resized = host.ledger->rewired;
	cop_cluster_measure(host.ledger);
	host_sync_all(resized);
	cop_order_review(host.ledger, _lets_in);
	host_reasons_show_all();
	host_spend(HOST_TIME_REFRESH, started);
}
