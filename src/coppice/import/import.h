/*
 * import.h - turn another scheduler's settings into a coppice.conf
 *
 * An importer reads its files into tables of settings, and then takes from
 * them what it can translate. Whatever is left is listed as not carried over,
 * so nothing is lost in silence.
 */
#ifndef COP_IMPORT_H
#define COP_IMPORT_H

#include "src/common/policy/policy.h"
#include "src/common/util/text.h"

#define COP_IMPORT_MAX_BYTES (8 << 20) /* of all files together */
#define COP_IMPORT_MAX_ERRORS 100 /* that are shown */

typedef struct {
	const char *name;
	const char *text;
	size_t size;
	bool is_answer; /* of a command, whose lines nobody can look up */
} cop_import_file_t;

/* One run of an importer. It owns all that the functions below return. */
typedef struct {
	bool given_only; /* set by the caller: open no file that another names
			  */

	cop_vec_t errors; /* char: "FILE:LINE: message" */
	cop_vec_t warnings; /* char: the notes, with their FILE:LINE */

	cop_vec_t lines; /* of the policy */
	/* char: for the comments at the top */
	cop_vec_t rough, dropped, kept, slurm;
	cop_map_t names; /* the queue names in use */
	size_t bytes; /* of output and work so far */
	cop_vec_t memory;
} cop_import_t;

typedef struct {
	const char *name; /* on the command line */
	const char *title;
	/* files holds cop_import_file_t, and at least one. */
	void (*translate)(cop_import_t *import, const cop_vec_t *files);
} cop_importer_t;

extern const cop_importer_t cop_pbs_importer, cop_slurm_importer,
	cop_yarn_importer;

/*
 * IN import - all zeros; free it afterwards with cop_import_free()
 * RET a new string, a coppice.conf that loads; or NULL, with errors
 */
extern char *cop_import_run(cop_import_t *import,
			    const cop_importer_t *importer,
			    const cop_vec_t *files);

extern void cop_import_free(cop_import_t *import);

/* For importers: memory */

extern void *cop_import_alloc(cop_import_t *import, size_t size);
extern char *cop_import_text(cop_import_t *import, const char *format, ...)
	COP_PRINTF(2, 3);

/* RET the strings in items, with commas between them */
extern char *cop_import_join(cop_import_t *import, const cop_vec_t *items);

/*
 * Charges bytes to a budget, because a small input can ask for a huge policy.
 * Lines and notes are charged as they are added.
 * RET false, with an error, once the budget is exceeded
 */
extern bool cop_import_spend(cop_import_t *import, cop_origin_t origin,
			     size_t bytes);

/* For importers: errors and notes */

extern void cop_import_error(cop_import_t *import, cop_origin_t origin,
			     const char *format, ...) COP_PRINTF(3, 4);

/* A setting of the other scheduler */
typedef struct {
	cop_origin_t origin;
	const char *owner; /* such as "queue long", or NULL */
	const char *name;
	const char *value;
	bool taken; /* it is translated, or has a note or an error */
	bool refused; /* an error names it already */
} cop_setting_t;

/* An error or a note. Each marks the setting as taken; format is the reason. */
extern void cop_import_bad(cop_import_t *import, cop_setting_t *setting,
			   const char *format, ...) COP_PRINTF(3, 4);
extern void cop_import_note(cop_import_t *import, bool rough,
			    cop_setting_t *setting, const char *format, ...)
	COP_PRINTF(4, 5);

/* Note that a setting is carried over only roughly, or not at all. */
#define cop_import_rough(import, ...) cop_import_note(import, true, __VA_ARGS__)
#define cop_import_drop(import, ...) cop_import_note(import, false, __VA_ARGS__)

/* Why a setting is not carried over. With a NULL reason it needs no note. */
typedef struct {
	const char *pattern; /* for fnmatch(), in any case; NULL ends a table */
	const char *reason;
} cop_import_hint_t;

/* Unless the setting is taken, drops it for the first hint that matches. */
extern void cop_import_leftover(cop_import_t *import, cop_setting_t *setting,
				const cop_import_hint_t *hints);

/* Adds a line that slurm.conf needs to the comment at the top. */
extern void cop_import_slurm(cop_import_t *import, const char *format, ...)
	COP_PRINTF(2, 3);

/* Adds a setting that stays Slurm's to the comment at the top. */
extern void cop_import_keep(cop_import_t *import, const char *format, ...)
	COP_PRINTF(2, 3);

/* For importers: the policy */

/* A comment, with an empty line before it if it is a heading */
extern void cop_import_comment(cop_import_t *import, bool heading,
			       const char *text);

/* Starts a line with its first word. An error in the line is put at origin. */
extern void cop_import_line(cop_import_t *import, cop_origin_t origin,
			    const char *format, ...) COP_PRINTF(3, 4);

/* Adds a word to the last line. */
extern void cop_import_word(cop_import_t *import, const char *format, ...)
	COP_PRINTF(2, 3);

/* Adds key=name, or key=a,b unless names is empty; in quotes if need be. */
extern void cop_import_name(cop_import_t *import, const char *key,
			    const char *name);
extern void cop_import_names(cop_import_t *import, const char *key,
			     const cop_vec_t *names);

/* RET whether coppice.conf can hold the name; if not, that is noted */
extern bool cop_import_can_name(cop_import_t *import, cop_setting_t *setting,
				const char *name);

/*
 * IN parent - an earlier result of this function, or NULL
 * RET a full queue name that is valid, unused, and as close to name as it can
 * be. A changed name gets a note.
 */
extern const char *cop_import_queue_name(cop_import_t *import,
					 cop_origin_t origin,
					 const char *parent, const char *name);

/* render.c. RET a new string that loads, or NULL with errors */
extern char *cop_import_render(cop_import_t *import, const char *title);

/* A line of the policy, before it is folded */
typedef struct {
	cop_origin_t origin;
	cop_vec_t words; /* char */
} cop_import_line_t;

#endif
