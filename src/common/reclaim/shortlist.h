/*
 * shortlist.h - the few nodes that are worth a search, for a small claimant
 *
 * A model of all nodes is too slow for hundreds of claims. So a job whose least
 * is one node is first tried where room may be free, and where its bound is
 * lowest. The result stands only if no node that was left out could beat it.
 */
#ifndef COP_SHORTLIST_H
#define COP_SHORTLIST_H

#include "src/common/reclaim/bounds.h"

/* The bounds for one depth of the search */
typedef struct {
	cop_stance_t *stances;
	double *bounds; /* by node */
	bool by_soft; /* they count the rank of soft limits */
} cop_level_t;

struct cop_shortlist {
	cop_nodes_t *nodes;
	/* All on those nodes, and any that end within a grace, in rising place
	 */
	cop_vec_t jobs;

	/* The rest is for shortlist.c. */
	cop_lacks_t lacks;
	cop_level_t levels[COP_DEPTHS];
	int widenings;
	bool hopeless; /* only the search of all nodes will do */
	const cop_level_t *beaten; /* a node that is left out may be better */
	double beaten_cost;
};

/* Call it once the needs are found. RET NULL if the search needs all nodes */
extern cop_shortlist_t *cop_shortlist_create(cop_victim_search_t *search,
					     cop_depth_t deepest);

extern void cop_shortlist_destroy(cop_shortlist_t *list);

/*
 * Notes the outcome at the search's depth: the cop_candidate_t that make room,
 * or NULL if none do. by_soft is the result of cop_rights_price().
 */
extern void cop_shortlist_judge(const cop_victim_search_t *search,
				const cop_vec_t *victims, bool by_soft);

/* RET whether the search has a shortlist, and what it finds will not stand */
extern bool cop_shortlist_has_failed(const cop_victim_search_t *search);

/* Adds the nodes that may be better. RET whether to search the list again */
extern bool cop_shortlist_widen(const cop_victim_search_t *search);

#endif
