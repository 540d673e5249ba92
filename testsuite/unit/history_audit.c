/*
 * history_audit.c - the promises of reclaim, in arithmetic of the test's own
 *
 * Use is summed from the fake cluster's jobs, and shares come from the queues
 * as they were drawn. Of the ledger, only the claims' nodes are read.
 */
#include <stdlib.h>

#include "testsuite/unit/history.h"

#define EPSILON 0.001

/* The time to notice a claim, to try it again, and to start the job */
#define LEEWAY 8

#define PROMISE(holds, job)                                                    \
	do {                                                                   \
		if (!(holds))                                                  \
			ck_abort_msg("site %lu, second %ld, job %u: %s",       \
				     (unsigned long) world->seed,              \
				     (long) (fake->now - FAKE_START),          \
				     (job)->id, #holds);                       \
	} while (0)

/* By job: those that count as gone, beyond the victims of earlier claims */
typedef struct {
	bool has[MAX_JOBS];
} gone_t;

static const fake_job_t *_leader(const fake_job_t *job)
{
	return job->leader ? job->leader : job;
}

static bool _is_gone(const gone_t *gone, const fake_job_t *job)
{
	return gone && (job->killed_at || gone->has[_leader(job)->id]);
}

static bool _is_simple(const fake_job_t *job)
{
	return !fake_record(fake, job)->next_comp;
}

static bool _within(const queue_t *queue, const queue_t *top)
{
	while (queue && queue != top)
		queue = queue->parent;
	return queue;
}

static int _user(const fake_job_t *job)
{
	int user = 0;

	while (job->ask.user != world_users[user])
		user++;
	return user;
}

static double _pool(int d)
{
	double sum = 0;

	for (uint32_t i = 0; i < fake->node_count; i++)
		if (!fake->nodes[i].down && !fake->nodes[i].owner)
			sum += fake->nodes[i].has[d];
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
static double _held(const fake_job_t *job, int d, bool shared_only)
{
	double sum = 0;

	for (int i = 0; job->node_allocs && i < job->ask.nodes; i++)
		if (!shared_only ||
		    !fake->nodes[job->node_allocs[i].node].owner)
			sum += job->node_allocs[i].has[d];
	return sum;
}

static double _claimed(const cop_claim_t *claim, int d, bool shared_only)
{
	double sum = 0;

	for (uint32_t i = 0; i < claim->alloc->count; i++)
		if (!shared_only ||
		    !fake->nodes[claim->alloc->node_allocs[i].node].owner)
			sum += claim->alloc->node_allocs[i]
				       .tres->of[fake->resource[d]];
	return sum;
}

static double _standing(const world_t *world, const queue_t *top, int d,
			const gone_t *gone)
{
	double sum = 0;

	COP_EACH (const fake_job_t, job, &fake->live)
		if (!_is_gone(gone, job) &&
		    _within(world_queue(world, job), top))
			sum += _held(job, d, true);
	COP_EACH (const cop_claim_t, claim, &fake->ledger->claims)
		if (_within(world_queue(world, fake_job(fake, claim->job->id)),
			    top))
			sum += _claimed(claim, d, true);
	return sum;
}

static double _user_cpus(int user, const gone_t *gone)
{
	double sum = 0;

	COP_EACH (const fake_job_t, job, &fake->live)
		if (!_is_gone(gone, job) && _user(job) == user)
			sum += _held(job, FAKE_CPU, false);
	COP_EACH (const cop_claim_t, claim, &fake->ledger->claims)
		if (_user(fake_job(fake, claim->job->id)) == user)
			sum += _claimed(claim, FAKE_CPU, false);
	return sum;
}

static void _mark_ending(gone_t *gone, time_t within)
{
	COP_EACH (const fake_job_t, job, &fake->live)
		if (job->node_allocs &&
		    fake_end_time(job) <= fake->now + within)
			gone->has[_leader(job)->id] = true;
}

static bool _has_ceiling(const queue_t *queue)
{
	return queue && (queue->max < 100 || _has_ceiling(queue->parent));
}

/* RET whether nodes and licences suffice; on its own nodes alone if asked */
static bool _could_start(const world_t *world, const fake_job_t *job,
			 const cop_claim_t *claim, const gone_t *gone,
			 bool own_only)
{
	fake_view_t *view = fake_view(fake, job, 0, claim);
	int licenses = fake_free_licenses(fake) - job->ask.licenses;
	fake_node_alloc_t *node_allocs;
	bool could;

	COP_EACH (const fake_job_t, other, &fake->live) {
		if (!other->node_allocs || !_is_gone(gone, other))
			continue;
		fake_view_without(view, other, 1);
		licenses += other->ask.licenses;
	}
	COP_EACH (const cop_claim_t, other, &fake->ledger->claims)
		licenses -=
			other == claim ?
				0 :
				fake_job(fake, other->job->id)->ask.licenses;
	for (uint32_t i = 0; i < fake->node_count; i++)
		view[i].allowed &= fake->nodes[i].owner ?
					   world_queue(world, job)->owner :
					   !own_only;
	node_allocs = fake_select(fake, job, view);
	could = node_allocs && (licenses >= 0 || !job->ask.licenses);
	free(node_allocs);
	free(view);
	return could;
}

/* RET whether its queue, and each below the fork, is above factor guarantees */
static bool _borrows(const world_t *world, const fake_job_t *victim,
		     const queue_t *claimant, unsigned lacked, double factor,
		     const gone_t *gone)
{
	const queue_t *up = world_queue(world, victim);

	if (up == claimant)
		return false;
	for (; up && !_within(claimant, up); up = up->parent) {
		bool above = false;

		for (int d = 0; d < FAKE_DIMS; d++)
			above |= (lacked & (1U << d)) &&
				 _held(victim, d, true) > 0 &&
				 _standing(world, up, d, gone) >
					 _guarantee(up, d) * factor + EPSILON;
		if (!above)
			return false;
	}
	return true;
}

/* Promise 2: a queue below the fork stays within its guarantee. */
static bool _stays_within(const world_t *world, const cop_claim_t *claim,
			  const queue_t *victim, const gone_t *gone)
{
	const queue_t *up = world_queue(world, fake_job(fake, claim->job->id));

	for (; up && !_within(victim, up); up = up->parent) {
		bool within = true;

		for (int d = 0; d < FAKE_DIMS; d++)
			within &= _claimed(claim, d, true) == 0 ||
				  _standing(world, up, d, gone) <=
					  _guarantee(up, d) + EPSILON;
		if (within)
			return true;
	}
	return false;
}

static bool _touches(const fake_job_t *victim, bool owned)
{
	COP_EACH_HET_COMP (record, fake_record(fake, victim)) {
		const fake_job_t *comp = fake_job(fake, record->id);

		for (int i = 0; i < comp->ask.nodes; i++)
			if (!fake->nodes[comp->node_allocs[i].node].owner !=
			    owned)
				return true;
	}
	return false;
}

static unsigned _asked(const fake_ask_t *ask)
{
	bool gpus = ask->gpus || ask->exclusive || ask->licenses;

	return (1U << FAKE_CPU) | (1U << FAKE_MEM) |
	       (gpus ? 1U << FAKE_GPU : 0);
}

/* Promises 1, 3 and 9, and the rules for soft limits and express queues */
static void _audit_victim(const world_t *world,
			  const fake_preemption_t *preemption,
			  const gone_t *gone)
{
	const fake_job_t *victim = preemption->victim,
			 *job = preemption->claimant;
	const queue_t *from = world_queue(world, victim),
		      *to = world_queue(world, job);
	int soft = world->soft_cpus[_user(victim)];
	const char *grounds = preemption->grounds;

	PROMISE(grounds && fake_runs(victim) && !_is_gone(gone, victim), job);
	PROMISE(!from->protected && (to->express || !from->express), job);
	PROMISE(!from->owner || _touches(victim, false), job);
	if (!strcmp(grounds, "own-nodes")) {
		PROMISE(to->owner && !from->owner && _touches(victim, true),
			job);
	} else if (!strcmp(grounds, "guarantee")) {
		PROMISE(_borrows(world, victim, to, _asked(&job->ask), 1, gone),
			job);
	} else if (!strcmp(grounds, "balance")) {
		PROMISE(world->balance && !job->preemptions, job);
		PROMISE(_borrows(world, victim, to, _asked(&job->ask), 1.1,
				 gone),
			job);
	} else if (!strcmp(grounds, "express")) {
		PROMISE(to->express && !from->express && !job->preemptions,
			job);
	} else {
		PROMISE(soft && _user_cpus(_user(victim), gone) > soft &&
				!job->preemptions,
			job);
	}
}

/* Promises 2 and 4 to 6, with the victims in gone */
static void _audit_room(const world_t *world, const cop_claim_t *claim,
			gone_t *gone)
{
	const fake_job_t *job = fake_job(fake, claim->job->id);
	const queue_t *queue = world_queue(world, job);
	int soft = world->soft_cpus[_user(job)],
	    max = world->max_cpus[_user(job)];
	gone_t ending = { 0 };

	PROMISE(_could_start(world, job, claim, gone, false), job);
	PROMISE(!max || _user_cpus(_user(job), NULL) <= max, job);
	PROMISE(!soft || _user_cpus(_user(job), gone) <= soft, job);
	for (size_t i = fake->carried_out; i < fake->preemptions.count; i++) {
		const fake_preemption_t *preemption =
			fake->preemptions.items[i];
		const queue_t *from = world_queue(world, preemption->victim);

		if (!strcmp(preemption->grounds, "guarantee"))
			PROMISE(_stays_within(world, claim, from, gone), job);
	}
	/* Else room that would do may be more than a share covers. */
	if (_has_ceiling(queue) || job->ask.exclusive)
		return;
	for (size_t i = fake->carried_out; i < fake->preemptions.count; i++) {
		const fake_preemption_t *preemption =
			fake->preemptions.items[i];
		bool spare;

		gone->has[preemption->victim->id] = false;
		spare = _could_start(world, job, claim, gone, queue->owner);
		gone->has[preemption->victim->id] = true;
		PROMISE(!spare, job);
	}
	_mark_ending(&ending, GRACE_TIME + RECLAIM_AFTER);
	PROMISE(!_could_start(world, job, claim, &ending, queue->owner), job);
}

/* Promise 8: only the first claim of a round may take more than the limit. */
static void _audit_round(world_t *world, const fake_job_t *job,
			 const gone_t *victims)
{
	bool first = fake->now >= world->round_ends;

	for (int d = 0; d < FAKE_DIMS; d++) {
		double sum = 0;

		COP_EACH (const fake_job_t, other, &fake->live)
			sum += victims->has[_leader(other)->id] ?
				       _held(other, d, true) :
				       0;
		if (first && sum > 0)
			world->round_ends = fake->now + ROUND_INTERVAL;
		world->taken[d] = first ? sum : world->taken[d] + sum;
		PROMISE(first || sum == 0 ||
				world->taken[d] <=
					_pool(d) * world->round_limit / 100 +
						EPSILON,
			job);
	}
}

extern void audit_hearing(fake_t *cluster, void *arg)
{
	world_t *world = arg;
	const cop_vec_t *claims = &cluster->ledger->claims;
	gone_t gone = { 0 }, victims = { 0 };
	const cop_claim_t *claim;
	const fake_job_t *job;

	if (cluster->carried_out == cluster->preemptions.count)
		return;
	job = ((fake_preemption_t *)
		       cluster->preemptions.items[cluster->carried_out])
		      ->claimant;
	PROMISE(claims->count && cop_job_claims(fake_record(fake, job)), job);
	claim = fake_record(fake, job)->claimant->claims;
	PROMISE(fake->now >= job->since + RECLAIM_AFTER, job);
	_mark_ending(&gone, GRACE_TIME);
	for (size_t i = cluster->carried_out; i < cluster->preemptions.count;
	     i++) {
		const fake_preemption_t *preemption =
			cluster->preemptions.items[i];

		_audit_victim(world, preemption, &victims);
		gone.has[preemption->victim->id] =
			victims.has[preemption->victim->id] = true;
	}
	if (_is_simple(job))
		_audit_room(world, claim, &gone);
	_audit_round(world, job, &victims);
	if (job->ask.tasks == 1)
		world->start_by[_leader(job)->id] =
			fake->now + GRACE_TIME + LEEWAY;
	world->served++;
}

static bool _has_room(const fake_ask_t *ask, const fake_view_t *view,
		      unsigned *lacked)
{
	const int least[] = { ask->cpus, ask->mem, ask->gpus };

	*lacked = 0;
	for (int d = 0; d < FAKE_DIMS; d++)
		*lacked |= least[d] && view->free[d] < least[d] ? 1U << d : 0;
	return !*lacked;
}

static bool _runs_on(const fake_job_t *job, uint32_t node)
{
	for (int i = 0; job->node_allocs && i < job->ask.nodes; i++)
		if (job->node_allocs[i].node == node)
			return true;
	return false;
}

/* RET whether taking the jobs there that it may, one by one, makes room */
static bool _could_clear(const world_t *world, const fake_job_t *job,
			 uint32_t node, fake_view_t *view)
{
	const queue_t *queue = world_queue(world, job);
	gone_t gone = { 0 };
	unsigned lacked;

	_mark_ending(&gone, GRACE_TIME);
	COP_EACH (const fake_job_t, other, &fake->live) {
		const queue_t *from = world_queue(world, other);
		bool may_go;

		if (_has_room(&job->ask, &view[node], &lacked))
			break;
		if (!_runs_on(other, node) || _is_gone(&gone, other) ||
		    !_is_simple(other) || from->protected || from->express)
			continue;
		may_go = fake->nodes[node].owner ? !from->owner :
						   _borrows(world, other, queue,
							    lacked, 1, &gone);
		if (may_go) {
			gone.has[other->id] = true;
			fake_view_without(view, other, 1);
		}
	}
	return _has_room(&job->ask, &view[node], &lacked);
}

static bool _fits_guarantee(const world_t *world, const fake_job_t *job)
{
	const int asked[] = { job->ask.cpus, job->ask.mem, job->ask.gpus };
	const queue_t *queue = world_queue(world, job);
	gone_t gone = { 0 };

	for (int d = 0; d < FAKE_DIMS; d++)
		if (asked[d] && _standing(world, queue, d, &gone) + asked[d] >
					_guarantee(queue, d))
			return false;
	return !_has_ceiling(queue);
}

/* Enough for a claim to be servable, though not needed for it */
static bool _is_servable(const world_t *world, const fake_job_t *job)
{
	const cop_job_t *record = fake_record(fake, job);
	const fake_ask_t *ask = &job->ask;
	int soft = world->soft_cpus[_user(job)],
	    max = world->max_cpus[_user(job)];
	/* A claim counts against own nodes along with the jobs it waits for. */
	bool owns =
		world_queue(world, job)->owner && !fake->ledger->claims.count;
	bool servable = false, fits;
	double cpus;

	if (job->node_allocs || record->requeue_wait || record->next_comp ||
	    ask->nodes > 1 || ask->exclusive || ask->licenses ||
	    cop_job_claims(record))
		return false;
	cpus = _user_cpus(_user(job), NULL) + ask->cpus;
	if ((soft && cpus > soft) || (max && cpus > max))
		return false;
	fits = _fits_guarantee(world, job);
	for (uint32_t i = 0; i < fake->node_count && !servable; i++) {
		fake_view_t *view;

		if (fake->nodes[i].owner ? !owns : !fits)
			continue;
		view = fake_view(fake, job, 0, NULL);
		servable = view[i].allowed && _could_clear(world, job, i, view);
		free(view);
	}
	return servable;
}

static void _audit_waiting(world_t *world, const fake_job_t *job)
{
	const cop_claimant_t *claimant = fake_record(fake, job)->claimant;
	bool next_round = claimant && claimant->obstacle == COP_OBSTACLE_ROUND;
	time_t *since = &world->servable_since[job->id];

	/* A selector may spread CPUs otherwise than the claim had them. */
	if (job->node_allocs && job->since == fake->now && job->ask.spread)
		memset(world->start_by, 0, sizeof(world->start_by));
	/* Promise 7 */
	if (job->node_allocs)
		world->start_by[job->id] = 0;
	PROMISE(!world->start_by[job->id] ||
			fake->now <= world->start_by[job->id],
		job);
	/* Promise 8 */
	PROMISE(!next_round || claimant->next_try <= world->round_ends, job);
	if (next_round || job->ask.tasks > 1 || !_is_servable(world, job))
		*since = 0;
	else if (!*since)
		*since = fake->now;
	PROMISE(!*since || fake->now <= *since + RECLAIM_AFTER + LEEWAY, job);
}

/* What a job has on its own queue's nodes is under no ceiling. */
static double _capped(const world_t *world, const fake_job_t *job, int d)
{
	return _held(job, d, world_queue(world, job)->owner);
}

static void _audit_start(const world_t *world, const fake_job_t *job)
{
	int max = world->max_cpus[_user(job)];

	PROMISE(!max || _user_cpus(_user(job), NULL) <= max, job);
	for (const queue_t *up = world_queue(world, job); up; up = up->parent) {
		for (int d = 0; d < FAKE_DIMS && up->max < 100; d++) {
			double sum = 0;

			COP_EACH (const fake_job_t, other, &fake->live)
				if (_within(world_queue(world, other), up))
					sum += _capped(world, other, d);
			PROMISE(_capped(world, job, d) == 0 || _pool(d) == 0 ||
					sum <= _ceiling(up, d) + EPSILON,
				job);
		}
	}
}

extern void audit_second(world_t *world)
{
	ck_assert_uint_lt(fake->jobs.count, MAX_JOBS - 64);
	COP_EACH (const fake_job_t, job, &fake->live) {
		if (job->done)
			continue;
		if (job->node_allocs && job->since == fake->now)
			_audit_start(world, job);
		_audit_waiting(world, job);
		PROMISE(fake_record(fake, job)->leaving ==
				(job->killed_at != 0),
			job);
	}
}

extern void audit_excuse(world_t *world)
{
	memset(world->start_by, 0, sizeof(world->start_by));
	memset(world->servable_since, 0, sizeof(world->servable_since));
}
