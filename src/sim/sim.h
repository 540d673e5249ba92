/*
 * sim.h - a model of Slurm, on which the core runs as it does in slurmctld
 *
 * Time jumps from one event to the next. The model has Slurm's main scheduler,
 * backfill and a node selector, and leaves every rule of a queue to the core.
 * The same calls give the same results.
 */
#ifndef COP_SIM_H
#define COP_SIM_H

#include "src/common/cluster/future.h"
#include "src/common/place/place.h"
#include "src/common/sched/sched.h"
#include "src/common/util/sort.h"
#include "src/sim/conf.h"
#include "src/sim/events.h"
#include "src/sim/vacancy.h"

/* Beyond this many waiting jobs, only each owner's oldest are ranked. */
#define COP_SIM_LINE 500

typedef struct cop_sim cop_sim_t;
typedef struct cop_sim_query cop_sim_query_t;
typedef struct cop_sim_owner cop_sim_owner_t;
typedef struct cop_sim_assoc cop_sim_assoc_t;

/* A job's options, and how it behaves. Its strings must outlast the job. */
typedef struct {
	const char *user, *group, *account, *qos, *comment;
	const char *queue; /* that it names, or NULL */
	const char *partitions; /* NULL for the default */

	int nodes, max_nodes; /* 0 is 1, and no range */
	int cpus, mem, gpus; /* on each node; it has a CPU at least */
	int spread; /* further CPUs, on any of its nodes */
	double mem_per_cpu; /* in place of mem */
	const char *gpu_type, *gres; /* on each node */
	const char *licenses; /* matlab:2,ansys */
	const char *features; /* that each of its nodes must have */
	const char *nodelist; /* n[1-2] */
	int switches; /* the most leaf switches that it may span, or 0 */
	bool exclusive, exclusive_user;
	bool reserved; /* whichever nodes it gets count as its reservation's */

	uint32_t tasks; /* above 1 for an array */
	const void *array; /* the same in tasks that are submitted one by one */
	uint32_t priority; /* unless slurm.conf has weights */
	time_t begin; /* the job is not eligible before this */
	uint32_t time_limit; /* seconds, as all times here; 0 for none */
	uint32_t default_time; /* what its partition gives it for none, or 0 */
	uint32_t signal_lead;
	bool no_requeue, held;
	bool interactive; /* it has no batch script */
	bool exempt; /* from preemption, by a rule of Slurm's */

	uint32_t run_time; /* 0 if it runs until something ends it */
	uint32_t lingers; /* as a victim, after its grace */
	uint32_t epilog;
	uint32_t overrun; /* how far past time_limit it is let run */
	/* It saves its work this often, or as its comment says; 0 for never. */
	uint32_t checkpoint;

	const void *tag; /* the caller's own */
} cop_sim_spec_t;

typedef struct {
	const char *name;
	bool barred;
} cop_sim_job_part_t;

typedef struct cop_sim_job {
	uint32_t id;
	uint32_t array_id; /* 0 unless it was split off an array */
	cop_sim_spec_t spec; /* with defaults; tasks counts those that wait */
	cop_job_t *record; /* in the ledger; NULL once the job is over */
	char *queue;
	cop_job_state_t state; /* COP_WAITING once it is over, too */
	bool started; /* now or before */
	struct cop_sim_job *leader; /* NULL but in a later component */
	const char *partition; /* of its last run */

	cop_class_t job_class; /* of its last run */

	time_t submitted; /* as in Slurm, anew with each requeue */
	/* When it started, plus the time suspended; else when it may start */
	time_t since;
	time_t killed_at; /* the end of its grace; 0 unless it is a victim */
	/* When it was suspended as a victim, while it is; else 0 */
	time_t suspended;
	time_t resumed; /* when this run last resumed, or 0 */
	uint32_t suspensions;
	time_t ended;
	uint32_t preemptions;
	uint32_t earlier_run; /* in the runs that were preempted */
	uint32_t saved; /* the part of run_time that its checkpoints have */

	/* The rest is for this folder. */
	cop_sim_job_part_t *parts;
	size_t part_count;
	const cop_tres_t *per_node, *licenses;
	cop_nodes_t *required;
	time_t due; /* of its next event; its other events are void */
	time_t stopped; /* since counts its suspension up to here */
	size_t place; /* among the live jobs */
	cop_sim_owner_t *owner; /* while it waits for its first run */
	struct cop_sim_job *next_in_backlog;
	bool in_backlog;
	cop_sim_assoc_t *assoc;
	double fixed_priority;
} cop_sim_job_t;

typedef struct {
	cop_sim_job_t *victim, *claimant;
	const char *grounds;
	time_t time;
	bool suspends;
} cop_sim_preemption_t;

/* One node of a job */
typedef struct {
	uint32_t node;
	int cpus;
} cop_sim_pick_t;

/* A node on which a job could have its least */
typedef struct {
	uint32_t node;
	int free_cpus;
	bool required;
} cop_sim_usable_t;

/* Each may be NULL. */
typedef struct {
	/* In place of cop_sim_pick(), which it may call */
	bool (*pick)(cop_sim_query_t *query);

	/* A claim has the preemptions from first on, not yet warned. */
	void (*claimed)(cop_sim_t *sim, size_t first);

	/* A job has started, or its run is about to end. */
	void (*started)(cop_sim_t *sim, const cop_sim_job_t *job);
	void (*stopping)(cop_sim_t *sim, const cop_sim_job_t *job);

	/* A victim is about to be suspended, or has resumed. */
	void (*suspending)(cop_sim_t *sim, const cop_sim_job_t *job);
	void (*resumed)(cop_sim_t *sim, const cop_sim_job_t *job);

	/* The clock is about to move on, and nothing changes until then. */
	void (*advancing)(cop_sim_t *sim, time_t until);

	void *arg;
} cop_sim_hooks_t;

typedef struct {
	cop_map_t owners;
	cop_vec_t hiding; /* the owners that may have jobs set aside */
	size_t in_line, busy_owners;
	bool moved_up; /* a job has joined the line during this pass */
	bool was_used; /* some job has been set aside */
} cop_sim_backlog_t;

typedef struct {
	cop_map_t by_name; /* these three of cop_sim_assoc_t */
	cop_vec_t accounts, users;
	time_t calculated;
} cop_sim_fair_t;

struct cop_sim {
	/* After a change to these, call cop_sim_read_nodes(). */
	cop_sim_node_t *nodes;
	const cop_sim_partition_t *partitions; /* those that are not plain */
	size_t partition_count;
	const cop_fabric_t *fabric; /* NULL without a switch tree */
	const char *licenses;
	const char *default_partition;

	/* These may be changed between calls. Each starts as Slurm has it. */
	cop_sim_conf_t conf;
	bool frozen; /* neither scheduler runs */
	bool no_claims; /* not even to report victims */
	/*
	 * Saves ticks that would find nothing new: a claim that has failed
	 * awaits a start or an end, targets await an event, and a large cluster
	 * ticks every few seconds.
	 */
	bool lazy;
	cop_backend_t backend;
	cop_sim_hooks_t hooks;

	/* These are to be read. */
	time_t now;
	uint32_t node_count;
	cop_policy_t *policy;
	cop_sched_t *sched;
	cop_ledger_t *ledger;
	cop_vec_t jobs; /* cop_sim_job_t, by id - 1 */
	cop_vec_t live; /* those that are not over, in no order */
	cop_vec_t preemptions; /* cop_sim_preemption_t; reported ones too */
	cop_routing_t routing; /* these two are of the last submission */
	char *refusal;
	uint64_t steps; /* the moments at which anything was done */
	cop_sim_backlog_t backlog;

	/* The rest is for this folder. */
	cop_sim_events_t events;
	time_t last_step, tick_due, refreshed;
	time_t pass_due, full_pass_due, last_pass;
	time_t last_backfill;
	bool pass_wanted, backfill_wanted;
	bool pools_vary; /* jobs change the size of a pool */
	cop_vec_t unexamined; /* cop_sim_job_t: see sched/prospect.h */
	cop_sim_fair_t fair;
	size_t warned; /* of the preemptions */
	uint64_t selections;
	cop_map_t tres_table;
	cop_map_t features; /* cop_nodes_t by name */
	cop_map_t partition_names; /* which outlast each ledger */
	cop_nodes_t *up, *completing;
	time_t *clean_at; /* by node: the end of its last epilog */
	uint32_t *leaf_of, leaf_count;
	double cpu_count;
	cop_vacancy_t *vacancy;
	cop_placer_t *placer;
	bool one_network; /* any usable nodes may serve one job together */
	uint64_t *weights, *offered_cpus; /* by node */
	uint32_t *offered_nodes;
	int *gathered_cpus;
	cop_sim_usable_t *usable; /* has room for each node twice */
	cop_sim_query_t *spare_query;

	/* In a cycle of backfill: nodes, by the seconds to each end on them */
	cop_sort_list_t ends;
	size_t ends_room, node_allocs;
	time_t ends_until; /* 0 outside a cycle */
	cop_map_t openings; /* see future.c */
};

/* The cluster and its clock */

/* Nodes are named n0, n1 and so on. Describe them, and then load a policy. */
extern cop_sim_t *cop_sim_create(uint32_t node_count, time_t now);

/* Accepts NULL. */
extern void cop_sim_destroy(cop_sim_t *sim);

/*
 * Takes the policy, and adds the cluster's GRES and licences to its resources.
 * As in a reconfigure, jobs and claims go over to a new ledger.
 */
extern void cop_sim_load(cop_sim_t *sim, cop_policy_t *policy);

/*
 * Goes through all events up to that time, and then sets the clock to it. With
 * COP_NEVER, stops at the last event. What the caller has changed since the
 * last step is noticed a second later.
 */
extern void cop_sim_run_until(cop_sim_t *sim, time_t until);

/*
 * Goes through all events before that time, which must lie ahead, and sets the
 * clock to it. Submit the jobs of that second, and then take its step.
 */
extern void cop_sim_run_before(cop_sim_t *sim, time_t when);
extern void cop_sim_step(cop_sim_t *sim);

/* Has the next second take a step, as after any change. */
extern void cop_sim_wake(cop_sim_t *sim);

/* The parts of a step, for a caller that wants only one of them */
extern void cop_sim_refresh(cop_sim_t *sim);
extern void cop_sim_reclaim(cop_sim_t *sim);

/* Runs the main scheduler over that many jobs. RET whether more were left */
extern bool cop_sim_pass(cop_sim_t *sim, uint32_t depth);

extern void cop_sim_backfill(cop_sim_t *sim);

/* Ignores a GRES or licence that was unknown when the policy was loaded. */
extern void cop_sim_read_nodes(cop_sim_t *sim);

/* RET the partition's line, which is all zeros for a plain one */
extern const cop_sim_partition_t *cop_sim_partition(const cop_sim_t *sim,
						    const char *name);

/* Jobs */

/* RET the job, or NULL with the sim's refusal set */
extern cop_sim_job_t *cop_sim_submit(cop_sim_t *sim,
				     const cop_sim_spec_t *spec);

/* RET NULL, or a new string: why a waiting job is too large ever to start */
extern char *cop_sim_explain_misfit(cop_sim_t *sim, const cop_sim_job_t *job);

/* Makes comp a component of a heterogeneous job. */
extern void cop_sim_join(cop_sim_t *sim, cop_sim_job_t *leader,
			 cop_sim_job_t *comp);

static inline cop_sim_job_t *cop_sim_job(const cop_sim_t *sim, uint32_t id)
{
	return sim->jobs.items[id - 1];
}

/*
 * Asks no rule, so it also serves for the jobs that run when a history begins.
 * IN picks - in rising order of node
 * RET the job, or the task that has been split off an array
 */
extern cop_sim_job_t *cop_sim_start(cop_sim_t *sim, cop_sim_job_t *job,
				    const cop_job_part_t *job_part,
				    const cop_sim_pick_t *picks,
				    uint32_t count);

/* For the hook stopping: RET whether a preemption is what ends the run */
extern bool cop_sim_is_cut_off(const cop_sim_t *sim, const cop_sim_job_t *job);

/* RET the seconds that a running job has run since it last saved its work */
extern uint32_t cop_sim_unsaved(const cop_sim_t *sim, const cop_sim_job_t *job);

/* These two take all components of a job. */
extern void cop_sim_end(cop_sim_t *sim, cop_sim_job_t *job);
extern void cop_sim_requeue(cop_sim_t *sim, cop_sim_job_t *job);

/* The job gives up its CPUs, and stays until it is ended or requeued. */
extern void cop_sim_suspend(cop_sim_t *sim, cop_sim_job_t *job);

/* Sets the node down, and requeues the jobs that run there. */
extern void cop_sim_fail_node(cop_sim_t *sim, uint32_t node);

/* Call it after a change to a job's since, earlier_run, priority or held. */
extern void cop_sim_update(cop_sim_t *sim, cop_sim_job_t *job);

#endif
