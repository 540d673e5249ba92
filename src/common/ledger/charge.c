/* charge.c - what a job adds to limits and shares */
#include "src/common/ledger/exclusive.h"

#include "src/common/ledger/suspension.h"

static bool _charged_before(const cop_job_t *job,
			    const cop_job_part_t *job_part,
			    cop_limit_kind_t kind,
			    const cop_limit_usage_t *limit_usage)
{
	for (const cop_job_part_t *other = job->parts; other < job_part;
	     other++)
		COP_EACH (const cop_limit_usage_t, known,
			  &other->home->limit_usages[kind])
			if (known == limit_usage)
				return true;
	return false;
}

/* A job of several partitions or queues counts once under each limit. */
static void _charge_job_parts(const cop_job_t *job, cop_limit_kind_t kind,
			      int sign)
{
	for (size_t i = 0; i < job->part_count; i++) {
		const cop_job_part_t *job_part = &job->parts[i];

		if (i && job_part->barred)
			break;
		COP_EACH (cop_limit_usage_t, limit_usage,
			  &job_part->home->limit_usages[kind])
			if (!_charged_before(job, job_part, kind, limit_usage))
				cop_usage_add(&limit_usage->usage, COP_USED,
					      job_part->tres,
					      (double) sign * job->tasks, NULL);
	}
}

extern void cop_job_charge_queued(const cop_job_t *job, int sign)
{
	_charge_job_parts(job, COP_LIMIT_SUBMITTED, sign);
	if (!job->started)
		_charge_job_parts(job, COP_LIMIT_PENDING, sign);
}

extern void cop_job_charge_leaving(const cop_job_t *job, int sign,
				   cop_whatif_t *whatif)
{
	const cop_queue_assoc_t *assoc = job->parts->assoc;

	if (job->state == COP_RUNNING)
		cop_alloc_charge_limits(job->alloc, assoc, COP_LIMIT_SOFT,
					COP_LEAVING, sign, whatif);
	if (!job->reserved)
		cop_alloc_charge_shares(job->alloc, assoc, COP_LEAVING, sign,
					whatif);
}

/* The going of a guaranteed job may let borrowed ones be promoted. */
static void _charge_standing(cop_ledger_t *ledger, const cop_job_t *job,
			     int sign)
{
	const cop_queue_assoc_t *assoc = job->parts->assoc;

	if (job->standing == COP_STANDING_IDLE)
		ledger->idle_jobs += sign;
	if (job->standing != COP_STANDING_GUARANTEED || job->reserved)
		return;
	cop_alloc_charge_assured(job->alloc, assoc, COP_USED, sign, NULL);
	ledger->may_demote |= sign > 0;
	if (sign < 0 && cop_share_has_borrowed(assoc->share))
		assoc->share->opened = ledger->standing_due = true;
}

extern void cop_job_charge(cop_ledger_t *ledger, const cop_job_t *job, int sign)
{
	const cop_queue_assoc_t *assoc = job->parts->assoc;

	if (sign < 0)
		cop_ledger_touch(ledger);
	cop_job_touch(ledger, job);
	cop_job_charge_queued(job, sign);
	if (job->state == COP_WAITING)
		return;
	if (job->state == COP_RUNNING) {
		cop_alloc_charge_limits(job->alloc, assoc, COP_LIMIT_RUNNING,
					COP_USED, sign, NULL);
		cop_alloc_charge_limits(job->alloc, assoc, COP_LIMIT_SOFT,
					COP_USED, sign, NULL);
	}
	if (!job->reserved)
		cop_alloc_charge_shares(job->alloc, assoc, COP_USED, sign,
					NULL);
	_charge_standing(ledger, job, sign);
	cop_suspension_charge(job, sign);
	cop_usage_add(&ledger->license_use, COP_USED, job->alloc->total, sign,
		      NULL);
	cop_job_enter_nodes(ledger, job, sign);
	if (job->leaving)
		cop_job_charge_leaving(job, sign, NULL);
	if (ledger->observer)
		ledger->observer->charged(ledger->observer_arg, job, sign);
}
