/* html.c - build a page with libxml2 */
#include "src/coppice/result/html.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libxml/HTMLtree.h>
#include <libxml/xmlsave.h>

#include "src/common/util/text.h"

#define CONTENT_POLICY                                                         \
	"default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; "     \
	"form-action 'none'"

/* Aborts for want of memory, as cop_calloc() does. */
static void *_made(void *memory)
{
	if (!memory)
		abort();
	return memory;
}

extern xmlNode *cop_html_add(xmlNode *parent, const char *element)
{
	char *tag = cop_strdup(element), *class = strchr(tag, '.');
	xmlNode *node;

	if (class)
		*class ++ = '\0';
	node = _made(xmlNewChild(parent, NULL, BAD_CAST tag, NULL));
	if (class)
		cop_html_set(node, "class", "%s", class);
	free(tag);
	return node;
}

extern xmlNode *cop_html_text(xmlNode *parent, const char *element,
			      const char *format, ...)
{
	xmlNode *node = element ? cop_html_add(parent, element) : parent;
	char *text, *printable;
	va_list args;

	va_start(args, format);
	text = cop_vformat(format, args);
	va_end(args);
	printable = cop_printable(text);
	xmlAddChild(node, _made(xmlNewDocText(node->doc, BAD_CAST printable)));
	free(printable);
	free(text);
	return node;
}

extern void cop_html_set(xmlNode *node, const char *attribute,
			 const char *format, ...)
{
	va_list args;
	char *value;

	va_start(args, format);
	value = cop_vformat(format, args);
	va_end(args);
	_made(xmlSetProp(node, BAD_CAST attribute, BAD_CAST value));
	free(value);
}

static void _add_meta(xmlNode *head, const char *kind, const char *name,
		      const char *content)
{
	xmlNode *meta = cop_html_add(head, "meta");

	cop_html_set(meta, kind, "%s", name);
	cop_html_set(meta, "content", "%s", content);
}

extern xmlNode *cop_html_create(const char *title, const char *style)
{
	xmlDoc *page = _made(htmlNewDocNoDtD(NULL, NULL));
	xmlNode *root = _made(xmlNewDocNode(page, NULL, BAD_CAST "html", NULL)),
		*head = cop_html_add(root, "head");

	_made(xmlCreateIntSubset(page, BAD_CAST "html", NULL, NULL));
	xmlDocSetRootElement(page, root);
	cop_html_set(root, "lang", "en");
	_add_meta(head, "http-equiv", "Content-Type",
		  "text/html; charset=UTF-8");
	_add_meta(head, "http-equiv", "Content-Security-Policy",
		  CONTENT_POLICY);
	_add_meta(head, "name", "viewport",
		  "width=device-width, initial-scale=1");
	cop_html_text(head, "title", "%s", title);
	_made(xmlNewTextChild(head, NULL, BAD_CAST "style", BAD_CAST style));
	return cop_html_add(root, "body");
}

/* libxml2 would take the path for a URI, and report faults in its own words. */
static int _write_file(const char *path, const xmlBuffer *text)
{
	size_t size = xmlBufferLength(text);
	FILE *file = fopen(path, "we");
	bool complete;

	if (!file)
		return -1;
	complete = fwrite(xmlBufferContent(text), 1, size, file) == size;
	return (fclose(file) == 0 && complete) ? 0 : -1;
}

extern int cop_html_finish(xmlNode *body, const char *path)
{
	xmlBuffer *text = _made(xmlBufferCreate());
	xmlSaveCtxt *saver;
	int status;

	xmlBufferSetAllocationScheme(text, XML_BUFFER_ALLOC_DOUBLEIT);
	saver = _made(xmlSaveToBuffer(text, "UTF-8",
				      XML_SAVE_AS_HTML | XML_SAVE_FORMAT));
	if (xmlSaveDoc(saver, body->doc) < 0 || xmlSaveClose(saver) < 0)
		abort();
	xmlFreeDoc(body->doc);
	status = _write_file(path, text);
	xmlBufferFree(text);
	return status;
}
