/* plan.h - the planner, which stands in front of select/cons_tres */
#ifndef COP_HOST_PLAN_H
#define COP_HOST_PLAN_H

#include "src/plugins/host/host.h"

#include <json.h>

#include "src/common/place/place.h"

/* Reads its words in TopologyParam. */
extern void host_plan_read_parameters(void);

extern bool host_plan_is_on(void);

/* Takes the place of the selector's select_p_job_test(). */
extern int host_plan_select(const cop_job_test_t *test);

/* The same, for a job that would rather be in that company. */
extern int host_plan_select_beside(const cop_job_test_t *test,
				   cop_company_t company);

/*
 * Asks whether the job could start now, and runs no selection.
 * OUT fits - if the planner can tell. RET whether it can
 */
extern bool host_plan_foresee(const cop_job_test_t *test, bool *fits);

/* Adds the counts of answers since slurmctld started. */
extern void host_plan_write_counts(json_object *to);

#endif
