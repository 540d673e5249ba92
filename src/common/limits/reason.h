/* reason.h - say why a job waits */
#ifndef COP_REASON_H
#define COP_REASON_H

#include "src/common/limits/limits.h"

#define COP_REASON_RECLAIMING "QueueReclaiming"

/* RET QueueUserLimit or the like; NULL where the cause is no queue's rule */
extern const char *cop_verdict_word(const cop_verdict_t *verdict);

/* RET whether the job would start if a claim made room for it */
static inline bool cop_verdict_is_about_room(const cop_verdict_t *verdict)
{
	return !verdict->cause || verdict->cause == COP_CAUSE_OWN_NODES ||
	       verdict->cause == COP_CAUSE_NODES ||
	       (verdict->cause >= COP_CAUSE_CEILING && !verdict->never);
}

/* RET the line of the rule */
extern cop_origin_t cop_verdict_origin(const cop_verdict_t *verdict);

/*
 * The rule and its line, without the numbers that change from pass to pass:
 * "user alice may run jobs=2 (coppice.conf:7)". RET a new, printable string
 */
extern char *cop_verdict_text(const cop_ledger_t *ledger,
			      const cop_verdict_t *verdict);

/* RET a new string: the text of cop_verdict_text() without the line */
extern char *cop_verdict_rule(const cop_ledger_t *ledger,
			      const cop_verdict_t *verdict);

/* RET a new, printable string: how the job's claim stands */
extern char *cop_claimant_text(const cop_ledger_t *ledger,
			       const cop_claimant_t *claimant);

/* RET a number that changes whenever the text would, and is never 0 */
extern uint32_t cop_verdict_digest(const cop_verdict_t *verdict);
extern uint32_t cop_claimant_digest(const cop_claimant_t *claimant);

/* RET a new string: "user alice", "everyone" */
extern char *cop_bound_who(const cop_bound_t *bound);

/* Takes text. RET a new, printable string that ends in " (coppice.conf:7)" */
extern char *cop_cite(char *text, cop_origin_t origin);

#endif
