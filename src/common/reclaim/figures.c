/* figures.c - the figures that justify a preemption, for its line in the log */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/format.h"
#include "src/common/limits/reason.h"
#include "src/common/order/standing.h"
#include "src/common/order/turns.h"
#include "src/common/reclaim/search.h"
#include "src/common/share/share.h"

#define SAY(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

static const char *_name(const cop_victim_search_t *search, int resource)
{
	return search->ledger->policy->resources.names[resource];
}

static double _bound(const cop_share_t *share, int r, bool by_target)
{
	return by_target ? share->of[r].target : share->of[r].guaranteed;
}

/* RET the resource in which the queue is furthest above its share, or -1 */
static int _furthest_above(const cop_victim_search_t *search,
			   const cop_share_t *share, cop_mask_t resources,
			   bool by_target)
{
	double most = 0;
	int furthest = -1;

	COP_EACH_BIT (r, resources & share->pool->resources) {
		double above =
			cop_usage_standing(&share->usage, r, search->whatif) -
			_bound(share, r, by_target);

		if (cop_above(above, 0) &&
		    above / fmax(share->pool->total.of[r], 1) > most) {
			most = above / fmax(share->pool->total.of[r], 1);
			furthest = r;
		}
	}
	return furthest;
}

/* Of a heterogeneous victim, a component that borrows in the claimant's pool */
static void _say_borrowing(const cop_victim_search_t *search,
			   const cop_candidate_t *victim, bool by_target,
			   cop_preemption_t *preemption)
{
	COP_EACH_HET_COMP (comp, victim->job) {
		const cop_share_t *share = comp->parts->assoc->share;
		cop_mask_t held =
			comp->alloc ?
				cop_alloc_extent(comp->alloc)->total->has :
				0;
		int r = _furthest_above(search, share, held & victim->lacked,
					by_target);

		if (r < 0)
			r = _furthest_above(search, share, held, by_target);
		if (r < 0 ||
		    share->pool != search->job_part->assoc->share->pool)
			continue;
		SAY(preemption->victim_figures, "%s=%s used, %s %s",
		    _name(search, r),
		    cop_format_amount(r, cop_usage_standing(&share->usage, r,
							    search->whatif))
			    .text,
		    by_target ? "target" : "guaranteed",
		    cop_format_amount(r, _bound(share, r, by_target)).text);
		return;
	}
}

/* Names the resource in which the claimant comes nearest to its share. */
static void _say_fit(const cop_victim_search_t *search,
		     const cop_share_t *share, bool by_target,
		     cop_preemption_t *preemption)
{
	const cop_tres_t *tres =
		cop_alloc_extent(search->alloc)->on[COP_SHARED];
	bool above = share != search->job_part->assoc->share;
	double most = -1;

	if (!tres)
		tres = search->alloc->total;
	COP_EACH_BIT (r, cop_share_judged(share, tres)) {
		double used =
			cop_usage_standing(&share->usage, r, search->whatif);
		double bound = _bound(share, r, by_target);
		double part = (used + tres->of[r]) / fmax(bound, 1);

		if (part <= most)
			continue;
		most = part;
		SAY(preemption->claimant_figures,
		    "%s%s%s=%s used + %s asked, %s %s",
		    above ? share->queue->name : "", above ? ": " : "",
		    _name(search, r), cop_format_amount(r, used).text,
		    cop_format_amount(r, tres->of[r]).text,
		    by_target ? "target" : "guaranteed",
		    cop_format_amount(r, bound).text);
	}
}

static void _say_over_soft(const cop_victim_search_t *search,
			   const cop_job_t *comp, cop_preemption_t *preemption)
{
	COP_EACH (const cop_bound_t, bound,
		  &comp->parts->assoc->bounds[COP_LIMIT_SOFT]) {
		COP_EACH_BIT (r, bound->resources & comp->alloc->total->has) {
			double used = cop_usage_standing(
				&bound->limit_usage->usage, r, search->whatif);
			char *who, *printable;

			if (!cop_above(used, cop_bound_max(bound, r)))
				continue;
			who = cop_bound_who(bound);
			printable = cop_cite(who, (cop_origin_t){ 0 });
			SAY(preemption->victim_figures,
			    "%s: %s=%s used, soft limit %s", printable,
			    _name(search, r), cop_format_amount(r, used).text,
			    cop_format_amount(r, cop_bound_max(bound, r)).text);
			free(printable);
			return;
		}
	}
}

/* Names the resource of which the user has most, beside an equal part. */
static void _say_part(const cop_victim_search_t *search,
		      const cop_queue_assoc_t *assoc, char *text, size_t size)
{
	const cop_share_t *leaf = search->job_part->assoc->share;
	char *user = cop_cite(cop_strdup(assoc->names[COP_USER]),
			      (cop_origin_t){ 0 });
	double most = -1;

	COP_EACH_BIT (r, cop_share_judged(leaf, search->job_part->charge)) {
		double used = cop_usage_standing(&assoc->member->usage, r,
						 search->whatif);
		double part = cop_team_part(leaf, r);

		if (used / fmax(part, 1) <= most)
			continue;
		most = used / fmax(part, 1);
		snprintf(text, size, "user %s: %s=%s used, equal part %s", user,
			 _name(search, r), cop_format_amount(r, used).text,
			 cop_format_amount(r, part).text);
	}
	free(user);
}

static void _say_parts(const cop_victim_search_t *search, const cop_job_t *job,
		       cop_preemption_t *preemption)
{
	const cop_queue_assoc_t *assoc = search->job_part->assoc;

	COP_EACH_HET_COMP (comp, job)
		if (comp->parts->assoc->share == assoc->share)
			_say_part(search, comp->parts->assoc,
				  preemption->victim_figures,
				  sizeof(preemption->victim_figures));
	_say_part(search, assoc, preemption->claimant_figures,
		  sizeof(preemption->claimant_figures));
}

extern void cop_preemption_justify(const cop_victim_search_t *search,
				   const cop_candidate_t *victim,
				   cop_preemption_t *preemption)
{
	const cop_queue_assoc_t *assoc = search->job_part->assoc;
	const char *grounds = preemption->grounds;

	if (!strcmp(grounds, "own-nodes")) {
		SAY(preemption->victim_figures, "a guest");
		SAY(preemption->claimant_figures, "OwnNodes of %s",
		    assoc->queue->owner->name);
	} else if (!strcmp(grounds, "idle") ||
		   !strcmp(grounds, "own-borrowing")) {
		SAY(preemption->victim_figures, "standing %s",
		    cop_standing_word(cop_standing_of_whole(victim->job)));
		SAY(preemption->claimant_figures, "class %s",
		    cop_class_word(search->job_part->job_class));
	} else if (!strcmp(grounds, "user-share")) {
		_say_parts(search, victim->job, preemption);
	} else if (!strcmp(grounds, "express") ||
		   !strcmp(grounds, "priority")) {
		SAY(preemption->victim_figures, "priority %d",
		    victim->job->parts->assoc->queue->conf->priority);
		SAY(preemption->claimant_figures, "priority %d",
		    assoc->queue->conf->priority);
	} else if (!strcmp(grounds, "soft-limit")) {
		COP_EACH_HET_COMP (comp, victim->job)
			_say_over_soft(search, comp, preemption);
		SAY(preemption->claimant_figures, "within its soft limits");
	} else {
		bool by_target = !strcmp(grounds, "balance");

		_say_borrowing(search, victim, by_target, preemption);
		_say_fit(search, by_target ? assoc->share : search->fits,
			 by_target, preemption);
	}
}
