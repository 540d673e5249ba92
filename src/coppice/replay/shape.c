/* shape.c - how a job lies on nodes, where its history has only the sums */
#include "src/coppice/replay/shape.h"

#include <string.h>

#include "src/common/util/sort.h"

static bool _is_in(const cop_sim_node_t *node, const char *partition)
{
	size_t length = strlen(partition);

	for (const char *at = node->partitions; at && !node->down;
	     at = strchr(at, ',')) {
		at += *at == ',';
		if (!strncmp(at, partition, length) && strchr(",", at[length]))
			return true;
	}
	return false;
}

static bool _fits_equally(const cop_site_t *site, const char *partition,
			  const cop_sim_spec_t *spec)
{
	int left = spec->nodes;

	for (uint32_t i = 0; i < site->node_count && left; i++) {
		const cop_sim_node_t *node = &site->nodes[i];

		left -= node->cpus >= spec->cpus && node->mem >= spec->mem &&
			_is_in(node, partition);
	}
	return !left;
}

/* RET the memory of the partition's largest nodes, as many as count */
static double _most_memory(const cop_site_t *site, const char *partition,
			   size_t count)
{
	cop_sort_list_t list;
	double sum = 0;

	cop_sort_init(&list, site->node_count);
	for (uint32_t i = 0; i < site->node_count; i++)
		if (_is_in(&site->nodes[i], partition))
			cop_sort_add(&list, site->nodes[i].mem, i);
	cop_sort(&list);
	for (size_t i = list.count; i && count; i--, count--)
		sum += (double) list.at[i - 1].key;
	cop_sort_fini(&list);
	return sum;
}

extern uint32_t cop_shape_count_nodes(const cop_site_t *site,
				      const char *partition,
				      const cop_past_job_t *job)
{
	uint32_t gpus = COP_MAX(job->gpus, 1), nodes = 1, too_few;
	int most_gpus = 1, most_cpus = 1;

	for (uint32_t i = 0; i < site->node_count; i++) {
		const cop_sim_node_t *node = &site->nodes[i];

		if (!node->gpus || !_is_in(node, partition))
			continue;
		most_gpus = COP_MAX(most_gpus, node->gpus);
		most_cpus = COP_MAX(most_cpus, node->cpus);
	}
	too_few = COP_MAX((gpus - 1) / most_gpus, (job->cpus - 1) / most_cpus);
	while (nodes < COP_MIN(gpus, site->node_count) &&
	       (nodes <= too_few || gpus % nodes))
		nodes++;
	return nodes;
}

extern void cop_shape_fit_mixed(const cop_site_t *site, const char *partition,
				cop_sim_spec_t *spec)
{
	int cpus = spec->nodes * spec->cpus;
	double mem = (double) spec->nodes * spec->mem;

	if (spec->nodes == 1 || spec->spread ||
	    _fits_equally(site, partition, spec) ||
	    mem > _most_memory(site, partition, spec->nodes))
		return;
	spec->mem_per_cpu = floor(mem / cpus);
	for (uint32_t i = 0; i < site->node_count; i++) {
		const cop_sim_node_t *node = &site->nodes[i];

		if (_is_in(node, partition))
			spec->mem_per_cpu =
				fmin(spec->mem_per_cpu,
				     floor((double) node->mem / node->cpus));
	}
	spec->spread = cpus - spec->nodes;
	spec->cpus = 1;
	spec->mem = 0;
}
