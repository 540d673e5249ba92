/* audit_standing.c - what is promised of classes and standings */
#include "testsuite/unit/audit_sums.h"

/* A review follows within so many seconds of a start or an end. */
#define REVIEW_DELAY 2

static bool _has_standing(const cop_sim_job_t *job, cop_standing_t standing)
{
	return alloc_of(job) && job->record->standing == standing;
}

static bool _is_guest(const cop_sim_job_t *job)
{
	return !queue_of(job)->owner && touches(job, true);
}

/* RET whether the waiting job has the class guaranteed in any partition */
static bool _waits_in_class(const cop_sim_job_t *job)
{
	for (size_t i = 0; !alloc_of(job) && i < job->part_count; i++)
		if (class_in(job, job->parts[i].name) == COP_CLASS_GUARANTEED)
			return true;
	return false;
}

/* RET whether nothing but room and the guarantee can be what it waits for */
static bool _surely_wants_room(const cop_sim_job_t *job)
{
	const site_t *site = the_site();
	const cop_sim_spec_t *spec = &job->spec;
	const queue_t *queue = queue_of(job);
	time_t since = COP_MAX(job->since, site->runs[job->id].hopeless_at);
	gone_set_t all = { 0 };

	if (!is_simple(job) || job->part_count > 1 || queue->owner ||
	    has_ceiling(queue) || site->max_cpus[user_of(job)] ||
	    spec->licenses || cop_job_claims(job->record) ||
	    COP_MAX(since, site->excused) + REVIEW_DELAY > sim->now)
		return false;
	for (int d = 0; d < DIMS; d++)
		if (asked_by(job, d, true) > guarantee_of(queue, d))
			return false;
	memset(all.has, true, sizeof(all.has));
	return could_start(&(try_t){ .job = job, job->parts->name }, &all);
}

/* RET the most, or the least, that is kept for waiting jobs of the class */
static double _kept(const queue_t *queue, int d, bool at_most)
{
	double kept = 0;

	COP_EACH (const cop_sim_job_t, job, &sim->live)
		if (queue_of(job) == queue && _waits_in_class(job) &&
		    (at_most || _surely_wants_room(job)))
			kept += asked_by(job, d, at_most) * job->spec.tasks;
	return kept;
}

/* RET whether the job fits the guarantee beside what is promised to others */
static bool _fits_promoted(const cop_sim_job_t *job, bool surely)
{
	const queue_t *queue = queue_of(job);
	gone_set_t new = { 0 };

	/* Those have started after the review. */
	COP_EACH (const cop_sim_job_t, other, &sim->live)
		new.has[other->id] = other->since == sim->now;
	for (int d = 0; d < DIMS; d++)
		if (charge_of(job, d, true) > 0 &&
		    SUM(d, surely ? NULL : &new,
			surely ? SUM_ASSURED : SUM_GUARANTEED, queue,
			.with = job) +
				    _kept(queue, d, surely) >
			    guarantee_of(queue, d) + EPSILON)
			return false;
	return !_is_guest(job);
}

static bool _fits_guarantee(const cop_sim_job_t *job)
{
	const queue_t *queue = queue_of(job);

	for (int d = 0; d < DIMS; d++)
		if (charge_of(job, d, true) > 0 &&
		    SUM(d, NULL, SUM_GUARANTEED, queue) >
			    guarantee_of(queue, d) + EPSILON)
			return false;
	return !_is_guest(job);
}

/* RET whether job is the older, and would have done in the other's place */
static bool _comes_before(const cop_sim_job_t *job, const cop_sim_job_t *other)
{
	if (queue_of(job) != queue_of(other) || job->killed_at ||
	    _is_guest(job) || job->spec.exclusive_user ||
	    other->spec.exclusive_user)
		return false;
	for (int d = 0; d < DIMS; d++)
		if (charge_of(job, d, true) > charge_of(other, d, true))
			return false;
	if (class_of_run(job) != class_of_run(other))
		return class_of_run(job) == COP_CLASS_GUARANTEED;
	return job->since < other->since;
}

static bool _has_shrunk(const site_t *site, const queue_t *queue)
{
	for (int d = 0; d < DIMS; d++)
		if (guarantee_of(queue, d) <
		    site->guarantees[queue - site->queues][d] - EPSILON)
			return true;
	return false;
}

/* RET whether a job that this one comes before has kept or got the standing */
static bool _was_passed(const site_t *site, const cop_sim_job_t *job,
			cop_standing_t other_had)
{
	COP_EACH (const cop_sim_job_t, other, &sim->live)
		if (_has_standing(other, COP_STANDING_GUARANTEED) &&
		    site->runs[other->id].standing == other_had &&
		    !sim->ledger->closers && _comes_before(job, other))
			return true;
	return false;
}

static void _audit_borrowed(site_t *site, const cop_sim_job_t *job)
{
	run_t *run = &site->runs[job->id];

	/* A suspended job gives up its standing, until the review after it
	 * resumes. */
	if (is_suspended(job) || job->resumed == sim->now) {
		run->fits_since = 0;
		return;
	}
	if (run->standing == COP_STANDING_GUARANTEED) {
		PROMISE("demoted-only-if-shrunk",
			_has_shrunk(site, queue_of(job)), job);
		PROMISE("newest-is-demoted",
			!_was_passed(site, job, COP_STANDING_GUARANTEED), job);
		site->demoted++;
	}
	PROMISE("oldest-is-promoted",
		!_was_passed(site, job, COP_STANDING_BORROWED), job);
	if (job->killed_at || !_fits_promoted(job, true))
		run->fits_since = 0;
	else if (!run->fits_since)
		run->fits_since = sim->now;
	PROMISE("borrowed-is-promoted",
		!run->fits_since || sim->now < run->fits_since + REVIEW_DELAY,
		job);
}

static void _audit_guaranteed(site_t *site, const cop_sim_job_t *job)
{
	run_t *run = &site->runs[job->id];

	PROMISE("guaranteed-fit", _fits_guarantee(job), job);
	run->fits_since = 0;
	if (run->standing != COP_STANDING_BORROWED)
		return;
	PROMISE("class-has-room-first",
		class_of_run(job) == COP_CLASS_GUARANTEED ||
			_fits_promoted(job, false),
		job);
	site->promoted++;
}

/* The one sum of the ledger that is read: what status and targets go by */
static void _audit_use(const cop_sim_job_t *job)
{
	const cop_usage_t *usage = &job->record->parts->assoc->share->usage;
	gone_set_t victims = { 0 };
	double use = SUM(DIM_CPU, &victims, SUM_USE, queue_of(job));

	/* An idle job's closed node is use until the last other job has left.
	 */
	if (sim->ledger->closers)
		use = fmax(use, SUM(DIM_CPU, NULL, SUM_USE, queue_of(job)));
	PROMISE("idle-is-not-use",
		cop_usage_standing(usage, COP_CPU, NULL) <= use + EPSILON, job);
}

static void _remember_claim(run_t *run, const cop_sim_job_t *job)
{
	bool claims = cop_job_claims(job->record);

	if (claims && !run->claims)
		run->claim_class = class_in(
			job,
			partition_of(job->record->claimant->claims->job_part));
	run->claims = claims;
}

/* A job keeps its class while it claims, even if a window opens meanwhile. */
static cop_class_t _class_at_start(const run_t *run, const cop_sim_job_t *job)
{
	if (run->claims && job->job_class == run->claim_class)
		return run->claim_class;
	return class_in(job, job->partition);
}

static void _remember(site_t *site)
{
	COP_EACH (const cop_sim_job_t, job, &sim->live) {
		const cop_claimant_t *claimant = job->record->claimant;

		site->runs[job->id].standing = job->record->standing;
		_remember_claim(&site->runs[job->id], job);
		if (claimant && claimant->obstacle >= COP_OBSTACLE_FIT)
			site->runs[job->id].hopeless_at = sim->now;
	}
	for (int i = 0; i < site->queue_count; i++)
		for (int d = 0; d < DIMS; d++)
			site->guarantees[i][d] =
				guarantee_of(&site->queues[i], d);
}

extern void audit_standing_at_start(site_t *site, const cop_sim_job_t *job)
{
	run_t *run = &site->runs[job->id];

	*run = (run_t){
		.job_class = _class_at_start(run, job),
		.capped = job->preemptions >= queue_of(job)->max_preemptions,
		.standing = job->record->standing,
	};
	if (run->job_class != COP_CLASS_GUARANTEED)
		return;
	PROMISE("class-starts-guaranteed",
		_has_standing(job, COP_STANDING_GUARANTEED) &&
			_fits_guarantee(job),
		job);
	site->capped += run->capped;
}

extern void audit_standings(site_t *site)
{
	COP_EACH (const cop_sim_job_t, job, &sim->live) {
		if (!alloc_of(job))
			continue;
		PROMISE("class-as-given",
			job->record->parts->job_class == class_of_run(job) &&
				_has_standing(job, COP_STANDING_IDLE) ==
					(class_of_run(job) == COP_CLASS_IDLE),
			job);
		if (_has_standing(job, COP_STANDING_GUARANTEED))
			_audit_guaranteed(site, job);
		else if (_has_standing(job, COP_STANDING_BORROWED))
			_audit_borrowed(site, job);
		else
			_audit_use(job);
	}
	_remember(site);
}
