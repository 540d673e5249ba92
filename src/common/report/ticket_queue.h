/*
 * ticket_queue.h - the command's questions, each waiting under a ticket
 *
 * Users take turns, and each may hold only a few tickets, so nobody waits
 * behind another user's flood. Answering holds Slurm's locks for at most one
 * part in COP_TICKET_LOCK_RATIO of the time, and takes at most half of the time
 * in all. Times are microseconds on a steady clock. Nothing here locks.
 */
#ifndef COP_TICKET_QUEUE_H
#define COP_TICKET_QUEUE_H

#include <stdbool.h>

#include "src/common/report/question.h"

#define COP_TICKET_SLOTS 64
#define COP_TICKETS_PER_USER 4
#define COP_TICKET_LOCK_RATIO 10

/* Idle time that is saved up, so that a few questions in a row do not wait */
#define COP_TICKET_BURST 500000

/* A ticket that is not polled for this long is dropped. */
#define COP_TICKET_TIMEOUT 5000000

typedef struct {
	uint32_t number; /* 0 in an empty slot */
	uint32_t uid;
	cop_question_t question;
} cop_ticket_t;

typedef struct {
	cop_ticket_t ticket;
	uint64_t order;
	int64_t last_poll;
	char *answer;
} cop_ticket_slot_t;

/* Start with zeros, and set free_answer. sequence may be given any seed. */
typedef struct {
	void (*free_answer)(void *answer);
	uint64_t sequence;
	int64_t paused_until;
	uint32_t deferred; /* the report that is being made, or 0 */
	cop_ticket_slot_t slots[COP_TICKET_SLOTS];
} cop_ticket_queue_t;

/* RET the new ticket's number, or 0 if there is no room for this user now */
extern uint32_t cop_ticket_issue(cop_ticket_queue_t *queue, uint32_t uid,
				 const cop_question_t *question, int64_t now);

/*
 * OUT answer - the caller's to free; NULL while there is none
 * RET false if the user has no such ticket
 */
extern bool cop_ticket_collect(cop_ticket_queue_t *queue, uint32_t uid,
			       uint32_t number, int64_t now, char **answer);

/* RET the ticket to answer, or NULL if there is none or it is too soon */
extern const cop_ticket_t *cop_ticket_next(cop_ticket_queue_t *queue,
					   int64_t now);

/*
 * Store answer, which the queue then owns, and pause in proportion to its cost.
 * IN started - when work on the answer began
 * IN lock_time - how long that work held Slurm's locks
 */
extern void cop_ticket_answer(cop_ticket_queue_t *queue, uint32_t number,
			      char *answer, int64_t started, int64_t lock_time,
			      int64_t now);

/*
 * In place of cop_ticket_answer(), for a report that another thread will make.
 * Until it is delivered, other reports wait, and other questions pass them.
 */
extern void cop_ticket_defer(cop_ticket_queue_t *queue, uint32_t number,
			     int64_t started, int64_t lock_time, int64_t now);

/* Stores the answer of the deferred ticket, which the queue then owns. */
extern void cop_ticket_deliver(cop_ticket_queue_t *queue, char *answer);

#endif
