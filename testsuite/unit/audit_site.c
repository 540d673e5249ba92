/* audit_site.c - draws a site, its policy and its jobs */
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/unit/audit.h"

#define DRAW(bound) ((int) draw(&site->random, bound))
#define ONE_IN(count) (!DRAW(count))

const char *const site_users[USERS] = { "alice", "bob", "carol" };

static void _add_children(site_t *site, queue_t *parent, int depth)
{
	for (int i = 0, count = 2 + DRAW(2);
	     i < count && site->queue_count < MAX_QUEUES; i++) {
		queue_t *queue = &site->queues[site->queue_count++];
		size_t length = parent ? strlen(parent->name) : 0;

		queue->parent = parent;
		if (parent) {
			parent->children++;
			memcpy(queue->name, parent->name, length);
			queue->name[length++] = '.';
		}
		queue->name[length] = (char) ('a' + i);
		if (depth < 4 && ONE_IN(3))
			_add_children(site, queue, depth + 1);
	}
}

static void _draw_capacities(site_t *site, const queue_t *parent)
{
	int weights[MAX_QUEUES] = { 0 }, sum = ONE_IN(4);

	for (int i = 0; i < site->queue_count; i++)
		if (site->queues[i].parent == parent)
			sum += weights[i] = DRAW(5);
	for (int i = 0; i < site->queue_count; i++) {
		queue_t *queue = &site->queues[i];

		if (queue->parent != parent)
			continue;
		queue->capacity = 100 * weights[i] / COP_MAX(sum, 1);
		queue->max = ONE_IN(5) ? queue->capacity +
						 DRAW(101 - queue->capacity) :
					 100;
		queue->protected = !queue->children && ONE_IN(10);
		queue->express = !queue->children && ONE_IN(12);
		_draw_capacities(site, queue);
	}
}

static void _draw_policy(site_t *site)
{
	bool soft = ONE_IN(3) || site->busy_owner;

	_draw_capacities(site, NULL);
	site->balance = ONE_IN(3);
	site->round_limit = ONE_IN(2) ? 100 : 10 + DRAW(40);
	site->factor = ONE_IN(4) ? 50 : 100;
	for (int user = 0; user < USERS; user++) {
		site->soft_cpus[user] = soft && ONE_IN(2) ? 2 + DRAW(12) : 0;
		site->max_cpus[user] = ONE_IN(5) ? 4 + DRAW(16) : 0;
	}
}

static char *_write_policy(const site_t *site)
{
	const char *own_nodes =
		site->owned > 1 ? " OwnNodes=n[0-1]" : " OwnNodes=n0";
	char *conf;
	size_t size;
	FILE *out = open_memstream(&conf, &size);

	fprintf(out,
		"ReclaimAfter=%d GraceTime=%d RoundInterval=%d ExpressPriority=10\n",
		RECLAIM_AFTER, GRACE_TIME, ROUND_INTERVAL);
	fprintf(out,
		"Balance=%s RoundLimit=%d%% TerminationFactor=%g StarveAfter=%d\n",
		site->balance ? "YES" : "NO", site->round_limit,
		site->factor / 100.0, STARVE_AFTER);
	for (int i = 0; i < site->queue_count; i++) {
		const queue_t *queue = &site->queues[i];

		fprintf(out,
			"QueueName=%s Capacity=%d%% MaxCapacity=%d%%%s%s%s\n",
			queue->name, queue->capacity, queue->max,
			queue->express ? " Priority=10" : "",
			queue->protected ? " DisablePreemption=YES" : "",
			queue->owner ? own_nodes : "");
	}
	for (int user = 0; user < USERS; user++) {
		if (site->soft_cpus[user])
			fprintf(out, "Limit=Soft User=%s Max=cpu=%d\n",
				site_users[user], site->soft_cpus[user]);
		if (site->max_cpus[user])
			fprintf(out, "Limit=Running User=%s Max=cpu=%d\n",
				site_users[user], site->max_cpus[user]);
	}
	fclose(out);
	return conf;
}

static queue_t *_draw_leaf(site_t *site)
{
	for (;;) {
		queue_t *queue = &site->queues[DRAW(site->queue_count)];

		if (!queue->children)
			return queue;
	}
}

static void _draw_nodes(site_t *site)
{
	bool mixed = ONE_IN(2), gpus = ONE_IN(2);

	for (uint32_t i = 0; i < sim->node_count; i++) {
		cop_sim_node_t *node = &sim->nodes[i];

		node->cpus = mixed ? 2 << DRAW(3) : 4;
		node->mem = 4000;
		node->gpus = gpus ? DRAW(3) : 0;
		node->features = DRAW(2) ? "fast" : NULL;
		node->leaf = i / 3;
	}
	sim->licenses = "x:3";
	cop_sim_read_nodes(sim);
}

static cop_sim_spec_t _draw_spec(site_t *site, bool endless)
{
	cop_sim_spec_t spec = { .queue = _draw_leaf(site)->name };

	if (site->busy_owner && ONE_IN(2))
		spec.queue = site->busy_owner->name;
	spec.user = site_users[DRAW(USERS)];
	spec.nodes = ONE_IN(4) ? 2 + DRAW(2) : 1;
	spec.cpus = 1 + DRAW(ONE_IN(2) ? 2 : 4);
	spec.mem = 250 * (1 + DRAW(ONE_IN(4) ? 12 : 3));
	spec.gpus = ONE_IN(8);
	spec.spread = spec.nodes > 1 && ONE_IN(3) ? DRAW(4) : 0;
	spec.switches = spec.nodes > 1 && ONE_IN(4);
	spec.exclusive = ONE_IN(10);
	spec.licenses = license_list(ONE_IN(15));
	spec.features = ONE_IN(10) ? "fast" : NULL;
	spec.tasks = ONE_IN(12) ? 2 + DRAW(4) : 1;
	spec.priority = DRAW(4);
	spec.no_requeue = ONE_IN(8);
	spec.epilog = ONE_IN(20) ? 2 : 0;
	spec.time_limit = endless || ONE_IN(4) ? 0 : 5 + DRAW(120);
	spec.run_time =
		spec.time_limit && ONE_IN(3) ? 1 + DRAW(spec.time_limit) : 0;
	return spec;
}

extern void site_open(site_t *site, uint64_t seed)
{
	char *conf;

	*site = (site_t){ .seed = seed, .random = seed };
	_add_children(site, NULL, 1);
	if (ONE_IN(3)) {
		queue_t *owner = _draw_leaf(site);

		owner->owner = true;
		/* Its own jobs then compete for its nodes, over soft limits. */
		site->busy_owner = ONE_IN(2) ? owner : NULL;
		site->owned = 1 + DRAW(2);
	}
	_draw_policy(site);
	conf = _write_policy(site);
	open_cluster(conf, 4 + DRAW(5), 4);
	free(conf);
	_draw_nodes(site);
	sim->conf.bf_interval = 1 + DRAW(MAX_BF_INTERVAL);
	sim->conf.bf_window = ONE_IN(2) ? 0 : 600;
}

extern void site_change_policy(site_t *site)
{
	char *conf;

	_draw_policy(site);
	conf = _write_policy(site);
	load_policy(conf);
	free(conf);
}

extern void site_submit(site_t *site, bool endless)
{
	cop_sim_spec_t spec = _draw_spec(site, endless);
	cop_sim_job_t *job = submit(&spec);

	ck_assert_ptr_nonnull(job);
	if (spec.tasks > 1 || !ONE_IN(15))
		return;
	spec.nodes = spec.cpus = 1;
	spec.spread = 0;
	spec.licenses = NULL;
	cop_sim_join(sim, job, submit(&spec));
}

extern const queue_t *site_queue(const site_t *site, const cop_sim_job_t *job)
{
	const queue_t *queue = site->queues;

	while (strcmp(queue->name, job->queue) != 0)
		queue++;
	return queue;
}
