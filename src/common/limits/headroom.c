/* headroom.c - the rules on amounts that bind a waiting job, as a list */
#include "src/common/limits/headroom.h"

#include <stdlib.h>

#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* Components that meet the same rule add up there. */
static void _add_rule(cop_headroom_t *headroom, cop_headroom_rule_t rule)
{
	cop_headroom_rule_t *copy;

	COP_EACH (cop_headroom_rule_t, known, &headroom->rules) {
		if (known->kind == rule.kind && known->usage == rule.usage &&
		    known->resource == rule.resource) {
			known->need += rule.need;
			return;
		}
	}
	copy = cop_calloc(1, sizeof(*copy));
	*copy = rule;
	copy->used += cop_usage_held(rule.usage, rule.resource, NULL);
	cop_vec_add(&headroom->rules, copy);
}

static void _add_limits(cop_headroom_t *headroom,
			const cop_job_part_t *job_part)
{
	COP_EACH (const cop_bound_t, bound,
		  &job_part->assoc->bounds[COP_LIMIT_RUNNING])
		COP_EACH_BIT (r, bound->resources & job_part->tres->has)
			_add_rule(headroom,
				  (cop_headroom_rule_t){
					  .kind = COP_UNDER_LIMIT,
					  .usage = &bound->limit_usage->usage,
					  .resource = r,
					  .need = job_part->tres->of[r],
					  .max = cop_bound_max(bound, r),
				  });
}

static void _add_ceilings(cop_headroom_t *headroom, const cop_share_t *leaf,
			  const cop_tres_t *tres)
{
	for (const cop_share_t *up = leaf; up; up = up->parent)
		COP_EACH_BIT (r, up->capped & tres->has)
			_add_rule(headroom, (cop_headroom_rule_t){
						    .kind = COP_UNDER_CEILING,
						    .usage = &up->usage,
						    .share = up,
						    .resource = r,
						    .need = tres->of[r],
						    .max = up->of[r].ceiling,
					    });
}

/* The class guaranteed and BorrowMaxTime both keep a job to the guarantee. */
static void _add_guarantee(cop_headroom_t *headroom,
			   const cop_job_part_t *job_part,
			   const cop_tres_t *tres)
{
	const cop_share_t *leaf = job_part->assoc->share;
	cop_mask_t judged = cop_share_judged(leaf, tres);
	bool of_class = job_part->job_class == COP_CLASS_GUARANTEED;

	if (!of_class &&
	    job_part->time_limit <= leaf->queue->conf->borrow_max_time)
		return;
	COP_EACH_BIT (r, judged || !of_class ? judged : COP_BIT(COP_CPU))
		_add_rule(headroom,
			  (cop_headroom_rule_t){
				  .kind = of_class ? COP_UNDER_GUARANTEE :
						     COP_UNDER_BORROW_TIME,
				  .usage = of_class ? &leaf->assured :
						      &leaf->usage,
				  .share = leaf,
				  .resource = r,
				  .need = tres->of[r],
				  .max = of_class ? leaf->of[r].guaranteed :
						    cop_borrow_time_bound(
							    job_part, r),
			  });
}

static void _add_pool(cop_headroom_t *headroom, const cop_job_part_t *job_part)
{
	const cop_ledger_t *ledger = headroom->ledger;
	const cop_pool_t *pool = job_part->assoc->share->pool;
	const cop_share_t *root = cop_queue_share(ledger->root, pool);

	COP_EACH_BIT (r, pool->resources & job_part->tres->has &
				 ~COP_BIT(COP_NODE)) {
		cop_headroom_rule_t rule = { .kind = COP_UNDER_POOL,
					     .usage = &root->usage,
					     .share = root,
					     .resource = r,
					     .need = job_part->charge->of[r],
					     .max = pool->total.of[r] };

		COP_EACH (const cop_queue_t, owner, &ledger->owners) {
			if (!cop_queue_share(owner, pool)->has_own_nodes)
				continue;
			rule.max += owner->own_total->of[r];
			rule.used += cop_usage_held(&owner->own_use, r, NULL);
		}
		/* The pool shrinks by what other pools' jobs hold of it. */
		if (!cop_above(rule.need, rule.max))
			_add_rule(headroom, rule);
	}
}

static void _add_shares(cop_headroom_t *headroom,
			const cop_job_part_t *job_part)
{
	const cop_tres_t *tres = job_part->charge;
	cop_tres_t rest;

	if (job_part->job_class == COP_CLASS_IDLE) {
		_add_pool(headroom, job_part);
	} else {
		tres = cop_pooled_charge(job_part, NULL, &rest);
		_add_guarantee(headroom, job_part, tres);
	}
	_add_ceilings(headroom, job_part->assoc->share, tres);
}

/* Jobs may share a node, so only CPUs and the like run out. */
static void _add_own_nodes(cop_headroom_t *headroom,
			   const cop_job_part_t *job_part)
{
	const cop_queue_t *owner = job_part->assoc->queue->owner;
	cop_mask_t others =
		owner->licenses | COP_BIT(COP_JOBS) | COP_BIT(COP_NODE);

	COP_EACH_BIT (r, job_part->tres->has & ~others)
		_add_rule(headroom, (cop_headroom_rule_t){
					    .kind = COP_UNDER_OWN_NODES,
					    .usage = &owner->own_use,
					    .share = job_part->assoc->share,
					    .resource = r,
					    .need = job_part->tres->of[r],
					    .max = owner->own_total->of[r],
				    });
}

/*
 * A job that may share its nodes needs no more of them than are in use, unless
 * it has been refused for that. A refusal also tells the job's real size.
 */
static void _correct_needs(cop_headroom_t *headroom,
			   const cop_job_part_t *job_part,
			   const cop_verdict_t *verdict)
{
	COP_EACH (cop_headroom_rule_t, rule, &headroom->rules) {
		if (rule->usage == verdict->usage &&
		    rule->resource == verdict->resource)
			rule->need = fmax(rule->need, verdict->need);
		else if (rule->resource == COP_NODE &&
			 rule->usage->counts_nodes && !job_part->whole_nodes)
			rule->need = fmax(rule->need - rule->used, 0);
	}
}

static bool _counts(const cop_headroom_rule_t *rule,
		    const cop_job_part_t *job_part)
{
	const cop_queue_assoc_t *assoc = job_part->assoc;

	if (job_part->job_class == COP_CLASS_IDLE &&
	    rule->kind >= COP_UNDER_BORROW_TIME &&
	    rule->kind <= COP_UNDER_OWN_NODES)
		return false;
	if (rule->kind == COP_UNDER_OWN_NODES)
		return assoc->queue->owner == rule->share->queue->owner;
	if (rule->kind != COP_UNDER_LIMIT)
		return assoc->share->pool == rule->share->pool &&
		       cop_queue_within(assoc->queue, rule->share->queue);
	COP_EACH (const cop_limit_usage_t, limit_usage,
		  &assoc->limit_usages[COP_LIMIT_RUNNING])
		if (&limit_usage->usage == rule->usage)
			return true;
	return false;
}

static bool _counts_started(const cop_headroom_rule_t *rule,
			    const cop_job_t *job)
{
	if (rule->kind != COP_UNDER_LIMIT && job->reserved)
		return false;
	return (rule->kind != COP_UNDER_GUARANTEE ||
		job->standing == COP_STANDING_GUARANTEED) &&
	       _counts(rule, job->parts);
}

/* RET what one waiting task would add to the rule's use */
static double _added(const cop_headroom_rule_t *rule,
		     const cop_job_part_t *job_part)
{
	bool as_held = rule->kind == COP_UNDER_LIMIT ||
		       rule->kind == COP_UNDER_OWN_NODES;

	if (!_counts(rule, job_part) ||
	    (rule->kind == COP_UNDER_GUARANTEE &&
	     job_part->job_class != COP_CLASS_GUARANTEED))
		return 0;
	return (as_held ? job_part->tres : job_part->charge)
		->of[rule->resource];
}

static bool _counts_nodes_of(const cop_headroom_rule_t *rule,
			     cop_ownership_t ownership)
{
	switch (rule->kind) {
	case COP_UNDER_LIMIT:
		return true;
	case COP_UNDER_GUARANTEE:
		return ownership == COP_SHARED;
	case COP_UNDER_OWN_NODES:
		return ownership == COP_OWN;
	case COP_UNDER_POOL:
		return ownership != COP_RESERVED;
	default:
		return ownership != COP_OWN && ownership != COP_RESERVED;
	}
}

static bool _is_last_on_node(const cop_headroom_rule_t *rule,
			     const cop_job_t *job, const cop_node_t *node)
{
	COP_EACH_NODE_JOB (entry, node) {
		const cop_job_t *other = entry->job;

		if ((other->end > job->end ||
		     (other->end == job->end && other->id > job->id)) &&
		    _counts_started(rule, other))
			return false;
	}
	return true;
}

/* A node that several of the rule's jobs share is freed by the last of them. */
static double _nodes_freed(const cop_ledger_t *ledger,
			   const cop_headroom_rule_t *rule,
			   const cop_job_t *job)
{
	double nodes = 0;

	for (uint32_t i = 0; i < job->alloc->count; i++) {
		const cop_node_alloc_t *on = &job->alloc->node_allocs[i];

		nodes += _counts_nodes_of(rule, on->ownership) &&
			 _is_last_on_node(rule, job,
					  &ledger->cluster.nodes[on->node]);
	}
	return nodes;
}

static double _freed(const cop_ledger_t *ledger,
		     const cop_headroom_rule_t *rule, const cop_job_t *job)
{
	double amount = 0;

	if (rule->resource == COP_NODE && rule->usage->counts_nodes)
		return _nodes_freed(ledger, rule, job);
	if (rule->kind == COP_UNDER_LIMIT)
		return job->alloc->total->of[rule->resource];
	for (int ownership = 0; ownership < COP_OWNERSHIPS; ownership++)
		if (job->alloc->on[ownership] &&
		    _counts_nodes_of(rule, ownership))
			amount += job->alloc->on[ownership]->of[rule->resource];
	return amount;
}

extern void cop_headroom_init(cop_headroom_t *headroom,
			      const cop_ledger_t *ledger, const cop_job_t *job,
			      const cop_job_part_t *job_part,
			      const cop_verdict_t *verdict, bool on_own_nodes)
{
	*headroom = (cop_headroom_t){ .ledger = ledger };
	COP_EACH_HET_COMP (comp, job) {
		const cop_job_part_t *part =
			comp == job ? job_part : cop_headroom_part_of(comp);

		if (comp->state != COP_WAITING)
			continue;
		_add_limits(headroom, part);
		if (comp->reserved)
			continue;
		if (on_own_nodes && part->assoc->queue->owner)
			_add_own_nodes(headroom, part);
		else
			_add_shares(headroom, part);
	}
	_correct_needs(headroom, job_part, verdict);
}

extern void cop_headroom_fini(cop_headroom_t *headroom)
{
	cop_vec_free(&headroom->rules, free);
}

extern void cop_headroom_set_windows(cop_headroom_t *headroom, cop_mask_t open)
{
	COP_EACH (cop_headroom_rule_t, rule, &headroom->rules) {
		if (rule->kind == COP_UNDER_CEILING)
			rule->max = cop_share_foresee(rule->share,
						      rule->resource, open)
					    .ceiling;
		else if (rule->kind == COP_UNDER_GUARANTEE)
			rule->max = cop_share_foresee(rule->share,
						      rule->resource, open)
					    .guaranteed;
	}
}

extern bool cop_headroom_suffices(const cop_headroom_t *headroom)
{
	COP_EACH (const cop_headroom_rule_t, rule, &headroom->rules)
		if (cop_above(rule->used + rule->need, rule->max))
			return false;
	return true;
}

extern bool cop_headroom_could_suffice(const cop_headroom_t *headroom)
{
	COP_EACH (const cop_headroom_rule_t, rule, &headroom->rules)
		if (cop_above(rule->need, rule->max))
			return false;
	return true;
}

extern bool cop_headroom_has_usage(const cop_headroom_t *headroom,
				   const cop_usage_t *usage)
{
	COP_EACH (const cop_headroom_rule_t, rule, &headroom->rules)
		if (rule->usage == usage)
			return true;
	return false;
}

extern bool cop_headroom_counts_waiting(const cop_headroom_t *headroom,
					const cop_job_part_t *job_part)
{
	COP_EACH (const cop_headroom_rule_t, rule, &headroom->rules)
		if (_added(rule, job_part) > 0)
			return true;
	return false;
}

extern bool cop_headroom_counts_started(const cop_headroom_t *headroom,
					const cop_job_t *job)
{
	COP_EACH (const cop_headroom_rule_t, rule, &headroom->rules)
		if (_counts_started(rule, job))
			return true;
	return false;
}

extern double cop_headroom_fit(const cop_headroom_t *headroom,
			       const cop_job_part_t *job_part, double tasks)
{
	COP_EACH (const cop_headroom_rule_t, rule, &headroom->rules) {
		double each = _added(rule, job_part);

		if (each > 0)
			tasks = cop_fewer(tasks, rule->max - rule->used, each);
	}
	return tasks;
}

extern void cop_headroom_charge(cop_headroom_t *headroom,
				const cop_job_part_t *job_part, double tasks)
{
	COP_EACH (cop_headroom_rule_t, rule, &headroom->rules)
		rule->used += tasks * _added(rule, job_part);
}

extern void cop_headroom_release(cop_headroom_t *headroom, const cop_job_t *job)
{
	COP_EACH (cop_headroom_rule_t, rule, &headroom->rules)
		if (_counts_started(rule, job))
			rule->used -= _freed(headroom->ledger, rule, job);
}

extern const cop_job_part_t *cop_headroom_part_of(const cop_job_t *comp)
{
	for (size_t i = 0; i < comp->part_count; i++)
		if (!comp->parts[i].barred)
			return &comp->parts[i];
	return comp->parts;
}
