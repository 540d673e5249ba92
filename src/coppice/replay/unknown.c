/* unknown.c - notes on what a policy names and slurm.conf lacks */
#include "src/coppice/replay/unknown.h"

#include <stdlib.h>

#include "src/common/policy/hosts.h"
#include "src/common/util/memory.h"

#define MAX_NOTES 10

typedef struct {
	const cop_site_t *site;
	json_object *notes;
	cop_map_t partitions; /* the site's, and those that have had a note */
	cop_map_t pools;
	int count;
} finder_t;

/* Takes message. */
static void _note(finder_t *finder, cop_origin_t origin, char *message)
{
	if (finder->count++ < MAX_NOTES)
		cop_json_take(finder->notes, NULL,
			      cop_origin_message(origin, message));
	free(message);
}

static void _check_partition(finder_t *finder, cop_origin_t origin,
			     const char *name)
{
	if (!name || cop_map_get_name(&finder->partitions, name))
		return;
	cop_map_set_name(&finder->partitions, name, name);
	_note(finder, origin,
	      cop_format("the cluster has no partition %s.", name));
}

static void _check_nodes(finder_t *finder, cop_origin_t origin,
			 const char *term)
{
	const cop_site_t *site = finder->site;

	for (size_t length; term && *term && finder->count < MAX_NOTES;
	     term += length + (term[length] == ',')) {
		size_t left = cop_hosts_term_count(term);

		length = cop_hosts_term_length(term);
		for (uint32_t i = 0; i < site->node_count && left; i++)
			left -= cop_hosts_term_has(term, site->nodes[i].name);
		if (left)
			_note(finder, origin,
			      cop_format(
				      "the cluster lacks %zu of the nodes %.*s.",
				      left, (int) length, term));
	}
}

static void _check_queue(finder_t *finder, const cop_queue_conf_t *queue)
{
	_check_partition(finder, queue->origin, queue->default_partition);
	_check_nodes(finder, queue->origin, queue->nodes);
	_check_nodes(finder, queue->origin, queue->own_nodes);
	COP_EACH (const char, name, &queue->own_partitions)
		_check_partition(finder, queue->origin, name);
	COP_EACH (const cop_match_t, match, &queue->matches)
		COP_EACH (const char, name, &match->keys[COP_PARTITION].names)
			_check_partition(finder, match->origin, name);
	COP_EACH (const cop_share_conf_t, share, &queue->shares)
		if (share->pool &&
		    !cop_map_get_name(&finder->pools, share->pool))
			_check_partition(finder, share->origin, share->pool);
}

extern void cop_replay_note_unknown(const cop_site_t *site,
				    const cop_policy_t *policy,
				    json_object *notes)
{
	finder_t finder = { .site = site, .notes = notes };

	for (size_t i = 0; i < site->partition_count; i++)
		cop_map_set_name(&finder.partitions, site->partitions[i].name,
				 &site->partitions[i]);
	COP_EACH (const cop_pool_conf_t, pool, &policy->pools) {
		cop_map_set_name(&finder.pools, pool->name, pool);
		if (!pool->partitions.count)
			_check_partition(&finder, pool->origin, pool->name);
		COP_EACH (const char, name, &pool->partitions)
			_check_partition(&finder, pool->origin, name);
	}
	COP_EACH (const cop_queue_conf_t, queue, &policy->queues)
		_check_queue(&finder, queue);
	COP_EACH (const cop_class_conf_t, line, &policy->classes)
		COP_EACH (const char, name,
			  &line->match.keys[COP_PARTITION].names)
			_check_partition(&finder, line->match.origin, name);
	COP_EACH (const cop_limit_t, limit, &policy->limits)
		_check_partition(&finder, limit->origin, limit->partition);
	cop_map_free(&finder.partitions, NULL);
	cop_map_free(&finder.pools, NULL);
}
