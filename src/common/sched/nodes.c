/* nodes.c - the nodes that a job may use, and those that it tries first */
#include "src/common/sched/nodes.h"

#include <stdlib.h>

#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* One of a queue's NodeGroups, with what the groups are sorted by */
typedef struct {
	cop_nodes_t *nodes;
	double cpus;
} node_group_t;

static cop_nodes_t *_no_nodes(const cop_sched_t *sched)
{
	return cop_nodes_create(sched->ledger->cluster.node_count);
}

/* RET the nodes of a queue's list, which it also adds to all */
static cop_nodes_t *_find(cop_sched_t *sched, const cop_queue_conf_t *conf,
			  const char *list, cop_nodes_t **all)
{
	cop_nodes_t *nodes = sched->backend->find_nodes(
		sched, list, list == conf->nodes ? "Nodes" : "OwnNodes",
		conf->name);

	if (!*all)
		*all = _no_nodes(sched);
	cop_nodes_or(*all, nodes);
	return nodes;
}

/* RET the nodes of a queue's OwnNodes, and those that its OwnPartition has */
static cop_nodes_t *_find_own(cop_sched_t *sched, const cop_queue_conf_t *conf)
{
	cop_nodes_t **all = &sched->rules.any_own_nodes;
	cop_nodes_t *nodes = conf->own_nodes ?
				     _find(sched, conf, conf->own_nodes, all) :
				     _no_nodes(sched);

	COP_EACH (const char, name, &conf->own_partitions) {
		const cop_partition_t *partition = cop_map_get_name(
			&sched->ledger->cluster.partitions, name);

		if (partition)
			cop_nodes_or(nodes, partition->nodes);
	}
	if (!*all)
		*all = _no_nodes(sched);
	cop_nodes_or(*all, nodes);
	return nodes;
}

/* RET the OwnNodes of the queue or of an ancestor, or NULL */
static const cop_nodes_t *_own_nodes(const cop_sched_t *sched,
				     const cop_queue_t *queue)
{
	return queue->owner ?
		       sched->rules.own_nodes[queue->owner->conf->index] :
		       NULL;
}

/* Removes the nodes that other queues own. */
static void _remove_foreign(const cop_sched_t *sched, const cop_queue_t *queue,
			    cop_nodes_t *nodes)
{
	cop_nodes_t *foreign = cop_nodes_copy(sched->rules.any_own_nodes);

	if (queue->owner)
		cop_nodes_and_not(foreign, _own_nodes(sched, queue));
	cop_nodes_and_not(nodes, foreign);
	free(foreign);
}

/* RET the types of a GRES of which the queue can never be guaranteed any */
static cop_mask_t _unguaranteed(const cop_share_t *share, cop_mask_t types)
{
	cop_mask_t none = 0;

	COP_EACH_BIT (r, types & share->named)
		if (cop_share_top_guarantee(share, r) <= 0)
			none |= COP_BIT(r);
	return none;
}

/* A job that asks for any GPU can be guaranteed only on its queue's types. */
static void _remove_other_types(const cop_sched_t *sched,
				const cop_job_part_t *job_part,
				cop_nodes_t *nodes)
{
	const cop_ledger_t *ledger = sched->ledger;

	COP_EACH_BIT (gres, job_part->tres->has & ledger->gres) {
		cop_mask_t types = ledger->kin[gres] & ~COP_BIT(gres);
		cop_mask_t none = _unguaranteed(job_part->assoc->share, types);

		if (!none)
			continue;
		COP_EACH_NODE (i, nodes) {
			const cop_node_t *node = &ledger->cluster.nodes[i];
			cop_mask_t its = node->capacity->has & types;

			if (!node->owner && its && !(its & ~none))
				cop_nodes_remove(nodes, i);
		}
	}
}

static cop_nodes_t *_claimed_nodes(const cop_sched_t *sched,
				   const cop_job_t *job)
{
	cop_nodes_t *nodes = _no_nodes(sched);

	COP_EACH_CLAIM (claim, job)
		cop_alloc_add_nodes(claim->alloc, nodes);
	return nodes;
}

static int _compare_groups(const void *a, const void *b)
{
	const node_group_t *x = *(node_group_t *const *) a;
	const node_group_t *y = *(node_group_t *const *) b;
	uint32_t x_first = cop_nodes_next(x->nodes, 0);
	uint32_t y_first = cop_nodes_next(y->nodes, 0);

	if (x->cpus != y->cpus)
		return x->cpus < y->cpus ? -1 : 1;
	return (x_first > y_first) - (x_first < y_first);
}

static bool _could_hold(cop_sched_t *sched, const cop_selection_t *selection,
			const cop_nodes_t *group)
{
	cop_selection_t test = *selection;
	bool fits;

	if (!cop_nodes_include(group, selection->required))
		return false;
	test.nodes = cop_nodes_copy(group);
	test.mode = COP_SELECT_EVER;
	test.unfiltered = true;
	test.with_victims = false;
	fits = sched->backend->select(sched, &test);
	free(test.nodes);
	return fits;
}

/*
 * Adds to sets the selection's nodes that are in both part and group, unless
 * they are too few or no new choice.
 */
static void _add_set(const cop_selection_t *selection, const cop_nodes_t *part,
		     const cop_nodes_t *group, cop_vec_t *sets)
{
	cop_nodes_t *nodes = cop_nodes_copy(selection->nodes);
	bool useless;

	cop_nodes_and(nodes, part);
	cop_nodes_and(nodes, group);
	useless = !cop_nodes_reach(nodes, selection->min_nodes);
	COP_EACH (const cop_nodes_t, earlier, sets)
		useless |= cop_nodes_equal(earlier, nodes);
	if (useless)
		free(nodes);
	else
		cop_vec_add(sets, nodes);
}

static void _add_by_group(const cop_selection_t *selection,
			  const cop_nodes_t *part, const cop_vec_t *groups,
			  cop_vec_t *sets)
{
	if (!groups->count)
		_add_set(selection, part, part, sets);
	COP_EACH (const cop_nodes_t, group, groups)
		_add_set(selection, part, group, sets);
}

/* A node that two queues name goes to the one that is declared later. */
extern void cop_node_rules_read(cop_sched_t *sched)
{
	cop_ledger_t *ledger = sched->ledger;
	cop_node_rules_t *rules = &sched->rules;
	cop_queue_t **owners =
		cop_calloc(ledger->cluster.node_count, sizeof(void *));

	cop_node_rules_free(sched);
	rules->nodes = cop_calloc(ledger->declared.count, sizeof(void *));
	rules->own_nodes = cop_calloc(ledger->declared.count, sizeof(void *));
	COP_EACH (cop_queue_t, queue, &ledger->declared) {
		const cop_queue_conf_t *conf = queue->conf;
		cop_nodes_t *nodes;

		if (conf->nodes) {
			nodes = _find(sched, conf, conf->nodes,
				      &rules->any_nodes);
			rules->nodes[conf->index] = nodes;
			for (const cop_queue_conf_t *up = conf->parent; up;
			     up = up->parent)
				if (rules->nodes[up->index])
					cop_nodes_and_not(
						rules->nodes[up->index], nodes);
		}
		if (queue->owner != queue)
			continue;
		nodes = _find_own(sched, conf);
		rules->own_nodes[conf->index] = nodes;
		COP_EACH_NODE (i, nodes) {
			if (owners[i])
				cop_nodes_remove(
					rules->own_nodes[owners[i]
								 ->conf->index],
					i);
			owners[i] = queue;
		}
	}
	for (uint32_t i = 0; i < ledger->cluster.node_count; i++)
		cop_node_set_owner(&ledger->cluster, i, owners[i]);
	free(owners);
}

extern void cop_node_rules_free(cop_sched_t *sched)
{
	cop_node_rules_t *rules = &sched->rules;

	for (size_t i = 0; rules->nodes && i < sched->ledger->declared.count;
	     i++) {
		free(rules->nodes[i]);
		free(rules->own_nodes[i]);
	}
	free(rules->nodes);
	free(rules->own_nodes);
	free(rules->any_nodes);
	free(rules->any_own_nodes);
	free(rules->held);
	*rules = (cop_node_rules_t){ 0 };
}

extern const cop_queue_t *cop_node_rules_keeper(const cop_sched_t *sched,
						uint32_t node)
{
	const cop_queue_t *keeper = NULL;

	if (!sched->rules.any_nodes ||
	    !cop_nodes_has(sched->rules.any_nodes, node))
		return NULL;
	COP_EACH (const cop_queue_t, queue, &sched->ledger->declared)
		if (queue->conf->nodes &&
		    cop_nodes_has(sched->rules.nodes[queue->conf->index], node))
			keeper = queue;
	return keeper;
}

extern const char *cop_node_rules_text(const cop_sched_t *sched,
				       const cop_job_t *job)
{
	const cop_queue_t *queue = job->parts->assoc->queue->nodes_queue;

	return queue && sched->enforcing && !job->reserved ?
		       queue->conf->nodes :
		       NULL;
}

extern bool cop_node_rules_bind(const cop_sched_t *sched,
				const cop_job_part_t *job_part)
{
	return sched->rules.any_nodes || sched->rules.any_own_nodes ||
	       sched->ledger->claims.count ||
	       job_part->job_class == COP_CLASS_GUARANTEED ||
	       job_part->assoc->queue->conf->node_groups.count;
}

extern void cop_mask_by_queue(const cop_sched_t *sched,
			      const cop_job_part_t *job_part,
			      cop_nodes_t *nodes)
{
	const cop_node_rules_t *rules = &sched->rules;
	const cop_queue_t *queue = job_part->assoc->queue;

	if (queue->nodes_queue)
		cop_nodes_and(nodes,
			      rules->nodes[queue->nodes_queue->conf->index]);
	else if (rules->any_nodes)
		cop_nodes_and_not(nodes, rules->any_nodes);
	if (job_part->job_class == COP_CLASS_GUARANTEED)
		_remove_other_types(sched, job_part, nodes);
	/* Only a job that can be preempted may be a guest. */
	if (rules->any_own_nodes &&
	    (job_part->assoc->partition->no_preemption ||
	     job_part->job_class == COP_CLASS_GUARANTEED ||
	     !cop_queue_may_be_guest(sched->ledger, queue)))
		_remove_foreign(sched, queue, nodes);
}

extern cop_nodes_t *cop_nodes_of_queue(const cop_sched_t *sched,
				       const cop_job_part_t *job_part)
{
	cop_nodes_t *nodes = cop_nodes_copy(job_part->assoc->partition->nodes);

	cop_mask_by_queue(sched, job_part, nodes);
	return nodes;
}

extern void cop_mask_by_holds(cop_sched_t *sched, const cop_job_t *job,
			      cop_nodes_t *nodes)
{
	const cop_ledger_t *ledger = sched->ledger;
	cop_node_rules_t *rules = &sched->rules;
	cop_nodes_t *kept;

	if (!ledger->claims.count)
		return;
	if (!rules->held || rules->held_version != ledger->claims_version) {
		free(rules->held);
		rules->held = _no_nodes(sched);
		rules->held_version = ledger->claims_version;
		COP_EACH (const cop_claim_t, claim, &ledger->claims)
			cop_alloc_add_nodes(claim->alloc, rules->held);
	}
	kept = _claimed_nodes(sched, job);
	cop_nodes_and(kept, nodes);
	cop_nodes_and_not(nodes, rules->held);
	cop_nodes_or(nodes, kept);
	free(kept);
}

extern void cop_find_node_groups(cop_sched_t *sched,
				 const cop_selection_t *selection,
				 cop_vec_t *groups)
{
	const cop_queue_assoc_t *assoc = selection->job_part->assoc;
	const cop_node_t *all = sched->ledger->cluster.nodes;
	cop_vec_t found = { 0 };

	COP_EACH (const char, name, &assoc->queue->conf->node_groups) {
		cop_nodes_t *nodes = sched->backend->find_feature(sched, name);
		node_group_t *group;

		if (!nodes)
			continue;
		cop_nodes_and(nodes, assoc->partition->nodes);
		cop_mask_by_queue(sched, selection->job_part, nodes);
		if (!_could_hold(sched, selection, nodes)) {
			free(nodes);
			continue;
		}
		group = cop_calloc(1, sizeof(*group));
		group->nodes = nodes;
		COP_EACH_NODE (i, nodes)
			group->cpus += all[i].capacity->of[COP_CPU];
		cop_vec_add(&found, group);
	}
	cop_vec_sort(&found, _compare_groups);
	COP_EACH (const node_group_t, group, &found)
		cop_vec_add(groups, group->nodes);
	cop_vec_free(&found, free);
}

extern void cop_find_preferred_nodes(cop_sched_t *sched,
				     const cop_selection_t *selection,
				     cop_vec_t *sets)
{
	const cop_queue_t *queue = selection->job_part->assoc->queue;
	cop_vec_t groups = { 0 };
	cop_nodes_t *nodes;

	if (selection->confined) {
		cop_vec_add(sets, cop_nodes_copy(selection->nodes));
		return;
	}
	if (selection->reserved)
		_add_by_group(selection, selection->reserved, &groups, sets);
	cop_find_node_groups(sched, selection, &groups);
	/* A claim has room only for the fewest nodes of a range. */
	if (cop_job_claims(selection->job) &&
	    selection->req_nodes <= selection->min_nodes) {
		nodes = _claimed_nodes(sched, selection->job);
		_add_by_group(selection, nodes, &groups, sets);
		free(nodes);
	}
	if (queue->owner)
		_add_by_group(selection, _own_nodes(sched, queue), &groups,
			      sets);
	if (sched->rules.any_own_nodes) {
		nodes = cop_nodes_copy(selection->nodes);
		_remove_foreign(sched, queue, nodes);
		_add_by_group(selection, nodes, &groups, sets);
		free(nodes);
	}
	_add_by_group(selection, selection->nodes, &groups, sets);
	cop_vec_free(&groups, free);
}
