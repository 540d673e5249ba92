/* parts.c - what the sections of the page are made of */
#include "src/coppice/result/parts.h"

extern xmlNode *cop_page_add_section(const cop_page_t *page, const char *id,
				     const char *title)
{
	xmlNode *section = cop_html_add(page->main, "section");

	cop_html_set(section, "id", "%s", id);
	cop_html_text(section, "h2", "%s", title);
	cop_html_set(cop_html_text(page->contents, "a", "%s", title), "href",
		     "#%s", id);
	return section;
}

extern void cop_page_add_letter(const cop_page_t *page, xmlNode *parent,
				size_t run)
{
	if (page->comparison.run_count > 1)
		cop_html_text(parent, "b.letter", "%s",
			      cop_comparison_letter(run).text);
}

extern void cop_page_add_run(const cop_page_t *page, xmlNode *parent,
			     size_t run)
{
	const cop_comparison_t *comparison = &page->comparison;

	cop_page_add_letter(page, parent, run);
	cop_html_text(parent, "bdi", "%s",
		      cop_json_get_bool(cop_json_at(comparison->runs, run),
					"recorded") ?
			      "What happened" :
			      cop_comparison_label(comparison, run));
}

extern void cop_page_add_link(xmlNode *parent,
			      const cop_compared_queue_t *queue)
{
	cop_html_set(cop_html_text(parent, "a.name", "%s", queue->name), "href",
		     "#queue-%zu", queue->number);
}

extern void cop_page_add_key(xmlNode *legend, const char *class,
			     const char *meaning)
{
	xmlNode *key = cop_html_add(legend, "span");

	cop_html_set(cop_html_add(key, "i"), "class", "%s", class);
	cop_html_text(key, NULL, "%s", meaning);
}

extern xmlNode *cop_page_add_table(xmlNode *parent, const char *element)
{
	return cop_html_add(cop_html_add(parent, "div.scroll"), element);
}

extern void cop_page_add_term(xmlNode *list, const char *term,
			      const char *description)
{
	xmlNode *pair = cop_html_add(list, "div");

	cop_html_text(pair, "dt", "%s", term);
	cop_html_text(pair, "dd", "%s", description);
}
