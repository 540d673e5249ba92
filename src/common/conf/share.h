/* share.h - drafts of Share lines, and the check of all capacities */
#ifndef COP_CONF_SHARE_H
#define COP_CONF_SHARE_H

#include "src/common/conf/queue.h"

typedef struct cop_share_draft {
	cop_draft_t draft;
	cop_share_conf_t share;
	cop_ref_t *name;
	char *partition;
	cop_queue_draft_t *queue; /* NULL if the line cannot be used */
	cop_ref_t *when;
	bool bad_pool; /* it is not known which pool the line means */
	struct cop_share_draft *next; /* of the same queue and pool */
} cop_share_draft_t;

/* RET a new string: the map key for a queue in a pool. pool may be NULL. */
extern char *cop_share_key(const cop_queue_draft_t *queue, const char *pool);

/* RET below 0 if a wins over b where both apply, else above 0 */
extern int cop_share_compare(const cop_share_conf_t *a,
			     const cop_share_conf_t *b);

/*
 * Checks that siblings fit in their parent, and each guarantee under its
 * ceiling, in each of the policy's phases.
 * IN shares - the first cop_share_draft_t, by cop_share_key()
 */
extern void cop_capacities_check(cop_reader_t *reader, const cop_map_t *shares);

#endif
