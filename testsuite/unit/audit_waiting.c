/* audit_waiting.c - what reclaim promises to the jobs that wait */
#include "testsuite/unit/audit_grounds.h"
#include "testsuite/unit/audit_suspend.h"

static bool _has_room_soon(const cop_sim_job_t *job, bool as_guest)
{
	gone_set_t ending = { 0 };
	try_t try = { .job = job, .as_guest = as_guest };

	mark_ending(&ending, GRACE_TIME + RECLAIM_AFTER);
	for (size_t i = 0; i < job->part_count; i++) {
		try.partition = job->parts[i].name;
		if (could_start(&try, &ending))
			return true;
	}
	return false;
}

/*
 * Room that costs no victim does not take a job past a starving one of its
 * queue, nor past any if the queue is guaranteed the whole pool.
 */
static bool _keeps_its_place(const cop_sim_job_t *job)
{
	COP_EACH (const cop_sim_job_t, other, &sim->live)
		if (!alloc_of(other) && !strcmp(other->queue, job->queue) &&
		    sim->now - other->since >= STARVE_AFTER)
			return true;
	return guarantee_of(queue_of(job), DIM_CPU) >= pool_size(DIM_CPU);
}

/* Enough for a claim to be servable, though not needed for it */
static bool _is_servable(const cop_sim_job_t *job, unsigned grounds)
{
	const cop_job_t *record = job->record;
	const cop_sim_spec_t *spec = &job->spec;
	bool owed = grounds & (ON_OWN_NODES | ON_GUARANTEE);
	try_t try = { .job = job, .own_only = grounds & ON_OWN_NODES };
	gone_set_t ending = { 0 };

	if (alloc_of(job) || record->requeue_wait || record->next_comp ||
	    spec->nodes > 1 || spec->exclusive || spec->exclusive_user ||
	    spec->licenses || cop_job_claims(record))
		return false;
	mark_ending(&ending, GRACE_TIME);
	for (size_t i = 0; i < job->part_count; i++) {
		try.partition = job->parts[i].name;
		/* Idle jobs alone are a matter for their own promise. */
		if ((!owed || may_be_promised()) && grounds != ON_IDLE &&
		    !_has_room_soon(job, false) &&
		    could_clear(&try, ON_IDLE, &ending))
			return false;
		if (has_grounds(&try, grounds) &&
		    could_clear(&try, grounds, &ending))
			return (owed && !_keeps_its_place(job)) ||
			       !_has_room_soon(job, !owed);
	}
	return false;
}

/* An owner's job loses its grounds while others of its queue fill its nodes. */
static bool _was_overtaken(const cop_sim_job_t *job)
{
	COP_EACH (const cop_sim_job_t, other, &sim->live)
		if (alloc_of(other) && other->since == sim->now &&
		    queue_of(other) == queue_of(job) && touches(other, true))
			return true;
	return false;
}

/* RET whether a claim on those grounds has been servable for too long */
static bool _is_overdue(site_t *site, const cop_sim_job_t *job,
			unsigned grounds)
{
	const cop_claimant_t *claimant = job->record->claimant;
	time_t *since = &site->servable_since[job->id][__builtin_ctz(grounds)];

	if ((claimant && claimant->obstacle == COP_OBSTACLE_ROUND) ||
	    (grounds == ON_OWN_NODES && _was_overtaken(job)) ||
	    job->spec.tasks > 1 || !_is_servable(job, grounds))
		*since = 0;
	else if (!*since)
		*since = sim->now;
	return *since && sim->now > *since + RECLAIM_AFTER + LEEWAY;
}

static void _audit_service(site_t *site, const cop_sim_job_t *job)
{
	PROMISE("servable-is-served",
		!_is_overdue(site, job, ON_GUARANTEE) &&
			!_is_overdue(site, job, ON_OWN_NODES),
		job);
	if (!site->has_teams)
		return;
	PROMISE("idle-is-served", !_is_overdue(site, job, ON_IDLE), job);
	PROMISE("own-borrowing-is-served",
		!_is_overdue(site, job, ON_OWN_BORROWING), job);
	PROMISE("user-share-is-served", !_is_overdue(site, job, ON_USER_SHARE),
		job);
	PROMISE("priority-is-served", !_is_overdue(site, job, ON_PRIORITY),
		job);
}

/* Promises 7 and 8 */
static void _audit_wait(site_t *site, const cop_sim_job_t *job)
{
	const cop_claimant_t *claimant = job->record->claimant;
	const run_t *run = &site->runs[job->id];

	if (alloc_of(job))
		site->start_by[job->id] = 0;
	else if (run->claimed_at == sim->now && run->tasks == job->spec.tasks)
		PROMISE("claim-is-kept", cop_job_claims(job->record), job);
	PROMISE("room-is-held",
		!site->start_by[job->id] || sim->now <= site->start_by[job->id],
		job);
	if (!claimant || claimant->obstacle != COP_OBSTACLE_ROUND)
		return;
	PROMISE("next-round", claimant->next_try <= site->round_ends, job);
	PROMISE("first-claim-whole",
		sim->now < site->round_ends ||
			!(_is_servable(job, ON_GUARANTEE) ||
			  _is_servable(job, ON_OWN_NODES)),
		job);
}

extern void audit_second(site_t *site)
{
	ck_assert_uint_lt(sim->jobs.count, MAX_JOBS - 64);
	audit_standings(site);
	audit_suspensions(site);
	COP_EACH (const cop_sim_job_t, job, &sim->live) {
		_audit_wait(site, job);
		_audit_service(site, job);
	}
}

extern void audit_excuse(site_t *site)
{
	memset(site->start_by, 0, sizeof(site->start_by));
	memset(site->servable_since, 0, sizeof(site->servable_since));
	site->excused = sim->now;
}
