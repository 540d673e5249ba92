/* internal.h - what the files of this folder call in one another */
#ifndef COP_SIM_INTERNAL_H
#define COP_SIM_INTERNAL_H

#include "src/common/util/memory.h"
#include "src/sim/selector.h"

/* nodes.c */

/* Adds a new string to items for each item of a list, which may be NULL. */
extern void cop_sim_split(const char *list, cop_vec_t *items);

/*
 * Adds GPUs, other GRES and licences to tres. A type counts for its kind too.
 * RET false if resources lacks one of them
 */
extern bool cop_sim_add_tres(const cop_resources_t *resources, int gpus,
			     const char *gpu_type, const char *gres,
			     const char *licenses, cop_tres_t *tres);

/* RET a new string that names what of the spec resources lacks, or NULL */
extern char *cop_sim_explain_unknown(const cop_resources_t *resources,
				     const cop_sim_spec_t *spec);

/* Adds to resources all that the cluster has. */
extern void cop_sim_name_resources(const cop_sim_t *sim,
				   cop_resources_t *resources);

/* RET a new set: the nodes of a host list */
extern cop_nodes_t *cop_sim_find_nodes(const cop_sim_t *sim, const char *list);

/* request.c */

/* Sets per_node and licenses. RET false if the cluster lacks one of them */
extern bool cop_sim_read_tres(cop_sim_t *sim, cop_sim_job_t *job);

/* The request borrows its node sets and group_of: do not free it. */
extern void cop_sim_request(const cop_sim_t *sim, const cop_sim_job_t *job,
			    cop_request_t *request);

extern void cop_sim_describe_part(const cop_sim_t *sim,
				  const cop_sim_job_t *job,
				  cop_sim_job_part_t part,
				  cop_part_desc_t *desc);

/* RET a new allocation, like one that may be of an earlier ledger */
extern cop_alloc_t *cop_sim_copy_alloc(const cop_sim_t *sim,
				       const cop_sim_job_t *job,
				       const cop_queue_t *queue,
				       const cop_alloc_t *alloc,
				       bool with_cpus);

/* selector.c */

/* Sets the query's nodes and time, and runs the selector or its hook. */
extern bool cop_sim_pick_at(cop_sim_query_t *query, const cop_nodes_t *nodes,
			    time_t when);

/* placement.c */

/*
 * IN usable - in rising order of node
 * RET how many nodes it has put in chosen; those may not be enough
 */
extern uint32_t cop_sim_place(const cop_sim_query_t *query,
			      const cop_sim_usable_t *usable, uint32_t count,
			      cop_sim_usable_t *chosen);

/* future.c */

/* RET the first time within the horizon at which it has picked, or COP_NEVER */
extern time_t cop_sim_pick_soonest(cop_sim_query_t *query,
				   const cop_nodes_t *nodes, time_t from);

/* Ends a cycle of backfill, which began by setting the sim's ends_until. */
extern void cop_sim_forget_ends(cop_sim_t *sim);

/* backlog.c */

/* For a job that has become eligible. Sets its in_backlog. */
extern void cop_sim_backlog_add(cop_sim_t *sim, cop_sim_job_t *job);

/* For any job that starts or ends. Its owner's next jobs join the line. */
extern void cop_sim_backlog_remove(cop_sim_t *sim, cop_sim_job_t *job);

/* priority.c */

/* Sets the priority in a waiting job's spec. */
extern void cop_sim_prioritise(cop_sim_t *sim, cop_sim_job_t *job);

/* A job has started (sign 1), or is about to stop (-1). */
extern void cop_sim_count_cpus(cop_sim_t *sim, const cop_sim_job_t *job,
			       int sign);

/* Renews the waiting jobs' priorities, once in each PriorityCalcPeriod. */
extern void cop_sim_recalculate(cop_sim_t *sim);

/* sim.c */

/* A job has come or gone, so the main scheduler runs soon. */
extern void cop_sim_queue_pass(cop_sim_t *sim);

/* submit.c */

/* RET whether the queue's access lists let the job in */
extern void cop_sim_sort_parts(const cop_sim_t *sim, const cop_sim_job_t *job,
			       cop_queue_t *queue, cop_part_desc_t *descs);
extern bool cop_sim_lets_in(const cop_sim_t *sim, const cop_sim_job_t *job,
			    const cop_queue_t *queue);

/* RET the job's queue under a new policy */
extern cop_queue_t *cop_sim_reroute(cop_sim_t *sim, cop_sim_job_t *job);

/* jobs.c */

/* Takes a new job, and gives it an id. */
extern void cop_sim_enrol(cop_sim_t *sim, cop_sim_job_t *job);

/* Sets the job's record. Takes alloc, which is NULL if the job waits. */
extern void cop_sim_enter(cop_sim_t *sim, cop_sim_job_t *job,
			  cop_queue_t *queue, cop_alloc_t *alloc);

/* Handles a COP_EVENT_JOB. */
extern void cop_sim_job_is_due(cop_sim_t *sim, cop_sim_job_t *job);

/* Frees all that a job needs only until it is over. */
extern void cop_sim_release(cop_sim_t *sim, cop_sim_job_t *job);

/* suspend.c */

extern void cop_sim_suspend_victim(cop_sim_t *sim, cop_sim_job_t *job);

/* For any job: moves a suspended victim's since on by the time that it stood.
 */
extern void cop_sim_stop_clock(const cop_sim_t *sim, cop_sim_job_t *job);

extern void cop_sim_resume_victims(cop_sim_t *sim);

/* A job that takes whole nodes may start beside suspended victims. */
static inline bool cop_sim_needs_empty_nodes(const cop_sim_t *sim,
					     const cop_sim_job_t *job)
{
	return job->spec.exclusive && !sim->ledger->suspended.count;
}

/* RET the CPUs of the node that are kept from the query's job for the other */
extern double cop_sim_kept_cpus(const cop_sim_query_t *query,
				const cop_job_t *other, uint32_t node);

/* backend.c */

extern const cop_backend_t cop_sim_backend;

/* Starts the grace of the victims that have been chosen since the last call. */
extern void cop_sim_warn_victims(cop_sim_t *sim);

/* pass.c */

/* A job in one of its partitions, as the schedulers see them in turn */
typedef struct {
	cop_sim_job_t *job;
	size_t part;
} cop_sim_turn_t;

typedef enum {
	COP_SIM_STARTED,
	COP_SIM_SKIPPED, /* for a rule or licences, or it can never run */
	COP_SIM_NO_ROOM,
} cop_sim_try_t;

/* RET a new array of the jobs that are ready, in the order of scheduling */
extern cop_sim_turn_t *cop_sim_line_up(cop_sim_t *sim, size_t *count);

/* Runs the selector for an open selection, through the core if it enforces. */
extern bool cop_sim_select(cop_sim_t *sim, cop_selection_t *selection);

/* Tries to start one task on some of those nodes. */
extern cop_sim_try_t cop_sim_try(cop_sim_t *sim, cop_sim_job_t *job,
				 cop_job_part_t *job_part, cop_caller_t caller,
				 const cop_nodes_t *nodes);

/* hetjob.c: starts the heterogeneous claimants whose room is all free. */
extern void cop_sim_start_hetjobs(cop_sim_t *sim);

#endif
