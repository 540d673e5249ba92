/* nodes.c - Slurm's node bitmaps and node lists, as the core's node sets */
#include "src/plugins/host/record/nodes.h"

#include "src/common/policy/hosts.h"

/*
 * Making a name and looking it up costs about as much as comparing this many
 * characters.
 */
#define CHARACTERS_PER_LOOK_UP 100

/* RET how many of the term's names are nodes, which it adds */
static size_t _add_by_look_up(const char *term, cop_nodes_t *nodes)
{
	char *text = xstrndup(term, cop_hosts_term_length(term)), *name;
	hostlist_t *names = hostlist_create(text);
	size_t found = 0;

	while (names && (name = hostlist_shift(names))) {
		const node_record_t *node_ptr = find_node_record2(name);

		if (node_ptr)
			cop_nodes_add(nodes, node_ptr->index);
		found += node_ptr != NULL;
		free(name);
	}
	FREE_NULL_HOSTLIST(names);
	xfree(text);
	return found;
}

/* As _add_by_look_up(), at a cost that does not grow with the names' number */
static size_t _add_by_matching(const char *term, cop_nodes_t *nodes)
{
	const node_record_t *node_ptr;
	size_t found = 0;

	for (int i = 0; (node_ptr = next_node(&i)); i++) {
		if (!cop_hosts_term_has(term, node_ptr->name) &&
		    !(node_ptr->node_hostname &&
		      cop_hosts_term_has(term, node_ptr->node_hostname)))
			continue;
		cop_nodes_add(nodes, i);
		found++;
	}
	return found;
}

static int _is_feature(void *x, void *name)
{
	return !xstrcmp(((node_feature_t *) x)->name, name);
}

extern cop_nodes_t *host_nodes_of(bitstr_t *bitmap)
{
	cop_nodes_t *nodes = bitmap ? cop_nodes_create(bit_size(bitmap)) : NULL;

	if (nodes)
		host_read_bitmap(nodes, bitmap);
	return nodes;
}

/* Slurm keeps a bitmap's words to itself, but most are all set or all clear. */
extern void host_read_bitmap(cop_nodes_t *nodes, bitstr_t *bitmap)
{
	int64_t size = bit_size(bitmap);

	for (uint32_t word = 0; word < nodes->word_count; word++) {
		int64_t first = (int64_t) word * 64;
		int count = first < size ?
				    bit_set_count_range(bitmap, first,
							MIN(first + 64, size)) :
				    0;

		nodes->words[word] = count == 64 ? UINT64_MAX : 0;
		for (count %= 64; count; count--, first++) {
			first = bit_ffs_from_bit(bitmap, first);
			cop_nodes_add(nodes, first);
		}
	}
}

extern void host_write_bitmap(bitstr_t *bitmap, const cop_nodes_t *nodes)
{
	int64_t size = bit_size(bitmap);

	bit_clear_all(bitmap);
	for (uint32_t node = cop_nodes_next(nodes, 0); node < size;) {
		uint32_t last = node;

		if (nodes->words[node / 64] == UINT64_MAX)
			last = MIN(node | 63, size - 1);
		bit_nset(bitmap, node, last);
		node = cop_nodes_next(nodes, last + 1);
	}
}

extern cop_nodes_t *host_find_nodes(void *arg, const char *list,
				    const char *key, const char *queue)
{
	cop_nodes_t *nodes = cop_nodes_create(node_record_count);
	size_t size = node_record_count, named = 0, found = 0;

	(void) arg;
	for (const char *term = list; *term; term += *term == ',') {
		size_t length = cop_hosts_term_length(term);
		size_t count = cop_hosts_term_count(term);

		if (count <= size &&
		    count * CHARACTERS_PER_LOOK_UP <= size * length)
			found += _add_by_look_up(term, nodes);
		else
			found += _add_by_matching(term, nodes);
		named += count;
		term += length;
	}
	/* The lists are read again as dynamic nodes come and go. */
	if (found < named && !host.started)
		warning("coppice: only %zu of the %zu names in %s of queue %s are nodes; \"coppice check\" shows the others",
			found, named, key, queue);
	return nodes;
}

extern cop_nodes_t *host_find_feature(void *arg, const char *name)
{
	const node_feature_t *feature =
		list_find_first(avail_feature_list, _is_feature, (void *) name);

	(void) arg;
	return feature ? host_nodes_of(feature->node_bitmap) : NULL;
}
