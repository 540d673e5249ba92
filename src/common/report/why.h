/* why.h - what the ledger has to say of one job */
#ifndef COP_WHY_H
#define COP_WHY_H

#include "src/common/admit/admit.h"
#include "src/common/order/order.h"
#include "src/common/report/json.h"

/*
 * Adds to entry what cop_safety_write() does; "partitions", each with the job's
 * size and standing there, the rule that stops it, the remedy and the estimated
 * start; "estimate" if each partition has one; and "claim" if it has one.
 * Leaves the ledger as it was. IN shares - whether to show its queue's
 * guarantee and use IN preempts - whether claims are carried out
 */
extern void cop_why_job(const cop_order_t *order, cop_job_t *job, bool shares,
			bool preempts, json_object *entry);

/* Adds "chosen_by" to entry. */
extern void cop_why_routing(const cop_ledger_t *ledger,
			    const cop_routing_t *routing, json_object *entry);

/*
 * After cop_why_job(). For each partition in which no queue takes the job,
 * though one does elsewhere, names the lines that nearly took it there.
 */
extern void cop_why_barred(const cop_router_t *router, const cop_job_t *job,
			   const cop_submission_t *submission,
			   json_object *entry);

/* RET whether the job claims room on other grounds than a soft limit */
extern bool cop_job_is_owed(const cop_order_t *order, const cop_job_t *job);

/* RET whether the job waits for its claim, and not for the verdict's rule */
extern bool cop_job_is_reclaiming(const cop_order_t *order,
				  const cop_job_t *job,
				  const cop_verdict_t *verdict);

/* Adds to entry how the claim of a job that has a claimant state stands. */
extern void cop_why_claim(const cop_ledger_t *ledger, const cop_job_t *job,
			  json_object *entry);

#endif
