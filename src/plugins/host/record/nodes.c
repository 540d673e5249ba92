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

/* RET the bits of a word that stand for nodes; the others may be set too */
static uint64_t _bits_in_use(int64_t size, int64_t word)
{
	int64_t count = size - word * 64;

	return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

extern void host_read_bitmap(cop_nodes_t *nodes, bitstr_t *bitmap)
{
	const uint64_t *words = compat_bitmap_words(bitmap);
	int64_t size = bit_size(bitmap);

	for (int64_t i = 0; i < nodes->word_count; i++)
		nodes->words[i] = i * 64 < size ?
					  compat_bitmap_word(words[i]) &
						  _bits_in_use(size, i) :
					  0;
}

extern void host_write_bitmap(bitstr_t *bitmap, const cop_nodes_t *nodes)
{
	uint64_t *words = compat_bitmap_words(bitmap);
	int64_t size = bit_size(bitmap);

	for (int64_t i = 0; i * 64 < size; i++)
		words[i] = i < nodes->word_count ?
				   compat_bitmap_word(nodes->words[i] &
						      _bits_in_use(size, i)) :
				   0;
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
