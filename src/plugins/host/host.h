/* host.h - Coppice's state inside slurmctld, guarded by the job write lock */
#ifndef COP_HOST_H
#define COP_HOST_H

#include "src/plugins/host/hooks.h"

#include "src/common/admit/admit.h"
#include "src/common/limits/limits.h"
#include "src/common/util/memory.h"

/* Where the plugins' own time goes */
typedef enum {
	HOST_TIME_SUBMIT,
	HOST_TIME_GATE, /* where it has to try a placement */
	HOST_TIME_ORDER,
	HOST_TIME_REFRESH,
	HOST_TIME_RECLAIM,
	HOST_TIME_ANSWER,
	HOST_TIMES
} host_time_t;

typedef struct {
	/* All three are NULL while there is no policy. */
	cop_policy_t *policy;
	cop_ledger_t *ledger;
	cop_router_t *router;

	char *path; /* of coppice.conf */
	cop_vec_t errors; /* char. If any, the last good policy stands in. */

	bool enforcing; /* there is a policy, and its Mode is not Report */
	bool own_preempt; /* PreemptType is preempt/coppice */
	bool reclaiming; /* and Mode is Reclaim */
	bool warming; /* claims from before a restart are not yet held again */

	cop_selector_t *stock_select;
	double seconds[HOST_TIMES];
	double longest_hold; /* of the job lock, in seconds */
} host_t;

extern host_t host;

/* A list of jobs, by id as their records may go */
typedef struct {
	uint32_t *ids;
	size_t count, room;
} host_ids_t;

extern void host_ids_add(host_ids_t *list, uint32_t id);

extern double host_seconds(clockid_t clock);

/* RET seconds on a clock that never steps */
extern double host_clock(void);

/* Adds the time from started, a host_clock(), to now: all under the job lock.
 */
extern void host_spend(host_time_t on, double started);

/* policy.c: RET the policy in force, or NULL if that is none */
extern cop_policy_t *host_policy_load(void);

/* thread.c: no lock needed. Makes the thread take a turn at once. */
extern void host_wake(void);

/* tickets.c: no lock. Answers a question, if one is due. */
extern void host_serve_ticket(void);

/* order.c: once a second. Adds to the time that rankings may take. */
extern void host_order_earn(void);

/* RET whether the ranking is up to date now; false if it has to wait */
extern bool host_order_renew(void);

/* refresh.c: reads all nodes and jobs, and renews shares and reasons. */
extern void host_refresh(void);

/* The same, unless refreshes would take more than that part of the time */
extern bool host_refresh_within(double part);

#endif
