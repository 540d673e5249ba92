/* turns.c - UserShare: whose turn it is in a queue, and each user's part */
#include "src/common/order/turns.h"

#include <stdlib.h>

#include "src/common/limits/limits.h"
#include "src/common/order/grounds.h"
#include "src/common/share/share.h"
#include "src/common/util/memory.h"

/* Enough to tell one CPU from none, on any cluster */
#define LEVEL_HALVINGS 40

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

	member->share->team_size = 0;
	member->waits = false;
	member->turn = 0;
	COP_EACH_BIT (r, _measured_by(member->share))
		member->turn = fmax(
			member->turn,
			_fraction(arg, r,
				  cop_usage_held(&member->usage, r, NULL)));
	member->held = member->turn;
}

/* A suspended job is work too, though it holds no CPUs. */
static bool _has_started_work(const cop_member_t *member)
{
	for (int r = 0; r < member->usage.resources; r++)
		if (cop_above(cop_usage_standing(&member->usage, r, NULL), 0))
			return true;
	return false;
}

static void _count_member(void *value, void *all)
{
	const cop_member_t *member = value;

	cop_vec_add(all, member);
	member->share->team_size += member->waits || _has_started_work(member);
}

static double _size(const cop_ledger_t *ledger, const cop_job_part_t *job_part)
{
	double size = 0;

	COP_EACH_BIT (r, _measured_by(job_part->assoc->share))
		size = fmax(size,
			    _fraction(ledger, r, job_part->charge->of[r]));
	return size;
}

static int _compare_teams(const void *a, const void *b)
{
	uintptr_t x = (uintptr_t) (*(cop_member_t *const *) a)->share;
	uintptr_t y = (uintptr_t) (*(cop_member_t *const *) b)->share;

	return (x > y) - (x < y);
}

/* RET what the members would hold, were each filled up to that level */
static double _fill(cop_member_t *const *team, size_t count, double level)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += fmax(team[i]->held, fmin(level, team[i]->turn));
	return sum;
}

/* Finds how much each user gets of the queue's target, if it wants so much. */
static void _find_level(const cop_ledger_t *ledger, cop_member_t *const *team,
			size_t count)
{
	cop_share_t *share = team[0]->share;
	double room = 0, low = 0, high, wanted = 0;

	COP_EACH_BIT (r, _measured_by(share))
		room = fmax(room, _fraction(ledger, r,
					    fmax(share->of[r].guaranteed,
						 share->of[r].target)));
	for (size_t i = 0; i < count; i++)
		wanted += team[i]->waits;
	high = room;
	for (int i = 0; i < LEVEL_HALVINGS; i++) {
		double level = (low + high) / 2;

		*(_fill(team, count, level) > room ? &high : &low) = level;
	}
	share->level = wanted > 1 ? high : INFINITY;
}

static void _measure_teams(cop_ledger_t *ledger)
{
	cop_vec_t all = { 0 };
	cop_member_t **members;

	cop_map_walk(&ledger->members, _count_member, &all);
	cop_vec_sort(&all, _compare_teams);
	members = (cop_member_t **) all.items;
	for (size_t first = 0, end = 0; first < all.count; first = end) {
		while (end < all.count &&
		       members[end]->share == members[first]->share)
			end++;
		_find_level(ledger, &members[first], end - first);
	}
	cop_vec_free(&all, NULL);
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

/*
 * Adds the job to what its user would hold, in each pool where it may run.
 * RET whether it is work under UserShare; then turn is that of the first pool
 */
static bool _take_turn(cop_ledger_t *ledger, cop_job_t *job, turn_t *turn)
{
	const cop_member_t *counted = NULL;

	for (size_t i = 0; i < job->part_count; i++) {
		cop_job_part_t *job_part = &job->parts[i];
		cop_member_t *member = job_part->assoc->member;

		if (!member || member == counted ||
		    !_is_work(ledger, job, job_part))
			continue;
		/* Sums of equal parts must compare as equal. */
		if (!counted)
			*turn = (turn_t){ member->share,
					  round(member->turn * 1e9), job->place,
					  job };
		if (job->ready > cop_job_claims(job))
			member->turn += _size(ledger, job_part) *
					(job->ready - cop_job_claims(job));
		member->waits = true;
		counted = member;
	}
	return counted;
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
	COP_EACH (cop_job_t, job, &ledger->waiting)
		count += _take_turn(ledger, job, &turns[count]);
	_measure_teams(ledger);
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

extern double cop_turn_tasks(const cop_ledger_t *ledger,
			     const cop_job_part_t *job_part, double tasks)
{
	const cop_member_t *member = job_part->assoc->member;
	double size = tasks > 1 ? _size(ledger, job_part) : 0;

	if (!member || size <= 0 || !member->waits)
		return tasks;
	return fmin(tasks,
		    fmax(floor((member->share->level - member->held) / size +
			       COP_SLACK),
			 1));
}
