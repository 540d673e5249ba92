/* full_cluster.c - a full cluster of borrowers, and a claim against them */
#include "testsuite/unit/full_cluster.h"

#include "src/common/reclaim/restore.h"

static void _add_job(uint64_t *random, uint32_t node, uint32_t wide)
{
	cop_sim_spec_t spec = { .queue = "guest", .nodes = 1 };
	uint32_t most = wide && !draw(random, wide) ? 2 + draw(random, 15) : 1;

	spec.cpus = 2 << draw(random, 4);
	spec.cpus = COP_MIN(spec.cpus, node_free(node, DIM_CPU));
	spec.mem = 500 * spec.cpus;
	while (spec.nodes < (int) most && node + spec.nodes < sim->node_count &&
	       node_free(node + spec.nodes, DIM_CPU) >= spec.cpus)
		spec.nodes++;
	backdate(put(&spec, node), 1 + draw(random, 600 << draw(random, 9)));
}

extern void fill_cluster(uint64_t seed, uint32_t wide)
{
	for (uint32_t node = 0; node < sim->node_count; node++) {
		sim->nodes[node].leaf = node / FULL_LEAF;
		while (node_free(node, DIM_CPU))
			_add_job(&seed, node, wide);
	}
	cop_sim_read_nodes(sim);
}

extern void add_backlog(void)
{
	SUBMIT(.queue = "owner", .mem = 1000, .tasks = 1000000);
}

extern void make_due(const cop_sim_job_t *job)
{
	review();
	cop_claimant_resume(sim->ledger, job->record);
}

extern double cluster_share(const cop_sim_job_t *job)
{
	const cop_pool_t *pool = sim->ledger->pools.items[0];
	double share = 0;

	for (int d = 0; d < DIMS; d++) {
		double held = 0;

		for (int i = 0; i < job->spec.nodes; i++)
			held += held_on(job, i, d);
		if (held > 0)
			share = fmax(share,
				     held / pool->total.of[resource_of(d)]);
	}
	return share;
}

extern double work_lost(const cop_sim_job_t *job)
{
	return cluster_share(job) * (sim->now - job->since + job->earlier_run);
}
