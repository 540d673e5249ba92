/*
 * class.h - a job's class, and what else its --comment says of its safety
 *
 * A Class line or the comment gives a job a class in each partition. The class
 * that it has there may differ, as where it could never fit the guarantee.
 */
#ifndef COP_CLASS_H
#define COP_CLASS_H

#include "src/common/admit/admit.h"

/* RET the first Class line that matches the job there, or NULL */
extern const cop_class_conf_t *
cop_class_find_line(const cop_policy_t *policy, const cop_queue_t *queue,
		    const cop_submission_t *submission, const char *partition);

/* RET whether the comment names a class; only then is job_class set */
extern bool cop_comment_class(const char *comment, cop_class_t *job_class);

/* RET the seconds that checkpoint= gives, or 0 */
extern uint32_t cop_comment_checkpoint(const char *comment);

/*
 * Comments are free text, so a class= or checkpoint= that means nothing here
 * refuses no job. RET a new, printable string that says so, or NULL
 */
extern char *cop_comment_doubt(const char *comment);

/* Sets job_class, insists and kept_idle in each of the submission's part_descs.
 */
extern void cop_class_give(const cop_policy_t *policy, const cop_queue_t *queue,
			   const cop_submission_t *submission);

/* RET NULL, or why a job that asks for the class guaranteed is refused */
extern char *cop_class_admit(cop_ledger_t *ledger, cop_queue_t *queue,
			     const cop_submission_t *submission);

/* RET whether MaxPreemptions makes the job guaranteed, if it could fit */
extern bool cop_class_is_earned(const cop_job_t *job, bool kept_idle,
				const cop_queue_t *queue);

/* RET whether a job that costs charge could fit, were the pool whole */
extern bool cop_class_could_fit(const cop_share_t *share,
				const cop_tres_t *charge);

/* For a job that started with no class: keeps the given one only if it may. */
extern void cop_class_adopt(cop_ledger_t *ledger, const cop_queue_t *queue,
			    cop_part_desc_t *part_desc);

/* A started job keeps its class, but is idle only while it can be preempted. */
extern void cop_class_keep(const cop_queue_t *queue,
			   cop_part_desc_t *part_desc);

/*
 * Sets job_class in each part of a waiting job and of its other components.
 * Call it after a change to the job, its preemptions or the guarantees.
 */
extern void cop_class_settle(cop_ledger_t *ledger, cop_job_t *job);

#endif
