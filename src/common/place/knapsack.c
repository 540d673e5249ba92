/*
 * knapsack.c - the exact choice of leaves for one column
 *
 * The fewest leaves that reach the need are known: take the largest first, and
 * call the size of the last one the pivot. Any other set of as many leaves
 * has less in it. Its loss is what the leaves that it leaves out have above
 * the pivot, plus what those that it takes lack of the pivot. The set reaches
 * the need if its loss is within the slack of the largest, and the slack is
 * less than one leaf. Few partial sets stay within that.
 *
 * So each switch, from the leaves up, lists the partial sets below it that are
 * worth keeping, and folds them into its parent's list. Lists are in order of
 * preference, lowest nodes first, and folding keeps that order.
 */
#include "src/common/place/knapsack.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

#define NONE UINT32_MAX
#define STATES_AT_LEAST 32768
#define STATES_PER_NODE 16
#define STEPS_PER_STATE 128
#define STEPS_PER_PAIR 4

/* A partial set: the union of two earlier ones, or one leaf, or empty. */
typedef struct {
	uint64_t loss;
	uint64_t price;
	uint32_t count; /* of leaves; NONE once a better state replaces it */
	uint32_t first; /* a state, or NONE */
	uint32_t second; /* a state; without a first, the leaf */
} state_t;

/* The partial sets of some leaves. Empty before the first leaf is folded in. */
typedef struct {
	uint32_t start;
	uint32_t count;
	uint32_t leaves;
	uint32_t above; /* its leaves above the pivot */
	uint32_t reaching; /* its leaves at or above the pivot */
	uint64_t excess; /* what its leaves have above the pivot */
} list_t;

struct cop_knapsack {
	state_t *states;
	size_t capacity;
	size_t used;
	uint32_t *slots; /* a hash table of the states of the list being made */
	size_t slot_count; /* in use */
	bool direct; /* a slot for each count and loss, and no hashing */
	list_t *lists; /* by switch */
	uint32_t *stack;
	cop_sort_list_t sorted;

	cop_scope_t *scope;
	cop_budget_t *budget;
	bool tight; /* keep each loss, not just the least for a price */
	uint64_t max_price;
	uint64_t pivot;
	uint64_t slack;
	list_t all; /* the counts of all the options */
	/* By rank: the loss from all leaves between the pivot and that one */
	uint64_t *stray_loss;
	int64_t *allowance; /* by count: the most loss in the list being made */
};

extern cop_knapsack_t *cop_knapsack_create(const cop_fabric_t *fabric)
{
	cop_knapsack_t *knapsack = cop_calloc(1, sizeof(*knapsack));
	size_t capacity =
		STATES_AT_LEAST +
		(STATES_PER_NODE * (fabric->node_count + fabric->switch_count));

	knapsack->capacity = capacity;
	knapsack->states = cop_calloc(capacity, sizeof(state_t));
	knapsack->slots = cop_calloc(capacity, sizeof(uint32_t));
	knapsack->lists = cop_calloc(fabric->switch_count, sizeof(list_t));
	knapsack->stack =
		cop_calloc(fabric->switch_count + 1, sizeof(uint32_t));
	knapsack->stray_loss =
		cop_calloc(fabric->switch_count + 1, sizeof(uint64_t));
	knapsack->allowance =
		cop_calloc(fabric->switch_count + 2, sizeof(int64_t));
	cop_sort_init(&knapsack->sorted, capacity / 4);
	return knapsack;
}

extern void cop_knapsack_destroy(cop_knapsack_t *knapsack)
{
	cop_sort_fini(&knapsack->sorted);
	free(knapsack->states);
	free(knapsack->slots);
	free(knapsack->lists);
	free(knapsack->stack);
	free(knapsack->stray_loss);
	free(knapsack->allowance);
	free(knapsack);
}

static void _find_pivot(cop_knapsack_t *knapsack)
{
	cop_scope_t *scope = knapsack->scope;
	uint64_t *stray = knapsack->stray_loss, sum = 0, pivot;
	size_t last = scope->fewest - 1;
	const cop_sort_item_t *sorted;

	cop_scope_sort(scope, scope->column);
	sorted = scope->sorted.at;
	knapsack->pivot = pivot = ~sorted[last].key;
	knapsack->all = (list_t){ 0 };
	for (size_t i = 0; i < scope->option_count; i++) {
		sum += (i <= last) ? ~sorted[i].key : 0;
		knapsack->all.above += (~sorted[i].key > pivot);
		knapsack->all.reaching += (~sorted[i].key >= pivot);
	}
	knapsack->slack = sum - scope->need[scope->column];
	stray[last] = 0;
	for (size_t i = last; i--;)
		stray[i] = stray[i + 1] + (~sorted[i].key - pivot);
	knapsack->all.excess = stray[0];
	for (size_t i = last + 1; i < scope->option_count; i++)
		stray[i] = stray[i - 1] + (pivot - ~sorted[i].key);
}

/*
 * The leaves outside a list make up its count. They do so without loss only by
 * taking all of theirs above the pivot, and none below it.
 * RET the most loss that leaves enough slack for them; or below 0
 */
static int64_t _find_allowance(const cop_knapsack_t *knapsack,
			       const list_t *list, size_t count)
{
	const list_t *all = &knapsack->all;
	size_t missing = knapsack->scope->fewest - count, rank;
	size_t too_many = cop_less(all->above - list->above, missing);
	size_t too_few = cop_less(missing, all->reaching - list->reaching);

	rank = too_many ? (all->above - too_many) :
			  (all->reaching + too_few - 1);
	if (rank >= knapsack->scope->option_count)
		return -1;
	return (int64_t) knapsack->slack - (int64_t) knapsack->stray_loss[rank];
}

static list_t _list_leaf(cop_knapsack_t *knapsack, uint32_t leaf)
{
	const cop_scope_t *scope = knapsack->scope;
	uint64_t size = cop_table_row(scope->table, leaf)[scope->column];
	uint64_t pivot = knapsack->pivot;
	list_t list = {
		.start = knapsack->used,
		.leaves = 1,
		.above = size > pivot,
		.reaching = size >= pivot,
		.excess = cop_less(size, pivot),
	};
	state_t *states = &knapsack->states[list.start];

	if (scope->table->in_use[leaf] || ((size + knapsack->slack) < pivot))
		return (list_t){ 0 };
	states[list.count++] =
		(state_t){ cop_less(pivot, size), 0, 1, NONE, leaf };
	if (size <= (pivot + knapsack->slack))
		states[list.count++] =
			(state_t){ cop_less(size, pivot), 0, 0, NONE, NONE };
	knapsack->used += list.count;
	return list;
}

static void _clear_slots(cop_knapsack_t *knapsack, size_t pairs)
{
	uint64_t cells = (knapsack->slack + 1) * (knapsack->scope->fewest + 1);
	size_t count = 4;

	knapsack->direct = knapsack->tight && (cells <= (16 * pairs)) &&
			   (cells <= knapsack->capacity);
	while ((count < (2 * pairs)) && ((2 * count) <= knapsack->capacity))
		count *= 2;
	knapsack->slot_count = knapsack->direct ? cells : count;
	memset(knapsack->slots, 0xff, knapsack->slot_count * sizeof(uint32_t));
}

/* RET the slot of the state that differs only in what we minimize, or a gap */
static uint32_t *_find_slot(cop_knapsack_t *knapsack, const state_t *state)
{
	uint64_t key = knapsack->tight ? state->loss : state->price;
	uint64_t hash = ((key * UINT64_C(0x9e3779b97f4a7c15)) + state->count) *
			UINT64_C(0xbf58476d1ce4e5b9);

	if (knapsack->direct)
		return &knapsack->slots[(state->count * (knapsack->slack + 1)) +
					key];
	for (size_t i = hash >> 32;; i++) {
		uint32_t *slot =
			&knapsack->slots[i & (knapsack->slot_count - 1)];
		const state_t *rival;

		if (*slot == NONE)
			return slot;
		rival = &knapsack->states[*slot];
		if ((rival->count == state->count) &&
		    (key == (knapsack->tight ? rival->loss : rival->price)))
			return slot;
	}
}

/* RET false if there is no memory for the state */
static bool _add_state(cop_knapsack_t *knapsack, list_t *list,
		       const state_t *state)
{
	uint32_t *slot = _find_slot(knapsack, state);

	if (*slot != NONE) {
		state_t *rival = &knapsack->states[*slot];

		if ((rival->price <= state->price) &&
		    (rival->loss <= state->loss))
			return true;
		rival->count = NONE;
	}
	/* Spare states are kept for the leaves, which add theirs unchecked. */
	if (((list->start + list->count +
	      (2 * knapsack->scope->option_count)) >= knapsack->capacity) ||
	    (list->count >= (knapsack->capacity / 4)))
		return false;
	*slot = list->start + list->count++;
	knapsack->states[*slot] = *state;
	return true;
}

/* Marks the states that one with as many leaves beats in price and loss. */
static void _mark_beaten(cop_knapsack_t *knapsack, const list_t *list)
{
	cop_sort_list_t *sorted = &knapsack->sorted;
	state_t *states = knapsack->states;
	const state_t *kept = NULL;

	sorted->count = 0;
	for (uint32_t i = list->start; i < (list->start + list->count); i++)
		if (states[i].count != NONE)
			cop_sort_add(sorted, states[i].price, i);
	cop_sort(sorted);
	for (size_t i = 0; i < sorted->count; i++)
		sorted->at[i].key = states[sorted->at[i].id].count;
	cop_sort(sorted);
	for (size_t i = 0; i < sorted->count; i++) {
		state_t *state = &states[sorted->at[i].id];

		if (kept && (kept->count == state->count) &&
		    (kept->loss <= state->loss))
			state->count = NONE;
		else
			kept = state;
	}
}

static void _close_list(cop_knapsack_t *knapsack, list_t *list)
{
	state_t *states = &knapsack->states[list->start];
	bool priced = false;
	uint32_t count = 0;

	for (uint32_t i = 0; !knapsack->tight && (i < list->count); i++)
		priced |= (states[i].price > 0);
	if (priced)
		_mark_beaten(knapsack, list);
	for (uint32_t i = 0; i < list->count; i++)
		if (states[i].count != NONE)
			states[count++] = states[i];
	list->count = count;
	knapsack->used = list->start + count;
}

/* Adds the unions of one state with each of more. RET false if out of memory */
static bool _add_unions(cop_knapsack_t *knapsack, list_t *list, uint32_t one,
			list_t more)
{
	const state_t *states = knapsack->states, first = states[one];
	size_t fewest = knapsack->scope->fewest;

	for (uint32_t i = more.start; i < (more.start + more.count); i++) {
		state_t both = { first.loss + states[i].loss,
				 first.price + states[i].price,
				 first.count + states[i].count, one, i };
		int64_t allowance =
			knapsack->allowance[COP_MIN(both.count, fewest + 1)];

		if ((((int64_t) both.loss <= allowance) &
		     (both.price <= knapsack->max_price)) &&
		    !_add_state(knapsack, list, &both))
			return false;
	}
	return true;
}

/* RET whether the last state is a whole answer that no later one can beat */
static bool _ends_in_perfect_fit(const cop_knapsack_t *knapsack,
				 const list_t *list)
{
	const state_t *last;

	if (!knapsack->tight || !list->count)
		return false;
	last = &knapsack->states[list->start + list->count - 1];
	return (last->count == knapsack->scope->fewest) &&
	       ((last->loss + knapsack->all.excess - list->excess) ==
		knapsack->slack);
}

/* Makes into the list of unions of one of its states and one of more. */
static bool _fold(cop_knapsack_t *knapsack, list_t *into, list_t more,
		  bool at_top)
{
	list_t list = {
		.start = knapsack->used,
		.leaves = into->leaves + more.leaves,
		.above = into->above + more.above,
		.reaching = into->reaching + more.reaching,
		.excess = into->excess + more.excess,
	};
	size_t pairs = (size_t) into->count * more.count;
	size_t fewest = knapsack->scope->fewest;

	if (!pairs) {
		*into = into->count ? *into : more;
		return true;
	}
	if (!cop_budget_spend(knapsack->budget, STEPS_PER_PAIR * pairs))
		return false;
	_clear_slots(knapsack, pairs);
	for (size_t count = 0; count <= COP_MIN(list.leaves, fewest); count++)
		knapsack->allowance[count] =
			_find_allowance(knapsack, &list, count);
	knapsack->allowance[fewest + 1] = -1;
	for (uint32_t i = into->start; i < (into->start + into->count); i++) {
		if (!_add_unions(knapsack, &list, i, more))
			return false;
		if (at_top && _ends_in_perfect_fit(knapsack, &list))
			break;
	}
	_close_list(knapsack, &list);
	*into = list;
	return true;
}

static bool _list_switch(cop_knapsack_t *knapsack, uint32_t s)
{
	const cop_scope_t *scope = knapsack->scope;
	const cop_switch_t *self = &scope->table->fabric->switches[s];
	list_t list = { 0 };

	if (!self->level)
		list = _list_leaf(knapsack, s);
	for (size_t i = 0; i < self->children.count; i++) {
		uint32_t child = self->children.at[i];

		if ((scope->walk.parent[child] == s) &&
		    !_fold(knapsack, &list, knapsack->lists[child],
			   scope->walk.parent[s] == s))
			return false;
	}
	for (uint32_t i = 0; !scope->users[s] && (i < list.count); i++) {
		state_t *state = &knapsack->states[list.start + i];

		state->price += state->count ? self->price : 0;
	}
	knapsack->lists[s] = list;
	return true;
}

static uint32_t _choose_state(const cop_knapsack_t *knapsack, list_t list)
{
	const state_t *states = knapsack->states;
	uint32_t best = NONE;

	for (uint32_t i = list.start; i < (list.start + list.count); i++) {
		if (states[i].count != knapsack->scope->fewest)
			continue;
		if ((best == NONE) || (states[i].price < states[best].price) ||
		    ((states[i].price == states[best].price) &&
		     (states[i].loss > states[best].loss)))
			best = i;
	}
	return best;
}

static void _add_leaves(cop_knapsack_t *knapsack, uint32_t chosen)
{
	size_t depth = 0;

	knapsack->stack[depth++] = chosen;
	while (depth) {
		const state_t *state =
			&knapsack->states[knapsack->stack[--depth]];

		if (!state->count)
			continue;
		if (state->first == NONE) {
			cop_scope_add(knapsack->scope, state->second);
			continue;
		}
		knapsack->stack[depth++] = state->first;
		knapsack->stack[depth++] = state->second;
	}
}

static bool _solve(cop_knapsack_t *knapsack, cop_scope_t *scope,
		   cop_budget_t *budget)
{
	const cop_walk_t *walk = &scope->walk;
	uint32_t chosen;

	knapsack->scope = scope;
	knapsack->budget = budget;
	knapsack->used = 0;
	_find_pivot(knapsack);
	for (size_t i = walk->switch_count; i--;)
		if (!_list_switch(knapsack, walk->switches[i]))
			return false;
	chosen = _choose_state(knapsack, knapsack->lists[walk->switches[0]]);
	if (chosen == NONE)
		return false;
	_add_leaves(knapsack, chosen);
	return true;
}

extern bool cop_knapsack_cheapest(cop_knapsack_t *knapsack, cop_scope_t *scope)
{
	cop_budget_t budget = { .left = (int64_t) (STEPS_PER_STATE *
						   knapsack->capacity) };
	uint64_t before = scope->rank.price;

	/* The largest leaves are a first answer, and may add no switch. */
	cop_scope_sort(scope, scope->column);
	for (size_t i = 0; i < scope->fewest; i++)
		cop_scope_add(scope, scope->sorted.at[i].id);
	if (scope->rank.price == before)
		return true;
	knapsack->tight = false;
	knapsack->max_price = scope->rank.price - before;
	cop_scope_reset(scope);
	return _solve(knapsack, scope, &budget);
}

extern bool cop_knapsack_tightest(cop_knapsack_t *knapsack, cop_scope_t *scope,
				  uint64_t price, cop_budget_t *budget)
{
	knapsack->tight = true;
	knapsack->max_price = price - scope->rank.price;
	return _solve(knapsack, scope, budget);
}
