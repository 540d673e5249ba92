/* reason.c - say why a job waits */
#include "src/common/limits/reason.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/conf/format.h"
#include "src/common/util/text.h"

static char *_amount_text(const cop_ledger_t *ledger,
			  const cop_verdict_t *verdict, char *who,
			  const char *verb)
{
	int r = verdict->resource;
	char *text = cop_format("%s %s %s=%s", who, verb,
				ledger->policy->resources.names[r],
				cop_format_amount(r, verdict->max).text);

	free(who);
	return text;
}

extern char *cop_verdict_rule(const cop_ledger_t *ledger,
			      const cop_verdict_t *verdict)
{
	const cop_queue_t *queue = verdict->queue;

	switch (verdict->cause) {
	case COP_CAUSE_BARRED:
		return cop_format("%s does not take the job as it now is",
				  queue->name);
	case COP_CAUSE_DOWN:
		return cop_format("%s starts no jobs", queue->name);
	case COP_CAUSE_CLOSED:
		return cop_format("%s starts jobs only %s %s", queue->name,
				  queue->conf->when_outside ? "outside" : "in",
				  verdict->window->name);
	case COP_CAUSE_SPILL:
		return cop_format("it would run %s %s",
				  queue->conf->when_outside ? "into" : "past",
				  verdict->window->name);
	case COP_CAUSE_DEDICATED:
		return cop_format("it would run in dedicated time %s",
				  verdict->window->name);
	case COP_CAUSE_LIMIT:
		return _amount_text(ledger, verdict,
				    cop_bound_who(verdict->bound), "may run");
	case COP_CAUSE_JOB_SIZE:
		return _amount_text(ledger, verdict,
				    cop_format("a job of %s", queue->name),
				    "may have");
	case COP_CAUSE_BORROW_TIME:
		return cop_format(
			"%s borrows only for jobs of up to %s", queue->name,
			cop_format_duration(queue->conf->borrow_max_time).text);
	case COP_CAUSE_GUARANTEE:
		return _amount_text(
			ledger, verdict,
			cop_format(
				"it starts only within its guarantee, and %s",
				queue->name),
			"is guaranteed");
	case COP_CAUSE_CEILING:
		return _amount_text(ledger, verdict, cop_strdup(queue->name),
				    "may hold");
	default:
		return cop_strdup("the licences are held for another job");
	}
}

static char *_obstacle_text(const cop_claimant_t *claimant)
{
	const char *blocker =
		claimant->blocker ? claimant->blocker->name : "others";

	switch (claimant->obstacle) {
	case COP_OBSTACLE_FORFEIT:
		return cop_strdup(
			"waiting for the victims of a changed or cancelled job to leave");
	case COP_OBSTACLE_ROUND:
		return cop_strdup("waiting for the next round");
	case COP_OBSTACLE_LONG_RUN:
		return cop_format("sparing a long guaranteed run of %s for now",
				  blocker);
	case COP_OBSTACLE_GUARANTEE:
		return cop_format("blocked by %s, within its guarantee",
				  blocker);
	case COP_OBSTACLE_EXEMPT:
		return cop_format("blocked by exempt jobs of %s", blocker);
	case COP_OBSTACLE_EXPRESS:
		return cop_format(
			claimant->blocker && claimant->blocker->preempt_within ?
				"blocked by %s, of a higher priority" :
				"blocked by express queue %s",
			blocker);
	case COP_OBSTACLE_CLASS:
		return cop_format(
			"blocked by jobs of the class guaranteed in %s",
			blocker);
	case COP_OBSTACLE_PROTECTED:
		return cop_format("blocked by protected queue %s", blocker);
	case COP_OBSTACLE_FIT:
		return cop_strdup("no preemption would let it start");
	default:
		return cop_strdup("it did not start in the room made for it");
	}
}

static uint32_t _digest(const uint64_t *words, size_t count)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < count; i++) {
		hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
	}
	return (uint32_t) hash | 1;
}

extern const char *cop_verdict_word(const cop_verdict_t *verdict)
{
	static const char *const limits[] = {
		[COP_USER] = "QueueUserLimit",
		[COP_GROUP] = "QueueGroupLimit",
		[COP_ACCOUNT] = "QueueAccountLimit",
		[COP_EVERYONE] = "QueueLimit",
	};
	static const char *const others[COP_CAUSE_LICENSE + 1] = {
		[COP_CAUSE_BARRED] = "QueueLimit",
		[COP_CAUSE_DOWN] = "QueueDown",
		[COP_CAUSE_CLOSED] = "QueueWindow",
		[COP_CAUSE_SPILL] = "QueueWindow",
		[COP_CAUSE_DEDICATED] = "QueueWindow",
		[COP_CAUSE_JOB_SIZE] = "QueueLimit",
		[COP_CAUSE_BORROW_TIME] = "QueueMaxCapacity",
		[COP_CAUSE_GUARANTEE] = "QueueGuarantee",
		[COP_CAUSE_CEILING] = "QueueMaxCapacity",
	};

	if (verdict->cause == COP_CAUSE_LIMIT)
		return limits[verdict->bound->limit->entity];
	return others[verdict->cause];
}

extern cop_origin_t cop_verdict_origin(const cop_verdict_t *verdict)
{
	if (verdict->bound)
		return verdict->bound->limit->origin;
	if (verdict->window)
		return verdict->window->origin;
	return verdict->queue ? verdict->queue->conf->origin :
				(cop_origin_t){ 0 };
}

extern char *cop_verdict_text(const cop_ledger_t *ledger,
			      const cop_verdict_t *verdict)
{
	return cop_cite(cop_verdict_rule(ledger, verdict),
			cop_verdict_origin(verdict));
}

extern char *cop_claimant_text(const cop_ledger_t *ledger,
			       const cop_claimant_t *claimant)
{
	const cop_claim_t *claim = claimant->claims;

	if (claim && claim->awaited_count && !claim->free_since)
		return cop_format("waiting for %u job%s to %s",
				  claim->awaited_count,
				  claim->awaited_count == 1 ? "" : "s",
				  claim->victims ? "leave" : "end");
	if (claim)
		return cop_strdup("room is held for it");
	if (claimant->obstacle)
		return _obstacle_text(claimant);
	if (!ledger->policy->reclaim_after)
		return cop_strdup("looking for room to reclaim");
	return cop_format(
		"it may preempt after waiting %s",
		cop_format_duration(ledger->policy->reclaim_after).text);
}

extern uint32_t cop_verdict_digest(const cop_verdict_t *verdict)
{
	uint64_t words[] = {
		verdict->cause,
		(uintptr_t) verdict->queue,
		(uintptr_t) verdict->bound,
		(uintptr_t) verdict->window,
		verdict->resource,
		fmin(verdict->max * 100, 1e18),
	};

	return _digest(words, COP_COUNT(words));
}

extern uint32_t cop_claimant_digest(const cop_claimant_t *claimant)
{
	const cop_claim_t *claim = claimant->claims;
	uint64_t words[] = {
		~(uint64_t) claimant->obstacle,
		(uintptr_t) claimant->blocker,
		claim ? 1 + claim->awaited_count : 0,
		claim ? claim->free_since : 0,
	};

	return _digest(words, COP_COUNT(words));
}

extern char *cop_bound_who(const cop_bound_t *bound)
{
	const cop_limit_t *limit = bound->limit;
	const char *queue = limit->queue->parent ? limit->queue->name : NULL;

	if (limit->entity == COP_EVERYONE)
		return queue ? cop_format("queue %s", queue) :
			       cop_strdup("everyone together");
	return cop_format("%s %s%s%s", cop_entity_nouns[limit->entity],
			  bound->name ? bound->name : "(none)",
			  queue ? " in " : "", queue ? queue : "");
}

extern char *cop_cite(char *text, cop_origin_t origin)
{
	char *printable;

	if (origin.file) {
		char *cited = cop_format("%s (%s:%d)", text,
					 basename(origin.file), origin.line);

		free(text);
		text = cited;
	}
	printable = cop_printable(text);
	free(text);
	return printable;
}
