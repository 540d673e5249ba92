/*
 * audit_sums.h - the audit's own arithmetic
 *
 * Use is summed from the jobs' allocations, and shares and classes come from
 * the policy as it was drawn. None of the ledger's sums is read.
 */
#ifndef COP_AUDIT_SUMS_H
#define COP_AUDIT_SUMS_H

#include "testsuite/unit/audit.h"
#include "testsuite/unit/room.h"

#define EPSILON 0.001

/* By its name, the script mutations shows that the promise's check can fail. */
#define PROMISE(name, holds, job)                                              \
	((holds) ? (void) 0 : audit_fail(name, (job)->id, #holds))

/* EACH_COMP (comp, job) { ... }: the components of a job that is not over */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define EACH_COMP(comp, job)                                                   \
	for (const cop_sim_job_t *comp = (job); comp;                          \
	     comp = next_comp_of(comp, job))
/* NOLINTEND(bugprone-macro-parentheses) */

/* What counts as gone, beyond the victims of earlier claims */
typedef struct {
	bool has[MAX_JOBS]; /* by job */
	bool stops[MAX_JOBS]; /* of those, the jobs that give up only CPUs */
	const cop_claim_t *claim; /* or NULL */
} gone_set_t;

typedef enum {
	SUM_USE, /* on shared nodes, of all but idle jobs */
	SUM_GUARANTEED, /* of that, with that standing; no claims */
	SUM_ASSURED, /* the same, with the claims of the class guaranteed */
	SUM_CAPPED, /* what ceilings count; no claims */
	SUM_HELD, /* what Running limits count */
	SUM_RUNNING, /* what soft limits count: no suspended job */
} sum_kind_t;

/* Which jobs are summed */
typedef struct {
	sum_kind_t kind;
	const queue_t *top; /* NULL for all queues */
	const char *user; /* NULL for all users */
	const cop_sim_job_t *with; /* a running job to count as guaranteed */
} sum_t;

static inline site_t *the_site(void)
{
	return sim->hooks.arg;
}

static inline const queue_t *queue_of(const cop_sim_job_t *job)
{
	return site_queue(the_site(), job);
}

static inline const cop_sim_job_t *leader_of(const cop_sim_job_t *job)
{
	return job->leader ? job->leader : job;
}

static inline const cop_sim_job_t *next_comp_of(const cop_sim_job_t *comp,
						const cop_sim_job_t *first)
{
	const cop_job_t *next = comp->record->next_comp;

	return next && next != first->record ? cop_sim_job(sim, next->id) :
					       NULL;
}

static inline bool is_simple(const cop_sim_job_t *job)
{
	return !job->record->next_comp;
}

static inline bool is_owned(uint32_t node)
{
	return node < the_site()->owned;
}

static inline const char *partition_of(const cop_job_part_t *job_part)
{
	return job_part->assoc->partition->name;
}

/* With no set, not even a victim is gone. */
static inline bool is_gone(const gone_set_t *gone, const cop_sim_job_t *job)
{
	return gone && (job->killed_at || gone->has[leader_of(job)->id]);
}

static inline bool is_suspended(const cop_sim_job_t *job)
{
	return job->state == COP_SUSPENDED;
}

/* RET the CPUs that a suspended job will take back; 0 for any other job */
static inline int awaited_on(const cop_sim_job_t *job, uint32_t node)
{
	return is_suspended(job) ?
		       the_site()->runs[job->id].held[node][DIM_CPU] :
		       0;
}

extern bool is_within(const queue_t *queue, const queue_t *top);
extern bool has_ceiling(const queue_t *queue);

/* RET the top of the subtree that PreemptWithin binds together, or NULL */
extern const queue_t *team_of(const queue_t *queue);

extern int user_of(const cop_sim_job_t *job);
extern bool runs_on(const cop_sim_job_t *job, uint32_t node);

/* RET whether a running component is on some owned node, or on a shared one */
extern bool touches(const cop_sim_job_t *comp, bool owned);

extern double pool_size(int dim);
extern double ceiling_of(const queue_t *queue, int dim);
extern double guarantee_of(const queue_t *queue, int dim);

/* RET what so much of a node costs the shares */
extern double share_cost(uint32_t node, const double held[DIMS], int dim);

/* RET what a component costs shares on nodes that nobody owns, or on all */
extern double charge_of(const cop_sim_job_t *comp, int dim, bool shared_only);
extern double claim_charge(const cop_claim_t *claim, int dim);

/* RET what one waiting task would cost at least, or at most */
extern double asked_by(const cop_sim_job_t *comp, int dim, bool at_most);

extern double sum_of(const sum_t *sum, int dim, const gone_set_t *gone);
#define SUM(dim, gone, ...) sum_of(&(sum_t){ .kind = __VA_ARGS__ }, dim, gone)

/* RET the class that a waiting component should have in that partition */
extern cop_class_t class_in(const cop_sim_job_t *comp, const char *partition);

/* RET the class that a running component should have */
extern cop_class_t class_of_run(const cop_sim_job_t *comp);

/* RET whether all components run with that standing */
extern bool is_guaranteed(const cop_sim_job_t *job);

/* Adds the jobs that end within so many seconds. */
extern void mark_ending(gone_set_t *gone, time_t within);

/* Where a waiting job is tried */
typedef struct {
	const cop_sim_job_t *job;
	const char *partition;
	const cop_claim_t *claim; /* its own, whose room is open to it */
	bool own_only; /* on its queue's OwnNodes alone */
	bool as_guest; /* on other queues' too */
	bool on_awaited; /* on the CPUs that suspended jobs will take back too
			  */
} try_t;

/* RET a new array by node, of the room with those jobs gone */
extern node_room_t *room_for(const try_t *try, const gone_set_t *gone);

/* RET whether nodes and licences suffice */
extern bool could_start(const try_t *try, const gone_set_t *gone);

#endif
