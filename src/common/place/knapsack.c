/*
 * knapsack.c - the exact choice of leaves for one condition
 *
 * A leaf's size is its sum in the condition. Taking the largest leaves first
 * gives the fewest that meet the need. The "pivot" is the size of the last leaf
 * taken, and the "slack" is what those leaves have beyond the need, which is
 * less than one leaf.
 *
 * Any other set of as many leaves is smaller, by its "loss": what the leaves
 * left out have above the pivot, plus what the leaves taken lack of the pivot.
 * A set meets the need if its loss is within the slack. Few partial sets stay
 * within the slack, so dynamic programming over them is cheap.
 *
 * Each switch, from the leaves up, lists the partial sets below it that are
 * worth keeping, and merges that list into its parent's. Lists are in order of
 * preference, lowest nodes first, and merging keeps that order.
 */
#include "src/common/place/knapsack.h"

#include <string.h>

#define NONE UINT32_MAX
#define STATES_AT_LEAST 32768
#define STATES_PER_NODE 16
#define STEPS_PER_STATE 128
#define STEPS_PER_PAIR 4

/* A partial set: the union of two earlier states, or one leaf, or empty. */
typedef struct {
	uint64_t loss;
	uint64_t price;
	uint32_t count; /* of leaves; NONE once a better state is found */
	uint32_t first; /* a state, or NONE */
	uint32_t second; /* a state; without a first, the leaf */
} dp_state_t;

/* The states for a group of leaves: a range of the knapsack's states. */
typedef struct {
	uint32_t start;
	uint32_t count;
	uint32_t leaves;
	uint32_t above; /* its leaves above the pivot */
	uint32_t reaching; /* its leaves at or above the pivot */
	uint64_t excess; /* what its leaves have above the pivot */
} dp_list_t;

struct cop_knapsack {
	dp_state_t *states;
	size_t capacity;
	size_t used;
	uint32_t *slots; /* a hash table of the states of the list being made */
	size_t slot_count; /* in use */
	bool direct; /* a slot for each count and loss, and no hashing */
	dp_list_t *lists; /* by switch */
	uint32_t *stack;
	cop_sort_list_t sorted;

	cop_leaf_set_t *set;
	cop_budget_t *budget;
	bool tight; /* keep a state for each loss, not for each price */
	uint64_t max_price;
	uint64_t pivot;
	uint64_t slack;
	dp_list_t all; /* the counts over all the candidates */
	/* By rank in size: the loss of all leaves from the pivot to there */
	uint64_t *loss_to_rank;
	int64_t *max_loss; /* by count of leaves, for the list being made */
};

extern cop_knapsack_t *cop_knapsack_create(cop_workspace_t *work,
					   cop_leaf_set_t *set)
{
	const cop_fabric_t *fabric = work->fabric;
	cop_knapsack_t *knapsack =
		cop_workspace_alloc(work, 1, sizeof(*knapsack));
	size_t capacity =
		STATES_AT_LEAST +
		(STATES_PER_NODE * (fabric->node_count + fabric->switch_count));

	knapsack->set = set;
	knapsack->capacity = capacity;
	knapsack->states =
		cop_workspace_alloc(work, capacity, sizeof(dp_state_t));
	knapsack->slots = cop_workspace_alloc(work, capacity, sizeof(uint32_t));
	knapsack->lists = cop_workspace_alloc(work, fabric->switch_count,
					      sizeof(dp_list_t));
	knapsack->stack = cop_workspace_alloc(work, fabric->switch_count + 1,
					      sizeof(uint32_t));
	knapsack->loss_to_rank = cop_workspace_alloc(
		work, fabric->switch_count + 1, sizeof(uint64_t));
	knapsack->max_loss = cop_workspace_alloc(work, fabric->switch_count + 2,
						 sizeof(int64_t));
	knapsack->sorted = cop_workspace_list(work, capacity / 4);
	return knapsack;
}

static void _find_pivot(cop_knapsack_t *knapsack)
{
	cop_leaf_set_t *set = knapsack->set;
	uint64_t *loss = knapsack->loss_to_rank, sum = 0, pivot;
	size_t last = set->fewest - 1;
	const cop_sort_item_t *sorted;

	cop_leaf_set_sort(set, set->hardest);
	sorted = set->sorted.at;
	knapsack->pivot = pivot = ~sorted[last].key;
	knapsack->all = (dp_list_t){ 0 };
	for (size_t i = 0; i < set->candidate_count; i++) {
		sum += (i <= last) ? ~sorted[i].key : 0;
		knapsack->all.above += (~sorted[i].key > pivot);
		knapsack->all.reaching += (~sorted[i].key >= pivot);
	}
	knapsack->slack = sum - set->need[set->hardest];
	loss[last] = 0;
	for (size_t i = last; i--;)
		loss[i] = loss[i + 1] + (~sorted[i].key - pivot);
	knapsack->all.excess = loss[0];
	for (size_t i = last + 1; i < set->candidate_count; i++)
		loss[i] = loss[i - 1] + (pivot - ~sorted[i].key);
}

/*
 * A state with count leaves must get its other leaves from outside the list.
 * That adds no loss only if it can take every outside leaf above the pivot, and
 * no leaf below the pivot.
 * RET the most loss that the state may have, so that the slack also covers the
 * loss outside; or below 0
 */
static int64_t _find_max_loss(const cop_knapsack_t *knapsack,
			      const dp_list_t *list, size_t count)
{
	const dp_list_t *all = &knapsack->all;
	size_t missing = knapsack->set->fewest - count, rank;
	size_t too_many = cop_excess(all->above - list->above, missing);
	size_t too_few = cop_excess(missing, all->reaching - list->reaching);

	rank = too_many ? (all->above - too_many) :
			  (all->reaching + too_few - 1);
	if (rank >= knapsack->set->candidate_count)
		return -1;
	return (int64_t) knapsack->slack -
	       (int64_t) knapsack->loss_to_rank[rank];
}

static dp_list_t _list_leaf(cop_knapsack_t *knapsack, uint32_t leaf)
{
	const cop_leaf_set_t *set = knapsack->set;
	uint64_t size = cop_leaf_table_row(set->table, leaf)[set->hardest];
	uint64_t pivot = knapsack->pivot;
	dp_list_t list = {
		.start = knapsack->used,
		.leaves = 1,
		.above = size > pivot,
		.reaching = size >= pivot,
		.excess = cop_excess(size, pivot),
	};
	dp_state_t *states = &knapsack->states[list.start];

	if (set->table->is_fixed[leaf] || ((size + knapsack->slack) < pivot))
		return (dp_list_t){ 0 };
	states[list.count++] =
		(dp_state_t){ cop_excess(pivot, size), 0, 1, NONE, leaf };
	if (size <= (pivot + knapsack->slack))
		states[list.count++] = (dp_state_t){ cop_excess(size, pivot), 0,
						     0, NONE, NONE };
	knapsack->used += list.count;
	return list;
}

static void _clear_slots(cop_knapsack_t *knapsack, size_t pairs)
{
	uint64_t cells = (knapsack->slack + 1) * (knapsack->set->fewest + 1);
	size_t count = 4;

	knapsack->direct = knapsack->tight && (cells <= (16 * pairs)) &&
			   (cells <= knapsack->capacity);
	while ((count < (2 * pairs)) && ((2 * count) <= knapsack->capacity))
		count *= 2;
	knapsack->slot_count = knapsack->direct ? cells : count;
	memset(knapsack->slots, 0xff, knapsack->slot_count * sizeof(uint32_t));
}

/*
 * RET the slot of the state with the same count and the same key (loss if
 * tight, else price), or the empty slot for such a state
 */
static uint32_t *_find_slot(cop_knapsack_t *knapsack, const dp_state_t *state)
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
		const dp_state_t *other;

		if (*slot == NONE)
			return slot;
		other = &knapsack->states[*slot];
		if ((other->count == state->count) &&
		    (key == (knapsack->tight ? other->loss : other->price)))
			return slot;
	}
}

/* RET false if there is no memory for the state */
static bool _add_state(cop_knapsack_t *knapsack, dp_list_t *list,
		       const dp_state_t *state)
{
	uint32_t *slot = _find_slot(knapsack, state);

	if (*slot != NONE) {
		dp_state_t *other = &knapsack->states[*slot];

		if ((other->price <= state->price) &&
		    (other->loss <= state->loss))
			return true;
		other->count = NONE;
	}
	/* Leave room for _list_leaf(), which adds states without a check. */
	if (((list->start + list->count +
	      (2 * knapsack->set->candidate_count)) >= knapsack->capacity) ||
	    (list->count >= (knapsack->capacity / 4)))
		return false;
	*slot = list->start + list->count++;
	knapsack->states[*slot] = *state;
	return true;
}

/* Marks each state that another with as many leaves beats in price and loss. */
static void _mark_dominated(cop_knapsack_t *knapsack, const dp_list_t *list)
{
	cop_sort_list_t *sorted = &knapsack->sorted;
	dp_state_t *states = knapsack->states;
	const dp_state_t *kept = NULL;

	sorted->count = 0;
	for (uint32_t i = list->start; i < (list->start + list->count); i++)
		if (states[i].count != NONE)
			cop_sort_add(sorted, states[i].price, i);
	cop_sort(sorted);
	for (size_t i = 0; i < sorted->count; i++)
		sorted->at[i].key = states[sorted->at[i].id].count;
	cop_sort(sorted);
	for (size_t i = 0; i < sorted->count; i++) {
		dp_state_t *state = &states[sorted->at[i].id];

		if (kept && (kept->count == state->count) &&
		    (kept->loss <= state->loss))
			state->count = NONE;
		else
			kept = state;
	}
}

/* Drops the marked states from a list that is complete. */
static void _close_list(cop_knapsack_t *knapsack, dp_list_t *list)
{
	dp_state_t *states = &knapsack->states[list->start];
	bool priced = false;
	uint32_t count = 0;

	for (uint32_t i = 0; !knapsack->tight && (i < list->count); i++)
		priced |= (states[i].price > 0);
	if (priced)
		_mark_dominated(knapsack, list);
	for (uint32_t i = 0; i < list->count; i++)
		if (states[i].count != NONE)
			states[count++] = states[i];
	list->count = count;
	knapsack->used = list->start + count;
}

/* Adds the union of a state with each state of more. RET false if no memory */
static bool _add_unions(cop_knapsack_t *knapsack, dp_list_t *list, uint32_t one,
			dp_list_t more)
{
	const dp_state_t *states = knapsack->states, first = states[one];
	size_t fewest = knapsack->set->fewest;

	for (uint32_t i = more.start; i < (more.start + more.count); i++) {
		dp_state_t both = { first.loss + states[i].loss,
				    first.price + states[i].price,
				    first.count + states[i].count, one, i };
		int64_t max_loss =
			knapsack->max_loss[COP_MIN(both.count, fewest + 1)];

		if ((((int64_t) both.loss <= max_loss) &
		     (both.price <= knapsack->max_price)) &&
		    !_add_state(knapsack, list, &both))
			return false;
	}
	return true;
}

/* RET whether the last state meets the need exactly, which cannot be beaten */
static bool _ends_in_perfect_fit(const cop_knapsack_t *knapsack,
				 const dp_list_t *list)
{
	const dp_state_t *last;

	if (!knapsack->tight || !list->count)
		return false;
	last = &knapsack->states[list->start + list->count - 1];
	return (last->count == knapsack->set->fewest) &&
	       ((last->loss + knapsack->all.excess - list->excess) ==
		knapsack->slack);
}

/*
 * Replaces into with the unions of one of its states and one state of more.
 * RET false if the budget or the memory runs out
 */
static bool _merge(cop_knapsack_t *knapsack, dp_list_t *into, dp_list_t more,
		   bool at_top)
{
	dp_list_t list = {
		.start = knapsack->used,
		.leaves = into->leaves + more.leaves,
		.above = into->above + more.above,
		.reaching = into->reaching + more.reaching,
		.excess = into->excess + more.excess,
	};
	size_t pairs = (size_t) into->count * more.count;
	size_t fewest = knapsack->set->fewest;

	if (!pairs) {
		*into = into->count ? *into : more;
		return true;
	}
	if (!cop_budget_spend(knapsack->budget, STEPS_PER_PAIR * pairs))
		return false;
	_clear_slots(knapsack, pairs);
	for (size_t count = 0; count <= COP_MIN(list.leaves, fewest); count++)
		knapsack->max_loss[count] =
			_find_max_loss(knapsack, &list, count);
	knapsack->max_loss[fewest + 1] = -1;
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
	const cop_leaf_set_t *set = knapsack->set;
	const cop_switch_t *self = &set->table->fabric->switches[s];
	dp_list_t list = { 0 };

	if (!self->level)
		list = _list_leaf(knapsack, s);
	for (size_t i = 0; i < self->children.count; i++) {
		uint32_t child = self->children.at[i];

		if ((set->subtree.parent[child] == s) &&
		    !_merge(knapsack, &list, knapsack->lists[child],
			    set->subtree.parent[s] == s))
			return false;
	}
	for (uint32_t i = 0; !set->refs[s] && (i < list.count); i++) {
		dp_state_t *state = &knapsack->states[list.start + i];

		state->price += state->count ? self->price : 0;
	}
	knapsack->lists[s] = list;
	return true;
}

/* RET the complete state with the lowest price, then the most loss; or NONE */
static uint32_t _choose_state(const cop_knapsack_t *knapsack, dp_list_t list)
{
	const dp_state_t *states = knapsack->states;
	uint32_t best = NONE;

	for (uint32_t i = list.start; i < (list.start + list.count); i++) {
		if (states[i].count != knapsack->set->fewest)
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
		const dp_state_t *state =
			&knapsack->states[knapsack->stack[--depth]];

		if (!state->count)
			continue;
		if (state->first == NONE) {
			cop_leaf_set_add(knapsack->set, state->second);
			continue;
		}
		knapsack->stack[depth++] = state->first;
		knapsack->stack[depth++] = state->second;
	}
}

static bool _solve(cop_knapsack_t *knapsack, cop_budget_t *budget)
{
	const cop_subtree_t *subtree = &knapsack->set->subtree;
	uint32_t chosen;

	knapsack->budget = budget;
	knapsack->used = 0;
	_find_pivot(knapsack);
	for (size_t i = subtree->switch_count; i--;)
		if (!_list_switch(knapsack, subtree->switches[i]))
			return false;
	chosen = _choose_state(knapsack, knapsack->lists[subtree->switches[0]]);
	if (chosen == NONE)
		return false;
	_add_leaves(knapsack, chosen);
	return true;
}

extern bool cop_knapsack_cheapest(cop_knapsack_t *knapsack)
{
	cop_leaf_set_t *set = knapsack->set;
	cop_budget_t budget = { .left = (int64_t) (STEPS_PER_STATE *
						   knapsack->capacity) };
	uint64_t before = set->rank.price;

	/* If the largest leaves add no switch, no set is cheaper. */
	cop_leaf_set_sort(set, set->hardest);
	for (size_t i = 0; i < set->fewest; i++)
		cop_leaf_set_add(set, set->sorted.at[i].id);
	if (set->rank.price == before)
		return true;
	knapsack->tight = false;
	knapsack->max_price = set->rank.price - before;
	cop_leaf_set_reset(set);
	return _solve(knapsack, &budget);
}

extern bool cop_knapsack_tightest(cop_knapsack_t *knapsack, uint64_t price)
{
	knapsack->tight = true;
	knapsack->max_price = price - knapsack->set->rank.price;
	return _solve(knapsack, knapsack->set->budget);
}
