/* host.h - Coppice's state inside slurmctld, guarded by the job write lock */
#ifndef COP_HOST_H
#define COP_HOST_H

#include "src/plugins/host/hooks.h"

#include "src/common/sched/sched.h"
#include "src/common/totals/meter.h"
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
	cop_sched_t *sched;
	cop_ledger_t *ledger; /* sched's ledger */
	cop_meter_t *meter; /* NULL until the first refresh is over */

	char *path; /* of coppice.conf */
	cop_vec_t errors; /* char. If any, the last good policy stands in. */

	bool enforcing; /* there is a policy, and its Mode is not Report */
	bool own_preempt; /* PreemptType is preempt/coppice */
	bool reclaiming; /* own_preempt, and Mode is Reclaim */
	bool started; /* the first refresh is over */
	double warming_ends; /* by host_clock(), or 0 */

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

/* Adds the time since started, a host_clock(). Needs the job lock. */
extern void host_spend(host_time_t on, double started);

#endif
