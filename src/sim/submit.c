/* submit.c - have the core choose a job's queue, or refuse the job */
#include <stdlib.h>

#include "src/common/admit/class.h"
#include "src/common/share/share.h"
#include "src/sim/internal.h"

typedef struct {
	cop_submission_t core;
	const cop_sim_t *sim;
	const cop_sim_job_t *job;
} sim_submission_t;

/* For a queue's DefaultPartition */
static bool _try_partition(void *arg, const char *name, cop_part_desc_t *desc)
{
	const sim_submission_t *submission = arg;

	if (!cop_map_get_name(&submission->sim->partition_names, name))
		return false;
	cop_sim_describe_part(submission->sim, submission->job,
			      (cop_sim_job_part_t){ name, false }, desc);
	return true;
}

static void _open(sim_submission_t *submission, const cop_sim_t *sim,
		  const cop_sim_job_t *job)
{
	const cop_sim_spec_t *spec = &job->spec;
	const char *keys[] = { spec->user, spec->group, spec->account,
			       spec->qos,
			       [COP_INTERACTIVE] =
				       spec->interactive ? COP_YES : COP_NO };
	cop_submission_t *core = &submission->core;

	*submission = (sim_submission_t){ .sim = sim, .job = job };
	*core = (cop_submission_t){
		.names = { spec->user, spec->group, spec->account },
		.named = spec->queue,
		.comment = spec->comment,
		.has_reservation = spec->reserved,
		.tasks = spec->tasks,
		.part_descs =
			cop_calloc(job->part_count, sizeof(cop_part_desc_t)),
		.part_count = job->part_count,
		.time = spec->time_limit ? COP_TIME_GIVEN : COP_TIME_OPEN,
		.arg = submission,
	};
	for (size_t i = 0; i < job->part_count; i++)
		cop_sim_describe_part(
			sim, job,
			(cop_sim_job_part_t){ job->parts[i].name, false },
			&core->part_descs[i]);
	if (!spec->time_limit && spec->default_time &&
	    spec->default_time ==
		    cop_sim_partition(sim, job->parts->name)->default_time)
		core->time = COP_TIME_DEFAULT;
	for (size_t key = 0; key < COP_COUNT(keys); key++)
		if (keys[key])
			cop_vec_add(&core->keys[key], keys[key]);
}

static void _close(sim_submission_t *submission)
{
	for (size_t key = 0; key < COP_COUNT(submission->core.keys); key++)
		cop_vec_free(&submission->core.keys[key], NULL);
	free(submission->core.part_descs);
}

/* Routing may have replaced the default partition, and barred some. */
static void _keep_partitions(const sim_submission_t *submission,
			     cop_sim_job_t *job)
{
	for (size_t i = 0; i < job->part_count; i++) {
		const cop_part_desc_t *desc = &submission->core.part_descs[i];

		job->parts[i].name =
			cop_map_get_name(&submission->sim->partition_names,
					 desc->partition->name);
		job->parts[i].barred = desc->barred;
	}
}

/* RET NULL, or a new string: why Slurm itself would refuse the job */
static char *_read_options(cop_sim_t *sim, cop_sim_job_t *job)
{
	cop_sim_spec_t *spec = &job->spec;
	cop_vec_t names = { 0 };
	bool known = true;

	if (spec->nodelist) {
		job->required = cop_sim_find_nodes(sim, spec->nodelist);
		spec->nodes = COP_MAX(spec->nodes,
				      (int) cop_nodes_count(job->required));
	}
	spec->nodes = COP_MAX(spec->nodes, 1);
	spec->max_nodes = COP_MAX(spec->max_nodes, spec->nodes);
	spec->cpus = COP_MAX(spec->cpus, 1);
	spec->tasks = COP_MAX(spec->tasks, 1);
	if (cop_comment_checkpoint(spec->comment))
		spec->checkpoint = cop_comment_checkpoint(spec->comment);

	cop_sim_split(spec->partitions ? spec->partitions :
					 sim->default_partition,
		      &names);
	job->parts = cop_calloc(names.count, sizeof(*job->parts));
	COP_EACH (const char, name, &names) {
		const char *kept =
			cop_map_get_name(&sim->partition_names, name);

		known &= kept != NULL;
		job->parts[job->part_count++].name = kept;
	}
	cop_vec_free(&names, free);
	if (!known || !job->part_count)
		return cop_strdup("the cluster has no such partition");
	if (!cop_sim_read_tres(sim, job))
		return cop_sim_explain_unknown(&sim->policy->resources, spec);
	return NULL;
}

/* RET whether the job is let in, which Mode=Report does with each as it is */
static bool _route(cop_sim_t *sim, cop_sim_job_t *job)
{
	sim_submission_t submission;
	bool taken;

	_open(&submission, sim, job);
	if (!job->spec.partitions)
		submission.core.try_partition = _try_partition;
	taken = !cop_router_choose(sim->sched->router, &submission.core,
				   &sim->routing, &sim->refusal);
	if (!sim->sched->enforcing) {
		sim->routing.queue =
			taken ? sim->routing.queue : sim->ledger->root;
		taken = true;
	} else if (taken) {
		_keep_partitions(&submission, job);
		if (sim->routing.time_limit) {
			job->spec.time_limit = sim->routing.time_limit;
			job->spec.overrun = 0;
		}
	}
	if (!job->spec.time_limit)
		job->spec.time_limit = job->spec.default_time;
	_close(&submission);
	return taken;
}

extern cop_sim_job_t *cop_sim_submit(cop_sim_t *sim, const cop_sim_spec_t *spec)
{
	cop_sim_job_t *job = cop_calloc(1, sizeof(*job));

	job->spec = *spec;
	job->submitted = sim->now;
	job->since = COP_MAX(sim->now, spec->begin);
	free(sim->refusal);
	if ((sim->refusal = _read_options(sim, job)) || !_route(sim, job)) {
		cop_sim_release(sim, job);
		free(job);
		return NULL;
	}
	cop_sim_enrol(sim, job);
	cop_sim_enter(sim, job, sim->routing.queue, NULL);
	cop_sim_queue_pass(sim);
	cop_leaves_welcome(job->record);
	cop_shares_divide(sim->ledger);
	return job;
}

extern void cop_sim_join(cop_sim_t *sim, cop_sim_job_t *leader,
			 cop_sim_job_t *comp)
{
	comp->leader = leader;
	cop_job_join(leader->record, comp->record);
	/* The components wait in line together. */
	cop_sim_backlog_remove(sim, leader);
	cop_sim_backlog_remove(sim, comp);
	cop_sim_update(sim, leader);
	cop_sim_update(sim, comp);
	cop_ledger_touch(sim->ledger);
	cop_sim_wake(sim);
}

extern void cop_sim_sort_parts(const cop_sim_t *sim, const cop_sim_job_t *job,
			       cop_queue_t *queue, cop_part_desc_t *descs)
{
	sim_submission_t submission;

	if (!sim->policy->classes.count && !job->spec.comment &&
	    job->part_count == 1)
		return;
	_open(&submission, sim, job);
	cop_router_keep(sim->sched->router, &submission.core, queue);
	cop_class_give(sim->policy, queue, &submission.core);
	for (size_t i = 0; i < job->part_count; i++) {
		descs[i].queue = submission.core.part_descs[i].queue;
		descs[i].job_class = submission.core.part_descs[i].job_class;
		descs[i].kept_idle = submission.core.part_descs[i].kept_idle;
		descs[i].insists = submission.core.part_descs[i].insists;
	}
	_close(&submission);
}

extern bool cop_sim_lets_in(const cop_sim_t *sim, const cop_sim_job_t *job,
			    const cop_queue_t *queue)
{
	sim_submission_t submission;
	char *refusal;
	bool allowed;

	_open(&submission, sim, job);
	refusal = cop_admit_access(queue, &submission.core);
	allowed = !refusal;
	free(refusal);
	_close(&submission);
	return allowed;
}

extern cop_queue_t *cop_sim_reroute(cop_sim_t *sim, cop_sim_job_t *job)
{
	cop_queue_t *queue = cop_queue_restore(sim->ledger, job->queue);
	sim_submission_t submission;

	if (job->state != COP_WAITING)
		return queue ? queue : sim->ledger->root;
	_open(&submission, sim, job);
	if (queue)
		queue = cop_router_keep(sim->sched->router, &submission.core,
					queue);
	else
		queue = cop_router_reroute(sim->sched->router, &submission.core,
					   NULL);
	_keep_partitions(&submission, job);
	_close(&submission);
	return queue;
}
