/* compare.h - check the planner's answer against that of cons_tres alone */
#ifndef COP_HOST_COMPARE_H
#define COP_HOST_COMPARE_H

#include "src/plugins/host/plan/answer.h"

/*
 * As host_answer_question(), but asks the selector too, and logs a difference.
 * RET whether there was one
 */
extern bool host_compare_answers(host_question_t *question,
				 host_answer_t *answer);

#endif
