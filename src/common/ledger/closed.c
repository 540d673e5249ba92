/* closed.c - nodes that jobs close to all but their own kind */
#include "src/common/ledger/closed.h"

#include <stdlib.h>

#include "src/common/util/alloc.h"

/* What the jobs of one meter have on one node */
typedef struct {
	cop_meter_t *meter;
	bool guest; /* the node is another queue's own */
	cop_mask_t closes; /* the resources that they close */
	bool keeps_closed; /* once the jobs that are leaving have gone */
	bool pays_idle;
	cop_size_t held, staying;
} tenant_t;

/* Sets whole to all that the node has of the resources that the job closes. */
static void _whole(const cop_job_t *job, uint32_t node, cop_size_t *whole)
{
	*whole = *cop_layout_slot(job->layout->closed, node)->size;
	COP_EACH_BIT (r, whole->has & ~job->layout->closes)
		cop_size_set(whole, r, 0);
}

/* Sets meters to those that count the slot. RET how many of them are limits */
static size_t _list_meters(const cop_job_t *job, const cop_slot_t *slot,
			   cop_vec_t *meters)
{
	const cop_seat_t *seat = job->bids->seat;
	size_t limits;

	cop_vec_truncate(meters, 0);
	if (job->state == COP_RUNNING) {
		COP_EACH (cop_tally_t, tally, &seat->tallies[COP_LIMIT_RUNNING])
			cop_vec_add(meters, &tally->meter);
		COP_EACH (cop_tally_t, tally, &seat->tallies[COP_LIMIT_SOFT])
			cop_vec_add(meters, &tally->meter);
	}
	limits = meters->count;
	if (job->reserved || slot->ground == COP_RESERVED)
		return limits;
	if (slot->ground == COP_OWN)
		cop_vec_add(meters, &seat->queue->owner->own_use);
	else
		for (cop_share_t *up = seat->share; up; up = up->parent)
			cop_vec_add(meters, &up->meter);
	return limits;
}

/* RET the meter's entry in tenants, which is added if it is new */
static tenant_t *_get_tenant(cop_vec_t *tenants, const cop_meter_t *meter)
{
	tenant_t *tenant;

	COP_EACH (tenant_t, known, tenants)
		if (known->meter == meter)
			return known;
	tenant = cop_alloc(1, sizeof(*tenant));
	tenant->meter = (cop_meter_t *) meter;
	cop_vec_add(tenants, tenant);
	return tenant;
}

static void _list_tenants(const cop_ledger_t *ledger, uint32_t node,
			  const cop_job_t *payer, cop_vec_t *tenants)
{
	cop_vec_t meters = { 0 };

	COP_EACH (const cop_job_t, job, &ledger->nodes[node].jobs) {
		const cop_layout_t *layout = job->layout;
		const cop_slot_t *slot = cop_layout_slot(layout, node);
		size_t limits = _list_meters(job, slot, &meters);

		for (size_t i = 0; i < meters.count; i++) {
			tenant_t *tenant =
				_get_tenant(tenants, meters.items[i]);

			tenant->guest =
				i >= limits && slot->ground == COP_FOREIGN;
			tenant->closes |= layout->closes;
			tenant->keeps_closed |=
				layout->closed && !layout->leaving;
			tenant->pays_idle |= job == payer;
			cop_size_add(&tenant->held, slot->size, 1);
			cop_size_add(&tenant->staying, slot->size,
				     !layout->leaving);
		}
	}
	cop_vec_free(&meters, NULL);
}

static void _find_tenant(const cop_ledger_t *ledger, const cop_meter_t *meter,
			 uint32_t node, tenant_t *found)
{
	cop_vec_t tenants = { 0 };

	_list_tenants(ledger, node, NULL, &tenants);
	*found = *_get_tenant(&tenants, meter);
	cop_vec_free(&tenants, free);
}

static void _charge_tenant(const tenant_t *tenant, const cop_size_t *whole,
			   const cop_size_t *idle, cop_charger_t *charge,
			   void *arg)
{
	cop_meter_t *meter = tenant->meter;
	cop_size_t rest = *whole;

	cop_size_add(&rest, &tenant->held, -1);
	charge(arg, meter, COP_IDLE, idle, 1);
	if (tenant->guest) {
		charge(arg, meter, COP_GUEST, &rest, 1);
		return;
	}
	charge(arg, meter, COP_CLOSED, &rest, 1);
	if (tenant->pays_idle) {
		charge(arg, meter, COP_CLOSED, idle, -1);
		charge(arg, meter, COP_USED, idle, 1);
	}
	charge(arg, meter, COP_LEAVING, &rest, 1);
	if (!tenant->keeps_closed)
		return;
	rest = *whole;
	cop_size_add(&rest, &tenant->staying, -1);
	charge(arg, meter, COP_LEAVING, &rest, -1);
}

static void _add_to_meter(void *times, cop_meter_t *meter, cop_column_t column,
			  const cop_size_t *size, int sign)
{
	cop_meter_add(meter, column, size, sign * *(int *) times);
}

/* A change on a node is its old charge taken off, and its new one added. */
static void _charge_nodes(const cop_layout_t *layout, int sign)
{
	const cop_ledger_t *ledger = layout->ledger;

	for (uint32_t i = 0; ledger->closers && i < layout->count; i++)
		cop_closed_list(ledger, layout->slots[i].node, _add_to_meter,
				&sign);
}

extern void cop_closed_enter(cop_ledger_t *ledger, const cop_job_t *job,
			     int sign)
{
	const cop_layout_t *layout = job->layout;
	int closers = layout->closed ? sign : 0;

	_charge_nodes(layout, -1);
	for (uint32_t i = 0; i < layout->count; i++) {
		cop_node_t *node = &ledger->nodes[layout->slots[i].node];

		if (sign > 0)
			cop_vec_add(&node->jobs, job);
		else
			cop_vec_remove(&node->jobs, job);
		node->closers += closers;
	}
	ledger->closers += closers;
	_charge_nodes(layout, 1);
}

extern void cop_closed_set_leaving(const cop_job_t *job, bool leaving)
{
	_charge_nodes(job->layout, -1);
	job->layout->leaving = leaving;
	_charge_nodes(job->layout, 1);
}

extern bool cop_closed_by(const cop_ledger_t *ledger, const cop_meter_t *meter,
			  uint32_t node)
{
	tenant_t tenant;

	if (!ledger->nodes[node].closers)
		return false;
	_find_tenant(ledger, meter, node, &tenant);
	return tenant.closes;
}

extern double cop_closed_prepaid(const cop_meter_t *meter,
				 const cop_layout_t *layout, int resource)
{
	const cop_layout_t *extent = cop_layout_extent(layout);
	const cop_ledger_t *ledger = layout->ledger;
	cop_mask_t bit = COP_BIT(resource);
	double prepaid = 0;

	for (uint32_t i = 0; i < layout->count; i++) {
		const cop_slot_t *slot = &layout->slots[i];
		const cop_node_t *node = &ledger->nodes[slot->node];
		double whole = node->capacity->of[resource], before, after;
		tenant_t tenant;

		if (!(layout->closes & bit) && !node->closers)
			continue;
		_find_tenant(ledger, meter, slot->node, &tenant);
		before = tenant.held.of[resource];
		after = before + slot->size->of[resource];
		if (tenant.closes & bit)
			before = fmax(before, whole);
		if ((tenant.closes | layout->closes) & bit)
			after = fmax(after, whole);
		prepaid += extent->slots[i].size->of[resource] - after + before;
	}
	return prepaid;
}

extern const cop_job_t *cop_closed_idle(const cop_ledger_t *ledger,
					uint32_t node, cop_size_t *idle)
{
	const cop_vec_t *jobs = &ledger->nodes[node].jobs;
	const cop_job_t *payer = NULL;

	COP_EACH (const cop_job_t, job, jobs)
		if (job->layout->closed && (!payer || job->id < payer->id))
			payer = job;
	if (!payer)
		return NULL;
	_whole(payer, node, idle);
	COP_EACH (const cop_job_t, job, jobs)
		cop_size_add(idle, cop_layout_slot(job->layout, node)->size,
			     -1);
	return payer;
}

extern void cop_closed_list(const cop_ledger_t *ledger, uint32_t node,
			    cop_charger_t *charge, void *arg)
{
	cop_vec_t tenants = { 0 };
	const cop_job_t *payer;
	cop_size_t whole, idle;

	if (!ledger->nodes[node].closers)
		return;
	payer = cop_closed_idle(ledger, node, &idle);
	_whole(payer, node, &whole);
	_list_tenants(ledger, node, payer, &tenants);
	COP_EACH (const tenant_t, tenant, &tenants)
		if (tenant->closes)
			_charge_tenant(tenant, &whole, &idle, charge, arg);
	cop_vec_free(&tenants, free);
}
