/* crowd.c - a full cluster of borrowers, and a claim against them */
#include "testsuite/unit/crowd.h"

static int _free_cpus(const fake_t *fake, uint32_t node)
{
	return CROWD_CPUS - fake->nodes[node].used[FAKE_CPU];
}

static void _add_job(fake_t *fake, uint64_t *random, uint32_t node,
		     uint32_t wide)
{
	fake_ask_t ask = { .queue = "guest", .nodes = 1 };
	uint32_t most = wide && !fake_draw(random, wide) ?
				2 + fake_draw(random, 15) :
				1;
	fake_job_t *job;

	ask.cpus = 2 << fake_draw(random, 4);
	ask.cpus = COP_MIN(ask.cpus, _free_cpus(fake, node));
	ask.mem = 500 * ask.cpus;
	while (ask.nodes < (int) most && node + ask.nodes < fake->node_count &&
	       _free_cpus(fake, node + ask.nodes) >= ask.cpus)
		ask.nodes++;
	job = fake_put(fake, &ask, node);
	job->since -= 1 + fake_draw(random, 600 << fake_draw(random, 9));
}

extern void crowd_fill(fake_t *fake, uint64_t seed, uint32_t wide)
{
	for (uint32_t node = 0; node < fake->node_count; node++) {
		fake->nodes[node].group = node / CROWD_LEAF;
		while (_free_cpus(fake, node))
			_add_job(fake, &seed, node, wide);
	}
	fake_sync(fake);
}

extern void crowd_backlog(fake_t *fake)
{
	SUBMIT(fake, .queue = "owner", .mem = 1000, .tasks = 1000000);
}

extern void crowd_make_due(fake_t *fake, const fake_job_t *job)
{
	fake_review(fake);
	cop_reclaim_resume(fake->ledger, fake_record(fake, job));
}

extern double crowd_share(const fake_t *fake, const fake_job_t *job)
{
	const cop_pool_t *pool = fake->ledger->pools.items[0];
	double share = 0;

	for (int d = 0; d < FAKE_DIMS; d++) {
		double held = 0;

		for (int i = 0; i < job->ask.nodes; i++)
			held += job->node_allocs[i].has[d];
		if (held > 0)
			share = fmax(share,
				     held / pool->total.of[fake->resource[d]]);
	}
	return share;
}

extern double crowd_loss(const fake_t *fake, const fake_job_t *job)
{
	return crowd_share(fake, job) *
	       (fake->now - job->since + job->earlier_run);
}
