/*
 * backend.h - all that the scheduling step needs of a scheduler
 *
 * src/plugins/host implements it on slurmctld, and src/sim on a model of Slurm.
 * The scheduler keeps its own loops and its own node selector. The core decides
 * which jobs go first, which nodes each is offered, and who is preempted.
 *
 * Each function gets the cop_sched_t as arg.
 */
#ifndef COP_BACKEND_H
#define COP_BACKEND_H

#include "src/common/reclaim/reclaim.h"

/* Who wants nodes for a job */
typedef enum {
	COP_CALLER_REQUEST, /* a submission, or Coppice itself */
	COP_CALLER_MAIN, /* a pass of the main scheduler */
	COP_CALLER_BACKFILL, /* backfill, which starts the job */
	COP_CALLER_PLAN, /* backfill, which asks when the job could start */
} cop_caller_t;

typedef enum {
	COP_SELECT_NOW, /* SELECT_MODE_RUN_NOW */
	COP_SELECT_SOONEST, /* SELECT_MODE_WILL_RUN */
	COP_SELECT_EVER, /* SELECT_MODE_TEST_ONLY: as if no job ran */
} cop_select_mode_t;

/* One job's question to the node selector, and the answer */
typedef struct {
	cop_job_t *job;
	cop_job_part_t *job_part;
	cop_caller_t caller;
	cop_select_mode_t mode;
	uint32_t min_nodes, max_nodes, req_nodes;
	time_t not_before; /* for COP_SELECT_SOONEST; 0 is now */

	cop_nodes_t *nodes; /* IN: on offer; OUT: picked */
	cop_nodes_t *required; /* by --nodelist, or NULL */
	cop_nodes_t *reserved; /* by the job's reservation, or NULL */

	bool has_reservation; /* the job names one */
	bool has_reserved_room; /* the job may be given some reserved node */
	bool confined; /* the job can run nowhere but in its reservation */
	/* Another try follows a failure, as under --prefer */
	bool has_second_try;
	bool site_preempts; /* the scheduler preempts by a plugin of its own */
	bool with_victims; /* the selector may count on that preemption here */
	/* Only yes or no is wanted, and the backend may know without selecting.
	 */
	bool only_whether;
	bool unfiltered; /* the job's options may forbid some of the nodes */

	time_t start; /* OUT: for COP_SELECT_SOONEST; 0 is now */
	uint32_t cpus; /* OUT */
	int error; /* OUT: the selector's code for a failure; 0 for Coppice's */
	bool lacks_licenses; /* OUT: set by any failure for want of licences */

	void *call; /* the backend's own */
} cop_selection_t;

typedef struct {
	/*
	 * Fills in a selection that has its job, job_part and caller: the nodes
	 * that the scheduler would offer the job, busy or not, and its counts.
	 * RET false if it would offer too few, or its own limits stop the job
	 */
	bool (*open)(void *arg, cop_selection_t *selection);

	/* Frees what open() made, and leaves the scheduler as it was before. */
	void (*close)(void *arg, cop_selection_t *selection);

	/* Runs the selector. RET whether it has picked nodes */
	bool (*select)(void *arg, cop_selection_t *selection);

	/* RET a new allocation: what the job would hold by the last select() */
	cop_alloc_t *(*read_alloc)(void *arg, const cop_selection_t *selection);

	/* Undoes a select() that succeeded. */
	void (*discard)(void *arg, const cop_selection_t *selection);

	/*
	 * Fills in the request of an open selection, at the job's fewest nodes.
	 * Removes the nodes that no preemption would make fit for the job.
	 */
	void (*describe)(void *arg, cop_selection_t *selection,
			 cop_request_t *request);

	/* RET a new set: the nodes of a list that a queue has under that key */
	cop_nodes_t *(*find_nodes)(void *arg, const char *list, const char *key,
				   const char *queue);

	/* RET a new set of the nodes that have the feature, or NULL for none */
	cop_nodes_t *(*find_feature)(void *arg, const char *name);

	/* RET whether a usable node cannot take a job yet, as while it boots */
	bool (*is_booting)(void *arg, uint32_t node);

	/* RET whether a queue's access lists let a waiting job in */
	cop_access_t *lets_in;

	/* Asks for a pass of the main scheduler, soon. */
	void (*request_pass)(void *arg);

	/* RET the processor time that this thread has used */
	double (*cpu_seconds)(void *arg);

	cop_preempt_ops_t preempt;
} cop_backend_t;

#endif
