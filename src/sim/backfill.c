/* backfill.c - Slurm's backfill, which keeps whole nodes for planned starts */
#include "src/common/sched/backfill.h"

#include <stdlib.h>

#include "src/common/sched/nodes.h"
#include "src/common/sched/pass.h"
#include "src/sim/internal.h"

/* The least seconds from one try of a job to the next; each try doubles it. */
#define RESOLUTION 60

/* The nodes that are kept for one job, or for one component */
typedef struct {
	cop_sim_job_t *job;
	cop_job_part_t *job_part;
	time_t start, end;
	cop_nodes_t *nodes;
} planned_run_t;

/*
 * Removes the nodes that are planned for other jobs during a run from start.
 * RET the first end of those plans, or COP_NEVER if there are none
 */
static time_t _avoid_plans(const cop_vec_t *plans, time_t start,
			   uint32_t time_limit, cop_nodes_t *nodes)
{
	time_t first_end = COP_NEVER;

	COP_EACH (const planned_run_t, plan, plans) {
		if (plan->end <= start || plan->start >= start + time_limit)
			continue;
		cop_nodes_and_not(nodes, plan->nodes);
		first_end = COP_MIN(first_end, plan->end);
	}
	return first_end;
}

/* RET an early run that delays no plan, or NULL if none is in sight */
static planned_run_t *_find_run(cop_sim_t *sim, const cop_vec_t *plans,
				const cop_selection_t *offer)
{
	uint32_t limit = offer->job_part->time_limit;
	time_t from = sim->now, step = RESOLUTION;
	planned_run_t *run = NULL;

	while (!run && from <= sim->now + sim->bf_window) {
		cop_selection_t selection = *offer;
		time_t later, start;

		selection.mode = COP_SELECT_SOONEST;
		selection.not_before = from > sim->now ? from : 0;
		selection.nodes = cop_nodes_copy(offer->nodes);
		later = _avoid_plans(plans, from, limit, selection.nodes);
		if (cop_sim_select(sim, &selection)) {
			cop_nodes_t *clear = cop_nodes_copy(selection.nodes);

			start = COP_MAX(selection.start, from);
			_avoid_plans(plans, start, limit, clear);
			if (cop_nodes_equal(clear, selection.nodes)) {
				run = cop_calloc(1, sizeof(*run));
				*run = (planned_run_t){
					cop_sim_job(sim, offer->job->id),
					offer->job_part, start, start + limit,
					clear
				};
			} else {
				free(clear);
				later = start;
			}
		}
		free(selection.nodes);
		from = COP_MAX(later, from + step);
		step *= 2;
	}
	return run;
}

/* Adds a plan for a component in a partition. RET its start, or COP_NEVER */
static time_t _plan_comp(cop_sim_t *sim, cop_vec_t *plans, cop_job_t *comp,
			 cop_job_part_t *job_part)
{
	cop_selection_t offer = { .job = comp,
				  .job_part = job_part,
				  .caller = COP_CALLER_PLAN,
				  .has_reserved_room = comp->reserved };
	planned_run_t *run;

	if ((sim->sched->enforcing &&
	     cop_pass_judge(sim->sched, &offer, true) != COP_MAY_TRY) ||
	    !sim->backend.open(sim->sched, &offer))
		return COP_NEVER;
	if ((run = _find_run(sim, plans, &offer)))
		cop_vec_add(plans, run);
	sim->backend.close(sim->sched, &offer);
	return run ? run->start : COP_NEVER;
}

static void _drop_plans(cop_vec_t *plans, size_t first)
{
	for (size_t i = first; i < plans->count; i++) {
		free(((planned_run_t *) plans->items[i])->nodes);
		free(plans->items[i]);
	}
	cop_vec_truncate(plans, first);
}

/* As in Slurm, a component that fails takes back those that have started. */
static bool _start_planned(cop_sim_t *sim, const cop_vec_t *plans, size_t first)
{
	for (size_t i = first; i < plans->count; i++) {
		const planned_run_t *run = plans->items[i];

		if (cop_sim_try(sim, run->job, run->job_part,
				COP_CALLER_BACKFILL,
				run->nodes) == COP_SIM_STARTED)
			continue;
		if (i > first)
			cop_sim_requeue(sim, run->job);
		return false;
	}
	return true;
}

/* Starts one task of the job, or keeps nodes for it. RET whether it started */
static bool _serve(cop_sim_t *sim, cop_vec_t *plans, const cop_sim_turn_t *turn)
{
	cop_job_t *job = turn->job->record;
	size_t first = plans->count;
	time_t start = sim->now;
	bool started = false;

	COP_EACH_HET_COMP (comp, job) {
		size_t end = comp == job ? turn->part + 1 : comp->part_count;
		size_t i = comp == job ? turn->part : 0;
		time_t own = COP_NEVER;

		for (; i < end && own == COP_NEVER; i++)
			own = _plan_comp(sim, plans, comp, &comp->parts[i]);
		start = COP_MAX(start, own);
	}
	if (start == sim->now)
		started = _start_planned(sim, plans, first);
	if (start == sim->now || start > sim->now + sim->bf_window)
		_drop_plans(plans, first);
	return started;
}

/* The job may have started in another partition, or been taken back. */
static bool _is_waiting(const cop_sim_turn_t *turn)
{
	return turn->job->state == COP_WAITING &&
	       !turn->job->record->requeue_wait;
}

/* RET whether the job would fit now beside the plans and holds */
static bool _has_room(cop_sim_t *sim, const cop_vec_t *plans,
		      const cop_sim_turn_t *turn)
{
	cop_job_t *job = turn->job->record;
	cop_selection_t selection = { .job = job };
	bool fits;

	if (!_is_waiting(turn))
		return false;
	selection.job_part = &job->parts[turn->part];
	if (!sim->backend.open(sim->sched, &selection))
		return false;
	_avoid_plans(plans, sim->now, selection.job_part->time_limit,
		     selection.nodes);
	if (!job->reserved)
		cop_mask_by_holds(sim->sched, job, selection.nodes);
	fits = sim->backend.select(sim->sched, &selection);
	sim->backend.close(sim->sched, &selection);
	return fits;
}

extern void cop_sim_backfill(cop_sim_t *sim)
{
	cop_vec_t plans = { 0 };
	size_t count, tests = 0;
	cop_sim_turn_t *line = cop_sim_line_up(sim, &count);

	count = COP_MIN(count, sim->bf_max_job_test);
	for (size_t i = 0; i < count; i++) {
		/* A plan matters only to later jobs that could start now. */
		while (i < count && !_has_room(sim, &plans, &line[count - 1]))
			count--;
		while (i < count && _is_waiting(&line[i]) &&
		       tests++ < sim->bf_max_job_test &&
		       _serve(sim, &plans, &line[i]))
			;
	}
	cop_backfill_end_cycle(sim->sched);
	_drop_plans(&plans, 0);
	cop_vec_free(&plans, NULL);
	free(line);
}
