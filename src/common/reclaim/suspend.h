/* suspend.h - PreemptMode=SUSPEND in a search, for this folder alone */
#ifndef COP_SUSPEND_H
#define COP_SUSPEND_H

#include "src/common/reclaim/cheapest.h"
#include "src/common/reclaim/search.h"

/* RET whether a search may meet a job that is suspended, or could be */
extern bool cop_suspend_is_in_use(const cop_ledger_t *ledger);

/*
 * For a model that has its candidates, and is not open yet. Notes which of them
 * are suspended, are about to be, or could be.
 */
extern void cop_suspend_prepare(cop_victim_search_t *search);

/*
 * kept.c: as cop_rights_cover(), where the shares still pay for all but the
 * CPUs of the cop_job_t in suspended. Those count as gone in the search's
 * what-if.
 */
extern bool cop_suspend_rights_cover(const cop_victim_search_t *search,
				     const cop_vec_t *suspended,
				     const cop_alloc_t *alloc);

/*
 * As cop_rights_price() and then cop_cheapest_victims(), where a victim may
 * also give up just its CPUs. by_soft gets what the former returns.
 */
extern bool cop_suspend_choose(cop_victim_search_t *search,
			       const cop_judge_t *judge, cop_vec_t *victims,
			       bool *by_soft);

/*
 * For the victims in the end: sets suspends in each with which the selector
 * still places the claimant. May narrow the search's rights to that end.
 */
extern void cop_suspend_settle(cop_victim_search_t *search,
			       const cop_judge_t *judge,
			       const cop_vec_t *victims);

#endif
