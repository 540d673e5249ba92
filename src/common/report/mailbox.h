/*
 * mailbox.h - questions that wait for an answer, and answers for their asker
 *
 * Users take turns, and each may have only a few questions here, so nobody
 * waits behind another's flood. Answers hold the scheduler up for at most one
 * part in COP_MAILBOX_SHARE of the time, and take at most half of the time in
 * all. Times are microseconds on a steady clock. Nothing here locks.
 */
#ifndef COP_MAILBOX_H
#define COP_MAILBOX_H

#include <stdbool.h>

#include "src/common/report/question.h"

#define COP_MAILBOX_SLOTS 64
#define COP_MAILBOX_PER_USER 4
#define COP_MAILBOX_SHARE 10

/* Idle time that is saved up, so that a few questions in a row do not wait */
#define COP_MAILBOX_SAVED 500000

/* What its asker has not come for in this long is dropped. */
#define COP_MAILBOX_PATIENCE 5000000

typedef struct {
	uint32_t ticket; /* 0 in an empty slot */
	uint32_t uid;
	cop_question_t question;
} cop_letter_t;

typedef struct {
	cop_letter_t letter;
	uint64_t order;
	int64_t asked; /* last */
	char *answer;
} cop_pigeonhole_t;

/* Starts as zeros, but for free_answer and, to differ between runs, posted. */
typedef struct {
	void (*free_answer)(void *answer);
	uint64_t posted;
	int64_t rests_until;
	cop_pigeonhole_t slots[COP_MAILBOX_SLOTS];
} cop_mailbox_t;

/* RET a ticket, or 0 if there is no room for this user now */
extern uint32_t cop_mailbox_post(cop_mailbox_t *box, uint32_t uid,
				 const cop_question_t *question, int64_t now);

/*
 * OUT answer - the caller's to free; NULL while there is none
 * RET false if that user has no such ticket
 */
extern bool cop_mailbox_collect(cop_mailbox_t *box, uint32_t uid,
				uint32_t ticket, int64_t now, char **answer);

/* RET the question to answer, or NULL if there is none or it is too soon */
extern const cop_letter_t *cop_mailbox_next(cop_mailbox_t *box, int64_t now);

/* Takes answer. Its making began at since, and held the locks for locked. */
extern void cop_mailbox_answer(cop_mailbox_t *box, uint32_t ticket,
			       char *answer, int64_t since, int64_t locked,
			       int64_t now);

#endif
