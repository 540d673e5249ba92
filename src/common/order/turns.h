/* turns.h - UserShare: whose turn it is in a queue, and each user's part */
#ifndef COP_TURNS_H
#define COP_TURNS_H

#include "src/common/ledger/claim.h"

/*
 * Counts each share's users, and has the waiting jobs of a share with UserShare
 * trade their places in line, so that the user who holds least comes first.
 * Other queues' jobs keep their places. The line must have no gaps.
 * RET whether any job has moved
 */
extern bool cop_turns_deal(cop_ledger_t *ledger);

/* RET one user's equal part of the guarantee, or of the use if that is more */
extern double cop_team_part(const cop_share_t *leaf, int resource);

/* RET whether a job that costs charge keeps its user within an equal part */
extern bool cop_member_fits(const cop_member_t *member,
			    const cop_tres_t *charge,
			    const cop_whatif_t *whatif);

/* RET whether the user is above an equal part in any of those resources */
extern bool cop_member_is_above(const cop_member_t *member,
				cop_mask_t resources,
				const cop_whatif_t *whatif);

/* RET how many of an array's tasks may start before another user's turn */
extern double cop_turn_tasks(const cop_ledger_t *ledger,
			     const cop_job_part_t *job_part, double tasks);

#endif
