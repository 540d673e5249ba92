/* pass.c - Slurm's main scheduler */
#include "src/common/sched/pass.h"

#include <stdlib.h>

#include "src/common/sched/select.h"
#include "src/sim/internal.h"

static int _compare_turns(const void *a, const void *b)
{
	const cop_sim_turn_t *x = a, *y = b;

	if (x->key != y->key)
		return x->key > y->key ? -1 : 1;
	if (x->job->spec.priority != y->job->spec.priority)
		return x->job->spec.priority > y->job->spec.priority ? -1 : 1;
	if (x->job != y->job)
		return x->job->id < y->job->id ? -1 : 1;
	return x->part < y->part ? -1 : 1;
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
static void _run_pass(cop_sim_t *sim)
{
	cop_nodes_t *open = cop_nodes_copy(sim->up);
	cop_ptrmap_t closed = { 0 };
	size_t count;
	cop_sim_turn_t *line = cop_sim_line_up(sim, &count);

	for (size_t i = 0; i < count; i++) {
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
		}
	}
	cop_pass_end(sim->sched);
	cop_ptrmap_free(&closed);
	free(line);
	free(open);
}

extern cop_sim_turn_t *cop_sim_line_up(cop_sim_t *sim, size_t *count)
{
	const cop_sched_t *sched = sim->sched;
	cop_sim_turn_t *line;
	size_t room = 0;

	cop_order_rank_pending(sched->order);
	COP_EACH (const cop_job_t, record, &sim->ledger->waiting)
		room += record->part_count;
	line = cop_calloc(room, sizeof(*line));
	*count = 0;
	COP_EACH (const cop_job_t, record, &sim->ledger->waiting) {
		if (!record->ready || record->requeue_wait ||
		    cop_sim_job(sim, record->id)->leader)
			continue;
		for (size_t i = 0; i < record->part_count; i++) {
			cop_sim_turn_t *turn = &line[(*count)++];

			turn->job = cop_sim_job(sim, record->id);
			turn->part = i;
			if (sched->enforcing)
				turn->key =
					cop_order_sort_key(sched->order, record,
							   &record->parts[i]);
		}
	}
	qsort(line, *count, sizeof(*line), _compare_turns);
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

extern void cop_sim_pass(cop_sim_t *sim)
{
	do {
		sim->pass_wanted = false;
		_run_pass(sim);
	} while (sim->pass_wanted);
}
