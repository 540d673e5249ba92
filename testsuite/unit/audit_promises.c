/* audit_promises.c - what reclaim promises of each claim and each start */
#include "testsuite/unit/audit_grounds.h"
#include "testsuite/unit/audit_suspend.h"

static double _user_cpus(const cop_sim_job_t *job, const gone_set_t *gone)
{
	return SUM(DIM_CPU, gone, SUM_RUNNING, NULL, job->spec.user);
}

/* RET the same with all victims, and what suspended jobs will take back */
static double _user_holds(const cop_sim_job_t *job)
{
	return SUM(DIM_CPU, NULL, SUM_HELD, NULL, job->spec.user);
}

static bool _is_on(const cop_sim_preemption_t *preemption, const char *grounds)
{
	return preemption->grounds && !strcmp(preemption->grounds, grounds);
}

static bool _is_guest(const cop_sim_job_t *job, const cop_claim_t *claim)
{
	return !queue_of(job)->owner &&
	       is_owned(claim->alloc->node_allocs->node);
}

/* RET how many of a claim's preemptions have those grounds */
static size_t _count_on(size_t first, const char *grounds)
{
	size_t count = 0;

	for (size_t i = first; i < sim->preemptions.count; i++)
		count += _is_on(sim->preemptions.items[i], grounds);
	return count;
}

static bool _are_all_idle(size_t first)
{
	return _count_on(first, "idle") == sim->preemptions.count - first;
}

/* Promise 2: a queue from up to the fork stays within its guarantee. */
static bool _stays_within(const cop_claim_t *claim, const queue_t *up,
			  const queue_t *victim, const gone_set_t *gone)
{
	for (; up && !is_within(victim, up); up = up->parent) {
		bool within = true;

		for (int d = 0; d < DIMS; d++)
			within &= claim_charge(claim, d) == 0 ||
				  SUM(d, gone, SUM_USE, up) <=
					  guarantee_of(up, d) + EPSILON;
		if (within)
			return true;
	}
	return false;
}

/* A queue that its team may preempt takes no more for that team than it has. */
static bool _spares_other_teams(const try_t *try, const cop_sim_job_t *victim,
				const gone_set_t *gone)
{
	const queue_t *queue = queue_of(try->job), *team = team_of(queue);

	/* The team's room is judged by the job's least size. */
	for (int d = 0; d < DIMS; d++)
		if (claim_charge(try->claim, d) > asked_by(try->job, d, false))
			return true;
	if (!has_higher_teammates(queue) || !is_simple(victim) ||
	    is_within(queue_of(victim), team))
		return true;
	return _stays_within(try->claim, team, queue_of(victim), gone);
}

static unsigned _asked(const cop_sim_spec_t *spec)
{
	bool gpus = spec->gpus || spec->exclusive || spec->exclusive_user ||
		    spec->licenses || the_site()->by_node_share;

	return (1U << DIM_CPU) | (1U << DIM_MEM) | (gpus ? 1U << DIM_GPU : 0);
}

/* What the components of a victim are, beside the claimant */
typedef struct {
	bool idle, of_class, capped, protected, express; /* any of them */
	bool exposed, guest, borrowed_in_queue;
	bool outside_queue, outside_team, not_lower;
} traits_t;

static traits_t _traits(const cop_sim_job_t *victim, const queue_t *to)
{
	traits_t any = { 0 };

	EACH_COMP(comp, victim)
	{
		const queue_t *from = queue_of(comp);
		bool of_class = class_of_run(comp) == COP_CLASS_GUARANTEED;
		bool capped = the_site()->runs[comp->id].capped;

		any.idle |= class_of_run(comp) == COP_CLASS_IDLE;
		any.of_class |= of_class && !capped;
		any.capped |= of_class && capped;
		any.protected |= from->protected;
		any.express |= from->express;
		any.exposed |= !from->owner || touches(comp, false);
		any.guest |= !from->owner && touches(comp, true);
		any.borrowed_in_queue |=
			from == to && touches(comp, false) &&
			comp->record->standing == COP_STANDING_BORROWED;
		any.outside_queue |= from != to;
		any.outside_team |= team_of(from) != team_of(to);
		any.not_lower |= from->priority >= to->priority;
	}
	return any;
}

/* Promises 3 and 9, and what holds on any grounds */
static void _audit_victim(const cop_sim_preemption_t *preemption,
			  const gone_set_t *gone)
{
	const cop_sim_job_t *victim = preemption->victim,
			    *job = preemption->claimant;
	const queue_t *to = queue_of(job);
	traits_t any = _traits(victim, to);

	PROMISE("no-second-warning",
		preemption->grounds && alloc_of(victim) &&
			!is_gone(gone, victim),
		job);
	PROMISE("protected",
		!any.protected && (to->express || !any.express || any.idle),
		job);
	PROMISE("class-is-safe", !any.of_class, job);
	PROMISE("max-preemptions", !any.capped, job);
	PROMISE("higher-is-safe", any.idle || !is_above_in_team(victim, to),
		job);
	PROMISE("safe-on-own-nodes", any.exposed || any.idle, job);
	PROMISE("victims-leave", victim->record->leaving, job);
	PROMISE("idle-only", any.idle == _is_on(preemption, "idle"), job);
	PROMISE("no-revenge",
		!job->preemptions || any.idle ||
			_is_on(preemption, "own-nodes") ||
			_is_on(preemption, "guarantee") ||
			_is_on(preemption, "own-borrowing"),
		job);
}

/* Promise 1, and the rules for soft limits and express queues */
static void _audit_between_queues(const cop_sim_preemption_t *preemption,
				  const gone_set_t *gone)
{
	const site_t *site = the_site();
	const cop_sim_job_t *victim = preemption->victim,
			    *job = preemption->claimant;
	const queue_t *to = queue_of(job);
	int soft = site->soft_cpus[user_of(victim)];
	traits_t any = _traits(victim, to);

	if (_is_on(preemption, "own-nodes")) {
		PROMISE("own-nodes-only", to->owner && any.guest, job);
	} else if (_is_on(preemption, "guarantee")) {
		PROMISE("only-borrowed-room",
			borrows(victim, to, _asked(&job->spec), 1, gone), job);
	} else if (_is_on(preemption, "balance")) {
		PROMISE("balance-only-if-set", site->balance, job);
		PROMISE("dead-zone",
			borrows(victim, to, _asked(&job->spec), 1.1, gone),
			job);
	} else if (_is_on(preemption, "express")) {
		PROMISE("express-only", to->express && !any.express, job);
	} else if (_is_on(preemption, "soft-limit")) {
		PROMISE("over-soft-only",
			soft && _user_cpus(victim, gone) > soft, job);
	}
}

/* RET whether the user is above the least, or the most, that a part may be */
static bool _is_above_part(const cop_claim_t *claim, const char *user,
			   bool most, const gone_set_t *gone)
{
	const cop_sim_job_t *job = cop_sim_job(sim, claim->job->id);

	for (int d = 0; d < DIMS; d++)
		if ((most ? claim_charge(claim, d) > 0 :
			    _asked(&job->spec) & (1U << d)) &&
		    SUM(d, gone, SUM_USE, queue_of(job), user) >
			    equal_part(job, d, most) + EPSILON)
			return true;
	return false;
}

/* Once an idle job on a closed node has ended, all of that node is use. */
static bool _will_be_above_part(const cop_claim_t *claim, const char *user,
				const gone_set_t *victims)
{
	gone_set_t gone = *victims;

	mark_ending(&gone, GRACE_TIME);
	return _is_above_part(claim, user, false, victims) ||
	       _is_above_part(claim, user, false, &gone);
}

static void _audit_inside_team(const cop_sim_preemption_t *preemption,
			       const cop_claim_t *claim, const gone_set_t *gone)
{
	const cop_sim_job_t *victim = preemption->victim,
			    *job = preemption->claimant;
	const queue_t *to = queue_of(job);
	traits_t any = _traits(victim, to);

	if (_is_on(preemption, "own-borrowing")) {
		PROMISE("own-borrowing-only", any.borrowed_in_queue, job);
		PROMISE("own-borrowing-by-class",
			class_in(job, partition_of(claim->job_part)) ==
				COP_CLASS_GUARANTEED,
			job);
	} else if (_is_on(preemption, "user-share")) {
		PROMISE("user-share-if-set",
			to->user_share == COP_USER_SHARE_RECLAIM, job);
		PROMISE("teammates-only",
			!any.outside_queue &&
				victim->spec.user != job->spec.user,
			job);
		PROMISE("above-part-only",
			_will_be_above_part(claim, victim->spec.user, gone),
			job);
	} else if (_is_on(preemption, "priority")) {
		PROMISE("in-subtree-only", team_of(to) && !any.outside_team,
			job);
		PROMISE("lower-only", !any.not_lower, job);
	}
}

/* Promises 2 and 4, with the victims in gone */
static void _audit_claimant(const try_t *try, size_t first,
			    const gone_set_t *gone)
{
	const cop_sim_job_t *job = try->job;
	int soft = the_site()->soft_cpus[user_of(job)],
	    max = the_site()->max_cpus[user_of(job)];
	try_t widest = *try;

	widest.on_awaited = true;
	PROMISE("not-in-vain", could_start(&widest, gone), job);
	/* A closed node may be paid for already. */
	PROMISE("claim-within-limit",
		!max || job->spec.exclusive_user || sim->ledger->closers ||
			_user_holds(job) <= max,
		job);
	for (size_t i = first; i < sim->preemptions.count; i++) {
		const cop_sim_preemption_t *preemption =
			sim->preemptions.items[i];
		bool within = false;

		if (_is_on(preemption, "idle"))
			continue;
		PROMISE("claim-within-soft",
			!soft || _user_cpus(job, gone) <= soft, job);
		PROMISE("guest-takes-only-idle", !try->as_guest, job);
		if (_is_on(preemption, "user-share"))
			PROMISE("claim-within-part",
				!_is_above_part(try->claim, job->spec.user,
						true, gone),
				job);
		if (!_is_on(preemption, "guarantee"))
			continue;
		EACH_COMP(comp, preemption->victim)
		within |= _stays_within(try->claim, queue_of(job),
					queue_of(comp), gone);
		PROMISE("claim-within-guarantee", within, job);
		PROMISE("team-claims-within",
			_spares_other_teams(try, preemption->victim, gone),
			job);
	}
}

/* RET whether victims on those grounds would do, in any of its partitions */
static bool _had_choice(const try_t *made, unsigned grounds)
{
	gone_set_t ending = { 0 };
	try_t try = *made;

	mark_ending(&ending, GRACE_TIME);
	for (size_t i = 0; i < try.job->part_count; i++) {
		try.partition = try.job->parts[i].name;
		if ((!try.own_only ||
		     !strcmp(try.partition, made->partition)) &&
		    has_grounds(&try, grounds) && !could_start(&try, &ending) &&
		    could_clear(&try, grounds, &ending))
			return true;
	}
	return false;
}

/* Idle jobs go first, and guaranteed ones last. */
static void _audit_standings(const try_t *made, size_t first)
{
	static const unsigned grounds[] = { ON_GUARANTEE, ON_OWN_BORROWING,
					    ON_USER_SHARE, ON_PRIORITY };
	bool any_guaranteed = false;
	try_t try = *made;

	for (size_t i = first; i < sim->preemptions.count; i++) {
		const cop_sim_preemption_t *preemption =
			sim->preemptions.items[i];

		any_guaranteed |= is_guaranteed(preemption->victim);
	}
	/* An owner clears its own nodes before it takes anything in the pool.
	 */
	try.own_only = !claim_charge(try.claim, DIM_CPU);
	PROMISE("idle-first",
		_are_all_idle(first) || !_had_choice(&try, ON_IDLE), try.job);
	for (size_t i = 0; any_guaranteed && i < COP_COUNT(grounds); i++)
		PROMISE("guaranteed-last",
			!_had_choice(&try, grounds[i] | SPARING_GUARANTEED),
			try.job);
}

/* Promises 5 and 6 */
static void _audit_thrift(const try_t *made, size_t first, gone_set_t *gone)
{
	const cop_sim_job_t *job = made->job;
	try_t try = {
		.job = job, made->partition, made->claim, queue_of(job)->owner
	};
	gone_set_t ending = { 0 };

	for (size_t i = first; i < sim->preemptions.count; i++) {
		const cop_sim_preemption_t *preemption =
			sim->preemptions.items[i];
		bool spare;

		gone->has[preemption->victim->id] = false;
		spare = could_start(&try, gone);
		gone->has[preemption->victim->id] = true;
		/* It may go so that the claimant's queue borrows no longer. */
		if (!_is_on(preemption, "own-borrowing") ||
		    !_count_on(first, "guarantee"))
			PROMISE("no-spare-victim", !spare, job);
	}
	mark_ending(&ending, GRACE_TIME + RECLAIM_AFTER);
	PROMISE("left-to-end", !could_start(&try, &ending), job);
}

static void _audit_room(const cop_claim_t *claim, size_t first,
			gone_set_t *gone)
{
	const cop_sim_job_t *job = cop_sim_job(sim, claim->job->id);
	try_t try = { .job = job,
		      partition_of(claim->job_part),
		      claim,
		      .as_guest = _is_guest(job, claim) };
	bool by_share, has_all_nodes;

	_audit_claimant(&try, first, gone);
	/* Else room that would do may be more than a share covers. */
	if (has_ceiling(queue_of(job)) || job->spec.exclusive ||
	    job->spec.exclusive_user)
		return;
	/* The selector may spread CPUs over room that another claim holds. */
	if (job->spec.spread && sim->ledger->claims.count > 1)
		return;
	/* Under NodeShare other nodes may cost more than the guarantee has. */
	by_share = !_are_all_idle(first) ||
		   class_in(job, try.partition) == COP_CLASS_GUARANTEED;
	has_all_nodes = !(_are_all_idle(first) && may_be_promised());
	if (has_all_nodes && !(by_share && the_site()->by_node_share))
		_audit_thrift(&try, first, gone);
	_audit_standings(&try, first);
	if (has_all_nodes)
		audit_requeues(&try, first, gone);
}

static double _taken(const gone_set_t *victims, int d)
{
	double sum = 0;

	COP_EACH (const cop_sim_job_t, job, &sim->live) {
		if (!victims->has[leader_of(job)->id] ||
		    class_of_run(job) == COP_CLASS_IDLE)
			continue;
		for (int i = 0; i < job->spec.nodes; i++)
			sum += is_owned(node_of(job, i)) ? 0 :
							   held_on(job, i, d);
	}
	return sum;
}

/* Promise 8: only the first claim of a round may take more than the limit. */
static void _audit_round(site_t *site, const cop_sim_job_t *job,
			 const gone_set_t *victims)
{
	bool first = sim->now >= site->round_ends;

	for (int d = 0; d < DIMS; d++) {
		double sum = _taken(victims, d);

		if (first && sum > 0)
			site->round_ends = sim->now + ROUND_INTERVAL;
		site->taken[d] = first ? sum : site->taken[d] + sum;
		PROMISE("round-limit",
			first || sum == 0 ||
				site->taken[d] <=
					pool_size(d) * site->round_limit / 100 +
						EPSILON,
			job);
	}
}

extern void audit_claim(cop_sim_t *cluster, size_t first)
{
	site_t *site = cluster->hooks.arg;
	gone_set_t gone = { 0 }, victims = { 0 };
	const cop_claim_t *claim;
	const cop_sim_job_t *job;

	job = ((cop_sim_preemption_t *) cluster->preemptions.items[first])
		      ->claimant;
	PROMISE("victims-have-a-hold", cop_job_claims(job->record), job);
	if (!cop_job_claims(job->record))
		return;
	claim = job->record->claimant->claims;
	PROMISE("one-claim-a-task",
		cop_job_claims(job->record) <= job->spec.tasks, job);
	PROMISE("reclaim-after", sim->now >= job->since + RECLAIM_AFTER, job);
	PROMISE("idle-never-claims",
		class_in(job, partition_of(claim->job_part)) != COP_CLASS_IDLE,
		job);
	mark_ending(&gone, GRACE_TIME);
	for (size_t i = first; i < cluster->preemptions.count; i++) {
		const cop_sim_preemption_t *preemption =
			cluster->preemptions.items[i];

		_audit_victim(preemption, &victims);
		audit_way_of_going(preemption);
		_audit_between_queues(preemption, &victims);
		_audit_inside_team(
			preemption,
			preemption->claimant->record->claimant->claims,
			&victims);
		gone.has[preemption->victim->id] =
			victims.has[preemption->victim->id] = true;
		gone.stops[preemption->victim->id] = preemption->suspends;
	}
	if (is_simple(job))
		_audit_room(claim, first, &gone);
	_audit_round(site, job, &victims);
	site->runs[job->id].claimed_at = sim->now;
	site->runs[job->id].tasks = job->spec.tasks;
	if (job->spec.tasks == 1)
		site->start_by[leader_of(job)->id] =
			sim->now + GRACE_TIME + LEEWAY;
	site->served++;
}

/*
 * A hold keeps whole nodes from other jobs, but does not part two claimants on
 * one node. One that spreads its CPUs, or a task of an array with several
 * claims, may take more of that node than was planned.
 */
static void _excuse_neighbours(site_t *site, const cop_sim_job_t *job)
{
	if (!job->spec.spread && !job->array_id)
		return;
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims) {
		const cop_sim_job_t *other = cop_sim_job(sim, claim->job->id);

		for (int i = 0; i < job->spec.nodes; i++)
			if (cop_alloc_on_node(claim->alloc, node_of(job, i)))
				site->start_by[leader_of(other)->id] = 0;
	}
}

extern void audit_start(cop_sim_t *cluster, const cop_sim_job_t *job)
{
	site_t *site = cluster->hooks.arg;
	int max = site->max_cpus[user_of(job)];
	bool exempt;

	audit_standing_at_start(site, job);
	audit_room_at_start(site, job);
	_excuse_neighbours(site, job);
	PROMISE("running-limit", !max || _user_holds(job) <= max, job);
	/* What a job has on its own queue's nodes is under no ceiling. */
	exempt = queue_of(job)->owner && class_of_run(job) != COP_CLASS_IDLE;
	for (const queue_t *up = queue_of(job); up; up = up->parent)
		for (int d = 0; d < DIMS && up->max < 100; d++)
			PROMISE("ceiling",
				charge_of(job, d, exempt) == 0 ||
					pool_size(d) == 0 ||
					SUM(d, NULL, SUM_CAPPED, up) <=
						ceiling_of(up, d) + EPSILON,
				job);
}
