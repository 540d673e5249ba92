/* input.c - read the history and the cluster of a replay */
#include "src/coppice/replay/input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/sort.h"
#include "src/coppice/command.h"
#include "src/coppice/show/print.h"

#define DEFAULT_DAYS 30

/* The most nodes that are made for a trace's header */
#define MAX_TRACE_NODES 4096

static int _read_history(cop_replay_t *replay,
			 const cop_replay_sources_t *sources)
{
	const char *path = sources->history;
	char *error = NULL;
	FILE *file;

	if (!path) {
		time_t end = sources->end ? sources->end : time(NULL);
		time_t start = sources->start ?
				       sources->start :
				       end - (time_t) DEFAULT_DAYS * 24 * 3600;

		if (!(replay->history = cop_history_ask_sacct(
			      start, end, sources->submit_lines, &error)))
			cop_complain("%s", error);
	} else if (!(file = strcmp(path, "-") != 0 ? fopen(path, "re") :
						     stdin)) {
		cop_complain("cannot read %s: %s", path, strerror(errno));
	} else {
		replay->history =
			cop_history_read(file, sources->fields, &error);
		if (!replay->history)
			cop_complain("%s: %s", cop_command_input_name(path),
				     error);
		fclose(file);
	}
	free(error);
	return replay->history ? 0 : -1;
}

/* A trace's jobs ask only for CPUs, so many small nodes may be joined. */
static cop_site_t *_site_of_trace(const cop_history_t *history)
{
	uint32_t cpus = history->trace_cpus ? history->trace_cpus :
					      history->trace_nodes;
	uint32_t nodes = history->trace_nodes ? history->trace_nodes : cpus;
	cop_site_t *site;

	nodes = COP_MAX(nodes, (cpus - 1) / UINT16_MAX + 1);
	nodes = COP_MIN(COP_MIN(nodes, cpus), MAX_TRACE_NODES);
	site = cop_site_create(nodes, (int) (cpus / nodes));
	for (uint32_t i = 0; i < cpus % nodes; i++)
		site->nodes[i].cpus++;
	return site;
}

static int _read_site(cop_replay_t *replay, const char *path)
{
	const cop_history_t *history = replay->history;
	char *error = NULL;

	if (!path && history->is_trace) {
		if (history->trace_cpus || history->trace_nodes)
			replay->site = _site_of_trace(history);
		else
			cop_complain(
				"the trace's header has neither MaxProcs nor MaxNodes; name a slurm.conf with --cluster");
		return replay->site ? 0 : -1;
	}
	replay->site =
		cop_site_read(path ? path : cop_command_slurm_conf(), &error);
	if (!replay->site)
		cop_complain("%s%s", error,
			     path ? "" : "; name a slurm.conf with --cluster");
	else if (replay->site->partition_count == 1)
		replay->site->default_partition =
			replay->site->partitions->name;
	free(error);
	return replay->site ? 0 : -1;
}

/* As for sacct, a job is of the period if it waited or ran in it. */
static bool _is_of_period(const cop_past_job_t *job,
			  const cop_replay_sources_t *sources)
{
	time_t last = job->eligible;

	for (const cop_past_run_t *run = job->runs; run; run = run->next)
		last = run->end;
	return !sources->history ||
	       (last >= sources->start &&
		(!sources->end || job->submit < sources->end));
}

static void _choose_jobs(cop_replay_t *replay,
			 const cop_replay_sources_t *sources)
{
	const cop_vec_t *all = &replay->history->jobs;
	cop_sort_list_t list;

	cop_sort_init(&list, all->count);
	for (size_t i = 0; i < all->count; i++) {
		const cop_past_job_t *job = all->items[i];

		if (job->leader)
			job = job->leader;
		if (_is_of_period(job, sources))
			cop_sort_add(&list, job->submit, i);
		else
			cop_omissions_add_job(&replay->history->omissions,
					      "outside --start and --end",
					      all->items[i]);
	}
	cop_sort(&list);
	for (size_t i = 0; i < list.count; i++)
		cop_vec_add(&replay->jobs, all->items[list.at[i].id]);
	cop_sort_fini(&list);
}

/* The jobs take at least as long as their work does on all CPUs. */
static void _measure_span(cop_replay_t *replay)
{
	double work = 0, cpus = 1;

	for (uint32_t i = 0; i < replay->site->node_count; i++)
		cpus += replay->site->nodes[i].cpus;
	replay->start =
		((const cop_past_job_t *) replay->jobs.items[0])->submit;
	COP_EACH (const cop_past_job_t, job, &replay->jobs) {
		replay->end =
			COP_MAX(replay->end, job->eligible + job->run_time);
		work += COP_MIN(job->cpus, cpus) * job->run_time;
	}
	replay->end =
		COP_MAX(replay->end, replay->start + (time_t) (work / cpus));
}

extern int cop_replay_read(cop_replay_t *replay,
			   const cop_replay_sources_t *sources)
{
	if (_read_history(replay, sources) < 0)
		return -1;
	_choose_jobs(replay, sources);
	if (!replay->jobs.count) {
		cop_complain("the history has no job to replay");
		COP_EACH (const cop_omission_t, omission,
			  &replay->history->omissions)
			cop_complain("%zu left out, such as %s: %s",
				     omission->count,
				     (char *) omission->examples.items[0],
				     omission->cause);
		return -1;
	}
	if (_read_site(replay, sources->cluster) < 0)
		return -1;
	_measure_span(replay);
	return 0;
}

extern void cop_replay_free(cop_replay_t *replay)
{
	cop_history_destroy(replay->history);
	cop_site_destroy(replay->site);
	cop_vec_free(&replay->jobs, NULL);
	cop_map_free(&replay->strings, free);
}
