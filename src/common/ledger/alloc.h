/* alloc.h - what one job has, or would have, on each of its nodes */
#ifndef COP_ALLOC_H
#define COP_ALLOC_H

#include "src/common/ledger/queue_assoc.h"

/* Who owns a node, as the job's queue sees it */
typedef enum {
	COP_SHARED,
	COP_OWN,
	COP_FOREIGN,
	COP_RESERVED, /* by the job's reservation: counts only for limits */
	COP_SPARE, /* held by an idle job, whoever owns the node */
	COP_OWNERSHIPS
} cop_ownership_t;

typedef struct {
	uint32_t node;
	cop_ownership_t ownership;
	const cop_tres_t *tres; /* without the resources "jobs" and "node" */
	const cop_tres_t
		*charge; /* what that costs the shares, if it is more */
} cop_node_alloc_t;

typedef struct cop_alloc {
	const cop_ledger_t *ledger;
	const cop_tres_t *total;
	const cop_tres_t
		*charge; /* what that costs the shares; often the same */
	/* The charge by ownership; NULL where the job has no such node */
	const cop_tres_t *on[COP_OWNERSHIPS];

	/* Where the job closes its nodes to others: see exclusive.h */
	struct cop_alloc *closed; /* the same nodes, whole; else NULL */
	cop_mask_t closes;

	uint32_t count;
	cop_node_alloc_t node_allocs[];
} cop_alloc_t;

/* Sets tres, which starts empty, for the nth node. RET that node */
typedef uint32_t cop_node_alloc_reader_t(void *arg, uint32_t n,
					 cop_tres_t *tres);

/*
 * Calls read for each n below count, which must give nodes in rising order.
 * Copies the licences from extra.
 */
extern cop_alloc_t *cop_alloc_create(cop_ledger_t *ledger,
				     const cop_queue_t *queue, uint32_t count,
				     cop_node_alloc_reader_t *read, void *arg,
				     const cop_tres_t *extra);

/* RET whether a node has another owner now than it is charged by */
extern bool cop_alloc_changed_hands(const cop_ledger_t *ledger,
				    const cop_queue_t *queue,
				    const cop_alloc_t *alloc);

/* Call it after setting the ownership of some nodes to COP_RESERVED. */
extern void cop_alloc_recount(cop_ledger_t *ledger, cop_alloc_t *alloc);

/*
 * Sets what the allocation costs the shares of that pool; until then it costs
 * what it holds. Call it once the reserved nodes are known, before any
 * charging.
 */
extern void cop_alloc_set_pool(cop_ledger_t *ledger, cop_alloc_t *alloc,
			       const cop_pool_t *pool);

static inline const cop_tres_t *
cop_node_alloc_charge(const cop_node_alloc_t *on)
{
	return on->charge ? on->charge : on->tres;
}

/* Makes the allocation an idle job's: all but its reserved nodes are spare. */
extern void cop_alloc_make_spare(cop_ledger_t *ledger, cop_alloc_t *alloc);

/*
 * Call it last, but for cop_alloc_set_pool(): the job keeps other jobs from all
 * that its nodes have of these resources.
 */
extern void cop_alloc_close(cop_ledger_t *ledger, cop_alloc_t *alloc,
			    cop_mask_t resources);

/* RET what the job would keep from others, were it alone on its nodes */
static inline const cop_alloc_t *cop_alloc_extent(const cop_alloc_t *alloc)
{
	return alloc->closed ? alloc->closed : alloc;
}

static inline bool cop_alloc_is_reserved(const cop_alloc_t *alloc)
{
	return alloc->on[COP_RESERVED] &&
	       alloc->on[COP_RESERVED]->of[COP_NODE] == alloc->count;
}

/* RET the allocation's entry for that node, or NULL */
extern const cop_node_alloc_t *cop_alloc_on_node(const cop_alloc_t *alloc,
						 uint32_t node);

/* Adds the allocation's nodes to a set that has room for them. */
extern void cop_alloc_add_nodes(const cop_alloc_t *alloc, cop_nodes_t *set);

/* Accepts NULL. */
extern void cop_alloc_destroy(cop_ledger_t *ledger, cop_alloc_t *alloc);

/* Adds the allocation (sign 1) to the limits of one kind, or takes it off. */
extern void cop_alloc_charge_limits(const cop_alloc_t *alloc,
				    const cop_queue_assoc_t *assoc,
				    cop_limit_kind_t kind,
				    cop_counter_t counter, int sign,
				    cop_whatif_t *whatif);

/*
 * Adds the allocation (sign 1) to the shares of the association's queue and its
 * ancestors, or takes it off.
 */
extern void cop_alloc_charge_shares(const cop_alloc_t *alloc,
				    const cop_queue_assoc_t *assoc,
				    cop_counter_t counter, int sign,
				    cop_whatif_t *whatif);

/* The same for what those shares have under jobs of guaranteed standing */
extern void cop_alloc_charge_assured(const cop_alloc_t *alloc,
				     const cop_queue_assoc_t *assoc,
				     cop_counter_t counter, int sign,
				     cop_whatif_t *whatif);

#endif
