/*
 * check_conf.c - find the errors in topology.conf that kill topology/tree
 *
 * topology/tree calls fatal() for each error that is looked for here.
 */
#include "src/plugins/topology/check_conf.h"

#include "src/plugins/compat/tree.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/common/util/memory.h"

/* How often topology/tree goes over the file to find the switches' levels. */
#define LEVEL_PASSES 21

typedef struct {
	char *name;
	char *nodes;
	char *switches;
	bool has_level;
} switch_line_t;

/* The lines belong to the table. */
typedef struct {
	s_p_hashtbl_t *table;
	switch_line_t **lines;
	int count;
} topology_file_t;

static void _free_line(void *item)
{
	switch_line_t *line = item;

	xfree(line->name);
	xfree(line->nodes);
	xfree(line->switches);
	free(line);
}

static int _parse_name(void **item, slurm_parser_enum_t type, const char *key,
		       const char *value, const char *text, char **rest)
{
	switch_line_t *line = cop_calloc(1, sizeof(*line));

	(void) type, (void) key, (void) text, (void) rest;
	line->name = xstrdup(value);
	*item = line;
	return 1;
}

static int _parse_line(void **item, slurm_parser_enum_t type, const char *key,
		       const char *value, const char *text, char **rest)
{
	static const s_p_options_t keys[] = {
		{ .key = "Nodes", .type = S_P_STRING },
		{ .key = "Switches", .type = S_P_STRING },
		{ .key = "LinkSpeed", .type = S_P_UINT32 },
		{ .key = NULL },
	};
	s_p_hashtbl_t *table = s_p_hashtbl_create(keys);
	switch_line_t *line;

	_parse_name(item, type, key, value, text, rest);
	line = *item;
	s_p_parse_line(table, *rest, rest);
	s_p_get_string(&line->nodes, "Nodes", table);
	s_p_get_string(&line->switches, "Switches", table);
	s_p_hashtbl_destroy(table);
	return 1;
}

/* IN strict - if false, reads only SwitchName, and Slurm logs no errors */
static int _read_file(topology_file_t *file, char *path, bool strict)
{
	const s_p_options_t keys[] = {
		{ "SwitchName", S_P_ARRAY, strict ? _parse_line : _parse_name,
		  .destroy = _free_line },
		{ .key = NULL },
	};
	int rc;

	*file = (topology_file_t){ .table = s_p_hashtbl_create(keys) };
	rc = s_p_parse_file(file->table, NULL, path,
			    strict ? 0 : PARSE_FLAGS_IGNORE_NEW, NULL);
	s_p_get_array((void ***) &file->lines, &file->count, "SwitchName",
		      file->table);
	return rc;
}

/* Catches a file of another kind, before Slurm logs an error for each line. */
static int _check_kind(char *path, cop_error_t *err)
{
	struct stat status;
	topology_file_t file;

	if (access(path, R_OK) < 0 || stat(path, &status) < 0)
		return cop_error_set(err, "%s", strerror(errno));
	if (!S_ISREG(status.st_mode))
		return cop_error_set(err, "it is not a regular file");
	_read_file(&file, path, false);
	s_p_hashtbl_destroy(file.table);
	if (!file.count)
		return cop_error_set(err, "it has no SwitchName line");
	if (file.count >= SWITCH_NO_PARENT)
		return cop_error_set(err, "%d switches are too many",
				     file.count);
	return 0;
}

static switch_line_t *_find_line(const topology_file_t *file, const char *name)
{
	for (int i = 0; i < file->count; i++)
		if (!strcmp(file->lines[i]->name, name))
			return file->lines[i];
	return NULL;
}

static int _check_line(const topology_file_t *file, const switch_line_t *line,
		       cop_error_t *err)
{
	const char *list = line->nodes ? line->nodes : line->switches;
	hostlist_t *names;
	bool usable;

	if (strlen(line->name) > HOST_NAME_MAX)
		return cop_error_set(err, "the name of switch %s is too long",
				     line->name);
	if (_find_line(file, line->name) != line)
		return cop_error_set(err, "switch %s is defined twice",
				     line->name);
	if (!list && COMPAT_EMPTY_LEAVES)
		return 0;
	if (!line->nodes == !line->switches)
		return cop_error_set(err,
				     "switch %s needs either Nodes or Switches",
				     line->name);
	names = hostlist_create(list);
	usable = names && (line->nodes || hostlist_count(names));
	FREE_NULL_HOSTLIST(names);
	if (!usable)
		return cop_error_set(err, "switch %s has a bad list \"%s\"",
				     line->name, list);
	return 0;
}

/* Sets has_level if every child has a level. RET -1 for an unknown child */
static int _try_level(const topology_file_t *file, switch_line_t *line,
		      cop_error_t *err)
{
	hostlist_t *names = hostlist_create(line->switches);
	bool ready = true;
	char *name;
	int rc = 0;

	while (!rc && (name = hostlist_shift(names))) {
		const switch_line_t *child = _find_line(file, name);

		if (child)
			ready &= (!child->switches || child->has_level);
		else
			rc = cop_error_set(err,
					   "switch %s has unknown child %s",
					   line->name, name);
		free(name);
	}
	hostlist_destroy(names);
	line->has_level = ready;
	return rc;
}

static int _check_levels(const topology_file_t *file, cop_error_t *err)
{
	for (int pass = 1; pass <= LEVEL_PASSES; pass++) {
		for (int i = 0; i < file->count; i++) {
			switch_line_t *line = file->lines[i];

			if (!line->switches || line->has_level)
				continue;
			if (_try_level(file, line, err) < 0)
				return -1;
			if (!line->has_level && (pass == LEVEL_PASSES))
				return cop_error_set(
					err,
					"the switches below %s form a loop, or over %d levels written from the top",
					line->name, LEVEL_PASSES);
		}
	}
	return 0;
}

extern int cop_topology_check_conf(char *path, cop_error_t *err)
{
	topology_file_t file;
	int rc = 0;

	if (_check_kind(path, err) < 0)
		return -1;
	if (_read_file(&file, path, true) != SLURM_SUCCESS)
		rc = cop_error_set(err, "it has the syntax error logged above");
	for (int i = 0; !rc && (i < file.count); i++)
		rc = _check_line(&file, file.lines[i], err);
	if (!rc)
		rc = _check_levels(&file, err);
	s_p_hashtbl_destroy(file.table);
	return rc;
}
