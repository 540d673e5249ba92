/* page.c - a result as one page of HTML */
#include "src/coppice/result/comparison.h"
#include "src/coppice/result/html.h"
#include "src/coppice/result/result.h"

/* page.css, which the build turns into C */
extern const char cop_page_style[];

extern int cop_result_write_page(json_object *result, const char *path)
{
	xmlNode *body = cop_html_create("Coppice", cop_page_style), *table;
	json_object *runs = cop_json_get(result, "runs");

	COP_JSON_EACH (note, cop_json_get(result, "notes"))
		cop_html_text(body, "p", "%s", json_object_get_string(note));
	table = cop_html_add(body, "table");
	for (const cop_figure_t *figure = cop_run_figures; figure->title;
	     figure++) {
		xmlNode *row = cop_html_add(table, "tr");

		cop_html_text(row, "th", "%s", figure->title);
		COP_JSON_EACH (run, runs)
			cop_html_text(row, "td", "%s",
				      cop_figure_text(figure, run, NULL).text);
	}
	return cop_html_finish(body, path);
}
