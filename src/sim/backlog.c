/*
 * backlog.c - keep a step's cost from growing with the number of waiting jobs
 *
 * Each step ranks the jobs that are in line. Once the line is long, an owner's
 * newer jobs are set aside until its older ones have started. So the next jobs
 * of every owner are always seen.
 */
#include <stdlib.h>

#include "src/sim/internal.h"

#define MIN_IN_LINE 2 /* of each owner */

/* One user in one queue, class and list of partitions */
struct cop_sim_owner {
	size_t waiting, in_line;
	cop_sim_job_t *first, *last; /* set aside; some may have ended */
	bool is_listed; /* among those that are hiding jobs */
};

static bool _has_room(const cop_sim_t *sim, const cop_sim_owner_t *owner)
{
	const cop_sim_backlog_t *backlog = &sim->backlog;

	return backlog->in_line < COP_SIM_LINE ||
	       owner->in_line < COP_MAX(COP_SIM_LINE / backlog->busy_owners,
					MIN_IN_LINE);
}

static cop_sim_owner_t *_find_owner(cop_sim_t *sim, const cop_sim_job_t *job)
{
	const cop_sim_spec_t *spec = &job->spec;
	const cop_queue_conf_t *queue = job->record->parts->assoc->queue->conf;
	/* These rules may stop a long job for good, and not a short one. */
	bool time_counts = sim->policy->windows.count ||
			   queue->borrow_max_time != COP_UNLIMITED;
	char *key = cop_format("%s\n%s\n%s\n%d\n%u", spec->user,
			       job->queue ? job->queue : "",
			       spec->partitions ? spec->partitions : "",
			       job->record->parts->given_class,
			       time_counts ? spec->time_limit : 0);
	cop_sim_owner_t *owner = cop_map_get_name(&sim->backlog.owners, key);

	if (!owner) {
		owner = cop_calloc(1, sizeof(*owner));
		cop_map_set_name(&sim->backlog.owners, key, owner);
	}
	free(key);
	return owner;
}

/* Puts the owner's next jobs in line, as far as there is room. */
static void _move_up(cop_sim_t *sim, cop_sim_owner_t *owner)
{
	while (owner->first && _has_room(sim, owner)) {
		cop_sim_job_t *next = owner->first;

		owner->first = next->next_in_backlog;
		if (!next->in_backlog)
			continue;
		next->in_backlog = false;
		owner->in_line++;
		sim->backlog.in_line++;
		cop_sim_prioritise(sim, next);
		cop_sim_update(sim, next);
		sim->backlog.moved_up = true;
	}
}

extern void cop_sim_backlog_add(cop_sim_t *sim, cop_sim_job_t *job)
{
	cop_sim_owner_t *owner = job->owner = _find_owner(sim, job);

	sim->backlog.busy_owners += !owner->waiting++;
	/* A requeued job is never set aside, but it counts in the line. */
	job->in_backlog =
		!job->started && (owner->first || !_has_room(sim, owner));
	if (!job->in_backlog) {
		owner->in_line++;
		sim->backlog.in_line++;
		return;
	}
	*(owner->first ? &owner->last->next_in_backlog : &owner->first) = job;
	owner->last = job;
	if (!owner->is_listed)
		cop_vec_add(&sim->backlog.hiding, owner);
	owner->is_listed = sim->backlog.was_used = true;
}

extern void cop_sim_backlog_remove(cop_sim_t *sim, cop_sim_job_t *job)
{
	cop_vec_t *hiding = &sim->backlog.hiding;
	cop_sim_owner_t *owner = job->owner;

	if (!owner)
		return;
	owner->in_line -= !job->in_backlog;
	sim->backlog.in_line -= !job->in_backlog;
	job->in_backlog = false;
	job->owner = NULL;
	_move_up(sim, owner);
	sim->backlog.busy_owners -= !--owner->waiting;
	while (hiding->count && sim->backlog.in_line < COP_SIM_LINE) {
		cop_sim_owner_t *other = hiding->items[hiding->count - 1];

		_move_up(sim, other);
		other->is_listed = other->first;
		if (!other->is_listed)
			cop_vec_truncate(hiding, hiding->count - 1);
	}
}
