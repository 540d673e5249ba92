/* audit_site.c - draws a site, its policy and its jobs */
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/unit/audit.h"

#define DRAW(bound) ((int) draw(&site->random, bound))
#define ONE_IN(count) (!DRAW(count))

const char *const site_users[USERS] = { "alice", "bob", "carol" };

static const comment_t comments[] = {
	{ "class=idle", true, COP_CLASS_IDLE },
	{ "checkpoint=00:00:10 class=idle", true, COP_CLASS_IDLE },
	{ "class=normal", true, COP_CLASS_NORMAL },
	{ "class=guaranteed", true, COP_CLASS_GUARANTEED },
	{ "class=guaranteed checkpoint=00:01:00", true, COP_CLASS_GUARANTEED },
	{ .text = "checkpoint=00:00:05" },
};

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
		queue->priority = queue->express ? 10 : 0;
		queue->max_preemptions = UINT32_MAX;
		_draw_capacities(site, queue);
	}
}

/* Siblings trade their capacities, where their ceilings allow that. */
static void _draw_window(site_t *site)
{
	for (int i = 0; i < site->queue_count; i++)
		site->queues[i].in_window = site->queues[i].capacity;
	site->has_window = ONE_IN(3);
	for (int i = 0; site->has_window && i < 4 * site->queue_count; i++) {
		queue_t *a = &site->queues[DRAW(site->queue_count)];
		queue_t *b = &site->queues[DRAW(site->queue_count)];
		int kept = a->in_window;

		if (a->parent != b->parent || b->in_window > a->max ||
		    kept > b->max)
			continue;
		a->in_window = b->in_window;
		b->in_window = kept;
	}
}

/* A parent is drawn before its children. */
static void _draw_team_keys(site_t *site, queue_t *queue)
{
	const queue_t *parent = queue->parent;
	bool inherits = parent && !ONE_IN(5);

	if (!queue->children && !queue->express)
		queue->priority = DRAW(3);
	if (inherits) {
		queue->user_share = parent->user_share;
		queue->preempt_within = parent->preempt_within;
		queue->max_preemptions = parent->max_preemptions;
		return;
	}
	queue->user_share = ONE_IN(2) ? COP_USER_SHARE_RECLAIM : DRAW(2);
	queue->preempt_within = !ONE_IN(3);
	if (ONE_IN(2))
		queue->max_preemptions = 1 + DRAW(2);
}

static class_line_t _draw_class_line(site_t *site)
{
	class_line_t line = { .job_class = COP_CLASS_IDLE + DRAW(3) };

	line.queue = ONE_IN(2) ? &site->queues[DRAW(site->queue_count)] : NULL;
	line.user = ONE_IN(3) ? site_users[DRAW(USERS)] : NULL;
	line.in_low = ONE_IN(3);
	line.interactive = !line.queue && !line.user && !line.in_low;
	return line;
}

static void _draw_teams(site_t *site)
{
	for (int i = 0; i < site->queue_count; i++)
		_draw_team_keys(site, &site->queues[i]);
	_draw_window(site);
	site->class_count = DRAW(MAX_CLASS_LINES + 1);
	for (int i = 0; i < site->class_count; i++)
		site->classes[i] = _draw_class_line(site);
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
	if (site->has_teams)
		_draw_teams(site);
	for (int i = 0; site->suspends && i < site->queue_count; i++)
		site->queues[i].suspends = !ONE_IN(4);
}

/* Leaves out what the queue inherits. */
static void _write_team_keys(FILE *out, const queue_t *queue)
{
	static const queue_t root = { .max_preemptions = UINT32_MAX };
	const queue_t *parent = queue->parent ? queue->parent : &root;

	if (queue->user_share != parent->user_share)
		fprintf(out, " UserShare=%s",
			cop_user_share_words[queue->user_share]);
	if (queue->preempt_within != parent->preempt_within)
		fprintf(out, " PreemptWithin=%s",
			queue->preempt_within ? "YES" : "NO");
	if (queue->max_preemptions == parent->max_preemptions)
		return;
	if (queue->max_preemptions == UINT32_MAX)
		fputs(" MaxPreemptions=UNLIMITED", out);
	else
		fprintf(out, " MaxPreemptions=%u", queue->max_preemptions);
}

static void _write_class_line(FILE *out, const class_line_t *line)
{
	fprintf(out, "Class=%s%s%s", cop_class_word(line->job_class),
		line->in_low ? " Partitions=low" : "",
		line->interactive ? " Interactive=YES" : "");
	if (line->queue)
		fprintf(out, " Queue=%s", line->queue->name);
	if (line->user)
		fprintf(out, " Users=%s", line->user);
	fputc('\n', out);
}

static void _write_teams(FILE *out, const site_t *site)
{
	fprintf(out, "WindowName=rush Hours=00:%02d-00:%02d\n", WINDOW_MINUTE,
		WINDOW_MINUTE + 1);
	for (int i = 0; i < site->queue_count; i++)
		if (site->queues[i].in_window != site->queues[i].capacity)
			fprintf(out, "Share=%s When=rush Capacity=%d%%\n",
				site->queues[i].name,
				site->queues[i].in_window);
	fprintf(out, "PoolName=main Partitions=main,low Charge=%s\n",
		site->by_node_share ? "NodeShare" : "Allocated");
	for (int i = 0; i < site->class_count; i++)
		_write_class_line(out, &site->classes[i]);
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
			"QueueName=%s Capacity=%d%% MaxCapacity=%d%% Priority=%d%s%s",
			queue->name, queue->capacity, queue->max,
			queue->priority,
			queue->protected ? " DisablePreemption=YES" : "",
			queue->owner ? own_nodes : "");
		_write_team_keys(out, queue);
		if (queue->suspends !=
		    (queue->parent && queue->parent->suspends))
			fprintf(out, " PreemptMode=%s",
				queue->suspends ? "SUSPEND" : "REQUEUE");
		fputc('\n', out);
	}
	if (site->has_teams)
		_write_teams(out, site);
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
		if (site->has_teams && (i == 1 || !ONE_IN(3)))
			node->partitions = "main,low";
	}
	sim->licenses = license_list(LICENSES);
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

static void _draw_comment(site_t *site, cop_sim_spec_t *spec)
{
	const comment_t *comment = &comments[DRAW(COP_COUNT(comments))];

	spec->tag = ONE_IN(2) ? comment : NULL;
	spec->comment = spec->tag ? comment->text : NULL;
}

static void _draw_team_options(site_t *site, cop_sim_spec_t *spec)
{
	static const char *const lists[] = { "low", "main,low", "low,main" };

	_draw_comment(site, spec);
	spec->partitions = ONE_IN(3) ? lists[DRAW(COP_COUNT(lists))] : NULL;
	spec->interactive = ONE_IN(6);
	spec->exclusive_user =
		site->number % 3 == 0 && !spec->exclusive && ONE_IN(6);
}

/* A job that asks for the class guaranteed may be refused for its size. */
static cop_sim_job_t *_submit(cop_sim_spec_t *spec)
{
	cop_sim_job_t *job = submit(spec);

	if (job)
		return job;
	assert_says(sim->refusal, "must fit its queue's guarantee");
	spec->tag = spec->comment = NULL;
	job = submit(spec);
	ck_assert_ptr_nonnull(job);
	return job;
}

extern void site_open(site_t *site, int number)
{
	char *conf;

	*site = (site_t){ .number = number,
			  .has_teams = number % 2,
			  .suspends = number < 0,
			  .random = number / 2 };
	site->by_node_share = site->has_teams && number % 5 == 0;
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
	open_cluster(conf, 4 + DRAW(MAX_NODES - 3), 4);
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
	cop_sim_job_t *job;

	if (site->has_teams)
		_draw_team_options(site, &spec);
	job = _submit(&spec);
	if (spec.tasks > 1 || !ONE_IN(15))
		return;
	spec.nodes = spec.cpus = 1;
	spec.spread = 0;
	spec.licenses = NULL;
	if (site->has_teams && ONE_IN(3))
		_draw_comment(site, &spec);
	if (site->has_teams && ONE_IN(3))
		spec.queue = _draw_leaf(site)->name;
	cop_sim_join(sim, job, _submit(&spec));
}

extern const queue_t *site_queue(const site_t *site, const cop_sim_job_t *job)
{
	const queue_t *queue = site->queues;

	while (strcmp(queue->name, job->queue) != 0)
		queue++;
	return queue;
}
