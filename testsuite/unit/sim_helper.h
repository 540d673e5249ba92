/* sim_helper.h - short ways to set up and look at a small simulated cluster */
#ifndef COP_SIM_HELPER_H
#define COP_SIM_HELPER_H

#include "src/common/share/share.h"
#include "src/common/util/memory.h"
#include "src/sim/selector.h"

/* Monday 2027-01-04, 00:00 UTC */
#define START_TIME ((time_t) 1799020800)

#define REQUEUE_DELAY 3

/*
 * Comments that make the selector refuse room for a reason that the core's
 * model cannot see. The job still counts as one that could run some day.
 */
#define SHY "shy" /* it shares a node with one job at most */
#define ONE_WITH(feature) "one-with=" feature /* one of its nodes has that */

/* The resources that tests count for themselves */
enum {
	DIM_CPU,
	DIM_MEM,
	DIM_GPU,
	DIMS
};

/* The cluster of the test that is running */
extern cop_sim_t *sim;

/*
 * Replaces it with one whose nodes are in the partition main, and have 1000 MB
 * for each CPU. Both schedulers run at each change, and backfill keeps no
 * nodes for later.
 */
extern void open_cluster(const char *conf, uint32_t nodes, int cpus);

/* Aborts unless the ledger equals its recount. open_cluster() calls both. */
extern void check_ledger(void);
extern void close_cluster(void);

/* Aborts on a policy that does not load. */
extern void load_policy(const char *conf);

/* Gives each of count nodes, from first on, GPUs: a100, v100 or untyped. */
extern void set_gpus(uint32_t first, uint32_t count, int gpus,
		     const char *type);

/* RET the list for up to three of the one licence, x */
extern const char *license_list(int count);

/* What is left out is for alice of group staff. RET NULL if it is refused */
extern cop_sim_job_t *submit(const cop_sim_spec_t *spec);
#define SUBMIT(...) submit(&(cop_sim_spec_t){ __VA_ARGS__ })

/* Submits a job, and starts it at once on the nodes from first on. */
extern cop_sim_job_t *put(const cop_sim_spec_t *spec, uint32_t first);
#define PUT(first, ...) put(&(cop_sim_spec_t){ __VA_ARGS__ }, first)

/* Has a running job start that much earlier. */
extern void backdate(cop_sim_job_t *job, time_t seconds);

extern void run_for(time_t seconds);

/* Moves the clock, and leaves what falls due to the next step. */
extern void skip_time(time_t seconds);

/* Brings pools, shares and ranks up to date, and does nothing else. */
extern void review(void);

static inline bool runs(const cop_sim_job_t *job)
{
	return job->state == COP_RUNNING;
}

/* RET NULL unless the job runs or is suspended */
static inline const cop_alloc_t *alloc_of(const cop_sim_job_t *job)
{
	return job->record ? job->record->alloc : NULL;
}

/* RET a started job's nth node, and what it holds there */
extern uint32_t node_of(const cop_sim_job_t *job, int n);
extern int held_on(const cop_sim_job_t *job, int n, int dim);

extern int node_has(uint32_t node, int dim);
extern int node_free(uint32_t node, int dim);
extern int resource_of(int dim);

/* RET how many licences the job asks for, and how many no job holds */
extern int licenses_of(const cop_sim_job_t *job);
extern int free_licenses(void);

/* RET the feature of the job's ONE_WITH(), or NULL */
extern const char *one_with(const cop_sim_job_t *job);
extern bool has_feature(uint32_t node, const char *feature);

/* RET the number of a queue's running jobs, or with NULL of all */
extern int count_running(const char *queue);

extern cop_share_t *share_of(const char *queue, const char *pool);

/* RET a queue's share of one resource in the pool main */
extern const cop_tres_share_t *tres_share_of(const char *queue,
					     const char *resource);

/* RET the job's rank in its first partition: as it stands, or after review() */
extern const cop_rank_t *rank_of(const cop_sim_job_t *job);
extern const cop_rank_t *fresh_rank(const cop_sim_job_t *job);

/* RET the word that squeue would show for a rule, or "" if none stops it */
extern const char *reason_word(const cop_sim_job_t *job);

/* RET a number below bound, from a sequence that only state decides */
extern uint32_t draw(uint64_t *state, uint32_t bound);

#endif
