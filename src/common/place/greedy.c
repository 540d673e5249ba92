/* greedy.c - find a good set of leaves quickly, for any columns */
#include "src/common/place/greedy.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

struct cop_greedy {
	cop_tally_t *tally;
	cop_scope_t *scope;
	cop_sort_list_t ranked; /* leaves to add, the most useful first */
	cop_sort_list_t
		used; /* switches above the set, in the order to try them */
	uint32_t *allowed; /* the leaves that may be added */
	size_t allowed_count;
};

extern cop_greedy_t *cop_greedy_create(cop_tally_t *tally)
{
	size_t count = tally->scope->table->fabric->switch_count;
	cop_greedy_t *greedy = cop_calloc(1, sizeof(*greedy));

	greedy->tally = tally;
	greedy->scope = tally->scope;
	cop_sort_init(&greedy->ranked, count);
	cop_sort_init(&greedy->used, count);
	greedy->allowed = cop_calloc(count, sizeof(uint32_t));
	return greedy;
}

extern void cop_greedy_destroy(cop_greedy_t *greedy)
{
	cop_sort_fini(&greedy->ranked);
	cop_sort_fini(&greedy->used);
	free(greedy->allowed);
	free(greedy);
}

static bool _fits(const cop_scope_t *scope)
{
	return cop_best_fits(scope->best,
			     (cop_ids_t){ scope->set, scope->rank.leaves });
}

static uint64_t _usefulness(const cop_tally_t *tally, uint32_t leaf,
			    const uint64_t *lack)
{
	uint64_t sum = 0;

	for (size_t c = 0; c < tally->scope->table->column_count; c++)
		sum += cop_share(cop_tally_gain(tally, leaf, c), lack[c]);
	return sum;
}

/* Among equally useful leaves, those under switches in use come first. */
static void _rank_leaves(cop_greedy_t *greedy, const uint64_t *lack)
{
	const cop_scope_t *scope = greedy->scope;

	greedy->ranked.count = 0;
	for (size_t i = 0; i < greedy->allowed_count; i++) {
		uint32_t leaf = greedy->allowed[i];
		bool near = scope->users[scope->walk.parent[leaf]];

		if (!scope->users[leaf])
			cop_sort_add(
				&greedy->ranked,
				~((2 * _usefulness(greedy->tally, leaf, lack)) +
				  near),
				leaf);
	}
	cop_sort(&greedy->ranked);
	greedy->tally->budget->left -=
		(int64_t) (greedy->allowed_count *
			   (4 + scope->table->column_count));
}

static bool _halved_a_lack(const cop_tally_t *tally, const uint64_t *lack)
{
	for (size_t c = 0; c < tally->scope->table->column_count; c++)
		if (lack[c] && ((2 * cop_tally_lack(tally, c)) <= lack[c]))
			return true;
	return false;
}

/* One ranking serves until the lacks have changed much. RET leaves added */
static size_t _add_batch(cop_greedy_t *greedy)
{
	cop_tally_t *tally = greedy->tally;
	uint64_t lack[COP_COLUMNS] = { 0 };
	size_t added = 0;

	for (size_t c = 0; c < greedy->scope->table->column_count; c++)
		lack[c] = cop_tally_lack(tally, c);
	_rank_leaves(greedy, lack);
	for (size_t i = 0; i < greedy->ranked.count; i++) {
		cop_sort_item_t entry = greedy->ranked.at[i];
		uint64_t was = ~entry.key / 2;

		if (!was || _halved_a_lack(tally, lack))
			break;
		/* A leaf that shares nodes with one just added must wait. */
		if (_usefulness(tally, entry.id, lack) < was)
			continue;
		cop_tally_add(tally, entry.id);
		added++;
	}
	return added;
}

/* RET whether the allowed leaves reach every column */
static bool _reach_columns(cop_greedy_t *greedy)
{
	while (!cop_tally_is_enough(greedy->tally))
		if (!_add_batch(greedy))
			return false;
	return true;
}

/*
 * For when the columns pass a set that does not fit. Gives up on one far
 * larger than could be of use. RET false if no set fits
 */
static bool _add_until_fit(cop_greedy_t *greedy)
{
	cop_scope_t *scope = greedy->scope;
	cop_ids_t all = { scope->walk.leaves, scope->walk.leaf_count };
	uint64_t limit = 2 * (uint64_t) cop_best_leaf_limit(scope->best);
	size_t next = 0;

	if ((all.count <= limit) && !cop_best_fits(scope->best, all))
		return false;
	_rank_leaves(greedy, scope->need);
	while ((next < greedy->ranked.count) && (scope->rank.leaves < limit)) {
		size_t end = COP_MIN((2 * next) + 1, greedy->ranked.count);

		for (; next < end; next++)
			cop_tally_add(greedy->tally,
				      greedy->ranked.at[next].id);
		if (_fits(scope))
			break;
	}
	return true;
}

/* IN doubt - the columns have been wrong, so ask about the nodes as well */
static void _drop_spare_leaves(cop_greedy_t *greedy, bool doubt)
{
	cop_scope_t *scope = greedy->scope;
	cop_tally_t *tally = greedy->tally;

	for (size_t i = scope->rank.leaves; i-- > scope->in_use;) {
		uint32_t leaf = scope->set[i];

		if (doubt && !cop_budget_spend(tally->budget, 1))
			return;
		cop_tally_remove(tally, i);
		if (!cop_tally_is_enough(tally) || (doubt && !_fits(scope)))
			cop_tally_add(tally, leaf);
	}
}

extern bool cop_greedy_build(cop_greedy_t *greedy)
{
	cop_scope_t *scope = greedy->scope;

	greedy->allowed_count = scope->option_count;
	memcpy(greedy->allowed, scope->options,
	       scope->option_count * sizeof(uint32_t));
	if (!_reach_columns(greedy))
		return false;
	_drop_spare_leaves(greedy, false);
	if (cop_scope_offer(scope) != COP_UNFIT)
		return true;
	if (!_add_until_fit(greedy))
		return false;
	_drop_spare_leaves(greedy, true);
	cop_scope_offer(scope);
	return true;
}

/* Allows the leaves whose switch on this one's level is another one in use. */
static void _allow_without(cop_greedy_t *greedy, uint32_t shunned)
{
	const cop_scope_t *scope = greedy->scope;
	const cop_switch_t *switches = scope->table->fabric->switches;

	greedy->allowed_count = 0;
	for (size_t i = 0; i < scope->option_count; i++) {
		uint32_t s = scope->options[i];

		while (switches[s].level < switches[shunned].level)
			s = scope->walk.parent[s];
		if (scope->users[s] && (s != shunned))
			greedy->allowed[greedy->allowed_count++] =
				scope->options[i];
	}
}

/* RET false if the allowed leaves lack too much even all together */
static bool _allowed_may_do(const cop_greedy_t *greedy)
{
	const cop_scope_t *scope = greedy->scope;

	for (size_t c = 0; c < scope->table->column_count; c++)
		if (cop_table_sum(scope->table, c, greedy->allowed,
				  greedy->allowed_count) < scope->need[c])
			return false;
	return true;
}

/* Builds the set again without one of its switches, and keeps the better. */
static void _try_without(cop_greedy_t *greedy, uint32_t shunned)
{
	cop_scope_t *scope = greedy->scope;
	cop_rank_t before = scope->rank;

	cop_scope_save(scope);
	_allow_without(greedy, shunned);
	if (!_allowed_may_do(greedy))
		return;
	cop_tally_reset(greedy->tally);
	if (_reach_columns(greedy)) {
		_drop_spare_leaves(greedy, false);
		if ((cop_rank_compare(&scope->rank, &before) < 0) &&
		    (cop_scope_offer(scope) != COP_UNFIT))
			return;
	}
	cop_tally_reset(greedy->tally);
	for (size_t i = 0; i < scope->saved_count; i++)
		cop_tally_add(greedy->tally, scope->saved[i]);
}

/* The highest go first, and of those the ones with the fewest users. */
static void _shed_switches(cop_greedy_t *greedy)
{
	const cop_scope_t *scope = greedy->scope;
	cop_sort_list_t *used = &greedy->used;

	used->count = 0;
	for (size_t i = 1; i < scope->walk.switch_count; i++) {
		uint32_t s = scope->walk.switches[i];
		uint64_t level = scope->table->fabric->switches[s].level;

		if (level && scope->users[s])
			cop_sort_add(used, (~level << 32) | scope->users[s], s);
	}
	cop_sort(used);
	for (size_t i = 0; i < used->count; i++) {
		if (!cop_budget_spend(greedy->tally->budget,
				      scope->option_count))
			return;
		if (scope->users[used->at[i].id])
			_try_without(greedy, used->at[i].id);
	}
}

static bool _would_be_enough(const cop_tally_t *tally, uint32_t leaf)
{
	for (size_t c = 0; c < tally->scope->table->column_count; c++)
		if (cop_tally_gain(tally, leaf, c) < cop_tally_lack(tally, c))
			return false;
	return true;
}

/* RET the cheapest, then tightest leaf to complete the set; at worst, leaf */
static uint32_t _best_last_leaf(const cop_greedy_t *greedy, uint32_t leaf)
{
	const cop_scope_t *scope = greedy->scope;
	const uint64_t *room = scope->table->room;
	uint64_t price = cop_scope_price(scope, leaf);

	for (size_t i = 0; i < scope->option_count; i++) {
		uint32_t other = scope->options[i];
		uint64_t its_price;

		if (scope->users[other] ||
		    !_would_be_enough(greedy->tally, other))
			continue;
		its_price = cop_scope_price(scope, other);
		if ((its_price < price) ||
		    ((its_price == price) && (room[other] < room[leaf]))) {
			leaf = other;
			price = its_price;
		}
	}
	return leaf;
}

extern cop_verdict_t cop_greedy_exchange(cop_greedy_t *greedy)
{
	cop_scope_t *scope = greedy->scope;
	cop_tally_t *tally = greedy->tally;

	for (size_t i = scope->rank.leaves; i-- > scope->in_use;) {
		uint32_t leaf = scope->set[i];

		if (!cop_budget_spend(tally->budget, scope->option_count))
			break;
		cop_tally_remove(tally, i);
		cop_tally_add(tally, _best_last_leaf(greedy, leaf));
	}
	return cop_scope_offer(scope);
}

extern void cop_greedy_improve(cop_greedy_t *greedy)
{
	_shed_switches(greedy);
	cop_greedy_exchange(greedy);
}
