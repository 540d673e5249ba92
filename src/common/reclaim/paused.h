/* paused.h - what a suspended job keeps from a claimant, for this folder */
#ifndef COP_PAUSED_H
#define COP_PAUSED_H

#include "src/common/reclaim/search.h"

/* RET whether the job would bar the claimant from a node even without CPUs */
extern bool cop_paused_bars_node(const cop_victim_search_t *search,
				 const cop_holding_t *holding);

/* RET whether the job would keep, without CPUs, some of a need of the search */
extern bool cop_paused_keeps_a_need(const cop_victim_search_t *search,
				    const cop_candidate_t *candidate);

/*
 * For a suspended candidate of a model that is not open yet. Takes its CPUs out
 * of the room, unless the claimant could preempt it.
 */
extern void cop_paused_note(cop_victim_search_t *search,
			    cop_candidate_t *candidate);

/* RET whether the candidate is suspended, and the claimant kept off its CPUs */
extern bool cop_paused_spares(const cop_victim_search_t *search,
			      const cop_candidate_t *candidate);

/* RET whether the last placement needs a hold, for a suspended job's CPUs */
extern bool cop_paused_needs_hold(const cop_victim_search_t *search);

#endif
