/*
 * backfill.c - Slurm's backfill, which keeps whole nodes for planned starts
 *
 * A plan matters only to later jobs that could start now. So a cycle first
 * finds those, plans only jobs that could be in their way, and ends when none
 * is left.
 */
#include "src/common/sched/backfill.h"
#include "src/common/sched/promised.h"

#include <stdlib.h>

#include "src/common/sched/nodes.h"
#include "src/sim/cycle.h"

/* The job may have started in another partition, or been taken back. */
static bool _is_waiting(const cop_sim_turn_t *turn)
{
	return turn->job->state == COP_WAITING &&
	       !turn->job->record->requeue_wait;
}

/* RET a new set: the nodes that the job's partition and queue let it use */
static cop_nodes_t *_nodes_of(const cop_cycle_t *cycle,
			      const cop_sim_turn_t *turn)
{
	const cop_job_part_t *job_part = &turn->job->record->parts[turn->part];
	const cop_sched_t *sched = cycle->sim->sched;

	if (!sched->enforcing || turn->job->spec.reserved)
		return cop_nodes_copy(job_part->assoc->partition->nodes);
	return cop_nodes_of_queue(sched, job_part);
}

/* RET a new set: those of the job's nodes that may have room for it now */
static cop_nodes_t *_vacant_nodes(const cop_cycle_t *cycle,
				  const cop_sim_turn_t *turn)
{
	cop_nodes_t *nodes = _nodes_of(cycle, turn);

	cop_vacancy_narrow(cycle->sim->vacancy, turn->job->per_node,
			   cop_sim_needs_empty_nodes(cycle->sim, turn->job),
			   nodes);
	return nodes;
}

/* Leaves the nodes on which a run from now would end before any plan starts. */
static void _keep_to_gaps(const cop_cycle_t *cycle, cop_selection_t *selection)
{
	const cop_sim_t *sim = cycle->sim;

	cop_plans_avoid(cycle->plans, sim->now,
			sim->now + selection->job_part->time_limit,
			selection->nodes);
	if (!selection->job->reserved)
		cop_mask_by_plans(sim->sched, selection);
}

/* RET whether the job would fit now on those nodes, beside plans and holds */
static bool _has_room(const cop_cycle_t *cycle, const cop_sim_turn_t *turn,
		      const cop_nodes_t *nodes)
{
	cop_sim_t *sim = cycle->sim;
	cop_job_t *job = turn->job->record;
	cop_selection_t selection = { .job = job,
				      .job_part = &job->parts[turn->part] };
	bool fits;

	if (!cop_nodes_reach(nodes, turn->job->spec.nodes) ||
	    !sim->backend.open(sim->sched, &selection))
		return false;
	((cop_sim_query_t *) selection.call)->anywhere = true;
	cop_nodes_and(selection.nodes, nodes);
	_keep_to_gaps(cycle, &selection);
	if (!job->reserved)
		cop_mask_by_holds(sim->sched, job, selection.nodes);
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
static void _cut_line(cop_cycle_t *cycle)
{
	const cop_sim_conf_t *conf = &cycle->sim->conf;
	size_t all = cycle->count;
	size_t most = conf->bf_max_job_test ? conf->bf_max_job_test : all;
	cop_ptrmap_t tests = { 0 };

	cycle->count = 0;
	for (size_t i = 0; i < all && cycle->count < most; i++) {
		cop_sim_turn_t turn = cycle->line[i];
		const cop_job_part_t *job_part =
			&turn.job->record->parts[turn.part];

		/* Further tasks are tested only if the first ones start. */
		if (turn.job->spec.array &&
		    !_count_test(&tests, turn.job->spec.array,
				 conf->bf_max_job_array_resv)) {
			cycle->line[cycle->count++] = turn;
			most++;
		} else if (_count_test(&tests, turn.job->spec.user,
				       conf->bf_max_job_user) &&
			   _count_test(&tests, job_part->assoc->partition,
				       conf->bf_max_job_part))
			cycle->line[cycle->count++] = turn;
	}
	cop_ptrmap_free(&tests);
}

/* RET whether the last ranking has found that a rule stops the job */
static bool _is_stopped(const cop_cycle_t *cycle, const cop_sim_turn_t *turn)
{
	const cop_sched_t *sched = cycle->sim->sched;
	const cop_job_t *job = turn->job->record;
	const cop_rank_t *rank =
		cop_order_rank(sched->order, job, &job->parts[turn->part]);

	return sched->enforcing && rank->tier == COP_TIER_BLOCKED &&
	       !rank->crowded_out && !job->over_limit;
}

static void _find_room(cop_cycle_t *cycle)
{
	cycle->at_stake = cop_nodes_create(cycle->sim->node_count);
	cop_sort_init(&cycle->longest, cycle->count);
	for (size_t i = 0; i < cycle->count; i++) {
		const cop_sim_turn_t *turn = &cycle->line[i];
		const cop_job_t *job = turn->job->record;
		cop_nodes_t *nodes;

		if (_is_stopped(cycle, turn))
			continue;
		nodes = _vacant_nodes(cycle, turn);
		if (_has_room(cycle, turn, nodes)) {
			cop_sort_add(&cycle->longest,
				     job->parts[turn->part].time_limit, i);
			cop_nodes_or(cycle->at_stake, nodes);
		}
		free(nodes);
	}
	cop_sort(&cycle->longest);
}

/* RET whether any job from that turn on still has room */
static bool _has_hope(cop_cycle_t *cycle, size_t turn)
{
	cop_sort_list_t *longest = &cycle->longest;

	for (; longest->count; longest->count--) {
		uint32_t last = longest->at[longest->count - 1].id;
		const cop_sim_turn_t *its = &cycle->line[last];
		bool has_room = last >= turn && _is_waiting(its);

		if (has_room && cycle->room_is_stale) {
			cop_nodes_t *nodes = _vacant_nodes(cycle, its);

			has_room = _has_room(cycle, its, nodes);
			free(nodes);
		}
		cycle->room_is_stale = !has_room;
		if (has_room)
			return true;
	}
	return false;
}

/* RET when the longest job with room would end, if it started now */
static time_t _longest_end(const cop_cycle_t *cycle)
{
	const cop_sort_list_t *longest = &cycle->longest;

	return cycle->sim->now + (time_t) longest->at[longest->count - 1].key;
}

/* RET whether a node suits the job before the longest job with room ends */
static bool _is_ready_in_time(const cop_cycle_t *cycle,
			      const cop_sim_job_t *job,
			      const cop_nodes_t *nodes)
{
	const cop_sim_t *sim = cycle->sim;
	const cop_cluster_t *cluster = &sim->ledger->cluster;
	time_t end = _longest_end(cycle) + sim->conf.bf_resolution;

	COP_EACH_NODE (i, nodes) {
		double free[COP_MAX_RESOURCES];
		bool ready = !cop_node_free_at(cluster, &cluster->nodes[i], end,
					       free) ||
			     !job->spec.exclusive;

		COP_EACH_BIT (r, job->per_node->has)
			ready &= !cop_above(job->per_node->of[r], free[r]);
		if (ready)
			return true;
	}
	return false;
}

/* RET whether the job could come before the first plan on a node at stake */
static bool _is_at_stake(const cop_cycle_t *cycle, const cop_sim_turn_t *turn)
{
	cop_selection_t selection = { .job = turn->job->record };
	bool could;

	if (!_is_waiting(turn))
		return false;
	if (selection.job->next_comp)
		return true;
	selection.job_part = &selection.job->parts[turn->part];
	selection.nodes = _nodes_of(cycle, turn);
	cop_nodes_and(selection.nodes, cycle->at_stake);
	_keep_to_gaps(cycle, &selection);
	could = _is_ready_in_time(cycle, turn->job, selection.nodes);
	free(selection.nodes);
	return could;
}

/*
 * Slurm ends a cycle when its table of times, of bf_node_space_size, is full.
 */
static bool _has_table_room(const cop_cycle_t *cycle)
{
	uint32_t size = cycle->sim->conf.bf_max_job_test;

	return !size || cycle->times.count < size;
}

/* RET whether the core heeds the job's plan even where no job could start */
static bool _needs_plan(const cop_cycle_t *cycle, const cop_sim_turn_t *turn)
{
	return _is_waiting(turn) &&
	       cop_promised_heeds(cycle->sim->sched, turn->job->record);
}

/* Slurm plans only the first few waiting tasks of an array. */
static void _take_turn(cop_cycle_t *cycle, const cop_sim_turn_t *turn)
{
	const void *array = turn->job->spec.array;
	uint32_t *waiting = array ? cop_ptrmap_get(&cycle->arrays, array,
						   sizeof(*waiting)) :
				    NULL;

	if (waiting &&
	    *waiting >= COP_MAX(cycle->sim->conf.bf_max_job_array_resv, 1))
		return;
	while ((_needs_plan(cycle, turn) || _is_at_stake(cycle, turn)) &&
	       cop_cycle_serve(cycle, turn))
		;
	if (waiting)
		*waiting += _is_waiting(turn);
}

extern void cop_sim_backfill(cop_sim_t *sim)
{
	cop_cycle_t cycle = { .sim = sim,
			      .horizon = sim->now + sim->conf.bf_window };

	cycle.line = cop_sim_line_up(sim, &cycle.count);
	_cut_line(&cycle);
	_find_room(&cycle);
	sim->ends_until = cycle.horizon;
	if (cycle.longest.count)
		sim->ends_until = COP_MAX(cycle.horizon, _longest_end(&cycle));
	for (size_t i = 0; i < cycle.count && _has_table_room(&cycle); i++) {
		if (_has_hope(&cycle, i) || _needs_plan(&cycle, &cycle.line[i]))
			_take_turn(&cycle, &cycle.line[i]);
		else if (!sim->ledger->idle_jobs)
			break;
	}
	cop_sim_forget_ends(sim);
	cop_backfill_end_cycle(sim->sched);
	cop_plans_destroy(cycle.plans);
	cop_sort_fini(&cycle.longest);
	cop_map_free(&cycle.times, NULL);
	cop_map_free(&cycle.hopeless, free);
	cop_ptrmap_free(&cycle.arrays);
	free(cycle.at_stake);
	free(cycle.line);
}
