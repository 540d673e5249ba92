/* audit_grounds.h - who may take whom, by the audit's own arithmetic */
#ifndef COP_AUDIT_GROUNDS_H
#define COP_AUDIT_GROUNDS_H

#include "testsuite/unit/audit_sums.h"

/* Sets of grounds */
enum {
	ON_IDLE = 1,
	ON_OWN_NODES = 2,
	ON_GUARANTEE = 4,
	ON_OWN_BORROWING = 8,
	ON_USER_SHARE = 16,
	ON_PRIORITY = 32,

	SPARING_GUARANTEED = 64, /* no job of that standing may go */
};

/*
 * IN lacked - a bit for each dimension in which the claimant may be short
 * RET whether the queue of some component, and each below the fork, is above
 *	factor guarantees
 */
extern bool borrows(const cop_sim_job_t *victim, const queue_t *claimant,
		    unsigned lacked, double factor, const gone_set_t *gone);

/* RET whether some component has a higher Priority in the claimant's team */
extern bool is_above_in_team(const cop_sim_job_t *victim,
			     const queue_t *claimant);

extern bool has_higher_teammates(const queue_t *queue);

/* RET whether a starving job's plan may keep nodes from claims on idle jobs */
extern bool may_be_promised(void);

/* Who has work is not always plain. RET the least equal part, or the most */
extern double equal_part(const cop_sim_job_t *claimant, int dim, bool most);

/*
 * Both err towards no, so that what they find the core must find too.
 * IN gone - has the jobs that go without being victims of this claim
 */
extern bool has_grounds(const try_t *try, unsigned grounds);
extern bool could_clear(const try_t *try, unsigned grounds,
			const gone_set_t *gone);

#endif
