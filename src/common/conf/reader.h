/*
 * reader.h - what the parts of the reader share
 *
 * source.c turns files into lines, and line.c turns each line into a draft,
 * by the table of keys of its kind. When all is read, names are looked up and
 * each kind checks its drafts against the others.
 *
 * A draft is a parsed line that is not yet checked. It records which keys were
 * given and which were wrong. Checks skip the wrong keys, so that one mistake
 * gives one error.
 */
#ifndef COP_READER_H
#define COP_READER_H

#include <stddef.h>

#include "src/common/conf/conf.h"
#include "src/common/util/text.h"

typedef struct cop_reader cop_reader_t;
typedef struct cop_queue_draft cop_queue_draft_t;

typedef enum {
	COP_LINE_GLOBAL,
	COP_LINE_QUEUE,
	COP_LINE_MATCH,
	COP_LINE_CLASS,
	COP_LINE_SHARE,
	COP_LINE_LIMIT,
	COP_LINE_POOL,
	COP_LINE_WINDOW,
	COP_LINE_KINDS
} cop_line_kind_t;

/* Every draft starts with this. */
typedef struct {
	cop_origin_t origin;
	cop_mask_t given; /* a bit for each key, by its place in the table */
	cop_mask_t wrong; /* also keys that a garbled word may have meant */
} cop_draft_t;

/* One Key=Value word, as its parser sees it */
typedef struct {
	cop_reader_t *reader;
	cop_origin_t origin;
	const char *key;
	char *text; /* not empty; the parser may change it, but not keep it */
	void *field;
	cop_error_t *err;
} cop_word_t;

/* RET 0, or -1 with word->err set */
typedef int cop_parser_t(const cop_word_t *word);

typedef struct {
	const char *name;
	cop_parser_t *parse;
	size_t offset; /* of its field in the draft */
} cop_key_spec_t;

typedef struct {
	const cop_key_spec_t *keys; /* a line starts with the first key */
	size_t key_count;
	size_t draft_size;
	size_t most; /* lines of this kind */
	void (*finish)(cop_reader_t *reader, void *draft); /* after its line */
	void (*check)(cop_reader_t *reader); /* after the last line */
} cop_line_spec_t;

/* A reference to a queue or a window, which a later line may declare */
typedef struct {
	cop_origin_t origin;
	const char *key;
	const char *name;
	bool is_window;
	void *found; /* its draft, or NULL */
} cop_ref_t;

struct cop_reader {
	cop_policy_t *policy; /* its memory holds drafts and references too */
	cop_vec_t drafts[COP_LINE_KINDS]; /* in file order */
	cop_vec_t refs; /* cop_ref_t, in file order */
	cop_map_t queues, windows, pools; /* drafts, by name */
	cop_map_t pool_of; /* drafts of pools, by partition */
	cop_queue_draft_t *root;
	size_t items; /* in lists, so far */
	cop_vec_t errors;
	bool incomplete; /* an unread part may have declared any name */
	bool stopped; /* a size limit was hit: read and report no more */
};

/* errors.c */

extern void cop_reader_error(cop_reader_t *reader, cop_origin_t origin,
			     const char *format, ...) COP_PRINTF(3, 4);

/* Reports that a size limit was hit, and ends the reading. */
extern void cop_reader_stop(cop_reader_t *reader, cop_origin_t origin,
			    const char *format, ...) COP_PRINTF(3, 4);

extern void cop_reader_warn(cop_reader_t *reader, cop_origin_t origin,
			    const char *format, ...) COP_PRINTF(3, 4);

/* Reports a line that repeats the one at first. format says what repeats. */
extern void cop_reader_repeated(cop_reader_t *reader, cop_origin_t origin,
				cop_origin_t first, const char *format, ...)
	COP_PRINTF(4, 5);

/* Moves the errors to errors, as strings, in the order of their lines. */
extern void cop_reader_take_errors(cop_reader_t *reader, cop_vec_t *errors);

/* RET the later origin. When two lines conflict, the later gets the error. */
extern cop_origin_t cop_origin_later(cop_origin_t a, cop_origin_t b);

/* source.c */

/* Unless copy is NULL, it gets a new string for cop_source_restore(). */
extern void cop_source_load(cop_reader_t *reader, const char *path,
			    bool takes_stream, char **copy);
extern void cop_source_parse(cop_reader_t *reader, const char *name,
			     const char *text);
extern void cop_source_restore(cop_reader_t *reader, const char *path);

/* line.c */

/* A line without its comments, and with its continuations joined to it */
typedef struct {
	cop_origin_t origin;
	char *text;
	const size_t *breaks; /* where in text each continuation starts */
	size_t break_count;
} cop_line_t;

extern const cop_line_spec_t *const cop_line_specs[COP_LINE_KINDS];

/* Changes the line's text. */
extern void cop_line_read(cop_reader_t *reader, const cop_line_t *line);

/* RET whether one of keys was written, and is right */
extern bool cop_draft_has(const cop_draft_t *draft, cop_mask_t keys);

/* RET whether none of keys was written, not even as a garbled word */
extern bool cop_draft_lacks(const cop_draft_t *draft, cop_mask_t keys);

/* field.c: parsers that several kinds use, with the type of their field */

/* Each returns memory that is freed with the policy. */
extern void *cop_reader_alloc(cop_reader_t *reader, size_t size);
extern char *cop_reader_strdup(cop_reader_t *reader, const char *text);

/* Calls parse on each item between commas. RET -1 at the first failure */
extern int cop_field_each(const cop_word_t *word, cop_parser_t *parse);

/* As cop_field_each(), to fill a cop_vec_t that is freed with the policy */
extern int cop_field_list(const cop_word_t *word, cop_parser_t *parse);

/* Sets an enum to the value's place in words, which ends with NULL. */
extern int cop_field_choice(const cop_word_t *word, const char *const *words);

extern cop_parser_t cop_field_yes_no; /* bool */
extern cop_parser_t cop_field_duration; /* int64_t */
extern cop_parser_t cop_field_duration_or_unlimited; /* int64_t */
extern cop_parser_t cop_field_name; /* char * */
extern cop_parser_t cop_field_name_list; /* cop_vec_t, as written */
extern cop_parser_t cop_field_names; /* cop_names_t */
extern cop_parser_t cop_field_lower_names; /* cop_names_t */
extern cop_parser_t cop_field_queue; /* cop_ref_t * */

/* Adds a reference, to be looked up when all is read. It copies name. */
extern cop_ref_t *cop_field_refer(const cop_word_t *word, const char *name);

/* RET name without any "root." before it */
extern const char *cop_field_below_root(const char *name);

/* amounts.c */

extern cop_parser_t cop_field_job_size; /* cop_amounts_t */
extern cop_parser_t cop_field_limit_max; /* cop_amounts_t */
extern cop_parser_t cop_field_capacity; /* cop_capacity_t */
extern cop_parser_t cop_field_unweighted; /* cop_capacity_t */
extern cop_parser_t cop_field_resources; /* cop_mask_t */

/* The kinds of line, a file each */

extern const cop_line_spec_t cop_global_spec, cop_queue_spec, cop_match_spec,
	cop_class_spec, cop_share_spec, cop_limit_spec, cop_pool_spec,
	cop_window_spec;

/* global.c */

/* Starts the one draft that all lines of global keys fill. */
extern void cop_global_start(cop_reader_t *reader);
extern void cop_global_set_graces(const cop_reader_t *reader,
				  cop_queue_conf_t *root);

/* pool.c */

/* RET the name of the pool that has the partition, or is the partition */
extern char *cop_pool_name_for(const cop_reader_t *reader, char *partition);

/* window.c */

/* RET the window that ref was resolved to, or NULL. ref may be NULL. */
extern const cop_window_t *cop_window_found(const cop_ref_t *ref);

#endif
