/* layout.c - what one job has, or would have, on each of its nodes */
#include "src/common/ledger/layout.h"

#include <stdlib.h>

#include "src/common/util/alloc.h"

static cop_ground_t _ground(const cop_ledger_t *ledger,
			    const cop_queue_t *queue, uint32_t node)
{
	const cop_queue_t *owner = ledger->nodes[node].owner;

	if (!owner)
		return COP_SHARED;
	return owner == queue->owner ? COP_OWN : COP_FOREIGN;
}

static cop_layout_t *_allocate(const cop_ledger_t *ledger, uint32_t count)
{
	cop_layout_t *layout =
		cop_alloc(1, sizeof(*layout) + count * sizeof(cop_slot_t));

	layout->ledger = ledger;
	layout->count = count;
	return layout;
}

static void _keep_sums(cop_ledger_t *ledger, cop_layout_t *layout,
		       const cop_size_t *extra)
{
	cop_size_t sums[COP_GROUNDS] = { 0 }, total = { 0 };

	for (uint32_t i = 0; i < layout->count; i++) {
		cop_size_t *sum = &sums[layout->slots[i].ground];

		cop_size_add(sum, layout->slots[i].size, 1);
		cop_size_set(sum, COP_NODE, sum->of[COP_NODE] + 1);
	}
	for (int ground = 0; ground < COP_GROUNDS; ground++)
		cop_size_add(&total, &sums[ground], 1);
	cop_size_set(&total, COP_JOBS, 1);
	COP_EACH_BIT (r, extra->has & ledger->licenses) {
		cop_size_set(&total, r, extra->of[r]);
		cop_size_set(&sums[COP_SHARED], r, extra->of[r]);
	}
	layout->total = cop_size_keep(&ledger->sizes, &total);
	for (int ground = 0; ground < COP_GROUNDS; ground++)
		if (sums[ground].of[COP_NODE] > 0)
			layout->on[ground] =
				cop_size_keep(&ledger->sizes, &sums[ground]);
}

static void _drop_sums(cop_ledger_t *ledger, cop_layout_t *layout)
{
	for (int ground = 0; ground < COP_GROUNDS; ground++) {
		cop_size_drop(&ledger->sizes, layout->on[ground]);
		layout->on[ground] = NULL;
	}
	cop_size_drop(&ledger->sizes, layout->total);
}

static int _compare_to_slot(const void *node, const void *slot)
{
	uint32_t x = *(const uint32_t *) node;
	uint32_t y = ((const cop_slot_t *) slot)->node;

	return (x > y) - (x < y);
}

static void _count_nodes(const cop_layout_t *layout, cop_meter_t *meter,
			 bool shared_only, int sign)
{
	for (uint32_t i = 0; i < layout->count; i++)
		if (!shared_only || layout->slots[i].ground == COP_SHARED)
			cop_meter_count_node(meter, layout->slots[i].node,
					     sign);
}

extern cop_layout_t *cop_layout_create(cop_ledger_t *ledger,
				       const cop_queue_t *queue, uint32_t count,
				       cop_slot_reader_t *read, void *arg,
				       const cop_size_t *extra)
{
	cop_layout_t *layout = _allocate(ledger, count);

	for (uint32_t n = 0; n < count; n++) {
		cop_slot_t *slot = &layout->slots[n];
		cop_size_t size = { 0 };

		slot->node = read(arg, n, &size);
		slot->ground = _ground(ledger, queue, slot->node);
		cop_size_set(&size, COP_NODE, 0);
		slot->size = cop_size_keep(&ledger->sizes, &size);
	}
	_keep_sums(ledger, layout, extra);
	return layout;
}

extern void cop_layout_recount(cop_ledger_t *ledger, cop_layout_t *layout)
{
	cop_size_t total = *layout->total;

	_drop_sums(ledger, layout);
	_keep_sums(ledger, layout, &total);
}

extern void cop_layout_close(cop_ledger_t *ledger, cop_layout_t *layout,
			     cop_mask_t resources)
{
	cop_layout_t *closed = _allocate(ledger, layout->count);

	for (uint32_t i = 0; i < layout->count; i++) {
		const cop_slot_t *slot = &layout->slots[i];
		const cop_size_t *capacity = ledger->nodes[slot->node].capacity;
		cop_size_t size = *slot->size;

		COP_EACH_BIT (r, resources)
			cop_size_set(&size, r,
				     fmax(size.of[r], capacity->of[r]));
		closed->slots[i] = *slot;
		closed->slots[i].size = cop_size_keep(&ledger->sizes, &size);
	}
	_keep_sums(ledger, closed, layout->total);
	layout->closed = closed;
	layout->closes = resources;
}

extern const cop_slot_t *cop_layout_slot(const cop_layout_t *layout,
					 uint32_t node)
{
	return bsearch(&node, layout->slots, layout->count, sizeof(cop_slot_t),
		       _compare_to_slot);
}

extern void cop_layout_destroy(cop_ledger_t *ledger, cop_layout_t *layout)
{
	if (!layout)
		return;
	for (uint32_t i = 0; i < layout->count; i++)
		cop_size_drop(&ledger->sizes, layout->slots[i].size);
	_drop_sums(ledger, layout);
	cop_layout_destroy(ledger, layout->closed);
	free(layout);
}

extern void cop_layout_charge_limits(const cop_layout_t *layout,
				     const cop_seat_t *seat,
				     cop_limit_kind_t kind, cop_column_t column,
				     int sign)
{
	COP_EACH (cop_tally_t, tally, &seat->tallies[kind]) {
		cop_meter_add(&tally->meter, column, layout->total, sign);
		if (column == COP_USED && tally->meter.counts_nodes)
			_count_nodes(layout, &tally->meter, false, sign);
	}
}

extern void cop_layout_charge_shares(const cop_layout_t *layout,
				     const cop_seat_t *seat,
				     cop_column_t column, int sign)
{
	const cop_size_t *const *on = layout->on;

	if (on[COP_OWN])
		cop_meter_add(&seat->queue->owner->own_use, column, on[COP_OWN],
			      sign);
	for (cop_share_t *share = seat->share; share; share = share->parent) {
		cop_meter_t *meter = &share->meter;

		if (on[COP_FOREIGN] && column == COP_USED)
			cop_meter_add(meter, COP_GUEST, on[COP_FOREIGN], sign);
		if (!on[COP_SHARED])
			continue;
		cop_meter_add(meter, column, on[COP_SHARED], sign);
		if (column == COP_USED && meter->counts_nodes)
			_count_nodes(layout, meter, true, sign);
	}
}
