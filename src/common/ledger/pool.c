/* pool.c - the pools that partitions make, and the size of each */
#include "src/common/ledger/pool.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/ledger/exclusive.h"
#include "src/common/util/memory.h"

/* A guarantee in one type of GPU is a guarantee of none in the others. */
static cop_mask_t _with_kin(const cop_ledger_t *ledger, cop_mask_t mask)
{
	COP_EACH_BIT (r, mask & ~ledger->gres)
		mask |= ledger->kin[r];
	return mask;
}

static cop_mask_t _amounts_named(const cop_capacity_t *capacities)
{
	cop_mask_t named = 0;

	for (int key = 0; key < COP_CAPACITY_KEYS; key++)
		named |= capacities[key].amounts.named;
	return named;
}

static cop_mask_t _declared(const cop_ledger_t *ledger, const cop_pool_t *pool)
{
	cop_mask_t named = pool->conf ? pool->conf->share_by : 0;

	COP_EACH (const cop_queue_conf_t, conf, &ledger->policy->queues) {
		named |= _amounts_named(conf->capacities);
		COP_EACH (const cop_share_conf_t, line, &conf->shares)
			if (cop_share_conf_covers(line, pool->name))
				named |= _amounts_named(line->capacities);
	}
	return _with_kin(ledger, named);
}

static cop_mask_t _by_node_share(const cop_ledger_t *ledger,
				 const cop_pool_t *pool)
{
	cop_mask_t on_nodes =
		COP_BIT(COP_CPU) | COP_BIT(COP_MEM) | ledger->gres;

	if (!pool->conf || pool->conf->charge != COP_CHARGE_NODE_SHARE)
		return 0;
	return pool->conf->share_by ? pool->declared & on_nodes : on_nodes;
}

static const char *_pool_name(const cop_policy_t *policy, const char *partition)
{
	COP_EACH (const cop_pool_conf_t, conf, &policy->pools)
		COP_EACH (const char, name, &conf->partitions)
			if (!strcmp(name, partition))
				return conf->name;
	return partition;
}

/* Lists each node's pools, and notes the pools in which a queue owns nodes. */
static void _rewire(cop_ledger_t *ledger)
{
	cop_node_t *nodes = ledger->cluster.nodes;

	for (uint32_t i = 0; i < ledger->cluster.node_count; i++)
		cop_vec_truncate(&nodes[i].pools, 0);
	COP_EACH (cop_pool_t, pool, &ledger->pools) {
		cop_nodes_t *members =
			cop_nodes_create(ledger->cluster.node_count);

		COP_EACH (const cop_partition_t, partition, &pool->partitions)
			cop_nodes_or(members, partition->nodes);
		COP_EACH (cop_queue_t, owner, &ledger->owners)
			cop_queue_share(owner, pool)->has_own_nodes = false;
		COP_EACH_NODE (i, members) {
			cop_vec_add(&nodes[i].pools, pool);
			if (nodes[i].owner)
				cop_queue_share(nodes[i].owner, pool)
					->has_own_nodes = true;
		}
		free(members);
	}
	ledger->cluster.rewired = false;
}

static void _add_node(const cop_node_t *node, cop_tres_t *total)
{
	cop_tres_add(total, node->capacity, 1);
	cop_tres_add(total, node->reserved, -1);
}

static void _add_nodes(cop_ledger_t *ledger, cop_tres_t *totals)
{
	COP_EACH (cop_queue_t, owner, &ledger->owners)
		*owner->own_total = (cop_tres_t){ 0 };
	ledger->capacity = ledger->license_total;
	for (uint32_t i = 0; i < ledger->cluster.node_count; i++) {
		const cop_node_t *node = &ledger->cluster.nodes[i];

		if (node->pools.count && (node->usable || node->job_count))
			cop_tres_add(&ledger->capacity, node->capacity, 1);
		if (!node->usable)
			continue;
		if (node->owner)
			_add_node(node, node->owner->own_total);
		else
			COP_EACH (const cop_pool_t, pool, &node->pools)
				_add_node(node, &totals[pool->index]);
	}
}

static void _measure_whole_pools(cop_ledger_t *ledger)
{
	COP_EACH (cop_pool_t, pool, &ledger->pools)
		pool->whole = ledger->license_total;
	for (uint32_t i = 0; i < ledger->cluster.node_count; i++) {
		const cop_node_t *node = &ledger->cluster.nodes[i];

		if (!node->owner)
			COP_EACH (cop_pool_t, pool, &node->pools)
				cop_tres_add(&pool->whole, node->capacity, 1);
	}
}

/* Takes a job out of each pool that does not count it in its shares. */
static void _subtract_job(const cop_ledger_t *ledger, const cop_job_t *job,
			  cop_tres_t *totals)
{
	const cop_pool_t *home =
		job->reserved ? NULL : job->parts->assoc->share->pool;
	const cop_alloc_t *alloc = job->alloc;

	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_t *node =
			&ledger->cluster.nodes[alloc->node_allocs[i].node];

		if (!node->usable || node->owner || node->reserved->has)
			continue;
		COP_EACH (const cop_pool_t, pool, &node->pools)
			if (pool != home)
				cop_tres_add(&totals[pool->index],
					     alloc->node_allocs[i].tres, -1);
	}
	COP_EACH_BIT (r, alloc->total->has & ledger->licenses)
		COP_EACH (const cop_pool_t, pool, &ledger->pools)
			if (pool != home)
				cop_tres_set(&totals[pool->index], r,
					     totals[pool->index].of[r] -
						     alloc->total->of[r]);
}

static bool _caps_cpus(const cop_pool_t *pool)
{
	COP_EACH (const cop_partition_t, partition, &pool->partitions)
		if (partition->max_cpus)
			return true;
	return false;
}

/* Adds, by node, the CPUs that _subtract_job() has taken out of the pool. */
static void _add_foreign_cpus(const cop_ledger_t *ledger,
			      const cop_pool_t *pool, double *cpus)
{
	COP_EACH (const cop_job_t, job, &ledger->running) {
		if (!job->reserved && job->parts->assoc->share->pool == pool)
			continue;
		for (uint32_t i = 0; i < job->alloc->count; i++) {
			const cop_node_alloc_t *node_alloc =
				&job->alloc->node_allocs[i];

			if (cpus[node_alloc->node] > 0 &&
			    !ledger->cluster.nodes[node_alloc->node]
				     .reserved->has)
				cpus[node_alloc->node] +=
					node_alloc->tres->of[COP_CPU];
		}
	}
}

/* Takes out of a pool the free CPUs that none of its partitions may use. */
static void _subtract_capped(const cop_ledger_t *ledger, const cop_pool_t *pool,
			     cop_tres_t *total)
{
	double *counted =
		cop_calloc(ledger->cluster.node_count, sizeof(*counted));
	double barred = 0;

	COP_EACH (const cop_partition_t, partition, &pool->partitions)
		COP_EACH_NODE (i, partition->nodes)
			counted[i] += partition->max_cpus ?
					      partition->max_cpus :
					      UINT32_MAX;
	_add_foreign_cpus(ledger, pool, counted);
	for (uint32_t i = 0; i < ledger->cluster.node_count; i++) {
		const cop_node_t *node = &ledger->cluster.nodes[i];
		double cpus = node->capacity->of[COP_CPU] -
			      node->reserved->of[COP_CPU];

		if (counted[i] > 0 && node->usable && !node->owner)
			barred += COP_MAX(cpus - counted[i], 0);
	}
	cop_tres_set(total, COP_CPU, total->of[COP_CPU] - barred);
	free(counted);
}

/* What lies idle on a closed node is lost to the node's other pools. */
static void _subtract_idle(const cop_ledger_t *ledger, uint32_t index,
			   cop_tres_t *totals)
{
	const cop_node_t *node = &ledger->cluster.nodes[index];
	const cop_job_t *job;
	cop_tres_t idle;

	if (!node->closers || node->pools.count < 2 || !node->usable ||
	    node->owner || node->reserved->has)
		return;
	job = cop_closed_idle(ledger, index, &idle);
	COP_EACH (const cop_pool_t, pool, &node->pools)
		if (pool != job->parts->assoc->share->pool &&
		    job->standing != COP_STANDING_IDLE)
			cop_tres_add(&totals[pool->index], &idle, -1);
}

static void _free_pool(void *item)
{
	cop_pool_t *pool = item;

	cop_vec_free(&pool->partitions, NULL);
	free(pool->name);
	free(pool);
}

extern cop_partition_t *cop_partition_get(cop_ledger_t *ledger,
					  const char *name)
{
	cop_partition_t *partition =
		cop_map_get_name(&ledger->cluster.partitions, name);

	if (partition)
		return partition;
	partition = cop_partition_add(&ledger->cluster, name);
	partition->pool =
		cop_pool_get(ledger, _pool_name(ledger->policy, name));
	cop_vec_add(&partition->pool->partitions, partition);
	return partition;
}

extern void cop_pools_free(cop_ledger_t *ledger)
{
	cop_vec_free(&ledger->pools, _free_pool);
}

extern cop_pool_t *cop_pool_get(cop_ledger_t *ledger, const char *name)
{
	cop_pool_t *pool;

	COP_EACH (cop_pool_t, known, &ledger->pools)
		if (!strcmp(known->name, name))
			return known;
	pool = cop_calloc(1, sizeof(*pool));
	pool->ledger = ledger;
	pool->name = cop_strdup(name);
	pool->index = ledger->pools.count;
	COP_EACH (const cop_pool_conf_t, conf, &ledger->policy->pools)
		if (!strcmp(conf->name, name))
			pool->conf = conf;
	pool->declared = _declared(ledger, pool);
	pool->by_node_share = _by_node_share(ledger, pool);
	cop_vec_add(&ledger->pools, pool);
	cop_queues_join_pool(ledger, pool);
	return pool;
}

extern void cop_pool_set_total(cop_ledger_t *ledger, cop_pool_t *pool,
			       const cop_tres_t *total)
{
	cop_mask_t usual = COP_BIT(COP_CPU) | COP_BIT(COP_MEM) | ledger->gres;

	if (cop_tres_equal(&pool->total, total))
		return;
	pool->total = *total;
	pool->stale = true;
	/* A resource stays shared out while all that has it is down. */
	if (pool->conf && pool->conf->share_by)
		pool->share_by = pool->conf->share_by;
	else
		pool->share_by |= total->has & usual;
	pool->resources |= pool->share_by | (pool->declared & total->has);
}

extern void cop_pools_measure(cop_ledger_t *ledger)
{
	cop_tres_t *totals = cop_calloc(ledger->pools.count, sizeof(*totals));

	cop_partitions_measure(&ledger->cluster, &ledger->license_total);
	if (ledger->cluster.rewired)
		_rewire(ledger);
	for (size_t i = 0; i < ledger->pools.count; i++)
		totals[i] = ledger->license_total;
	_add_nodes(ledger, totals);
	_measure_whole_pools(ledger);
	COP_EACH (const cop_job_t, job, &ledger->running)
		if (job->reserved || (ledger->pools.count > 1 &&
				      job->standing != COP_STANDING_IDLE))
			_subtract_job(ledger, job, totals);
	for (uint32_t i = 0; ledger->closers && i < ledger->cluster.node_count;
	     i++)
		_subtract_idle(ledger, i, totals);
	COP_EACH (cop_pool_t, pool, &ledger->pools) {
		if (_caps_cpus(pool))
			_subtract_capped(ledger, pool, &totals[pool->index]);
		cop_pool_set_total(ledger, pool, &totals[pool->index]);
	}
	free(totals);
	if (ledger->observer)
		ledger->observer->measured(ledger->observer_arg);
}
