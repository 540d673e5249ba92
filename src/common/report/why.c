/* why.c - what the ledger has to say of one job */
#include "src/common/report/why.h"

#include <stdlib.h>

#include "src/common/gate/reason.h"
#include "src/common/order/order.h"
#include "src/common/order/wait.h"
#include "src/common/report/remedy.h"
#include "src/common/share/share.h"
#include "src/common/util/alloc.h"

typedef struct {
	cop_ledger_t *ledger;
	cop_job_t *job;
	bool shares;
	bool preempts;
} inquiry_t;

static const char *_waiting_standing(const cop_job_t *job, const cop_bid_t *bid)
{
	if (cop_job_claims(job))
		return "it has a claim in progress, and goes first";
	if (bid->step == COP_STEP_BLOCKED || !job->ready || job->resting ||
	    cop_order_is_stuck(job, bid))
		return NULL;
	if (bid->step == COP_STEP_EXPRESS)
		return "its queue is express, and goes before the others";
	if (bid->rights & COP_RIGHT_OWN_NODES)
		return "it fits its queue's own nodes";
	if (bid->step == COP_STEP_OWN_GUARANTEE)
		return "it fits its queue's guarantee";
	if (bid->step >= COP_STEP_GUARANTEE)
		return "it fits the guarantee of a queue above its own";
	if (bid->starving)
		return "it has waited StarveAfter, and goes before other borrowers";
	if (bid->rights & COP_RIGHT_GUARANTEE)
		return "it fits a guarantee, behind a job of its queue that has waited StarveAfter";
	if (bid->step == COP_STEP_TARGET)
		return "with the jobs before it, it would borrow, within its queue's target";
	return "with the jobs before it, it would borrow, above its queue's target";
}

static bool _borrows(const cop_bid_t *bid)
{
	const cop_share_t *share = bid->seat->share;

	COP_EACH_BIT (r, cop_share_judged(share, bid->size))
		if (cop_above(cop_meter_standing(&share->meter, r),
			      share->stakes[r].guaranteed))
			return true;
	return false;
}

static const char *_running_standing(const inquiry_t *inquiry,
				     const cop_bid_t *bid)
{
	const cop_job_t *job = inquiry->job;

	if (job->leaving)
		return "it is being preempted";
	if (job->pinned || !bid->seat->queue->parent)
		return "it has no queue in the present policy, and is not preempted";
	if (bid->seat->queue->conf->disable_preemption)
		return "its queue is protected, so it is never preempted";
	if (!inquiry->preempts)
		return "Coppice preempts no job here";
	if (job->layout->on[COP_FOREIGN])
		return "it runs on another queue's own nodes, and may be preempted";
	if (!job->layout->on[COP_SHARED])
		return "it runs on its queue's own nodes, and is not preempted there";
	if (cop_seat_over_soft(bid->seat, bid->size->has))
		return "its owner is over a soft limit, so it may be preempted";
	if (_borrows(bid))
		return "its queue is above its guarantee, so it may be preempted";
	return "its queue is within its guarantee";
}

static const char *_standing(const inquiry_t *inquiry, const cop_bid_t *bid)
{
	if (inquiry->job->reserved)
		return "it is in a reservation, and counts for limits only";
	if (inquiry->job->layout)
		return _running_standing(inquiry, bid);
	return _waiting_standing(inquiry->job, bid);
}

static void _write_use(const cop_ledger_t *ledger, cop_mask_t mask,
		       const cop_meter_t *meter, cop_column_t column,
		       const char *key, json_object *entry)
{
	double used[COP_MAX_RESOURCES];

	COP_EACH_BIT (r, mask)
		used[r] = meter->of[r][column];
	cop_json_amounts(entry, key, &ledger->policy->resources, mask, used);
}

static void _write_share(const cop_ledger_t *ledger, const cop_share_t *share,
			 json_object *entry)
{
	const cop_queue_t *owner = share->queue->owner;
	cop_mask_t mask = share->pool->resources;
	double guaranteed[COP_MAX_RESOURCES];

	COP_EACH_BIT (r, mask)
		guaranteed[r] = share->stakes[r].guaranteed;
	cop_json_text(entry, "pool", share->pool->name);
	cop_json_amounts(entry, "guaranteed", &ledger->policy->resources, mask,
			 guaranteed);
	_write_use(ledger, mask, &share->meter, COP_USED, "used", entry);
	_write_use(ledger, mask, &share->meter, COP_GUEST, "guest_used", entry);
	if (owner)
		_write_use(ledger, mask, &owner->own_use, COP_USED, "own_used",
			   entry);
}

static void _write_verdict(const cop_ledger_t *ledger,
			   const cop_verdict_t *verdict, json_object *entry)
{
	cop_json_text(entry, "reason", cop_wait_word(verdict));
	cop_json_take(entry, "rule", cop_wait_rule(ledger, verdict));
	cop_json_line(entry, cop_verdict_origin(verdict));
	cop_json_bool(entry, "never", verdict->never);
	if (verdict->cause < COP_CAUSE_LIMIT)
		return;
	cop_json_text(entry, "resource",
		      ledger->policy->resources.names[verdict->resource]);
	cop_json_number(entry, "used", verdict->used);
	cop_json_number(entry, "need", verdict->need);
	cop_json_number(entry, "max", verdict->max);
}

/* A remembered refusal has the use of its own time. */
static void _refresh(cop_verdict_t *verdict)
{
	if (verdict->meter)
		verdict->used =
			cop_meter_held(verdict->meter, verdict->resource);
}

static void _write_wait(const inquiry_t *inquiry, cop_bid_t *bid,
			json_object *entry)
{
	cop_ledger_t *ledger = inquiry->ledger;
	cop_job_t *job = inquiry->job;
	cop_verdict_t verdict;

	if (cop_wait_of_bid(ledger, job, bid, &verdict)) {
		bool binds = ledger->policy->mode != COP_MODE_REPORT;

		_refresh(&verdict);
		_write_verdict(ledger, &verdict,
			       cop_json_object(entry, binds ? "stopped_by" :
							      "would_stop"));
		if (binds && !(inquiry->preempts &&
			       cop_job_is_reclaiming(job, &verdict))) {
			cop_json_take(
				entry, "remedy",
				cop_remedy_for_verdict(ledger, bid, &verdict));
			return;
		}
	}
	cop_json_take(entry, "remedy",
		      cop_remedy_for_room(ledger, job, bid, inquiry->preempts));
}

static void _write_bid(const inquiry_t *inquiry, cop_bid_t *bid,
		       json_object *entry)
{
	const cop_ledger_t *ledger = inquiry->ledger;
	const cop_layout_t *layout = inquiry->job->layout;
	const cop_size_t *size = layout ? layout->total : bid->size;

	cop_json_text(entry, "name", bid->seat->partition->name);
	if (bid->seat != bid->home)
		cop_json_text(entry, "pulled_by", bid->seat->queue->name);
	cop_json_amounts(entry, "size", &ledger->policy->resources,
			 size->has & ~COP_BIT(COP_JOBS), size->of);
	if (inquiry->shares)
		_write_share(ledger, bid->seat->share, entry);
	cop_json_text(entry, "standing", _standing(inquiry, bid));
	if (inquiry->job->state == COP_WAITING)
		_write_wait(inquiry, bid, entry);
}

extern void cop_why_job(cop_ledger_t *ledger, cop_job_t *job, bool shares,
			bool preempts, json_object *entry)
{
	inquiry_t inquiry = { ledger, job, shares, preempts };
	json_object *partitions = cop_json_array(entry, "partitions");

	for (size_t i = 0; i < job->bid_count; i++)
		_write_bid(&inquiry, &job->bids[i],
			   cop_json_object(partitions, NULL));
	if (cop_job_is_owed(job))
		cop_why_claim(ledger, job, cop_json_object(entry, "claim"));
}

/* Takes text. Names are left out, as they may be other people's. */
static char *_append_keys(char *text, const cop_match_t *match)
{
	const char *joint = " ";

	for (int key = 0; key < COP_MATCH_KEYS; key++) {
		char *longer;

		if (!cop_names_given(&match->keys[key]))
			continue;
		longer = cop_format("%s%s%s%s", text, joint, cop_key_words[key],
				    match->keys[key].any ? "=*" : "");
		free(text);
		text = longer;
		joint = " and ";
	}
	return text;
}

static char *_match_text(const cop_ruling_t *ruling)
{
	const cop_queue_t *queue = ruling->via ? ruling->via : ruling->queue;

	COP_EACH (const cop_match_t, match, &queue->conf->matches)
		if (match->origin.order == ruling->origin.order)
			return _append_keys(cop_strdup("it matches"), match);
	return cop_strdup("it matches a line");
}

static char *_ruling_text(const cop_ledger_t *ledger,
			  const cop_ruling_t *ruling)
{
	if (ruling->how == COP_BY_NAME)
		return cop_strdup("its --comment names it");
	if (ruling->how == COP_BY_MATCH)
		return cop_cite(_match_text(ruling), ruling->origin);
	if (!ruling->queue->conf->origin.file && ledger->one_queue)
		return cop_strdup("it is the only queue");
	return cop_strdup("no line takes it, so it goes to DefaultQueue");
}

extern void cop_why_ruling(const cop_ledger_t *ledger,
			   const cop_ruling_t *ruling, json_object *entry)
{
	static const char *const ways[] = { "name", "match", "default" };
	json_object *to = cop_json_object(entry, "chosen_by");

	cop_json_text(to, "how", ways[ruling->how]);
	cop_json_take(to, "rule", _ruling_text(ledger, ruling));
	if (ruling->how == COP_BY_MATCH)
		cop_json_line(to, ruling->origin);
	if (ruling->via)
		cop_json_text(to, "route", ruling->via->name);
}

extern bool cop_job_is_owed(const cop_job_t *job)
{
	return job->plea && (job->plea->claims || job->plea->would_preempt ||
			     (cop_job_rights(job) & ~COP_RIGHT_SOFT));
}

extern bool cop_job_is_reclaiming(const cop_job_t *job,
				  const cop_verdict_t *verdict)
{
	return cop_job_is_owed(job) && cop_verdict_is_about_room(verdict);
}

extern void cop_why_claim(const cop_ledger_t *ledger, const cop_job_t *job,
			  json_object *entry)
{
	const cop_plea_t *plea = job->plea;
	uint32_t victims = 0;

	for (const cop_claim_t *claim = plea->claims; claim;
	     claim = claim->next)
		victims += claim->victims;
	cop_json_bool(entry, "in_progress", plea->claims);
	cop_json_number(entry, "waited", COP_MAX(ledger->now - plea->since, 0));
	cop_json_number(entry, "victims", victims);
	cop_json_number(entry, "would_preempt", plea->would_preempt);
	cop_json_take(entry, "text",
		      plea->would_preempt ?
			      cop_format("it would preempt %u job%s",
					 plea->would_preempt,
					 plea->would_preempt == 1 ? "" : "s") :
			      cop_plea_text(ledger, plea));
}
