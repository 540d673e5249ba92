/* standing.c - which running jobs are guaranteed, and which are borrowed */
#include "src/common/order/standing.h"

#include "src/common/share/share.h"
#include "src/common/util/memory.h"

static bool _is_of_class(const cop_job_part_t *job_part)
{
	return job_part->job_class == COP_CLASS_GUARANTEED;
}

/* RET what the job costs the pool's shares, or NULL if it is on no such node */
static const cop_tres_t *_charge(const cop_job_t *job)
{
	return job->reserved ? NULL :
			       cop_alloc_extent(job->alloc)->on[COP_SHARED];
}

/*
 * RET what is left of the guarantee for that job. Claims and waiting jobs of
 * the class guaranteed come before every job of another class.
 */
static double _room(const cop_order_t *order, const cop_job_part_t *job_part,
		    int r)
{
	const cop_share_t *share = job_part->assoc->share;

	return share->of[r].guaranteed -
	       cop_usage_held(&share->assured, r,
			      _is_of_class(job_part) ? NULL : &order->demand);
}

/* RET whether there is room for more in each resource that judges charge */
static bool _has_room(const cop_order_t *order, const cop_job_part_t *job_part,
		      const cop_tres_t *charge, cop_mask_t more)
{
	cop_mask_t judged = cop_share_judged(job_part->assoc->share, charge);

	COP_EACH_BIT (r, judged)
		if (cop_above(more & COP_BIT(r) ? charge->of[r] : 0,
			      _room(order, job_part, r)))
			return false;
	return judged;
}

static bool _is_on_closed_node(const cop_alloc_t *alloc)
{
	const cop_ledger_t *ledger = alloc->ledger;

	for (uint32_t i = 0; ledger->closers && i < alloc->count; i++)
		if (ledger->cluster.nodes[alloc->node_allocs[i].node].closers)
			return true;
	return false;
}

/* A shared or closed node may cost nothing more, which only charging shows. */
static bool _may_fit(const cop_order_t *order, const cop_job_t *job)
{
	const cop_job_part_t *job_part = job->parts;

	if (job->alloc->on[COP_FOREIGN] || !job_part->assoc->queue->parent)
		return job->reserved;
	return !_charge(job) ||
	       _has_room(order, job_part, _charge(job),
			 _is_on_closed_node(job->alloc) ? 0 :
							  ~COP_BIT(COP_NODE));
}

/* Makes the job guaranteed if it fits, or else borrowed. */
static void _promote(cop_order_t *order, cop_job_t *job)
{
	cop_ledger_t *ledger = order->ledger;
	uint32_t version = ledger->standing_version;
	bool was_borrowed = job->standing == COP_STANDING_BORROWED;

	if (_may_fit(order, job)) {
		cop_job_set_standing(ledger, job, COP_STANDING_GUARANTEED);
		if (!_charge(job) ||
		    _has_room(order, job->parts, _charge(job), 0))
			return;
	}
	cop_job_set_standing(ledger, job, COP_STANDING_BORROWED);
	if (was_borrowed)
		ledger->standing_version = version;
}

/* A job that has never fitted its guarantee must not be safe beyond it. */
static void _enrol(cop_order_t *order, cop_job_t *job)
{
	_promote(order, job);
	if (_is_of_class(job->parts) &&
	    job->standing != COP_STANDING_GUARANTEED)
		job->parts->job_class = COP_CLASS_NORMAL;
}

/* One component must not shield others that have lost the class, or lack it. */
static void _match_other_comps(cop_ledger_t *ledger, cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job) {
		if (comp->alloc && !_is_of_class(comp->parts)) {
			job->parts->job_class = COP_CLASS_NORMAL;
			ledger->standing_version++;
		}
	}
}

/* RET whether the guaranteed jobs of this one's queue have outgrown it */
static bool _is_over(const cop_job_t *job)
{
	const cop_share_t *share = job->parts->assoc->share;

	if (job->alloc->on[COP_FOREIGN] || !_charge(job))
		return job->alloc->on[COP_FOREIGN] && !job->reserved;
	COP_EACH_BIT (r, cop_share_judged(share, _charge(job))) {
		const double *of = share->assured.of[r];

		if (cop_above(of[COP_USED] + of[COP_CLOSED],
			      share->of[r].guaranteed))
			return true;
	}
	return false;
}

/* Jobs of the class guaranteed come first, and then the oldest. */
static int _compare_seniority(const void *a, const void *b)
{
	const cop_job_t *x = *(cop_job_t *const *) a;
	const cop_job_t *y = *(cop_job_t *const *) b;

	if (_is_of_class(x->parts) != _is_of_class(y->parts))
		return _is_of_class(x->parts) ? -1 : 1;
	if (x->since != y->since)
		return x->since < y->since ? -1 : 1;
	return (x->id > y->id) - (x->id < y->id);
}

static void _demote_newest(cop_ledger_t *ledger)
{
	cop_vec_t jobs = { 0 };

	COP_EACH (cop_job_t, job, &ledger->running)
		if (job->standing == COP_STANDING_GUARANTEED && _is_over(job))
			cop_vec_add(&jobs, job);
	cop_vec_sort(&jobs, _compare_seniority);
	for (size_t i = jobs.count; i--;)
		if (_is_over(jobs.items[i]))
			cop_job_set_standing(ledger, jobs.items[i],
					     COP_STANDING_BORROWED);
	if (jobs.count)
		cop_ledger_touch(ledger);
	cop_vec_free(&jobs, NULL);
}

static void _promote_oldest(cop_order_t *order)
{
	cop_vec_t jobs = { 0 };

	COP_EACH (cop_job_t, job, &order->ledger->running) {
		job->parts->assoc->share->opened = false;
		if (!job->standing ||
		    (job->standing == COP_STANDING_BORROWED && !job->leaving &&
		     !job->suspension && _may_fit(order, job)))
			cop_vec_add(&jobs, job);
	}
	cop_vec_sort(&jobs, _compare_seniority);
	COP_EACH (cop_job_t, job, &jobs)
		if (job->standing)
			_promote(order, job);
		else
			_enrol(order, job);
	cop_vec_free(&jobs, NULL);
}

/* RET whether older borrowed jobs may have a better right to the room */
static bool _must_await_review(const cop_job_t *job)
{
	const cop_share_t *share = job->parts->assoc->share;

	if (!share->opened || _is_of_class(job->parts) || !_charge(job))
		return false;
	COP_EACH_BIT (r, cop_share_judged(share, _charge(job)))
		if (cop_above(cop_usage_standing(&share->usage, r, NULL),
			      share->of[r].guaranteed))
			return true;
	return false;
}

extern void cop_standing_give(cop_order_t *order, cop_job_t *job, bool checked)
{
	cop_ledger_t *ledger = order->ledger;

	if (job->standing)
		return;
	if (_must_await_review(job)) {
		cop_job_set_standing(ledger, job, COP_STANDING_BORROWED);
		ledger->standing_due = true;
	} else if (checked) {
		_promote(order, job);
	} else {
		_enrol(order, job);
	}
}

/* What a job had in its reservation was never checked against the guarantee. */
extern cop_standing_t cop_standing_kept(const cop_job_t *job,
					const cop_alloc_t *alloc)
{
	const cop_tres_t *before =
		job->alloc ? job->alloc->on[COP_RESERVED] : NULL;
	const cop_tres_t *after = alloc->on[COP_RESERVED];

	if (before && (!after || after->of[COP_NODE] < before->of[COP_NODE]))
		return COP_STANDING_NONE;
	return job->standing;
}

extern cop_standing_t cop_standing_foresee(const cop_order_t *order,
					   const cop_job_part_t *job_part)
{
	cop_tres_t rest;
	const cop_tres_t *pooled;

	if (job_part->job_class != COP_CLASS_NORMAL)
		return _is_of_class(job_part) ? COP_STANDING_GUARANTEED :
						COP_STANDING_IDLE;
	pooled = cop_pooled_charge(job_part, NULL, &rest);
	return !pooled->has || _has_room(order, job_part, pooled,
					 ~(cop_mask_t) 0) ?
		       COP_STANDING_GUARANTEED :
		       COP_STANDING_BORROWED;
}

extern cop_standing_t cop_standing_of_whole(const cop_job_t *job)
{
	cop_standing_t lowest = COP_STANDING_GUARANTEED;

	COP_EACH_HET_COMP (comp, job)
		if (comp->alloc)
			lowest = COP_MIN(lowest, comp->standing ?
							 comp->standing :
							 COP_STANDING_BORROWED);
	return lowest;
}

extern void cop_standing_review(cop_order_t *order)
{
	cop_ledger_t *ledger = order->ledger;

	/* What a closed node costs changes with each job that is on it. */
	if (!order->spares_standing &&
	    (ledger->may_demote || ledger->closers)) {
		_demote_newest(ledger);
		ledger->may_demote = false;
	}
	_promote_oldest(order);
	COP_EACH (cop_job_t, job, &ledger->running)
		if (job->next_comp && _is_of_class(job->parts))
			_match_other_comps(ledger, job);
	ledger->standing_due = false;
}
