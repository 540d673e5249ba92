/*
 * reader.h - what the readers of slurm.conf and the topology share
 *
 * The first fault is kept as the reader's error. A step that comes after it
 * does no harm, and its result is not used.
 */
#ifndef COP_SITE_READER_H
#define COP_SITE_READER_H

#include "src/common/util/text.h"
#include "src/coppice/site/site.h"

typedef struct {
	const char *file;
	int line; /* 0 for the file as a whole */
} cop_site_place_t;

/* Key=value. Its text is the site's. */
typedef struct {
	const char *key, *value;
	cop_site_place_t place;
} cop_site_pair_t;

/* A line such as NodeName=..., or all the keys that are on no such line */
typedef struct cop_site_line {
	cop_site_pair_t head;
	cop_map_t pairs; /* cop_site_pair_t, by key in lower case */
	const struct cop_site_line *defaults; /* for the keys that it lacks */
} cop_site_line_t;

/* A file that has been read already, as one on the command line */
typedef struct {
	const char *path;
	const char
		*text; /* with a NUL after its size bytes, and none in them */
	size_t size;
	bool parsed;
	bool is_answer; /* of a command, whose lines nobody can look up */
} cop_site_file_t;

static inline cop_site_place_t cop_site_place(const cop_site_file_t *file,
					      int line)
{
	return (cop_site_place_t){ file->path, file->is_answer ? 0 : line };
}

typedef struct {
	cop_site_t *site;
	const char *path; /* of slurm.conf */
	char *error;
	/* cop_site_file_t, borrowed. An Include of that name takes it. */
	cop_vec_t given;
	bool given_only; /* an Include opens no file */

	cop_site_line_t globals;
	cop_vec_t lines; /* cop_site_line_t, in the order of the files */
	cop_vec_t pairs; /* owns every cop_site_pair_t */
	cop_map_t nodes; /* cop_sim_node_t by name */
	cop_map_t node_sets; /* cop_site_line_t by name */
	size_t bytes, files, names; /* as counted against the limits */
} cop_site_reader_t;

/* site.c */

/* RET a reader with an empty site */
extern cop_site_reader_t cop_site_start_reader(const char *path);

/* Frees all but the site and the error. */
extern void cop_site_free_reader(cop_site_reader_t *reader);

/* reader.c */

extern void cop_site_fail(cop_site_reader_t *reader, cop_site_place_t place,
			  const char *format, ...) COP_PRINTF(3, 4);

/* Fails with "Key=value: cause". */
extern void cop_site_refuse(cop_site_reader_t *reader,
			    const cop_site_pair_t *pair, const char *cause);

/* Adds a sentence to the site's notes, unless it is there. */
extern void cop_site_note(cop_site_reader_t *reader, const char *format, ...)
	COP_PRINTF(2, 3);

/* RET the site's one copy of text */
extern const char *cop_site_intern(cop_site_t *site, const char *text);

/* RET the site's copy of the names in one string; NULL if there is no name */
extern const char *cop_site_join(cop_site_t *site, const cop_vec_t *names,
				 const char *separator);

/* Starts a line, which the reader owns. */
extern cop_site_line_t *cop_site_add_line(cop_site_reader_t *reader,
					  cop_site_pair_t head);

extern void cop_site_add_pair(cop_site_reader_t *reader, cop_site_line_t *line,
			      cop_site_pair_t pair);

/* RET whether the line starts with that key */
extern bool cop_site_is(const cop_site_line_t *line, const char *key);

/*
 * Adds a DEFAULT line to defaults, or gives those to any other line.
 * RET whether it is a DEFAULT line
 */
extern bool cop_site_apply_defaults(cop_site_line_t *line,
				    cop_site_line_t *defaults);

/* Copies into the line what it has by default, which later lines may change. */
extern void cop_site_keep_defaults(cop_site_line_t *line);

/* Notes each key of the line that is not in known, a list with commas. */
extern void cop_site_note_unknown(cop_site_reader_t *reader,
				  const cop_site_line_t *line,
				  const char *known);

/* values.c. Keys and words are compared in any letter case. */

/* RET the key's pair on the line or in its defaults, or NULL */
extern const cop_site_pair_t *cop_site_find(const cop_site_line_t *line,
					    const char *key);

/* RET the key's value, or "" */
extern const char *cop_site_text(const cop_site_line_t *line, const char *key);

/*
 * IN list - words with commas: bf_continue,bf_window=60
 * RET what follows that word, such as "=60" or ",bf_w"; NULL if it is not there
 */
extern const char *cop_site_option(const char *list, const char *word);

/* These three take a pair or NULL, and return usual for NULL. */

/* UNLIMITED is most. */
extern uint32_t cop_site_number(cop_site_reader_t *reader,
				const cop_site_pair_t *pair, uint32_t most,
				uint32_t usual);

/* RET seconds, or 0 for UNLIMITED */
extern uint32_t cop_site_minutes(cop_site_reader_t *reader,
				 const cop_site_pair_t *pair, uint32_t usual);

extern bool cop_site_flag(cop_site_reader_t *reader,
			  const cop_site_pair_t *pair, bool usual);

/* RET whether that many more names may be listed */
extern bool cop_site_count_names(cop_site_reader_t *reader,
				 const cop_site_pair_t *pair, size_t count);

/*
 * Adds a new string to names for each host of the pair's list, if it has one.
 */
extern void cop_site_expand(cop_site_reader_t *reader,
			    const cop_site_pair_t *pair, cop_vec_t *names);

/* files.c */

/* RET the site's copy of name's path, which is from the folder of slurm.conf */
extern const char *cop_site_path(cop_site_reader_t *reader, const char *name);

/* IN from - where the file is named. RET its new text, or NULL */
extern char *cop_site_load(cop_site_reader_t *reader, const char *path,
			   cop_site_place_t from, size_t *size);

/* Adds a file in the form of slurm.conf to the reader's lines and globals. */
extern void cop_site_parse(cop_site_reader_t *reader, const char *path);

/* The same for a given file, unless an Include has taken it already */
extern void cop_site_parse_given(cop_site_reader_t *reader,
				 cop_site_file_t *file);

/* yaml.c: adds the default topology of topology.yaml as SwitchName lines */
extern void cop_site_parse_yaml(cop_site_reader_t *reader, const char *path);

/* gres.c: sets the node's gpus, gpu_type and gres by the line's Gres */
extern void cop_site_read_gres(cop_site_reader_t *reader,
			       const cop_site_line_t *line,
			       cop_sim_node_t *node);

/* The steps, in this order; each is in the file of its name. */
extern void cop_site_read_settings(cop_site_reader_t *reader);
extern void cop_site_read_nodes(cop_site_reader_t *reader);
extern void cop_site_read_partitions(cop_site_reader_t *reader);
extern void cop_site_read_topology(cop_site_reader_t *reader);
extern void cop_site_note_unmodelled(cop_site_reader_t *reader);

#endif
