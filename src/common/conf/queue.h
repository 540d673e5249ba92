/* queue.h - drafts of QueueName lines, which other lines refer to */
#ifndef COP_CONF_QUEUE_H
#define COP_CONF_QUEUE_H

#include "src/common/conf/reader.h"

#define COP_MAX_PRIORITY 1000000000

/*
 * A Share line has the same first five keys. A Match line has the match keys,
 * in the same order.
 */
enum {
	COP_Q_NAME,
	COP_Q_CAPACITIES, /* by cop_capacity_key_t */
	COP_Q_MATCH = COP_Q_CAPACITIES + COP_CAPACITY_KEYS, /* by cop_key_t */
	COP_Q_ALLOW = COP_Q_MATCH + COP_MATCH_KEYS,
	COP_Q_DENY = COP_Q_ALLOW + COP_ENTITIES,
	COP_Q_DEFAULT_PARTITION = COP_Q_DENY + COP_ENTITIES,
	COP_Q_DEFAULT_TIME,
	COP_Q_MIN_PER_JOB,
	COP_Q_MAX_PER_JOB,
	COP_Q_MIN_TIME,
	COP_Q_MAX_TIME,
	COP_Q_STATE,
	COP_Q_ROUTE,
	COP_Q_LEAF_WHEN_FULL,
	/* From here on, keys for a queue in which jobs run */
	COP_Q_AUTO_CREATE,
	COP_Q_PRIORITY,
	COP_Q_WHEN,
	COP_Q_NODES,
	COP_Q_OWN_NODES,
	COP_Q_OWN_PARTITION,
	COP_Q_NODE_GROUPS,
	COP_Q_BACKFILL_DEPTH,
	COP_Q_PULL_FROM,
	COP_Q_DISABLE_PREEMPTION,
	COP_Q_PREEMPT_MODE,
	COP_Q_GRACE_TIME,
	COP_Q_MAX_GRACE_TIME,
	COP_Q_EXEMPT_TIME,
	COP_Q_BORROW_MAX_TIME,
	COP_Q_MAX_PREEMPTIONS,
	COP_Q_USER_SHARE,
	COP_Q_PREEMPT_WITHIN,
	COP_Q_KEYS
};

/* The bits of count keys, from first on */
#define COP_KEY_RANGE(first, count) ((COP_BIT(count) - 1) << (first))
#define COP_Q_CAPACITY_BITS COP_KEY_RANGE(COP_Q_CAPACITIES, COP_CAPACITY_KEYS)
#define COP_Q_LEAF_BITS COP_KEY_RANGE(COP_Q_CAPACITIES + COP_LEAF_CAPACITY, 2)

/* Rows of a table of keys, for the array at offset */
/* clang-format off */
#define COP_CAPACITY_ROWS(offset)                                              \
	{ "Capacity", cop_field_capacity, (offset) },                          \
	{ "MaxCapacity", cop_field_unweighted,                                 \
	  (offset) + COP_MAX_CAPACITY * sizeof(cop_capacity_t) },              \
	{ "LeafCapacity", cop_field_unweighted,                                \
	  (offset) + COP_LEAF_CAPACITY * sizeof(cop_capacity_t) },             \
	{ "LeafMaxCapacity", cop_field_unweighted,                             \
	  (offset) + COP_LEAF_MAX_CAPACITY * sizeof(cop_capacity_t) }
#define COP_ENTITY_ROWS(prefix, offset)                                        \
	{ prefix "Users", cop_field_names, (offset) },                         \
	{ prefix "Groups", cop_field_names,                                    \
	  (offset) + COP_GROUP * sizeof(cop_names_t) },                        \
	{ prefix "Accounts", cop_field_lower_names,                            \
	  (offset) + COP_ACCOUNT * sizeof(cop_names_t) }
#define COP_MATCH_ROWS(offset)                                                 \
	COP_ENTITY_ROWS("", offset),                                           \
	{ "QOS", cop_field_lower_names,                                        \
	  (offset) + COP_QOS * sizeof(cop_names_t) },                          \
	{ "WCKeys", cop_field_lower_names,                                     \
	  (offset) + COP_WCKEY * sizeof(cop_names_t) },                        \
	{ "Interactive", cop_field_interactive,                                \
	  (offset) + COP_INTERACTIVE * sizeof(cop_names_t) },                  \
	{ "Partitions", cop_field_names,                                       \
	  (offset) + COP_PARTITION * sizeof(cop_names_t) }
/* clang-format on */

struct cop_queue_draft {
	cop_draft_t draft;
	cop_queue_conf_t conf;
	cop_match_t match;
	bool declared; /* its name is valid, and not a repeat */
	cop_ref_t *parent; /* NULL below root */
	cop_ref_t *pull_from;
	cop_ref_t *when;
	cop_vec_t route; /* cop_ref_t */

	/* For the search for loops */
	enum {
		COP_ROUTE_UNSEEN,
		COP_ROUTE_ON_PATH,
		COP_ROUTE_DONE
	} route_state;
	int hops;

	bool has_shares;
	bool bad_capacity; /* its capacity has been reported as wrong */
};

/* queue.c */

extern cop_queue_draft_t *cop_queue_draft_of(const cop_queue_conf_t *conf);

/* RET the queue that ref was resolved to, or NULL. ref may be NULL. */
extern cop_queue_draft_t *cop_queue_found(const cop_ref_t *ref);

/* Reports the first key in bits that the queue sets, as having no effect. */
extern void cop_queue_refuse_keys(cop_reader_t *reader,
				  const cop_queue_draft_t *queue,
				  cop_mask_t bits, cop_origin_t origin,
				  const char *why);

/* match.c */

extern cop_parser_t cop_field_interactive; /* cop_names_t */

/* tree.c */

/* Adds root, and the queue "default" where no line declares any. */
extern void cop_queues_add_implicit(cop_reader_t *reader);

/* Links the queues, once references are looked up, and checks the links. */
extern void cop_queues_build(cop_reader_t *reader);

/* RET the queue that ref names; NULL, with an error, if it is a parent */
extern cop_queue_draft_t *cop_queues_non_parent(cop_reader_t *reader,
						const cop_ref_t *ref);

/* RET the queue that ref names; NULL, with an error, if it is a route queue */
extern cop_queue_draft_t *cop_queues_non_route(cop_reader_t *reader,
					       const cop_ref_t *ref);

/* route.c */

extern void cop_route_link(cop_reader_t *reader);

#endif
