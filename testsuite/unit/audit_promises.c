/*
 * audit_promises.c - the promises of reclaim, in arithmetic of the test's own
 *
 * Use is summed from the jobs' allocations, and shares come from the queues
 * as they were drawn. None of the ledger's sums is read. Each promise has a
 * name, by which the script mutations shows that its check can fail.
 */
#include <stdlib.h>

#include "testsuite/unit/audit.h"
#include "testsuite/unit/room.h"

#define EPSILON 0.001

/* The time to notice a claim, to try it again, and to start the job */
#define LEEWAY 8

#define PROMISE(name, holds, job)                                              \
	((holds) ? (void) 0 : audit_fail(site, name, (job)->id, #holds))

/* By job: those that count as gone, beyond the victims of earlier claims */
typedef struct {
	bool has[MAX_JOBS];
} gone_set_t;

static const cop_sim_job_t *_leader(const cop_sim_job_t *job)
{
	return job->leader ? job->leader : job;
}

static bool _is_gone(const gone_set_t *gone, const cop_sim_job_t *job)
{
	return gone && (job->killed_at || gone->has[_leader(job)->id]);
}

static bool _is_owned(uint32_t node)
{
	return node < ((const site_t *) sim->hooks.arg)->owned;
}

static bool _is_simple(const cop_sim_job_t *job)
{
	return !job->record->next_comp;
}

static bool _within(const queue_t *queue, const queue_t *top)
{
	while (queue && queue != top)
		queue = queue->parent;
	return queue;
}

static int _user(const cop_sim_job_t *job)
{
	int user = 0;

	while (job->spec.user != site_users[user])
		user++;
	return user;
}

static double _pool(int d)
{
	double sum = 0;

	for (uint32_t i = 0; i < sim->node_count; i++)
		if (!sim->nodes[i].down && !_is_owned(i))
			sum += node_has(i, d);
	return sum;
}

static double _ceiling(const queue_t *queue, int d)
{
	return queue ? _ceiling(queue->parent, d) * queue->max / 100 : _pool(d);
}

static double _guarantee(const queue_t *queue, int d)
{
	return queue ? _guarantee(queue->parent, d) * queue->capacity / 100 :
		       _pool(d);
}

/* RET what a job has on nodes that nobody owns, or on all */
static double _held(const cop_sim_job_t *job, int d, bool shared_only)
{
	double sum = 0;

	for (int i = 0; alloc_of(job) && i < job->spec.nodes; i++)
		if (!shared_only || !_is_owned(node_of(job, i)))
			sum += held_on(job, i, d);
	return sum;
}

static double _claimed(const cop_claim_t *claim, int d, bool shared_only)
{
	double sum = 0;

	for (uint32_t i = 0; i < claim->alloc->count; i++)
		if (!shared_only ||
		    !_is_owned(claim->alloc->node_allocs[i].node))
			sum += claim->alloc->node_allocs[i]
				       .tres->of[resource_of(d)];
	return sum;
}

static double _standing(const site_t *site, const queue_t *top, int d,
			const gone_set_t *gone)
{
	double sum = 0;

	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (!_is_gone(gone, job) && _within(site_queue(site, job), top))
			sum += _held(job, d, true);
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims)
		if (_within(site_queue(site, cop_sim_job(sim, claim->job->id)),
			    top))
			sum += _claimed(claim, d, true);
	return sum;
}

static double _user_cpus(int user, const gone_set_t *gone)
{
	double sum = 0;

	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (!_is_gone(gone, job) && _user(job) == user)
			sum += _held(job, DIM_CPU, false);
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims)
		if (_user(cop_sim_job(sim, claim->job->id)) == user)
			sum += _claimed(claim, DIM_CPU, false);
	return sum;
}

static void _mark_ending(gone_set_t *gone, time_t within)
{
	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (alloc_of(job) && job->record->end <= sim->now + within)
			gone->has[_leader(job)->id] = true;
}

static bool _has_ceiling(const queue_t *queue)
{
	return queue && (queue->max < 100 || _has_ceiling(queue->parent));
}

/* RET whether nodes and licences suffice; on its own nodes alone if asked */
static bool _could_start(const site_t *site, const cop_sim_job_t *job,
			 const cop_claim_t *claim, const gone_set_t *gone,
			 bool own_only)
{
	node_room_t *room = room_open(job, claim);
	int licenses = free_licenses() - licenses_of(job);
	bool could;

	COP_EACH (const cop_sim_job_t, other, &sim->live) {
		if (!alloc_of(other) || !_is_gone(gone, other))
			continue;
		room_without(room, other, 1);
		licenses += licenses_of(other);
	}
	COP_EACH (const cop_claim_t, other, &sim->ledger->claims)
		licenses -=
			other == claim ?
				0 :
				licenses_of(cop_sim_job(sim, other->job->id));
	for (uint32_t i = 0; i < sim->node_count; i++)
		room[i].allowed &=
			_is_owned(i) ? site_queue(site, job)->owner : !own_only;
	could = room_suffices(room, job) &&
		(licenses >= 0 || !job->spec.licenses);
	free(room);
	return could;
}

/* Any one component that borrows exposes its whole job. */
static bool _holds_shared(const cop_sim_job_t *job, int d)
{
	COP_EACH_HET_COMP (comp, job->record)
		if (_held(cop_sim_job(sim, comp->id), d, true) > 0)
			return true;
	return false;
}

/* RET whether its queue, and each below the fork, is above factor guarantees */
static bool _borrows(const site_t *site, const cop_sim_job_t *victim,
		     const queue_t *claimant, unsigned lacked, double factor,
		     const gone_set_t *gone)
{
	const queue_t *up = site_queue(site, victim);

	if (up == claimant)
		return false;
	for (; up && !_within(claimant, up); up = up->parent) {
		bool above = false;

		for (int d = 0; d < DIMS; d++)
			above |= (lacked & (1U << d)) &&
				 _holds_shared(victim, d) &&
				 _standing(site, up, d, gone) >
					 _guarantee(up, d) * factor + EPSILON;
		if (!above)
			return false;
	}
	return true;
}

/* Promise 2: a queue below the fork stays within its guarantee. */
static bool _stays_within(const site_t *site, const cop_claim_t *claim,
			  const queue_t *victim, const gone_set_t *gone)
{
	const queue_t *up = site_queue(site, cop_sim_job(sim, claim->job->id));

	for (; up && !_within(victim, up); up = up->parent) {
		bool within = true;

		for (int d = 0; d < DIMS; d++)
			within &= _claimed(claim, d, true) == 0 ||
				  _standing(site, up, d, gone) <=
					  _guarantee(up, d) + EPSILON;
		if (within)
			return true;
	}
	return false;
}

static bool _touches(const cop_sim_job_t *victim, bool owned)
{
	COP_EACH_HET_COMP (record, victim->record) {
		const cop_sim_job_t *comp = cop_sim_job(sim, record->id);

		for (int i = 0; i < comp->spec.nodes; i++)
			if (!_is_owned(node_of(comp, i)) != owned)
				return true;
	}
	return false;
}

static unsigned _asked(const cop_sim_spec_t *spec)
{
	bool gpus = spec->gpus || spec->exclusive || spec->licenses;

	return (1U << DIM_CPU) | (1U << DIM_MEM) | (gpus ? 1U << DIM_GPU : 0);
}

/* Promises 1, 3 and 9, and the rules for soft limits and express queues */
static void _audit_victim(const site_t *site,
			  const cop_sim_preemption_t *preemption,
			  const gone_set_t *gone)
{
	const cop_sim_job_t *victim = preemption->victim,
			    *job = preemption->claimant;
	const queue_t *from = site_queue(site, victim),
		      *to = site_queue(site, job);
	int soft = site->soft_cpus[_user(victim)];
	const char *grounds = preemption->grounds ? preemption->grounds : "";

	PROMISE("no-second-warning",
		*grounds && runs(victim) && !_is_gone(gone, victim), job);
	PROMISE("protected",
		!from->protected && (to->express || !from->express), job);
	PROMISE("safe-on-own-nodes", !from->owner || _touches(victim, false),
		job);
	PROMISE("victims-leave", victim->record->leaving, job);
	PROMISE("no-revenge",
		!job->preemptions || !strcmp(grounds, "own-nodes") ||
			!strcmp(grounds, "guarantee"),
		job);
	if (!strcmp(grounds, "own-nodes")) {
		PROMISE("own-nodes-only",
			to->owner && !from->owner && _touches(victim, true),
			job);
	} else if (!strcmp(grounds, "guarantee")) {
		PROMISE("only-borrowed-room",
			_borrows(site, victim, to, _asked(&job->spec), 1, gone),
			job);
	} else if (!strcmp(grounds, "balance")) {
		PROMISE("balance-only-if-set", site->balance, job);
		PROMISE("dead-zone",
			_borrows(site, victim, to, _asked(&job->spec), 1.1,
				 gone),
			job);
	} else if (!strcmp(grounds, "express")) {
		PROMISE("express-only", to->express && !from->express, job);
	} else {
		PROMISE("over-soft-only",
			soft && _user_cpus(_user(victim), gone) > soft, job);
	}
}

/* Promises 2 and 4 to 6, with the victims in gone */
static void _audit_room(const site_t *site, const cop_claim_t *claim,
			size_t first, gone_set_t *gone)
{
	const cop_sim_job_t *job = cop_sim_job(sim, claim->job->id);
	const queue_t *queue = site_queue(site, job);
	int soft = site->soft_cpus[_user(job)],
	    max = site->max_cpus[_user(job)];
	gone_set_t ending = { 0 };

	PROMISE("not-in-vain", _could_start(site, job, claim, gone, false),
		job);
	PROMISE("claim-within-limit",
		!max || _user_cpus(_user(job), NULL) <= max, job);
	PROMISE("claim-within-soft",
		!soft || _user_cpus(_user(job), gone) <= soft, job);
	for (size_t i = first; i < sim->preemptions.count; i++) {
		const cop_sim_preemption_t *preemption =
			sim->preemptions.items[i];
		const queue_t *from = site_queue(site, preemption->victim);

		if (!strcmp(preemption->grounds, "guarantee"))
			PROMISE("claim-within-guarantee",
				_stays_within(site, claim, from, gone), job);
	}
	/* Else room that would do may be more than a share covers. */
	if (_has_ceiling(queue) || job->spec.exclusive)
		return;
	/* The selector may spread CPUs over room that another claim holds. */
	if (job->spec.spread && sim->ledger->claims.count > 1)
		return;
	for (size_t i = first; i < sim->preemptions.count; i++) {
		const cop_sim_preemption_t *preemption =
			sim->preemptions.items[i];
		bool spare;

		gone->has[preemption->victim->id] = false;
		spare = _could_start(site, job, claim, gone, queue->owner);
		gone->has[preemption->victim->id] = true;
		PROMISE("no-spare-victim", !spare, job);
	}
	_mark_ending(&ending, GRACE_TIME + RECLAIM_AFTER);
	PROMISE("left-to-end",
		!_could_start(site, job, claim, &ending, queue->owner), job);
}

/* Promise 8: only the first claim of a round may take more than the limit. */
static void _audit_round(site_t *site, const cop_sim_job_t *job,
			 const gone_set_t *victims)
{
	bool first = sim->now >= site->round_ends;

	for (int d = 0; d < DIMS; d++) {
		double sum = 0;

		COP_EACH (const cop_sim_job_t, other, &sim->live)
			sum += victims->has[_leader(other)->id] ?
				       _held(other, d, true) :
				       0;
		if (first && sum > 0)
			site->round_ends = sim->now + ROUND_INTERVAL;
		site->taken[d] = first ? sum : site->taken[d] + sum;
		PROMISE("round-limit",
			first || sum == 0 ||
				site->taken[d] <=
					_pool(d) * site->round_limit / 100 +
						EPSILON,
			job);
	}
}

extern void audit_claim(cop_sim_t *cluster, size_t first)
{
	site_t *site = cluster->hooks.arg;
	const cop_vec_t *claims = &cluster->ledger->claims;
	gone_set_t gone = { 0 }, victims = { 0 };
	const cop_claim_t *claim;
	const cop_sim_job_t *job;

	job = ((cop_sim_preemption_t *) cluster->preemptions.items[first])
		      ->claimant;
	PROMISE("victims-have-a-hold",
		claims->count && cop_job_claims(job->record), job);
	claim = job->record->claimant->claims;
	PROMISE("one-claim-a-task",
		cop_job_claims(job->record) <= job->spec.tasks, job);
	PROMISE("reclaim-after", sim->now >= job->since + RECLAIM_AFTER, job);
	_mark_ending(&gone, GRACE_TIME);
	for (size_t i = first; i < cluster->preemptions.count; i++) {
		const cop_sim_preemption_t *preemption =
			cluster->preemptions.items[i];

		_audit_victim(site, preemption, &victims);
		gone.has[preemption->victim->id] =
			victims.has[preemption->victim->id] = true;
	}
	if (_is_simple(job))
		_audit_room(site, claim, first, &gone);
	_audit_round(site, job, &victims);
	if (job->spec.tasks == 1)
		site->start_by[_leader(job)->id] =
			sim->now + GRACE_TIME + LEEWAY;
	site->served++;
}

static bool _has_room(const cop_sim_spec_t *spec, const node_room_t *room,
		      unsigned *lacked)
{
	const int least[] = { spec->cpus, spec->mem, spec->gpus };

	*lacked = 0;
	for (int d = 0; d < DIMS; d++)
		*lacked |= least[d] && room->free[d] < least[d] ? 1U << d : 0;
	return !*lacked;
}

static bool _runs_on(const cop_sim_job_t *job, uint32_t node)
{
	for (int i = 0; alloc_of(job) && i < job->spec.nodes; i++)
		if (node_of(job, i) == node)
			return true;
	return false;
}

/* RET whether taking the jobs there that it may, one by one, makes room */
static bool _could_clear(const site_t *site, const cop_sim_job_t *job,
			 uint32_t node, node_room_t *room)
{
	const queue_t *queue = site_queue(site, job);
	gone_set_t gone = { 0 };
	unsigned lacked;

	_mark_ending(&gone, GRACE_TIME);
	COP_EACH (const cop_sim_job_t, other, &sim->live) {
		const queue_t *from = site_queue(site, other);
		bool may_go;

		if (_has_room(&job->spec, &room[node], &lacked))
			break;
		if (!_runs_on(other, node) || _is_gone(&gone, other) ||
		    !_is_simple(other) || from->protected || from->express)
			continue;
		may_go = _is_owned(node) ?
				 !from->owner :
				 _borrows(site, other, queue, lacked, 1, &gone);
		if (may_go) {
			gone.has[other->id] = true;
			room_without(room, other, 1);
		}
	}
	return _has_room(&job->spec, &room[node], &lacked);
}

static bool _fits_guarantee(const site_t *site, const cop_sim_job_t *job)
{
	const int asked[] = { job->spec.cpus, job->spec.mem, job->spec.gpus };
	const queue_t *queue = site_queue(site, job);
	gone_set_t gone = { 0 };

	for (int d = 0; d < DIMS; d++)
		if (asked[d] && _standing(site, queue, d, &gone) + asked[d] >
					_guarantee(queue, d))
			return false;
	return !_has_ceiling(queue);
}

/*
 * Room that costs no victim does not take a job past a starving one of its
 * queue, nor past any if the queue is guaranteed the whole pool.
 */
static bool _waits_in_line(const site_t *site, const cop_sim_job_t *job)
{
	bool in_line =
		_guarantee(site_queue(site, job), DIM_CPU) >= _pool(DIM_CPU);
	gone_set_t ending = { 0 };

	COP_EACH (const cop_sim_job_t, other, &sim->live)
		in_line |= !alloc_of(other) &&
			   !strcmp(other->queue, job->queue) &&
			   sim->now - other->since >= STARVE_AFTER;
	_mark_ending(&ending, GRACE_TIME + RECLAIM_AFTER);
	return in_line && _could_start(site, job, NULL, &ending, false);
}

/* Enough for a claim to be servable, though not needed for it */
static bool _is_servable(const site_t *site, const cop_sim_job_t *job)
{
	const cop_job_t *record = job->record;
	const cop_sim_spec_t *spec = &job->spec;
	int soft = site->soft_cpus[_user(job)],
	    max = site->max_cpus[_user(job)];
	/* A claim counts against own nodes along with the jobs it waits for. */
	bool owns = site_queue(site, job)->owner && !sim->ledger->claims.count;
	bool servable = false, fits;
	double cpus;

	if (alloc_of(job) || record->requeue_wait || record->next_comp ||
	    spec->nodes > 1 || spec->exclusive || spec->licenses ||
	    cop_job_claims(record))
		return false;
	cpus = _user_cpus(_user(job), NULL) + spec->cpus;
	if ((soft && cpus > soft) || (max && cpus > max))
		return false;
	fits = _fits_guarantee(site, job);
	for (uint32_t i = 0; i < sim->node_count && !servable; i++) {
		node_room_t *room;

		if (_is_owned(i) ? !owns : !fits)
			continue;
		room = room_open(job, NULL);
		servable = room[i].allowed && _could_clear(site, job, i, room);
		free(room);
	}
	return servable && !_waits_in_line(site, job);
}

static void _audit_waiting(site_t *site, const cop_sim_job_t *job)
{
	const cop_claimant_t *claimant = job->record->claimant;
	bool next_round = claimant && claimant->obstacle == COP_OBSTACLE_ROUND;
	time_t *since = &site->servable_since[job->id];

	/* Promise 7 */
	if (alloc_of(job))
		site->start_by[job->id] = 0;
	PROMISE("room-is-held",
		!site->start_by[job->id] || sim->now <= site->start_by[job->id],
		job);
	/* Promise 8 */
	PROMISE("next-round",
		!next_round || claimant->next_try <= site->round_ends, job);
	PROMISE("first-claim-whole",
		!next_round || sim->now < site->round_ends ||
			!_is_servable(site, job),
		job);
	if (next_round || job->spec.tasks > 1 || !_is_servable(site, job))
		*since = 0;
	else if (!*since)
		*since = sim->now;
	PROMISE("servable-is-served",
		!*since || sim->now <= *since + RECLAIM_AFTER + LEEWAY, job);
}

/* What a job has on its own queue's nodes is under no ceiling. */
static double _capped(const site_t *site, const cop_sim_job_t *job, int d)
{
	return _held(job, d, site_queue(site, job)->owner);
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
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims)
		for (int i = 0; i < job->spec.nodes; i++)
			if (cop_alloc_on_node(claim->alloc, node_of(job, i)))
				site->start_by[_leader(cop_sim_job(
							       sim,
							       claim->job->id))
						       ->id] = 0;
}

extern void audit_start(cop_sim_t *cluster, const cop_sim_job_t *job)
{
	site_t *site = cluster->hooks.arg;
	int max = site->max_cpus[_user(job)];

	_excuse_neighbours(site, job);
	PROMISE("running-limit", !max || _user_cpus(_user(job), NULL) <= max,
		job);
	for (const queue_t *up = site_queue(site, job); up; up = up->parent) {
		for (int d = 0; d < DIMS && up->max < 100; d++) {
			double sum = 0;

			COP_EACH (const cop_sim_job_t, other, &sim->live)
				if (_within(site_queue(site, other), up))
					sum += _capped(site, other, d);
			PROMISE("ceiling",
				_capped(site, job, d) == 0 || _pool(d) == 0 ||
					sum <= _ceiling(up, d) + EPSILON,
				job);
		}
	}
}

extern void audit_second(site_t *site)
{
	ck_assert_uint_lt(sim->jobs.count, MAX_JOBS - 64);
	COP_EACH (const cop_sim_job_t, job, &sim->live)
		_audit_waiting(site, job);
}

extern void audit_fail(const site_t *site, const char *promise, uint32_t job,
		       const char *test)
{
	const char *only = getenv("COPPICE_PROMISE");

	if (!only || !strcmp(only, promise))
		ck_abort_msg(
			"promise %s is broken: site %lu, second %ld, job %u: %s",
			promise, (unsigned long) site->seed,
			(long) (sim->now - START_TIME), job, test);
}

extern void audit_excuse(site_t *site)
{
	memset(site->start_by, 0, sizeof(site->start_by));
	memset(site->servable_since, 0, sizeof(site->servable_since));
}
