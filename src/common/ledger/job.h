/* job.h - the unfinished jobs, and what each is charged */
#ifndef COP_JOB_H
#define COP_JOB_H

#include "src/common/ledger/alloc.h"

#define COP_NO_TIME_LIMIT UINT32_MAX

typedef enum {
	COP_WAITING,
	COP_RUNNING,
	COP_SUSPENDED
} cop_job_state_t;

/* How safe a started job is in its pool, from the least safe on */
typedef enum {
	COP_STANDING_NONE, /* the job waits, or has not been reviewed yet */
	COP_STANDING_IDLE,
	COP_STANDING_BORROWED,
	COP_STANDING_GUARANTEED,
} cop_standing_t;

/* A job's entry for one of its partitions. A started job has just one. */
typedef struct {
	cop_queue_assoc_t *assoc; /* in the queue where the job would run */
	/* Where the job waits; differs under PullFrom */
	cop_queue_assoc_t *home;
	const cop_tres_t *tres; /* the least that one task would be given */
	const cop_tres_t *charge; /* what that would cost the queue's shares */
	uint32_t time_limit; /* seconds */
	/* cop_class_t: see admit/class.h. A started job keeps its class. */
	int16_t given_class, job_class;
	bool kept_idle : 1; /* a Class line makes the job idle */
	bool insists : 1; /* the job itself asks for the class guaranteed */
	bool outgrown : 1; /* its real size could never fit the guarantee */
	bool barred : 1; /* the queue does not take the job in this partition */
	bool whole_nodes : 1;

	/* What the scheduler has said of the job here */
	bool stuck : 1; /* the partition starts no job */
	bool unreachable : 1; /* the job would not start even on idle nodes */
	bool kept_off_own : 1; /* kept_off_by has OwnNodes, not Nodes */
	/* The job would fit this queue's nodes */
	const cop_queue_t *kept_off_by;
	/* Seconds that a claim would take, if the job could not start then */
	uint32_t claim_delay;
} cop_job_part_t;

struct cop_job {
	uint32_t id;
	uint32_t tasks; /* more than 1 for the waiting part of an array */
	cop_job_part_t *parts;
	cop_alloc_t *alloc; /* NULL while the job waits */
	cop_job_t *next_comp; /* the ring of a heterogeneous job, or NULL */
	uint16_t part_count;
	uint8_t state;
	uint8_t standing; /* see cop_job_set_standing() */
	uint8_t shown_standing; /* the backend's own */
	bool started : 1; /* now or before */
	bool reserved : 1; /* the job runs, or will run, in a reservation */
	bool leaving : 1; /* preempted, and not gone yet */
	bool suspending : 1; /* leaving, but only its CPUs */
	bool aside : 1; /* see cop_job_set_aside() */
	time_t end; /* of a started job: see cop_job_set_end() */

	/* Facts from the scheduler. Call cop_job_touch() after a change. */
	bool preempted : 1; /* in an earlier run */
	bool can_requeue : 1;
	bool can_suspend : 1;
	/* The job's queue is gone, and may have protected the job. */
	bool queue_gone : 1;
	bool requeue_wait : 1; /* counts as demand, but may not start yet */
	bool throttled : 1; /* tasks wait for others of their array to end */
	uint32_t ready; /* the tasks that nothing but Coppice or room stops */
	uint32_t priority;
	uint32_t earlier_run; /* seconds, in runs that were preempted */
	uint32_t preemptions; /* the number of those runs */
	uint32_t checkpoint; /* seconds between its saves, or 0 */
	uint32_t signal_lead; /* the seconds in its --signal */
	uint32_t shown; /* a digest of our reason that squeue shows, or 0 */
	time_t since; /* when the job started, or else became ready */
	time_t start_by; /* the last start that --deadline allows, or 0 */

	/* Why the job's real size was refused */
	struct cop_verdict *over_limit;
	struct cop_claimant *claimant; /* NULL without grounds for a claim */
	struct cop_suspension *suspension; /* NULL but in a suspended victim */

	uint32_t place; /* index in the ledger's list that has the job */
	cop_job_t *next_in_bucket;
};

typedef struct {
	cop_partition_t *partition;
	cop_queue_t *queue; /* NULL unless it is another than the job's first */
	cop_tres_t tres;
	uint32_t time_limit;
	bool whole_nodes;
	bool barred;
	cop_class_t job_class;
	bool insists, kept_idle;
} cop_part_desc_t;

/* RET the queue that takes the job in that partition, given its first one */
static inline cop_queue_t *cop_part_desc_queue(const cop_part_desc_t *part_desc,
					       const cop_queue_t *first)
{
	return part_desc->queue ? part_desc->queue : (cop_queue_t *) first;
}

typedef struct {
	uint32_t id;
	cop_job_state_t state;
	cop_queue_t *queue; /* root for a job that no queue takes */
	const char *const *names; /* user, group and account */
	const cop_part_desc_t *part_descs; /* at least one */
	size_t part_count;
	cop_alloc_t *alloc; /* NULL for a waiting job; the ledger takes it */
	uint32_t tasks;
	bool started, reserved, leaving, suspending;
	cop_standing_t standing; /* that a started job has had so far */

	/* For a suspended victim: see suspension.h. The ledger takes it. */
	cop_alloc_t *resumed;
	time_t suspended;
} cop_job_desc_t;

static inline cop_job_t *cop_job_find(const cop_ledger_t *ledger, uint32_t id)
{
	cop_job_t *job = NULL;

	if (ledger->bucket_count)
		job = ledger->buckets[id & (ledger->bucket_count - 1)];
	while (job && job->id != id)
		job = job->next_in_bucket;
	return job;
}

/* Adds a job, or replaces what the ledger has of it, which ends its claims. */
extern cop_job_t *cop_job_set(cop_ledger_t *ledger, const cop_job_desc_t *desc);

extern void cop_job_remove(cop_ledger_t *ledger, cop_job_t *job);

extern void cop_job_set_tasks(cop_ledger_t *ledger, cop_job_t *job,
			      uint32_t tasks);

/* For a started job: when the scheduler will end it at the latest */
extern void cop_job_set_end(cop_ledger_t *ledger, cop_job_t *job, time_t end);

extern void cop_job_set_leaving(cop_ledger_t *ledger, cop_job_t *job,
				bool leaving);

/* For a started job that is not idle. order/standing.h has the rules. */
extern void cop_job_set_standing(cop_ledger_t *ledger, cop_job_t *job,
				 cop_standing_t standing);

/* RET idle, borrowed or guaranteed; NULL for COP_STANDING_NONE */
extern const char *cop_standing_word(cop_standing_t standing);

/*
 * A waiting job that is set aside counts for Submitted and Pending limits, but
 * is not among the ledger's waiting jobs, and so is not ranked.
 */
extern void cop_job_set_aside(cop_ledger_t *ledger, cop_job_t *job, bool aside);

/* Makes comp a component of leader's heterogeneous job. */
extern void cop_job_join(cop_job_t *leader, cop_job_t *comp);

/* Lets a waiting job run in another queue than the one where it waits. */
extern void cop_job_set_assoc(cop_ledger_t *ledger, cop_job_t *job,
			      cop_job_part_t *job_part,
			      cop_queue_assoc_t *assoc);

/* RET the seconds from the job's warning to its end, were it preempted */
extern int64_t cop_job_grace(const cop_job_t *job);

/* RET the job's part for the partition of that name, or NULL */
extern cop_job_part_t *cop_job_find_part(const cop_job_t *job,
					 const char *partition);

/* Adds a job (sign 1) to Submitted and Pending limits, or takes it off. */
extern void cop_job_charge_queued(const cop_job_t *job, int sign);

/* Adds a started job (sign 1) to what is being preempted, or takes it off. */
extern void cop_job_charge_leaving(const cop_job_t *job, int sign,
				   cop_whatif_t *whatif);

/* Adds all that a job is charged (sign 1), or takes it off. */
extern void cop_job_charge(cop_ledger_t *ledger, const cop_job_t *job,
			   int sign);

/*
 * Notes a change to the job. A change to a waiting job affects only the ranks
 * of the jobs behind it.
 */
static inline void cop_job_touch(cop_ledger_t *ledger, const cop_job_t *job)
{
	size_t from = job->state == COP_WAITING ? job->place : 0;

	if (from < ledger->changed_from && !job->aside)
		ledger->changed_from = from;
}

/* RET whether the waiting jobs from that place on are last, and in order */
extern bool cop_jobs_follow(const cop_ledger_t *ledger, size_t place);

/* Closes the gaps in the list of waiting jobs, and sorts it by priority. */
extern void cop_jobs_line_up(cop_ledger_t *ledger);

/* COP_EACH_HET_COMP (comp, job) { ... }: job, then its other components */
/* NOLINTBEGIN(bugprone-macro-parentheses): declarations */
#define COP_EACH_HET_COMP(comp, job)                                           \
	for (cop_job_t *comp = (cop_job_t *) (job); comp;                      \
	     comp = comp->next_comp == (job) ? NULL : comp->next_comp)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For the rest of this folder */
extern void cop_jobs_free(cop_ledger_t *ledger);

#endif
