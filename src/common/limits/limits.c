/* limits.c - the rules on how much may run: limits and ceilings */
#include "src/common/limits/limits.h"

#include <stdlib.h>

#include "src/common/ledger/claim.h"
#include "src/common/ledger/exclusive.h"
#include "src/common/ledger/node_share.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

typedef struct {
	const cop_attempt_t *attempt;
	const cop_queue_assoc_t *assoc;
	const cop_tres_t *tres;
	bool on_empty; /* as if nothing ran */
	cop_verdict_t *verdict;
	/* Resources that the job's shares are charged already */
	cop_mask_t charged;
	bool of_shares; /* the limits are done with */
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

/* RET what the job may have of closed nodes already charged to usage */
static double _prepaid(const test_t *test, const cop_usage_t *usage,
		       int resource)
{
	const cop_alloc_t *alloc = test->attempt->alloc;

	/* A claim is charged in full, which must not void an earlier one. */
	if (alloc && test->attempt->past_ceilings &&
	    cop_above(
		    usage->of[resource][COP_CLAIMED] +
			    cop_usage_added(usage, resource,
					    test->attempt->whatif)[COP_CLAIMED],
		    0))
		return 0;
	if (alloc)
		return cop_closed_prepaid(usage, alloc, resource,
					  test->of_shares);
	return test->attempt->job_part->whole_nodes ?
		       0 :
		       usage->of[resource][COP_IDLE];
}

/*
 * RET true if need fits under max, else false with the numbers in the verdict
 */
static bool _fits(const test_t *test, const cop_usage_t *usage, int resource,
		  double need, double max)
{
	cop_verdict_t *verdict = test->verdict;
	double used = 0;

	if (usage && !test->on_empty)
		used = cop_usage_held(usage, resource, test->attempt->whatif);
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

/* Checks job counts before resources, to name the failure that PBS would. */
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
	    test->attempt->job_part->job_class == COP_CLASS_GUARANTEED ||
	    (limit != COP_NO_TIME_LIMIT && limit <= allowed))
		return true;
	COP_EACH_BIT (r, cop_share_judged(share, pooled) & ~test->charged)
		if (!_fits(test, &share->usage, r, pooled->of[r],
			   cop_borrow_time_bound(test->attempt->job_part, r)))
			return _refuse(test, COP_CAUSE_BORROW_TIME,
				       share->queue);
	return true;
}

static bool _check_guarantee(const test_t *test, const cop_tres_t *pooled)
{
	const cop_share_t *share = test->assoc->share;
	cop_mask_t judged = cop_share_judged(share, pooled);

	if (test->attempt->job_part->job_class != COP_CLASS_GUARANTEED ||
	    !(pooled->has & COP_BIT(COP_CPU)))
		return true;
	COP_EACH_BIT (r, judged ? judged : COP_BIT(COP_CPU))
		if (!_fits(test, &share->assured, r, pooled->of[r],
			   share->of[r].guaranteed))
			return _refuse(test, COP_CAUSE_GUARANTEE, share->queue);
	return true;
}

/* RET what a started job costs its share, if its standing is guaranteed */
static double _assured(const cop_job_t *job, int resource)
{
	const cop_tres_t *charge = cop_alloc_extent(job->alloc)->on[COP_SHARED];

	return charge && job->standing == COP_STANDING_GUARANTEED &&
			       !job->reserved ?
		       charge->of[resource] :
		       0;
}

/* RET the part of the guarantee that jobs hold which could be demoted */
static double _demotable(const test_t *test, int resource)
{
	double sum = 0;

	COP_EACH (const cop_job_t, job, &test->attempt->alloc->ledger->running)
		if (job->parts->assoc->share == test->assoc->share &&
		    job->parts->job_class != COP_CLASS_GUARANTEED)
			sum += _assured(job, resource);
	return sum;
}

/*
 * Other jobs of the class guaranteed may have had a suspended one's room. One
 * that is alone may resume, or a guarantee that has shrunk would stop it for
 * ever.
 */
static bool _check_guarantee_again(const test_t *test, const cop_tres_t *pooled)
{
	const cop_job_t *job = test->attempt->job;
	const cop_share_t *share = test->assoc->share;

	if (job->parts->job_class != COP_CLASS_GUARANTEED)
		return true;
	COP_EACH_BIT (r, cop_share_judged(share, pooled)) {
		double kept = _assured(job, r), need = pooled->of[r];
		double max = share->of[r].guaranteed;
		double used = cop_usage_held(&share->assured, r,
					     test->attempt->whatif) -
			      kept;

		if (!cop_above(need, kept) || !cop_above(used + need, max))
			continue;
		used -= _demotable(test, r);
		if (!cop_above(used, 0) || !cop_above(used + need, max))
			continue;
		*test->verdict = (cop_verdict_t){ .usage = &share->assured,
						  .resource = r,
						  .used = used,
						  .need = need,
						  .max = max };
		return _refuse(test, COP_CAUSE_GUARANTEE, share->queue);
	}
	return true;
}

/* Only a claim may take the room that suspended victims need to resume. */
static double _suspended(const test_t *test, const cop_share_t *share, int r)
{
	const cop_job_t *job = test->attempt ? test->attempt->job : NULL;

	if (r != COP_CPU || test->on_empty || (job && cop_job_claims(job)))
		return 0;
	return share->suspended_cpus;
}

static bool _check_ceilings(const test_t *test, const cop_tres_t *pooled)
{
	for (const cop_share_t *up = test->assoc->share; up; up = up->parent)
		COP_EACH_BIT (r, up->capped & pooled->has & ~test->charged)
			if (!_fits(test, &up->usage, r,
				   pooled->of[r] + _suspended(test, up, r),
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
		if (use->of[r][COP_CLAIMED] +
				    cop_usage_added(
					    use, r,
					    test->attempt
						    ->whatif)[COP_CLAIMED] >
			    0 &&
		    !_fits(test, use, r, test->tres->of[r],
			   ledger->license_total.of[r]))
			return _refuse(test, COP_CAUSE_LICENSE, NULL);
	return true;
}

/* Closed OwnNodes seem full. Only a selection shows whose job may join them. */
static bool _may_join_own_nodes(const test_t *test)
{
	const cop_job_part_t *job_part = test->attempt->job_part;
	const cop_queue_t *owner = test->assoc->queue->owner;

	return owner && !test->attempt->alloc && !job_part->whole_nodes &&
	       job_part->job_class != COP_CLASS_IDLE &&
	       !cop_above(job_part->tres->of[COP_CPU],
			  owner->own_use.of[COP_CPU][COP_IDLE]) &&
	       cop_queue_share(owner, test->assoc->share->pool)->has_own_nodes;
}

/* RET the charge for the part of the job that is neither on own nor on reserved
 * nodes */
static const cop_tres_t *_pooled(const test_t *test, cop_tres_t *scratch)
{
	const cop_job_part_t *job_part = test->attempt->job_part;
	const cop_alloc_t *alloc = test->attempt->alloc;
	bool is_idle = job_part->job_class == COP_CLASS_IDLE;

	if (!alloc && is_idle)
		return job_part->charge;
	if (!alloc)
		return cop_pooled_charge(job_part, test->attempt->whatif,
					 scratch);
	alloc = cop_alloc_extent(alloc);
	if (!alloc->on[COP_OWN] && !alloc->on[COP_RESERVED])
		return alloc->charge;
	*scratch = *alloc->charge;
	if (alloc->on[COP_OWN] && !is_idle)
		cop_tres_add(scratch, alloc->on[COP_OWN], -1);
	if (alloc->on[COP_RESERVED])
		cop_tres_add(scratch, alloc->on[COP_RESERVED], -1);
	return scratch;
}

extern bool cop_limits_check_task(const cop_ledger_t *ledger,
				  const cop_attempt_t *attempt,
				  cop_verdict_t *verdict)
{
	const cop_job_part_t *job_part = attempt->job_part;
	const cop_alloc_t *alloc = attempt->alloc;
	test_t test = { .attempt = attempt,
			.assoc = job_part->assoc,
			.tres = cop_attempt_tres(attempt),
			.verdict = verdict };
	const cop_tres_t *pooled;
	cop_tres_t scratch;

	*verdict = (cop_verdict_t){ 0 };

	if (job_part->barred)
		return _refuse(&test, COP_CAUSE_BARRED, job_part->assoc->queue);
	if (!cop_limits_check_time(ledger, job_part, ledger->now, verdict) ||
	    !_check_limits(&test) || (alloc && !_check_job_size(&test)))
		return false;
	if (cop_attempt_is_reserved(attempt))
		return true;
	if (_may_join_own_nodes(&test)) {
		verdict->tight = true;
		return attempt->past_ceilings || _check_licenses(ledger, &test);
	}
	pooled = _pooled(&test, &scratch);
	test.of_shares = true;
	return _check_borrow_time(&test, pooled) &&
	       _check_guarantee(&test, pooled) &&
	       (attempt->past_ceilings || (_check_ceilings(&test, pooled) &&
					   _check_licenses(ledger, &test)));
}

/*
 * A suspended job has given its queue back nothing but CPUs, and not even those
 * if it closes its nodes.
 */
extern bool cop_limits_check_resume(cop_job_t *comp, const cop_alloc_t *alloc,
				    cop_whatif_t *whatif,
				    cop_verdict_t *verdict)
{
	cop_attempt_t attempt = { .job = comp,
				  .job_part = comp->parts,
				  .alloc = alloc,
				  .whatif = whatif };
	test_t test = { .attempt = &attempt,
			.assoc = comp->parts->assoc,
			.tres = cop_attempt_tres(&attempt),
			.verdict = verdict,
			.charged = ~COP_BIT(COP_CPU) };
	cop_tres_t scratch;
	const cop_tres_t *pooled = _pooled(&test, &scratch);

	*verdict = (cop_verdict_t){ 0 };
	if (!_check_limits(&test))
		return false;
	test.of_shares = true;
	if (!_check_borrow_time(&test, pooled) ||
	    !_check_guarantee_again(&test, pooled) ||
	    !_check_ceilings(&test, pooled))
		return false;
	cop_alloc_charge_limits(cop_alloc_extent(alloc), test.assoc,
				COP_LIMIT_RUNNING, COP_CLAIMED, 1, whatif);
	if (alloc->closed)
		return true;
	cop_alloc_charge_shares(alloc, test.assoc, COP_CLAIMED, 1, whatif);
	if (comp->standing == COP_STANDING_GUARANTEED) {
		cop_alloc_charge_assured(comp->alloc, test.assoc, COP_CLAIMED,
					 -1, whatif);
		cop_alloc_charge_assured(alloc, test.assoc, COP_CLAIMED, 1,
					 whatif);
	}
	return true;
}

extern bool cop_limits_could_pass(const cop_queue_assoc_t *assoc,
				  const cop_tres_t *tres,
				  cop_verdict_t *verdict)
{
	test_t test = { NULL, assoc, tres, true, verdict, 0, false };
	cop_tres_t scratch;

	return _check_limits(&test) &&
	       (assoc->queue->owner ||
		_check_ceilings(&test, cop_least_charge(assoc->partition, tres,
							&scratch)));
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
					      const cop_whatif_t *whatif,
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
			room -= cop_usage_held(use, r, whatif);
		cop_tres_set(rest, r, tres->of[r] - fmax(room, 0));
	}
	/* The job has at least one CPU on each node. */
	cop_tres_set(rest, COP_CPU,
		     fmax(rest->of[COP_CPU], rest->of[COP_NODE]));
	COP_EACH_BIT (r, rest->has ? tres->has & owner->licenses : 0)
		cop_tres_set(rest, r, tres->of[r]);
	return rest;
}

extern const cop_tres_t *cop_pooled_charge(const cop_job_part_t *job_part,
					   const cop_whatif_t *whatif,
					   cop_tres_t *rest)
{
	const cop_queue_assoc_t *assoc = job_part->assoc;
	cop_tres_t scratch;

	if (cop_beyond_own_nodes(assoc, job_part->tres, whatif, rest) != rest)
		return job_part->charge;
	if (rest->has)
		*rest = *cop_least_charge(assoc->partition, rest, &scratch);
	return rest;
}
