/*
 * blocks.c - how topology/block keeps a job's nodes together
 *
 * Each segment of a job, or the whole job if it has no --segment, goes into one
 * block of the smallest size that holds it. The plugin's records are private to
 * it, so the blocks are read from the lines that "scontrol show topology"
 * prints.
 */
#include "src/plugins/host/record/blocks.h"

#include "src/plugins/host/record/nodes.h"

typedef struct {
	uint32_t size;
	char *nodes;
} block_t;

/* Adds block_t that point into text, which it cuts up. */
static void _parse_blocks(char *text, cop_vec_t *blocks)
{
	static const char nodes_key[] = " Nodes=", size_key[] = " BlockSize=";
	char *rest = NULL;

	for (char *line = strtok_r(text, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		char *nodes = strstr(line, nodes_key);
		char *size = nodes ? strstr(nodes, size_key) : NULL;
		block_t *block;

		if (!size)
			continue;
		*size = '\0';
		block = cop_calloc(1, sizeof(*block));
		block->size = strtoul(size + strlen(size_key), NULL, 10);
		block->nodes = nodes + strlen(nodes_key);
		cop_vec_add(blocks, block);
	}
}

/* RET the smallest size that holds so many nodes, or else the largest */
static uint32_t _choose_size(const cop_vec_t *blocks, uint32_t nodes)
{
	uint32_t largest = 0, fitting = UINT32_MAX;

	COP_EACH (const block_t, block, blocks) {
		largest = MAX(largest, block->size);
		if (block->size >= nodes)
			fitting = MIN(fitting, block->size);
	}
	return MIN(fitting, largest);
}

/* Slurm lists no block for a short remainder. Those nodes stay in group 0. */
static void _group_nodes(const cop_vec_t *blocks, uint32_t size,
			 cop_request_t *request)
{
	cop_nodes_t *group = cop_nodes_create(node_record_count);

	cop_request_add_group(request, &host.ledger->cluster, group);
	COP_EACH (const block_t, block, blocks) {
		bitstr_t *nodes = NULL;

		if (block->size != size)
			continue;
		node_name2bitmap(block->nodes, true, &nodes, NULL);
		if (!nodes)
			continue;
		host_read_bitmap(group, nodes);
		cop_request_add_group(request, &host.ledger->cluster, group);
		FREE_NULL_BITMAP(nodes);
	}
	free(group);
}

extern void host_blocks_describe(const cop_job_test_t *test,
				 cop_request_t *request)
{
	const job_record_t *job_ptr = test->job_ptr;
	uint32_t nodes = test->min_nodes, size;
	uint32_t segment = job_ptr->details->segment_size;
	cop_vec_t blocks = { 0 };
	char *text;

	if (!segment || segment > nodes)
		segment = nodes;
	if (segment <= 1 || !(text = compat_print_blocks(job_ptr->part_ptr)))
		return;
	_parse_blocks(text, &blocks);
	if ((size = _choose_size(&blocks, segment))) {
		_group_nodes(&blocks, size, request);
		/* A segment that no block holds spans as few as it can. */
		request->max_groups =
			ROUNDUP(nodes, segment) * ROUNDUP(segment, size);
		request->segment = segment <= size ? segment : 0;
	}
	cop_vec_free(&blocks, free);
	xfree(text);
}
