/*
 * lacks.h - what each node is short of, for a claimant of one node or more
 *
 * Claims count as there, and jobs of COP_KIND_ENDING as gone.
 */
#ifndef COP_LACKS_H
#define COP_LACKS_H

#include "src/common/reclaim/survey.h"

typedef struct {
	const cop_victim_search_t *search;
	const cop_survey_t *survey;
	cop_nodes_t *nodes; /* that the job may use */

	/* The request's resources, with COP_JOBS if it shares no node */
	int resources[COP_MAX_RESOURCES];
	int count;
	bool spreads; /* several nodes may make up what the job needs */
	double *on_node; /* count amounts for each node */
	double in_all[COP_MAX_RESOURCES]; /* on all nodes together */
} cop_lacks_t;

/* RET what a job or claim that holds tres counts for in a lack */
static inline double cop_lacks_held(const cop_tres_t *tres, int resource)
{
	return resource == COP_JOBS ? 1 : tres->of[resource];
}

/* RET the node's lacks, in the order of resources; below 0 for a surplus */
static inline double *cop_lacks_on(const cop_lacks_t *lacks, uint32_t node)
{
	return &lacks->on_node[(size_t) node * lacks->count];
}

/* Borrows the search and the survey. */
extern void cop_lacks_init(cop_lacks_t *lacks,
			   const cop_victim_search_t *search,
			   const cop_survey_t *survey);

extern void cop_lacks_fini(cop_lacks_t *lacks);

#endif
