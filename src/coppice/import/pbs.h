/* pbs.h - a PBS site's settings, between its files and their translation */
#ifndef COP_PBS_H
#define COP_PBS_H

#include "src/coppice/import/import.h"

/* The characters that an attribute's name may have */
#define COP_PBS_ALPHABET COP_LETTERS COP_DIGITS "_.-"

typedef enum {
	COP_PBS_SERVER, /* also the scheduler, and its sched_config */
	COP_PBS_QUEUE,
	COP_PBS_NODE,
	COP_PBS_HOOK,
	COP_PBS_RESOURCE,
	COP_PBS_KINDS
} cop_pbs_kind_t;

typedef struct {
	cop_setting_t setting; /* its value is set when all is read */
	cop_vec_t items; /* char; none if it is unset */
} cop_pbs_attr_t;

typedef struct cop_pbs_object {
	cop_origin_t origin;
	const char *name;
	const char *label; /* "queue long" */
	cop_vec_t attrs; /* cop_pbs_attr_t, in file order */
	cop_map_t attr_by_name; /* in lower case */
	bool deleted;
	bool complete; /* created or listed, so all its attributes are known */

	/* What the translation finds out about a queue */
	const char *new_name;
	bool routes;
	enum {
		COP_PBS_UNSEEN,
		COP_PBS_ON_PATH,
		COP_PBS_DONE
	} route_state;
	cop_vec_t destinations, nodes; /* char */
	const struct cop_pbs_object *peer;
} cop_pbs_object_t;

/* A day's line in the holidays file, in seconds; from == to is all day */
typedef struct {
	cop_origin_t origin;
	int from, to;
	bool none;
} cop_pbs_prime_t;

typedef struct {
	cop_origin_t origin;
	time_t start, end; /* counted as timegm() would */
} cop_pbs_span_t;

typedef struct {
	cop_import_t *import;
	cop_vec_t objects[COP_PBS_KINDS]; /* cop_pbs_object_t */
	cop_map_t by_name[COP_PBS_KINDS];
	cop_pbs_object_t *server;
	size_t work; /* changes so far, which are bounded */

	cop_origin_t year_origin; /* no line if there is no YEAR */
	int year;
	cop_pbs_prime_t prime[7]; /* by tm_wday */
	cop_origin_t holidays[367]; /* by day of the year, from 1 */
	cop_vec_t dedicated; /* cop_pbs_span_t */

	const char *prefixes[3]; /* of dedicated, prime and non-prime queues */
	const char *dedicated_name; /* the window for dedicated queues */
} cop_pbs_t;

/* pbs_store.c */

extern void cop_pbs_init(cop_pbs_t *pbs, cop_import_t *import);
extern void cop_pbs_free(cop_pbs_t *pbs);

/* RET the object, or NULL if there is none */
extern cop_pbs_object_t *cop_pbs_find(const cop_pbs_t *pbs, cop_pbs_kind_t kind,
				      const char *name);

/* Finds or adds. Cuts any @server off name. RET NULL if there are too many */
extern cop_pbs_object_t *cop_pbs_object(cop_pbs_t *pbs, cop_origin_t origin,
					cop_pbs_kind_t kind, char *name);

/* op is '=', '+' or '-'. Setting "" unsets. */
extern void cop_pbs_change(cop_pbs_t *pbs, cop_origin_t origin,
			   cop_pbs_object_t *object, const char *name, char op,
			   const char *value);

/* Ends the reading: removes what is deleted or unset, and sets the values. */
extern void cop_pbs_end_input(cop_pbs_t *pbs);

/* name is in lower case. RET the attribute, or NULL if it is not set */
extern cop_pbs_attr_t *cop_pbs_peek(const cop_pbs_object_t *object,
				    const char *name);

/* As cop_pbs_peek(), and marks the attribute as translated. */
extern cop_pbs_attr_t *cop_pbs_take(const cop_pbs_object_t *object,
				    const char *name);

/* RET whether the input does not tell if the attribute is set */
extern bool cop_pbs_is_unknown(const cop_pbs_object_t *object,
			       const char *name);

/* pbs_value.c. A bad value is an error. A NULL attr gives unset. */

extern bool cop_pbs_flag(cop_pbs_t *pbs, cop_pbs_attr_t *attr, bool unset);
extern int64_t cop_pbs_integer(cop_pbs_t *pbs, cop_pbs_attr_t *attr,
			       int64_t unset);
extern int64_t cop_pbs_seconds(cop_pbs_t *pbs, cop_pbs_attr_t *attr,
			       int64_t unset);

/* The resources that have a counterpart, by COP_JOBS to COP_NODE, then GPUs */
#define COP_PBS_RESOURCES (COP_FIRST_NAMED + 1)

/* RET the resource that PBS calls name, or -1 */
extern int cop_pbs_resource(const char *name);

/* RET the amount in text, a part of attr; or -1, with an error or a note */
extern double cop_pbs_amount(cop_pbs_t *pbs, cop_pbs_attr_t *attr, int resource,
			     const char *text);

/* Adds key=cpu=4,mem=1G. Skips negative amounts, and the key if all are. */
extern void cop_pbs_write_amounts(cop_pbs_t *pbs, const char *key,
				  const double *amounts);

/* pbs_read.c */

extern void cop_pbs_read(cop_pbs_t *pbs, const cop_import_file_t *file);

/* pbs_qmgr.c */

typedef struct {
	cop_pbs_t *pbs;
	cop_origin_t origin;
	const char *active[COP_PBS_KINDS]; /* names, for commands without any */
} cop_qmgr_t;

/* RET the kind of object that word names or abbreviates, or -1 */
extern int cop_qmgr_kind(const char *word);

/* Changes line. RET false, having done nothing, if it is no qmgr command */
extern bool cop_qmgr_read(cop_qmgr_t *qmgr, char *line);

/* pbs_time.c */

/*
 * RET false, having done nothing, unless line is from holidays or
 * dedicated_time
 */
extern bool cop_pbs_read_calendar(cop_pbs_t *pbs, cop_origin_t origin,
				  const char *line);
extern void cop_pbs_write_windows(cop_pbs_t *pbs);

/* Adds the queue's When key, if any. RET false if it can never start jobs */
extern bool cop_pbs_write_when(cop_pbs_t *pbs, const cop_pbs_object_t *queue);

/* pbs_queue.c */

extern void cop_pbs_write_queue(cop_pbs_t *pbs, cop_pbs_object_t *queue);

/* pbs_limit.c */

/* For the server or an execution queue */
extern void cop_pbs_write_limits(cop_pbs_t *pbs, const cop_pbs_object_t *scope);

#endif
