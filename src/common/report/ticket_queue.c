/* ticket_queue.c - the command's questions, each waiting under a ticket */
#include "src/common/report/ticket_queue.h"

#include "src/common/util/memory.h"

#define MAX_NUMBER 1000000000

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define EACH_SLOT(slot, queue)                                                 \
	for (cop_ticket_slot_t *slot = (queue)->slots;                         \
	     slot < (queue)->slots + COP_TICKET_SLOTS; slot++)
/* NOLINTEND(bugprone-macro-parentheses) */

static void _clear(const cop_ticket_queue_t *queue, cop_ticket_slot_t *slot)
{
	if (slot->answer)
		queue->free_answer(slot->answer);
	slot->answer = NULL;
	slot->ticket.number = 0;
}

static void _drop_expired(cop_ticket_queue_t *queue, int64_t now)
{
	EACH_SLOT (slot, queue)
		if (now - slot->last_poll > COP_TICKET_TIMEOUT)
			_clear(queue, slot);
}

static cop_ticket_slot_t *_find(cop_ticket_queue_t *queue, uint32_t number)
{
	EACH_SLOT (slot, queue)
		if (slot->ticket.number == number)
			return slot;
	return NULL;
}

/* Half of the slots are kept for users who have no ticket yet. */
static bool _has_room(cop_ticket_queue_t *queue, uint32_t uid)
{
	int all = 0, own = 0;

	EACH_SLOT (slot, queue) {
		all += slot->ticket.number != 0;
		own += slot->ticket.number && slot->ticket.uid == uid;
	}
	return !own ||
	       (own < COP_TICKETS_PER_USER && all < COP_TICKET_SLOTS / 2);
}

extern uint32_t cop_ticket_issue(cop_ticket_queue_t *queue, uint32_t uid,
				 const cop_question_t *question, int64_t now)
{
	cop_ticket_slot_t *slot;

	_drop_expired(queue, now);
	if (!(slot = _find(queue, 0)) || !_has_room(queue, uid))
		return 0;
	slot->order = queue->sequence++;
	slot->last_poll = now;
	slot->ticket.number = slot->order % MAX_NUMBER + 1;
	slot->ticket.uid = uid;
	slot->ticket.question = *question;
	return slot->ticket.number;
}

extern bool cop_ticket_collect(cop_ticket_queue_t *queue, uint32_t uid,
			       uint32_t number, int64_t now, char **answer)
{
	cop_ticket_slot_t *slot = number ? _find(queue, number) : NULL;

	*answer = NULL;
	if (!slot || slot->ticket.uid != uid)
		return false;
	slot->last_poll = now;
	*answer = slot->answer;
	slot->answer = NULL;
	if (*answer)
		_clear(queue, slot);
	return true;
}

static bool _must_wait(const cop_ticket_queue_t *queue,
		       const cop_ticket_t *ticket)
{
	return queue->deferred && ticket->question.kind == COP_ASK_REPORT;
}

/* RET the user's oldest unanswered slot; with no uid, the next to answer */
static cop_ticket_slot_t *_oldest(cop_ticket_queue_t *queue,
				  const uint32_t *uid)
{
	cop_ticket_slot_t *first = NULL;

	EACH_SLOT (slot, queue)
		if (slot->ticket.number && !slot->answer &&
		    (uid ? slot->ticket.uid == *uid :
			   !_must_wait(queue, &slot->ticket)) &&
		    (!first || slot->order < first->order))
			first = slot;
	return first;
}

/* Move the user's waiting tickets behind all others, keeping their order. */
static void _send_to_back(cop_ticket_queue_t *queue, uint32_t uid)
{
	uint64_t end = queue->sequence;
	cop_ticket_slot_t *slot;

	while ((slot = _oldest(queue, &uid)) && slot->order < end)
		slot->order = queue->sequence++;
}

static void _pause(cop_ticket_queue_t *queue, int64_t started,
		   int64_t lock_time, int64_t now)
{
	queue->paused_until =
		COP_MAX(queue->paused_until, started - COP_TICKET_BURST) +
		COP_MAX(COP_TICKET_LOCK_RATIO * lock_time, 2 * (now - started));
}

static void _store(cop_ticket_queue_t *queue, uint32_t number, char *answer)
{
	cop_ticket_slot_t *slot = _find(queue, number);

	if (!slot || slot->answer) {
		queue->free_answer(answer);
		return;
	}
	slot->answer = answer;
	_send_to_back(queue, slot->ticket.uid);
}

extern const cop_ticket_t *cop_ticket_next(cop_ticket_queue_t *queue,
					   int64_t now)
{
	const cop_ticket_slot_t *first;

	_drop_expired(queue, now);
	first = _oldest(queue, NULL);
	return first && now >= queue->paused_until ? &first->ticket : NULL;
}

extern void cop_ticket_answer(cop_ticket_queue_t *queue, uint32_t number,
			      char *answer, int64_t started, int64_t lock_time,
			      int64_t now)
{
	_pause(queue, started, lock_time, now);
	_store(queue, number, answer);
}

extern void cop_ticket_defer(cop_ticket_queue_t *queue, uint32_t number,
			     int64_t started, int64_t lock_time, int64_t now)
{
	const cop_ticket_slot_t *slot = _find(queue, number);

	_pause(queue, started, lock_time, now);
	queue->deferred = number;
	if (slot)
		_send_to_back(queue, slot->ticket.uid);
}

extern void cop_ticket_deliver(cop_ticket_queue_t *queue, char *answer)
{
	_store(queue, queue->deferred, answer);
	queue->deferred = 0;
}
