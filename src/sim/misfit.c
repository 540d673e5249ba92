/* misfit.c - why a job would not start even on the idle cluster */
#include <stdlib.h>

#include "src/common/limits/reason.h"
#include "src/common/sched/prospect.h"
#include "src/sim/internal.h"

/* Leaves in nodes those that have the job's features. RET NULL, or the cause */
static char *_keep_featured(const cop_sim_t *sim, const cop_sim_job_t *job,
			    const char *partition, cop_nodes_t *nodes)
{
	cop_vec_t features = { 0 };
	char *cause = NULL;

	cop_sim_split(job->spec.features, &features);
	COP_EACH (const char, name, &features) {
		const cop_nodes_t *set = cop_map_get_name(&sim->features, name);

		if (set && cop_nodes_overlap(nodes, set))
			cop_nodes_and(nodes, set);
		else if (!cause)
			cause = cop_format(
				"no node of partition %s has the features %s",
				partition, job->spec.features);
	}
	cop_vec_free(&features, free);
	return cause;
}

/* RET NULL, or the cause: each of the nodes has too little of one resource */
static char *_find_shortage(const cop_sim_t *sim, const cop_sim_job_t *job,
			    const char *partition, const cop_nodes_t *nodes)
{
	const cop_node_t *all = sim->ledger->cluster.nodes;

	COP_EACH_BIT (r, job->per_node->has) {
		double most = 0;

		COP_EACH_NODE (i, nodes)
			most = fmax(most, all[i].capacity->of[r]);
		if (cop_above(job->per_node->of[r], most))
			return cop_format(
				"the job is too large for the nodes of partition %s, which have at most %s=%.0f",
				partition, sim->policy->resources.names[r],
				most);
	}
	return NULL;
}

static char *_find_missing_license(const cop_sim_t *sim,
				   const cop_sim_job_t *job)
{
	const double *total = sim->ledger->license_total.of;

	COP_EACH_BIT (r, job->licenses->has)
		if (cop_above(job->licenses->of[r], total[r]))
			return cop_format("the cluster has only %s=%.0f",
					  sim->policy->resources.names[r],
					  total[r]);
	return NULL;
}

/* RET NULL, or what no node of the job's first partition has */
static char *_find_lack(const cop_sim_t *sim, const cop_sim_job_t *job)
{
	const cop_partition_t *partition = job->record->parts->assoc->partition;
	cop_nodes_t *nodes = cop_nodes_copy(partition->nodes);
	char *cause;

	cop_nodes_and(nodes, sim->up);
	if (!cop_nodes_count(nodes))
		cause = cop_format("no node of partition %s is up",
				   partition->name);
	else if (!(cause = _keep_featured(sim, job, partition->name, nodes)))
		cause = _find_shortage(sim, job, partition->name, nodes);
	free(nodes);
	return cause ? cause : _find_missing_license(sim, job);
}

/* RET NULL, or the limit or ceiling that the job would pass even alone */
static char *_find_tight_rule(const cop_sim_t *sim, const cop_job_t *job)
{
	cop_verdict_t verdict = { 0 };

	for (size_t i = job->part_count; i--;)
		if (cop_limits_could_pass(job->parts[i].assoc,
					  job->parts[i].tres, &verdict))
			return NULL;
	COP_EACH (const cop_queue_conf_t, queue, &sim->policy->queues)
		if (queue->pull_from == job->parts->assoc->queue->conf)
			return NULL;
	return cop_verdict_text(sim->ledger, &verdict);
}

extern char *cop_sim_explain_misfit(cop_sim_t *sim, const cop_sim_job_t *job)
{
	const cop_job_part_t *parts = job->record->parts;
	bool kept_off = false;
	char *cause;

	/* New jobs are examined only when the next pass is due. */
	if (sim->unexamined.count)
		cop_prospects_examine(sim->sched, job->record);
	for (size_t i = 0; i < job->record->part_count; i++) {
		if (!parts[i].unreachable)
			return sim->sched->enforcing ?
				       _find_tight_rule(sim, job->record) :
				       NULL;
		kept_off |= parts[i].kept_off_by != NULL;
	}
	if (kept_off)
		return cop_strdup(
			"the job fits only on nodes that are kept from its queue");
	if ((cause = _find_lack(sim, job)))
		return cause;
	if (sim->sched->enforcing && parts->assoc->queue->nodes_queue)
		return cop_strdup(
			"the job does not fit on the Nodes of its queue");
	return cop_format(
		"the job is too large for partition %s, which has too few nodes that suit it%s",
		parts->assoc->partition->name,
		sim->one_network ? "" : " under one switch");
}
