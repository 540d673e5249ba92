/*
 * policy.h - what a coppice.conf says, checked and with names resolved
 *
 * conf/conf.h makes a policy, which owns all that it points to. Its user may
 * add resources. Nothing else in it ever changes, so threads may share it.
 */
#ifndef COP_POLICY_H
#define COP_POLICY_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "src/common/policy/resource.h"
#include "src/common/util/map.h"
#include "src/common/util/vec.h"

/* Levels of queues below root, auto-created leaves included */
#define COP_MAX_DEPTH 8

/* Route queues that a job may pass through */
#define COP_MAX_HOPS 16

/* A duration or count that is not set, or UNLIMITED. Durations are seconds. */
#define COP_UNLIMITED INT64_MAX

typedef struct cop_queue_conf cop_queue_conf_t;

/* Where a line starts. file is NULL for something implicit, such as root. */
typedef struct {
	const char *file;
	int line;
	int order; /* rises with each line read, through every Include */
} cop_origin_t;

/* RET a new, printable "FILE:LINE: message", less the parts that are unset */
extern char *cop_origin_message(cop_origin_t origin, const char *message);

/* A key's list. Accounts, QOS and WCKeys are in lower case. */
typedef struct {
	cop_vec_t names; /* char, sorted by strcmp(), without "*" */
	bool any; /* the list has "*" */
} cop_names_t;

/* cpu=64,mem=1G,gres/gpu=15% */
typedef struct {
	cop_mask_t named;
	cop_mask_t percent; /* resources given as a pool fraction, 0 to 1 */
	double *values; /* by resource, up to the last named; mem in MB */
} cop_amounts_t;

typedef struct {
	enum {
		COP_CAPACITY_UNSET,
		COP_CAPACITY_PERCENT, /* value, from 0 to 1 */
		COP_CAPACITY_WEIGHT, /* value; only for Capacity */
		COP_CAPACITY_AMOUNTS, /* amounts, with no percent and no jobs */
	} kind;
	double value;
	cop_amounts_t amounts;
} cop_capacity_t;

typedef enum {
	COP_CAPACITY,
	COP_MAX_CAPACITY,
	COP_LEAF_CAPACITY,
	COP_LEAF_MAX_CAPACITY,
	COP_CAPACITY_KEYS
} cop_capacity_key_t;

typedef enum {
	COP_CHARGE_ALLOCATED,
	COP_CHARGE_NODE_SHARE /* see ledger/node_share.h */
} cop_charge_t;

typedef struct {
	cop_origin_t origin;
	char *name;
	cop_vec_t partitions; /* char; may be empty, to set other keys alone */
	cop_mask_t share_by; /* 0: cpu, mem and each GRES present */
	cop_charge_t charge;
} cop_pool_conf_t;

typedef struct {
	cop_origin_t origin;
	char *name;
	unsigned days; /* bit tm_wday; all seven if not given */
	int from, to; /* seconds after midnight; to <= from wraps */
	cop_vec_t holidays; /* char, "2027-01-01", sorted: Except */
	time_t start, end; /* 0 where not given */
	int64_t spill; /* COP_UNLIMITED if not given */
	bool dedicated;
} cop_window_t;

/* A Share line. A key that it leaves unset keeps the queue's own value. */
typedef struct {
	cop_origin_t origin;
	/* For a partition that a PoolName line lists, that pool. NULL is all.
	 */
	char *pool;
	const cop_window_t *when; /* or NULL */
	bool when_outside;
	cop_mask_t when_bit; /* by the policy's share_windows; 0 without When */
	cop_capacity_t capacities[COP_CAPACITY_KEYS];
} cop_share_conf_t;

/* One way in which the windows of Share lines can stand at some time */
typedef struct {
	cop_mask_t open; /* by the policy's share_windows */
	time_t until; /* from then on it never comes again; or COP_UNLIMITED */
} cop_phase_t;

/* The match keys. The first three also say whom a limit or an ACL is about. */
typedef enum {
	COP_USER,
	COP_GROUP,
	COP_ACCOUNT,
	COP_ENTITIES,
	COP_EVERYONE = COP_ENTITIES,
	COP_QOS = COP_ENTITIES,
	COP_WCKEY,
	COP_INTERACTIVE, /* its one name is COP_YES or COP_NO */
	COP_PARTITION,
	COP_MATCH_KEYS
} cop_key_t;

#define COP_YES "YES"
#define COP_NO "NO"

/* A rule that picks a queue: a Match line, or match keys on a QueueName line */
typedef struct {
	cop_origin_t origin;
	size_t order; /* its place in the policy's matches */
	cop_queue_conf_t *queue;
	cop_names_t keys[COP_MATCH_KEYS];
} cop_match_t;

/* A higher class is a safer one. */
typedef enum {
	COP_CLASS_IDLE = -1,
	COP_CLASS_NORMAL,
	COP_CLASS_GUARANTEED,
} cop_class_t;

/* A Class line. Its match's queue is root if the line names none. */
typedef struct {
	cop_match_t match;
	cop_class_t job_class;
} cop_class_conf_t;

typedef enum {
	COP_USER_SHARE_NO,
	COP_USER_SHARE_ORDER,
	COP_USER_SHARE_RECLAIM,
} cop_user_share_t;

typedef enum {
	COP_STATE_UP,
	COP_STATE_DOWN,
	COP_STATE_DRAIN,
	COP_STATE_INACTIVE
} cop_queue_state_t;

struct cop_queue_conf {
	cop_origin_t origin;
	char *name; /* in full, without "root." */
	size_t index; /* its place in the policy's queues */
	int depth; /* root is 0 */
	cop_queue_conf_t *parent;
	cop_vec_t children; /* cop_queue_conf_t, in file order */

	cop_capacity_t capacities[COP_CAPACITY_KEYS];
	cop_vec_t shares; /* cop_share_conf_t; the first that applies wins */
	cop_vec_t matches; /* cop_match_t that lead here, borrowed */
	cop_vec_t route; /* cop_queue_conf_t, borrowed; there is no loop */
	cop_queue_conf_t *pull_from; /* both are declared leaves */
	cop_key_t auto_create; /* COP_EVERYONE if it makes no leaves */
	bool refuse_when_full;

	/* As written on this line. Each binds the whole subtree. */
	cop_names_t allow[COP_ENTITIES], deny[COP_ENTITIES];
	cop_amounts_t min_per_job, max_per_job; /* no percent, no jobs */
	int64_t min_time, max_time; /* 0, COP_UNLIMITED */
	cop_queue_state_t state;
	const cop_window_t *when;
	bool when_outside;
	char *nodes, *own_nodes; /* host lists, or NULL */
	cop_vec_t own_partitions; /* char; their nodes join own_nodes */

	/* Inherited from the parent unless set. Root has the global values. */
	char *default_partition;
	int64_t default_time; /* 0 if none */
	int priority;
	cop_vec_t node_groups; /* char */
	int64_t backfill_depth;
	int64_t borrow_max_time;
	bool disable_preemption;
	bool cancel; /* PreemptMode=CANCEL */
	bool suspend; /* PreemptMode=SUSPEND */
	int64_t grace_time;
	int64_t max_grace_time; /* 0 if none; never lowers grace_time */
	int64_t exempt_time; /* 0 if none */
	int64_t max_preemptions;
	cop_user_share_t user_share;
	bool preempt_within;
};

typedef enum {
	COP_LIMIT_RUNNING,
	COP_LIMIT_SOFT,
	COP_LIMIT_SUBMITTED,
	COP_LIMIT_PENDING,
	COP_LIMIT_KINDS
} cop_limit_kind_t;

/* Two limits that differ only in max never name the same resource. */
typedef struct {
	cop_origin_t origin;
	cop_limit_kind_t kind;
	cop_key_t entity;
	char *name; /* NULL for "*" and for COP_EVERYONE */
	const cop_queue_conf_t *queue; /* root if the line names none */
	char *partition; /* NULL if the line names none */
	cop_amounts_t max; /* jobs is never a percent */
} cop_limit_t;

typedef enum {
	COP_MODE_REPORT,
	COP_MODE_LIMIT,
	COP_MODE_RECLAIM
} cop_mode_t;

typedef struct {
	cop_resources_t resources; /* all that the file names */
	cop_vec_t files; /* char: what origins point at */

	/* cop_queue_conf_t: root, then depth first, siblings in file order */
	cop_vec_t queues;
	cop_vec_t matches; /* cop_match_t, in file order */
	cop_vec_t classes; /* cop_class_conf_t, in file order */
	cop_vec_t limits; /* cop_limit_t, in file order */
	cop_vec_t pools; /* cop_pool_conf_t; no partition is in two */
	cop_vec_t windows; /* cop_window_t */
	cop_vec_t share_windows; /* those of them that Share lines name */
	cop_vec_t phases; /* cop_phase_t; at least one */

	/* If the file has no QueueName line, this is "default", at 100%. */
	const cop_queue_conf_t *default_queue;
	cop_mode_t mode;
	int64_t express_priority; /* COP_UNLIMITED if off */
	int64_t reclaim_after;
	int64_t starve_after;
	int64_t round_interval;
	double round_limit; /* these three from 0 to 1 */
	double termination_factor;
	double dead_zone;
	bool balance;
	int64_t usage_half_life; /* 0 if off */
	const char *burst_buffer; /* the site's own plugin, or NULL */

	/* char: "FILE:LINE: message", for lines that may mislead */
	cop_vec_t warnings;
	cop_vec_t memory; /* blocks that are freed with the policy */
} cop_policy_t;

/* The file's word for each value of those enums, and then a NULL */
extern const char *const cop_key_words[]; /* of a match: Users */
extern const char *const cop_state_words[];
extern const char *const cop_limit_words[];
extern const char *const cop_mode_words[];
extern const char *const cop_charge_words[];
extern const char *const cop_user_share_words[];

/* RET idle, normal or guaranteed */
extern const char *cop_class_word(cop_class_t job_class);

/* RET whether word, in any case, is a class; only then is job_class set */
extern bool cop_class_parse(const char *word, cop_class_t *job_class);

/* By cop_key_t up to COP_EVERYONE, for messages: user */
extern const char *const cop_entity_nouns[];

/* Accepts NULL. */
extern void cop_policy_destroy(cop_policy_t *policy);

/* RET whether the key was written at all */
extern bool cop_names_given(const cop_names_t *names);

/* RET whether the list has name or "*". Only "*" matches a NULL name. */
extern bool cop_names_has(const cop_names_t *names, const char *name);

/* RET whether the queue is a parent of declared queues, and so takes no job */
extern bool cop_queue_conf_is_parent(const cop_queue_conf_t *queue);

/* RET whether the line is about that pool, in its window or not */
extern bool cop_share_conf_covers(const cop_share_conf_t *line,
				  const char *pool);

/* RET whether the line holds while just those share_windows are open */
static inline bool cop_share_conf_holds(const cop_share_conf_t *line,
					cop_mask_t open)
{
	return !line->when || !(open & line->when_bit) == line->when_outside;
}

/*
 * IN open - the share_windows that are open
 * RET the Share line that sets a capacity key of the queue there, or NULL
 */
extern const cop_share_conf_t *
cop_queue_conf_share(const cop_queue_conf_t *conf, const char *pool,
		     cop_mask_t open, cop_capacity_key_t key);

/* RET the value that this line or else the queue's own gives; may be unset */
extern const cop_capacity_t *
cop_queue_conf_capacity(const cop_queue_conf_t *conf, const char *pool,
			cop_mask_t open, cop_capacity_key_t key,
			bool *from_share_line);

#endif
