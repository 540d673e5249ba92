/* audit_grounds.c - who may take whom, by the audit's own arithmetic */
#include "testsuite/unit/audit_grounds.h"

#include <stdlib.h>

static bool _is_above(const cop_sim_job_t *comp, const queue_t *up,
		      unsigned lacked, double factor, const gone_set_t *gone)
{
	for (int dim = 0; dim < DIMS; dim++)
		if ((lacked & (1U << dim)) && charge_of(comp, dim, true) > 0 &&
		    SUM(dim, gone, SUM_USE, up) >
			    guarantee_of(up, dim) * factor + EPSILON)
			return true;
	return false;
}

static bool _is_above_part(const cop_sim_job_t *job, const cop_sim_job_t *other,
			   const gone_set_t *gone)
{
	for (int dim = 0; dim < DIMS; dim++)
		if (asked_by(job, dim, false) > 0 &&
		    charge_of(other, dim, true) > 0 &&
		    SUM(dim, gone, SUM_USE, queue_of(job), other->spec.user) >
			    equal_part(job, dim, true) + EPSILON)
			return true;
	return false;
}

static bool _is_takeable(const cop_sim_job_t *job, const cop_sim_job_t *other,
			 unsigned grounds)
{
	const queue_t *from = queue_of(other);

	return is_simple(other) && !from->protected && !from->express &&
	       class_of_run(other) != COP_CLASS_GUARANTEED &&
	       !is_above_in_team(other, queue_of(job)) &&
	       (!from->owner || touches(other, false)) &&
	       !((grounds & SPARING_GUARANTEED) && is_guaranteed(other));
}

static bool _may_take(const cop_sim_job_t *job, const cop_sim_job_t *other,
		      unsigned grounds, unsigned lacked, const gone_set_t *gone)
{
	const queue_t *from = queue_of(other), *to = queue_of(job);

	if (class_of_run(other) == COP_CLASS_IDLE)
		return is_simple(other);
	if (!_is_takeable(job, other, grounds))
		return false;
	if (grounds & ON_OWN_NODES)
		return !from->owner;
	if (grounds & ON_GUARANTEE)
		return borrows(other, to, lacked, 1, gone);
	if (grounds & ON_OWN_BORROWING)
		return from == to && !is_guaranteed(other);
	if (grounds & ON_USER_SHARE)
		return from == to && other->spec.user != job->spec.user &&
		       _is_above_part(job, other, gone);
	return (grounds & ON_PRIORITY) && team_of(from) == team_of(to) &&
	       from->priority < to->priority;
}

/* RET a bit for each dimension in which the node has too little */
static unsigned _lacked_on(const try_t *try, uint32_t node,
			   const gone_set_t *gone)
{
	const cop_sim_spec_t *spec = &try->job->spec;
	const int least[] = { spec->cpus, spec->mem, spec->gpus };
	node_room_t *room = room_for(try, gone);
	unsigned lacked = 0;

	for (int dim = 0; dim < DIMS; dim++)
		if (least[dim] && room[node].free[dim] < least[dim])
			lacked |= 1U << dim;
	free(room);
	return lacked;
}

/* A suspended job's CPUs may be free to the claimant, and give no grounds. */
static unsigned _surely_lacked_on(const try_t *try, uint32_t node,
				  const gone_set_t *gone)
{
	try_t widest = *try;
	unsigned lacked;

	widest.on_awaited = true;
	lacked = _lacked_on(&widest, node, gone);
	return lacked ? lacked : _lacked_on(try, node, gone);
}

/* Takes the jobs there that it may, one by one, if that makes room. */
static void _clear_node(const try_t *try, uint32_t node, unsigned grounds,
			gone_set_t *gone)
{
	unsigned lacked = _surely_lacked_on(try, node, gone);
	gone_set_t more = *gone;

	COP_EACH (const cop_sim_job_t, other, &sim->live) {
		if (!lacked || !runs_on(other, node) || is_gone(&more, other) ||
		    !_may_take(try->job, other, grounds, lacked, &more))
			continue;
		more.has[other->id] = true;
		lacked = _surely_lacked_on(try, node, &more);
	}
	if (!lacked)
		*gone = more;
}

/* RET whether the job fits beside that sum, under the guarantee or the part */
static bool _fits_beside(const try_t *try, const sum_t *sum)
{
	const cop_sim_job_t *job = try->job;
	gone_set_t gone = { .claim = try->claim };

	for (int dim = 0; dim < DIMS; dim++) {
		double asked = asked_by(job, dim, true);
		double bound = sum->user ? equal_part(job, dim, false) :
					   guarantee_of(sum->top, dim);

		if (asked > 0 && sum_of(sum, dim, &gone) + asked > bound)
			return false;
	}
	return true;
}

static bool _fits_cpus(const try_t *try, int most)
{
	const cop_sim_job_t *job = try->job;
	double held = SUM(DIM_CPU, NULL, SUM_HELD, NULL, job->spec.user);

	return !most || held + asked_by(job, DIM_CPU, true) <= most;
}

/* The victims of its queue hold their standing until they have gone. */
static bool _fits_class(const try_t *try)
{
	const queue_t *queue = queue_of(try->job);
	bool is_in_sum = try->claim && try->claim->job_part->job_class ==
					       COP_CLASS_GUARANTEED;

	for (int dim = 0; dim < DIMS; dim++) {
		double asked = asked_by(try->job, dim, true);
		double own = is_in_sum ? claim_charge(try->claim, dim) : 0;

		if (asked > 0 &&
		    SUM(dim, NULL, SUM_ASSURED, queue) - own + asked >
			    guarantee_of(queue, dim))
			return false;
	}
	return true;
}

static bool _may_claim(const try_t *try, cop_class_t job_class)
{
	const cop_sim_job_t *job = try->job;

	return job_class != COP_CLASS_IDLE &&
	       _fits_cpus(try, the_site()->max_cpus[user_of(job)]) &&
	       (try->own_only ||
		(!has_ceiling(queue_of(job)) &&
		 (job_class != COP_CLASS_GUARANTEED || _fits_class(try))));
}

extern bool borrows(const cop_sim_job_t *victim, const queue_t *claimant,
		    unsigned lacked, double factor, const gone_set_t *gone)
{
	EACH_COMP(comp, victim)
	{
		const queue_t *up = queue_of(comp);

		if (up == claimant)
			continue;
		while (up && !is_within(claimant, up) &&
		       _is_above(comp, up, lacked, factor, gone))
			up = up->parent;
		if (!up || is_within(claimant, up))
			return true;
	}
	return false;
}

extern bool is_above_in_team(const cop_sim_job_t *victim,
			     const queue_t *claimant)
{
	EACH_COMP(comp, victim)
	if (team_of(claimant) && team_of(queue_of(comp)) == team_of(claimant) &&
	    queue_of(comp)->priority > claimant->priority)
		return true;
	return false;
}

extern bool has_higher_teammates(const queue_t *queue)
{
	const site_t *site = the_site();

	for (int i = 0; team_of(queue) && i < site->queue_count; i++)
		if (team_of(&site->queues[i]) == team_of(queue) &&
		    site->queues[i].priority > queue->priority)
			return true;
	return false;
}

extern bool may_be_promised(void)
{
	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (!alloc_of(job) && sim->now - job->since >= STARVE_AFTER)
			return true;
	return false;
}

extern double equal_part(const cop_sim_job_t *claimant, int dim, bool most)
{
	const queue_t *queue = queue_of(claimant);
	unsigned users = 1U << user_of(claimant);
	double use = SUM(dim, NULL, SUM_USE, queue);

	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims)
		if (queue_of(cop_sim_job(sim, claim->job->id)) == queue)
			use -= claim_charge(claim, dim);
	COP_EACH (const cop_sim_job_t, job, &sim->live) {
		if (queue_of(job) != queue)
			continue;
		if (!alloc_of(job) ? !most :
				     class_of_run(job) != COP_CLASS_IDLE &&
					     touches(job, false) &&
					     !(most && job->killed_at))
			users |= 1U << user_of(job);
	}
	return fmax(guarantee_of(queue, dim), use) / __builtin_popcount(users);
}

extern bool has_grounds(const try_t *try, unsigned grounds)
{
	const cop_sim_job_t *job = try->job;
	const queue_t *queue = queue_of(job);
	cop_class_t job_class = class_in(job, try->partition);

	if (!_may_claim(try, job_class))
		return false;
	if (grounds & ON_IDLE)
		return !may_be_promised() ||
		       (try->claim &&
			!strcmp(try->partition,
				partition_of(try->claim->job_part)));
	if (!_fits_cpus(try, the_site()->soft_cpus[user_of(job)]))
		return false;
	/* Own nodes may seem full for a claim's victims, or for being closed.
	 */
	if (grounds & ON_OWN_NODES)
		return queue->owner && !sim->ledger->claims.count &&
		       !sim->ledger->closers;
	if (grounds & ON_GUARANTEE)
		return _fits_beside(try, &(sum_t){ .kind = SUM_USE, queue }) &&
		       (!has_higher_teammates(queue) ||
			_fits_beside(try, &(sum_t){ .kind = SUM_USE,
						    team_of(queue) }));
	if (grounds & ON_OWN_BORROWING)
		return job_class == COP_CLASS_GUARANTEED;
	if (job->preemptions)
		return false;
	if (grounds & ON_USER_SHARE)
		return queue->user_share == COP_USER_SHARE_RECLAIM &&
		       _fits_beside(try, &(sum_t){ .kind = SUM_USE,
						   queue,
						   job->spec.user });
	return team_of(queue);
}

extern bool could_clear(const try_t *try, unsigned grounds,
			const gone_set_t *gone)
{
	node_room_t *room = room_for(try, gone);
	gone_set_t more = *gone;

	more.claim = try->claim;
	for (uint32_t i = 0; i < sim->node_count; i++)
		if (room[i].allowed &&
		    (try->own_only || (grounds & ON_IDLE) || !is_owned(i)))
			_clear_node(try, i, grounds, &more);
	free(room);
	return could_start(try, &more);
}
