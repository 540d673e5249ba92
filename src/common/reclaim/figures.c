/* figures.c - the figures that justify a preemption, for its line in the log */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/conf/format.h"
#include "src/common/gate/reason.h"
#include "src/common/reclaim/case.h"
#include "src/common/share/share.h"

#define SAY(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

static const char *_name(const cop_case_t *suit, int resource)
{
	return suit->ledger->policy->resources.names[resource];
}

static double _bound(const cop_share_t *share, int r, bool by_target)
{
	return by_target ? share->stakes[r].target :
			   share->stakes[r].guaranteed;
}

/* RET the one of resources in which the queue is furthest above, or else -1 */
static int _furthest_above(const cop_share_t *share, cop_mask_t resources,
			   bool by_target)
{
	double most = 0;
	int furthest = -1;

	COP_EACH_BIT (r, resources & share->pool->resources) {
		double above = cop_meter_standing(&share->meter, r) -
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
static void _say_borrowing(const cop_case_t *suit,
			   const cop_candidate_t *victim, bool by_target,
			   cop_eviction_t *eviction)
{
	COP_EACH_PART (part, victim->job) {
		const cop_share_t *share = part->bids->seat->share;
		cop_mask_t held =
			part->layout ?
				cop_layout_extent(part->layout)->total->has :
				0;
		int r = _furthest_above(share, held & victim->lacked,
					by_target);

		if (r < 0)
			r = _furthest_above(share, held, by_target);
		if (r < 0 || share->pool != suit->bid->seat->share->pool)
			continue;
		SAY(eviction->victim_figures, "%s=%s used, %s %s",
		    _name(suit, r),
		    cop_format_amount(r, cop_meter_standing(&share->meter, r))
			    .text,
		    by_target ? "target" : "guaranteed",
		    cop_format_amount(r, _bound(share, r, by_target)).text);
		return;
	}
}

/* Names the resource in which the claimant comes nearest to its share. */
static void _say_fit(const cop_case_t *suit, const cop_share_t *share,
		     bool by_target, cop_eviction_t *eviction)
{
	const cop_size_t *size =
		cop_layout_extent(suit->layout)->on[COP_SHARED];
	bool above = share != suit->bid->seat->share;
	double most = -1;

	if (!size)
		size = suit->layout->total;
	COP_EACH_BIT (r, cop_share_judged(share, size)) {
		double used = cop_meter_standing(&share->meter, r);
		double bound = _bound(share, r, by_target);
		double part = (used + size->of[r]) / fmax(bound, 1);

		if (part <= most)
			continue;
		most = part;
		SAY(eviction->claimant_figures,
		    "%s%s%s=%s used + %s asked, %s %s",
		    above ? share->queue->name : "", above ? ": " : "",
		    _name(suit, r), cop_format_amount(r, used).text,
		    cop_format_amount(r, size->of[r]).text,
		    by_target ? "target" : "guaranteed",
		    cop_format_amount(r, bound).text);
	}
}

static void _say_over_soft(const cop_case_t *suit, const cop_job_t *part,
			   cop_eviction_t *eviction)
{
	COP_EACH (const cop_bound_t, bound,
		  &part->bids->seat->bounds[COP_LIMIT_SOFT]) {
		COP_EACH_BIT (r, bound->resources & part->layout->total->has) {
			double used =
				cop_meter_standing(&bound->tally->meter, r);
			char *who, *printable;

			if (!cop_above(used, cop_bound_max(bound, r)))
				continue;
			who = cop_bound_who(bound);
			printable = cop_cite(who, (cop_origin_t){ 0 });
			SAY(eviction->victim_figures,
			    "%s: %s=%s used, soft limit %s", printable,
			    _name(suit, r), cop_format_amount(r, used).text,
			    cop_format_amount(r, cop_bound_max(bound, r)).text);
			free(printable);
			return;
		}
	}
}

extern void cop_eviction_justify(const cop_case_t *suit,
				 const cop_candidate_t *victim,
				 cop_eviction_t *eviction)
{
	const cop_seat_t *seat = suit->bid->seat;
	const char *grounds = eviction->grounds;

	if (!strcmp(grounds, "own-nodes")) {
		SAY(eviction->victim_figures, "a guest");
		SAY(eviction->claimant_figures, "OwnNodes of %s",
		    seat->queue->owner->name);
	} else if (!strcmp(grounds, "express")) {
		SAY(eviction->victim_figures, "priority %d",
		    victim->job->bids->seat->queue->conf->priority);
		SAY(eviction->claimant_figures, "priority %d",
		    seat->queue->conf->priority);
	} else if (!strcmp(grounds, "soft-limit")) {
		COP_EACH_PART (part, victim->job)
			_say_over_soft(suit, part, eviction);
		SAY(eviction->claimant_figures, "within its soft limits");
	} else {
		bool by_target = !strcmp(grounds, "balance");

		_say_borrowing(suit, victim, by_target, eviction);
		_say_fit(suit, by_target ? seat->share : suit->fits, by_target,
			 eviction);
	}
}
