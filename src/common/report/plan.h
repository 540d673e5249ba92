/* plan.h - what a policy would do to the cluster that a status describes */
#ifndef COP_PLAN_H
#define COP_PLAN_H

#include "src/common/report/input.h"

/* Queues times pools */
#define COP_PLAN_MAX_SHARES 200000

/*
 * Adds the status's resources to the policy.
 * IN status - from cop_input_parse()
 * OUT warnings - gets new strings
 * RET a new document in the form of a status, or NULL with err set
 */
extern json_object *cop_plan(cop_policy_t *policy, json_object *status,
			     cop_vec_t *warnings, cop_error_t *err);

#endif
