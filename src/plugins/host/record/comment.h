/*
 * comment.h - Coppice's words in a job's AdminComment
 *
 * They are stored with the job, so every later release must read them:
 *
 *	coppice:queue=NAME
 *	coppice:preempted=for:ID,queue:NAME,grounds:WORD,at:TIME,ran:SECONDS
 *
 * The second tells of the last preemption; ran adds up all preempted runs.
 * Where PrivateData hides the claimant, it has for:0,queue:-.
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

/* RET a new string, for free(), or NULL if there is no such word */
extern char *host_comment_queue(const char *comment);

/* A NULL name takes the word out. Leaves the site's own text as it is. */
extern void host_comment_set_queue(char **comment, const char *name);

/* RET false if the job has not been preempted */
extern bool host_comment_preemption(const char *comment,
				    host_preemption_t *preemption);

extern void host_comment_set_preemption(char **comment,
					const host_preemption_t *preemption);

#endif
