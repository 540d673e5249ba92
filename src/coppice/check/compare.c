/* compare.c - warnings for what a policy names and the cluster lacks */
#include "src/coppice/check/inquiry.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/text.h"

typedef struct {
	const cop_policy_t *policy;
	cop_site_t site;
	cop_map_t partitions;
	cop_map_t asked[COP_MATCH_KEYS]; /* each name is looked up once */
	cop_vec_t warnings;
} comparison_t;

static bool _exists(const comparison_t *with, cop_key_t key, const char *name)
{
	if (key == COP_USER)
		return getpwnam(name);
	if (key == COP_GROUP)
		return getgrnam(name);
	return key != COP_PARTITION ||
	       cop_map_get_name(&with->partitions, name);
}

static void _check_name(comparison_t *with, cop_origin_t origin, cop_key_t key,
			const char *name)
{
	static const char *const kinds[] = { [COP_USER] = "user",
					     [COP_GROUP] = "group",
					     [COP_PARTITION] = "partition" };
	cop_guess_t guess = { .word = name };

	if (!name || cop_map_get_name(&with->asked[key], name))
		return;
	cop_map_set_name(&with->asked[key], name, name);
	if (_exists(with, key, name))
		return;
	if (key == COP_PARTITION)
		COP_EACH (cop_site_partition_t, partition,
			  &with->site.partitions)
			cop_guess_try(&guess, partition->name);
	cop_advice_unknown(&with->warnings, origin, kinds[key], &guess);
}

static void _check_lists(comparison_t *with, cop_origin_t origin,
			 const cop_names_t *lists, int count)
{
	for (int key = 0; key < count; key++)
		COP_EACH (char, name, &lists[key].names)
			_check_name(with, origin, key, name);
}

static void _check_resources(comparison_t *with, cop_origin_t origin,
			     cop_mask_t named)
{
	COP_EACH_BIT (resource, named & ~(COP_BIT(COP_FIRST_NAMED) - 1)) {
		const char *name = with->policy->resources.names[resource];
		char *lower = cop_text_lower(cop_strdup(name));

		if (!cop_map_get_name(&with->site.resources, lower))
			cop_advice_add(&with->warnings, origin,
				       "the cluster has no %s", name);
		cop_map_set_name(&with->site.resources, lower, name);
		free(lower);
	}
}

static void _check_capacities(comparison_t *with, cop_origin_t origin,
			      const cop_capacity_t *capacities)
{
	for (int key = 0; key < COP_CAPACITY_KEYS; key++)
		_check_resources(with, origin, capacities[key].amounts.named);
}

static void _check_nodes(comparison_t *with, cop_origin_t origin,
			 const char *hosts)
{
	char *unknown =
		hosts ? cop_site_unknown_nodes(&with->site, hosts) : NULL;

	if (unknown)
		cop_advice_add(&with->warnings, origin, "unknown nodes %s",
			       unknown);
	free(unknown);
}

static void _check_features(comparison_t *with, const cop_queue_conf_t *queue)
{
	COP_EACH (char, feature, &queue->node_groups) {
		if (!cop_map_get_name(&with->site.features, feature))
			cop_advice_add(&with->warnings, queue->origin,
				       "no node has the feature %s", feature);
		cop_map_set_name(&with->site.features, feature, feature);
	}
}

static bool _is_declared_pool(const cop_policy_t *policy, const char *name)
{
	COP_EACH (cop_pool_conf_t, pool, &policy->pools)
		if (!strcmp(pool->name, name))
			return true;
	return false;
}

static void _check_queue(comparison_t *with, const cop_queue_conf_t *queue)
{
	cop_origin_t origin = queue->origin;

	_check_lists(with, origin, queue->allow, COP_ENTITIES);
	_check_lists(with, origin, queue->deny, COP_ENTITIES);
	_check_name(with, origin, COP_PARTITION, queue->default_partition);
	_check_capacities(with, origin, queue->capacities);
	_check_resources(with, origin,
			 queue->min_per_job.named | queue->max_per_job.named);
	_check_nodes(with, origin, queue->nodes);
	_check_nodes(with, origin, queue->own_nodes);
	_check_features(with, queue);
	COP_EACH (cop_match_t, match, &queue->matches)
		_check_lists(with, match->origin, match->keys, COP_MATCH_KEYS);
	COP_EACH (cop_share_conf_t, share, &queue->shares) {
		if (!_is_declared_pool(with->policy, share->pool))
			_check_name(with, share->origin, COP_PARTITION,
				    share->pool);
		_check_capacities(with, share->origin, share->capacities);
	}
}

static void _check_limit(comparison_t *with, const cop_limit_t *limit)
{
	_check_name(with, limit->origin, limit->entity, limit->name);
	_check_name(with, limit->origin, COP_PARTITION, limit->partition);
	_check_resources(with, limit->origin, limit->max.named);
}

static void _check_pools(comparison_t *with)
{
	COP_EACH (cop_pool_conf_t, pool, &with->policy->pools) {
		if (!pool->partitions.count)
			_check_name(with, pool->origin, COP_PARTITION,
				    pool->name);
		COP_EACH (char, partition, &pool->partitions)
			_check_name(with, pool->origin, COP_PARTITION,
				    partition);
		_check_resources(with, pool->origin, pool->share_by);
	}
	cop_advice_on_overlaps(with->policy, &with->site, &with->warnings);
}

static void _check_settings(comparison_t *with)
{
	const cop_site_t *site = &with->site;
	bool reclaims = with->policy->mode == COP_MODE_RECLAIM;
	const struct {
		bool there;
		const char *line;
	} needs[] = {
		{ strstr(site->plugin_dir, "slurm-coppice"),
		  "the slurm-coppice folder, first in PluginDir" },
		{ strstr(site->select_type, "cons_tres"),
		  "SelectType=select/cons_tres" },
		{ strstr(site->job_submit, "coppice"),
		  "JobSubmitPlugins=coppice" },
		{ strstr(site->burst_buffer, "coppice"),
		  "BurstBufferType=burst_buffer/coppice" },
		{ !reclaims || strstr(site->preempt_type, "coppice"),
		  "PreemptType=preempt/coppice, for Mode=Reclaim" },
		{ !reclaims || site->preempts,
		  "PreemptMode=REQUEUE, for Mode=Reclaim" },
	};

	for (size_t i = 0; i < COP_COUNT(needs); i++)
		if (!needs[i].there)
			cop_advice_add(
				&with->warnings, (cop_origin_t){ 0 },
				"the slurm.conf that slurmctld has read lacks %s",
				needs[i].line);
}

static void _compare(comparison_t *with)
{
	COP_EACH (cop_site_partition_t, partition, &with->site.partitions)
		cop_map_set_name(&with->partitions, partition->name, partition);
	_check_settings(with);
	_check_pools(with);
	COP_EACH (cop_queue_conf_t, queue, &with->policy->queues)
		_check_queue(with, queue);
	COP_EACH (cop_limit_t, limit, &with->policy->limits)
		_check_limit(with, limit);
}

extern int cop_inquire_site(const cop_policy_t *policy, cop_vec_t *warnings)
{
	comparison_t with = { .policy = policy, .warnings = *warnings };

	if (cop_site_load(&with.site) < 0)
		return -1;
	cop_inquiry_answered();
	_compare(&with);
	*warnings = with.warnings;
	return 0;
}
