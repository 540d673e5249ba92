/* refresh.c - bring the whole ledger up to date */
#include "src/plugins/host/sync/refresh.h"

#include "src/common/ledger/check.h"
#include "src/common/sched/tick.h"
#include "src/plugins/host/record/allocation.h"
#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/record/names.h"
#include "src/plugins/host/backend/reason.h"
#include "src/plugins/host/sync/standing.h"
#include "src/plugins/host/sync/sync.h"

#define MAX_GAP 15 /* seconds */

static struct {
	double started;
	double cost; /* in processor time, which load does not swell */
} last;

/* Events alone must have kept the ledger right; a refresh would hide that. */
static int _audit_record(void *x, void *running)
{
	job_record_t *job_ptr = x;
	const cop_job_t *job = cop_job_find(host.ledger, job_ptr->job_id);
	cop_alloc_t *alloc;

	if (!IS_JOB_RUNNING(job_ptr) && !IS_JOB_SUSPENDED(job_ptr))
		return 0;
	(*(size_t *) running)++;
	if (!job || !job->alloc) {
		error("coppice: audit: %pJ runs, and is not charged", job_ptr);
		return 0;
	}
	alloc = host_alloc_of_record(job_ptr, job->parts->assoc->queue,
				     job->state == COP_SUSPENDED);
	if (!cop_tres_equal(alloc->total, job->alloc->total))
		error("coppice: audit: %pJ is charged the wrong size", job_ptr);
	cop_alloc_destroy(host.ledger, alloc);
	return 0;
}

static void _audit(void)
{
	size_t running = 0;
	cop_error_t err;

	list_for_each_ro(job_list, _audit_record, &running);
	if (running != host.ledger->running.count)
		error("coppice: audit: %zu jobs run, and %zu are charged",
		      running, host.ledger->running.count);
	if (cop_ledger_check(host.ledger, &err) < 0)
		error("coppice: audit: %s", err.text);
	info("coppice: audited %zu jobs", host.ledger->job_count);
}

extern void host_refresh(void)
{
	double cpu = host_seconds(CLOCK_THREAD_CPUTIME_ID);
	bool first = !host.started;

	last.started = host_clock();
	if (first)
		host_names_start();
	host_settle_submitted();
	if ((slurm_conf.debug_flags & DEBUG_FLAG_BURST_BUF) && !first)
		_audit();
	host_cluster_read();
	host_sync_all(host_cluster_was_rewired());
	host.sched->order->spares_standing = first;
	cop_tick_refresh(host.sched, true);
	host_standing_show_all();
	host_reasons_show_all();
	host_spend(HOST_TIME_REFRESH, last.started);
	/* Slurm loads reservations after the first refresh: another is due. */
	last.cost = first ? 0 : host_seconds(CLOCK_THREAD_CPUTIME_ID) - cpu;
}

extern bool host_refresh_within(double part)
{
	if (host_clock() - last.started < MIN(last.cost / part, MAX_GAP) &&
	    !host_names_are_due())
		return false;
	host_refresh();
	return true;
}
