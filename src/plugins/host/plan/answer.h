/* answer.h - answer the selector's questions, with little help from it */
#ifndef COP_HOST_ANSWER_PLAN_H
#define COP_HOST_ANSWER_PLAN_H

#include "src/plugins/host/plan/question.h"

/* Who gave an answer */
typedef enum {
	HOST_BY_PLAN, /* the planner named a later start */
	HOST_BY_REFUSAL, /* the planner saw that there is no room */
	HOST_BY_CHOICE, /* the selector, on the nodes that the planner chose */
	HOST_BY_SIFTING, /* the selector, on the nodes that have room */
	HOST_BY_STOCK, /* the selector, on all nodes */
	HOST_BY_KINDS
} host_answered_t;

typedef struct {
	int rc; /* as the selector's, and so are the job's record and bitmap */
	host_answered_t by;
} host_answer_t;

/* Sets the question's unjudged, if the answer is by stock for a new reason. */
extern host_answer_t host_answer_question(host_question_t *question);

/* As host_plan_foresee() */
extern bool host_answer_foresee(const host_question_t *question, bool *fits);

/* RET whether the selector tests a plan on those nodes, and counts its CPUs */
extern bool host_plan_needs_confirming(const host_question_t *question,
				       const cop_nodes_t *picked);

#endif
