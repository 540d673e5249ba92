/* nodes.c - tell the ledger of nodes, partitions and licences */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/policy/hosts.h"
#include "src/common/sched/nodes.h"
#include "src/common/share/share.h"
#include "src/sim/internal.h"

/* One item of a list of GRES or licences, under its name as a resource */
typedef struct {
	char *name;
	double count;
} named_count_t;

static void _add_count(cop_vec_t *counts, char *name, double count)
{
	named_count_t *item = cop_calloc(1, sizeof(*item));

	*item = (named_count_t){ name, count };
	cop_vec_add(counts, item);
}

static void _read_counts(const char *kind, const char *list, cop_vec_t *counts)
{
	cop_vec_t items = { 0 };

	cop_sim_split(list, &items);
	COP_EACH (char, item, &items) {
		char *colon = strrchr(item, ':'), *end;
		double count = 1;

		if (colon && isdigit((unsigned char) colon[1])) {
			long number = strtol(colon + 1, &end, 10);

			if (!*end) {
				count = number;
				*colon = '\0';
			}
		}
		_add_count(counts, cop_format("%s/%s", kind, item), count);
	}
	cop_vec_free(&items, free);
}

static void _list_counts(int gpus, const char *gpu_type, const char *gres,
			 const char *licenses, cop_vec_t *counts)
{
	if (gpus)
		_add_count(counts,
			   gpu_type ? cop_format("gres/gpu:%s", gpu_type) :
				      cop_strdup("gres/gpu"),
			   gpus);
	_read_counts("gres", gres, counts);
	_read_counts("license", licenses, counts);
}

static void _free_count(void *item)
{
	free(((named_count_t *) item)->name);
	free(item);
}

static void _add_to_sets(const cop_sim_t *sim, cop_map_t *sets,
			 const char *names, uint32_t node)
{
	cop_vec_t items = { 0 };

	cop_sim_split(names, &items);
	COP_EACH (const char, name, &items) {
		cop_nodes_t *set = cop_map_get_name(sets, name);

		if (!set) {
			set = cop_nodes_create(sim->node_count);
			cop_map_set_name(sets, name, set);
		}
		cop_nodes_add(set, node);
	}
	cop_vec_free(&items, free);
}

static void _read_node(cop_sim_t *sim, uint32_t index)
{
	const cop_sim_node_t *node = &sim->nodes[index];
	cop_node_desc_t desc = { .cpu_unit = COP_MAX(node->cpu_unit, 1),
				 .usable = !node->down };

	cop_tres_set(&desc.capacity, COP_NODE, 1);
	cop_tres_set(&desc.capacity, COP_CPU, node->cpus);
	cop_tres_set(&desc.capacity, COP_MEM, node->mem);
	cop_sim_add_tres(&sim->policy->resources, node->gpus, node->gpu_type,
			 node->gres, NULL, &desc.capacity);
	cop_node_set(&sim->ledger->cluster, index, &desc);
	if (node->down)
		cop_nodes_remove(sim->up, index);
	else
		cop_nodes_add(sim->up, index);
	_add_to_sets(sim, &sim->features, node->features, index);
	sim->cpu_count += node->cpus;
	sim->weights[index] = node->weight;
	sim->leaf_of[index] = node->leaf;
	sim->leaf_count = COP_MAX(sim->leaf_count, node->leaf + 1);
}

static void _empty_partition(void *name, void *arg)
{
	const cop_sim_t *sim = arg;
	cop_partition_t *partition = cop_partition_get(sim->ledger, name);

	partition->no_preemption = cop_sim_partition(sim, name)->no_preemption;
	cop_partition_set_nodes(&sim->ledger->cluster, partition,
				cop_nodes_create(sim->node_count));
}

/* A partition that has lost all its nodes stays, since jobs may name it. */
static void _read_partitions(cop_sim_t *sim)
{
	cop_map_walk(&sim->partition_names, _empty_partition, sim);
	for (uint32_t i = 0; i < sim->node_count; i++) {
		cop_vec_t names = { 0 };

		cop_sim_split(sim->nodes[i].partitions, &names);
		COP_EACH (char, name, &names) {
			if (!cop_map_get_name(&sim->partition_names, name)) {
				cop_map_set_name(&sim->partition_names, name,
						 cop_strdup(name));
				_empty_partition(name, sim);
			}
			cop_nodes_add(
				cop_partition_get(sim->ledger, name)->nodes, i);
		}
		cop_vec_free(&names, free);
	}
	sim->ledger->cluster.rewired = true;
}

static void _read_fabric(cop_sim_t *sim)
{
	const cop_fabric_t *fabric = sim->fabric;

	cop_placer_destroy(sim->placer);
	sim->placer = fabric ? cop_placer_create(fabric) : NULL;
	sim->one_network = !fabric || fabric->roots.count == 1;
	for (uint32_t i = 0; fabric && i < sim->node_count; i++)
		sim->one_network &= fabric->node_leaves[i].count > 0;
}

/* RET whether what a job holds in one pool can be missing from another */
static bool _pools_overlap(const cop_ledger_t *ledger)
{
	for (uint32_t i = 0; i < ledger->cluster.node_count; i++)
		if (ledger->cluster.nodes[i].pools.count > 1)
			return true;
	return ledger->pools.count > 1 && ledger->license_total.has;
}

extern const cop_sim_partition_t *cop_sim_partition(const cop_sim_t *sim,
						    const char *name)
{
	static const cop_sim_partition_t plain;

	for (size_t i = 0; i < sim->partition_count; i++)
		if (!strcmp(sim->partitions[i].name, name))
			return &sim->partitions[i];
	return &plain;
}

extern void cop_sim_split(const char *list, cop_vec_t *items)
{
	while (list && *list) {
		int length = strcspn(list, ",");

		cop_vec_add(items, cop_format("%.*s", length, list));
		list += length + (list[length] == ',');
	}
}

extern bool cop_sim_add_tres(const cop_resources_t *resources, int gpus,
			     const char *gpu_type, const char *gres,
			     const char *licenses, cop_tres_t *tres)
{
	cop_vec_t counts = { 0 };
	bool known = true;

	_list_counts(gpus, gpu_type, gres, licenses, &counts);
	COP_EACH (const named_count_t, item, &counts) {
		int r = cop_resources_find(resources, item->name);

		known &= r >= 0;
		for (; r >= 0; r = cop_resources_untyped(resources, r))
			cop_tres_set(tres, r, tres->of[r] + item->count);
	}
	cop_vec_free(&counts, _free_count);
	return known;
}

extern char *cop_sim_explain_unknown(const cop_resources_t *resources,
				     const cop_sim_spec_t *spec)
{
	cop_vec_t counts = { 0 };
	char *cause = NULL;

	_list_counts(spec->gpus, spec->gpu_type, spec->gres, spec->licenses,
		     &counts);
	COP_EACH (const named_count_t, item, &counts)
		if (!cause && cop_resources_find(resources, item->name) < 0)
			cause = cop_format(
				"the cluster has no such GRES or licence: %s",
				item->name);
	cop_vec_free(&counts, _free_count);
	return cause;
}

extern void cop_sim_name_resources(const cop_sim_t *sim,
				   cop_resources_t *resources)
{
	cop_vec_t counts = { 0 };

	for (uint32_t i = 0; i < sim->node_count; i++)
		_list_counts(sim->nodes[i].gpus, sim->nodes[i].gpu_type,
			     sim->nodes[i].gres, NULL, &counts);
	_read_counts("license", sim->licenses, &counts);
	COP_EACH (const named_count_t, item, &counts)
		cop_resources_add(resources, item->name);
	cop_vec_free(&counts, _free_count);
}

extern cop_nodes_t *cop_sim_find_nodes(const cop_sim_t *sim, const char *list)
{
	cop_nodes_t *nodes = cop_nodes_create(sim->node_count);

	while (*list) {
		for (uint32_t i = 0; i < sim->node_count; i++)
			if (cop_hosts_term_has(list, sim->nodes[i].name))
				cop_nodes_add(nodes, i);
		list += cop_hosts_term_length(list);
		list += *list == ',';
	}
	return nodes;
}

extern void cop_sim_read_nodes(cop_sim_t *sim)
{
	cop_ledger_t *ledger = sim->ledger;

	cop_map_free(&sim->features, free);
	sim->cpu_count = 0;
	for (uint32_t i = 0; i < sim->node_count; i++)
		_read_node(sim, i);
	_read_partitions(sim);
	cop_node_rules_read(sim->sched);
	ledger->license_total = (cop_tres_t){ 0 };
	cop_sim_add_tres(&sim->policy->resources, 0, NULL, NULL, sim->licenses,
			 &ledger->license_total);
	cop_pools_measure(ledger);
	cop_shares_divide(ledger);
	sim->pools_vary |= _pools_overlap(ledger);
	_read_fabric(sim);
	cop_vacancy_destroy(sim->vacancy);
	sim->vacancy = cop_vacancy_create(&ledger->cluster);
	COP_EACH (const cop_sim_job_t, job, &sim->live)
		cop_vec_add(&sim->unexamined, job);
	cop_sim_wake(sim);
}
