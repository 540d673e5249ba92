/*
 * sched.h - the scheduling step: a policy at work on one scheduler
 *
 * A backend tells the ledger of nodes and jobs as they change. It asks pass.h
 * whether a job may try to start, runs its selector through select.h, and calls
 * tick.h as time goes by.
 */
#ifndef COP_SCHED_H
#define COP_SCHED_H

#include "src/common/admit/admit.h"
#include "src/common/sched/backend.h"

/* nodes.c: what Nodes, OwnNodes and holds keep from jobs */
typedef struct {
	cop_nodes_t **nodes, **own_nodes; /* by the index of a declared queue */
	cop_nodes_t *any_nodes,
		*any_own_nodes; /* NULL if no queue has the key */
	cop_nodes_t *held;
	uint32_t held_version;
} cop_node_rules_t;

/* pass.c: the present pass of the main scheduler */
typedef struct {
	cop_nodes_t *closed; /* nodes that jobs ahead in the pass wait for */
	uint32_t outran; /* an array whose tasks have used up its tier */
	uint32_t foreseen; /* the last job that was let try with no selection */
	/* time_t by association: see cop_pass_judge() */
	cop_ptrmap_t wary;
	time_t last_wary;
} cop_pass_t;

typedef struct {
	uint32_t job;
	time_t start;
} cop_planned_start_t;

/* backfill.c: the present cycle of backfill */
typedef struct {
	cop_ptrmap_t depths; /* by queue */

	/* Backfill may ask several times for a job; the last plan stands. */
	cop_planned_start_t last;
	cop_nodes_t *last_nodes;

	/* By node, the earliest start of the starving jobs before last */
	cop_nodes_t *nodes;
	cop_planned_start_t *earliest;
} cop_backfill_t;

typedef struct {
	uint32_t job, cycle;
	time_t start;
} cop_promise_t;

/* promised.c: the earliest plan of a starving job on each node */
typedef struct {
	cop_promise_t *by_node;
	uint32_t count;
	uint32_t cycle; /* of backfill */
} cop_promised_t;

/* prospect.c: waiting jobs that take turns */
typedef struct {
	double savings; /* seconds of processor time */
	size_t next; /* a place among the waiting jobs */
} cop_rota_t;

typedef struct {
	const cop_backend_t *backend;
	void *owner; /* the backend's own */

	cop_ledger_t *ledger;
	cop_router_t *router;
	cop_order_t *order;
	cop_reclaim_t reclaim;

	bool enforcing; /* Mode is not Report */
	bool ordering; /* the scheduler takes order and victims from Coppice */
	bool reclaiming; /* ordering, and Mode is Reclaim */
	bool warming; /* no job starts: claims from before a restart are due */

	cop_node_rules_t rules;
	cop_pass_t pass;
	cop_backfill_t backfill;
	cop_promised_t promised;
	cop_rota_t rotas[2];
} cop_sched_t;

/* Has pass.c run the selector for the association's jobs before the scheduler
 * does. */
static inline void cop_pass_be_wary(cop_pass_t *pass,
				    const cop_queue_assoc_t *assoc, time_t now)
{
	time_t *when = cop_ptrmap_get(&pass->wary, assoc, sizeof(*when));

	*when = pass->last_wary = now;
}

/* Borrows policy and backend. */
extern cop_sched_t *cop_sched_create(const cop_policy_t *policy,
				     const cop_backend_t *backend,
				     bool ordering, time_t now);

/* Accepts NULL. */
extern void cop_sched_destroy(cop_sched_t *sched);

/* RET whether the job may never be preempted, even by the scheduler itself */
extern bool cop_job_is_protected(const cop_job_t *job);

/* RET whether the job's queue cancels its victims, and does not requeue them */
extern bool cop_job_is_cancelled_as_victim(const cop_job_t *job);

#endif
