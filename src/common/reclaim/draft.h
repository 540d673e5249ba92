/* draft.h - turn a search's victims into a claim and its preemptions */
#ifndef COP_RECLAIM_DRAFT_H
#define COP_RECLAIM_DRAFT_H

#include "src/common/reclaim/search.h"

/* RET a claim on the selector's last placement. Takes the search's alloc. */
extern cop_claim_t *cop_draft_claim(cop_victim_search_t *search,
				    const cop_vec_t *victims);

/* Adds a new cop_preemption_t to preemptions for each victim. */
extern void cop_draft_preemptions(cop_victim_search_t *search,
				  const cop_vec_t *victims,
				  cop_vec_t *preemptions);

#endif
