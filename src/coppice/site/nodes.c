/* nodes.c - the NodeName and DownNodes lines */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "src/coppice/site/reader.h"

#define KEYS                                                                   \
	"BcastAddr,Boards,CoreSpecCount,CoresPerSocket,CpuBind,CPUs,"          \
	"CpuSpecList,Feature,Features,Gres,MemSpecLimit,NodeAddr,"             \
	"NodeHostname,Parameters,Port,Procs,RealMemory,Reason,"                \
	"RestrictedCoresPerGPU,Sockets,SocketsPerBoard,State,ThreadsPerCore,"  \
	"TmpDisk,Topology,TRESWeights,Weight"

#define UP_STATES "UNKNOWN,IDLE,CLOUD"
#define DOWN_STATES "DOWN,DRAIN,DRAINED,FAIL,FAILING,FUTURE"

/* Cores are those of one socket, and threads those of one core. */
typedef struct {
	uint64_t sockets, cores, threads, cpus;
} layout_t;

/*
 * RET the key's number, 1 for 0 as Slurm has it, or 0 if the key is not given
 */
static uint32_t _count(cop_site_reader_t *reader, const cop_site_line_t *line,
		       const char *key)
{
	const cop_site_pair_t *pair = cop_site_find(line, key);
	uint32_t count = cop_site_number(reader, pair, UINT16_MAX, 0);

	return (pair && !count) ? 1 : count;
}

static layout_t _read_layout(cop_site_reader_t *reader,
			     const cop_site_line_t *line)
{
	uint64_t boards = _count(reader, line, "Boards");
	uint64_t per_board = _count(reader, line, "SocketsPerBoard");
	layout_t node = { _count(reader, line, "Sockets"),
			  _count(reader, line, "CoresPerSocket"),
			  _count(reader, line, "ThreadsPerCore"),
			  _count(reader, line, "CPUs") };
	uint64_t per_socket;

	boards = COP_MAX(1, boards);
	node.cores = COP_MAX(1, node.cores);
	node.threads = COP_MAX(1, node.threads);
	per_socket = node.cores * node.threads;
	if (!node.cpus)
		node.cpus = _count(reader, line, "Procs");
	if (per_board)
		node.sockets = boards * per_board;
	else if (!node.sockets && node.cpus && !(node.cpus % per_socket))
		node.sockets = node.cpus / per_socket;
	else if (!node.sockets)
		node.sockets = boards;
	if (node.cpus == node.sockets || node.cpus == node.sockets * node.cores)
		return node;
	if (node.cpus && node.cpus != node.sockets * per_socket)
		cop_site_note(
			reader,
			"Where CPUs does not fit the sockets, cores and threads, these count, as in Slurm.");
	node.cpus = node.sockets * per_socket;
	return node;
}

/* RET how many CPUs a list such as 0-3,64 has */
static uint64_t _count_listed(const char *list)
{
	uint64_t count = 0;

	for (char *end; isdigit((unsigned char) *list);
	     list = end + (*end == ',')) {
		unsigned long low = strtoul(list, &end, 10), high = low;

		if (*end == '-')
			high = strtoul(end + 1, &end, 10);
		count += (uint16_t) (high - low + 1);
	}
	return count;
}

static void _read_cpus(cop_site_reader_t *reader, const cop_site_line_t *line,
		       cop_sim_node_t *node)
{
	const char *selector =
		cop_site_text(&reader->globals, "SelectTypeParameters");
	layout_t layout = _read_layout(reader, line);
	uint64_t cores = layout.sockets * layout.cores;
	uint64_t per_core = COP_MAX(1, layout.cpus / cores);
	uint64_t special = _count_listed(cop_site_text(line, "CpuSpecList"));
	uint64_t special_cores = cop_site_number(
		reader, cop_site_find(line, "CoreSpecCount"), UINT16_MAX, 0);

	if (layout.cpus > UINT16_MAX) {
		cop_site_refuse(reader, &line->head,
				"a node has at most 65535 CPUs");
		return;
	}
	/* Slurm sets aside whole cores, and one if it is told to take all. */
	if (special)
		special_cores = (special + per_core - 1) / per_core;
	if (special_cores * per_core >= layout.cpus)
		special_cores = layout.cpus > per_core;
	node->cpus = (int) (layout.cpus - special_cores * per_core);
	node->cpu_unit = (int) per_core;
	if (strcasestr(selector, "CR_Socket"))
		node->cpu_unit = (int) COP_MAX(1, node->cpus / layout.sockets);
}

static bool _is_down(cop_site_reader_t *reader, const cop_site_line_t *line,
		     bool usual)
{
	const cop_site_pair_t *state = cop_site_find(line, "State");

	if (!state)
		return usual;
	if (cop_site_option(DOWN_STATES, state->value))
		return true;
	/* Slurm logs any other word, and takes the node as it finds it. */
	if (!cop_site_option(UP_STATES, state->value))
		cop_site_note(reader,
			      "Nodes of an unknown State are taken as up.");
	return false;
}

static const char *_read_features(const cop_site_line_t *line)
{
	const cop_site_line_t own = { .pairs = line->pairs };
	const cop_site_pair_t *pair = cop_site_find(&own, "Feature");

	if (!pair && !(pair = cop_site_find(&own, "Features")) &&
	    !(pair = cop_site_find(line, "Feature")))
		pair = cop_site_find(line, "Features");
	return (pair && *pair->value) ? pair->value : NULL;
}

static cop_sim_node_t _read_node(cop_site_reader_t *reader,
				 const cop_site_line_t *line)
{
	cop_sim_node_t node = { .features = _read_features(line),
				.down = _is_down(reader, line, false) };
	uint32_t special = cop_site_number(
		reader, cop_site_find(line, "MemSpecLimit"), INT_MAX, 0);

	node.mem = (int) cop_site_number(
		reader, cop_site_find(line, "RealMemory"), INT_MAX, 1);
	if (special < (uint32_t) node.mem)
		node.mem -= (int) special;
	if (reader->site->counts_memory && !cop_site_find(line, "RealMemory"))
		cop_site_note(
			reader,
			"Memory is counted, and a node without RealMemory has 1 MB, as in Slurm.");
	node.weight = cop_site_number(reader, cop_site_find(line, "Weight"),
				      UINT32_MAX, 1);
	_read_cpus(reader, line, &node);
	cop_site_read_gres(reader, line, &node);
	return node;
}

static void _add_nodes(cop_site_reader_t *reader, const cop_site_line_t *line)
{
	cop_sim_node_t node = _read_node(reader, line);
	cop_site_t *site = reader->site;
	cop_vec_t names = { 0 };

	cop_site_expand(reader, &line->head, &names);
	if (!names.count)
		cop_site_refuse(reader, &line->head, "expected a host list");
	if (site->node_count + names.count > COP_SITE_MAX_NODES)
		cop_site_fail(reader, line->head.place,
			      "there are more than %d nodes",
			      COP_SITE_MAX_NODES);
	COP_EACH (char, name, &names) {
		if (cop_map_get_name(&reader->nodes, name))
			cop_site_fail(reader, line->head.place,
				      "node %s is defined twice", name);
		if (reader->error)
			break;
		node.name = cop_strdup(name);
		site->nodes[site->node_count] = node;
		cop_map_set_name(&reader->nodes, name,
				 &site->nodes[site->node_count++]);
	}
	cop_vec_free(&names, free);
}

/*
 * Slurm's order of names: n2 is before n10, but numbers of which one starts
 * with a zero are compared digit by digit.
 */
static int _by_name(const void *a, const void *b)
{
	const char *x = ((const cop_sim_node_t *) a)->name;
	const char *y = ((const cop_sim_node_t *) b)->name;

	while (*x || *y) {
		size_t m = strspn(x, COP_DIGITS), n = strspn(y, COP_DIGITS);
		int order;

		if (!m || !n)
			m = n = 1;
		if (m != n && *x != '0' && *y != '0')
			return (m < n) ? -1 : 1;
		if ((order = memcmp(x, y, COP_MIN(m, n))))
			return order;
		if (m != n)
			return (m < n) ? -1 : 1;
		x += m;
		y += n;
	}
	return 0;
}

static void _sort_nodes(cop_site_reader_t *reader)
{
	cop_site_t *site = reader->site;

	site->nodes = cop_realloc(site->nodes, site->node_count,
				  sizeof(*site->nodes));
	qsort(site->nodes, site->node_count, sizeof(*site->nodes), _by_name);
	for (uint32_t i = 0; i < site->node_count; i++)
		cop_map_set_name(&reader->nodes, site->nodes[i].name,
				 &site->nodes[i]);
}

/* Slurm passes over a name that is no node's. */
static void _read_down_nodes(cop_site_reader_t *reader,
			     const cop_site_line_t *line)
{
	bool down = _is_down(reader, line, true);
	cop_vec_t names = { 0 };

	cop_site_expand(reader, &line->head, &names);
	COP_EACH (char, name, &names) {
		cop_sim_node_t *node = cop_map_get_name(&reader->nodes, name);

		if (node)
			node->down = down;
	}
	cop_vec_free(&names, free);
}

extern void cop_site_read_nodes(cop_site_reader_t *reader)
{
	cop_site_line_t defaults = { 0 };
	cop_site_t *site = reader->site;

	site->nodes =
		cop_realloc(NULL, COP_SITE_MAX_NODES, sizeof(*site->nodes));
	COP_EACH (cop_site_line_t, line, &reader->lines) {
		if (reader->error || !cop_site_is(line, "NodeName"))
			continue;
		cop_site_note_unknown(reader, line, KEYS);
		if (!cop_site_apply_defaults(line, &defaults))
			_add_nodes(reader, line);
		line->defaults = NULL;
	}
	cop_map_free(&defaults.pairs, NULL);
	if (!site->node_count) {
		cop_site_fail(reader, (cop_site_place_t){ reader->path, 0 },
			      "no NodeName line defines a node");
		return;
	}
	_sort_nodes(reader);
	COP_EACH (cop_site_line_t, line, &reader->lines)
		if (cop_site_is(line, "DownNodes"))
			_read_down_nodes(reader, line);
}
