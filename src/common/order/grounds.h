/* grounds.h - on what grounds a waiting job may preempt */
#ifndef COP_GROUNDS_H
#define COP_GROUNDS_H

#include "src/common/ledger/claim.h"

/* A bit for each of the grounds */
enum {
	COP_RIGHT_OWN_NODES = 1,
	COP_RIGHT_GUARANTEE = 2,
	COP_RIGHT_EXPRESS = 4,
	COP_RIGHT_BALANCE = 8,
	COP_RIGHT_SOFT = 16,
	COP_RIGHT_IDLE = 32,
	COP_RIGHT_OWN_BORROWING = 64,
	COP_RIGHT_USER_SHARE = 128,
	COP_RIGHT_PRIORITY = 256,

	/* Nearly every job has these, while there is such a victim. */
	COP_RIGHTS_OF_ANY = COP_RIGHT_SOFT | COP_RIGHT_IDLE,
	/* These last only while the claimant stays within a share. */
	COP_RIGHTS_BY_SHARE = COP_RIGHT_GUARANTEE | COP_RIGHT_BALANCE,
	/* These take victims whatever the claimant's share. */
	COP_RIGHTS_BY_RANK = COP_RIGHT_EXPRESS | COP_RIGHT_SOFT,
	/* These take only jobs of the claimant's own team. */
	COP_RIGHTS_INSIDE = COP_RIGHT_OWN_BORROWING | COP_RIGHT_USER_SHARE |
			    COP_RIGHT_PRIORITY,
};

/*
 * RET the job's grounds now, supposing that it is ready and within its limits
 */
extern unsigned cop_grounds_find(const cop_ledger_t *ledger,
				 const cop_job_t *job,
				 const cop_job_part_t *job_part,
				 const cop_whatif_t *whatif);

/* RET whether the scheduler would not start the job even on idle nodes */
static inline bool cop_job_part_is_stuck(const cop_job_part_t *job_part)
{
	return job_part->stuck || job_part->unreachable;
}

/* RET whether the job part is stuck, or another component is held or stuck */
extern bool cop_job_is_stuck(const cop_job_t *job,
			     const cop_job_part_t *job_part);

/*
 * RET whether the queue's own ceiling has room for tres once victims have gone,
 *	and with past_idle, its idle jobs too
 */
extern bool cop_fits_ceiling(const cop_share_t *share, const cop_tres_t *tres,
			     bool past_idle, const cop_whatif_t *whatif);

/* RET the deepest guarantee below root that has room for tres, or NULL */
extern const cop_share_t *cop_deepest_guarantee(const cop_share_t *leaf,
						const cop_tres_t *tres,
						const cop_whatif_t *whatif);

/* RET whether the queue is guaranteed all that the pool has for such a job */
extern bool cop_has_whole_pool(const cop_share_t *leaf, const cop_tres_t *tres);

extern bool cop_fits_target(const cop_share_t *leaf, const cop_tres_t *tres,
			    const cop_whatif_t *whatif);

/* RET whether such a job would leave its owner within the soft limits */
extern bool cop_fits_soft_limits(const cop_queue_assoc_t *assoc,
				 const cop_tres_t *tres,
				 const cop_whatif_t *whatif);

#endif
