/*
 * suspend.c - victims that are suspended, and their resuming
 *
 * The model counts CPUs and does not tell them apart. So a job resumes once its
 * nodes have enough of them free, where in Slurm it needs the very same ones.
 */
#include "src/common/ledger/suspension.h"
#include "src/common/sched/resume.h"
#include "src/sim/internal.h"

/* The job that was suspended last has the first right to a node's CPUs. */
static bool _is_ahead(const cop_job_t *a, const cop_job_t *b)
{
	if (a->suspension->since != b->suspension->since)
		return a->suspension->since > b->suspension->since;
	return a->id < b->id;
}

static bool _has_cpus(const cop_sim_t *sim, const cop_job_t *job)
{
	const cop_alloc_t *alloc = job->suspension->alloc;

	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *on = &alloc->node_allocs[i];
		const cop_node_t *node = &sim->ledger->cluster.nodes[on->node];
		double free = cop_node_free(node, COP_CPU);

		COP_EACH_NODE_JOB (entry, node)
			if (entry->job->suspension &&
			    _is_ahead(entry->job, job))
				free -= cop_suspension_cpus(entry->job,
							    on->node);
		if (cop_above(on->tres->of[COP_CPU], free) ||
		    cop_nodes_has(sim->completing, on->node))
			return false;
	}
	return true;
}

static void _resume(cop_sim_t *sim, cop_sim_job_t *job)
{
	cop_queue_t *queue = job->record->parts->assoc->queue;
	cop_alloc_t *alloc = cop_sim_copy_alloc(
		sim, job, queue, job->record->suspension->alloc, true);

	cop_sim_stop_clock(sim, job);
	job->state = COP_RUNNING;
	job->suspended = 0;
	job->resumed = sim->now;
	cop_sim_enter(sim, job, queue, alloc);
	sim->ledger->standing_due = true;
	cop_sim_queue_pass(sim);
	if (sim->hooks.resumed)
		sim->hooks.resumed(sim, job);
}

extern void cop_sim_suspend_victim(cop_sim_t *sim, cop_sim_job_t *job)
{
	if (sim->hooks.suspending)
		sim->hooks.suspending(sim, job);
	job->suspended = job->stopped = sim->now;
	job->suspensions++;
	cop_sim_suspend(sim, job);
}

extern void cop_sim_stop_clock(const cop_sim_t *sim, cop_sim_job_t *job)
{
	if (!job->suspended)
		return;
	job->since += sim->now - job->stopped;
	job->stopped = sim->now;
}

extern void cop_sim_resume_victims(cop_sim_t *sim)
{
	const cop_vec_t *suspended = &sim->ledger->suspended;

	for (size_t i = suspended->count; i--;) {
		const cop_job_t *job = suspended->items[i];

		/* Its claim lets go of it only after this step. */
		if (job->suspension->since == sim->now - 1)
			cop_sim_wake(sim);
		if (_has_cpus(sim, job) &&
		    !cop_resume_obstacle(sim->sched, job))
			_resume(sim, cop_sim_job(sim, job->id));
	}
}

/* RET whether one of the job's claims has the node */
static bool _has_claimed(const cop_job_t *job, uint32_t node)
{
	COP_EACH_CLAIM (claim, job)
		if (cop_alloc_on_node(claim->alloc, node))
			return true;
	return false;
}

extern double cop_sim_kept_cpus(const cop_sim_query_t *query,
				const cop_job_t *other, uint32_t node)
{
	if (!other->suspension || query->gone ||
	    _has_claimed(query->job->record, node))
		return 0;
	return cop_suspension_cpus(other, node);
}
