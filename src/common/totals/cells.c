/* cells.c - the figures of some stretch of time, without those that are 0 */
#include "src/common/totals/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/common/util/memory.h"

#define ROUNDING 1e-8 /* of a value */

static uint64_t _key(const cop_cell_t *cell)
{
	return (uint64_t) cell->total << 48 | (uint64_t) cell->of << 32 |
	       cell->bin;
}

/* RET the place of the first cell that does not sort before this one */
static uint32_t _place(const cop_cells_t *cells, const cop_cell_t *cell)
{
	uint32_t low = 0, high = cells->count;

	while (low < high) {
		uint32_t middle = (low + high) / 2;

		if (_key(&cells->at[middle]) < _key(cell))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void _insert(cop_cells_t *cells, uint32_t place, cop_cell_t cell)
{
	if (cells->count == cells->room) {
		cells->room = COP_MAX(4, 2 * cells->room);
		cells->at = cop_realloc(cells->at, cells->room, sizeof(cell));
	}
	memmove(&cells->at[place + 1], &cells->at[place],
		(cells->count++ - place) * sizeof(cell));
	cells->at[place] = cell;
}

extern void cop_cells_add(cop_cells_t *cells, cop_cell_t cell)
{
	uint32_t place;

	if (cell.value == 0)
		return;
	place = _place(cells, &cell);
	if (place == cells->count || _key(&cells->at[place]) != _key(&cell))
		_insert(cells, place, cell);
	else if (cell.total == COP_TOTAL_LONGEST_CLAIM_WAIT)
		cells->at[place].value =
			fmax(cells->at[place].value, cell.value);
	else
		cells->at[place].value += cell.value;
}

extern void cop_cells_add_all(cop_cells_t *cells, const cop_cells_t *other,
			      uint32_t times)
{
	COP_EACH_CELL(cell, other)
	{
		cop_cell_t all = *cell;

		if (cell->total != COP_TOTAL_LONGEST_CLAIM_WAIT)
			all.value *= times;
		cop_cells_add(cells, all);
	}
}

extern double cop_cells_get(const cop_cells_t *cells, cop_total_t total, int of)
{
	double sum = 0;

	for (uint32_t i = _place(cells, &(cop_cell_t){ total, of, 0, 0 });
	     i < cells->count && cells->at[i].total == total &&
	     cells->at[i].of == of;
	     i++)
		sum += cells->at[i].value;
	return sum;
}

extern bool cop_cells_equal(const cop_cells_t *a, const cop_cells_t *b)
{
	if (a->count != b->count)
		return false;
	for (uint32_t i = 0; i < a->count; i++)
		if (_key(&a->at[i]) != _key(&b->at[i]) ||
		    fabs(a->at[i].value - b->at[i].value) >
			    ROUNDING * fabs(a->at[i].value))
			return false;
	return true;
}

extern cop_cells_t cop_cells_copy(const cop_cells_t *cells)
{
	cop_cells_t copy = { cop_calloc(cells->count, sizeof(cop_cell_t)), 0,
			     cells->count };

	COP_EACH_CELL(cell, cells)
	copy.at[copy.count++] = *cell;
	return copy;
}

extern void cop_cells_free(cop_cells_t *cells)
{
	free(cells->at);
	*cells = (cop_cells_t){ 0 };
}
