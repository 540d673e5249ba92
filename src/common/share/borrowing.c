/* borrowing.c - what each queue has borrowed of late, under UsageHalfLife */
#include "src/common/share/borrowing.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

/* A smaller factor would be lost in the rounding of a sum of weights. */
#define MAX_EXCESS 20

#define LOOKS 32 /* at the targets in each half-life, while nothing happens */

typedef struct {
	cop_ledger_t *ledger;
	double kept; /* the part of a sum */
	double added; /* by each unit of a rate */
} accrual_t;

/* A leaf that has jobs, with the excess of each queue on the way down to it */
typedef struct {
	cop_borrowing_t *borrowing;
	double excess[COP_MAX_DEPTH];
} borrower_t;

/* RET a new string */
static char *_key(const cop_pool_t *pool, const char *queue)
{
	return cop_format("%zu %s", pool->index, queue);
}

/* RET the record, which is made if it is new. Its name lies behind it. */
static cop_borrowing_t *_get(cop_ledger_t *ledger, const cop_pool_t *pool,
			     const char *queue)
{
	char *key = _key(pool, queue);
	cop_borrowing_t *borrowing = cop_map_get_name(&ledger->borrowings, key);
	size_t size =
		sizeof(*borrowing) + ledger->resources * sizeof(*borrowing->of);

	if (!borrowing) {
		borrowing = cop_calloc(1, size + strlen(queue) + 1);
		borrowing->pool = pool;
		borrowing->queue = memcpy((char *) borrowing + size, queue,
					  strlen(queue) + 1);
		cop_map_set_name(&ledger->borrowings, key, borrowing);
	}
	free(key);
	return borrowing;
}

static void _accrue(void *value, void *arg)
{
	cop_borrowing_t *borrowing = value;
	const accrual_t *accrual = arg;

	for (int r = 0; r < accrual->ledger->resources; r++) {
		double sum = borrowing->of[r].sum * accrual->kept +
			     borrowing->of[r].rate * accrual->added;

		borrowing->of[r].sum = cop_above(sum, 0) ? sum : 0;
	}
}

/* The record of a leaf that is gone stays until all in it has faded. */
static void _drop_if_faded(void *value, void *arg)
{
	cop_borrowing_t *borrowing = value;
	cop_ledger_t *ledger = arg;
	bool is_needed = borrowing->has_share;
	char *key;

	for (int r = 0; !borrowing->has_share && r < ledger->resources; r++) {
		borrowing->of[r].rate = 0;
		is_needed |= borrowing->of[r].sum > 0;
	}
	borrowing->has_share = false;
	if (is_needed)
		return;
	key = _key(borrowing->pool, borrowing->queue);
	cop_map_set_name(&ledger->borrowings, key, NULL);
	free(key);
	free(borrowing);
}

static void _read_rates(cop_ledger_t *ledger, cop_share_t *share)
{
	if (!share->borrowing)
		share->borrowing =
			_get(ledger, share->pool, share->queue->name);
	share->borrowing->has_share = true;
	share->borrowing->turn = 0;
	COP_EACH_BIT (r, share->pool->resources) {
		const double *use = share->usage.of[r];
		double above = use[COP_USED] + use[COP_CLOSED] -
			       share->of[r].guaranteed;

		share->borrowing->of[r].rate = cop_above(above, 0) ? above : 0;
	}
}

/*
 * Siblings that have a guarantee share the surplus by it. The others share
 * equally what those leave. So each is compared within its own kind.
 */
static void _weigh_children(const cop_share_t *parent, int r)
{
	double sums[2] = { 0 }, weights[2] = { 0 };

	COP_EACH (const cop_queue_t, child, &parent->queue->children) {
		const cop_share_t *share = cop_queue_share(child, parent->pool);
		double weight = share->of[r].guaranteed;

		sums[weight > 0] += share->borrowing->of[r].sum;
		weights[weight > 0] +=
			weight > 0 ? weight : !child->conf->route.count;
	}
	COP_EACH (const cop_queue_t, child, &parent->queue->children) {
		const cop_share_t *share = cop_queue_share(child, parent->pool);
		double weight = share->of[r].guaranteed;
		double sum = share->borrowing->of[r].sum, excess = 0;

		if (sum > 0)
			excess = sum / sums[weight > 0] * weights[weight > 0] /
				 (weight > 0 ? weight : 1);
		share->borrowing->of[r].excess = excess;
	}
}

/* RET the greatest in the resources by which the queue's jobs are judged */
static double _excess(const cop_share_t *share)
{
	double most = 0;

	COP_EACH_BIT (r, share->named ? share->named : share->pool->share_by)
		most = fmax(most, share->borrowing->of[r].excess);
	return most;
}

static void _add_borrower(const cop_share_t *leaf, cop_vec_t *borrowers)
{
	borrower_t *borrower = cop_calloc(1, sizeof(*borrower));

	borrower->borrowing = leaf->borrowing;
	for (const cop_share_t *up = leaf; up->parent; up = up->parent)
		borrower->excess[up->queue->depth - 1] = _excess(up);
	cop_vec_add(borrowers, borrower);
}

static void _review_children(cop_ledger_t *ledger, const cop_share_t *parent,
			     cop_vec_t *borrowers)
{
	const cop_vec_t *children = &parent->queue->children;

	COP_EACH (const cop_queue_t, child, children)
		_read_rates(ledger, cop_queue_share(child, parent->pool));
	COP_EACH_BIT (r, parent->pool->resources)
		_weigh_children(parent, r);
	COP_EACH (const cop_queue_t, child, children) {
		const cop_share_t *share = cop_queue_share(child, parent->pool);

		if (child->children.count)
			_review_children(ledger, share, borrowers);
		else if (share->jobs)
			_add_borrower(share, borrowers);
	}
}

/* Two leaves are told apart where their ways down from root divide. */
static int _compare_borrowers(const void *a, const void *b)
{
	const borrower_t *x = *(borrower_t *const *) a;
	const borrower_t *y = *(borrower_t *const *) b;

	for (int depth = 0; depth < COP_MAX_DEPTH; depth++)
		if (x->excess[depth] != y->excess[depth])
			return x->excess[depth] < y->excess[depth] ? -1 : 1;
	return 0;
}

static void _give_turns(cop_vec_t *borrowers)
{
	const borrower_t *last = NULL;
	uint16_t turn = COP_FIRST_TURN;

	cop_vec_sort(borrowers, _compare_borrowers);
	COP_EACH (const borrower_t, borrower, borrowers) {
		if (last && turn && _compare_borrowers(&last, &borrower))
			turn--;
		borrower->borrowing->turn = turn;
		last = borrower;
	}
}

extern void cop_borrowings_accrue(cop_ledger_t *ledger)
{
	double seconds = ledger->now - ledger->borrowings_time;
	double half_life = ledger->policy->usage_half_life;

	ledger->borrowings_time = ledger->now;
	if (seconds > 0 && half_life > 0)
		cop_map_walk(&ledger->borrowings, _accrue,
			     &(accrual_t){ ledger, exp2(-seconds / half_life),
					   cop_borrowing_of_span(seconds,
								 half_life) });
}

extern void cop_borrowings_review(cop_ledger_t *ledger)
{
	if (!ledger->policy->usage_half_life)
		return;
	cop_borrowings_accrue(ledger);
	COP_EACH (const cop_pool_t, pool, &ledger->pools) {
		cop_vec_t borrowers = { 0 };

		_review_children(ledger, cop_queue_share(ledger->root, pool),
				 &borrowers);
		_give_turns(&borrowers);
		cop_vec_free(&borrowers, free);
	}
	cop_map_walk(&ledger->borrowings, _drop_if_faded, ledger);
	cop_ledger_touch(ledger);
}

extern time_t cop_borrowings_next_due(const cop_ledger_t *ledger)
{
	const cop_policy_t *policy = ledger->policy;

	if (!policy->usage_half_life || !policy->balance ||
	    !ledger->running.count || !ledger->waiting.count)
		return COP_UNLIMITED;
	return ledger->now + policy->usage_half_life / LOOKS + 1;
}

extern void cop_borrowing_add(cop_ledger_t *ledger, const cop_pool_t *pool,
			      const char *queue, int resource, double seconds)
{
	if (!ledger->policy->usage_half_life || seconds <= 0)
		return;
	cop_borrowings_accrue(ledger);
	_get(ledger, pool, queue)->of[resource].sum += seconds;
}

extern double cop_share_weight_factor(const cop_share_t *share, int resource)
{
	if (!share->borrowing)
		return 1;
	return exp2(-fmin(share->borrowing->of[resource].excess, MAX_EXCESS));
}
