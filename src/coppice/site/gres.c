/* gres.c - a node's Gres: name[:type][:no_consume][:count], with commas */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/value.h"
#include "src/coppice/site/reader.h"

#define MAX_ITEMS 64
#define MAX_GPUS 65535
#define MAX_COUNT 1e15

/* What no jobs use up, for a GRES that is not consumed */
#define PLENTY 1e12

typedef struct {
	const char *name, *type;
	double count;
} item_t;

/* RET whether word is a count, such as 4 or 10G */
static bool _read_count(const char *word, double *count)
{
	static const char units[] = "KMGTP";
	const char *rest = word + strspn(word, COP_DIGITS), *unit;

	if (rest == word || !cop_value_number(word, count))
		return false;
	if (!*rest)
		return true;
	unit = strchr(units, toupper((unsigned char) *rest));
	if (unit)
		*count = ldexp(*count, 10 * (int) (unit - units + 1));
	return unit && !rest[1];
}

/* The item points into text, which is changed. RET whether it has that form */
static bool _read_item(char *text, item_t *item)
{
	bool consumed = true;
	double count;

	*item = (item_t){ cop_text_trim(strsep(&text, ":")), NULL, 1 };
	while (text) {
		const char *word = cop_text_trim(strsep(&text, ":"));

		if (!strcasecmp(word, "no_consume"))
			consumed = false;
		else if (!text && _read_count(word, &count))
			item->count = count;
		else if (!item->type && *word)
			item->type = word;
		else
			return false;
	}
	if (!strcasecmp(item->name, "gpu"))
		item->name = "gpu";
	else if (!consumed && item->count)
		item->count = PLENTY;
	return *item->name && item->count <= MAX_COUNT;
}

/* slurmd -C and scontrol add the sockets, as in gpu:4(S:0,2). */
static void _remove_parentheses(char *text)
{
	char *to = text;

	for (; *text; text++) {
		if (*text != '(')
			*to++ = *text;
		else if (!*(text = strchrnul(text, ')')))
			break;
	}
	*to = '\0';
}

static bool _is_same_kind(const item_t *a, const item_t *b)
{
	return !strcmp(a->name, b->name) &&
	       !strcmp(a->type ? a->type : "", b->type ? b->type : "");
}

/* Sums the items of one kind and type. RET how many there are, or -1 */
static int _read_items(char *text, item_t *items)
{
	char *rest = NULL;
	int count = 0;

	_remove_parentheses(text);
	for (char *word = strtok_r(text, ",", &rest); word;
	     word = strtok_r(NULL, ",", &rest)) {
		int same = 0;

		if (count == MAX_ITEMS || !_read_item(word, &items[count]))
			return -1;
		while (!_is_same_kind(&items[same], &items[count]))
			same++;
		if (same < count)
			items[same].count += items[count].count;
		else if (items[count].count)
			count++;
	}
	return count;
}

extern void cop_site_read_gres(cop_site_reader_t *reader,
			       const cop_site_line_t *line,
			       cop_sim_node_t *node)
{
	char *text = cop_strdup(cop_site_text(line, "Gres"));
	item_t items[MAX_ITEMS];
	int count = _read_items(text, items);
	cop_vec_t others = { 0 };

	if (count < 0)
		cop_site_refuse(reader, cop_site_find(line, "Gres"),
				"expected a list such as gpu:a100:4,fpga:2");
	for (const item_t *item = items; item - items < count; item++) {
		bool is_gpu = !strcmp(item->name, "gpu");

		if (is_gpu && item->count > MAX_GPUS) {
			cop_site_refuse(reader, cop_site_find(line, "Gres"),
					"a node has at most 65535 GPUs");
		} else if (is_gpu && !node->gpus) {
			node->gpus = (int) item->count;
			if (item->type)
				node->gpu_type = cop_site_intern(reader->site,
								 item->type);
		} else {
			cop_vec_add(&others,
				    cop_format("%s%s%s:%.0f", item->name,
					       item->type ? ":" : "",
					       item->type ? item->type : "",
					       item->count));
		}
	}
	node->gres = cop_site_join(reader->site, &others, ",");
	cop_vec_free(&others, free);
	free(text);
}
