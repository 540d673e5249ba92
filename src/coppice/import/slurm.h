/*
 * slurm.h - what the parts of the importer of Slurm's own settings share
 *
 * Slurm tells who may preempt whom by a job's partition, or by its QOS. Either
 * is a "kind" of job here. Each kind gets the role in coppice.conf that lets
 * the same kinds preempt it as today, and kinds that are alike share a queue.
 */
#ifndef COP_IMPORT_SLURM_H
#define COP_IMPORT_SLURM_H

#include "src/common/cluster/nodes.h"
#include "src/coppice/import/import.h"
#include "src/coppice/site/reader.h"

#define COP_SLURM_MAX_QOS 4096

/* A set of partitions or of kinds, by their indexes. The import owns it. */
typedef cop_nodes_t cop_slurm_set_t;

typedef struct {
	const cop_site_line_t *line;
	int tier;
	uint32_t node_count;
	cop_slurm_set_t
		*overlaps; /* the partitions with which it shares a node */
	bool covers_default; /* it has every node of the default partition */
	const char *pool; /* NULL until the pools are written */
} cop_slurm_partition_t;

typedef enum {
	COP_SLURM_OFF,
	COP_SLURM_REQUEUE,
	COP_SLURM_CANCEL,
	COP_SLURM_SUSPEND
} cop_slurm_mode_t;

typedef enum {
	COP_SLURM_PLAIN, /* it preempts only idle jobs, and may be a guest */
	COP_SLURM_IDLE,
	COP_SLURM_OWNER,
	COP_SLURM_RANKED /* by its Priority, in a tree with PreemptWithin */
} cop_slurm_role_t;

typedef struct cop_slurm_kind {
	const cop_site_line_t *line; /* of the partition or QOS */
	const char *name;
	uint32_t index;
	cop_slurm_mode_t mode;
	int64_t grace;
	cop_slurm_set_t *partitions; /* in which its jobs may run */
	/* Kinds, never itself: those it may meet on a node, and of them... */
	cop_slurm_set_t *meets, *victims, *preemptors;

	cop_slurm_role_t role;
	/* The first kind of its owner's team, or of its tree */
	struct cop_slurm_kind *first;
	int priority;
	bool shielded; /* it needs DisablePreemption */
} cop_slurm_kind_t;

typedef struct cop_slurm_account {
	const cop_site_line_t *line; /* NULL for root */
	const char *name;
	int64_t shares;
	int64_t user_shares; /* the sum of its users'; 0 if it has none */
	struct cop_slurm_account *children, *last_child, *next;
} cop_slurm_account_t;

/* Kinds that would have had a role, and those whose jobs are in the way */
typedef struct {
	cop_slurm_set_t *kinds, *others;
} cop_slurm_miss_t;

/* Nothing of the reader outlives the translation, so names are copied. */
typedef struct {
	cop_import_t *import;
	cop_site_reader_t reader; /* with the lines below among its own */
	/* cop_site_line_t, whose keys are the columns of sacctmgr */
	cop_vec_t qos, associations;

	cop_slurm_partition_t *partitions;
	uint32_t partition_count;
	const cop_slurm_partition_t *default_partition; /* or NULL */

	bool by_qos; /* the kinds are QOS */
	cop_vec_t kinds;
	cop_slurm_kind_t *default_kind; /* of a job that names none; or NULL */

	cop_slurm_miss_t not_idle, not_owners;

	cop_slurm_account_t root;
	size_t account_count;
	cop_map_t held_qos; /* the names that some association has */
} cop_slurm_t;

/* A queue that is written, for kinds that are alike */
typedef struct {
	const char *name;
	const char *parent; /* NULL outside a tree */
	cop_slurm_kind_t *kind; /* the one that it is named after */
	cop_slurm_set_t *kinds;
} cop_slurm_queue_t;

/* slurm.c */

extern cop_slurm_set_t *cop_slurm_new_set(cop_slurm_t *slurm, size_t size);

static inline bool cop_slurm_is_empty(const cop_slurm_set_t *set)
{
	return cop_nodes_next(set, 0) == COP_NO_NODE;
}

static inline cop_slurm_kind_t *cop_slurm_kind(const cop_slurm_t *slurm,
					       uint32_t index)
{
	return slurm->kinds.items[index];
}

extern bool cop_slurm_has_victims(const cop_slurm_t *slurm);

/* RET the value of a key of slurm.conf that is on no line, or "" */
static inline const char *cop_slurm_global(const cop_slurm_t *slurm,
					   const char *key)
{
	return cop_site_text(&slurm->reader.globals, key);
}

static inline bool cop_slurm_has_gang(const cop_slurm_t *slurm)
{
	return cop_site_option(cop_slurm_global(slurm, "PreemptMode"), "GANG");
}

/* RET whether a value of Slurm's says anything: not "", ALL, NONE and so on */
extern bool cop_slurm_is_set(const char *value);

extern cop_origin_t cop_slurm_origin(cop_slurm_t *slurm,
				     const cop_site_line_t *line);

/*
 * IN line - NULL for the keys that are on no line
 * IN key - NULL for the line as a whole
 * RET the key as a setting to write a note on; it has no value if not given
 */
extern cop_setting_t *cop_slurm_setting(cop_slurm_t *slurm,
					const cop_site_line_t *line,
					const char *key);

/* RET the names of a set of kinds, or of partitions, with commas */
extern const char *cop_slurm_kind_names(cop_slurm_t *slurm,
					const cop_slurm_set_t *kinds);
extern const char *cop_slurm_partition_names(cop_slurm_t *slurm,
					     const cop_slurm_set_t *partitions);

/* RET a list with commas as "a, b, c and 7 more" */
extern const char *cop_slurm_shorten(cop_slurm_t *slurm, const char *list);

/* Adds a comment to the policy, folded, after an empty line. */
extern void cop_slurm_explain(cop_slurm_t *slurm, const char *text);

/* The steps, in this order; each is in the file of its name. */

extern void cop_slurm_read(cop_slurm_t *slurm, const cop_vec_t *files);
extern void cop_slurm_find_accounts(cop_slurm_t *slurm);
extern void cop_slurm_find_kinds(cop_slurm_t *slurm);
extern void cop_slurm_give_roles(cop_slurm_t *slurm);
extern void cop_slurm_write_queues(cop_slurm_t *slurm);
extern void cop_slurm_write_notes(cop_slurm_t *slurm);

/* slurm_sacctmgr.c: each adds to the QOS or the associations */

extern void cop_slurm_read_dump(cop_slurm_t *slurm,
				const cop_site_file_t *file);
extern void cop_slurm_read_table(cop_slurm_t *slurm,
				 const cop_site_file_t *file);

/* slurm_offer.c: lines that are comments until the site takes them up */

/*
 * Offers a queue for each account, to take the jobs of base.
 * IN match - the match key of base, or NULL if it takes all jobs
 * IN words - char: its other keys
 * RET whether there is any to offer
 */
extern bool cop_slurm_offer_accounts(cop_slurm_t *slurm,
				     const cop_slurm_queue_t *base,
				     const char *match, const cop_vec_t *words);

/* RET whether the kind is a QOS whose GrpTRES could be its guarantee */
extern bool cop_slurm_has_offer(const cop_slurm_t *slurm,
				const cop_slurm_kind_t *kind);
extern void cop_slurm_offer_qos(cop_slurm_t *slurm,
				const cop_slurm_queue_t *queue);

#endif
