/*
 * site.c - libFuzzer target: the reader of slurm.conf and the topology
 *
 * What follows a form feed is topology.yaml if it starts with "-", and
 * otherwise topology.conf.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/common/util/text.h"
#include "src/coppice/site/site.h"

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char folder[] = "/dev/shm/fuzz_site.XXXXXX";

static void _remove_folder(void)
{
	rmdir(folder);
}

/* RET the file's new path */
static char *_write(const char *name, const uint8_t *data, size_t size)
{
	char *path = cop_format("%s/%s", folder, name);
	FILE *file = fopen(path, "w");

	if (!file)
		abort();
	/* With no slash or dot, an Include cannot leave the folder. */
	for (size_t i = 0; i < size; i++)
		fputc((data[i] == '/' || data[i] == '.') ? '_' : data[i], file);
	fclose(file);
	return path;
}

static void _check(const cop_site_t *site)
{
	if (site->fabric && cop_fabric_check(site->fabric, NULL) < 0)
		abort();
	for (uint32_t i = 0; i < site->node_count; i++)
		if (site->nodes[i].cpus < 1 || site->nodes[i].cpu_unit < 1 ||
		    site->nodes[i].leaf > COP_SITE_MAX_NODES)
			abort();
	COP_EACH (char, note, &site->notes)
		if (!cop_text_is_printable(note))
			abort();
}

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *mark = memchr(data, '\f', size);
	size_t first = mark ? (size_t) (mark - data) + 1 : size;
	bool is_yaml = first < size && data[first] == '-';
	char *conf, *topology, *error = NULL;
	cop_site_t *site;

	if (strstr(folder, "XXXXXX") && mkdtemp(folder))
		atexit(_remove_folder);
	conf = _write("slurm.conf", data, first);
	topology = _write(is_yaml ? "topology.yaml" : "topology.conf",
			  data + first, size - first);
	if ((site = cop_site_read(conf, &error)))
		_check(site);
	else if (!cop_text_is_printable(error))
		abort();
	cop_site_destroy(site);
	unlink(conf);
	unlink(topology);
	free(conf);
	free(topology);
	free(error);
	return 0;
}
