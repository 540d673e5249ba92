/* why.c - what the ledger has to say of one job */
#include "src/common/report/why.h"

#include <stdlib.h>

#include "src/common/limits/reason.h"
#include "src/common/order/order.h"
#include "src/common/order/standing.h"
#include "src/common/order/turns.h"
#include "src/common/order/wait.h"
#include "src/common/report/between.h"
#include "src/common/report/outlook.h"
#include "src/common/report/remedy.h"
#include "src/common/report/rows.h"
#include "src/common/report/safety.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

typedef struct {
	const cop_order_t *order;
	const cop_ledger_t *ledger;
	cop_job_t *job;
	bool shares;
	bool preempts;

	/* The best of the partitions that have an estimate, and their number */
	cop_estimate_t best;
	size_t estimates;
} inquiry_t;

static const char *_waiting_standing(const cop_order_t *order,
				     const cop_job_t *job,
				     const cop_job_part_t *job_part)
{
	const cop_rank_t *rank = cop_order_rank(order, job, job_part);

	if (cop_job_claims(job))
		return "it has a claim in progress, and goes first";
	if (rank->tier == COP_TIER_BLOCKED || !job->ready ||
	    job->requeue_wait || cop_job_is_stuck(job, job_part))
		return NULL;
	if (rank->tier == COP_TIER_IDLE)
		return "it goes last, and starts only on what nobody else can use";
	if (rank->tier == COP_TIER_EXPRESS)
		return "its queue is express, and goes before the others";
	if (rank->rights & COP_RIGHT_OWN_NODES)
		return "it fits its queue's own nodes";
	if (rank->tier == COP_TIER_OWN_GUARANTEE)
		return "it fits its queue's guarantee";
	if (rank->tier >= COP_TIER_GUARANTEE)
		return "it fits the guarantee of a queue above its own";
	if (rank->starving)
		return "it has waited StarveAfter, and goes before other borrowers";
	if (rank->rights & COP_RIGHT_GUARANTEE)
		return cop_order_is_starving(order, job_part->assoc->share) ?
			       "it fits a guarantee, behind a job of its queue that has waited StarveAfter" :
			       "it fits a guarantee alone, but not with the jobs before it";
	if (rank->tier == COP_TIER_TARGET)
		return "with the jobs before it, it would borrow, within its queue's target";
	return "with the jobs before it, it would borrow, above its queue's target";
}

static const char *_standing(const inquiry_t *inquiry,
			     const cop_job_part_t *job_part)
{
	if (inquiry->job->reserved)
		return "it is in a reservation, and counts for limits only";
	if (inquiry->job->alloc)
		return cop_safety_text(inquiry->ledger, inquiry->job,
				       inquiry->preempts);
	return _waiting_standing(inquiry->order, inquiry->job, job_part);
}

static void _write_use(const cop_ledger_t *ledger, cop_mask_t mask,
		       const cop_usage_t *usage, cop_counter_t counter,
		       const char *key, json_object *entry)
{
	double used[COP_MAX_RESOURCES];

	COP_EACH_BIT (r, mask)
		used[r] = usage->of[r][counter];
	cop_json_amounts(entry, key, &ledger->policy->resources, mask, used);
}

static void _write_share(const cop_ledger_t *ledger, const cop_share_t *share,
			 json_object *entry)
{
	const cop_queue_t *owner = share->queue->owner;
	cop_mask_t mask = share->pool->resources;
	double guaranteed[COP_MAX_RESOURCES];
	double idle[COP_MAX_RESOURCES], guest[COP_MAX_RESOURCES];

	COP_EACH_BIT (r, mask) {
		guaranteed[r] = share->of[r].guaranteed;
		idle[r] = cop_share_idle_use(ledger, share, r);
		guest[r] = share->usage.of[r][COP_GUEST] - idle[r];
	}
	cop_json_text(entry, "pool", share->pool->name);
	cop_json_amounts(entry, "guaranteed", &ledger->policy->resources, mask,
			 guaranteed);
	_write_use(ledger, mask, &share->usage, COP_USED, "used", entry);
	cop_json_amounts(entry, "guest_used", &ledger->policy->resources, mask,
			 guest);
	cop_json_amounts(entry, "idle_used", &ledger->policy->resources, mask,
			 idle);
	if (owner)
		_write_use(ledger, mask, &owner->own_use, COP_USED, "own_used",
			   entry);
}

static void _write_member(const cop_ledger_t *ledger,
			  const cop_job_part_t *job_part, json_object *entry)
{
	const cop_share_t *share = job_part->assoc->share;
	cop_mask_t mask = cop_share_judged(share, job_part->charge);
	double part[COP_MAX_RESOURCES];

	COP_EACH_BIT (r, mask)
		part[r] = cop_team_part(share, r);
	cop_json_text(entry, "mode",
		      cop_user_share_words[share->queue->conf->user_share]);
	cop_json_number(entry, "users", share->team_size);
	cop_json_amounts(entry, "part", &ledger->policy->resources, mask, part);
	_write_use(ledger, mask, &job_part->assoc->member->usage, COP_USED,
		   "used", entry);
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

/* There is none for a job that Slurm holds back too. */
static void _write_estimate(inquiry_t *inquiry, cop_job_part_t *job_part,
			    json_object *entry)
{
	cop_job_t *job = inquiry->job;
	cop_estimate_t estimate;

	COP_EACH_HET_COMP (comp, job)
		if (comp->state == COP_WAITING && !comp->ready)
			return;
	estimate = cop_limits_estimate(inquiry->order->ledger, job, job_part,
				       job->requeue_wait ? job->since : 0);
	if (estimate.outlook == COP_OUTLOOK_OPEN)
		return;
	cop_outlook_write(job, &estimate, entry);
	if (!inquiry->estimates++ ||
	    cop_estimate_is_better(&estimate, &inquiry->best))
		inquiry->best = estimate;
}

static void _write_wait(inquiry_t *inquiry, cop_job_part_t *job_part,
			json_object *entry)
{
	const cop_order_t *order = inquiry->order;
	const cop_ledger_t *ledger = inquiry->ledger;
	cop_job_t *job = inquiry->job;
	cop_verdict_t verdict;

	if (cop_wait_of_job_part(order, job, job_part, &verdict)) {
		bool binds = ledger->policy->mode != COP_MODE_REPORT;

		/* A remembered refusal has the use at that time. */
		if (verdict.usage)
			verdict.used = cop_usage_held(verdict.usage,
						      verdict.resource, NULL);
		_write_verdict(ledger, &verdict,
			       cop_json_object(entry, binds ? "stopped_by" :
							      "would_stop"));
		if (binds && !(inquiry->preempts &&
			       cop_job_is_reclaiming(order, job, &verdict))) {
			cop_json_take(entry, "remedy",
				      cop_remedy_for_verdict(
					      ledger, job, job_part, &verdict));
			_write_estimate(inquiry, job_part, entry);
			return;
		}
	}
	cop_json_take(
		entry, "remedy",
		cop_remedy_for_room(order, job, job_part, inquiry->preempts));
	if (job_part->job_class == COP_CLASS_IDLE && !verdict.cause &&
	    ledger->policy->mode != COP_MODE_REPORT &&
	    !cop_job_is_stuck(job, job_part))
		_write_estimate(inquiry, job_part, entry);
}

static void _write_job_part(inquiry_t *inquiry, cop_job_part_t *job_part,
			    json_object *entry)
{
	const cop_ledger_t *ledger = inquiry->ledger;
	const cop_alloc_t *alloc = inquiry->job->alloc;
	const cop_tres_t *tres = alloc ? alloc->total : job_part->tres;

	cop_json_text(entry, "name", job_part->assoc->partition->name);
	if (!job_part->barred && job_part->home->queue->parent)
		cop_json_text(entry, "queue", job_part->home->queue->name);
	if (job_part->assoc != job_part->home)
		cop_json_text(entry, "pulled_by", job_part->assoc->queue->name);
	cop_json_amounts(entry, "size", &ledger->policy->resources,
			 tres->has & ~COP_BIT(COP_JOBS), tres->of);
	if (inquiry->shares)
		_write_share(ledger, job_part->assoc->share, entry);
	if (inquiry->shares && job_part->assoc->member &&
	    job_part->job_class != COP_CLASS_IDLE)
		_write_member(ledger, job_part,
			      cop_json_object(entry, "user_share"));
	cop_between_write(job_part, inquiry->shares, entry);
	cop_json_text(entry, "class", cop_class_word(job_part->job_class));
	cop_json_text(entry, "standing", _standing(inquiry, job_part));
	if (inquiry->job->state != COP_WAITING)
		return;
	if (!inquiry->job->reserved)
		cop_json_text(entry, "would_be",
			      cop_standing_word(cop_standing_foresee(
				      inquiry->order, job_part)));
	_write_wait(inquiry, job_part, entry);
}

extern void cop_why_job(const cop_order_t *order, cop_job_t *job, bool shares,
			bool preempts, json_object *entry)
{
	inquiry_t inquiry = { .order = order,
			      .ledger = order->ledger,
			      .job = job,
			      .shares = shares,
			      .preempts = preempts };
	json_object *partitions;

	cop_safety_write(job, entry);
	partitions = cop_json_array(entry, "partitions");
	for (size_t i = 0; i < job->part_count; i++)
		_write_job_part(&inquiry, &job->parts[i],
				cop_json_object(partitions, NULL));
	if (inquiry.estimates == job->part_count)
		cop_outlook_write(job, &inquiry.best, entry);
	if (cop_job_is_owed(order, job))
		cop_why_claim(order->ledger, job,
			      cop_json_object(entry, "claim"));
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

static char *_match_text(const cop_routing_t *routing)
{
	const cop_queue_t *queue = routing->via ? routing->via : routing->queue;

	COP_EACH (const cop_match_t, match, &queue->conf->matches)
		if (match->origin.order == routing->origin.order)
			return _append_keys(cop_strdup("it matches"), match);
	return cop_strdup("it matches a line");
}

static char *_routing_text(const cop_ledger_t *ledger,
			   const cop_routing_t *routing)
{
	if (routing->how == COP_BY_NAME)
		return cop_strdup("its --comment names it");
	if (routing->how == COP_BY_MATCH)
		return cop_cite(_match_text(routing), routing->origin);
	if (!routing->queue->conf->origin.file && ledger->one_queue)
		return cop_strdup("it is the only queue");
	return cop_strdup("no line takes it, so it goes to DefaultQueue");
}

extern void cop_why_routing(const cop_ledger_t *ledger,
			    const cop_routing_t *routing, json_object *entry)
{
	static const char *const ways[] = { "name", "match", "default" };
	json_object *to = cop_json_object(entry, "chosen_by");

	cop_json_text(to, "how", ways[routing->how]);
	cop_json_take(to, "rule", _routing_text(ledger, routing));
	if (routing->how == COP_BY_MATCH)
		cop_json_line(to, routing->origin);
	if (routing->via)
		cop_json_text(to, "route", routing->via->name);
}

/* Takes text, whose later lines are indented. RET it as one line */
static char *_join_lines(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		if (*from != '\n') {
			*to++ = *from;
			continue;
		}
		*to++ = ';';
		from += from[1] == ' ';
	}
	*to = '\0';
	return text;
}

extern void cop_why_barred(const cop_router_t *router, const cop_job_t *job,
			   const cop_submission_t *submission,
			   json_object *entry)
{
	json_object *partitions = cop_json_get(entry, "partitions");

	if (job->parts->barred || submission->named)
		return;
	for (size_t i = 1; i < job->part_count; i++) {
		json_object *partition = cop_json_at(partitions, i);
		json_object *rule = cop_json_get(partition, "stopped_by");
		char *refusal;

		if (!job->parts[i].barred || !rule ||
		    !(refusal = cop_router_refusal_in(
			      router, submission,
			      job->parts[i].home->partition->name)))
			continue;
		cop_json_take(rule, "rule", _join_lines(refusal));
		cop_json_text(
			partition, "remedy",
			"it can start here only if it is changed so that a queue takes it");
	}
}

extern bool cop_job_is_owed(const cop_order_t *order, const cop_job_t *job)
{
	return job->claimant &&
	       (job->claimant->claims || job->claimant->would_preempt ||
		(cop_job_rights(order, job) & ~COP_RIGHTS_OF_ANY));
}

extern bool cop_job_is_reclaiming(const cop_order_t *order,
				  const cop_job_t *job,
				  const cop_verdict_t *verdict)
{
	return cop_job_is_owed(order, job) &&
	       cop_verdict_is_about_room(verdict);
}

extern void cop_why_claim(const cop_ledger_t *ledger, const cop_job_t *job,
			  json_object *entry)
{
	const cop_claimant_t *claimant = job->claimant;
	uint32_t victims = 0;

	COP_EACH_CLAIM (claim, job)
		victims += claim->victims;
	cop_json_bool(entry, "in_progress", claimant->claims);
	cop_json_number(entry, "waited",
			COP_MAX(ledger->now - claimant->since, 0));
	cop_json_number(entry, "victims", victims);
	cop_json_number(entry, "would_preempt", claimant->would_preempt);
	cop_json_take(
		entry, "text",
		claimant->would_preempt ?
			cop_format("it would preempt %u job%s",
				   claimant->would_preempt,
				   claimant->would_preempt == 1 ? "" : "s") :
			cop_claimant_text(ledger, claimant));
}
