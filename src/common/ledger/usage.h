/*
 * usage.h - what a set of jobs holds, and is about to hold or give up
 *
 * Each queue has a usage record in each pool, and each limit has one for each
 * user, group or account that it binds.
 */
#ifndef COP_USAGE_H
#define COP_USAGE_H

#include "src/common/cluster/tres.h"
#include "src/common/util/ptrmap.h"
#include "src/common/util/vec.h"

typedef enum {
	COP_CLAIMED, /* by claims in progress */
	COP_LEAVING, /* the part of COP_USED and COP_CLOSED being preempted */
	/* On other queues' nodes, or see reclaim/kept.c; not in COP_CLAIMED */
	COP_GUEST_CLAIMED,
	COP_WHATIF_COUNTERS,

	COP_USED = COP_WHATIF_COUNTERS,
	COP_GUEST, /* on nodes that another queue owns; not in COP_USED */
	COP_CLOSED, /* of nodes that the jobs close, and not in COP_USED */
	COP_IDLE, /* the part of those nodes that no job holds */
	COP_COUNTERS
} cop_counter_t;

typedef struct {
	double (*of)[COP_COUNTERS]; /* by resource */
	int resources;

	/* Whether a node that several jobs share counts once in COP_USED */
	bool counts_nodes;
	cop_map_t nodes;
} cop_usage_t;

/*
 * Claims and preemptions that are only being tried. They are kept beside the
 * ledger, which stays as it is. A function that takes a what-if reads or writes
 * the ledger itself when given NULL. All zeros is an empty one.
 */
typedef struct {
	/* By usage record: COP_WHATIF_COUNTERS by resource */
	cop_ptrmap_t added;
	cop_ptrmap_t jobs; /* for whatif.c: the jobs that count as gone */
	cop_vec_t claims; /* cop_claim_t, which are not in the ledger */
} cop_whatif_t;

extern void cop_usage_init(cop_usage_t *usage, int resources);
extern void cop_usage_free(cop_usage_t *usage);

/* A what-if keeps only its own counters, and ignores the others. */
static inline void cop_usage_add(cop_usage_t *usage, cop_counter_t counter,
				 const cop_tres_t *tres, double times,
				 cop_whatif_t *whatif)
{
	double(*added)[COP_WHATIF_COUNTERS];

	if (!whatif) {
		COP_EACH_BIT (r, tres->has)
			usage->of[r][counter] += tres->of[r] * times;
	} else if (counter < COP_WHATIF_COUNTERS) {
		added = cop_ptrmap_get(&whatif->added, usage,
				       usage->resources * sizeof(*added));
		COP_EACH_BIT (r, tres->has)
			added[r][counter] += tres->of[r] * times;
	}
}

/* A job comes to a node (sign 1) or leaves it (-1), after cop_usage_add(). */
extern void cop_usage_count_node(cop_usage_t *usage, uint32_t node, int sign);

/* Only for a record that counts nodes */
extern bool cop_usage_has_node(const cop_usage_t *usage, uint32_t node);

/*
 * RET whether the record has started jobs that part, a record within it or
 *	NULL, has not. Those may be suspended, and hold no CPUs.
 */
extern bool cop_usage_has_jobs_beside(const cop_usage_t *usage,
				      const cop_usage_t *part);

/* RET the what-if's counters for one resource of the record */
static inline const double *cop_usage_added(const cop_usage_t *usage,
					    int resource,
					    const cop_whatif_t *whatif)
{
	static const double nothing[COP_WHATIF_COUNTERS];
	const double *added =
		whatif ? cop_ptrmap_find(&whatif->added, usage) : NULL;

	return added ? added + (size_t) resource * COP_WHATIF_COUNTERS :
		       nothing;
}

/* What a limit or ceiling sees: victims still count, and so do claimants. */
static inline double cop_usage_held(const cop_usage_t *usage, int resource,
				    const cop_whatif_t *whatif)
{
	const double *added = cop_usage_added(usage, resource, whatif);
	const double *of = usage->of[resource];

	return of[COP_USED] + of[COP_CLOSED] + of[COP_GUEST] + of[COP_CLAIMED] +
	       of[COP_GUEST_CLAIMED] + added[COP_CLAIMED] +
	       added[COP_GUEST_CLAIMED];
}

/* The part of that which is no use of a guarantee */
static inline double cop_usage_visiting(const cop_usage_t *usage, int resource,
					const cop_whatif_t *whatif)
{
	const double *of = usage->of[resource];

	return of[COP_GUEST] + of[COP_GUEST_CLAIMED] +
	       cop_usage_added(usage, resource, whatif)[COP_GUEST_CLAIMED];
}

/* What a guarantee sees: claimants as running, and victims as gone. */
static inline double cop_usage_standing(const cop_usage_t *usage, int resource,
					const cop_whatif_t *whatif)
{
	const double *added = cop_usage_added(usage, resource, whatif);
	const double *of = usage->of[resource];

	return of[COP_USED] + of[COP_CLOSED] + of[COP_CLAIMED] -
	       of[COP_LEAVING] + added[COP_CLAIMED] - added[COP_LEAVING];
}

#endif
