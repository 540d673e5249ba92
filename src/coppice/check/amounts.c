/*
 * amounts.c - Capacity amounts that the cluster cannot cover
 *
 * The pools are divided as slurmctld would divide them with every node up, in
 * each way that the windows of Share lines are yet to stand.
 */
#include "src/coppice/check/query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "slurm/slurm.h"

#include "src/common/conf/format.h"
#include "src/common/share/share.h"
#include "src/common/util/text.h"
#include "src/coppice/check/owners.h"

/* Frees name. Skips a resource that the policy does not name. */
static void _add(const cop_ledger_t *ledger, cop_tres_t *tres, char *name,
		 double count)
{
	int r = cop_resources_find(&ledger->policy->resources, name);

	if (r >= 0)
		cop_tres_set(tres, r, tres->of[r] + count);
	free(name);
}

/* RET the value of a GRES count, such as 4 or 2K */
static double _gres_count(const char *text)
{
	static const char suffixes[] = "KMGTP";
	char *end;
	double count = strtod(text, &end);
	const char *suffix = *end ? strchr(suffixes, *end) : NULL;

	return suffix ? ldexp(count, 10 * (int) (suffix - suffixes + 1)) :
			count;
}

/* One of a node's GRES reads NAME[:TYPE][:no_consume][:COUNT]. */
static void _add_gres(const cop_ledger_t *ledger, cop_tres_t *tres, char *rest)
{
	const char *name = strsep(&rest, ":"), *type = NULL;
	double count = 1;

	while (rest) {
		const char *field = strsep(&rest, ":");

		if (!strcmp(field, "no_consume"))
			return;
		if (!rest && cop_text_is_of(field, COP_DIGITS "KMGTP"))
			count = _gres_count(field);
		else
			type = field;
	}
	_add(ledger, tres, cop_format("gres/%s", name), count);
	if (type)
		_add(ledger, tres, cop_format("gres/%s:%s", name, type), count);
}

/* In gpu:4(S:0,2),nic:1 the comma in parentheses does not end an item. */
static void _add_gres_list(const cop_ledger_t *ledger, cop_tres_t *tres,
			   char *list)
{
	while (list && *list) {
		bool has_sockets = list[strcspn(list, ",(")] == '(';

		_add_gres(ledger, tres, strsep(&list, ",("));
		if (has_sockets) {
			strsep(&list, ")");
			strsep(&list, ",");
		}
	}
}

/* slurm_load_node() gives an entry with no name for an unused index. */
static void _set_node(cop_ledger_t *ledger, uint32_t index,
		      const node_info_t *node)
{
	cop_node_desc_t desc = { .cpu_unit = 1 };

	desc.usable = node->name &&
		      (node->node_state & NODE_STATE_BASE) != NODE_STATE_FUTURE;
	cop_tres_set(&desc.capacity, COP_NODE, 1);
	cop_tres_set(&desc.capacity, COP_CPU, node->cpus_efctv);
	cop_tres_set(&desc.capacity, COP_MEM,
		     (double) node->real_memory -
			     (double) node->mem_spec_limit);
	_add_gres_list(ledger, &desc.capacity, node->gres);
	cop_node_set(&ledger->cluster, index, &desc);
}

/* A node that two queues name goes to the later one. */
static void _set_owners(cop_ledger_t *ledger, const node_info_msg_t *all)
{
	COP_EACH (cop_queue_t, owner, &ledger->owners) {
		cop_nodes_t *own =
			cop_owners_find_nodes(owner->conf, ledger, all);

		COP_EACH_NODE (i, own)
			cop_node_set_owner(&ledger->cluster, i, owner);
		free(own);
	}
}

/* A node may have been added between the two answers of slurmctld. */
static void _set_partition(cop_ledger_t *ledger,
			   const partition_info_t *partition)
{
	cop_nodes_t *nodes = cop_nodes_create(ledger->cluster.node_count);

	for (const int *range = partition->node_inx; range && *range >= 0;
	     range += 2)
		for (int i = range[0];
		     i <= range[1] && i < (int) ledger->cluster.node_count; i++)
			cop_nodes_add(nodes, i);
	cop_partition_set_nodes(&ledger->cluster,
				cop_partition_get(ledger, partition->name),
				nodes);
}

static int _load(cop_ledger_t *ledger, cop_vec_t *warnings)
{
	node_info_msg_t *nodes;
	partition_info_msg_t *partitions;
	license_info_msg_t *licenses;

	slurm_init(NULL);
	if (slurm_load_node(0, &nodes, SHOW_ALL | SHOW_FUTURE) ||
	    slurm_load_partitions(0, &partitions, SHOW_ALL) ||
	    slurm_load_licenses(0, &licenses, SHOW_ALL))
		return -1;
	cop_query_answered();
	for (uint32_t i = 0; i < nodes->record_count; i++)
		_set_node(ledger, i, &nodes->node_array[i]);
	for (uint32_t i = 0; i < partitions->record_count; i++)
		if (partitions->partition_array[i].name)
			_set_partition(ledger, &partitions->partition_array[i]);
	_set_owners(ledger, nodes);
	cop_warn_about_owners(ledger, nodes, warnings);
	for (uint32_t i = 0; i < licenses->num_lic; i++)
		_add(ledger, &ledger->license_total,
		     cop_format("license/%s", licenses->lic_array[i].name),
		     licenses->lic_array[i].total);
	return 0;
}

/* RET a new string, "a 48 + b 32", of the children's amounts */
static char *_terms(const cop_ledger_t *ledger, const cop_share_t *parent,
		    int resource)
{
	const char *separator = "";
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		abort();
	COP_EACH (const cop_queue_t, child, &parent->queue->children) {
		double amount = cop_share_written_amount(
			ledger, cop_queue_share(child, parent->pool), resource);

		if (amount <= 0)
			continue;
		fprintf(out, "%s%s %s", separator, child->name,
			cop_format_amount(resource, amount).text);
		separator = " + ";
	}
	fclose(out);
	return text;
}

/* RET the line with When that sets the queue's Capacity now, or NULL */
static const cop_share_conf_t *_timed_line(const cop_queue_t *queue,
					   const cop_pool_t *pool)
{
	const cop_share_conf_t *line = cop_queue_conf_share(
		queue->conf, pool->name, pool->open_windows, COP_CAPACITY);

	return line && line->when ? line : NULL;
}

/* RET such a line among the queue's children, or else above them, or NULL */
static const cop_share_conf_t *_timed_cause(const cop_share_t *parent)
{
	const cop_share_conf_t *line = NULL;

	for (; parent && !line; parent = parent->parent)
		COP_EACH (const cop_queue_t, child, &parent->queue->children)
			if (!line)
				line = _timed_line(child, parent->pool);
	return line;
}

/* RET whether there was cause for a warning */
static bool _check_sum(const cop_ledger_t *ledger, const cop_share_t *parent,
		       int resource, cop_vec_t *warnings)
{
	double available = parent->of[resource].guaranteed, sum = 0;
	cop_origin_t origin = { 0 };
	const cop_share_conf_t *timed;
	char *terms, *whole, *when;

	COP_EACH (const cop_queue_t, child, &parent->queue->children) {
		sum += cop_share_written_amount(
			ledger, cop_queue_share(child, parent->pool), resource);
		if (!origin.file && cop_above(sum, available))
			origin = child->conf->origin;
	}
	if (!origin.file)
		return false;
	timed = _timed_cause(parent);
	when = timed ? cop_format(" under When=%s%s",
				  timed->when_outside ? "!" : "",
				  timed->when->name) :
		       cop_strdup("");
	terms = _terms(ledger, parent, resource);
	whole = parent->parent ? cop_format("queue %s is guaranteed",
					    parent->queue->name) :
				 cop_strdup("the pool shares out");
	cop_warn(
		warnings, timed ? timed->origin : origin,
		"in pool %s%s, the Capacity amounts of %s add up to %s (%s), but %s only %s, so they are cut",
		parent->pool->name, when,
		ledger->policy->resources.names[resource],
		cop_format_amount(resource, sum).text, terms, whole,
		cop_format_amount(resource, available).text);
	free(terms);
	free(whole);
	free(when);
	return true;
}

/* IN warned - the cop_tres_share_t that an earlier phase has warned of */
static void _check_pool(const cop_ledger_t *ledger, const cop_pool_t *pool,
			cop_ptrmap_t *warned, cop_vec_t *warnings)
{
	/* A pool with no nodes still has the cluster's licences. */
	if (pool->total.of[COP_NODE] <= 0)
		return;
	COP_EACH (const cop_queue_t, queue, &ledger->declared) {
		const cop_share_t *share = cop_queue_share(queue, pool);

		COP_EACH_BIT (r, pool->resources)
			if (!cop_ptrmap_find(warned, &share->of[r]) &&
			    _check_sum(ledger, share, r, warnings))
				cop_ptrmap_add(warned, &share->of[r], 0);
	}
}

static bool _has_amounts(const cop_policy_t *policy)
{
	COP_EACH (const cop_queue_conf_t, queue, &policy->queues) {
		if (queue->capacities[COP_CAPACITY].amounts.named)
			return true;
		COP_EACH (const cop_share_conf_t, share, &queue->shares)
			if (share->capacities[COP_CAPACITY].amounts.named)
				return true;
	}
	return false;
}

extern int cop_query_amounts(const cop_policy_t *policy, cop_vec_t *warnings)
{
	cop_ledger_t *ledger = cop_ledger_create(policy, time(NULL));
	cop_ptrmap_t warned = { 0 };

	if (!_has_amounts(policy) && !ledger->owners.count)
		return 0;
	if (_load(ledger, warnings) < 0)
		return -1;
	cop_pools_measure(ledger);
	COP_EACH (const cop_phase_t, phase, &policy->phases) {
		if (phase->until <= ledger->now)
			continue;
		ledger->open_windows = phase->open;
		cop_shares_divide(ledger);
		COP_EACH (const cop_pool_t, pool, &ledger->pools)
			_check_pool(ledger, pool, &warned, warnings);
	}
	cop_ptrmap_free(&warned);
	return 0;
}
