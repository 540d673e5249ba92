/* audit_suspend.c - what is promised under PreemptMode=SUSPEND */
#include "testsuite/unit/audit_suspend.h"

#include "testsuite/unit/audit_grounds.h"

/* A job that could resume does so within so many seconds. */
#define RESUME_DELAY 2

static const run_t *_run(const cop_sim_job_t *job)
{
	return &the_site()->runs[job->id];
}

/* RET what a started job should hold of a node, by what it had at its start */
static int _due(const cop_sim_job_t *job, uint32_t node, int dim)
{
	if (!alloc_of(job) || (dim == DIM_CPU && is_suspended(job)))
		return 0;
	return _run(job)->held[node][dim];
}

static int _left(uint32_t node, int dim)
{
	int left = node_has(node, dim);

	COP_EACH (const cop_sim_job_t, job, &sim->live)
		left -= _due(job, node, dim);
	return left;
}

static void _audit_amounts(const cop_sim_job_t *job)
{
	int licenses = 0;

	for (int i = 0; i < job->spec.nodes; i++)
		for (int d = 0; d < DIMS; d++)
			PROMISE("not-overcommitted",
				_left(node_of(job, i), d) >= 0, job);
	COP_EACH (const cop_sim_job_t, other, &sim->live)
		licenses += alloc_of(other) ? licenses_of(other) : 0;
	PROMISE("not-overcommitted", licenses <= LICENSES, job);
}

static bool _holds_its_due(const cop_sim_job_t *job)
{
	for (int i = 0; i < job->spec.nodes; i++)
		for (int d = 0; d < DIMS; d++)
			if (held_on(job, i, d) != _due(job, node_of(job, i), d))
				return false;
	return true;
}

static bool _is_claimed(uint32_t node)
{
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims)
		if (cop_alloc_on_node(claim->alloc, node))
			return true;
	return false;
}

/* RET the CPUs there of the jobs that were suspended then or later */
static int _awaited_since(uint32_t node, time_t since)
{
	int cpus = 0;

	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (job->suspended >= since)
			cpus += awaited_on(job, node);
	return cpus;
}

/* RET the CPUs that the job has under ceilings when it runs, at most or least
 */
static double _capped_cpus(const cop_sim_job_t *job, bool at_most)
{
	bool exempt = queue_of(job)->owner &&
		      (!at_most || class_of_run(job) != COP_CLASS_IDLE);
	double cpus = 0;

	for (uint32_t i = 0; i < sim->node_count; i++) {
		const int *held = _run(job)->held[i];

		if (!is_owned(i))
			cpus += share_cost(i,
					   (double[]){ held[DIM_CPU],
						       held[DIM_MEM],
						       held[DIM_GPU] },
					   DIM_CPU);
		else if (!exempt)
			cpus += held[DIM_CPU];
	}
	return cpus;
}

static bool _surely_fits_ceilings(const cop_sim_job_t *job)
{
	for (const queue_t *up = queue_of(job); up; up = up->parent)
		if (has_ceiling(up) && (sim->ledger->claims.count ||
					SUM(DIM_CPU, NULL, SUM_CAPPED,
					    up) + _capped_cpus(job, true) >
						ceiling_of(up, DIM_CPU)))
			return false;
	return true;
}

static bool _could_resume(const cop_sim_job_t *job)
{
	for (int i = 0; i < job->spec.nodes; i++) {
		uint32_t node = node_of(job, i);

		if (_is_claimed(node) || sim->clean_at[node] > sim->now ||
		    _left(node, DIM_CPU) < _awaited_since(node, job->suspended))
			return false;
	}
	return !job->killed_at && _surely_fits_ceilings(job);
}

static void _audit_wait(run_t *run, const cop_sim_job_t *job)
{
	if (!is_suspended(job) || !_could_resume(job))
		run->could_resume = 0;
	else if (!run->could_resume)
		run->could_resume = sim->now;
	PROMISE("resumes-in-time",
		!run->could_resume ||
			sim->now < run->could_resume + RESUME_DELAY,
		job);
}

/* RET whether the victim could keep all but its CPUs, were those enough */
static bool _is_suspendable(const cop_sim_job_t *victim)
{
	return queue_of(victim)->suspends && runs(victim) &&
	       is_simple(victim) && !victim->spec.exclusive_user;
}

/* Licences, ceilings and the claimant's own guarantee may need more. */
static bool _needs_only_nodes(const try_t *try)
{
	const cop_sim_job_t *job = try->job;

	return !has_ceiling(queue_of(job)) && !the_site()->by_node_share &&
	       class_in(job, try->partition) != COP_CLASS_GUARANTEED &&
	       !job->spec.exclusive && !job->spec.exclusive_user &&
	       !sim->ledger->closers;
}

/* RET whether the claimant could on no grounds preempt the job, if that ran */
static bool _is_safe_from(const cop_sim_job_t *job, const cop_claim_t *claim)
{
	const cop_sim_job_t *claimant = cop_sim_job(sim, claim->job->id);
	const queue_t *from = queue_of(job), *to = queue_of(claimant);

	if (class_of_run(job) == COP_CLASS_IDLE)
		return false;
	if (from->protected || (from->express && !to->express) ||
	    is_above_in_team(job, to) || (from->owner && !touches(job, false)))
		return true;
	return from == to && to->user_share != COP_USER_SHARE_RECLAIM &&
	       !the_site()->soft_cpus[user_of(job)] &&
	       class_in(claimant, partition_of(claim->job_part)) !=
		       COP_CLASS_GUARANTEED;
}

/* RET the most CPUs that a new claim may have counted on, before any start */
static int _open_to(const cop_claim_t *claim, uint32_t node)
{
	int cpus = _left(node, DIM_CPU);
	gone_set_t ending = { 0 };

	mark_ending(&ending, GRACE_TIME + RECLAIM_AFTER);
	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (is_gone(&ending, job) ||
		    (runs(job) && job->since == sim->now))
			cpus += _due(job, node, DIM_CPU);
		else if (is_suspended(job) && job->suspended < sim->now &&
			 _is_safe_from(job, claim))
			cpus -= awaited_on(job, node);
	return cpus;
}

static void _audit_new_claim(const cop_claim_t *claim)
{
	for (uint32_t i = 0; i < claim->alloc->count; i++) {
		const cop_node_alloc_t *on = &claim->alloc->node_allocs[i];

		PROMISE("cpus-go-only-to-a-preemptor",
			on->tres->of[COP_CPU] <= _open_to(claim, on->node),
			claim->job);
	}
}

extern void audit_way_of_going(const cop_sim_preemption_t *preemption)
{
	PROMISE("suspended-only-if-set",
		!preemption->suspends || _is_suspendable(preemption->victim),
		preemption->claimant);
}

extern void audit_requeues(const try_t *made, size_t first, gone_set_t *gone)
{
	try_t try = *made;

	try.own_only = !claim_charge(try.claim, DIM_CPU);
	for (size_t i = first; i < sim->preemptions.count; i++) {
		const cop_sim_preemption_t *preemption =
			sim->preemptions.items[i];
		const cop_sim_job_t *victim = preemption->victim;

		if (preemption->suspends || !_is_suspendable(victim) ||
		    !_needs_only_nodes(&try))
			continue;
		gone->stops[victim->id] = true;
		PROMISE("suspended-if-enough", !could_start(&try, gone),
			try.job);
		gone->stops[victim->id] = false;
	}
}

extern void audit_room_at_start(site_t *site, const cop_sim_job_t *job)
{
	run_t *run = &site->runs[job->id];

	for (int i = 0; i < job->spec.nodes; i++)
		for (int d = 0; d < DIMS; d++)
			run->held[node_of(job, i)][d] = held_on(job, i, d);
	_audit_amounts(job);
}

extern bool audit_pick(cop_sim_query_t *query)
{
	const cop_sim_job_t *job = query->job;

	if (!cop_sim_pick(query))
		return false;
	if (query->when || query->gone || cop_job_claims(job->record))
		return true;
	for (uint32_t i = 0; i < query->count; i++) {
		const cop_sim_pick_t *pick = &query->picks[i];

		PROMISE("cpus-are-kept",
			pick->cpus <= _left(pick->node, DIM_CPU) -
					      _awaited_since(pick->node, 0),
			job);
	}
	return true;
}

extern void audit_resume(cop_sim_t *cluster, const cop_sim_job_t *job)
{
	site_t *site = cluster->hooks.arg;
	double cpus = _capped_cpus(job, false);

	_audit_amounts(job);
	for (int i = 0; i < job->spec.nodes; i++)
		PROMISE("resumes-on-no-hold", !_is_claimed(node_of(job, i)),
			job);
	/* A job that a ceiling has shrunk below would wait for ever. */
	for (const queue_t *up = queue_of(job); up; up = up->parent)
		PROMISE("resumes-within-ceiling",
			up->max == 100 || cpus == 0 ||
				_capped_cpus(job, true) >
					ceiling_of(up, DIM_CPU) ||
				SUM(DIM_CPU, NULL, SUM_CAPPED, up) <=
					ceiling_of(up, DIM_CPU) + EPSILON,
			job);
	site->resumed++;
}

extern void audit_advance(cop_sim_t *cluster, time_t until)
{
	site_t *site = cluster->hooks.arg;

	COP_EACH (const cop_sim_job_t, job, &cluster->live)
		if (runs(job))
			site->runs[job->id].ran += until - cluster->now;
}

extern void audit_suspensions(site_t *site)
{
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims)
		if (site->suspends && claim->made == sim->now)
			_audit_new_claim(claim);
	COP_EACH (const cop_sim_job_t, job, &sim->live) {
		run_t *run = &site->runs[job->id];

		if (!alloc_of(job))
			continue;
		PROMISE("keeps-all-but-cpus", _holds_its_due(job), job);
		PROMISE("loses-no-work",
			!runs(job) || sim->now - job->since == run->ran, job);
		_audit_wait(run, job);
	}
}
