/* site.c - a cluster as its slurm.conf and topology describe it */
#include "src/coppice/site/site.h"

#include <stdlib.h>

#include "src/coppice/site/reader.h"

static cop_site_t *_new_site(void)
{
	cop_site_t *site = cop_calloc(1, sizeof(*site));

	site->conf = COP_SIM_DEFAULT_CONF;
	return site;
}

extern cop_site_reader_t cop_site_start_reader(const char *path)
{
	return (cop_site_reader_t){ .site = _new_site(), .path = path };
}

extern void cop_site_free_reader(cop_site_reader_t *reader)
{
	cop_vec_free(&reader->given, NULL);
	COP_EACH (cop_site_line_t, line, &reader->lines)
		cop_map_free(&line->pairs, NULL);
	cop_vec_free(&reader->lines, free);
	cop_vec_free(&reader->pairs, free);
	cop_map_free(&reader->globals.pairs, NULL);
	cop_map_free(&reader->nodes, NULL);
	cop_map_free(&reader->node_sets, NULL);
}

extern cop_site_t *cop_site_read(const char *path, char **error)
{
	static void (*const steps[])(cop_site_reader_t *) = {
		cop_site_read_settings, cop_site_read_nodes,
		cop_site_read_partitions, cop_site_read_topology,
		cop_site_note_unmodelled
	};
	cop_site_reader_t reader = cop_site_start_reader(path);

	cop_site_parse(&reader, path);
	for (size_t i = 0; i < COP_COUNT(steps) && !reader.error; i++)
		steps[i](&reader);
	cop_site_free_reader(&reader);
	if (!reader.error)
		return reader.site;
	*error = reader.error;
	cop_site_destroy(reader.site);
	return NULL;
}

extern cop_site_t *cop_site_create(uint32_t node_count, int cpus)
{
	cop_site_t *site = _new_site();

	site->default_partition = "main";
	site->partitions = cop_calloc(1, sizeof(*site->partitions));
	site->partitions[site->partition_count++].name =
		site->default_partition;
	site->nodes = cop_calloc(node_count, sizeof(*site->nodes));
	site->node_count = node_count;
	for (uint32_t i = 0; i < node_count; i++)
		site->nodes[i] = (cop_sim_node_t){
			.name = cop_format("n%u", i + 1),
			.cpus = cpus,
			.mem = 1,
			.partitions = site->default_partition,
			.cpu_unit = 1,
			.weight = 1,
		};
	return site;
}

extern void cop_site_destroy(cop_site_t *site)
{
	if (!site)
		return;
	for (uint32_t i = 0; i < site->node_count; i++)
		free(site->nodes[i].name);
	free(site->nodes);
	free(site->partitions);
	cop_fabric_destroy(site->fabric);
	cop_vec_free(&site->notes, free);
	cop_map_free(&site->strings, free);
	free(site);
}
