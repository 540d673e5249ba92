/* alloc.c - what one job has, or would have, on each of its nodes */
#include "src/common/ledger/alloc.h"

#include <stdlib.h>

#include "src/common/ledger/node_share.h"
#include "src/common/util/memory.h"

static cop_ownership_t _ownership(const cop_ledger_t *ledger,
				  const cop_queue_t *queue, uint32_t node)
{
	const cop_queue_t *owner = ledger->cluster.nodes[node].owner;

	if (!owner)
		return COP_SHARED;
	return owner == queue->owner ? COP_OWN : COP_FOREIGN;
}

static cop_alloc_t *_allocate(const cop_ledger_t *ledger, uint32_t count)
{
	cop_alloc_t *alloc = cop_calloc(
		1, sizeof(*alloc) + count * sizeof(cop_node_alloc_t));

	alloc->ledger = ledger;
	alloc->count = count;
	return alloc;
}

/* Adds to charge, and to sums, what the nodes cost beyond what is held. */
static void _sum_charges(const cop_alloc_t *alloc, cop_tres_t *sums,
			 cop_tres_t *charge)
{
	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *on = &alloc->node_allocs[i];
		cop_tres_t more;

		if (!on->charge)
			continue;
		more = *on->charge;
		cop_tres_add(&more, on->tres, -1);
		cop_tres_add(&sums[on->ownership], &more, 1);
		cop_tres_add(charge, &more, 1);
	}
}

static void _keep_sums(cop_ledger_t *ledger, cop_alloc_t *alloc,
		       const cop_tres_t *extra)
{
	cop_tres_t sums[COP_OWNERSHIPS] = { 0 }, total = { 0 };

	for (uint32_t i = 0; i < alloc->count; i++) {
		cop_tres_t *sum = &sums[alloc->node_allocs[i].ownership];

		cop_tres_add(sum, alloc->node_allocs[i].tres, 1);
		cop_tres_set(sum, COP_NODE, sum->of[COP_NODE] + 1);
	}
	for (int ownership = 0; ownership < COP_OWNERSHIPS; ownership++)
		cop_tres_add(&total, &sums[ownership], 1);
	cop_tres_set(&total, COP_JOBS, 1);
	COP_EACH_BIT (r, extra->has & ledger->licenses) {
		cop_tres_set(&total, r, extra->of[r]);
		cop_tres_set(&sums[COP_SPARE], r, extra->of[r]);
		cop_tres_set(&sums[COP_SHARED], r, extra->of[r]);
	}
	alloc->total = cop_tres_keep(&ledger->tres_table, &total);
	_sum_charges(alloc, sums, &total);
	alloc->charge = cop_tres_keep(&ledger->tres_table, &total);
	for (int ownership = 0; ownership < COP_OWNERSHIPS; ownership++)
		if (sums[ownership].of[COP_NODE] > 0)
			alloc->on[ownership] = cop_tres_keep(
				&ledger->tres_table, &sums[ownership]);
}

static void _drop_sums(cop_ledger_t *ledger, cop_alloc_t *alloc)
{
	for (int ownership = 0; ownership < COP_OWNERSHIPS; ownership++) {
		cop_tres_drop(&ledger->tres_table, alloc->on[ownership]);
		alloc->on[ownership] = NULL;
	}
	cop_tres_drop(&ledger->tres_table, alloc->charge);
	cop_tres_drop(&ledger->tres_table, alloc->total);
}

static void _set_charge(cop_ledger_t *ledger, cop_node_alloc_t *on,
			const cop_tres_t *charge)
{
	cop_tres_drop(&ledger->tres_table, on->charge);
	on->charge = cop_tres_equal(charge, on->tres) ?
			     NULL :
			     cop_tres_keep(&ledger->tres_table, charge);
}

/* To close a node costs all that is closed, and no more of the rest. */
static void _charge_nth_node(cop_ledger_t *ledger, cop_alloc_t *alloc,
			     uint32_t n, const cop_pool_t *pool)
{
	cop_node_alloc_t *on = &alloc->node_allocs[n], *whole;
	cop_tres_t charge = *on->tres;

	cop_node_share_raise(pool, ledger->cluster.nodes[on->node].capacity,
			     &charge);
	_set_charge(ledger, on, &charge);
	if (!alloc->closed)
		return;
	whole = &alloc->closed->node_allocs[n];
	COP_EACH_BIT (r, whole->tres->has)
		cop_tres_set(&charge, r,
			     fmax(charge.of[r], whole->tres->of[r]));
	_set_charge(ledger, whole, &charge);
}

static int _compare_to_node_alloc(const void *node, const void *node_alloc)
{
	uint32_t x = *(const uint32_t *) node;
	uint32_t y = ((const cop_node_alloc_t *) node_alloc)->node;

	return (x > y) - (x < y);
}

static void _count_nodes(const cop_alloc_t *alloc, cop_usage_t *usage,
			 bool shared_only, int sign)
{
	for (uint32_t i = 0; i < alloc->count; i++)
		if (!shared_only ||
		    alloc->node_allocs[i].ownership == COP_SHARED)
			cop_usage_count_node(usage, alloc->node_allocs[i].node,
					     sign);
}

extern cop_alloc_t *cop_alloc_create(cop_ledger_t *ledger,
				     const cop_queue_t *queue, uint32_t count,
				     cop_node_alloc_reader_t *read, void *arg,
				     const cop_tres_t *extra)
{
	cop_alloc_t *alloc = _allocate(ledger, count);

	for (uint32_t n = 0; n < count; n++) {
		cop_node_alloc_t *node_alloc = &alloc->node_allocs[n];
		cop_tres_t tres = { 0 };

		node_alloc->node = read(arg, n, &tres);
		node_alloc->ownership =
			_ownership(ledger, queue, node_alloc->node);
		cop_tres_set(&tres, COP_NODE, 0);
		node_alloc->tres = cop_tres_keep(&ledger->tres_table, &tres);
	}
	_keep_sums(ledger, alloc, extra);
	return alloc;
}

extern bool cop_alloc_changed_hands(const cop_ledger_t *ledger,
				    const cop_queue_t *queue,
				    const cop_alloc_t *alloc)
{
	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *held = &alloc->node_allocs[i];

		if (held->ownership != COP_RESERVED &&
		    held->ownership != COP_SPARE &&
		    held->ownership != _ownership(ledger, queue, held->node))
			return true;
	}
	return false;
}

extern void cop_alloc_recount(cop_ledger_t *ledger, cop_alloc_t *alloc)
{
	cop_tres_t total = *alloc->total;

	_drop_sums(ledger, alloc);
	_keep_sums(ledger, alloc, &total);
}

/* No share pays for the queue's own nodes, or for those of a reservation. */
extern void cop_alloc_set_pool(cop_ledger_t *ledger, cop_alloc_t *alloc,
			       const cop_pool_t *pool)
{
	if (!pool->by_node_share)
		return;
	for (uint32_t i = 0; i < alloc->count; i++)
		if (alloc->node_allocs[i].ownership != COP_OWN &&
		    alloc->node_allocs[i].ownership != COP_RESERVED)
			_charge_nth_node(ledger, alloc, i, pool);
	for (; alloc; alloc = alloc->closed)
		cop_alloc_recount(ledger, alloc);
}

extern void cop_alloc_make_spare(cop_ledger_t *ledger, cop_alloc_t *alloc)
{
	for (; alloc; alloc = alloc->closed) {
		for (uint32_t i = 0; i < alloc->count; i++)
			if (alloc->node_allocs[i].ownership != COP_RESERVED)
				alloc->node_allocs[i].ownership = COP_SPARE;
		cop_alloc_recount(ledger, alloc);
	}
}

extern void cop_alloc_close(cop_ledger_t *ledger, cop_alloc_t *alloc,
			    cop_mask_t resources)
{
	cop_alloc_t *closed = _allocate(ledger, alloc->count);

	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *node_alloc = &alloc->node_allocs[i];
		const cop_tres_t *capacity =
			ledger->cluster.nodes[node_alloc->node].capacity;
		cop_tres_t tres = *node_alloc->tres;

		COP_EACH_BIT (r, resources)
			cop_tres_set(&tres, r,
				     fmax(tres.of[r], capacity->of[r]));
		closed->node_allocs[i] = *node_alloc;
		closed->node_allocs[i].charge = NULL;
		closed->node_allocs[i].tres =
			cop_tres_keep(&ledger->tres_table, &tres);
	}
	_keep_sums(ledger, closed, alloc->total);
	alloc->closed = closed;
	alloc->closes = resources;
}

extern const cop_node_alloc_t *cop_alloc_on_node(const cop_alloc_t *alloc,
						 uint32_t node)
{
	return bsearch(&node, alloc->node_allocs, alloc->count,
		       sizeof(cop_node_alloc_t), _compare_to_node_alloc);
}

extern void cop_alloc_add_nodes(const cop_alloc_t *alloc, cop_nodes_t *set)
{
	for (uint32_t i = 0; i < alloc->count; i++)
		cop_nodes_add(set, alloc->node_allocs[i].node);
}

extern void cop_alloc_destroy(cop_ledger_t *ledger, cop_alloc_t *alloc)
{
	if (!alloc)
		return;
	for (uint32_t i = 0; i < alloc->count; i++) {
		cop_tres_drop(&ledger->tres_table, alloc->node_allocs[i].tres);
		cop_tres_drop(&ledger->tres_table,
			      alloc->node_allocs[i].charge);
	}
	_drop_sums(ledger, alloc);
	cop_alloc_destroy(ledger, alloc->closed);
	free(alloc);
}

extern void cop_alloc_charge_limits(const cop_alloc_t *alloc,
				    const cop_queue_assoc_t *assoc,
				    cop_limit_kind_t kind,
				    cop_counter_t counter, int sign,
				    cop_whatif_t *whatif)
{
	COP_EACH (cop_limit_usage_t, limit_usage, &assoc->limit_usages[kind]) {
		cop_usage_t *usage = &limit_usage->usage;

		cop_usage_add(usage, counter, alloc->total, sign, whatif);
		if (counter == COP_USED && usage->counts_nodes)
			_count_nodes(alloc, usage, false, sign);
	}
}

/* A guest's use counts for ceilings alone, and so does an idle job's. */
static void _charge_visitor(const cop_alloc_t *alloc, cop_share_t *share,
			    cop_counter_t counter, int sign,
			    cop_whatif_t *whatif)
{
	const cop_tres_t *foreign = alloc->on[COP_FOREIGN];
	const cop_tres_t *spare = alloc->on[COP_SPARE];

	if (foreign && counter != COP_LEAVING)
		cop_usage_add(&share->usage,
			      counter == COP_USED ? COP_GUEST :
						    COP_GUEST_CLAIMED,
			      foreign, sign, whatif);
	if (spare && counter == COP_USED)
		cop_usage_add(&share->usage, COP_GUEST, spare, sign, whatif);
	if (spare)
		cop_usage_add(&share->idle, counter, spare, sign, whatif);
}

static void _charge_shared(const cop_alloc_t *alloc, cop_usage_t *usage,
			   cop_counter_t counter, int sign,
			   cop_whatif_t *whatif)
{
	if (!alloc->on[COP_SHARED])
		return;
	cop_usage_add(usage, counter, alloc->on[COP_SHARED], sign, whatif);
	if (counter == COP_USED && usage->counts_nodes)
		_count_nodes(alloc, usage, true, sign);
}

extern void cop_alloc_charge_shares(const cop_alloc_t *alloc,
				    const cop_queue_assoc_t *assoc,
				    cop_counter_t counter, int sign,
				    cop_whatif_t *whatif)
{
	const cop_tres_t *own = alloc->on[COP_OWN];
	cop_member_t *member = assoc->member;

	if (own)
		cop_usage_add(&assoc->queue->owner->own_use, counter, own, sign,
			      whatif);
	if (own && member && counter == COP_USED)
		cop_usage_add(&member->usage, COP_GUEST, own, sign, whatif);
	if (member)
		_charge_shared(alloc, &member->usage, counter, sign, whatif);
	for (cop_share_t *share = assoc->share; share; share = share->parent) {
		_charge_visitor(alloc, share, counter, sign, whatif);
		_charge_shared(alloc, &share->usage, counter, sign, whatif);
	}
}

extern void cop_alloc_charge_assured(const cop_alloc_t *alloc,
				     const cop_queue_assoc_t *assoc,
				     cop_counter_t counter, int sign,
				     cop_whatif_t *whatif)
{
	for (cop_share_t *share = assoc->share; share; share = share->parent)
		_charge_shared(alloc, &share->assured, counter, sign, whatif);
}
