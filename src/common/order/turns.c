/* turns.c - UserShare: whose turn it is in a queue, and each user's part */
#include "src/common/order/turns.h"

#include <stdlib.h>

#include "src/common/limits/limits.h"
#include "src/common/order/grounds.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* A waiting job, with what its user would hold by the time that it starts */
typedef struct {
	const cop_share_t *share;
	double held;
	uint32_t place;
	cop_job_t *job;
} turn_t;

static cop_mask_t _measured_by(const cop_share_t *share)
{
	if (share->named)
		return share->named;
	return share->pool->share_by ? share->pool->share_by : COP_BIT(COP_CPU);
}

/* RET the amount as a part of the cluster, so that resources compare */
static double _fraction(const cop_ledger_t *ledger, int resource, double amount)
{
	return amount / fmax(ledger->capacity.of[resource], 1);
}

static void _forget_team(void *value, void *arg)
{
	cop_member_t *member = value;

	member->share->team_size = member->share->waiting_members = 0;
	member->waits = false;
	member->turn = 0;
	COP_EACH_BIT (r, _measured_by(member->share))
		member->turn = fmax(
			member->turn,
			_fraction(arg, r,
				  cop_usage_held(&member->usage, r, NULL)));
}

static void _count_member(void *value, void *arg)
{
	const cop_member_t *member = value;

	(void) arg;
	member->share->waiting_members += member->waits;
	member->share->team_size +=
		member->waits ||
		cop_above(cop_usage_standing(&member->usage, COP_CPU, NULL), 0);
}

/* A job that could not start anyway is no work, and costs its user no turn. */
static bool _is_work(cop_ledger_t *ledger, cop_job_t *job,
		     cop_job_part_t *job_part)
{
	cop_verdict_t verdict;

	return job->ready && !job->reserved &&
	       job_part->job_class != COP_CLASS_IDLE &&
	       !cop_job_is_stuck(job, job_part) &&
	       (cop_limits_check_part(ledger, job, job_part, &verdict) ||
		(verdict.cause >= COP_CAUSE_CEILING &&
		 !cop_above(verdict.need, verdict.max)));
}

/* Adds the job to what its user would hold, in each pool where it may run. */
static void _take_turn(cop_ledger_t *ledger, cop_job_t *job)
{
	const cop_member_t *counted = NULL;

	for (size_t i = 0; i < job->part_count; i++) {
		cop_job_part_t *job_part = &job->parts[i];
		cop_member_t *member = job_part->assoc->member;
		double size = 0;

		if (!member || member == counted ||
		    !_is_work(ledger, job, job_part))
			continue;
		COP_EACH_BIT (r, _measured_by(member->share))
			size = fmax(size, _fraction(ledger, r,
						    job_part->charge->of[r]));
		if (job->ready > cop_job_claims(job))
			member->turn +=
				size * (job->ready - cop_job_claims(job));
		member->waits = true;
		counted = member;
	}
}

static int _compare_places(const void *a, const void *b)
{
	const turn_t *x = a, *y = b;

	if (x->share != y->share)
		return (uintptr_t) x->share < (uintptr_t) y->share ? -1 : 1;
	return (x->place > y->place) - (x->place < y->place);
}

static int _compare_holdings(const void *a, const void *b)
{
	const turn_t *x = a, *y = b;

	if (x->share == y->share && x->held != y->held)
		return x->held < y->held ? -1 : 1;
	return _compare_places(a, b);
}

/* RET whether any job has moved */
static bool _trade_places(cop_ledger_t *ledger, turn_t *turns, size_t count)
{
	uint32_t *places = cop_calloc(count, sizeof(*places));
	bool moved = false;

	qsort(turns, count, sizeof(*turns), _compare_places);
	for (size_t i = 0; i < count; i++)
		places[i] = turns[i].place;
	qsort(turns, count, sizeof(*turns), _compare_holdings);
	for (size_t i = 0; i < count; i++) {
		moved |= turns[i].place != places[i];
		turns[i].job->place = places[i];
		ledger->waiting.items[places[i]] = turns[i].job;
	}
	free(places);
	return moved;
}

extern bool cop_turns_deal(cop_ledger_t *ledger)
{
	size_t count = 0;
	turn_t *turns;
	bool moved;

	if (!ledger->members.count)
		return false;
	turns = cop_calloc(ledger->waiting.count + 1, sizeof(*turns));
	cop_map_walk(&ledger->members, _forget_team, ledger);
	COP_EACH (cop_job_t, job, &ledger->waiting) {
		const cop_member_t *member = job->parts->assoc->member;

		/* Sums of equal parts must compare as equal. */
		if (member)
			turns[count++] = (turn_t){ member->share,
						   round(member->turn * 1e9),
						   job->place, job };
		_take_turn(ledger, job);
	}
	cop_map_walk(&ledger->members, _count_member, NULL);
	moved = count && _trade_places(ledger, turns, count);
	free(turns);
	return moved;
}

extern double cop_team_part(const cop_share_t *leaf, int resource)
{
	const double *of = leaf->usage.of[resource];

	return fmax(leaf->of[resource].guaranteed,
		    of[COP_USED] + of[COP_CLOSED]) /
	       COP_MAX(leaf->team_size, 1);
}

extern bool cop_member_fits(const cop_member_t *member,
			    const cop_tres_t *charge,
			    const cop_whatif_t *whatif)
{
	cop_mask_t judged = cop_share_judged(member->share, charge);

	COP_EACH_BIT (r, judged)
		if (cop_above(cop_usage_standing(&member->usage, r, whatif) +
				      charge->of[r],
			      cop_team_part(member->share, r)))
			return false;
	return judged;
}

extern bool cop_member_is_above(const cop_member_t *member,
				cop_mask_t resources,
				const cop_whatif_t *whatif)
{
	COP_EACH_BIT (r, resources)
		if (cop_above(cop_usage_standing(&member->usage, r, whatif),
			      cop_team_part(member->share, r)))
			return true;
	return false;
}

/* The queue may grow to its target, so each user has a part of that. */
extern double cop_turn_tasks(const cop_job_part_t *job_part, double tasks)
{
	const cop_member_t *member = job_part->assoc->member;
	const cop_share_t *leaf = job_part->assoc->share;

	if (!member || leaf->waiting_members < 2 || tasks <= 1)
		return tasks;
	COP_EACH_BIT (r, cop_share_judged(leaf, job_part->charge))
		tasks = cop_fewer(
			tasks,
			fmax(cop_team_part(leaf, r),
			     leaf->of[r].target / leaf->team_size) -
				cop_usage_standing(&member->usage, r, NULL),
			job_part->charge->of[r]);
	return fmax(tasks, 1);
}
