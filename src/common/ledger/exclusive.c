/* exclusive.c - nodes that jobs close to other users or MCS labels */
#include "src/common/ledger/exclusive.h"

#include <stdlib.h>

#include "src/common/ledger/whatif.h"
#include "src/common/util/memory.h"

/* What the jobs of one usage record have on one node */
typedef struct {
	cop_usage_t *usage;
	/* That share's idle record, if it has an idle job there; else NULL */
	cop_usage_t *of_idle_jobs;
	bool uses; /* or else all its jobs there are guests, or idle */
	bool is_member; /* a user's part, which counts no such jobs */
	cop_mask_t closes; /* the resources that they close */
	/* These two hold once the jobs that are leaving have gone. */
	bool keeps_closed, keeps_using;
	bool pays_idle;
	cop_tres_t held, staying;
} tenant_t;

typedef struct {
	int sign;
	cop_whatif_t *whatif;
} charging_t;

/* Sets whole to all that the node has of the resources that the job closes. */
static void _whole(const cop_job_t *job, uint32_t node, cop_tres_t *whole)
{
	*whole = *cop_alloc_on_node(job->alloc->closed, node)->tres;
	COP_EACH_BIT (r, whole->has & ~job->alloc->closes)
		cop_tres_set(whole, r, 0);
}

/*
 * Fills usages with the records that node_alloc is charged to.
 * RET how many of those records belong to limits
 */
static size_t _list_usages(const cop_job_t *job,
			   const cop_node_alloc_t *node_alloc,
			   cop_vec_t *usages)
{
	const cop_queue_assoc_t *assoc = job->parts->assoc;
	bool shared = node_alloc->ownership == COP_SHARED;
	size_t limits;

	cop_vec_truncate(usages, 0);
	if (job->state == COP_RUNNING) {
		COP_EACH (cop_limit_usage_t, limit_usage,
			  &assoc->limit_usages[COP_LIMIT_RUNNING])
			cop_vec_add(usages, &limit_usage->usage);
		COP_EACH (cop_limit_usage_t, limit_usage,
			  &assoc->limit_usages[COP_LIMIT_SOFT])
			cop_vec_add(usages, &limit_usage->usage);
	}
	limits = usages->count;
	if (job->reserved || node_alloc->ownership == COP_RESERVED)
		return limits;
	if (node_alloc->ownership == COP_OWN) {
		cop_vec_add(usages, &assoc->queue->owner->own_use);
		return limits;
	}
	if (assoc->member)
		cop_vec_add(usages, &assoc->member->usage);
	for (cop_share_t *up = assoc->share; up; up = up->parent) {
		cop_vec_add(usages, &up->usage);
		if (shared && job->standing == COP_STANDING_GUARANTEED)
			cop_vec_add(usages, &up->assured);
	}
	return limits;
}

/* RET the usage record's entry in tenants, which is added if it is new */
static tenant_t *_get_tenant(cop_vec_t *tenants, const cop_usage_t *usage)
{
	tenant_t *tenant;

	COP_EACH (tenant_t, known, tenants)
		if (known->usage == usage)
			return known;
	tenant = cop_calloc(1, sizeof(*tenant));
	tenant->usage = (cop_usage_t *) usage;
	cop_vec_add(tenants, tenant);
	return tenant;
}

static void _note_idle_job(cop_vec_t *tenants, const cop_job_t *job)
{
	for (cop_share_t *up = job->parts->assoc->share; up; up = up->parent)
		_get_tenant(tenants, &up->usage)->of_idle_jobs = &up->idle;
}

static void _list_tenants(const cop_ledger_t *ledger, uint32_t node,
			  const cop_job_t *payer, const cop_whatif_t *whatif,
			  cop_vec_t *tenants)
{
	cop_vec_t usages = { 0 };

	COP_EACH_NODE_JOB (entry, &ledger->cluster.nodes[node]) {
		const cop_job_t *job = entry->job;
		const cop_alloc_t *alloc = job->alloc;
		const cop_member_t *member = job->parts->assoc->member;
		const cop_node_alloc_t *node_alloc =
			cop_alloc_on_node(alloc, node);
		size_t limits = _list_usages(job, node_alloc, &usages);
		bool stays = !cop_job_is_gone(job, whatif);

		for (size_t i = 0; i < usages.count; i++) {
			tenant_t *tenant =
				_get_tenant(tenants, usages.items[i]);
			const cop_tres_t *tres =
				i < limits ? node_alloc->tres :
					     cop_node_alloc_charge(node_alloc);
			bool uses =
				i < limits || node_alloc->ownership <= COP_OWN;

			tenant->uses |= uses;
			tenant->keeps_using |= uses && stays;
			tenant->is_member =
				member && tenant->usage == &member->usage;
			tenant->closes |= alloc->closes;
			tenant->keeps_closed |= alloc->closed && stays;
			tenant->pays_idle |= job == payer;
			cop_tres_add(&tenant->held, tres, 1);
			cop_tres_add(&tenant->staying, tres, stays);
		}
		if (node_alloc->ownership == COP_SPARE && !job->reserved)
			_note_idle_job(tenants, job);
	}
	cop_vec_free(&usages, NULL);
}

static void _find_tenant(const cop_ledger_t *ledger, const cop_usage_t *usage,
			 uint32_t node, tenant_t *found)
{
	cop_vec_t tenants = { 0 };

	_list_tenants(ledger, node, NULL, NULL, &tenants);
	*found = *_get_tenant(&tenants, usage);
	cop_vec_free(&tenants, free);
}

static void _charge_tenant(const tenant_t *tenant, const cop_tres_t *whole,
			   const cop_tres_t *unheld, cop_charger_t *charge,
			   void *arg)
{
	cop_usage_t *usage = tenant->usage;
	cop_tres_t rest = *whole, idle = *unheld;

	cop_tres_add(&rest, &tenant->held, -1);
	/* Under Charge=NodeShare the jobs have paid for some of what is idle.
	 */
	COP_EACH_BIT (r, idle.has)
		cop_tres_set(&idle, r, fmin(idle.of[r], rest.of[r]));
	charge(arg, usage, COP_IDLE, &idle, 1);
	if (!tenant->uses) {
		charge(arg, usage, COP_GUEST, &rest, 1);
		return;
	}
	charge(arg, usage, COP_CLOSED, &rest, 1);
	if (tenant->pays_idle) {
		charge(arg, usage, COP_CLOSED, &idle, -1);
		charge(arg, usage, COP_USED, &idle, 1);
	}
	charge(arg, usage, COP_LEAVING, &rest, 1);
	if (!tenant->keeps_closed)
		return;
	rest = *whole;
	cop_tres_add(&rest, &tenant->staying, -1);
	/* What idle jobs alone will keep closed counts only for ceilings. */
	if (tenant->keeps_using)
		charge(arg, usage, COP_LEAVING, &rest, -1);
	else if (tenant->of_idle_jobs)
		charge(arg, tenant->of_idle_jobs, COP_CLAIMED, &rest, 1);
}

static void _add_to_usage(void *arg, cop_usage_t *usage, cop_counter_t counter,
			  const cop_tres_t *tres, int sign)
{
	const charging_t *charging = arg;

	cop_usage_add(usage, counter, tres, sign * charging->sign,
		      charging->whatif);
}

extern void cop_closed_charge(const cop_alloc_t *alloc, int sign,
			      cop_whatif_t *whatif)
{
	for (uint32_t i = 0; alloc->ledger->closers && i < alloc->count; i++)
		cop_closed_list(alloc->ledger, alloc->node_allocs[i].node,
				whatif, _add_to_usage,
				&(charging_t){ sign, whatif });
}

extern void cop_job_enter_nodes(cop_ledger_t *ledger, const cop_job_t *job,
				int sign)
{
	const cop_alloc_t *alloc = job->alloc;
	int closers = alloc->closed ? sign : 0;

	cop_closed_charge(alloc, -1, NULL);
	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *on = &alloc->node_allocs[i];
		cop_node_t *node = &ledger->cluster.nodes[on->node];
		cop_node_job_t entry = { (cop_job_t *) job, on->tres,
					 job->end };

		if (sign > 0)
			cop_node_add_job(node, entry);
		else
			cop_node_remove_job(node, job);
		node->closers += closers;
	}
	ledger->closers += closers;
	cop_closed_charge(alloc, 1, NULL);
}

extern bool cop_closed_by(const cop_ledger_t *ledger, const cop_usage_t *usage,
			  uint32_t node)
{
	tenant_t tenant;

	if (!ledger->cluster.nodes[node].closers)
		return false;
	_find_tenant(ledger, usage, node, &tenant);
	return tenant.closes;
}

static double _cost(const cop_node_alloc_t *on, int resource, bool of_shares)
{
	return (of_shares ? cop_node_alloc_charge(on) : on->tres)->of[resource];
}

extern double cop_closed_prepaid(const cop_usage_t *usage,
				 const cop_alloc_t *alloc, int resource,
				 bool of_shares)
{
	const cop_alloc_t *extent = cop_alloc_extent(alloc);
	const cop_ledger_t *ledger = alloc->ledger;
	cop_mask_t bit = COP_BIT(resource);
	double prepaid = 0;

	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *node_alloc = &alloc->node_allocs[i];
		const cop_node_t *node =
			&ledger->cluster.nodes[node_alloc->node];
		double whole = node->capacity->of[resource], before, after;
		tenant_t tenant;

		/* No share pays for the queue's own nodes in the first place.
		 */
		if ((!(alloc->closes & bit) && !node->closers) ||
		    (of_shares && node_alloc->ownership == COP_OWN))
			continue;
		_find_tenant(ledger, usage, node_alloc->node, &tenant);
		before = tenant.held.of[resource];
		after = before + _cost(node_alloc, resource, of_shares);
		if (tenant.closes & bit)
			before = fmax(before, whole);
		if ((tenant.closes | alloc->closes) & bit)
			after = fmax(after, whole);
		prepaid += _cost(&extent->node_allocs[i], resource, of_shares) -
			   after + before;
	}
	return prepaid;
}

extern const cop_job_t *cop_closed_idle(const cop_ledger_t *ledger,
					uint32_t node, cop_tres_t *idle)
{
	const cop_node_t *closed = &ledger->cluster.nodes[node];
	const cop_job_t *payer = NULL;

	COP_EACH_NODE_JOB (entry, closed)
		if (entry->job->alloc->closed &&
		    (!payer || entry->job->id < payer->id))
			payer = entry->job;
	if (!payer)
		return NULL;
	_whole(payer, node, idle);
	COP_EACH_BIT (r, idle->has)
		cop_tres_set(idle, r, idle->of[r] - closed->used[r]);
	return payer;
}

extern void cop_closed_list(const cop_ledger_t *ledger, uint32_t node,
			    const cop_whatif_t *whatif, cop_charger_t *charge,
			    void *arg)
{
	cop_vec_t tenants = { 0 };
	const cop_job_t *payer;
	cop_tres_t whole, idle;

	if (!ledger->cluster.nodes[node].closers)
		return;
	payer = cop_closed_idle(ledger, node, &idle);
	_whole(payer, node, &whole);
	_list_tenants(ledger, node, payer, whatif, &tenants);
	COP_EACH (const tenant_t, tenant, &tenants)
		if (tenant->closes && (tenant->uses || !tenant->is_member))
			_charge_tenant(tenant, &whole, &idle, charge, arg);
	cop_vec_free(&tenants, free);
}
