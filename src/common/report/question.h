/*
 * question.h - what the command asks slurmctld, as words of "show bbstat"
 *
 *	coppice-1 status [queue=NAME] [partition=NAME] [user=NAME]
 *	coppice-1 why JOB
 *	coppice-1 report START END [queue=NAME] [series]
 *	coppice-1 reroute try|do AFTER [JOB]
 *	coppice-1 ticket NUMBER
 *
 * The reply is a JSON object, which has "error" if the question fails, or one
 * of the COP_REPLY_ words.
 */
#ifndef COP_QUESTION_H
#define COP_QUESTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "src/common/util/error.h"

#define COP_PROTOCOL "coppice-1"

#define COP_REPLY_WAIT "wait " /* then a ticket to ask with */
#define COP_REPLY_AGAIN "again" /* no room, or no such ticket: ask anew */

#define COP_QUESTION_MAX_NAME 1024

/* Above this are NO_VAL and INFINITE. */
#define COP_QUESTION_MAX_NUMBER (UINT32_MAX - 2)

/* 12, 12_3 for a task of an array, 12+1 for a component */
typedef struct {
	uint32_t id;
	char mark; /* '_', '+' or 0 */
	uint32_t index;
} cop_job_name_t;

typedef struct {
	enum {
		COP_ASK_STATUS,
		COP_ASK_WHY,
		COP_ASK_REPORT,
		COP_ASK_REROUTE,
		COP_ASK_TICKET
	} kind;
	char queue[COP_QUESTION_MAX_NAME]; /* a filter that is "" passes all */
	char partition[COP_QUESTION_MAX_NAME];
	char user[COP_QUESTION_MAX_NAME];
	cop_job_name_t job; /* to reroute all jobs, its id is 0 */
	uint32_t after; /* only jobs of a higher id are rerouted */
	bool dry_run;
	uint32_t start, end; /* of a report, in seconds since 1970 */
	bool series; /* the report is for a page */
	uint32_t ticket;
} cop_question_t;

/*
 * words are those after COP_PROTOCOL; any may be NULL.
 * RET 0, or -1 with err set
 */
extern int cop_question_parse(size_t count, char *const *words,
			      cop_question_t *question, cop_error_t *err);

/* Reads squeue's 12_[3-9] as the whole array 12. RET 0, or -1 with err set */
extern int cop_job_name_parse(const char *text, cop_job_name_t *name,
			      cop_error_t *err);

#endif
