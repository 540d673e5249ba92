/* backfill.c - Slurm's backfill, which keeps whole nodes for planned starts */
#include "src/common/sched/backfill.h"

#include <stdlib.h>

#include "src/common/sched/nodes.h"
#include "src/common/sched/pass.h"
#include "src/sim/internal.h"

/* The nodes that are kept for one job, or for one component */
typedef struct {
	cop_sim_job_t *job;
	cop_job_part_t *job_part;
	time_t start;
	time_t from, until; /* the run, widened to whole slots */
	uint32_t count;
	uint32_t nodes[];
} planned_run_t;

/* One cycle. A plan matters only to later jobs that could start now. */
typedef struct {
	cop_sim_t *sim;
	cop_vec_t plans;
	cop_sim_turn_t *line;
	size_t count;
	bool *has_room; /* by turn, as far as is known */
	cop_sort_list_t longest; /* the turns that had room, by time limit */
	time_t horizon; /* none of those would still run then */
} cycle_t;

/*
 * Removes the nodes that are planned for other jobs during a run from start.
 * RET the first end of those plans, or COP_NEVER if there are none
 */
static time_t _avoid_plans(const cop_vec_t *plans, time_t start,
			   uint32_t time_limit, cop_nodes_t *nodes)
{
	time_t first_end = COP_NEVER;

	COP_EACH (const planned_run_t, plan, plans) {
		if (plan->until <= start || plan->from >= start + time_limit)
			continue;
		for (uint32_t i = 0; i < plan->count; i++)
			cop_nodes_remove(nodes, plan->nodes[i]);
		first_end = COP_MIN(first_end, plan->until);
	}
	return first_end;
}

static planned_run_t *_make_run(const cop_sim_t *sim,
				const cop_selection_t *selection, time_t start)
{
	time_t slot = COP_MAX(sim->conf.bf_resolution, 1);
	time_t end = start + selection->job_part->time_limit;
	planned_run_t *run =
		cop_calloc(1, sizeof(*run) + cop_nodes_count(selection->nodes) *
						     sizeof(*run->nodes));

	run->job = cop_sim_job(sim, selection->job->id);
	run->job_part = selection->job_part;
	run->start = start;
	run->from = start / slot * slot;
	run->until = (end + slot - 1) / slot * slot;
	COP_EACH_NODE (node, selection->nodes)
		run->nodes[run->count++] = node;
	return run;
}

/* RET an early run that delays no plan, or NULL if none is in sight */
static planned_run_t *_find_run(const cycle_t *cycle,
				const cop_selection_t *offer)
{
	cop_sim_t *sim = cycle->sim;
	const cop_vec_t *plans = &cycle->plans;
	uint32_t limit = offer->job_part->time_limit;
	time_t from = sim->now, step = COP_MAX(sim->conf.bf_resolution, 1);
	planned_run_t *run = NULL;

	while (!run && from <= cycle->horizon) {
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
			if (cop_nodes_equal(clear, selection.nodes))
				run = _make_run(sim, &selection, start);
			later = start;
			free(clear);
		}
		free(selection.nodes);
		from = COP_MAX(later, from + step);
		step *= 2;
	}
	return run;
}

/* Adds a plan for a component in a partition. RET its start, or COP_NEVER */
static time_t _plan_comp(cycle_t *cycle, cop_job_t *comp,
			 cop_job_part_t *job_part)
{
	cop_sim_t *sim = cycle->sim;
	cop_selection_t offer = { .job = comp,
				  .job_part = job_part,
				  .caller = COP_CALLER_PLAN,
				  .has_reserved_room = comp->reserved };
	planned_run_t *run;

	if ((sim->sched->enforcing &&
	     cop_pass_judge(sim->sched, &offer, true) != COP_MAY_TRY) ||
	    !sim->backend.open(sim->sched, &offer))
		return COP_NEVER;
	if (!cop_backfill_heeds_far_plans(sim->sched, &offer))
		((cop_sim_query_t *) offer.call)->horizon = cycle->horizon;
	if ((run = _find_run(cycle, &offer)))
		cop_vec_add(&cycle->plans, run);
	sim->backend.close(sim->sched, &offer);
	return run ? run->start : COP_NEVER;
}

static void _drop_plans(cop_vec_t *plans, size_t first)
{
	for (size_t i = first; i < plans->count; i++)
		free(plans->items[i]);
	cop_vec_truncate(plans, first);
}

/* As in Slurm, a component that fails takes back those that have started. */
static bool _start_planned(cop_sim_t *sim, const cop_vec_t *plans, size_t first)
{
	for (size_t i = first; i < plans->count; i++) {
		const planned_run_t *run = plans->items[i];
		cop_nodes_t *nodes = cop_nodes_create(sim->node_count);
		cop_sim_try_t result;

		for (uint32_t n = 0; n < run->count; n++)
			cop_nodes_add(nodes, run->nodes[n]);
		result = cop_sim_try(sim, run->job, run->job_part,
				     COP_CALLER_BACKFILL, nodes);
		free(nodes);
		if (result == COP_SIM_STARTED)
			continue;
		if (i > first)
			cop_sim_requeue(sim, run->job);
		return false;
	}
	return true;
}

/* Starts one task of the job, or keeps nodes for it. RET whether it started */
static bool _serve(cycle_t *cycle, const cop_sim_turn_t *turn)
{
	cop_sim_t *sim = cycle->sim;
	cop_vec_t *plans = &cycle->plans;
	cop_job_t *job = turn->job->record;
	size_t first = plans->count;
	time_t start = sim->now;
	bool started = false;

	COP_EACH_HET_COMP (comp, job) {
		size_t end = comp == job ? turn->part + 1 : comp->part_count;
		size_t i = comp == job ? turn->part : 0;
		time_t own = COP_NEVER;

		for (; i < end && own == COP_NEVER; i++)
			own = _plan_comp(cycle, comp, &comp->parts[i]);
		start = COP_MAX(start, own);
	}
	if (start == sim->now)
		started = _start_planned(sim, plans, first);
	if (start == sim->now || start > sim->now + sim->conf.bf_window)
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
static bool _has_room(const cycle_t *cycle, const cop_sim_turn_t *turn)
{
	cop_sim_t *sim = cycle->sim;
	cop_job_t *job = turn->job->record;
	cop_selection_t selection = { .job = job };
	bool fits;

	if (!_is_waiting(turn))
		return false;
	selection.job_part = &job->parts[turn->part];
	if (!sim->backend.open(sim->sched, &selection))
		return false;
	((cop_sim_query_t *) selection.call)->anywhere = true;
	_avoid_plans(&cycle->plans, sim->now, selection.job_part->time_limit,
		     selection.nodes);
	if (!job->reserved && sim->sched->enforcing) {
		cop_mask_by_queue(sim->sched, selection.job_part,
				  selection.nodes);
		cop_mask_by_holds(sim->sched, job, selection.nodes);
	}
	fits = sim->backend.select(sim->sched, &selection);
	sim->backend.close(sim->sched, &selection);
	return fits;
}

/* RET whether one more is within a bound on the jobs of a user or partition */
static bool _count_test(cop_ptrmap_t *tests, const void *of, uint32_t most)
{
	return !most ||
	       (*(uint32_t *) cop_ptrmap_get(tests, of, sizeof(most)))++ < most;
}

/* Leaves in the line the jobs that the cycle may test. */
static void _cut_line(cycle_t *cycle)
{
	const cop_sim_conf_t *conf = &cycle->sim->conf;
	size_t all = cycle->count;
	cop_ptrmap_t tests = { 0 };

	cycle->count = 0;
	for (size_t i = 0; i < all && (!conf->bf_max_job_test ||
				       cycle->count < conf->bf_max_job_test);
	     i++) {
		cop_sim_turn_t turn = cycle->line[i];

		if (_count_test(&tests, turn.job->spec.user,
				conf->bf_max_job_user) &&
		    _count_test(
			    &tests,
			    turn.job->record->parts[turn.part].assoc->partition,
			    conf->bf_max_job_part))
			cycle->line[cycle->count++] = turn;
	}
	cop_ptrmap_free(&tests);
}

static void _find_room(cycle_t *cycle)
{
	cycle->has_room = cop_calloc(cycle->count, sizeof(bool));
	cop_sort_init(&cycle->longest, cycle->count);
	for (size_t i = 0; i < cycle->count; i++) {
		const cop_sim_turn_t *turn = &cycle->line[i];

		if ((cycle->has_room[i] = _has_room(cycle, turn)))
			cop_sort_add(
				&cycle->longest,
				turn->job->record->parts[turn->part].time_limit,
				i);
	}
	cop_sort(&cycle->longest);
}

/*
 * Sets the horizon by the longest job from that turn on that still has room.
 * RET whether there is one
 */
static bool _set_horizon(cycle_t *cycle, size_t turn)
{
	const cop_sim_conf_t *conf = &cycle->sim->conf;
	cop_sort_list_t *longest = &cycle->longest;

	for (; longest->count; longest->count--) {
		const cop_sort_item_t *last = &longest->at[longest->count - 1];

		if (last->id < turn ||
		    !_has_room(cycle, &cycle->line[last->id]))
			continue;
		cycle->horizon =
			cycle->sim->now +
			(time_t) COP_MIN(last->key + conf->bf_resolution,
					 conf->bf_window);
		return true;
	}
	return false;
}

extern void cop_sim_backfill(cop_sim_t *sim)
{
	cycle_t cycle = { .sim = sim };

	cycle.line = cop_sim_line_up(sim, &cycle.count);
	_cut_line(&cycle);
	_find_room(&cycle);
	for (size_t i = 0, plans = SIZE_MAX; i < cycle.count; i++) {
		if (plans != cycle.plans.count && !_set_horizon(&cycle, i))
			break;
		plans = cycle.has_room[i] ? SIZE_MAX : cycle.plans.count;
		if (!sim->ends_until)
			cop_sim_list_ends(sim, cycle.horizon);
		while (_is_waiting(&cycle.line[i]) &&
		       _serve(&cycle, &cycle.line[i]))
			;
	}
	sim->ends_until = 0;
	cop_backfill_end_cycle(sim->sched);
	cop_vec_free(&cycle.plans, free);
	cop_sort_fini(&cycle.longest);
	free(cycle.has_room);
	free(cycle.line);
}
