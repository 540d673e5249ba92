/* rows.h - the copy behind status.h, for this folder alone */
#ifndef COP_ROWS_H
#define COP_ROWS_H

#include "src/common/report/between.h"
#include "src/common/report/status.h"

/* The figures before COP_FIGURE_USED follow from the policy: no secret. */
typedef enum {
	COP_FIGURE_GUARANTEED,
	COP_FIGURE_MAX,
	COP_FIGURE_USED,
	COP_FIGURE_PENDING,
	COP_FIGURE_TARGET,
	COP_FIGURE_RECLAIM,
	COP_FIGURE_BORROWED,
	COP_FIGURE_GUEST_USED, /* on other queues' own nodes */
	COP_FIGURE_OWN_TOTAL, /* these two only for an owner of nodes */
	COP_FIGURE_OWN_USED,

	/* Only a real cluster has these. The first three go by standing. */
	COP_FIGURE_OF_GUARANTEED,
	COP_FIGURE_OF_BORROWED,
	COP_FIGURE_OF_IDLE,
	COP_FIGURE_USER_PART,

	/* Only under UsageHalfLife, and in a plan too */
	COP_FIGURE_RECENT_BORROWING,
	COP_FIGURE_WEIGHT_FACTOR,
	COP_FIGURES
} cop_figure_t;

/* One queue in one pool, with all that lies below it */
typedef struct cop_queue_row {
	char *name;
	const cop_queue_conf_t *conf;
	struct cop_queue_row *parent;
	bool automatic, leaf, express, owner;
	bool shows_use;
	cop_timed_share_t timed;
	cop_reclaim_counts_t history;
	uint64_t running[COP_STANDING_GUARANTEED + 1]; /* by standing */
	uint64_t waiting[COP_REASONS];
	cop_vec_t users; /* users.c: those in view, under UserShare */
	uint64_t claims;
	int64_t longest_claim; /* seconds that a job with grounds has waited */
	double figures[]; /* by cop_figure_t, then by resource */
} cop_queue_row_t;

typedef struct {
	char *name;
	cop_vec_t partitions; /* char */
	cop_mask_t resources;
	cop_charge_t charge;
	cop_tres_t unqueued; /* held by jobs that no queue took */
	cop_usage_t outside; /* held on nodes that the pool's size leaves out */
	cop_vec_t queues; /* root first, and a parent before its children */
} cop_pool_row_t;

typedef struct {
	const cop_limit_t *limit;
	char *name; /* whose use it is; NULL for everyone's, or if idle */
	char *pool; /* the pool that percents refer to */
	bool idle; /* the limit binds no job in view */
	cop_mask_t resources;
	double figures[]; /* by resource: the maximum, and then the use */
} cop_limit_row_t;

struct cop_status {
	const cop_policy_t *policy;
	bool partial; /* for privacy */
	cop_vec_t pools, limits;
	json_object *claims, *running;
	size_t more_running; /* in view, and not listed */
};

static inline size_t cop_figure_at(const cop_status_t *status,
				   cop_figure_t figure)
{
	return (size_t) figure * status->policy->resources.count;
}

/*
 * RET what the queue's idle jobs hold. The rest of a node that they close is
 * known only together with the use of guests, where there may be any.
 */
static inline double cop_share_idle_use(const cop_ledger_t *ledger,
					const cop_share_t *share, int resource)
{
	return ledger->owners.count ? share->idle.of[resource][COP_USED] :
				      share->usage.of[resource][COP_GUEST];
}

/* jobs.c: adds the jobs to rows, which maps each share to its row */
extern void cop_jobs_count(const cop_order_t *order, bool preempts,
			   const cop_map_t *rows);

/* jobs.c: RET a new array of the claims in view, the first so many */
extern json_object *cop_claims_list(const cop_order_t *order,
				    const cop_view_t *view);

/* jobs.c: lists the running jobs in view, the first so many, in status. */
extern void cop_running_take(cop_status_t *status, const cop_ledger_t *ledger,
			     const cop_view_t *view);

/* users.c: adds the users in view who have work to the leaves among rows. */
extern void cop_users_take(const cop_ledger_t *ledger, const cop_view_t *view,
			   const cop_map_t *rows);
extern void cop_users_write(const cop_queue_row_t *row,
			    const cop_resources_t *names, cop_mask_t resources,
			    json_object *array);
extern void cop_user_row_destroy(void *row);

/* limits.c: copies the Limit lines in view, with their usage, into status. */
extern void cop_limits_take(cop_status_t *status, const cop_ledger_t *ledger,
			    const cop_view_t *view);
extern void cop_limits_write(const cop_status_t *status, json_object *array);
extern void cop_limit_row_destroy(void *row);

#endif
