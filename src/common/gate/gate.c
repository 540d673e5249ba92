/* gate.c - the rules on how much may run: limits and ceilings */
#include "src/common/gate/gate.h"

#include <stdlib.h>

#include "src/common/ledger/closed.h"
#include "src/common/share/share.h"
#include "src/common/util/alloc.h"

typedef struct {
	const cop_attempt_t *attempt;
	const cop_seat_t *seat;
	const cop_size_t *size;
	bool on_empty; /* as if nothing ran */
	cop_verdict_t *verdict;
	cop_mask_t charged; /* its shares have these of it already */
} test_t;

/* RET the nodes that the job adds to those that the meter has */
static double _fresh_nodes(const test_t *test, const cop_meter_t *meter,
			   double nodes)
{
	const cop_layout_t *layout = test->attempt->layout;

	if (!meter->counts_nodes || test->attempt->bid->whole_nodes)
		return nodes;
	if (!layout)
		return fmax(nodes - meter->of[COP_NODE][COP_USED], 0);
	for (uint32_t i = 0; i < layout->count; i++)
		nodes -= cop_meter_has_node(meter, layout->slots[i].node);
	return nodes;
}

/* RET what the job may have of closed nodes that the meter is charged for */
static double _prepaid(const test_t *test, const cop_meter_t *meter,
		       int resource)
{
	const cop_layout_t *layout = test->attempt->layout;

	if (layout)
		return cop_closed_prepaid(meter, layout, resource);
	return test->attempt->bid->whole_nodes ? 0 :
						 meter->of[resource][COP_IDLE];
}

/* RET true if it fits, else false with the numbers in the verdict */
static bool _fits(const test_t *test, const cop_meter_t *meter, int resource,
		  double need, double max)
{
	cop_verdict_t *verdict = test->verdict;
	double used = 0;

	if (meter && !test->on_empty)
		used = cop_meter_held(meter, resource);
	if (!cop_above(used + need, max))
		return true;
	if (resource == COP_NODE && meter && !test->on_empty) {
		need = _fresh_nodes(test, meter, need);
		verdict->tight = true;
		if (!cop_above(used + need, max))
			return true;
	} else if (meter && !test->on_empty) {
		need -= _prepaid(test, meter, resource);
		verdict->tight = true;
		if ((test->charged && !cop_above(need, 0)) ||
		    !cop_above(used + need, max))
			return true;
	}
	*verdict = (cop_verdict_t){
		.meter = meter,
		.resource = resource,
		.used = used,
		.need = need,
		.max = max,
	};
	return false;
}

static bool _refuse(const test_t *test, cop_cause_t cause,
		    const cop_queue_t *queue)
{
	test->verdict->cause = cause;
	test->verdict->seat = test->seat;
	test->verdict->queue = queue;
	return false;
}

/* A percent of the pool is less than it might be while nodes are down. */
static double _bound_max(const test_t *test, const cop_bound_t *bound,
			 int resource)
{
	if (!test->on_empty || !bound->pool)
		return cop_bound_max(bound, resource);
	return bound->limit->max.values[resource] *
	       bound->pool->whole.of[resource];
}

static bool _check_bounds(const test_t *test, cop_mask_t resources)
{
	COP_EACH (const cop_bound_t, bound,
		  &test->seat->bounds[COP_LIMIT_RUNNING]) {
		COP_EACH_BIT (r, bound->resources & resources) {
			if (_fits(test, &bound->tally->meter, r,
				  test->size->of[r],
				  _bound_max(test, bound, r)))
				continue;
			test->verdict->bound = bound;
			return _refuse(test, COP_CAUSE_LIMIT, NULL);
		}
	}
	return true;
}

/* As PBS names the first failure: counts of jobs before resources. */
static bool _check_limits(const test_t *test)
{
	return _check_bounds(test, COP_BIT(COP_JOBS)) &&
	       _check_bounds(test, test->size->has & ~COP_BIT(COP_JOBS));
}

static bool _check_job_size(const test_t *test)
{
	for (const cop_queue_t *up = test->seat->queue; up; up = up->parent) {
		const cop_amounts_t *max = &up->conf->max_per_job;
		const cop_size_t *size = test->attempt->layout->total;

		COP_EACH_BIT (r, up->automatic ? 0 : max->named & size->has)
			if (!_fits(test, NULL, r, size->of[r], max->values[r]))
				return _refuse(test, COP_CAUSE_JOB_SIZE, up);
	}
	return true;
}

static bool _check_borrow_time(const test_t *test, const cop_size_t *pooled)
{
	const cop_share_t *share = test->seat->share;
	uint32_t limit = test->attempt->bid->time_limit;
	int64_t allowed = share->queue->conf->borrow_max_time;

	if (allowed == COP_UNLIMITED ||
	    (limit != COP_NO_TIME_LIMIT && limit <= allowed))
		return true;
	COP_EACH_BIT (r, cop_share_judged(share, pooled) & ~test->charged)
		if (!_fits(test, &share->meter, r, pooled->of[r],
			   share->stakes[r].guaranteed))
			return _refuse(test, COP_CAUSE_BORROW_TIME,
				       share->queue);
	return true;
}

static bool _check_ceilings(const test_t *test, const cop_size_t *pooled)
{
	for (const cop_share_t *up = test->seat->share; up; up = up->parent)
		COP_EACH_BIT (r, up->capped & pooled->has & ~test->charged)
			if (!_fits(test, &up->meter, r, pooled->of[r],
				   test->on_empty ?
					   cop_share_top_ceiling(up, r) :
					   up->stakes[r].ceiling))
				return _refuse(test, COP_CAUSE_CEILING,
					       up->queue);
	return true;
}

static bool _check_licenses(const cop_ledger_t *ledger, const test_t *test)
{
	const cop_meter_t *use = &ledger->license_use;

	COP_EACH_BIT (r, ledger->licenses & test->size->has)
		if (use->of[r][COP_CLAIMED] > 0 &&
		    !_fits(test, use, r, test->size->of[r],
			   ledger->license_total.of[r]))
			return _refuse(test, COP_CAUSE_LICENSE, NULL);
	return true;
}

/* RET the part of the job that is neither on own nor on reserved nodes */
static const cop_size_t *_pooled(const test_t *test, cop_size_t *scratch)
{
	const cop_layout_t *layout = test->attempt->layout;

	if (!layout)
		return cop_gate_beyond_own(test->seat, test->size, false,
					   scratch);
	layout = cop_layout_extent(layout);
	if (!layout->on[COP_OWN] && !layout->on[COP_RESERVED])
		return layout->total;
	*scratch = *layout->total;
	if (layout->on[COP_OWN])
		cop_size_add(scratch, layout->on[COP_OWN], -1);
	if (layout->on[COP_RESERVED])
		cop_size_add(scratch, layout->on[COP_RESERVED], -1);
	return scratch;
}

static const cop_size_t *_size(const cop_attempt_t *attempt)
{
	return attempt->layout ? cop_layout_extent(attempt->layout)->total :
				 attempt->bid->size;
}

static bool _is_reserved(const cop_attempt_t *attempt)
{
	return attempt->layout ? cop_layout_is_reserved(attempt->layout) :
				 attempt->reserved;
}

static bool _check_part(const cop_ledger_t *ledger,
			const cop_attempt_t *attempt, cop_verdict_t *verdict)
{
	const cop_bid_t *bid = attempt->bid;
	const cop_layout_t *layout = attempt->layout;
	test_t test = { attempt, bid->seat, _size(attempt), false, verdict, 0 };
	const cop_size_t *pooled;
	cop_size_t scratch;

	if (bid->barred)
		return _refuse(&test, COP_CAUSE_BARRED, bid->seat->queue);
	if (!cop_gate_time(ledger, bid, ledger->now, verdict) ||
	    !_check_limits(&test) || (layout && !_check_job_size(&test)))
		return false;
	if (_is_reserved(attempt))
		return true;
	pooled = _pooled(&test, &scratch);
	return _check_borrow_time(&test, pooled) &&
	       (attempt->past_ceilings || (_check_ceilings(&test, pooled) &&
					   _check_licenses(ledger, &test)));
}

/* A job does not stand in its own way: one of its claims is for this task. */
static void _charge_own_claims(cop_ledger_t *ledger, const cop_job_t *job,
			       int sign)
{
	COP_EACH_PART (part, job)
		if (cop_job_claims(part))
			cop_claim_charge(ledger, part->plea->claims, sign);
}

static void _charge_trial(const cop_attempt_t *attempt, int sign)
{
	const cop_seat_t *seat = attempt->bid->seat;
	const cop_size_t *size = _size(attempt);
	cop_size_t scratch;

	COP_EACH (cop_tally_t, tally, &seat->tallies[COP_LIMIT_RUNNING])
		cop_meter_add(&tally->meter, COP_CLAIMED, size, sign);
	if (_is_reserved(attempt))
		return;
	size = cop_gate_beyond_own(seat, size, false, &scratch);
	for (cop_share_t *share = seat->share; share; share = share->parent)
		cop_meter_add(&share->meter, COP_CLAIMED, size, sign);
}

/* A suspended job that closes its nodes is still charged for all of them. */
static void _charge_resumed(const cop_attempt_t *attempt, int sign)
{
	const cop_layout_t *layout = attempt->layout;
	const cop_seat_t *seat = attempt->bid->seat;

	cop_layout_charge_limits(cop_layout_extent(layout), seat,
				 COP_LIMIT_RUNNING, COP_CLAIMED, sign);
	if (!layout->closed)
		cop_layout_charge_shares(layout, seat, COP_CLAIMED, sign);
}

/* RET the next component that waits, or NULL once the ring is back at first */
static cop_job_t *_next_waiting(const cop_job_t *first, const cop_job_t *part)
{
	cop_job_t *next = part->next_part;

	while (next && next != first && next->state != COP_WAITING)
		next = next->next_part;
	return next == first ? NULL : next;
}

/*
 * The components after one that passed. Each takes the first of its partitions
 * where it fits beside those before it: to try every mix would take for ever.
 */
static bool _check_others(const cop_ledger_t *ledger, const cop_job_t *first,
			  const cop_attempt_t *passed, cop_verdict_t *verdict)
{
	cop_job_t *job = _next_waiting(first, passed->job);
	cop_attempt_t next = { job, NULL, NULL, false, passed->past_ceilings };
	cop_verdict_t refusal = { 0 };
	bool passes = false;

	if (!job)
		return true;
	next.reserved = job->reserved;
	_charge_trial(passed, 1);
	for (size_t i = 0; i < job->bid_count && !passes; i++) {
		next.bid = &job->bids[i];
		passes = cop_gate_further(ledger, &next, &refusal);
	}
	if (!passes)
		*verdict = refusal;
	passes = passes && _check_others(ledger, first, &next, verdict);
	_charge_trial(passed, -1);
	return passes;
}

/* RET the snag's bound as it is now, since pools grow and shrink */
static double _snag_max(const cop_verdict_t *snag, const cop_seat_t *seat)
{
	int r = snag->resource;

	if (snag->bound)
		return cop_bound_max(snag->bound, r);
	if (snag->cause == COP_CAUSE_BORROW_TIME)
		return seat->share->stakes[r].guaranteed;
	if (snag->cause == COP_CAUSE_CEILING)
		return cop_queue_share(snag->queue, seat->share->pool)
			->stakes[r]
			.ceiling;
	return snag->max;
}

/* RET whether the job's snag would stop the same size in that bid again */
static bool _still_snagged(const cop_verdict_t *snag, const cop_bid_t *bid)
{
	bool of_share = snag->cause == COP_CAUSE_BORROW_TIME ||
			snag->cause == COP_CAUSE_CEILING;
	cop_size_t rest;

	/* No ceiling binds it on its own nodes, once they are free. */
	if (snag->seat != bid->seat ||
	    (of_share &&
	     !cop_gate_beyond_own(bid->seat, bid->size, false, &rest)->has))
		return false;
	return !snag->meter ||
	       cop_above(cop_meter_held(snag->meter, snag->resource) +
				 snag->need,
			 _snag_max(snag, bid->seat));
}

extern bool cop_gate(cop_ledger_t *ledger, const cop_attempt_t *attempt,
		     cop_verdict_t *verdict)
{
	bool passes;

	*verdict = (cop_verdict_t){ 0 };
	_charge_own_claims(ledger, attempt->job, -1);
	passes = _check_part(ledger, attempt, verdict) &&
		 _check_others(ledger, attempt->job, attempt, verdict);
	_charge_own_claims(ledger, attempt->job, 1);
	return passes;
}

extern bool cop_gate_further(const cop_ledger_t *ledger,
			     const cop_attempt_t *attempt,
			     cop_verdict_t *verdict)
{
	*verdict = (cop_verdict_t){ 0 };
	return _check_part(ledger, attempt, verdict);
}

/* A suspended job has given its shares back nothing but its CPUs. */
extern bool cop_gate_resume(const cop_attempt_t *attempts, size_t count,
			    cop_verdict_t *verdict)
{
	test_t test = { attempts, attempts->bid->seat, _size(attempts), false,
			verdict,  ~COP_BIT(COP_CPU) };
	cop_size_t scratch;
	const cop_size_t *pooled = _pooled(&test, &scratch);
	bool passes;

	*verdict = (cop_verdict_t){ 0 };
	passes = _check_limits(&test) && _check_borrow_time(&test, pooled) &&
		 _check_ceilings(&test, pooled);
	if (!passes || count == 1)
		return passes;
	_charge_resumed(attempts, 1);
	passes = cop_gate_resume(attempts + 1, count - 1, verdict);
	_charge_resumed(attempts, -1);
	return passes;
}

extern bool cop_gate_bid(cop_ledger_t *ledger, cop_job_t *job, cop_bid_t *bid,
			 cop_verdict_t *verdict)
{
	cop_attempt_t attempt = { job, bid, NULL, job->reserved, false };

	if (!cop_gate(ledger, &attempt, verdict))
		return false;
	if (!job->snag || cop_job_claims(job) ||
	    !_still_snagged(job->snag, bid))
		return true;
	*verdict = *job->snag;
	return false;
}

extern bool cop_gate_job(cop_ledger_t *ledger, cop_job_t *job,
			 cop_verdict_t *verdict)
{
	for (size_t i = job->bid_count; i--;)
		if (cop_gate_bid(ledger, job, &job->bids[i], verdict))
			return true;
	return false;
}

extern void cop_gate_set_snag(cop_ledger_t *ledger, cop_job_t *job,
			      const cop_verdict_t *verdict)
{
	/* Another component's verdict points into a seat that may go first. */
	if (job->next_part)
		verdict = NULL;
	ledger->changed |= !job->snag != !verdict;
	free(job->snag);
	job->snag = NULL;
	if (!verdict)
		return;
	job->snag = cop_alloc(1, sizeof(*job->snag));
	*job->snag = *verdict;
}

extern bool cop_gate_ever(const cop_seat_t *seat, const cop_size_t *size,
			  cop_verdict_t *verdict)
{
	test_t test = { NULL, seat, size, true, verdict, 0 };

	return _check_limits(&test) &&
	       (seat->queue->owner || _check_ceilings(&test, size));
}

extern bool cop_gate_weighs(const cop_seat_t *seat)
{
	COP_EACH (const cop_bound_t, bound, &seat->bounds[COP_LIMIT_RUNNING])
		if (bound->resources != COP_BIT(COP_JOBS))
			return true;
	for (const cop_share_t *up = seat->share; up; up = up->parent)
		if (up->capped || up->queue->conf->max_per_job.named)
			return true;
	return seat->queue->conf->borrow_max_time != COP_UNLIMITED;
}

extern const cop_size_t *cop_gate_beyond_own(const cop_seat_t *seat,
					     const cop_size_t *size,
					     bool planned_too, cop_size_t *rest)
{
	const cop_queue_t *owner = seat->queue->owner;
	cop_mask_t on_nodes;

	if (!owner || !cop_queue_share(owner, seat->share->pool)->has_own_nodes)
		return size;
	on_nodes = size->has & ~(owner->licenses | COP_BIT(COP_JOBS));
	if (on_nodes & ~owner->own_total->has)
		return size;
	*rest = (cop_size_t){ 0 };
	COP_EACH_BIT (r, on_nodes) {
		const cop_meter_t *use = &owner->own_use;
		double room = owner->own_total->of[r];

		/* Jobs may share a node, so only CPUs and the like run out. */
		if (r != COP_NODE)
			room -= cop_meter_held(use, r) +
				planned_too * use->of[r][COP_PLANNED];
		cop_size_set(rest, r, size->of[r] - fmax(room, 0));
	}
	/* It has a CPU at least on each node. */
	cop_size_set(rest, COP_CPU,
		     fmax(rest->of[COP_CPU], rest->of[COP_NODE]));
	COP_EACH_BIT (r, rest->has ? size->has & owner->licenses : 0)
		cop_size_set(rest, r, size->of[r]);
	return rest;
}
