/* yarn_xml.c - Hadoop's files of properties */
#include "src/coppice/import/yarn.h"

#include <stdlib.h>
#include <string.h>

#include <libxml/parser.h>

#define MAX_TAGS 500000 /* each costs libxml2 some hundred bytes */

#if LIBXML_VERSION >= 21200
typedef const xmlError xml_error_t;
#else
typedef xmlError xml_error_t;
#endif

typedef struct {
	cop_yarn_t *yarn;
	const char *file;
	bool failed;
} xml_reader_t;

/* Report only the first XML error: later ones follow from it. */
static void _fail(xmlParserCtxt *parser, int line, const char *message)
{
	xml_reader_t *reader = parser->_private;
	cop_origin_t origin = { reader->file, COP_MAX(line, 1), 0 };

	if (!reader->failed)
		cop_import_error(reader->yarn->import, origin, "%.*s",
				 (int) strcspn(message, "\n"), message);
	reader->failed = true;
}

static void _on_error(void *parser, xml_error_t *error)
{
	if (error->message && (error->level == XML_ERR_FATAL ||
			       error->code == XML_WAR_UNDECLARED_ENTITY))
		_fail(parser, error->line, error->message);
}

/* libxml2 would print a failed conversion of encodings as well as report it. */
static void _discard_message(void *context, const char *format, ...)
{
	(void) context, (void) format;
}

/* Refuse entities, which could read a file or expand without bound. */
static void _on_entity(void *context, const xmlChar *name, int type,
		       const xmlChar *public_id, const xmlChar *system_id,
		       xmlChar *content)
{
	xmlParserCtxt *parser = context;

	(void) name, (void) type, (void) public_id, (void) system_id;
	(void) content;
	_fail(parser, parser->input->line,
	      "entities are not allowed; write out their text");
	xmlStopParser(parser);
}

/* Refuse default attributes, which would be copied for each element. */
static void _on_attribute(void *context, const xmlChar *element,
			  const xmlChar *name, int type, int use,
			  const xmlChar *value, xmlEnumeration *choices)
{
	xmlParserCtxt *parser = context;

	(void) element, (void) name, (void) type, (void) use;
	xmlFreeEnumeration(choices);
	if (!value)
		return;
	_fail(parser, parser->input->line,
	      "default attributes are not allowed; write them out");
	xmlStopParser(parser);
}

static bool _is(const xmlNode *node, const char *name)
{
	return node->type == XML_ELEMENT_NODE &&
	       !strcmp((const char *) node->name, name);
}

/* RET the text of a property's child or attribute, or NULL */
static char *_field(cop_yarn_t *yarn, xmlNode *property, const char *name)
{
	xmlNode *child = property->children;
	xmlChar *text;
	char *copy;

	while (child && !_is(child, name))
		child = child->next;
	text = child ? xmlNodeGetContent(child) :
		       xmlGetProp(property, (const xmlChar *) name);
	copy = text ? cop_import_text(yarn->import, "%s", (char *) text) : NULL;
	xmlFree(text);
	return copy;
}

/* As in Hadoop, a later value replaces an earlier one that is not final. */
static void _set(cop_yarn_t *yarn, cop_origin_t origin, const char *name,
		 const char *value, bool final)
{
	cop_yarn_property_t *property = cop_map_get_name(&yarn->by_name, name);

	if (!property) {
		property = cop_import_alloc(yarn->import, sizeof(*property));
		cop_map_set_name(&yarn->by_name, name, property);
		cop_vec_add(cop_yarn_is_own(name) ? &yarn->properties :
						    &yarn->others,
			    property);
	}
	if (!strncmp(name, COP_YARN_PREFIX, strlen(COP_YARN_PREFIX)))
		name += strlen(COP_YARN_PREFIX);
	if (property->final)
		return;
	property->setting.origin = origin;
	property->setting.name = name;
	property->setting.value =
		cop_text_trim(cop_import_text(yarn->import, "%s", value));
	property->raw = value;
	property->final = final;
}

static void _read_property(cop_yarn_t *yarn, cop_origin_t origin, xmlNode *node)
{
	char *name = _field(yarn, node, "name");
	const char *value = _field(yarn, node, "value");
	const char *final = _field(yarn, node, "final");

	if (name)
		name = cop_text_trim(name);
	if (!name || !*name || strlen(name) > COP_YARN_MAX_NAME)
		cop_import_error(yarn->import, origin,
				 "a property needs a name, of at most %d bytes",
				 COP_YARN_MAX_NAME);
	else if (value && *value)
		_set(yarn, origin, name, value,
		     final && !strcmp(final, "true"));
}

static void _read_element(xml_reader_t *reader, xmlNode *node, bool top)
{
	cop_origin_t origin = { reader->file, (int) xmlGetLineNo(node), 0 };
	cop_import_t *import = reader->yarn->import;
	cop_setting_t other = { .origin = origin };

	if (_is(node, "configuration")) {
		for (xmlNode *child = node->children; child;
		     child = child->next)
			if (child->type == XML_ELEMENT_NODE)
				_read_element(reader, child, false);
	} else if (top) {
		cop_import_error(
			import, origin,
			"expected <configuration>, as in capacity-scheduler.xml, not <%.64s>",
			(const char *) node->name);
	} else if (_is(node, "property")) {
		_read_property(reader->yarn, origin, node);
	} else {
		other.name = cop_import_text(import, "<%s>",
					     (const char *) node->name);
		other.value = _field(reader->yarn, node, "href");
		cop_import_drop(
			import, &other, "%s",
			other.value ?
				"name the included file on the command line" :
				"it is no property");
	}
}

extern void cop_yarn_read(cop_yarn_t *yarn, const cop_import_file_t *file)
{
	xml_reader_t reader = { .yarn = yarn, .file = file->name };
	xmlParserCtxt *parser;
	xmlDoc *document;
	size_t tags = 0;

	for (size_t i = 0; i < file->size; i++)
		tags += file->text[i] == '<';
	if (tags > MAX_TAGS) {
		cop_import_error(yarn->import,
				 (cop_origin_t){ .file = file->name },
				 "more than %d tags", MAX_TAGS);
		return;
	}
	if (!(parser = xmlNewParserCtxt()))
		abort();
	xmlSetGenericErrorFunc(NULL, _discard_message);
	parser->_private = &reader;
	parser->sax->serror = _on_error;
	parser->sax->entityDecl = _on_entity;
	parser->sax->attributeDecl = _on_attribute;
	document =
		xmlCtxtReadMemory(parser, file->text, (int) file->size, NULL,
				  NULL, XML_PARSE_NONET | XML_PARSE_BIG_LINES);
	if (!document || !xmlDocGetRootElement(document))
		_fail(parser, 1, "this is no XML document");
	if (!reader.failed)
		_read_element(&reader, xmlDocGetRootElement(document), true);
	xmlFreeDoc(document);
	xmlFreeParserCtxt(parser);
}
