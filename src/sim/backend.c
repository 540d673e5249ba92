/* backend.c - the core's backend, on the model */
#include <stdlib.h>
#include <string.h>

#include "src/common/sched/select.h"
#include "src/sim/internal.h"

/* What a selection is taken to cost: a real clock would make runs differ. */
#define SELECTION_SECONDS 4e-6

static cop_sim_t *_sim(void *arg)
{
	return ((cop_sched_t *) arg)->owner;
}

static void _close(void *arg, cop_selection_t *selection)
{
	cop_sim_query_t *query = selection->call;

	free(selection->nodes);
	free(query->picks);
	free(_sim(arg)->spare_query);
	_sim(arg)->spare_query = query;
}

static bool _open(void *arg, cop_selection_t *selection)
{
	cop_sim_t *sim = _sim(arg);
	const cop_sim_job_t *job = cop_sim_job(sim, selection->job->id);
	const cop_sim_spec_t *spec = &job->spec;
	cop_sim_query_t *query = sim->spare_query ?
					 sim->spare_query :
					 cop_calloc(1, sizeof(*query));
	cop_nodes_t *nodes =
		cop_nodes_copy(selection->job_part->assoc->partition->nodes);
	cop_vec_t features = { 0 };
	bool possible = !spec->held;

	cop_nodes_and(nodes, sim->up);
	cop_sim_split(spec->features, &features);
	COP_EACH (const char, name, &features) {
		const cop_nodes_t *set = cop_map_get_name(&sim->features, name);

		if (set)
			cop_nodes_and(nodes, set);
		else
			possible = false;
	}
	cop_vec_free(&features, free);

	sim->spare_query = NULL;
	query->gone = NULL;
	query->anywhere = false;
	query->sim = sim;
	query->job = job;
	query->horizon = COP_NEVER;
	query->picks = cop_realloc(
		NULL, COP_MIN((uint32_t) spec->max_nodes, sim->node_count),
		sizeof(*query->picks));
	cop_sim_request(sim, job, &query->request);
	selection->call = query;
	selection->nodes = nodes;
	selection->required = job->required;
	selection->min_nodes = spec->nodes;
	selection->max_nodes = spec->max_nodes;
	selection->req_nodes = spec->spread ? spec->nodes : spec->max_nodes;
	selection->has_reservation = selection->has_reserved_room =
		selection->confined = spec->reserved;
	if (possible && cop_nodes_reach(nodes, selection->min_nodes) &&
	    cop_nodes_include(nodes, job->required))
		return true;
	_close(arg, selection);
	return false;
}

static bool _has_licenses(const cop_sim_query_t *query, bool on_empty)
{
	const cop_ledger_t *ledger = query->sim->ledger;
	const cop_tres_t *wanted = query->job->licenses;

	COP_EACH_BIT (r, wanted->has) {
		double used =
			on_empty ? 0 : ledger->license_use.of[r][COP_USED];

		for (size_t i = 0;
		     query->gone && !on_empty && i < ledger->running.count;
		     i++) {
			const cop_job_t *other = ledger->running.items[i];

			if (cop_ptrmap_find(query->gone, other))
				used -= other->alloc->total->of[r];
		}
		if (cop_above(used + wanted->of[r],
			      ledger->license_total.of[r]))
			return false;
	}
	return true;
}

/* A trial may count on completing nodes, since those will be free. */
static bool _pick_now(cop_sim_query_t *query, const cop_nodes_t *offer)
{
	cop_nodes_t *nodes = cop_nodes_copy(offer);
	bool picked;

	if (!query->gone)
		cop_nodes_and_not(nodes, query->sim->completing);
	picked = cop_sim_pick_at(query, nodes, 0);
	free(nodes);
	return picked;
}

static bool _pick_soonest(cop_sim_query_t *query, cop_selection_t *selection)
{
	const cop_nodes_t *nodes = selection->nodes;
	time_t when = COP_MAX(selection->not_before, query->sim->now + 1);

	if (!selection->not_before && _pick_now(query, nodes))
		return true;
	if ((when = cop_sim_pick_soonest(query, nodes, when)) == COP_NEVER)
		return false;
	selection->start = when;
	return true;
}

static bool _select(void *arg, cop_selection_t *selection)
{
	cop_sim_query_t *query = selection->call;
	bool ever = selection->mode == COP_SELECT_EVER, picked;

	_sim(arg)->selections++;
	query->request.min_nodes = selection->min_nodes;
	query->request.max_nodes = selection->max_nodes;
	query->req_nodes = selection->req_nodes;
	selection->start = 0;
	if ((selection->lacks_licenses = !_has_licenses(query, ever)))
		return false;
	if (ever)
		picked = cop_sim_pick_at(query, selection->nodes, COP_NEVER);
	else if (selection->mode == COP_SELECT_NOW)
		picked = _pick_now(query, selection->nodes);
	else
		picked = _pick_soonest(query, selection);
	if (!picked)
		return false;
	cop_nodes_and_not(selection->nodes, selection->nodes);
	selection->cpus = 0;
	for (uint32_t i = 0; i < query->count; i++) {
		cop_nodes_add(selection->nodes, query->picks[i].node);
		selection->cpus += query->picks[i].cpus;
	}
	return true;
}

static cop_alloc_t *_read_alloc(void *arg, const cop_selection_t *selection)
{
	const cop_sim_query_t *query = selection->call;

	return cop_sim_alloc(_sim(arg), query->job,
			     selection->job_part->assoc->queue, query->picks,
			     query->count);
}

/* A selection changes nothing outside its query. */
static void _discard(void *arg, const cop_selection_t *selection)
{
	(void) arg;
	(void) selection;
}

static void _describe(void *arg, cop_selection_t *selection,
		      cop_request_t *request)
{
	const cop_sim_t *sim = _sim(arg);

	*request = ((cop_sim_query_t *) selection->call)->request;
	request->required = NULL;
	if (request->closes || sim->ledger->closers)
		request->guarded = cop_nodes_copy(selection->nodes);
	else
		request->guarded = cop_nodes_create(0);
	if (!request->group_of)
		return;
	request->group_of = cop_calloc(sim->node_count, sizeof(uint32_t));
	memcpy(request->group_of, sim->leaf_of,
	       sim->node_count * sizeof(uint32_t));
}

static cop_nodes_t *_find_nodes(void *arg, const char *list, const char *key,
				const char *queue)
{
	(void) key;
	(void) queue;
	return cop_sim_find_nodes(_sim(arg), list);
}

static cop_nodes_t *_find_feature(void *arg, const char *name)
{
	const cop_nodes_t *nodes = cop_map_get_name(&_sim(arg)->features, name);

	return nodes ? cop_nodes_copy(nodes) : NULL;
}

static bool _is_booting(void *arg, uint32_t node)
{
	(void) arg;
	(void) node;
	return false;
}

static bool _lets_in(void *arg, const cop_job_t *job, const cop_queue_t *queue)
{
	const cop_sim_t *sim = _sim(arg);

	return cop_sim_lets_in(sim, cop_sim_job(sim, job->id), queue);
}

static void _request_pass(void *arg)
{
	_sim(arg)->pass_wanted = true;
}

static double _cpu_seconds(void *arg)
{
	return _sim(arg)->selections * SELECTION_SECONDS;
}

static bool _trial(void *arg, cop_trial_t *trial)
{
	cop_selection_t selection = { .job = trial->job,
				      .job_part = trial->job_part };
	cop_ptrmap_t gone = { 0 }, suspended = { 0 };
	bool placed;

	if (!_open(arg, &selection))
		return false;
	COP_EACH (const cop_job_t, job, trial->gone)
		COP_EACH_HET_COMP (comp, job)
			cop_ptrmap_get(&gone, comp, 0);
	for (size_t i = 0; trial->suspended && i < trial->suspended->count; i++)
		cop_ptrmap_get(&suspended, trial->suspended->items[i], 0);
	((cop_sim_query_t *) selection.call)->gone = &gone;
	((cop_sim_query_t *) selection.call)->suspended = &suspended;
	cop_nodes_and(selection.nodes, trial->nodes);
	if ((placed = cop_select_for_trial(arg, &selection))) {
		cop_nodes_assign(trial->nodes, selection.nodes);
		trial->cpus = selection.cpus;
	}
	cop_ptrmap_free(&gone);
	cop_ptrmap_free(&suspended);
	_close(arg, &selection);
	return placed;
}

/* No reservation keeps nodes from a job. */
static bool _avoid_reservations(void *arg, const cop_job_t *job,
				const cop_job_part_t *job_part, time_t start,
				cop_nodes_t *nodes)
{
	(void) arg;
	(void) job;
	(void) job_part;
	(void) start;
	(void) nodes;
	return true;
}

static bool _is_exempt(void *arg, const cop_job_t *record)
{
	const cop_sim_t *sim = _sim(arg);
	const cop_sim_job_t *job = cop_sim_job(sim, record->id);

	return job->spec.exempt ||
	       (job->state != COP_RUNNING && !job->suspended) ||
	       job->killed_at ||
	       record->parts->assoc->partition->no_preemption ||
	       sim->now - job->since < sim->conf.exempt_time;
}

static bool _is_completing(void *arg, uint32_t node)
{
	return cop_nodes_has(_sim(arg)->completing, node);
}

static void _preempt(void *arg, const cop_preemption_t *preemption)
{
	cop_sim_t *sim = _sim(arg);
	cop_sim_preemption_t *note = cop_calloc(1, sizeof(*note));

	note->victim = cop_sim_job(sim, preemption->victim->id);
	note->claimant = cop_sim_job(sim, preemption->claimant->id);
	note->grounds = preemption->grounds;
	note->time = sim->now;
	note->suspends = preemption->suspends;
	cop_vec_add(&sim->preemptions, note);
}

/* The core asks this between two claims, when the ledger may be changed. */
static bool _is_time_spent(void *arg)
{
	cop_sim_warn_victims(_sim(arg));
	return false;
}

static bool _is_overdue(void *arg)
{
	(void) arg;
	return false;
}

const cop_backend_t cop_sim_backend = {
	.open = _open,
	.close = _close,
	.select = _select,
	.read_alloc = _read_alloc,
	.discard = _discard,
	.describe = _describe,
	.find_nodes = _find_nodes,
	.find_feature = _find_feature,
	.is_booting = _is_booting,
	.lets_in = _lets_in,
	.request_pass = _request_pass,
	.cpu_seconds = _cpu_seconds,
	.preempt = {
		.trial = _trial,
		.avoid_reservations = _avoid_reservations,
		.is_exempt = _is_exempt,
		.is_completing = _is_completing,
		.preempt = _preempt,
		.is_time_spent = _is_time_spent,
		.is_overdue = _is_overdue,
	},
};

extern void cop_sim_warn_victims(cop_sim_t *sim)
{
	if (sim->hooks.claimed && sim->warned < sim->preemptions.count)
		sim->hooks.claimed(sim, sim->warned);
	while (sim->warned < sim->preemptions.count) {
		const cop_sim_preemption_t *preemption =
			sim->preemptions.items[sim->warned++];
		const cop_job_t *victim = preemption->victim->record;

		/* Where Mode forbids preemption, the victim is only named. */
		if (!victim->leaving)
			continue;
		if (preemption->suspends) {
			cop_sim_suspend_victim(sim, preemption->victim);
			continue;
		}
		COP_EACH_HET_COMP (comp, victim) {
			cop_sim_job_t *job = cop_sim_job(sim, comp->id);

			job->killed_at =
				sim->now + COP_MAX(cop_job_grace(victim), 1);
			cop_sim_update(sim, job);
		}
	}
}
