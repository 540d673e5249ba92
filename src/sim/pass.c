/* pass.c - Slurm's main scheduler */
#include "src/common/sched/pass.h"

#include <stdlib.h>

#include "src/common/sched/select.h"
#include "src/sim/internal.h"

#define MAX_IDLE_PASSES 8

/*
 * Sorts by Slurm's keys, the weakest first. The turns come by priority and id.
 */
static void _sort_turns(const cop_sim_t *sim, const cop_sim_turn_t *turns,
			cop_sort_list_t *list)
{
	const cop_sched_t *sched = sim->sched;
	bool by_place = sim->conf.priority.basic ||
			(sched->enforcing && sched->order->by_place);

	for (size_t i = 0; !by_place && i < list->count; i++)
		list->at[i].key = (uint64_t) ~turns[i].job->spec.priority
					  << 32 |
				  (uint32_t) turns[i].job->submitted;
	cop_sort(list);
	for (size_t i = 0; sim->partition_count > 1 && i < list->count; i++) {
		const cop_sim_turn_t *turn = &turns[list->at[i].id];
		const char *name = turn->job->record->parts[turn->part]
					   .assoc->partition->name;

		list->at[i].key = INT32_MAX -
				  (int64_t) cop_sim_partition(sim, name)->tier;
	}
	cop_sort(list);
	for (size_t i = 0; sched->enforcing && i < list->count; i++) {
		const cop_sim_turn_t *turn = &turns[list->at[i].id];
		const cop_job_t *job = turn->job->record;

		list->at[i].key = (uint64_t) INT64_MAX -
				  cop_order_sort_key(sched->order, job,
						     &job->parts[turn->part]);
	}
	cop_sort(list);
}

/* RET whether the job would fit on the open selection's nodes, were all idle */
static bool _could_ever_run(cop_sim_t *sim, cop_selection_t *selection)
{
	selection->mode = COP_SELECT_EVER;
	return sim->backend.select(sim->sched, selection);
}

/*
 * A job that finds no room closes its partition for the rest of the pass, and
 * the partition's nodes to all others. So does a heterogeneous job, which only
 * backfill starts.
 */
static bool _run_pass(cop_sim_t *sim, size_t depth)
{
	cop_nodes_t *open = cop_nodes_copy(sim->up);
	cop_ptrmap_t closed = { 0 };
	bool any_open = true;
	size_t count;
	cop_sim_turn_t *line = cop_sim_line_up(sim, &count);

	for (size_t i = 0; i < count && i <= depth && any_open; i++) {
		cop_sim_job_t *job = line[i].job;
		cop_sim_try_t result = COP_SIM_STARTED;

		while (result == COP_SIM_STARTED && job->state == COP_WAITING) {
			cop_job_part_t *job_part =
				&job->record->parts[line[i].part];
			cop_partition_t *partition = job_part->assoc->partition;

			if (cop_ptrmap_find(&closed, partition))
				break;
			result = job->record->next_comp ?
					 COP_SIM_NO_ROOM :
					 cop_sim_try(sim, job, job_part,
						     COP_CALLER_MAIN, open);
			if (result != COP_SIM_NO_ROOM || job->spec.reserved)
				continue;
			cop_ptrmap_add(&closed, partition, 0);
			cop_nodes_and_not(open, partition->nodes);
			any_open = cop_nodes_next(open, 0) != COP_NO_NODE;
		}
	}
	cop_pass_end(sim->sched);
	cop_ptrmap_free(&closed);
	free(line);
	free(open);
	/* Slurm would have gone on to the jobs that have joined the line. */
	sim->pass_wanted |= sim->backlog.moved_up && any_open;
	return any_open && count > depth + 1;
}

extern cop_sim_turn_t *cop_sim_line_up(cop_sim_t *sim, size_t *count)
{
	cop_sim_turn_t *turns, *line;
	cop_sort_list_t list;
	size_t room = 0;

	if (sim->sched->enforcing)
		cop_order_rank_pending(sim->sched->order);
	else
		cop_jobs_line_up(sim->ledger);
	COP_EACH (const cop_job_t, record, &sim->ledger->waiting)
		room += record->part_count;
	turns = cop_realloc(NULL, room, sizeof(*turns));
	cop_sort_init(&list, room);
	COP_EACH (const cop_job_t, record, &sim->ledger->waiting) {
		if (!record->ready || record->requeue_wait ||
		    (record->next_comp && cop_sim_job(sim, record->id)->leader))
			continue;
		for (size_t i = 0; i < record->part_count; i++) {
			turns[list.count] =
				(cop_sim_turn_t){ cop_sim_job(sim, record->id),
						  i };
			cop_sort_add(&list, 0, list.count);
		}
	}
	_sort_turns(sim, turns, &list);
	line = cop_realloc(NULL, room, sizeof(*line));
	for (*count = 0; *count < list.count; ++*count)
		line[*count] = turns[list.at[*count].id];
	cop_sort_fini(&list);
	free(turns);
	return line;
}

extern bool cop_sim_select(cop_sim_t *sim, cop_selection_t *selection)
{
	if (sim->sched->enforcing)
		return cop_select(sim->sched, selection);
	return sim->backend.select(sim->sched, selection);
}

extern cop_sim_try_t cop_sim_try(cop_sim_t *sim, cop_sim_job_t *job,
				 cop_job_part_t *job_part, cop_caller_t caller,
				 const cop_nodes_t *nodes)
{
	cop_sched_t *sched = sim->sched;
	cop_selection_t offer = { .job = job->record,
				  .job_part = job_part,
				  .caller = caller,
				  .min_nodes = job->spec.nodes,
				  .has_reservation = job->spec.reserved,
				  .has_reserved_room = job->spec.reserved };
	cop_selection_t selection;
	cop_sim_try_t result = COP_SIM_SKIPPED;

	if ((sched->enforcing &&
	     cop_pass_judge(sched, &offer, false) != COP_MAY_TRY) ||
	    !sim->backend.open(sched, &offer))
		return COP_SIM_SKIPPED;
	selection = offer;
	selection.nodes = cop_nodes_copy(offer.nodes);
	cop_nodes_and(selection.nodes, nodes);
	if (cop_sim_select(sim, &selection)) {
		const cop_sim_query_t *query = selection.call;

		cop_sim_start(sim, job, job_part, query->picks, query->count);
		result = COP_SIM_STARTED;
	} else {
		cop_pass_note_failure(sched, &selection);
		if (!selection.lacks_licenses && _could_ever_run(sim, &offer))
			result = COP_SIM_NO_ROOM;
	}
	free(selection.nodes);
	sim->backend.close(sched, &offer);
	return result;
}

/* A pass that starts nothing may ask for itself again, so that is bounded. */
extern bool cop_sim_pass(cop_sim_t *sim, uint32_t depth)
{
	bool cut_short;
	int idle = 0;

	do {
		size_t running = sim->ledger->running.count;

		sim->pass_wanted = sim->backlog.moved_up = false;
		cut_short = _run_pass(sim, depth);
		idle = sim->ledger->running.count == running ? idle + 1 : 0;
	} while (sim->pass_wanted && idle < MAX_IDLE_PASSES);
	return cut_short;
}
