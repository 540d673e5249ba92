/*
 * place_judge.h - the order of placements, written as plainly as possible
 *
 * Shares no code with the search that it judges.
 */
#ifndef COP_PLACE_JUDGE_H
#define COP_PLACE_JUDGE_H

#include "testsuite/unit/place_world.h"

#define JUDGE_LEVELS 12

typedef enum {
	BY_COUNT,
	BY_HEAVIEST,
	BY_LIGHTER,
	BY_FEWEST,
	BY_LEVEL,
	BY_LEAVES,
	BY_SWITCHES,
	BY_ROOM,
	BY_HOLE,
	BY_ORDER,
} criterion_t;

/* Less is better throughout. */
typedef struct {
	uint64_t nodes;
	uint64_t missing; /* nodes short of the top of the range */
	uint64_t heaviest;
	uint64_t weights[WORLD_SIZE]; /* rising, padded with the heaviest */
	uint64_t surplus; /* the node count, if the job wants the fewest */
	uint64_t level;
	uint64_t leaves;
	uint64_t switches[JUDGE_LEVELS]; /* from the top */
	uint64_t room; /* available in the leaves */
	uint64_t hole; /* available under the common switch */
} score_t;

extern const char *judge_name(criterion_t criterion);

/* RET whether the nodes are on one network, and within the bound on leaves */
extern bool judge_score(const world_t *world, uint64_t nodes, score_t *score);

/* RET whether the nodes also have all that the world's request asks for */
extern bool judge_accepts(const world_t *world, uint64_t nodes, score_t *score);

/*
 * Compares by the criteria up to last.
 * OUT decider - the criterion on which they differ; may be NULL
 * RET below, at or above 0 as a is better than, equal to or worse than b
 */
extern int judge_compare(const score_t *a, const score_t *b, criterion_t last,
			 criterion_t *decider);

/* Tries every set of nodes. RET whether any is accepted */
extern bool judge_best_of_nodes(const world_t *world, score_t *best);

/*
 * Tries every set of leaves, which suits larger worlds. The job must ask only
 * for a number of nodes or of CPUs, and all nodes must weigh the same.
 */
extern bool judge_best_of_leaves(const world_t *world, score_t *best);

#endif
