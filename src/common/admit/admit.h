/* admit.h - choose a job's queue, and let it in or say why not */
#ifndef COP_ADMIT_H
#define COP_ADMIT_H

#include "src/common/ledger/job.h"

/* The policy's Match lines, indexed by the names that they match */
typedef struct cop_router cop_router_t;

/* Why a job is refused, from the farthest miss to the nearest */
typedef enum {
	COP_REFUSED_ACCESS, /* no queue matches it and lets its owner in */
	COP_REFUSED_SIZE,
	COP_REFUSED_TIME,
	COP_REFUSED_STATE,
	COP_REFUSED_FULL, /* the job may pass once other jobs have left */
} cop_refusal_t;

typedef struct {
	const char *names[COP_ENTITIES];

	/*
	 * The job's names (char) by key, with its supplementary groups and the
	 * accounts above its own. Partitions are in part_descs.
	 */
	cop_vec_t keys[COP_PARTITION];

	const char *named; /* the queue that the job asks for, or NULL */
	const char *comment; /* or NULL */
	bool has_reservation;
	const char *prefer; /* the queue to keep if possible, or NULL */
	uint32_t tasks;

	/*
	 * The router sets barred and queue in these, and may fill in a queue's
	 * defaults.
	 */
	cop_part_desc_t *part_descs;
	size_t part_count;
	enum {
		COP_TIME_GIVEN,
		COP_TIME_DEFAULT, /* the partition's default */
		COP_TIME_OPEN, /* the longest that Slurm would give the job */
	} time;
	uint32_t min_time; /* --time-min in seconds, or 0 */

	/*
	 * Optional. RET the seconds to which Slurm's own limits cut a job that
	 * gives no time, in those partitions; or COP_NO_TIME_LIMIT
	 */
	uint32_t (*longest_time)(void *arg, const cop_part_desc_t *part_descs,
				 size_t count);

	/*
	 * For a job that names no partition: describes the job in this one.
	 * RET false if there is no partition of that name
	 */
	bool (*try_partition)(void *arg, const char *name,
			      cop_part_desc_t *part_desc);
	void *arg;

	/* What earlier components of a heterogeneous job brought to a queue */
	const char *earlier_queue;
	const cop_tres_t *earlier_tres;

	const cop_job_t *self; /* the job that is being updated */
	/* The job is in already, so State and limits do not refuse it. */
	bool accepted;
} cop_submission_t;

typedef struct {
	cop_queue_t *queue; /* lasts until the next tidy, if no job joins it */
	enum {
		COP_BY_NAME,
		COP_BY_MATCH,
		COP_BY_DEFAULT
	} how;
	cop_origin_t origin; /* of the match */
	const cop_queue_t *via; /* the route queue on the way, or NULL */
	const char *partition; /* the default that was filled in, or NULL */
	uint32_t time_limit; /* the default that was filled in, or 0 */
	/* These two are all that is set for a refused job. */
	cop_refusal_t refusal;
	bool closed; /* a queue matches the job, and does not accept it */
} cop_routing_t;

/* Borrows ledger. */
extern cop_router_t *cop_router_create(cop_ledger_t *ledger);

/* Accepts NULL. */
extern void cop_router_destroy(cop_router_t *router);

/* RET whether the name of a job's user or group can make any difference */
extern bool cop_router_reads_names(const cop_router_t *router);

/* RET whether a user's supplementary groups can make any difference */
extern bool cop_router_reads_groups(const cop_router_t *router);

/*
 * Finds the job's first queue, and bars the partitions in which that does not
 * take it. It is for this folder.
 * RET 0, or -1 with a new, printable message of one or more lines in refusal
 */
extern int cop_router_find_first(const cop_router_t *router,
				 cop_submission_t *submission,
				 cop_routing_t *routing, char **refusal);

/*
 * Sorts the job into a queue in each of its partitions, and bars those in which
 * none takes it. routing has the queue of the earliest line that matches.
 * RET as cop_router_find_first()
 */
extern int cop_router_choose(const cop_router_t *router,
			     cop_submission_t *submission,
			     cop_routing_t *routing, char **refusal);

/*
 * For a job that has been accepted, and so must run somewhere. If no queue
 * takes the job any more, it keeps its present queue with all partitions
 * barred.
 * RET the job's queue; root if none takes the job and present is NULL
 */
extern cop_queue_t *cop_router_reroute(const cop_router_t *router,
				       cop_submission_t *submission,
				       cop_queue_t *present);

/*
 * For an accepted job that stays in its present queue, whatever the policy says
 * by now. Sorts it in its other partitions. RET the job's first queue
 */
extern cop_queue_t *cop_router_keep(const cop_router_t *router,
				    cop_submission_t *submission,
				    cop_queue_t *present);

/*
 * RET a new message, as for a refusal, that says why no queue takes the job in
 * the partition of that name; or NULL if one would
 */
extern char *cop_router_refusal_in(const cop_router_t *router,
				   const cop_submission_t *submission,
				   const char *partition);

/*
 * Bars each partition in which no line of the queue matches the job, unless
 * that would bar them all.
 */
extern void cop_admit_keep(const cop_queue_t *queue,
			   cop_submission_t *submission);

/*
 * Each of these gives NULL if the queue takes the job, or else a new,
 * printable message with the rule and the numbers.
 */

/* Checks the access lists of the queue and its ancestors. */
extern char *cop_admit_access(const cop_queue_t *queue,
			      const cop_submission_t *submission);

/* Checks the bounds on size and time of the queue and its ancestors. */
extern char *cop_admit_size(const cop_ledger_t *ledger,
			    const cop_queue_t *queue, const cop_tres_t *tres,
			    uint32_t time_limit);

/* Checks only the bounds on time. */
extern char *cop_admit_time(const cop_queue_t *queue, uint32_t time_limit);

/* Checks State, LeafWhenFull, and Submitted and Pending limits. Sets kind. */
extern char *cop_admit_entry(cop_ledger_t *ledger, cop_queue_t *queue,
			     const cop_submission_t *submission,
			     cop_refusal_t *kind);

/* RET the key that keeps the job from matching, or COP_MATCH_KEYS */
extern cop_key_t cop_match_test(const cop_match_t *match,
				const cop_submission_t *submission,
				const char *partition);

/* RET a new string: what follows a key such as "queue=", or NULL */
extern char *cop_comment_value(const char *comment, const char *key);

#endif
