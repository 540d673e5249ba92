/*
 * comment.h - Coppice's words in a job's AdminComment
 *
 * They are stored with the job, so every later release must read them:
 *
 *	coppice:queue=NAME
 *	coppice:preempted=for:ID,queue:NAME,grounds:WORD,at:TIME,ran:SECONDS
 *	coppice:preemptions=COUNT
 *	coppice:standing=WORD
 *	coppice:class=WORD
 *
 * The second tells of the last preemption; ran adds up all preempted runs.
 * Where PrivateData hides the claimant, it has for:0,queue:-. The third counts
 * the preemptions, from the second on. Only a started job has a standing.
 * A job of the class normal has no word for that.
 */
#ifndef COP_HOST_COMMENT_H
#define COP_HOST_COMMENT_H

#include "src/plugins/host/host.h"

typedef struct {
	uint32_t claimant;
	char queue[256]; /* the claimant's */
	char grounds[32];
	char at[32]; /* as Slurm writes a time */
	uint32_t ran;
} host_preemption_t;

/* The word coppice:suspended=, which a victim has while it is suspended */
typedef struct {
	uint32_t claimant;
	char queue[256];
	time_t since;
	uint32_t priority; /* which the job gets back */
} host_suspension_t;

/* RET a new string, for free(), or NULL if there is no such word */
extern char *host_comment_queue(const char *comment);

/* A NULL name takes the word out. Leaves the site's own text as it is. */
extern void host_comment_set_queue(char **comment, const char *name);

/* RET false if the job has not been preempted */
extern bool host_comment_preemption(const char *comment,
				    host_preemption_t *preemption);

/* RET how often the job has been preempted */
extern uint32_t host_comment_preemptions(const char *comment);

/* Counts the preemption too, unless the comment has it already. */
extern void host_comment_set_preemption(char **comment,
					const host_preemption_t *preemption);

extern cop_standing_t host_comment_standing(const char *comment);
extern cop_class_t host_comment_class(const char *comment);

/* Writes the job's standing and class. RET whether the comment has changed */
extern bool host_comment_set_safety(char **comment, cop_standing_t standing,
				    cop_class_t job_class);

/* RET whether the comment has the word */
extern bool host_comment_suspension(const char *comment,
				    host_suspension_t *suspension);

/* With NULL, takes the word out. */
extern void host_comment_set_suspension(char **comment,
					const host_suspension_t *suspension);

#endif
