/* mailbox.c - questions that wait for an answer, and answers for their asker */
#include "src/common/report/mailbox.h"

#include "src/common/util/memory.h"

#define TICKETS 1000000000

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define EACH_SLOT(slot, box)                                                   \
	for (cop_pigeonhole_t *slot = (box)->slots;                            \
	     slot < (box)->slots + COP_MAILBOX_SLOTS; slot++)
/* NOLINTEND(bugprone-macro-parentheses) */

static void _empty(const cop_mailbox_t *box, cop_pigeonhole_t *slot)
{
	if (slot->answer)
		box->free_answer(slot->answer);
	slot->answer = NULL;
	slot->letter.ticket = 0;
}

static void _drop_forgotten(cop_mailbox_t *box, int64_t now)
{
	EACH_SLOT (slot, box)
		if (now - slot->asked > COP_MAILBOX_PATIENCE)
			_empty(box, slot);
}

static cop_pigeonhole_t *_find(cop_mailbox_t *box, uint32_t ticket)
{
	EACH_SLOT (slot, box)
		if (slot->letter.ticket == ticket)
			return slot;
	return NULL;
}

/* Half of the slots are for those who have none yet. */
static bool _has_room(cop_mailbox_t *box, uint32_t uid)
{
	int all = 0, own = 0;

	EACH_SLOT (slot, box) {
		all += slot->letter.ticket != 0;
		own += slot->letter.ticket && slot->letter.uid == uid;
	}
	return !own ||
	       (own < COP_MAILBOX_PER_USER && all < COP_MAILBOX_SLOTS / 2);
}

extern uint32_t cop_mailbox_post(cop_mailbox_t *box, uint32_t uid,
				 const cop_question_t *question, int64_t now)
{
	cop_pigeonhole_t *slot;

	_drop_forgotten(box, now);
	if (!(slot = _find(box, 0)) || !_has_room(box, uid))
		return 0;
	slot->order = box->posted++;
	slot->asked = now;
	slot->letter.ticket = slot->order % TICKETS + 1;
	slot->letter.uid = uid;
	slot->letter.question = *question;
	return slot->letter.ticket;
}

extern bool cop_mailbox_collect(cop_mailbox_t *box, uint32_t uid,
				uint32_t ticket, int64_t now, char **answer)
{
	cop_pigeonhole_t *slot = ticket ? _find(box, ticket) : NULL;

	*answer = NULL;
	if (!slot || slot->letter.uid != uid)
		return false;
	slot->asked = now;
	*answer = slot->answer;
	slot->answer = NULL;
	if (*answer)
		_empty(box, slot);
	return true;
}

/* RET the oldest that has no answer, of that user unless uid is NULL */
static cop_pigeonhole_t *_oldest(cop_mailbox_t *box, const uint32_t *uid)
{
	cop_pigeonhole_t *first = NULL;

	EACH_SLOT (slot, box)
		if (slot->letter.ticket && !slot->answer &&
		    (!uid || slot->letter.uid == *uid) &&
		    (!first || slot->order < first->order))
			first = slot;
	return first;
}

static void _send_to_back(cop_mailbox_t *box, uint32_t uid)
{
	uint64_t end = box->posted;
	cop_pigeonhole_t *slot;

	while ((slot = _oldest(box, &uid)) && slot->order < end)
		slot->order = box->posted++;
}

extern const cop_letter_t *cop_mailbox_next(cop_mailbox_t *box, int64_t now)
{
	const cop_pigeonhole_t *first;

	_drop_forgotten(box, now);
	first = _oldest(box, NULL);
	return first && now >= box->rests_until ? &first->letter : NULL;
}

extern void cop_mailbox_answer(cop_mailbox_t *box, uint32_t ticket,
			       char *answer, int64_t since, int64_t locked,
			       int64_t now)
{
	cop_pigeonhole_t *slot = _find(box, ticket);

	box->rests_until =
		COP_MAX(box->rests_until, since - COP_MAILBOX_SAVED) +
		COP_MAX(COP_MAILBOX_SHARE * locked, 2 * (now - since));
	if (!slot || slot->answer) {
		box->free_answer(answer);
		return;
	}
	slot->answer = answer;
	_send_to_back(box, slot->letter.uid);
}
