/* plan.c - what a policy would do to the cluster that a status describes */
#include "src/common/report/plan.h"

#include <string.h>
#include <strings.h>

#include "src/common/report/status.h"
#include "src/common/share/borrowing.h"
#include "src/common/share/share.h"
#include "src/common/totals/totals.h"
#include "src/common/util/memory.h"

typedef struct {
	cop_ledger_t *ledger;
	cop_order_t *order; /* for its demand */
	cop_vec_t *warnings;
	cop_pool_t *pool;
	bool has_borrowing; /* the status tells of recent borrowing */
	cop_map_t parents; /* names that have a queue below them in the input */
} planner_t;

static int _add_resource(cop_resources_t *table, const char *name,
			 cop_mask_t *seen, cop_error_t *err)
{
	int known = cop_resources_find(table, name), r;

	if (known == COP_JOBS ||
	    (known < 0 && strncasecmp(name, "gres/", 5) != 0 &&
	     strncasecmp(name, "license/", 8) != 0))
		return cop_error_set(
			err,
			"%s is not a resource: cpu, mem, node, gres/NAME or license/NAME",
			name);
	if ((r = cop_resources_add(table, name)) < 0)
		return cop_error_set(err, "there are more than %d resources",
				     COP_MAX_RESOURCES);
	if (*seen & COP_BIT(r))
		return cop_error_set(err, "a total has %s twice", name);
	*seen |= COP_BIT(r);
	return 0;
}

static int _add_resources(cop_policy_t *policy, json_object *pools,
			  cop_error_t *err)
{
	COP_JSON_EACH (pool, pools) {
		cop_mask_t seen = 0;

		COP_JSON_EACH_KEY (name, cop_json_get(pool, "total"))
			if (_add_resource(&policy->resources, name, &seen,
					  err) < 0)
				return -1;
	}
	return 0;
}

/* With least, each resource that is named has at least that much. */
static cop_tres_t _tres(const cop_ledger_t *ledger, json_object *amounts,
			double least)
{
	cop_tres_t tres = { 0 };

	COP_JSON_EACH_KEY (name, amounts)
		cop_tres_set(
			&tres,
			cop_resources_find(&ledger->policy->resources, name),
			fmax(cop_json_get_number(amounts, name), least));
	return tres;
}

static void _warn_of_resources(const planner_t *planner,
			       const cop_tres_t *given)
{
	const cop_pool_t *pool = planner->pool;

	COP_EACH_BIT (r, pool->declared & ~given->has)
		cop_vec_add(
			planner->warnings,
			cop_format(
				"the file names %s, which the status does not give for pool %s",
				planner->ledger->policy->resources.names[r],
				pool->name));
}

static void _warn_of_charge(const planner_t *planner, json_object *entry)
{
	const cop_pool_conf_t *conf = planner->pool->conf;
	const char *planned =
		cop_charge_words[conf ? conf->charge : COP_CHARGE_ALLOCATED];
	const char *present = cop_json_get_text(entry, "charge");

	if (!*present)
		present = cop_charge_words[COP_CHARGE_ALLOCATED];
	if (strcmp(present, planned) != 0)
		cop_vec_add(
			planner->warnings,
			cop_format(
				"pool %s gets Charge=%s, but use and demand stay as the status charged them; coppice replay shows the change",
				planner->pool->name, planned));
}

/* A resource whose total is 0 now still belongs to the pool. */
static void _set_total(const planner_t *planner, json_object *total)
{
	cop_tres_t tres = _tres(planner->ledger, total, 1);

	cop_pool_set_total(planner->ledger, planner->pool, &tres);
	_warn_of_resources(planner, &tres);
	tres = _tres(planner->ledger, total, 0);
	cop_pool_set_total(planner->ledger, planner->pool, &tres);
}

/*
 * Adds tres to the use of the queue and its ancestors; or to their demand, if
 * demand is given.
 */
static void _charge(const planner_t *planner, const cop_queue_t *queue,
		    const cop_tres_t *tres, cop_whatif_t *demand)
{
	for (; queue; queue = queue->parent)
		cop_usage_add(&cop_queue_share(queue, planner->pool)->usage,
			      demand ? COP_CLAIMED : COP_USED, tres, 1, demand);
}

static void _find_parents(planner_t *planner, json_object *queues)
{
	COP_JSON_EACH (entry, queues) {
		const char *name = cop_json_get_text(entry, "name");
		const char *dot = name;

		for (int depth = 1;
		     depth < COP_MAX_DEPTH && (dot = strchr(dot + 1, '.'));
		     depth++)
			cop_map_set(&planner->parents, name, dot - name, entry);
	}
}

/* The name of an auto-created leaf may have dots, so "leaf" is believed. */
static bool _is_leaf(const planner_t *planner, json_object *entry)
{
	const char *name = cop_json_get_text(entry, "name");

	if (cop_json_get(entry, "leaf"))
		return cop_json_get_bool(entry, "leaf");
	return !cop_map_get(&planner->parents, name, strlen(name)) &&
	       strcmp(name, planner->ledger->root->name) != 0;
}

static void _load_leaf(const planner_t *planner, json_object *entry)
{
	cop_ledger_t *ledger = planner->ledger;
	const char *name = cop_json_get_text(entry, "name");
	const cop_queue_t *leaf = cop_queue_restore(ledger, name);
	cop_tres_t used = _tres(ledger, cop_json_get(entry, "used"), 0);
	cop_tres_t pending = _tres(ledger, cop_json_get(entry, "pending"), 0);

	_charge(planner, leaf ? leaf : ledger->root, &used, NULL);
	_charge(planner, leaf, &pending, &planner->order->demand);
	if (leaf || !(used.has | pending.has))
		return;
	cop_vec_add(
		planner->warnings,
		cop_format(
			"%s holds no jobs under this file: in pool %s its use is left in place, and its demand left out",
			name, planner->pool->name));
}

/* The status has it in resource hours, for parents too. */
static void _load_borrowing(planner_t *planner, json_object *entry)
{
	json_object *amounts = cop_json_get(entry, "recent_borrowing");
	cop_tres_t hours = _tres(planner->ledger, amounts, 0);

	planner->has_borrowing |= amounts != NULL;
	COP_EACH_BIT (r, hours.has)
		cop_borrowing_add(planner->ledger, planner->pool,
				  cop_json_get_text(entry, "name"), r,
				  hours.of[r] * COP_HOUR);
}

static bool _has_any(const planner_t *planner, json_object *entry,
		     const char *key)
{
	return _tres(planner->ledger, cop_json_get(entry, key), 0).has;
}

static int _check_shares(const cop_ledger_t *ledger, size_t pools,
			 cop_error_t *err)
{
	if (ledger->queues.count * pools > COP_PLAN_MAX_SHARES)
		return cop_error_set(err, "queues times pools is more than %d",
				     COP_PLAN_MAX_SHARES);
	return 0;
}

static int _load_pool(planner_t *planner, json_object *pool, cop_error_t *err)
{
	const cop_ledger_t *ledger = planner->ledger;
	json_object *queues = cop_json_get(pool, "queues");
	cop_tres_t unqueued = _tres(ledger, cop_json_get(pool, "unqueued"), 0);

	_set_total(planner, cop_json_get(pool, "total"));
	_warn_of_charge(planner, pool);
	_charge(planner, ledger->root, &unqueued, NULL);
	_find_parents(planner, queues);
	COP_JSON_EACH (entry, queues) {
		if (_is_leaf(planner, entry))
			_load_leaf(planner, entry);
		_load_borrowing(planner, entry);
		if (_check_shares(ledger, ledger->pools.count, err) < 0)
			return -1;
	}
	return 0;
}

/* Leaves that have a guarantee now keep it; the others follow in order. */
static void _activate_leaves(const planner_t *planner, json_object *queues,
			     bool guaranteed)
{
	COP_JSON_EACH (entry, queues) {
		const cop_queue_t *leaf = cop_queue_find(
			planner->ledger, cop_json_get_text(entry, "name"));

		if (leaf && leaf->automatic &&
		    _has_any(planner, entry, "guaranteed") == guaranteed &&
		    (guaranteed || _has_any(planner, entry, "used") ||
		     _has_any(planner, entry, "pending")))
			cop_leaf_welcome(cop_queue_share(leaf, planner->pool));
	}
}

static cop_pool_t *_pool(cop_ledger_t *ledger, json_object *entry)
{
	return cop_pool_get(ledger, cop_json_get_text(entry, "name"));
}

static int _load(planner_t *planner, json_object *pools, cop_error_t *err)
{
	cop_ledger_t *ledger = planner->ledger;

	if (_check_shares(ledger, cop_json_count(pools), err) < 0)
		return -1;
	COP_JSON_EACH (entry, pools)
		_pool(ledger, entry);
	COP_JSON_EACH (entry, pools) {
		planner->pool = _pool(ledger, entry);
		cop_map_free(&planner->parents, NULL);
		if (_load_pool(planner, entry, err) < 0)
			return -1;
	}
	cop_shares_divide(ledger);
	COP_JSON_EACH (entry, pools) {
		planner->pool = _pool(ledger, entry);
		_activate_leaves(planner, cop_json_get(entry, "queues"), true);
		_activate_leaves(planner, cop_json_get(entry, "queues"), false);
	}
	return 0;
}

static bool _has_pool(const cop_ledger_t *ledger, const cop_pool_conf_t *conf)
{
	COP_EACH (const cop_pool_t, pool, &ledger->pools)
		if (pool->conf == conf)
			return true;
	return false;
}

static void _warn_of_gaps(const planner_t *planner, json_object *status)
{
	const cop_ledger_t *ledger = planner->ledger;

	if (cop_json_get_bool(status, "partial"))
		cop_vec_add(
			planner->warnings,
			cop_strdup(
				"PrivateData hid part of the status; those queues count as idle"));
	if (ledger->policy->usage_half_life && !planner->has_borrowing)
		cop_vec_add(
			planner->warnings,
			cop_strdup(
				"the status tells of no recent borrowing, so UsageHalfLife changes no target here"));
	COP_EACH (const cop_pool_conf_t, conf, &ledger->policy->pools)
		if (!_has_pool(ledger, conf))
			cop_vec_add(
				planner->warnings,
				cop_format(
					"the status has no pool %s, so it is not planned",
					conf->name));
}

static json_object *_write(const cop_order_t *order)
{
	json_object *document = cop_json_document();
	cop_status_t *status;

	cop_shares_divide(order->ledger);
	cop_shares_set_targets(order->ledger, &order->demand);
	status = cop_status_take(order, &(cop_viewer_t){ 0 },
				 &(cop_filter_t){ 0 }, false, NULL);
	cop_status_write(status, document);
	cop_status_destroy(status);
	return document;
}

extern json_object *cop_plan(cop_policy_t *policy, json_object *status,
			     cop_vec_t *warnings, cop_error_t *err)
{
	json_object *pools = cop_json_get(status, "pools"), *document = NULL;
	planner_t planner = { .warnings = warnings };

	if (_add_resources(policy, pools, err) < 0)
		return NULL;
	planner.ledger =
		cop_ledger_create(policy, cop_json_get_number(status, "time"));
	planner.order = cop_order_create(planner.ledger);
	if (_load(&planner, pools, err) == 0) {
		_warn_of_gaps(&planner, status);
		document = _write(planner.order);
	}
	cop_map_free(&planner.parents, NULL);
	cop_order_destroy(planner.order);
	cop_ledger_destroy(planner.ledger);
	return document;
}
