/* node_share.c - what a job costs the shares under Charge=NodeShare */
#include "src/common/ledger/node_share.h"

/* Multiples of this add up exactly, so that no sum drifts as jobs pass. */
#define GRAIN 0x1p-20

/* RET the types of a GRES; none for any other resource */
static cop_mask_t _types(const cop_ledger_t *ledger, int resource)
{
	return ledger->kin[resource] & ~COP_BIT(resource);
}

static void _add(cop_tres_t *tres, int resource, double more)
{
	if (more > 0)
		cop_tres_set(tres, resource,
			     tres->of[resource] + floor(more / GRAIN) * GRAIN);
}

/*
 * Types are not compared by themselves, or the only GPU of its type would cost
 * a whole node. The GPUs that a job blocks are of the types that it leaves.
 */
static void _add_to_types(cop_mask_t types, const cop_tres_t *capacity,
			  double nodes, double all, double more,
			  cop_tres_t *tres)
{
	COP_EACH_BIT (type, types)
		all -= tres->of[type];
	COP_EACH_BIT (type, types & capacity->has)
		_add(tres, type,
		     more * (nodes * capacity->of[type] - tres->of[type]) /
			     all);
}

/* Amounts rule out no node, as the job may spread over more of them. */
static bool _has_all(const cop_pool_t *pool, const cop_tres_t *capacity,
		     const cop_tres_t *tres)
{
	cop_mask_t needed =
		tres->has & ~(pool->ledger->licenses | COP_BIT(COP_JOBS));

	return !(needed & ~capacity->has);
}

extern void cop_node_share_raise(const cop_pool_t *pool,
				 const cop_tres_t *capacity, cop_tres_t *tres)
{
	cop_mask_t compared = pool->by_node_share & capacity->has;
	double part = 0;

	COP_EACH_BIT (r, compared)
		part = fmax(part, tres->of[r] / capacity->of[r]);
	/* A suspended job has no CPUs, and is charged none. */
	COP_EACH_BIT (r, compared & (tres->has | ~COP_BIT(COP_CPU))) {
		double more = part * capacity->of[r] - tres->of[r];
		double nodes = ceil(part);

		if (!cop_above(more, 0))
			continue;
		_add(tres, r, more + GRAIN / 2);
		_add_to_types(_types(pool->ledger, r), capacity, nodes,
			      nodes * capacity->of[r], more, tres);
	}
}

extern const cop_tres_t *cop_least_charge(const cop_partition_t *partition,
					  const cop_tres_t *tres,
					  cop_tres_t *scratch)
{
	const cop_pool_t *pool = partition->pool;
	bool found = false;

	if (!pool->by_node_share)
		return tres;
	COP_EACH (const cop_node_t, kind, &partition->kinds) {
		cop_tres_t on_kind = *tres;

		if (!_has_all(pool, kind->capacity, tres))
			continue;
		cop_node_share_raise(pool, kind->capacity, &on_kind);
		if (!found)
			*scratch = on_kind;
		COP_EACH_BIT (r, scratch->has)
			cop_tres_set(scratch, r,
				     fmin(scratch->of[r], on_kind.of[r]));
		found = true;
	}
	return found ? scratch : tres;
}
