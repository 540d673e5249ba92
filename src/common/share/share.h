/* share.h - divide each pool among the queues */
#ifndef COP_SHARE_H
#define COP_SHARE_H

#include "src/common/ledger/job.h"

/* Sets guarantees and ceilings where a pool is stale, or a window has turned.
 */
extern void cop_shares_divide(cop_ledger_t *ledger);

/* RET the amount that its Capacity asks for, before any cut; else 0 */
extern double cop_share_written_amount(const cop_ledger_t *ledger,
				       const cop_share_t *share, int resource);

/*
 * RET the resources by which a job of size tres is checked against the
 * guarantee. With none, the guarantee gives the job nothing.
 */
static inline cop_mask_t cop_share_judged(const cop_share_t *share,
					  const cop_tres_t *tres)
{
	cop_mask_t named = share->named & tres->has;

	return named ? named : share->pool->share_by & tres->has;
}

/* RET how many more jobs of that size fit a guarantee */
extern double cop_share_guarantees(const cop_share_t *share,
				   const cop_tres_t *tres,
				   const cop_whatif_t *whatif);

/* As cop_share_top_guarantee(), for the queue's ceiling */
extern double cop_share_top_ceiling(const cop_share_t *share, int resource);

/*
 * RET the greatest guarantee that the queue can come to have: with its pool
 * whole, in the best of the Share windows that lie ahead, and for an
 * auto-created leaf while it holds its LeafCapacity. It is as of the last
 * cop_shares_divide().
 */
extern double cop_share_top_guarantee(const cop_share_t *share, int resource);

/* RET the same, but with the Share windows as they are now */
extern double cop_share_whole_guarantee(const cop_share_t *share, int resource);

/*
 * RET the guarantee and ceiling that the queue would have of its present pool,
 *	were just those share_windows open
 */
extern cop_top_t cop_share_foresee(const cop_share_t *share, int resource,
				   cop_mask_t open);

/* Demand is a what-if in which every waiting job that could run has a claim. */
static inline double cop_share_demand(const cop_share_t *share, int resource,
				      const cop_whatif_t *demand)
{
	return cop_usage_added(&share->usage, resource, demand)[COP_CLAIMED];
}

/* Sets every queue's target from its use, demand and recent borrowing. */
extern void cop_shares_set_targets(cop_ledger_t *ledger,
				   const cop_whatif_t *demand);

/* What one round would take in a pool, before it is turned into whole jobs */
typedef struct {
	double scale[COP_MAX_RESOURCES];
} cop_round_t;

extern void cop_round_measure(const cop_ledger_t *ledger,
			      const cop_pool_t *pool,
			      const cop_whatif_t *demand, cop_round_t *round);

/* RET what that round takes from a queue and those below it */
extern double cop_round_take(const cop_ledger_t *ledger,
			     const cop_round_t *round, const cop_share_t *share,
			     int resource);

/* RET whether an auto-created leaf has its guarantee, or could have it now */
extern bool cop_leaf_has_room(const cop_share_t *leaf);

/* Gives an auto-created leaf its guarantee, if there is room. */
extern void cop_leaf_welcome(cop_share_t *leaf);

/* Does cop_leaf_welcome() for each leaf in which a new job may run. */
extern void cop_leaves_welcome(const cop_job_t *job);

/* Takes the guarantee from idle leaves; gives it out, oldest job first. */
extern void cop_leaves_review(cop_ledger_t *ledger);

#endif
