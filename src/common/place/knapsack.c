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

#include "src/common/util/alloc.h"

#define NONE UINT32_MAX
#define STATES_AT_LEAST 32768
#define STATES_PER_NODE 16
#define STEPS_PER_STATE 64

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
	uint32_t above; /* its leaves above the pivot */
	uint32_t reaching; /* its leaves at or above the pivot */
} list_t;

struct cop_knapsack {
	state_t *states;
	size_t capacity;
	size_t used;
	uint32_t *slots; /* a hash table of the states of the list being made */
	size_t slot_count; /* in use, a power of two */
	list_t *lists; /* by switch */
	uint32_t *stack;
	cop_keyed_t sorted;

	cop_scope_t *scope;
	cop_budget_t *budget;
	bool tight; /* keep each loss; else keep the least loss for each price
		     */
	uint64_t max_price;
	uint64_t pivot;
	uint64_t slack;
	list_t all; /* the counts of all the options */
	uint64_t gap_above; /* from the pivot to the next size; or over slack */
	uint64_t gap_below;
};

extern cop_knapsack_t *cop_knapsack_create(const cop_fabric_t *fabric)
{
	cop_knapsack_t *knapsack = cop_alloc(1, sizeof(*knapsack));
	size_t capacity =
		STATES_AT_LEAST +
		(STATES_PER_NODE * (fabric->node_count + fabric->switch_count));

	knapsack->capacity = capacity;
	knapsack->states = cop_alloc(capacity, sizeof(state_t));
	knapsack->slots = cop_alloc(capacity, sizeof(uint32_t));
	knapsack->lists = cop_alloc(fabric->switch_count, sizeof(list_t));
	knapsack->stack = cop_alloc(fabric->switch_count + 1, sizeof(uint32_t));
	cop_keyed_init(&knapsack->sorted, capacity / 4);
	return knapsack;
}

extern void cop_knapsack_destroy(cop_knapsack_t *knapsack)
{
	cop_keyed_fini(&knapsack->sorted);
	free(knapsack->states);
	free(knapsack->slots);
	free(knapsack->lists);
	free(knapsack->stack);
	free(knapsack);
}

static void _find_pivot(cop_knapsack_t *knapsack)
{
	cop_scope_t *scope = knapsack->scope;
	const cop_entry_t *sorted;
	uint64_t sum = 0, pivot;

	cop_scope_sort(scope, scope->column);
	sorted = scope->sorted.at;
	for (size_t i = 0; i < scope->fewest; i++)
		sum += ~sorted[i].key;
	knapsack->pivot = pivot = ~sorted[scope->fewest - 1].key;
	knapsack->slack = sum - scope->need[scope->column];
	knapsack->all = (list_t){ 0 };
	knapsack->gap_above = knapsack->gap_below = knapsack->slack + 1;
	for (size_t i = 0; i < scope->option_count; i++) {
		uint64_t size = ~sorted[i].key;

		knapsack->all.above += (size > pivot);
		knapsack->all.reaching += (size >= pivot);
		if (size > pivot)
			knapsack->gap_above = size - pivot;
		if (size < pivot) {
			knapsack->gap_below = pivot - size;
			break;
		}
	}
}

/* Leaves outside the list make up the count, at no less than this loss. */
static bool _can_complete(const cop_knapsack_t *knapsack, const list_t *list,
			  const state_t *state)
{
	uint64_t above = knapsack->all.above - list->above;
	uint64_t reaching = knapsack->all.reaching - list->reaching;
	uint64_t missing = knapsack->scope->fewest - state->count;

	if ((state->count > knapsack->scope->fewest) ||
	    (state->price > knapsack->max_price))
		return false;
	return (state->loss + (cop_less(above, missing) * knapsack->gap_above) +
		(cop_less(missing, reaching) * knapsack->gap_below)) <=
	       knapsack->slack;
}

static list_t _list_leaf(cop_knapsack_t *knapsack, uint32_t leaf)
{
	const cop_scope_t *scope = knapsack->scope;
	uint64_t size = cop_table_row(scope->table, leaf)[scope->column];
	uint64_t pivot = knapsack->pivot;
	list_t list = { knapsack->used, 0, size > pivot, size >= pivot };
	state_t *states = &knapsack->states[list.start];

	if (scope->table->in_use[leaf] || ((size + knapsack->slack) < pivot))
		return list;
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
	size_t count = 4, states = pairs;

	if (knapsack->tight && (knapsack->slack < pairs))
		states = COP_MIN(pairs, (knapsack->slack + 1) *
						(knapsack->scope->fewest + 1));
	while ((count < (2 * states)) && ((2 * count) <= knapsack->capacity))
		count *= 2;
	knapsack->slot_count = count;
	memset(knapsack->slots, 0xff, count * sizeof(uint32_t));
}

/* RET the slot of the state that differs only in what we minimize, or a gap */
static uint32_t *_find_slot(cop_knapsack_t *knapsack, const state_t *state)
{
	uint64_t key = knapsack->tight ? state->loss : state->price;
	uint64_t hash = ((key * UINT64_C(0x9e3779b97f4a7c15)) + state->count) *
			UINT64_C(0xbf58476d1ce4e5b9);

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
	cop_keyed_t *sorted = &knapsack->sorted;
	state_t *states = knapsack->states;
	const state_t *kept = NULL;

	sorted->count = 0;
	for (uint32_t i = list->start; i < (list->start + list->count); i++)
		if (states[i].count != NONE)
			cop_keyed_add(sorted, states[i].price, i);
	cop_keyed_sort(sorted);
	for (size_t i = 0; i < sorted->count; i++)
		sorted->at[i].key = states[sorted->at[i].id].count;
	cop_keyed_sort(sorted);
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

/* Makes into the list of unions of one of its states and one of more. */
static bool _fold(cop_knapsack_t *knapsack, list_t *into, list_t more)
{
	list_t list = { knapsack->used, 0, into->above + more.above,
			into->reaching + more.reaching };
	size_t pairs = (size_t) into->count * more.count;
	const state_t *states = knapsack->states;

	if (!pairs) {
		*into = into->count ? *into : more;
		return true;
	}
	if (!cop_budget_spend(knapsack->budget, 2 * pairs))
		return false;
	_clear_slots(knapsack, pairs);
	for (uint32_t a = into->start; a < (into->start + into->count); a++) {
		for (uint32_t b = more.start; b < (more.start + more.count);
		     b++) {
			state_t both = { states[a].loss + states[b].loss,
					 states[a].price + states[b].price,
					 states[a].count + states[b].count, a,
					 b };

			if (_can_complete(knapsack, &list, &both) &&
			    !_add_state(knapsack, &list, &both))
				return false;
		}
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
		    !_fold(knapsack, &list, knapsack->lists[child]))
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

/* RET the price of the largest leaves, which the cheapest cannot exceed */
static uint64_t _price_of_largest(cop_scope_t *scope)
{
	uint64_t before = scope->rank.price, price;

	cop_scope_sort(scope, scope->column);
	for (size_t i = 0; i < scope->fewest; i++)
		cop_scope_add(scope, scope->sorted.at[i].id);
	price = scope->rank.price - before;
	cop_scope_reset(scope);
	return price;
}

extern bool cop_knapsack_cheapest(cop_knapsack_t *knapsack, cop_scope_t *scope)
{
	cop_budget_t budget = { .left = (int64_t) (STEPS_PER_STATE *
						   knapsack->capacity) };

	knapsack->tight = false;
	knapsack->max_price = _price_of_largest(scope);
	return _solve(knapsack, scope, &budget);
}

extern bool cop_knapsack_tightest(cop_knapsack_t *knapsack, cop_scope_t *scope,
				  uint64_t price, cop_budget_t *budget)
{
	knapsack->tight = true;
	knapsack->max_price = price - scope->rank.price;
	return _solve(knapsack, scope, budget);
}
