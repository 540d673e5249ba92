/* question.h - one call of select_p_job_test(), ready for the planner */
#ifndef COP_HOST_QUESTION_H
#define COP_HOST_QUESTION_H

#include "src/plugins/host/plan/rooms.h"
#include "src/plugins/host/plan/shape.h"

typedef struct {
	const cop_job_test_t *test;
	host_rooms_t rooms;
	cop_shape_t shape;
	cop_nodes_t *offered;
	host_unjudged_t unjudged;
	cop_plan_choice_t
		choice; /* with no placer if the network is unjudged */
	bool by_tree; /* the choice is the one that the selector would make */
} host_question_t;

/* Holds for every job that is packed, until the next call. */
extern void host_question_set_company(cop_company_t company);

extern void host_question_open(host_question_t *question,
			       const cop_job_test_t *test);
extern void host_question_close(host_question_t *question);

/* Asks the selector about those nodes alone. RET as the selector */
extern int host_question_ask(const host_question_t *question,
			     const cop_nodes_t *nodes);

/* The same, with nobody to preempt, and about the present alone */
extern int host_question_try(const host_question_t *question,
			     const cop_nodes_t *nodes);

/* The same again, but only for cores near the job's GRES. Needs by_tree. */
extern int host_question_try_near(const host_question_t *question,
				  const cop_nodes_t *nodes);

/* RET whether the selector finds room on those nodes by that later time */
extern bool host_question_confirm(const host_question_t *question,
				  const cop_nodes_t *nodes, time_t when);

/* RET the choice for a later start, with the weights that the selector would
 * set */
extern cop_plan_choice_t host_choice_for_later(const host_question_t *question);

#endif
