/* tally.c - the column sums of a scope's set, each node counted once */
#include "src/common/place/tally.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

#define IN 1
#define OUT UINT64_MAX /* -1, as sums wrap */

extern void cop_tally_init(cop_tally_t *tally, cop_scope_t *scope,
			   cop_budget_t *budget)
{
	const cop_fabric_t *fabric = scope->table->fabric;

	*tally = (cop_tally_t){ .scope = scope, .budget = budget };
	if (!fabric->shares_nodes)
		return;
	tally->holders = cop_calloc(fabric->node_count, sizeof(uint32_t));
	tally->counted = cop_calloc(fabric->switch_count * COP_COLUMNS,
				    sizeof(uint64_t));
}

extern void cop_tally_fini(cop_tally_t *tally)
{
	free(tally->holders);
	free(tally->counted);
}

static void _count_node(cop_tally_t *tally, uint32_t node, uint64_t sign)
{
	const cop_table_t *table = tally->scope->table;
	cop_ids_t homes = table->fabric->homes[node];

	for (size_t c = 0; c < table->column_count; c++) {
		uint64_t value =
			sign * cop_column_value(&table->columns[c],
						table->task->role, node);

		tally->got[c] += value;
		for (size_t i = 0; i < homes.count; i++)
			tally->counted[(homes.at[i] * table->column_count) +
				       c] += value;
	}
}

static void _count_leaf(cop_tally_t *tally, uint32_t leaf, uint64_t sign)
{
	const cop_table_t *table = tally->scope->table;
	cop_ids_t nodes = table->fabric->switches[leaf].nodes;

	tally->budget->left -= (int64_t) table->column_count;
	if (!tally->counted) {
		for (size_t c = 0; c < table->column_count; c++)
			tally->got[c] += sign * cop_table_row(table, leaf)[c];
		return;
	}
	tally->budget->left -=
		(int64_t) (nodes.count * (2 + (2 * table->column_count)));
	for (size_t i = 0; i < nodes.count; i++) {
		uint32_t *holders = &tally->holders[nodes.at[i]];

		if (table->task->role[nodes.at[i]] == COP_ROLE_OUT)
			continue;
		if ((sign == IN) ? !(*holders)++ : !--(*holders))
			_count_node(tally, nodes.at[i], sign);
	}
}

extern void cop_tally_start(cop_tally_t *tally)
{
	for (size_t i = 0; i < tally->scope->rank.leaves; i++)
		_count_leaf(tally, tally->scope->set[i], IN);
}

extern void cop_tally_stop(cop_tally_t *tally)
{
	for (size_t i = 0; i < tally->scope->rank.leaves; i++)
		_count_leaf(tally, tally->scope->set[i], OUT);
}

extern void cop_tally_add(cop_tally_t *tally, uint32_t leaf)
{
	_count_leaf(tally, leaf, IN);
	cop_scope_add(tally->scope, leaf);
}

extern void cop_tally_remove(cop_tally_t *tally, size_t position)
{
	_count_leaf(tally, tally->scope->set[position], OUT);
	cop_scope_remove(tally->scope, position);
}

extern void cop_tally_reset(cop_tally_t *tally)
{
	while (tally->scope->rank.leaves > tally->scope->in_use)
		cop_tally_remove(tally, tally->scope->rank.leaves - 1);
}

extern bool cop_tally_is_enough(const cop_tally_t *tally)
{
	for (size_t c = 0; c < tally->scope->table->column_count; c++)
		if (cop_tally_lack(tally, c))
			return false;
	return true;
}
