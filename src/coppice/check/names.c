/* names.c - warnings for what a policy names and the cluster lacks */
#include "src/coppice/check/query.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/text.h"

typedef struct {
	const cop_policy_t *policy;
	cop_ctld_t ctld;
	cop_map_t partitions;
	cop_map_t asked[COP_MATCH_KEYS]; /* each name is looked up once */
	cop_vec_t *warnings;
} name_check_t;

static bool _exists(const name_check_t *check, cop_key_t key, const char *name)
{
	if (key == COP_USER)
		return getpwnam(name);
	if (key == COP_GROUP)
		return getgrnam(name);
	return key != COP_PARTITION ||
	       cop_map_get_name(&check->partitions, name);
}

static void _check_name(name_check_t *check, cop_origin_t origin, cop_key_t key,
			const char *name)
{
	static const char *const kinds[] = { [COP_USER] = "user",
					     [COP_GROUP] = "group",
					     [COP_PARTITION] = "partition" };
	cop_guess_t guess = { .word = name };

	if (!name || cop_map_get_name(&check->asked[key], name))
		return;
	cop_map_set_name(&check->asked[key], name, name);
	if (_exists(check, key, name))
		return;
	if (key == COP_PARTITION)
		COP_EACH (cop_ctld_partition_t, partition,
			  &check->ctld.partitions)
			cop_guess_try(&guess, partition->name);
	cop_warn_unknown(check->warnings, origin, kinds[key], &guess);
}

static void _check_lists(name_check_t *check, cop_origin_t origin,
			 const cop_names_t *lists, int count)
{
	for (int key = 0; key < count; key++)
		COP_EACH (char, name, &lists[key].names)
			_check_name(check, origin, key, name);
}

static void _check_resources(name_check_t *check, cop_origin_t origin,
			     cop_mask_t named)
{
	COP_EACH_BIT (resource, named & ~(COP_BIT(COP_FIRST_NAMED) - 1)) {
		const char *name = check->policy->resources.names[resource];
		char *lower = cop_text_lower(cop_strdup(name));

		if (!cop_map_get_name(&check->ctld.resources, lower))
			cop_warn(check->warnings, origin,
				 "the cluster has no %s", name);
		cop_map_set_name(&check->ctld.resources, lower, name);
		free(lower);
	}
}

static void _check_capacities(name_check_t *check, cop_origin_t origin,
			      const cop_capacity_t *capacities)
{
	for (int key = 0; key < COP_CAPACITY_KEYS; key++)
		_check_resources(check, origin, capacities[key].amounts.named);
}

static void _check_nodes(name_check_t *check, cop_origin_t origin,
			 const char *hosts)
{
	char *unknown =
		hosts ? cop_ctld_unknown_nodes(&check->ctld, hosts) : NULL;

	if (unknown)
		cop_warn(check->warnings, origin, "unknown nodes %s", unknown);
	free(unknown);
}

static bool _is_declared_pool(const cop_policy_t *policy, const char *name)
{
	COP_EACH (cop_pool_conf_t, pool, &policy->pools)
		if (!strcmp(pool->name, name))
			return true;
	return false;
}

static void _check_queue(name_check_t *check, const cop_queue_conf_t *queue)
{
	cop_origin_t origin = queue->origin;

	_check_lists(check, origin, queue->allow, COP_ENTITIES);
	_check_lists(check, origin, queue->deny, COP_ENTITIES);
	_check_name(check, origin, COP_PARTITION, queue->default_partition);
	_check_capacities(check, origin, queue->capacities);
	_check_resources(check, origin,
			 queue->min_per_job.named | queue->max_per_job.named);
	_check_nodes(check, origin, queue->nodes);
	_check_nodes(check, origin, queue->own_nodes);
	COP_EACH (char, name, &queue->own_partitions)
		_check_name(check, origin, COP_PARTITION, name);
	COP_EACH (char, feature, &queue->node_groups) {
		if (!cop_map_get_name(&check->ctld.features, feature))
			cop_warn(check->warnings, origin,
				 "no node has the feature %s", feature);
		cop_map_set_name(&check->ctld.features, feature, feature);
	}
	COP_EACH (cop_match_t, match, &queue->matches)
		_check_lists(check, match->origin, match->keys, COP_MATCH_KEYS);
	COP_EACH (cop_share_conf_t, share, &queue->shares) {
		if (share->pool &&
		    !_is_declared_pool(check->policy, share->pool))
			_check_name(check, share->origin, COP_PARTITION,
				    share->pool);
		_check_capacities(check, share->origin, share->capacities);
	}
}

static void _check_pools(name_check_t *check)
{
	COP_EACH (cop_pool_conf_t, pool, &check->policy->pools) {
		if (!pool->partitions.count)
			_check_name(check, pool->origin, COP_PARTITION,
				    pool->name);
		COP_EACH (char, partition, &pool->partitions)
			_check_name(check, pool->origin, COP_PARTITION,
				    partition);
		_check_resources(check, pool->origin, pool->share_by);
	}
	cop_warn_about_overlaps(check->policy, &check->ctld, check->warnings);
}

static void _check_settings(name_check_t *check)
{
	const cop_ctld_t *ctld = &check->ctld;
	bool reclaims = check->policy->mode == COP_MODE_RECLAIM;
	const struct {
		bool present;
		const char *line;
	} needs[] = {
		{ strstr(ctld->plugin_dir, "slurm-coppice"),
		  "the slurm-coppice folder, first in PluginDir" },
		{ strstr(ctld->select_type, "cons_tres"),
		  "SelectType=select/cons_tres" },
		{ strstr(ctld->job_submit, "coppice"),
		  "JobSubmitPlugins=coppice" },
		{ strstr(ctld->burst_buffer, "coppice"),
		  "BurstBufferType=burst_buffer/coppice" },
		{ !reclaims || strstr(ctld->preempt_type, "coppice"),
		  "PreemptType=preempt/coppice, for Mode=Reclaim" },
		{ !reclaims || ctld->preempts,
		  "PreemptMode=REQUEUE, for Mode=Reclaim" },
	};

	for (size_t i = 0; i < COP_COUNT(needs); i++)
		if (!needs[i].present)
			cop_warn(
				check->warnings, (cop_origin_t){ 0 },
				"the slurm.conf that slurmctld has read lacks %s",
				needs[i].line);
	if (!reclaims && strstr(ctld->preempt_type, "coppice"))
		cop_warn(
			check->warnings, (cop_origin_t){ 0 },
			"nobody is preempted, since PreemptType is preempt/coppice and Mode is not Reclaim");
	if (reclaims)
		cop_warn_about_sharing(ctld, check->warnings);
}

extern int cop_query_names(const cop_policy_t *policy, cop_vec_t *warnings)
{
	name_check_t check = { .policy = policy, .warnings = warnings };

	if (cop_ctld_load(&check.ctld) < 0)
		return -1;
	cop_query_answered();
	COP_EACH (cop_ctld_partition_t, partition, &check.ctld.partitions)
		cop_map_set_name(&check.partitions, partition->name, partition);
	_check_settings(&check);
	_check_pools(&check);
	COP_EACH (cop_queue_conf_t, queue, &policy->queues)
		_check_queue(&check, queue);
	COP_EACH (cop_class_conf_t, line, &policy->classes)
		_check_lists(&check, line->match.origin, line->match.keys,
			     COP_MATCH_KEYS);
	COP_EACH (cop_limit_t, limit, &policy->limits) {
		_check_name(&check, limit->origin, limit->entity, limit->name);
		_check_name(&check, limit->origin, COP_PARTITION,
			    limit->partition);
		_check_resources(&check, limit->origin, limit->max.named);
	}
	return 0;
}
