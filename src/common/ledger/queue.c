/* queue.c - the tree of queues, and each queue's share of each pool */
#include "src/common/ledger/queue.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/ledger/pool.h"
#include "src/common/util/memory.h"
#include "src/common/util/text.h"

/* What a leaf's name keeps of a login or account; the rest becomes %XX. */
#define LEAF_ALPHABET COP_LETTERS COP_DIGITS "_-.@"

static void _add_share(cop_ledger_t *ledger, cop_queue_t *queue,
		       cop_pool_t *pool)
{
	cop_share_t *share = cop_calloc(1, sizeof(*share));

	share->queue = queue;
	share->pool = pool;
	if (queue->parent)
		share->parent = cop_queue_share(queue->parent, pool);
	share->of = cop_calloc(ledger->resources, sizeof(*share->of));
	cop_usage_init(&share->usage, ledger->resources);
	share->usage.counts_nodes = pool->declared & COP_BIT(COP_NODE);
	cop_usage_init(&share->assured, ledger->resources);
	share->assured.counts_nodes = share->usage.counts_nodes;
	cop_usage_init(&share->idle, ledger->resources);
	cop_vec_add(&queue->shares, share);
	pool->stale = true;
}

static void _free_share(void *item)
{
	cop_share_t *share = item;

	if (share->active)
		share->parent->active_leaves--;
	cop_usage_free(&share->usage);
	cop_usage_free(&share->assured);
	cop_usage_free(&share->idle);
	free(share->of);
	free(share);
}

/* Takes name. */
static cop_queue_t *_add_queue(cop_ledger_t *ledger, char *name,
			       const cop_queue_conf_t *conf,
			       cop_queue_t *parent)
{
	cop_queue_t *queue = cop_calloc(1, sizeof(*queue));

	queue->name = name;
	queue->conf = conf;
	queue->parent = parent;
	if (parent) {
		queue->depth = parent->depth + 1;
		queue->nodes_queue = parent->nodes_queue;
		queue->owner = parent->owner;
		queue->ruled = parent->ruled;
		queue->within = conf->preempt_within ? parent->within : NULL;
		cop_vec_add(&parent->children, queue);
	}
	cop_map_set_name(&ledger->queues, name, queue);
	COP_EACH (cop_pool_t, pool, &ledger->pools)
		_add_share(ledger, queue, pool);
	return queue;
}

static void _free_queue(cop_ledger_t *ledger, cop_queue_t *queue)
{
	COP_EACH (cop_queue_t, child, &queue->children)
		_free_queue(ledger, child);
	cop_map_set_name(&ledger->queues, queue->name, NULL);
	cop_vec_free(&queue->children, NULL);
	cop_vec_free(&queue->pullers, NULL);
	cop_vec_free(&queue->shares, _free_share);
	cop_usage_free(&queue->own_use);
	free(queue->own_total);
	free(queue->name);
	free(queue);
}

static void _bind_within(cop_queue_t *queue)
{
	int priority = queue->conf->priority;
	cop_queue_t *top = queue->within;

	if (!top) {
		top = queue->within = queue;
		top->lowest_priority = INT_MAX;
		top->highest_priority = INT_MIN;
	}
	if (cop_queue_conf_is_parent(queue->conf) || queue->conf->route.count)
		return;
	top->lowest_priority = COP_MIN(top->lowest_priority, priority);
	top->highest_priority = COP_MAX(top->highest_priority, priority);
}

static void _declare(cop_ledger_t *ledger, const cop_queue_conf_t *conf)
{
	cop_queue_t *parent = NULL, *queue;

	if (conf->parent)
		parent = ledger->declared.items[conf->parent->index];
	queue = _add_queue(ledger, cop_strdup(conf->name), conf, parent);
	cop_vec_add(&ledger->declared, queue);
	if (conf->when || conf->state == COP_STATE_DOWN ||
	    conf->state == COP_STATE_INACTIVE)
		queue->ruled = true;
	if (conf->preempt_within)
		_bind_within(queue);
	if (conf->nodes)
		queue->nodes_queue = queue;
	if (conf->own_nodes || conf->own_partitions.count) {
		queue->owner = queue;
		queue->licenses = ledger->licenses;
		queue->own_total = cop_calloc(1, sizeof(*queue->own_total));
		cop_usage_init(&queue->own_use, ledger->resources);
		cop_vec_add(&ledger->owners, queue);
	}
}

static bool _makes_leaves(const cop_queue_t *queue)
{
	return !queue->automatic && queue->conf->auto_create != COP_EVERYONE;
}

/* Takes name. */
static cop_queue_t *_find_or_add_leaf(cop_ledger_t *ledger, cop_queue_t *parent,
				      char *name)
{
	cop_queue_t *leaf = cop_queue_find(ledger, name);

	if (leaf) {
		free(name);
		return leaf;
	}
	leaf = _add_queue(ledger, name, parent->conf, parent);
	leaf->automatic = true;
	return leaf;
}

static void _join_pool(cop_ledger_t *ledger, cop_queue_t *queue,
		       cop_pool_t *pool)
{
	_add_share(ledger, queue, pool);
	COP_EACH (cop_queue_t, child, &queue->children)
		_join_pool(ledger, child, pool);
}

/* The parent takes over the leaf's history, so that totals never go down. */
static void _forget_leaf(cop_ledger_t *ledger, cop_queue_t *leaf)
{
	COP_EACH (cop_share_t, share, &leaf->shares) {
		cop_reclaim_counts_add(&share->parent->history,
				       &share->history);
		if (ledger->observer)
			ledger->observer->forgetting(ledger->observer_arg,
						     share);
	}
	_free_queue(ledger, leaf);
}

static void _forget_idle_leaves(cop_ledger_t *ledger, cop_queue_t *parent)
{
	cop_vec_t *leaves = &parent->children;
	size_t kept = 0;

	for (size_t i = 0; i < leaves->count; i++) {
		cop_queue_t *leaf = leaves->items[i];

		if (leaf->assocs)
			leaves->items[kept++] = leaf;
		else
			_forget_leaf(ledger, leaf);
	}
	cop_vec_truncate(leaves, kept);
}

extern void cop_reclaim_counts_add(cop_reclaim_counts_t *sum,
				   const cop_reclaim_counts_t *counts)
{
	sum->preempted += counts->preempted;
	sum->reported += counts->reported;
	sum->work_lost += counts->work_lost;
	sum->cpu_lost += counts->cpu_lost;
	sum->gpu_lost += counts->gpu_lost;
	for (int i = 0; i < COP_COUNTED_GROUNDS; i++)
		sum->ended[i] += counts->ended[i];
	sum->served += counts->served;
	sum->abandoned += counts->abandoned;
	sum->waited += counts->waited;
}

extern cop_queue_t *cop_queue_find(const cop_ledger_t *ledger, const char *name)
{
	return cop_map_get_name(&ledger->queues, name);
}

extern cop_queue_t *cop_queue_leaf_for(cop_ledger_t *ledger,
				       cop_queue_t *parent, const char *entity)
{
	char *name =
		cop_calloc(strlen(parent->name) + 3 * strlen(entity) + 2, 1);
	char *end = name + sprintf(name, "%s.", parent->name);

	for (; *entity; entity++) {
		if (strchr(LEAF_ALPHABET, *entity))
			*end++ = *entity;
		else
			end += sprintf(end, "%%%02X", (unsigned char) *entity);
	}
	return _find_or_add_leaf(ledger, parent, name);
}

extern cop_queue_t *cop_queue_restore(cop_ledger_t *ledger, const char *name)
{
	cop_queue_t *queue = cop_queue_find(ledger, name);

	if (queue)
		return cop_queue_holds_jobs(queue) ? queue : NULL;
	if (!cop_text_is_of(name, LEAF_ALPHABET "%"))
		return NULL;
	for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
		queue = cop_map_get(&ledger->queues, name, dot - name);
		if (queue && _makes_leaves(queue) && dot[1])
			return _find_or_add_leaf(ledger, queue,
						 cop_strdup(name));
	}
	return NULL;
}

extern bool cop_queue_holds_jobs(const cop_queue_t *queue)
{
	return queue->parent && !queue->children.count &&
	       !queue->conf->route.count && !_makes_leaves(queue);
}

extern bool cop_queue_within(const cop_queue_t *queue, const cop_queue_t *top)
{
	while (top && queue->depth > top->depth)
		queue = queue->parent;
	return queue == top;
}

extern bool cop_queue_is_express(const cop_ledger_t *ledger,
				 const cop_queue_t *queue)
{
	return queue->parent &&
	       queue->conf->priority >= ledger->policy->express_priority;
}

extern bool cop_queue_may_be_guest(const cop_ledger_t *ledger,
				   const cop_queue_t *queue)
{
	return queue->parent && !queue->conf->disable_preemption &&
	       !cop_queue_is_express(ledger, queue);
}

extern cop_share_t *cop_queue_share(const cop_queue_t *queue,
				    const cop_pool_t *pool)
{
	return queue->shares.items[pool->index];
}

extern const cop_capacity_t *cop_share_capacity(const cop_share_t *share,
						cop_capacity_key_t key,
						bool *from_share_line)
{
	const cop_queue_conf_t *conf = share->queue->conf;

	if (share->queue->automatic)
		key = key == COP_CAPACITY ? COP_LEAF_CAPACITY :
					    COP_LEAF_MAX_CAPACITY;
	return cop_queue_conf_capacity(conf, share->pool->name,
				       share->pool->open_windows, key,
				       from_share_line);
}

extern void cop_queues_declare(cop_ledger_t *ledger)
{
	size_t homes = 0;

	COP_EACH (const cop_queue_conf_t, conf, &ledger->policy->queues)
		_declare(ledger, conf);
	ledger->root = ledger->declared.items[0];
	COP_EACH (cop_queue_t, queue, &ledger->declared) {
		const cop_queue_conf_t *peer = queue->conf->pull_from;

		homes += _makes_leaves(queue) ? 2 : cop_queue_holds_jobs(queue);
		if (peer) {
			cop_queue_t *from = ledger->declared.items[peer->index];

			cop_vec_add(&from->pullers, queue);
		}
	}
	ledger->one_queue = homes <= 1;
}

extern void cop_queues_join_pool(cop_ledger_t *ledger, cop_pool_t *pool)
{
	_join_pool(ledger, ledger->root, pool);
}

extern void cop_queues_tidy(cop_ledger_t *ledger)
{
	COP_EACH (cop_queue_t, queue, &ledger->declared)
		if (_makes_leaves(queue))
			_forget_idle_leaves(ledger, queue);
}

extern void cop_queues_free(cop_ledger_t *ledger)
{
	_free_queue(ledger, ledger->root);
	cop_map_free(&ledger->queues, NULL);
	cop_vec_free(&ledger->declared, NULL);
	cop_vec_free(&ledger->owners, NULL);
}
