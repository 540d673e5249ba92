/* planner.c - one job's turn in backfill: a start now, or a plan for later */
#include <stdlib.h>

#include "src/common/sched/backfill.h"
#include "src/common/sched/pass.h"
#include "src/sim/cycle.h"

/* Where one job, or one component, would run */
typedef struct {
	cop_sim_job_t *job;
	cop_job_part_t *job_part;
	cop_nodes_t *nodes;
	time_t start;
} planned_run_t;

/* All that decides whether a job gets a plan, but for its time limit */
typedef struct {
	const void *rules, *partition, *per_node, *licenses, *features;
	int64_t nodes, max_nodes, spread, exclusive, starving;
} job_kind_t;

static void _free_run(void *item)
{
	free(((planned_run_t *) item)->nodes);
	free(item);
}

/* Takes the selection's nodes. */
static void _add_run(cop_cycle_t *cycle, const cop_selection_t *selection,
		     time_t start)
{
	planned_run_t *run = cop_realloc(NULL, 1, sizeof(*run));

	*run = (planned_run_t){ cop_sim_job(cycle->sim, selection->job->id),
				selection->job_part, selection->nodes, start };
	cop_vec_add(&cycle->runs, run);
}

/* As in Slurm, a plan is widened to whole slots. */
static void _keep_runs(cop_cycle_t *cycle)
{
	const cop_sim_t *sim = cycle->sim;
	time_t slot = COP_MAX(sim->conf.bf_resolution, 1);

	if (!cycle->plans)
		cycle->plans = cop_plans_create(sim->node_count, sim->now,
						cycle->horizon);
	COP_EACH (const planned_run_t, run, &cycle->runs) {
		time_t end = run->start + run->job_part->time_limit;
		time_t from = run->start / slot * slot;
		time_t until = (end + slot - 1) / slot * slot;

		cop_plans_add(cycle->plans, run->nodes, from, until);
		cop_map_set(&cycle->times, &from, sizeof(from), cycle);
		if (until < cycle->horizon)
			cop_map_set(&cycle->times, &until, sizeof(until),
				    cycle);
	}
}

/* Adds an early run that delays no plan. RET its start, or COP_NEVER */
static time_t _find_run(cop_cycle_t *cycle, const cop_selection_t *offer)
{
	cop_sim_t *sim = cycle->sim;
	uint32_t limit = offer->job_part->time_limit;
	time_t from = sim->now, step = COP_MAX(sim->conf.bf_resolution, 1);

	if (!cop_nodes_reach(offer->nodes, offer->min_nodes))
		return COP_NEVER;
	for (; from <= cycle->horizon; step *= 2) {
		cop_selection_t selection = *offer;
		time_t later;

		selection.mode = COP_SELECT_SOONEST;
		selection.not_before = from > sim->now ? from : 0;
		selection.nodes = cop_nodes_copy(offer->nodes);
		later = cop_plans_avoid(cycle->plans, from, from + limit,
					selection.nodes);
		if (cop_nodes_include(selection.nodes, offer->nodes))
			later = COP_NEVER;
		if (cop_nodes_reach(selection.nodes, offer->min_nodes) &&
		    cop_sim_select(sim, &selection)) {
			later = COP_MAX(selection.start, from);
			if (!cop_plans_meet(cycle->plans, later, later + limit,
					    selection.nodes)) {
				_add_run(cycle, &selection, later);
				return later;
			}
		}
		free(selection.nodes);
		from = COP_MAX(later, from + step);
	}
	return COP_NEVER;
}

static bool _is_starving(const cop_sched_t *sched, const cop_selection_t *offer)
{
	return sched->enforcing &&
	       cop_order_rank(sched->order, offer->job, offer->job_part)
		       ->starving;
}

/* RET false for a job that is like no other */
static bool _find_kind(const cop_sim_t *sim, const cop_selection_t *offer,
		       job_kind_t *kind)
{
	const cop_sim_job_t *job = cop_sim_job(sim, offer->job->id);
	const cop_queue_assoc_t *assoc = offer->job_part->assoc;
	const cop_sim_spec_t *spec = &job->spec;

	*kind = (job_kind_t){
		.rules = cop_limits_bind_size(assoc) ? (const void *) assoc :
						       assoc->queue,
		.partition = assoc->partition,
		.per_node = job->per_node,
		.licenses = job->licenses,
		.features = spec->features,
		.nodes = spec->nodes,
		.max_nodes = spec->max_nodes,
		.spread = spec->spread,
		.exclusive = spec->exclusive,
		.starving = _is_starving(sim->sched, offer),
	};
	return !offer->job->next_comp && !job->required && !spec->switches &&
	       !(spec->comment && sim->hooks.pick) &&
	       offer->job_part->job_class != COP_CLASS_GUARANTEED &&
	       !spec->reserved && !spec->exclusive_user &&
	       !sim->ledger->closers && !cop_job_claims(offer->job);
}

/*
 * RET the last start that is of interest. The core heeds a starving job's plan
 * past bf_window too, and counts any plan for BackfillDepth.
 */
static time_t _horizon_of(const cop_cycle_t *cycle,
			  const cop_selection_t *offer)
{
	const cop_sched_t *sched = cycle->sim->sched;

	if (sched->enforcing &&
	    offer->job_part->assoc->queue->conf->backfill_depth !=
		    COP_UNLIMITED)
		return COP_NEVER;
	return _is_starving(sched, offer) ? cycle->sim->ends_until :
					    cycle->horizon;
}

/* Adds a plan for a component in a partition. RET its start, or COP_NEVER */
static time_t _plan_comp(cop_cycle_t *cycle, cop_job_t *comp,
			 cop_job_part_t *job_part)
{
	cop_sim_t *sim = cycle->sim;
	cop_selection_t offer = { .job = comp,
				  .job_part = job_part,
				  .caller = COP_CALLER_PLAN,
				  .has_reserved_room = comp->reserved };
	job_kind_t kind;
	bool has_kind = _find_kind(sim, &offer, &kind);
	uint32_t *failed =
		has_kind ? cop_map_get(&cycle->hopeless, &kind, sizeof(kind)) :
			   NULL;
	time_t start;

	if ((failed && *failed <= job_part->time_limit) ||
	    (sim->sched->enforcing &&
	     cop_pass_judge(sim->sched, &offer, true) != COP_MAY_TRY) ||
	    !sim->backend.open(sim->sched, &offer))
		return COP_NEVER;
	((cop_sim_query_t *) offer.call)->horizon = _horizon_of(cycle, &offer);
	/* Each component gets nodes of its own. */
	COP_EACH (const planned_run_t, run, &cycle->runs)
		cop_nodes_and_not(offer.nodes, run->nodes);
	/* The core takes these nodes from each try, whatever its time. */
	if (!comp->reserved)
		cop_mask_by_plans(sim->sched, &offer);
	start = _find_run(cycle, &offer);
	sim->backend.close(sim->sched, &offer);
	if (has_kind && start > cycle->horizon) {
		if (!failed)
			cop_map_set(&cycle->hopeless, &kind, sizeof(kind),
				    failed = cop_calloc(1, sizeof(*failed)));
		*failed = job_part->time_limit;
	}
	return start;
}

/* As in Slurm, a component that fails takes back those that have started. */
static bool _start_runs(const cop_cycle_t *cycle)
{
	COP_EACH (const planned_run_t, run, &cycle->runs) {
		if (cop_sim_try(cycle->sim, run->job, run->job_part,
				COP_CALLER_BACKFILL,
				run->nodes) == COP_SIM_STARTED)
			continue;
		if (run != cycle->runs.items[0])
			cop_sim_requeue(cycle->sim, run->job);
		return false;
	}
	return true;
}

extern bool cop_cycle_serve(cop_cycle_t *cycle, const cop_sim_turn_t *turn)
{
	const cop_sim_t *sim = cycle->sim;
	cop_job_t *job = turn->job->record;
	time_t start = sim->now;
	bool started;

	COP_EACH_HET_COMP (comp, job) {
		size_t end = comp == job ? turn->part + 1 : comp->part_count;
		size_t i = comp == job ? turn->part : 0;
		time_t own = COP_NEVER;

		for (; i < end && own == COP_NEVER; i++)
			own = _plan_comp(cycle, comp, &comp->parts[i]);
		start = COP_MAX(start, own);
	}
	COP_EACH (const planned_run_t, run, &cycle->runs)
		cycle->room_is_stale |=
			cop_nodes_overlap(run->nodes, cycle->at_stake);
	started = start == sim->now && _start_runs(cycle);
	if (start > sim->now && start <= cycle->horizon)
		_keep_runs(cycle);
	cop_vec_free(&cycle->runs, _free_run);
	return started;
}
