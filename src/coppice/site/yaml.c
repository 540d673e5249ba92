/* yaml.c - topology.yaml, as Slurm 25.05 and later read it */
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "src/coppice/site/reader.h"

typedef struct {
	cop_site_reader_t *reader;
	const char *path;
	yaml_document_t document;
} file_t;

static cop_site_place_t _place(const file_t *file, yaml_mark_t mark)
{
	return (cop_site_place_t){ file->path, (int) mark.line + 1 };
}

static const char *_scalar(const yaml_node_t *node)
{
	if (!node || node->type != YAML_SCALAR_NODE)
		return "";
	return (const char *) node->data.scalar.value;
}

/* RET the value of that key, or NULL */
static yaml_node_t *_get(file_t *file, const yaml_node_t *map, const char *key)
{
	if (!map || map->type != YAML_MAPPING_NODE)
		return NULL;
	for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
	     pair < map->data.mapping.pairs.top; pair++)
		if (!strcmp(key, _scalar(yaml_document_get_node(&file->document,
								pair->key))))
			return yaml_document_get_node(&file->document,
						      pair->value);
	return NULL;
}

/* RET that item of a list, or NULL */
static yaml_node_t *_item(file_t *file, const yaml_node_t *list, long index)
{
	if (!list || list->type != YAML_SEQUENCE_NODE ||
	    index >= list->data.sequence.items.top -
			     list->data.sequence.items.start)
		return NULL;
	return yaml_document_get_node(&file->document,
				      list->data.sequence.items.start[index]);
}

static void _add_list(file_t *file, cop_site_line_t *line, const char *key,
		      const yaml_node_t *value)
{
	if (!value)
		return;
	if (value->type != YAML_SCALAR_NODE)
		cop_site_fail(file->reader, _place(file, value->start_mark),
			      "expected a host list such as n[01-16,20]");
	cop_site_add_pair(file->reader, line,
			  (cop_site_pair_t){ key, _scalar(value),
					     _place(file, value->start_mark) });
}

static void _read_tree(file_t *file, const yaml_node_t *tree)
{
	const yaml_node_t *switches = _get(file, tree, "switches"), *item;

	if (!_item(file, switches, 0))
		cop_site_fail(file->reader, _place(file, tree->start_mark),
			      "the tree has no list of switches");
	for (long i = 0; (item = _item(file, switches, i)); i++) {
		cop_site_pair_t head = { "SwitchName",
					 _scalar(_get(file, item, "switch")),
					 _place(file, item->start_mark) };
		cop_site_line_t *line = cop_site_add_line(file->reader, head);

		if (!*head.value)
			cop_site_fail(file->reader, head.place,
				      "expected \"switch:\" with a name");
		_add_list(file, line, "Nodes", _get(file, item, "nodes"));
		_add_list(file, line, "Switches", _get(file, item, "children"));
	}
}

/* The default is the first topology that says so, or else the first of all. */
static void _read_topologies(file_t *file)
{
	const yaml_node_t *list = yaml_document_get_root_node(&file->document);
	const yaml_node_t *chosen = NULL, *item;

	for (long i = 0; !chosen && (item = _item(file, list, i)); i++)
		if (cop_site_option(
			    "true,yes,y,t,on,1",
			    _scalar(_get(file, item, "cluster_default"))))
			chosen = item;
	if (!chosen)
		chosen = _item(file, list, 0);
	if (!_get(file, chosen, "topology")) {
		cop_site_fail(
			file->reader, (cop_site_place_t){ file->path, 0 },
			"expected a list whose items start with \"topology:\"");
		return;
	}
	if (_item(file, list, 1))
		cop_site_note(file->reader,
			      "All partitions use the default topology, %.40s.",
			      _scalar(_get(file, chosen, "topology")));
	if (_get(file, chosen, "tree"))
		_read_tree(file, _get(file, chosen, "tree"));
	else if (!_get(file, chosen, "flat"))
		cop_site_note(
			file->reader,
			"A block, ring or torus topology is not modelled: jobs are placed without regard to it.");
}

/*
 * libyaml takes quadratic time for deep nesting, so that is looked for first.
 */
static void _check_depth(const file_t *file, yaml_parser_t *parser)
{
	yaml_event_type_t type = YAML_NO_EVENT;
	yaml_event_t event;
	int depth = 0;

	while (type != YAML_STREAM_END_EVENT && !file->reader->error &&
	       yaml_parser_parse(parser, &event)) {
		type = event.type;
		depth += type == YAML_SEQUENCE_START_EVENT ||
			 type == YAML_MAPPING_START_EVENT;
		depth -= type == YAML_SEQUENCE_END_EVENT ||
			 type == YAML_MAPPING_END_EVENT;
		if (depth > COP_SITE_MAX_DEPTH)
			cop_site_fail(file->reader,
				      _place(file, event.start_mark),
				      "the YAML is over %d levels deep",
				      COP_SITE_MAX_DEPTH);
		yaml_event_delete(&event);
	}
}

static void _start(yaml_parser_t *parser, const char *text, size_t size)
{
	yaml_parser_initialize(parser);
	yaml_parser_set_input_string(parser, (const unsigned char *) text,
				     size);
}

extern void cop_site_parse_yaml(cop_site_reader_t *reader, const char *path)
{
	file_t file = { .reader = reader, .path = path };
	yaml_parser_t parser;
	size_t size;
	char *text = cop_site_load(reader, path, (cop_site_place_t){ path, 0 },
				   &size);

	if (!text)
		return;
	_start(&parser, text, size);
	_check_depth(&file, &parser);
	yaml_parser_delete(&parser);
	_start(&parser, text, size);
	if (!reader->error && yaml_parser_load(&parser, &file.document)) {
		_read_topologies(&file);
		yaml_document_delete(&file.document);
	} else if (!reader->error) {
		cop_site_fail(reader, _place(&file, parser.problem_mark), "%s",
			      parser.problem);
	}
	yaml_parser_delete(&parser);
	free(text);
}
