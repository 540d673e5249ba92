/* limits.c - the rules on how much may run: limits and ceilings */
#include "src/common/limits/limits.h"

#include <stdlib.h>

#include "src/common/ledger/exclusive.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

typedef struct {
	const cop_attempt_t *attempt;
	const cop_queue_assoc_t *assoc;
	const cop_tres_t *tres;
	bool on_empty; /* as if nothing ran */
	cop_verdict_t *verdict;
	cop_mask_t charged; /* its shares have these of it already */
} test_t;

/* RET the nodes that the job adds to those that the usage record has */
static double _fresh_nodes(const test_t *test, const cop_usage_t *usage,
			   double nodes)
{
	const cop_alloc_t *alloc = test->attempt->alloc;

	if (!usage->counts_nodes || test->attempt->job_part->whole_nodes)
		return nodes;
	if (!alloc)
		return fmax(nodes - usage->of[COP_NODE][COP_USED], 0);
	for (uint32_t i = 0; i < alloc->count; i++)
		nodes -= cop_usage_has_node(usage, alloc->node_allocs[i].node);
	return nodes;
}

/* RET what the job may have of closed nodes that the usage record is charged
 * for */
static double _prepaid(const test_t *test, const cop_usage_t *usage,
		       int resource)
{
	const cop_alloc_t *alloc = test->attempt->alloc;

	if (alloc)
		return cop_closed_prepaid(usage, alloc, resource);
	return test->attempt->job_part->whole_nodes ?
		       0 :
		       usage->of[resource][COP_IDLE];
}

/* RET true if it fits, else false with the numbers in the verdict */
static bool _fits(const test_t *test, const cop_usage_t *usage, int resource,
		  double need, double max)
{
	cop_verdict_t *verdict = test->verdict;
	double used = 0;

	if (usage && !test->on_empty)
		used = cop_usage_held(usage, resource);
	if (!cop_above(used + need, max))
		return true;
	if (resource == COP_NODE && usage && !test->on_empty) {
		need = _fresh_nodes(test, usage, need);
		verdict->tight = true;
		if (!cop_above(used + need, max))
			return true;
	} else if (usage && !test->on_empty) {
		need -= _prepaid(test, usage, resource);
		verdict->tight = true;
		if ((test->charged && !cop_above(need, 0)) ||
		    !cop_above(used + need, max))
			return true;
	}
	*verdict = (cop_verdict_t){
		.usage = usage,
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
	test->verdict->assoc = test->assoc;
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
		  &test->assoc->bounds[COP_LIMIT_RUNNING]) {
		COP_EACH_BIT (r, bound->resources & resources) {
			if (_fits(test, &bound->limit_usage->usage, r,
				  test->tres->of[r],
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
	       _check_bounds(test, test->tres->has & ~COP_BIT(COP_JOBS));
}

static bool _check_job_size(const test_t *test)
{
	for (const cop_queue_t *up = test->assoc->queue; up; up = up->parent) {
		const cop_amounts_t *max = &up->conf->max_per_job;
		const cop_tres_t *tres = test->attempt->alloc->total;

		COP_EACH_BIT (r, up->automatic ? 0 : max->named & tres->has)
			if (!_fits(test, NULL, r, tres->of[r], max->values[r]))
				return _refuse(test, COP_CAUSE_JOB_SIZE, up);
	}
	return true;
}

static bool _check_borrow_time(const test_t *test, const cop_tres_t *pooled)
{
	const cop_share_t *share = test->assoc->share;
	uint32_t limit = test->attempt->job_part->time_limit;
	int64_t allowed = share->queue->conf->borrow_max_time;

	if (allowed == COP_UNLIMITED ||
	    (limit != COP_NO_TIME_LIMIT && limit <= allowed))
		return true;
	COP_EACH_BIT (r, cop_share_judged(share, pooled) & ~test->charged)
		if (!_fits(test, &share->usage, r, pooled->of[r],
			   share->of[r].guaranteed))
			return _refuse(test, COP_CAUSE_BORROW_TIME,
				       share->queue);
	return true;
}

static bool _check_ceilings(const test_t *test, const cop_tres_t *pooled)
{
	for (const cop_share_t *up = test->assoc->share; up; up = up->parent)
		COP_EACH_BIT (r, up->capped & pooled->has & ~test->charged)
			if (!_fits(test, &up->usage, r, pooled->of[r],
				   test->on_empty ?
					   cop_share_top_ceiling(up, r) :
					   up->of[r].ceiling))
				return _refuse(test, COP_CAUSE_CEILING,
					       up->queue);
	return true;
}

static bool _check_licenses(const cop_ledger_t *ledger, const test_t *test)
{
	const cop_usage_t *use = &ledger->license_use;

	COP_EACH_BIT (r, ledger->licenses & test->tres->has)
		if (use->of[r][COP_CLAIMED] > 0 &&
		    !_fits(test, use, r, test->tres->of[r],
			   ledger->license_total.of[r]))
			return _refuse(test, COP_CAUSE_LICENSE, NULL);
	return true;
}

/* RET the part of the job that is neither on own nor on reserved nodes */
static const cop_tres_t *_pooled(const test_t *test, cop_tres_t *scratch)
{
	const cop_alloc_t *alloc = test->attempt->alloc;

	if (!alloc)
		return cop_beyond_own_nodes(test->assoc, test->tres, false,
					    scratch);
	alloc = cop_alloc_extent(alloc);
	if (!alloc->on[COP_OWN] && !alloc->on[COP_RESERVED])
		return alloc->total;
	*scratch = *alloc->total;
	if (alloc->on[COP_OWN])
		cop_tres_add(scratch, alloc->on[COP_OWN], -1);
	if (alloc->on[COP_RESERVED])
		cop_tres_add(scratch, alloc->on[COP_RESERVED], -1);
	return scratch;
}

static const cop_tres_t *_tres(const cop_attempt_t *attempt)
{
	return attempt->alloc ? cop_alloc_extent(attempt->alloc)->total :
				attempt->job_part->tres;
}

static bool _is_reserved(const cop_attempt_t *attempt)
{
	return attempt->alloc ? cop_alloc_is_reserved(attempt->alloc) :
				attempt->reserved;
}

static bool _check_comp(const cop_ledger_t *ledger,
			const cop_attempt_t *attempt, cop_verdict_t *verdict)
{
	const cop_job_part_t *job_part = attempt->job_part;
	const cop_alloc_t *alloc = attempt->alloc;
	test_t test = { attempt, job_part->assoc, _tres(attempt),
			false,	 verdict,	  0 };
	const cop_tres_t *pooled;
	cop_tres_t scratch;

	if (job_part->barred)
		return _refuse(&test, COP_CAUSE_BARRED, job_part->assoc->queue);
	if (!cop_limits_check_time(ledger, job_part, ledger->now, verdict) ||
	    !_check_limits(&test) || (alloc && !_check_job_size(&test)))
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
	COP_EACH_HET_COMP (comp, job)
		if (cop_job_claims(comp))
			cop_claim_charge(ledger, comp->claimant->claims, sign);
}

static void _charge_trial(const cop_attempt_t *attempt, int sign)
{
	const cop_queue_assoc_t *assoc = attempt->job_part->assoc;
	const cop_tres_t *tres = _tres(attempt);
	cop_tres_t scratch;

	COP_EACH (cop_limit_usage_t, limit_usage,
		  &assoc->limit_usages[COP_LIMIT_RUNNING])
		cop_usage_add(&limit_usage->usage, COP_CLAIMED, tres, sign);
	if (_is_reserved(attempt))
		return;
	tres = cop_beyond_own_nodes(assoc, tres, false, &scratch);
	for (cop_share_t *share = assoc->share; share; share = share->parent)
		cop_usage_add(&share->usage, COP_CLAIMED, tres, sign);
}

/* A suspended job that closes its nodes is still charged for all of them. */
static void _charge_resumed(const cop_attempt_t *attempt, int sign)
{
	const cop_alloc_t *alloc = attempt->alloc;
	const cop_queue_assoc_t *assoc = attempt->job_part->assoc;

	cop_alloc_charge_limits(cop_alloc_extent(alloc), assoc,
				COP_LIMIT_RUNNING, COP_CLAIMED, sign);
	if (!alloc->closed)
		cop_alloc_charge_shares(alloc, assoc, COP_CLAIMED, sign);
}

/* RET the next component that waits, or NULL once the ring is back at first */
static cop_job_t *_next_waiting(const cop_job_t *first, const cop_job_t *comp)
{
	cop_job_t *next = comp->next_comp;

	while (next && next != first && next->state != COP_WAITING)
		next = next->next_comp;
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
	for (size_t i = 0; i < job->part_count && !passes; i++) {
		next.job_part = &job->parts[i];
		passes = cop_limits_check_task(ledger, &next, &refusal);
	}
	if (!passes)
		*verdict = refusal;
	passes = passes && _check_others(ledger, first, &next, verdict);
	_charge_trial(passed, -1);
	return passes;
}

/* RET the over_limit's bound as it is now, since pools grow and shrink */
static double _over_limit_max(const cop_verdict_t *over_limit,
			      const cop_queue_assoc_t *assoc)
{
	int r = over_limit->resource;

	if (over_limit->bound)
		return cop_bound_max(over_limit->bound, r);
	if (over_limit->cause == COP_CAUSE_BORROW_TIME)
		return assoc->share->of[r].guaranteed;
	if (over_limit->cause == COP_CAUSE_CEILING)
		return cop_queue_share(over_limit->queue, assoc->share->pool)
			->of[r]
			.ceiling;
	return over_limit->max;
}

/* RET whether the job's over_limit would stop the same size in that job part
 * again */
static bool _still_over_limit(const cop_verdict_t *over_limit,
			      const cop_job_part_t *job_part)
{
	bool of_share = over_limit->cause == COP_CAUSE_BORROW_TIME ||
			over_limit->cause == COP_CAUSE_CEILING;
	cop_tres_t rest;

	/* No ceiling binds it on its own nodes, once they are free. */
	if (over_limit->assoc != job_part->assoc ||
	    (of_share && !cop_beyond_own_nodes(job_part->assoc, job_part->tres,
					       false, &rest)
				  ->has))
		return false;
	return !over_limit->usage ||
	       cop_above(
		       cop_usage_held(over_limit->usage, over_limit->resource) +
			       over_limit->need,
		       _over_limit_max(over_limit, job_part->assoc));
}

extern bool cop_limits_check(cop_ledger_t *ledger, const cop_attempt_t *attempt,
			     cop_verdict_t *verdict)
{
	bool passes;

	*verdict = (cop_verdict_t){ 0 };
	_charge_own_claims(ledger, attempt->job, -1);
	passes = _check_comp(ledger, attempt, verdict) &&
		 _check_others(ledger, attempt->job, attempt, verdict);
	_charge_own_claims(ledger, attempt->job, 1);
	return passes;
}

extern bool cop_limits_check_task(const cop_ledger_t *ledger,
				  const cop_attempt_t *attempt,
				  cop_verdict_t *verdict)
{
	*verdict = (cop_verdict_t){ 0 };
	return _check_comp(ledger, attempt, verdict);
}

/* A suspended job has given its shares back nothing but its CPUs. */
extern bool cop_limits_check_resume(const cop_attempt_t *attempts, size_t count,
				    cop_verdict_t *verdict)
{
	test_t test = { attempts,	 attempts->job_part->assoc,
			_tres(attempts), false,
			verdict,	 ~COP_BIT(COP_CPU) };
	cop_tres_t scratch;
	const cop_tres_t *pooled = _pooled(&test, &scratch);
	bool passes;

	*verdict = (cop_verdict_t){ 0 };
	passes = _check_limits(&test) && _check_borrow_time(&test, pooled) &&
		 _check_ceilings(&test, pooled);
	if (!passes || count == 1)
		return passes;
	_charge_resumed(attempts, 1);
	passes = cop_limits_check_resume(attempts + 1, count - 1, verdict);
	_charge_resumed(attempts, -1);
	return passes;
}

extern bool cop_limits_check_part(cop_ledger_t *ledger, cop_job_t *job,
				  cop_job_part_t *job_part,
				  cop_verdict_t *verdict)
{
	cop_attempt_t attempt = { job, job_part, NULL, job->reserved, false };

	if (!cop_limits_check(ledger, &attempt, verdict))
		return false;
	if (!job->over_limit || cop_job_claims(job) ||
	    !_still_over_limit(job->over_limit, job_part))
		return true;
	*verdict = *job->over_limit;
	return false;
}

extern bool cop_limits_check_job(cop_ledger_t *ledger, cop_job_t *job,
				 cop_verdict_t *verdict)
{
	for (size_t i = job->part_count; i--;)
		if (cop_limits_check_part(ledger, job, &job->parts[i], verdict))
			return true;
	return false;
}

extern void cop_limits_note_over(cop_ledger_t *ledger, cop_job_t *job,
				 const cop_verdict_t *verdict)
{
	/* Another component's verdict points into an association that may go
	 * first. */
	if (job->next_comp)
		verdict = NULL;
	ledger->changed |= !job->over_limit != !verdict;
	free(job->over_limit);
	job->over_limit = NULL;
	if (!verdict)
		return;
	job->over_limit = cop_calloc(1, sizeof(*job->over_limit));
	*job->over_limit = *verdict;
}

extern bool cop_limits_could_pass(const cop_queue_assoc_t *assoc,
				  const cop_tres_t *tres,
				  cop_verdict_t *verdict)
{
	test_t test = { NULL, assoc, tres, true, verdict, 0 };

	return _check_limits(&test) &&
	       (assoc->queue->owner || _check_ceilings(&test, tres));
}

extern bool cop_limits_bind_size(const cop_queue_assoc_t *assoc)
{
	COP_EACH (const cop_bound_t, bound, &assoc->bounds[COP_LIMIT_RUNNING])
		if (bound->resources != COP_BIT(COP_JOBS))
			return true;
	for (const cop_share_t *up = assoc->share; up; up = up->parent)
		if (up->capped || up->queue->conf->max_per_job.named)
			return true;
	return assoc->queue->conf->borrow_max_time != COP_UNLIMITED;
}

extern const cop_tres_t *cop_beyond_own_nodes(const cop_queue_assoc_t *assoc,
					      const cop_tres_t *tres,
					      bool planned_too,
					      cop_tres_t *rest)
{
	const cop_queue_t *owner = assoc->queue->owner;
	cop_mask_t on_nodes;

	if (!owner ||
	    !cop_queue_share(owner, assoc->share->pool)->has_own_nodes)
		return tres;
	on_nodes = tres->has & ~(owner->licenses | COP_BIT(COP_JOBS));
	if (on_nodes & ~owner->own_total->has)
		return tres;
	*rest = (cop_tres_t){ 0 };
	COP_EACH_BIT (r, on_nodes) {
		const cop_usage_t *use = &owner->own_use;
		double room = owner->own_total->of[r];

		/* Jobs may share a node, so only CPUs and the like run out. */
		if (r != COP_NODE)
			room -= cop_usage_held(use, r) +
				planned_too * use->of[r][COP_PLANNED];
		cop_tres_set(rest, r, tres->of[r] - fmax(room, 0));
	}
	/* It has a CPU at least on each node. */
	cop_tres_set(rest, COP_CPU,
		     fmax(rest->of[COP_CPU], rest->of[COP_NODE]));
	COP_EACH_BIT (r, rest->has ? tres->has & owner->licenses : 0)
		cop_tres_set(rest, r, tres->of[r]);
	return rest;
}
