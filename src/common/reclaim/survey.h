/*
 * survey.h - the running jobs of each node, cheapest first
 *
 * A survey is the same for every claimant, so the claims of one
 * cop_reclaim_run() share it. No job starts or ends during that call.
 */
#ifndef COP_SURVEY_H
#define COP_SURVEY_H

#include "src/common/reclaim/search.h"

/* Jobs of one kind are alike to every claimant's grounds. */
enum {
	COP_KIND_ENDING, /* leaving, or soon at its time limit */
	COP_KIND_SHIELDED, /* nobody's victim */
	COP_FIRST_KIND
};

/* What one job, or one component, holds of one node */
typedef struct {
	const cop_job_t *job;
	const cop_tres_t *tres, *total; /* on this node, and on all */
	double cost; /* a component has its part of the job's */
	uint32_t kind;
} cop_tenant_t;

struct cop_survey {
	cop_tenant_t *tenants;
	uint32_t *first; /* in tenants, by node; one more marks the end */
	uint32_t most_tenants; /* of one node */

	cop_vec_t samples; /* a cop_job_t of each kind from COP_FIRST_KIND on */
	cop_vec_t ending; /* cop_job_t that end within a grace by themselves */

	/* What the higher ranks of cost add: see cop_rights_price() */
	double cancel_cost, within_soft_cost;
};

/* COP_EACH_TENANT (tenant, survey, node) { ... } */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define COP_EACH_TENANT(tenant, survey, node)                                  \
	for (cop_tenant_t *tenant = &(survey)->tenants[(survey)->first[node]]; \
	     tenant < &(survey)->tenants[(survey)->first[(node) + 1]];         \
	     tenant++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The search's what-if must be empty. */
extern cop_survey_t *cop_survey_create(const cop_victim_search_t *search);

/* Accepts NULL. */
extern void cop_survey_destroy(cop_survey_t *survey);

/* Accepts a NULL survey. */
extern void cop_survey_note_victim(cop_survey_t *survey, const cop_job_t *job);

/* RET the cost of a whole job, but for the rank of soft limits */
extern double cop_survey_cost(const cop_survey_t *survey,
			      const cop_ledger_t *ledger, cop_job_t *job);

#endif
