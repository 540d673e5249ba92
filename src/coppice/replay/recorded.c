/*
 * recorded.c - what really happened, counted as a replay is
 *
 * Each recorded run is put on the model at its time, with no scheduler and
 * whether or not there is room.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/admit/class.h"
#include "src/common/conf/value.h"
#include "src/coppice/replay/column.h"
#include "src/coppice/replay/progress.h"
#include "src/coppice/replay/spec.h"
#include "src/plugins/compat/client.h"

typedef struct {
	cop_fate_t *fate;
	const cop_past_run_t *run;
} recorded_run_t;

typedef struct {
	cop_column_t *column;
	cop_map_t nodes; /* cop_sim_node_t by name */
	cop_nodes_t *taken;
	uint32_t next_node;
} recorder_t;

static void _stopping(cop_sim_t *sim, const cop_sim_job_t *job)
{
	const recorded_run_t *recorded = job->spec.tag;
	const cop_past_job_t *past = recorded->fate->job;
	const cop_past_run_t *run = recorded->run;
	int64_t checkpoint = cop_comment_checkpoint(past->comment);
	int64_t ran = run->end - run->start;

	cop_column_note_run(
		sim->hooks.arg, job, recorded->fate,
		&(cop_run_end_t){
			.start = run->start,
			.end = run->end,
			.preempted = run->preempted,
			.lost = checkpoint ? COP_MIN(ran, checkpoint) : ran,
			.delay = run->end - past->submit - past->run_time,
			.nodes = run->nodes ? run->nodes : "",
		});
}

static int _compare_starts(const void *a, const void *b)
{
	const recorded_run_t *x = a, *y = b;

	if (x->run->start != y->run->start)
		return x->run->start < y->run->start ? -1 : 1;
	if (x->fate != y->fate)
		return x->fate < y->fate ? -1 : 1;
	return (x->run->end > y->run->end) - (x->run->end < y->run->end);
}

/* RET a new array of all runs, by start */
static recorded_run_t *_list_runs(const cop_column_t *column, size_t *count)
{
	const cop_vec_t *jobs = &column->replay->jobs;
	recorded_run_t *runs;

	*count = 0;
	COP_EACH (const cop_past_job_t, job, jobs)
		for (const cop_past_run_t *run = job->runs; run;
		     run = run->next)
			++*count;
	runs = cop_calloc(*count, sizeof(*runs));
	for (size_t i = 0, at = 0; i < jobs->count; i++)
		for (const cop_past_run_t *run = column->fates[i].job->runs;
		     run; run = run->next)
			runs[at++] = (recorded_run_t){ &column->fates[i], run };
	qsort(runs, *count, sizeof(*runs), _compare_starts);
	return runs;
}

/* Takes the listed nodes that the cluster has, up to most. RET how many */
static uint32_t _take_listed(recorder_t *recorder, const char *list,
			     uint32_t most)
{
	hostlist_t *hosts;
	char *name;

	/* libslurm would complain of a bad list on standard error. */
	if (!list || cop_value_hosts(list, NULL) < 0 ||
	    !(hosts = slurm_hostlist_create(list)))
		return 0;
	for (uint32_t i = 0; i < most && (name = slurm_hostlist_shift(hosts));
	     i++) {
		const cop_sim_node_t *node =
			cop_map_get_name(&recorder->nodes, name);

		if (node)
			cop_nodes_add(recorder->taken,
				      node - recorder->column->sim->nodes);
		free(name);
	}
	slurm_hostlist_destroy(hosts);
	return cop_nodes_count(recorder->taken);
}

/* Where the history names no nodes, the cluster's take turns. RET the count */
static uint32_t _take_nodes(recorder_t *recorder,
			    const recorded_run_t *recorded)
{
	uint32_t all = recorder->column->sim->node_count;
	uint32_t wanted = COP_MIN(recorded->fate->job->nodes, all);
	uint32_t count = _take_listed(recorder, recorded->run->nodes,
				      wanted ? wanted : all);

	while (count < COP_MAX(wanted, 1)) {
		uint32_t node = recorder->next_node;

		recorder->next_node = node + 1 < all ? node + 1 : 0;
		count += !cop_nodes_has(recorder->taken, node);
		cop_nodes_add(recorder->taken, node);
	}
	return count;
}

/* The cluster may have been edited since, so what it lacks is left out. */
static cop_sim_job_t *_submit(cop_sim_t *sim, cop_sim_spec_t *spec)
{
	cop_sim_job_t *job;

	if ((job = cop_sim_submit(sim, spec)))
		return job;
	spec->gpu_type = spec->gres = spec->licenses = NULL;
	if ((job = cop_sim_submit(sim, spec)))
		return job;
	spec->partitions = NULL;
	for (uint32_t i = 0; i < sim->node_count && !spec->partitions; i++)
		spec->partitions = sim->nodes[i].partitions;
	return cop_sim_submit(sim, spec);
}

static void _start(recorder_t *recorder, const recorded_run_t *recorded)
{
	cop_column_t *column = recorder->column;
	const cop_past_job_t *past = recorded->fate->job;
	uint32_t count = _take_nodes(recorder, recorded), n = 0;
	cop_sim_pick_t *picks = cop_calloc(count, sizeof(*picks));
	cop_sim_t *sim = column->sim;
	cop_sim_spec_t spec;
	cop_sim_job_t *job;

	/* Fewer nodes keep the sum of GPUs true, since each gets as many. */
	while (past->gpus % count)
		count--;
	COP_EACH_NODE (node, recorder->taken) {
		picks[n] = (cop_sim_pick_t){ node,
					     (int) (past->cpus / count +
						    (n < past->cpus % count)) };
		n++;
		cop_nodes_remove(recorder->taken, node);
	}
	cop_spec_describe(column->replay, past, count, &spec);
	/* Memory by the CPU would be cut to what the node has. */
	if (spec.mem_per_cpu > 0)
		spec.mem = (int) COP_MIN(past->mem / count, INT_MAX);
	spec.mem_per_cpu = 0;
	if (past->queue && cop_queue_restore(sim->ledger, past->queue))
		spec.queue = past->queue;
	spec.run_time = COP_MAX(recorded->run->end - recorded->run->start, 1);
	spec.tag = recorded;
	if ((job = _submit(sim, &spec))) {
		if (recorded->run == past->runs)
			cop_meter_note_job(column->meter, job->record);
		cop_sim_start(sim, job, job->record->parts, picks, count);
	} else if (recorded->run == past->runs) {
		cop_column_note_never(column, past, sim->refusal);
	}
	free(picks);
}

static void _start_all(recorder_t *recorder, const recorded_run_t *runs,
		       size_t count)
{
	cop_sim_t *sim = recorder->column->sim;

	for (size_t i = 0; i < count; i++) {
		cop_sim_run_until(sim, runs[i].run->start);
		_start(recorder, &runs[i]);
		cop_progress_add(1);
	}
	recorder->column->all_submitted = true;
	while (sim->live.count)
		cop_sim_run_until(sim, sim->now + 24 * COP_HOUR);
}

extern cop_column_t *cop_column_of_record(cop_replay_t *replay,
					  cop_policy_t *policy)
{
	cop_mode_t mode = policy->mode;
	recorder_t recorder = { 0 };
	recorded_run_t *runs;
	cop_column_t *column;
	size_t count;

	policy->mode = COP_MODE_REPORT;
	cop_resources_add(&policy->resources, "gres/gpu");
	column = recorder.column = cop_column_open(replay, "recorded", policy);
	column->recorded = column->sim->frozen = true;
	column->sim->hooks.stopping = _stopping;
	recorder.taken = cop_nodes_create(column->sim->node_count);
	for (uint32_t i = 0; i < column->sim->node_count; i++)
		cop_map_set_name(&recorder.nodes, column->sim->nodes[i].name,
				 &column->sim->nodes[i]);
	runs = _list_runs(column, &count);

	cop_progress_start(column->name, count);
	_start_all(&recorder, runs, count);
	cop_progress_end();

	cop_column_close(column);
	cop_map_free(&recorder.nodes, NULL);
	free(recorder.taken);
	free(runs);
	policy->mode = mode;
	return column;
}
