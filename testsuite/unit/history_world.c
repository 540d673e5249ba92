/* history_world.c - draws a site, its policy and its jobs */
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/unit/history.h"

#define DRAW(bound) ((int) fake_draw(&world->random, bound))
#define ONE_IN(count) (!DRAW(count))

const char *const world_users[USERS] = { "alice", "bob", "carol" };

static void _add_children(world_t *world, queue_t *parent, int depth)
{
	for (int i = 0, count = 2 + DRAW(2);
	     i < count && world->queue_count < MAX_QUEUES; i++) {
		queue_t *queue = &world->queues[world->queue_count++];
		size_t length = parent ? strlen(parent->name) : 0;

		queue->parent = parent;
		if (parent) {
			parent->children++;
			memcpy(queue->name, parent->name, length);
			queue->name[length++] = '.';
		}
		queue->name[length] = (char) ('a' + i);
		if (depth < 4 && ONE_IN(3))
			_add_children(world, queue, depth + 1);
	}
}

static void _draw_capacities(world_t *world, const queue_t *parent)
{
	int weights[MAX_QUEUES] = { 0 }, sum = ONE_IN(4);

	for (int i = 0; i < world->queue_count; i++)
		if (world->queues[i].parent == parent)
			sum += weights[i] = DRAW(5);
	for (int i = 0; i < world->queue_count; i++) {
		queue_t *queue = &world->queues[i];

		if (queue->parent != parent)
			continue;
		queue->capacity = 100 * weights[i] / COP_MAX(sum, 1);
		queue->max = ONE_IN(5) ? queue->capacity +
						 DRAW(101 - queue->capacity) :
					 100;
		queue->protected = !queue->children && ONE_IN(10);
		queue->express = !queue->children && ONE_IN(12);
		_draw_capacities(world, queue);
	}
}

static void _draw_policy(world_t *world)
{
	bool soft = ONE_IN(3);

	_draw_capacities(world, NULL);
	world->balance = ONE_IN(3);
	world->round_limit = ONE_IN(2) ? 100 : 10 + DRAW(40);
	world->factor = ONE_IN(4) ? 50 : 100;
	for (int user = 0; user < USERS; user++) {
		world->soft_cpus[user] = soft && ONE_IN(2) ? 2 + DRAW(12) : 0;
		world->max_cpus[user] = ONE_IN(5) ? 4 + DRAW(16) : 0;
	}
}

static char *_write_policy(const world_t *world)
{
	char *conf;
	size_t size;
	FILE *out = open_memstream(&conf, &size);

	fprintf(out,
		"ReclaimAfter=%d GraceTime=%d RoundInterval=%d ExpressPriority=10\n",
		RECLAIM_AFTER, GRACE_TIME, ROUND_INTERVAL);
	fprintf(out,
		"Balance=%s RoundLimit=%d%% TerminationFactor=%g StarveAfter=100\n",
		world->balance ? "YES" : "NO", world->round_limit,
		world->factor / 100.0);
	for (int i = 0; i < world->queue_count; i++) {
		const queue_t *queue = &world->queues[i];

		fprintf(out,
			"QueueName=%s Capacity=%d%% MaxCapacity=%d%%%s%s%s\n",
			queue->name, queue->capacity, queue->max,
			queue->express ? " Priority=10" : "",
			queue->protected ? " DisablePreemption=YES" : "",
			queue->owner ? " OwnNodes=n0" : "");
	}
	for (int user = 0; user < USERS; user++) {
		if (world->soft_cpus[user])
			fprintf(out, "Limit=Soft User=%s Max=cpu=%d\n",
				world_users[user], world->soft_cpus[user]);
		if (world->max_cpus[user])
			fprintf(out, "Limit=Running User=%s Max=cpu=%d\n",
				world_users[user], world->max_cpus[user]);
	}
	fclose(out);
	return conf;
}

static queue_t *_draw_leaf(world_t *world)
{
	for (;;) {
		queue_t *queue = &world->queues[DRAW(world->queue_count)];

		if (!queue->children)
			return queue;
	}
}

static void _draw_nodes(world_t *world, const queue_t *owner)
{
	bool mixed = ONE_IN(2), gpus = ONE_IN(2);
	uint32_t owned = owner ? 1 + DRAW(2) : 0;

	for (uint32_t i = 0; i < fake->node_count; i++) {
		fake_node_t *node = &fake->nodes[i];

		node->has[FAKE_CPU] = mixed ? 2 << DRAW(3) : 4;
		node->has[FAKE_MEM] = 4000;
		node->has[FAKE_GPU] = gpus ? DRAW(3) : 0;
		node->features = DRAW(2);
		node->group = i / 3;
		node->owner = i < owned ? owner->name : NULL;
	}
	fake->licenses = 3;
	fake_sync(fake);
}

static fake_ask_t _draw_ask(world_t *world, bool endless)
{
	fake_ask_t ask = { .queue = _draw_leaf(world)->name };

	ask.user = world_users[DRAW(USERS)];
	ask.nodes = ONE_IN(4) ? 2 + DRAW(2) : 1;
	ask.cpus = 1 + DRAW(ONE_IN(2) ? 2 : 4);
	ask.mem = 250 * (1 + DRAW(ONE_IN(4) ? 12 : 3));
	ask.gpus = ONE_IN(8);
	ask.spread = ask.nodes > 1 && ONE_IN(3) ? DRAW(4) : 0;
	ask.switches = ask.nodes > 1 && ONE_IN(4);
	ask.exclusive = ONE_IN(10);
	ask.licenses = ONE_IN(15);
	ask.features = ONE_IN(10);
	ask.tasks = ONE_IN(12) ? 2 + DRAW(4) : 1;
	ask.priority = DRAW(4);
	ask.no_requeue = ONE_IN(8);
	ask.epilog = ONE_IN(20) ? 2 : 0;
	ask.time_limit = endless || ONE_IN(4) ? 0 : 5 + DRAW(120);
	return ask;
}

extern void world_open(world_t *world, uint64_t seed)
{
	queue_t *owner = NULL;
	char *conf;

	*world = (world_t){ .seed = seed, .random = seed };
	_add_children(world, NULL, 1);
	if (ONE_IN(3)) {
		owner = _draw_leaf(world);
		owner->owner = true;
	}
	_draw_policy(world);
	conf = _write_policy(world);
	scene_open(conf, 4 + DRAW(5), 4);
	free(conf);
	_draw_nodes(world, owner);
	fake->audit = audit_hearing;
	fake->arg = world;
}

extern void world_change_policy(world_t *world)
{
	char *conf;

	_draw_policy(world);
	conf = _write_policy(world);
	fake_reload(fake, conf);
	free(conf);
	world->round_ends = 0;
}

extern void world_submit(world_t *world, bool endless)
{
	fake_ask_t ask = _draw_ask(world, endless);
	fake_job_t *job = fake_submit(fake, &ask);

	ck_assert_ptr_nonnull(job);
	if (ask.tasks > 1 || !ONE_IN(15))
		return;
	ask.nodes = ask.cpus = 1;
	ask.spread = ask.licenses = 0;
	fake_join(fake, job, fake_submit(fake, &ask));
}

extern const queue_t *world_queue(const world_t *world, const fake_job_t *job)
{
	const queue_t *queue = world->queues;

	while (strcmp(queue->name, job->queue) != 0)
		queue++;
	return queue;
}
