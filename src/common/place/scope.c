/* scope.c - a task as seen from one common switch */
#include "src/common/place/scope.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

extern void cop_scope_init(cop_scope_t *scope, const cop_table_t *table,
			   cop_best_t *best)
{
	size_t count = table->fabric->switch_count;

	*scope = (cop_scope_t){
		.table = table,
		.best = best,
		.options = cop_calloc(count, sizeof(uint32_t)),
		.set = cop_calloc(count, sizeof(uint32_t)),
		.users = cop_calloc(count, sizeof(uint32_t)),
		.saved = cop_calloc(count, sizeof(uint32_t)),
	};
	cop_walk_init(&scope->walk, table->fabric);
	cop_sort_init(&scope->sorted, count);
}

extern void cop_scope_fini(cop_scope_t *scope)
{
	cop_walk_fini(&scope->walk);
	cop_sort_fini(&scope->sorted);
	free(scope->options);
	free(scope->set);
	free(scope->users);
	free(scope->saved);
}

extern void cop_scope_add(cop_scope_t *scope, uint32_t leaf)
{
	const cop_switch_t *switches = scope->table->fabric->switches;

	scope->set[scope->rank.leaves++] = leaf;
	scope->rank.room += scope->table->room[leaf];
	for (uint32_t s = leaf; !scope->users[s]++; s = scope->walk.parent[s])
		scope->rank.price += switches[s].price;
}

extern void cop_scope_remove(cop_scope_t *scope, size_t position)
{
	const cop_switch_t *switches = scope->table->fabric->switches;
	uint32_t leaf = scope->set[position];

	scope->set[position] = scope->set[--scope->rank.leaves];
	scope->rank.room -= scope->table->room[leaf];
	for (uint32_t s = leaf; !--scope->users[s]; s = scope->walk.parent[s])
		scope->rank.price -= switches[s].price;
}

extern void cop_scope_reset(cop_scope_t *scope)
{
	while (scope->rank.leaves > scope->in_use)
		cop_scope_remove(scope, scope->rank.leaves - 1);
}

extern void cop_scope_save(cop_scope_t *scope)
{
	scope->saved_count = scope->rank.leaves - scope->in_use;
	memcpy(scope->saved, scope->set + scope->in_use,
	       scope->saved_count * sizeof(uint32_t));
}

extern uint64_t cop_scope_price(const cop_scope_t *scope, uint32_t leaf)
{
	uint64_t price = 0;

	for (uint32_t s = leaf; !scope->users[s]; s = scope->walk.parent[s])
		price += scope->table->fabric->switches[s].price;
	return price;
}

extern void cop_scope_sort(cop_scope_t *scope, size_t column)
{
	scope->sorted.count = 0;
	for (size_t i = 0; i < scope->option_count; i++) {
		uint32_t leaf = scope->options[i];

		cop_sort_add(&scope->sorted,
			     ~cop_table_row(scope->table, leaf)[column], leaf);
	}
	cop_sort(&scope->sorted);
}

/* The top has a user from the start, which ends every climb towards it. */
static void _start_set(cop_scope_t *scope, uint32_t top)
{
	const cop_table_t *table = scope->table;

	for (size_t i = 0; i < scope->walk.switch_count; i++)
		scope->users[scope->walk.switches[i]] = 0;
	scope->users[top] = 1;
	scope->rank =
		(cop_rank_t){ .level = table->fabric->switches[top].level };
	scope->option_count = 0;
	for (size_t i = 0; i < scope->walk.leaf_count; i++) {
		uint32_t leaf = scope->walk.leaves[i];

		scope->rank.hole += table->room[leaf];
		if (table->in_use[leaf])
			cop_scope_add(scope, leaf);
		else if (table->room[leaf])
			scope->options[scope->option_count++] = leaf;
	}
	scope->in_use = scope->rank.leaves;
}

extern bool cop_scope_reaches_columns(const cop_scope_t *scope)
{
	const cop_table_t *table = scope->table;

	for (size_t c = 0; c < table->column_count; c++)
		if (cop_table_sum(table, c, scope->set, scope->rank.leaves) <
		    table->columns[c].need)
			return false;
	return true;
}

static bool _find_needs(cop_scope_t *scope)
{
	const cop_table_t *table = scope->table;

	for (size_t c = 0; c < table->column_count; c++) {
		scope->need[c] = cop_less(
			table->columns[c].need,
			cop_table_sum(table, c, scope->set, scope->in_use));
		if (cop_table_sum(table, c, scope->options,
				  scope->option_count) < scope->need[c])
			return false;
	}
	return true;
}

/* Of the columns that need the most leaves, one that measures room is best. */
static void _find_fewest(cop_scope_t *scope)
{
	scope->fewest = 0;
	scope->column = 0;
	for (size_t c = 0; c < scope->table->column_count; c++) {
		uint64_t sum = 0;
		size_t count = 0;

		if (!scope->need[c])
			continue;
		cop_scope_sort(scope, c);
		while (sum < scope->need[c])
			sum += ~scope->sorted.at[count++].key;
		if ((count > scope->fewest) ||
		    ((count == scope->fewest) &&
		     scope->table->columns[c].room)) {
			scope->fewest = count;
			scope->column = c;
		}
	}
}

extern bool cop_scope_load(cop_scope_t *scope, uint32_t top)
{
	cop_walk(&scope->walk, top);
	_start_set(scope, top);
	if (!_find_needs(scope))
		return false;
	_find_fewest(scope);
	return true;
}
