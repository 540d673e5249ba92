/* greedy.c - find a good set of leaves quickly, for any conditions */
#include "src/common/place/greedy.h"

#include <string.h>

struct cop_greedy {
	cop_leaf_set_t *set;
	cop_sort_list_t ranked; /* leaves to add, the most useful first */
	cop_sort_list_t used; /* the switches above the leaves of the set */
	uint32_t *allowed; /* the leaves that may be added */
	size_t allowed_count;
};

extern cop_greedy_t *cop_greedy_create(cop_workspace_t *work,
				       cop_leaf_set_t *set)
{
	size_t count = work->fabric->switch_count;
	cop_greedy_t *greedy = cop_workspace_alloc(work, 1, sizeof(*greedy));

	greedy->set = set;
	greedy->ranked = cop_workspace_list(work, count);
	greedy->used = cop_workspace_list(work, count);
	greedy->allowed = cop_workspace_alloc(work, count, sizeof(uint32_t));
	return greedy;
}

/* RET the sum of the fractions of each lack that the leaf would make up */
static uint64_t _usefulness(const cop_leaf_set_t *set, uint32_t leaf,
			    const uint64_t *lack)
{
	uint64_t sum = 0;

	for (size_t c = 0; c < set->table->condition_count; c++)
		sum += cop_fraction(cop_leaf_set_gain(set, leaf, c), lack[c]);
	return sum;
}

/* Among equally useful leaves, a leaf whose parent is in use comes first. */
static void _rank_leaves(cop_greedy_t *greedy, const uint64_t *lack)
{
	const cop_leaf_set_t *set = greedy->set;

	greedy->ranked.count = 0;
	for (size_t i = 0; i < greedy->allowed_count; i++) {
		uint32_t leaf = greedy->allowed[i];
		bool near = set->refs[set->subtree.parent[leaf]];

		if (!set->refs[leaf])
			cop_sort_add(
				&greedy->ranked,
				~((2 * _usefulness(greedy->set, leaf, lack)) +
				  near),
				leaf);
	}
	cop_sort(&greedy->ranked);
	greedy->set->budget->left -=
		(int64_t) (greedy->allowed_count *
			   (4 + set->table->condition_count));
}

static bool _halved_a_lack(const cop_leaf_set_t *set, const uint64_t *lack)
{
	for (size_t c = 0; c < set->table->condition_count; c++)
		if (lack[c] && ((2 * cop_leaf_set_lack(set, c)) <= lack[c]))
			return true;
	return false;
}

/*
 * Adds the most useful allowed leaves, and ranks them again whenever the lack
 * in some condition has halved.
 * RET whether the set now meets every condition
 */
static bool _meet_conditions(cop_greedy_t *greedy)
{
	cop_leaf_set_t *set = greedy->set;

	while (!cop_leaf_set_is_enough(set)) {
		uint64_t lack[COP_MAX_CONDITIONS] = { 0 };
		size_t before = set->rank.leaf_count;

		for (size_t c = 0; c < set->table->condition_count; c++)
			lack[c] = cop_leaf_set_lack(set, c);
		_rank_leaves(greedy, lack);
		for (size_t i = 0; i < greedy->ranked.count; i++) {
			cop_sort_item_t leaf = greedy->ranked.at[i];
			uint64_t usefulness = ~leaf.key / 2;

			if (!usefulness || _halved_a_lack(set, lack))
				break;
			/* Skip a leaf that shares nodes with one just added. */
			if (_usefulness(set, leaf.id, lack) >= usefulness)
				cop_leaf_set_add(set, leaf.id);
		}
		if (set->rank.leaf_count == before)
			return false;
	}
	return true;
}

/*
 * For a set that meets the conditions but does not fit. Adds leaves until the
 * set fits, or is twice as large as a useful set can be.
 * RET false if no set fits
 */
static bool _add_until_fit(cop_greedy_t *greedy)
{
	cop_leaf_set_t *set = greedy->set;
	cop_ids_t all = { set->subtree.leaves, set->subtree.leaf_count };
	uint64_t limit = 2 * (uint64_t) cop_best_set_max_leaves(set->best);
	size_t next = 0;

	if ((all.count <= limit) && !cop_best_set_fits(set->best, all))
		return false;
	_rank_leaves(greedy, set->need);
	while ((next < greedy->ranked.count) &&
	       (set->rank.leaf_count < limit)) {
		size_t end = COP_MIN((2 * next) + 1, greedy->ranked.count);

		for (; next < end; next++)
			cop_leaf_set_add(greedy->set,
					 greedy->ranked.at[next].id);
		if (cop_best_set_fits(set->best, cop_leaf_set_ids(set)))
			break;
	}
	return true;
}

/* IN check_nodes - do not trust the conditions; see that the nodes fit too */
static void _drop_spare_leaves(cop_greedy_t *greedy, bool check_nodes)
{
	cop_leaf_set_t *set = greedy->set;

	for (size_t i = set->rank.leaf_count; i-- > set->fixed_count;) {
		uint32_t leaf = set->leaves[i];

		if (check_nodes && !cop_budget_spend(set->budget, 1))
			return;
		cop_leaf_set_remove(set, i);
		if (!cop_leaf_set_is_enough(set) ||
		    (check_nodes &&
		     !cop_best_set_fits(set->best, cop_leaf_set_ids(set))))
			cop_leaf_set_add(set, leaf);
	}
}

extern bool cop_greedy_build(cop_greedy_t *greedy)
{
	cop_leaf_set_t *set = greedy->set;

	greedy->allowed_count = set->candidate_count;
	memcpy(greedy->allowed, set->candidates,
	       set->candidate_count * sizeof(uint32_t));
	if (!_meet_conditions(greedy))
		return false;
	_drop_spare_leaves(greedy, false);
	if (cop_leaf_set_propose(set))
		return true;
	if (!_add_until_fit(greedy))
		return false;
	_drop_spare_leaves(greedy, true);
	cop_leaf_set_propose(set);
	return true;
}

/*
 * Rebuilds the set from the leaves under the other switches that it uses on the
 * level of the dropped switch. Keeps the new set only if that is better.
 */
static void _try_without(cop_greedy_t *greedy, uint32_t dropped)
{
	cop_leaf_set_t *set = greedy->set;
	const cop_switch_t *switches = set->table->fabric->switches;
	cop_set_rank_t before = set->rank;

	greedy->allowed_count = 0;
	for (size_t i = 0; i < set->candidate_count; i++) {
		uint32_t leaf = set->candidates[i], s = leaf;

		while (switches[s].level < switches[dropped].level)
			s = set->subtree.parent[s];
		if (set->refs[s] && (s != dropped))
			greedy->allowed[greedy->allowed_count++] = leaf;
	}
	if (!cop_leaf_set_could_meet(
		    set, (cop_ids_t){ greedy->allowed, greedy->allowed_count }))
		return;
	cop_leaf_set_save(set);
	cop_leaf_set_reset(set);
	if (_meet_conditions(greedy)) {
		_drop_spare_leaves(greedy, false);
		if ((cop_set_rank_compare(&set->rank, &before) < 0) &&
		    cop_leaf_set_propose(set))
			return;
	}
	cop_leaf_set_restore(set);
}

/* Tries the highest switches first, then those with the fewest refs. */
extern void cop_greedy_drop_switches(cop_greedy_t *greedy)
{
	const cop_leaf_set_t *set = greedy->set;
	cop_sort_list_t *used = &greedy->used;

	used->count = 0;
	for (size_t i = 1; i < set->subtree.switch_count; i++) {
		uint32_t s = set->subtree.switches[i];
		uint64_t level = set->table->fabric->switches[s].level;

		if (level && set->refs[s])
			cop_sort_add(used, (~level << 32) | set->refs[s], s);
	}
	cop_sort(used);
	for (size_t i = 0; i < used->count; i++) {
		if (!cop_budget_spend(greedy->set->budget,
				      set->candidate_count))
			return;
		if (set->refs[used->at[i].id])
			_try_without(greedy, used->at[i].id);
	}
}

static bool _would_be_enough(const cop_leaf_set_t *set, uint32_t leaf)
{
	for (size_t c = 0; c < set->table->condition_count; c++)
		if (cop_leaf_set_gain(set, leaf, c) < cop_leaf_set_lack(set, c))
			return false;
	return true;
}

/* RET the cheapest, then tightest leaf that completes the set, or else leaf */
static uint32_t _best_last_leaf(const cop_greedy_t *greedy, uint32_t leaf)
{
	const cop_leaf_set_t *set = greedy->set;
	const uint64_t *avail = set->table->avail;
	uint64_t price = cop_leaf_set_price(set, leaf);

	for (size_t i = 0; i < set->candidate_count; i++) {
		uint32_t other = set->candidates[i];
		uint64_t other_price;

		if (set->refs[other] || !_would_be_enough(greedy->set, other))
			continue;
		other_price = cop_leaf_set_price(set, other);
		if ((other_price < price) ||
		    ((other_price == price) && (avail[other] < avail[leaf]))) {
			leaf = other;
			price = other_price;
		}
	}
	return leaf;
}

extern bool cop_greedy_exchange(cop_greedy_t *greedy)
{
	cop_leaf_set_t *set = greedy->set;

	for (size_t i = set->rank.leaf_count; i-- > set->fixed_count;) {
		uint32_t leaf = set->leaves[i];

		if (!cop_budget_spend(set->budget, set->candidate_count))
			break;
		cop_leaf_set_remove(set, i);
		cop_leaf_set_add(set, _best_last_leaf(greedy, leaf));
	}
	return cop_leaf_set_propose(set);
}
