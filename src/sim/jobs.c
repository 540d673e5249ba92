/* jobs.c - a job's life: it waits, runs, is requeued or ends */
#include <stdlib.h>
#include <string.h>

#include "src/common/admit/class.h"
#include "src/common/ledger/suspension.h"
#include "src/common/order/standing.h"
#include "src/common/sched/pass.h"
#include "src/sim/internal.h"

/* RET when a running job would end if nothing preempted it, or COP_NEVER */
static time_t _own_end(const cop_sim_job_t *job)
{
	time_t end = COP_NEVER;

	if (job->suspended)
		return end;
	if (job->spec.time_limit)
		end = job->since + job->spec.time_limit + job->spec.overrun;
	if (job->spec.run_time)
		end = COP_MIN(end,
			      job->since + job->spec.run_time - job->saved);
	return end;
}

static time_t _next_event(const cop_sim_t *sim, const cop_sim_job_t *job)
{
	if (job->state == COP_WAITING)
		return job->since > sim->now ? job->since : COP_NEVER;
	if (job->state == COP_SUSPENDED)
		return job->killed_at ? job->killed_at : COP_NEVER;
	if (job->killed_at)
		return COP_MIN(_own_end(job),
			       job->killed_at + job->spec.lingers);
	return _own_end(job);
}

/* The job's allocation has been entered (sign 1), or is about to go (-1). */
static void _count_alloc(cop_sim_t *sim, const cop_sim_job_t *job, int sign)
{
	const cop_alloc_t *alloc = job->record ? job->record->alloc : NULL;

	if (!alloc)
		return;
	for (uint32_t i = 0; i < alloc->count; i++)
		cop_vacancy_touch(sim->vacancy, alloc->node_allocs[i].node);
	sim->node_allocs += sign * (int64_t) alloc->count;
	cop_sim_count_cpus(sim, job, sign);
	sim->sched->reclaim.changes += sim->lazy;
}

/* Takes a job off its nodes, which are completing while its epilog runs. */
static void _stop(cop_sim_t *sim, cop_sim_job_t *job)
{
	const cop_alloc_t *alloc = job->record->alloc;
	time_t clean_at = sim->now + job->spec.epilog;

	if (!alloc)
		return;
	cop_sim_stop_clock(sim, job);
	if (sim->hooks.stopping)
		sim->hooks.stopping(sim, job);
	job->state = COP_WAITING;
	job->killed_at = job->suspended = job->resumed = 0;
	cop_sim_queue_pass(sim);
	if (!job->spec.epilog)
		return;
	cop_alloc_add_nodes(alloc, sim->completing);
	for (uint32_t i = 0; i < alloc->count; i++) {
		time_t *of_node = &sim->clean_at[alloc->node_allocs[i].node];

		*of_node = COP_MAX(*of_node, clean_at);
	}
	cop_sim_events_add(&sim->events, clean_at, COP_EVENT_EPILOG, NULL);
}

static cop_sim_job_t *_split_task(cop_sim_t *sim, cop_sim_job_t *array)
{
	cop_sim_job_t *task = cop_calloc(1, sizeof(*task));

	*task = (cop_sim_job_t){
		.array_id = array->id,
		.spec = array->spec,
		.submitted = array->submitted,
		.assoc = array->assoc,
		.fixed_priority = array->fixed_priority,
		.parts = cop_calloc(array->part_count, sizeof(*task->parts)),
		.part_count = array->part_count,
		.per_node = cop_tres_keep(&sim->tres_table, array->per_node),
		.licenses = cop_tres_keep(&sim->tres_table, array->licenses),
	};
	memcpy(task->parts, array->parts,
	       array->part_count * sizeof(*task->parts));
	if (array->required)
		task->required = cop_nodes_copy(array->required);
	task->spec.tasks = 1;
	array->spec.tasks--;
	cop_sim_enrol(sim, task);
	return task;
}

static void _list_comps(const cop_sim_t *sim, const cop_sim_job_t *job,
			cop_vec_t *comps)
{
	COP_EACH_HET_COMP (comp, job->record)
		cop_vec_add(comps, cop_sim_job(sim, comp->id));
}

extern void cop_sim_enrol(cop_sim_t *sim, cop_sim_job_t *job)
{
	job->place = sim->live.count;
	cop_vec_add(&sim->live, job);
	cop_vec_add(&sim->jobs, job);
	job->id = sim->jobs.count;
}

extern void cop_sim_enter(cop_sim_t *sim, cop_sim_job_t *job,
			  cop_queue_t *queue, cop_alloc_t *alloc)
{
	const cop_sim_spec_t *spec = &job->spec;
	const char *names[] = { spec->user, spec->group, spec->account };
	size_t count = alloc ? 1 : job->part_count;
	cop_part_desc_t *descs = cop_calloc(count, sizeof(*descs));
	cop_job_desc_t desc = { .id = job->id,
				.state = job->state,
				.queue = queue,
				.names = names,
				.part_descs = descs,
				.part_count = count,
				.alloc = alloc,
				.tasks = spec->tasks,
				.started = job->started,
				.reserved = spec->reserved,
				.leaving = job->killed_at };

	for (size_t i = 0; i < count; i++)
		cop_sim_describe_part(
			sim, job,
			alloc ? (cop_sim_job_part_t){ job->partition, false } :
				job->parts[i],
			&descs[i]);
	if (alloc && job->state == COP_RUNNING)
		descs->tres = *alloc->total;
	if (alloc) {
		descs->job_class = job->job_class;
		cop_class_keep(queue, descs);
	} else {
		cop_sim_sort_parts(sim, job, queue, descs);
	}
	if (job->suspended) {
		desc.resumed = cop_sim_copy_alloc(
			sim, job, queue,
			job->record->suspension ?
				job->record->suspension->alloc :
				job->record->alloc,
			true);
		desc.suspended = job->suspended;
	}
	if (job->record)
		desc.standing = job->record->standing;
	_count_alloc(sim, job, -1);
	job->record = cop_job_set(sim->ledger, &desc);
	_count_alloc(sim, job, 1);
	free(descs);
	/* A job that no queue takes keeps the name of its last one. */
	if (queue->parent) {
		free(job->queue);
		job->queue = cop_strdup(queue->name);
	}
	if (!alloc) {
		cop_sim_prioritise(sim, job);
		cop_vec_add(&sim->unexamined, job);
	}
	cop_sim_update(sim, job);
}

extern void cop_sim_update(cop_sim_t *sim, cop_sim_job_t *job)
{
	const cop_sim_spec_t *spec = &job->spec;
	cop_job_t *record = job->record;
	time_t due = _next_event(sim, job);
	time_t end =
		(job->suspended ? sim->now + COP_NO_TIME_LIMIT : job->since) +
		record->parts->time_limit;
	bool waits = job->state == COP_WAITING;

	if (waits && !job->owner && !record->next_comp &&
	    spec->begin <= sim->now)
		cop_sim_backlog_add(sim, job);
	cop_job_set_aside(sim->ledger, record,
			  waits && (job->in_backlog || spec->begin > sim->now));
	record->preempted = job->preemptions;
	record->can_requeue = !spec->no_requeue;
	record->can_suspend = true;
	record->requeue_wait = waits && job->since > sim->now;
	record->ready = waits && !spec->held ? spec->tasks : 0;
	record->priority = spec->priority;
	record->earlier_run = job->earlier_run;
	record->preemptions = job->preemptions;
	record->checkpoint = spec->checkpoint;
	record->signal_lead = spec->signal_lead;
	record->since = job->since;
	if (!waits)
		cop_job_set_end(sim->ledger, record,
				job->killed_at ? COP_MIN(end, job->killed_at) :
						 end);
	else
		cop_class_settle(sim->ledger, record);
	cop_job_set_tasks(sim->ledger, record, spec->tasks);
	cop_job_touch(sim->ledger, record);

	if (due != job->due && due != COP_NEVER)
		cop_sim_events_add(&sim->events, due, COP_EVENT_JOB, job);
	job->due = due;
	cop_sim_wake(sim);
}

extern cop_sim_job_t *cop_sim_start(cop_sim_t *sim, cop_sim_job_t *job,
				    const cop_job_part_t *job_part,
				    const cop_sim_pick_t *picks, uint32_t count)
{
	cop_queue_t *queue = job_part->assoc->queue;
	cop_alloc_t *alloc = cop_sim_alloc(sim, job, queue, picks, count);
	cop_sim_job_t *task = job->spec.tasks > 1 ? _split_task(sim, job) : job;

	cop_pass_note_start(sim->sched, job->record, job_part, task->id, alloc);
	task->partition = cop_map_get_name(&sim->partition_names,
					   job_part->assoc->partition->name);
	task->job_class = job_part->job_class;
	task->state = COP_RUNNING;
	task->started = true;
	task->since = sim->now;
	sim->pools_vary |= task->spec.reserved;
	cop_sim_enter(sim, task, queue, alloc);
	cop_standing_give(sim->sched->order, task->record,
			  sim->sched->enforcing);
	cop_sim_backlog_remove(sim, task);
	if (task != job)
		cop_sim_update(sim, job);
	if (sim->hooks.started)
		sim->hooks.started(sim, task);
	return task;
}

extern bool cop_sim_is_cut_off(const cop_sim_t *sim, const cop_sim_job_t *job)
{
	return job->killed_at && sim->now < _own_end(job);
}

extern uint32_t cop_sim_unsaved(const cop_sim_t *sim, const cop_sim_job_t *job)
{
	uint32_t ran = sim->now - job->since;

	return job->spec.checkpoint ? ran % job->spec.checkpoint : ran;
}

extern void cop_sim_end(cop_sim_t *sim, cop_sim_job_t *job)
{
	cop_vec_t comps = { 0 }, *live = &sim->live;

	_list_comps(sim, job, &comps);
	COP_EACH (cop_sim_job_t, comp, &comps) {
		cop_sim_job_t *last = live->items[live->count - 1];

		_stop(sim, comp);
		_count_alloc(sim, comp, -1);
		cop_job_remove(sim->ledger, comp->record);
		cop_sim_release(sim, comp);
		cop_sim_backlog_remove(sim, comp);
		comp->ended = sim->now;
		last->place = comp->place;
		live->items[last->place] = last;
		cop_vec_truncate(live, live->count - 1);
	}
	cop_vec_free(&comps, NULL);
	cop_sim_wake(sim);
}

extern void cop_sim_requeue(cop_sim_t *sim, cop_sim_job_t *job)
{
	cop_vec_t comps = { 0 };

	_list_comps(sim, job, &comps);
	COP_EACH (cop_sim_job_t, comp, &comps) {
		bool is_victim = comp->killed_at;

		comp->preemptions += is_victim;
		_stop(sim, comp);
		if (is_victim) {
			uint32_t ran = sim->now - comp->since;

			comp->earlier_run += ran;
			comp->saved += ran - cop_sim_unsaved(sim, comp);
		}
		comp->submitted = sim->now;
		comp->since = sim->now + sim->conf.requeue_delay;
		cop_sim_enter(sim, comp, cop_sim_reroute(sim, comp), NULL);
		comp->record->queue_gone = false;
	}
	cop_vec_free(&comps, NULL);
}

extern void cop_sim_suspend(cop_sim_t *sim, cop_sim_job_t *job)
{
	cop_queue_t *queue = job->record->parts->assoc->queue;

	if (job->state != COP_RUNNING || job->killed_at)
		return;
	job->state = COP_SUSPENDED;
	cop_sim_enter(
		sim, job, queue,
		cop_sim_copy_alloc(sim, job, queue, job->record->alloc, false));
}

extern void cop_sim_fail_node(cop_sim_t *sim, uint32_t node)
{
	const cop_node_t *failed = &sim->ledger->cluster.nodes[node];

	while (failed->job_count)
		cop_sim_requeue(sim, cop_sim_job(sim, failed->jobs->job->id));
	sim->nodes[node].down = true;
	cop_sim_read_nodes(sim);
}

extern void cop_sim_job_is_due(cop_sim_t *sim, cop_sim_job_t *job)
{
	if (job->state == COP_WAITING)
		cop_sim_update(sim, job);
	else if (job->due < _own_end(job) && !job->spec.no_requeue &&
		 !cop_job_is_cancelled_as_victim(job->record))
		cop_sim_requeue(sim, job);
	else
		cop_sim_end(sim, job);
}

extern void cop_sim_release(cop_sim_t *sim, cop_sim_job_t *job)
{
	cop_tres_drop(&sim->tres_table, job->per_node);
	cop_tres_drop(&sim->tres_table, job->licenses);
	free(job->required);
	free(job->parts);
	job->per_node = job->licenses = NULL;
	job->required = NULL;
	job->parts = NULL;
	job->record = NULL;
	job->due = COP_NEVER;
}
