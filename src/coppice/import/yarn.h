/* yarn.h - a YARN site's settings, between its files and their translation */
#ifndef COP_YARN_H
#define COP_YARN_H

#include "src/coppice/import/import.h"

#define COP_YARN_PREFIX "yarn.scheduler.capacity."
#define COP_YARN_MAX_NAME 1000 /* of a property */

/* The partition of nodes without a label. Slurm reserves "default". */
#define COP_YARN_UNLABELLED "main"

/* Resources in a capacity's brackets: vcores, memory and GPUs */
#define COP_YARN_RESOURCES 3

typedef struct {
	cop_setting_t setting; /* named without COP_YARN_PREFIX; trimmed */
	const char *raw; /* the value with its blanks, which count in an ACL */
	bool final;
	bool expanded; /* its ${variables} have been replaced */
	bool substituted; /* another property uses it as a variable */
} cop_yarn_property_t;

typedef struct {
	unsigned kind; /* COP_CAPACITY_UNSET, _PERCENT, _WEIGHT or _AMOUNTS */
	double value; /* from 0 to 1, or the weight */
	double amounts[COP_YARN_RESOURCES];
	cop_setting_t *setting;
} cop_yarn_capacity_t;

/* A queue's capacities in one partition */
typedef struct {
	cop_yarn_capacity_t given[COP_CAPACITY_KEYS];
	cop_yarn_capacity_t guarantee; /* amounts, or part of partition */
	/* guarantee is too high: siblings' amounts are not subtracted */
	bool overstated;
	double ceiling; /* of the partition, from 0 to 1 */
	bool barred; /* the queue may not use this label */
} cop_yarn_share_t;

typedef struct cop_yarn_queue {
	cop_origin_t origin;
	const char *path; /* root.a.b */
	const char *part; /* b */
	const char *name; /* in coppice.conf; NULL for root */
	int depth;
	struct cop_yarn_queue *parent;
	cop_vec_t children;

	/*
	 * The queue that gets AutoCreate, if YARN creates leaves under this
	 * one. A queue with declared children cannot have AutoCreate. It gets a
	 * synthetic child for that, with the same path and no settings.
	 */
	struct cop_yarn_queue *creator; /* self, synthetic child or NULL */
	bool synthetic;
	bool flexible; /* auto-queue-creation-v2 */
	const char *auto_create; /* "User" or "Group", once a mapping says */

	bool mapped;
	cop_vec_t weights; /* cop_setting_t: user-settings.NAME.weight */
	cop_yarn_share_t *shares; /* by label */
} cop_yarn_queue_t;

typedef struct {
	cop_import_t *import;
	cop_vec_t properties; /* cop_yarn_property_t, in file order */
	cop_vec_t others; /* the properties that are not YARN's */
	cop_map_t by_name; /* both, by their full names */
	cop_vec_t queues; /* root, then depth first */
	cop_map_t by_path;
	cop_map_t by_part; /* by last name part; root if that is ambiguous */
	cop_vec_t labels; /* char; the first is COP_YARN_UNLABELLED */
	cop_vec_t matches; /* private to yarn_mapping.c */
	cop_yarn_queue_t *default_queue;
	bool reclaims_within; /* some queue has got UserShare=RECLAIM */
} cop_yarn_t;

/* yarn_xml.c */

extern void cop_yarn_read(cop_yarn_t *yarn, const cop_import_file_t *file);

/* yarn_value.c */

/* RET whether a property of that full name is one of YARN's */
extern bool cop_yarn_is_own(const char *name);

/* Replaces each ${name} by its value. An unknown name is an error. */
extern void cop_yarn_expand(cop_yarn_t *yarn, cop_yarn_property_t *property);

/*
 * IN format - a full name, or what follows COP_YARN_PREFIX
 * RET that property, expanded and marked as translated; or NULL
 */
extern cop_setting_t *cop_yarn_take(cop_yarn_t *yarn, const char *format, ...)
	COP_PRINTF(2, 3);

/* As cop_yarn_take(), for a key of the queue or of its template for leaves */
extern cop_setting_t *
cop_yarn_key(cop_yarn_t *yarn, const cop_yarn_queue_t *queue, const char *key);
extern cop_setting_t *cop_yarn_leaf_key(cop_yarn_t *yarn,
					const cop_yarn_queue_t *queue,
					const char *key);

/* A bad value is an error. A NULL setting gives unset. */
extern bool cop_yarn_flag(cop_yarn_t *yarn, cop_setting_t *setting, bool unset);
extern double cop_yarn_number(cop_yarn_t *yarn, cop_setting_t *setting,
			      double unset);

/* Splits text at commas, and adds each trimmed item that is not empty. */
extern void cop_yarn_split(cop_yarn_t *yarn, const char *text,
			   cop_vec_t *items);

/* yarn_tree.c */

/* Finds the queues and the labels. */
extern void cop_yarn_build(cop_yarn_t *yarn, cop_origin_t first_line);

/* RET the queue with that path, or the only one with that name; or NULL */
extern cop_yarn_queue_t *cop_yarn_find(cop_yarn_t *yarn, const char *name);

/* yarn_share.c */

extern void cop_yarn_read_shares(cop_yarn_t *yarn);

/* Adds the capacity keys to the queue's line. */
extern void cop_yarn_write_capacities(cop_yarn_t *yarn,
				      const cop_yarn_queue_t *queue);
extern void cop_yarn_write_shares(cop_yarn_t *yarn,
				  const cop_yarn_queue_t *queue);
extern void cop_yarn_write_user_limits(cop_yarn_t *yarn,
				       const cop_yarn_queue_t *leaf);

/* yarn_mapping.c */

extern void cop_yarn_read_mappings(cop_yarn_t *yarn);
extern void cop_yarn_write_mappings(cop_yarn_t *yarn);

/* yarn_queue.c */

extern void cop_yarn_write_queue(cop_yarn_t *yarn,
				 const cop_yarn_queue_t *queue);

/* Call it after all queues are written. */
extern void cop_yarn_note_preemption_within(cop_yarn_t *yarn);

/* Writes a limit on jobs, unless setting is NULL or sets none. */
extern void cop_yarn_write_job_limit(cop_yarn_t *yarn, cop_setting_t *setting,
				     const char *kind, const char *key,
				     const char *name);

#endif
