/* slurm.c - import a site's own Slurm settings: the steps, and what they share
 */
#include "src/coppice/import/slurm.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LISTED 4 /* names in a note */
#define COMMENT_WIDTH 76

/* The values with which a key changes nothing */
#define NEUTRAL "ALL,NO,NONE,N/A,(null),UNLIMITED,INFINITE,0,-1,00:00:00"

extern cop_slurm_set_t *cop_slurm_new_set(cop_slurm_t *slurm, size_t size)
{
	cop_slurm_set_t *set = cop_nodes_create(size);

	cop_vec_add(&slurm->import->memory, set);
	return set;
}

extern bool cop_slurm_has_victims(const cop_slurm_t *slurm)
{
	COP_EACH (const cop_slurm_kind_t, kind, &slurm->kinds)
		if (!cop_slurm_is_empty(kind->victims))
			return true;
	return false;
}

extern bool cop_slurm_is_set(const char *value)
{
	return *value && !cop_site_option(NEUTRAL, value);
}

static cop_origin_t _origin(cop_slurm_t *slurm, cop_site_place_t place)
{
	return (cop_origin_t){
		.file = cop_import_text(slurm->import, "%s", place.file),
		.line = place.line,
	};
}

extern cop_origin_t cop_slurm_origin(cop_slurm_t *slurm,
				     const cop_site_line_t *line)
{
	return _origin(slurm, line->head.place);
}

extern cop_setting_t *cop_slurm_setting(cop_slurm_t *slurm,
					const cop_site_line_t *line,
					const char *key)
{
	cop_import_t *import = slurm->import;
	cop_setting_t *setting = cop_import_alloc(import, sizeof(*setting));
	const cop_site_pair_t *pair =
		key ? cop_site_find(line ? line : &slurm->reader.globals, key) :
		      NULL;

	setting->name = key;
	if (line) {
		setting->origin = cop_slurm_origin(slurm, line);
		*(key ? &setting->owner : &setting->name) = cop_import_text(
			import, "%s %s",
			cop_site_is(line, "PartitionName") ? "partition" :
							     line->head.key,
			line->head.value);
	}
	if (pair) {
		setting->origin = _origin(slurm, pair->place);
		setting->value = pair->value;
	}
	return setting;
}

static const char *_join(cop_slurm_t *slurm, cop_vec_t *names)
{
	const char *list = cop_import_join(slurm->import, names);

	cop_vec_free(names, NULL);
	return list;
}

extern const char *cop_slurm_kind_names(cop_slurm_t *slurm,
					const cop_slurm_set_t *kinds)
{
	cop_vec_t names = { 0 };

	COP_EACH_NODE (i, kinds)
		cop_vec_add(&names, cop_slurm_kind(slurm, i)->name);
	return _join(slurm, &names);
}

extern const char *cop_slurm_partition_names(cop_slurm_t *slurm,
					     const cop_slurm_set_t *partitions)
{
	cop_vec_t names = { 0 };

	COP_EACH_NODE (i, partitions)
		cop_vec_add(&names, slurm->partitions[i].line->head.value);
	return _join(slurm, &names);
}

extern const char *cop_slurm_shorten(cop_slurm_t *slurm, const char *list)
{
	const char *text = "";
	size_t count = 1;

	for (const char *at = list; (at = strchr(at, ',')); at++)
		count++;
	for (size_t i = 0; i < count; i++) {
		int length = (int) strcspn(list, ",");
		const char *between = (i + 1 == count) ? " and " : ", ";

		if (i == MAX_LISTED && i + 1 < count)
			return cop_import_text(slurm->import, "%s and %zu more",
					       text, count - i);
		text = cop_import_text(slurm->import, "%s%s%.*s", text,
				       i ? between : "", length, list);
		list += length + 1;
	}
	return text;
}

extern void cop_slurm_explain(cop_slurm_t *slurm, const char *text)
{
	for (bool first = true; *text; first = false) {
		size_t length = strcspn(text, " "), next;

		while (text[length] &&
		       (next = length + 1 + strcspn(text + length + 1, " ")) <=
			       COMMENT_WIDTH)
			length = next;
		cop_import_comment(slurm->import, first,
				   cop_import_text(slurm->import, "%.*s",
						   (int) length, text));
		text += length + (text[length] == ' ');
	}
}

static void _translate(cop_import_t *import, const cop_vec_t *files)
{
	static void (*const steps[])(cop_slurm_t *) = { cop_slurm_find_accounts,
							cop_slurm_find_kinds,
							cop_slurm_give_roles,
							cop_slurm_write_queues,
							cop_slurm_write_notes };
	cop_slurm_t slurm = { .import = import,
			      .reader = cop_site_start_reader("") };
	cop_site_reader_t *reader = &slurm.reader;

	cop_slurm_read(&slurm, files);
	for (size_t i = 0;
	     i < COP_COUNT(steps) && !reader->error && !import->errors.count;
	     i++)
		steps[i](&slurm);
	if (reader->error)
		cop_import_error(import, (cop_origin_t){ 0 }, "%s",
				 reader->error);
	free(reader->error);
	cop_site_free_reader(reader);
	cop_site_destroy(reader->site);
	cop_vec_free(&slurm.qos, NULL);
	cop_vec_free(&slurm.associations, NULL);
	cop_vec_free(&slurm.kinds, NULL);
	cop_map_free(&slurm.held_qos, NULL);
}

const cop_importer_t cop_slurm_importer = { "slurm", "Slurm", _translate };
