/* room.c - whether a job would fit, were some jobs gone */
#include "testsuite/unit/room.h"

#include <stdlib.h>
#include <string.h>

static void _occupy(node_room_t *room, const cop_alloc_t *alloc, int sign)
{
	for (uint32_t i = 0; alloc && i < alloc->count; i++) {
		const cop_node_alloc_t *on = &alloc->node_allocs[i];

		room[on->node].jobs += sign;
		for (int d = 0; d < DIMS; d++)
			room[on->node].free[d] -=
				sign * on->tres->of[resource_of(d)];
	}
}

static bool _has_least(const node_room_t *node, const cop_sim_spec_t *spec)
{
	return node->allowed && node->free[DIM_CPU] >= spec->cpus &&
	       node->free[DIM_MEM] >= spec->mem &&
	       node->free[DIM_GPU] >= spec->gpus &&
	       !(spec->exclusive && node->jobs);
}

/* Takes the emptiest of the nodes that have the feature. RET its free CPUs */
static int _take(int *cpus, const char *feature)
{
	int *best = NULL, taken;

	for (uint32_t i = 0; i < sim->node_count; i++)
		if (cpus[i] > (best ? *best : 0) && has_feature(i, feature))
			best = &cpus[i];
	if (!best)
		return 0;
	taken = *best;
	*best = 0;
	return taken;
}

/* IN cpus - free on each node that the job could use, and 0 on the others */
static bool _fits_on(int *cpus, const cop_sim_job_t *job)
{
	const cop_sim_spec_t *spec = &job->spec;
	const char *missing = one_with(job);
	int left = spec->nodes * spec->cpus + spec->spread, taken;

	for (int n = 0; n < spec->nodes; n++) {
		if (!n && spec->nodelist) {
			uint32_t node = strtoul(spec->nodelist + 1, NULL, 10);

			taken = cpus[node];
			cpus[node] = 0;
			missing = has_feature(node, missing) ? NULL : missing;
		} else {
			taken = _take(cpus, missing);
			missing = NULL;
		}
		if (!taken)
			return false;
		left -= taken;
	}
	return !missing && left <= 0;
}

extern node_room_t *room_open(const cop_sim_job_t *job, const cop_claim_t *own)
{
	node_room_t *room = cop_calloc(sim->node_count, sizeof(*room));

	for (uint32_t i = 0; i < sim->node_count; i++) {
		room[i].allowed = !sim->nodes[i].down &&
				  has_feature(i, job->spec.features);
		for (int d = 0; d < DIMS; d++)
			room[i].free[d] = node_has(i, d);
	}
	COP_EACH (const cop_sim_job_t, other, &sim->live)
		_occupy(room, alloc_of(other), 1);
	COP_EACH (const cop_claim_t, claim, &sim->ledger->claims)
		if (claim != own)
			_occupy(room, claim->alloc, 1);
	return room;
}

extern void room_without(node_room_t *room, const cop_sim_job_t *job, int sign)
{
	_occupy(room, alloc_of(job), -sign);
}

extern bool room_suffices(const node_room_t *room, const cop_sim_job_t *job)
{
	int switches = job->spec.switches;
	uint32_t leaves = switches ? sim->leaf_count : 1;
	int *cpus = cop_calloc(sim->node_count, sizeof(*cpus));
	bool fits = false;

	for (uint32_t pair = 0; !fits && pair < leaves * leaves; pair++) {
		uint32_t a = pair / leaves, b = pair % leaves;

		if (b < a || (switches == 1 && b != a))
			continue;
		for (uint32_t i = 0; i < sim->node_count; i++) {
			uint32_t leaf = switches ? sim->nodes[i].leaf : a;

			cpus[i] = room[i].free[DIM_CPU] *
				  ((leaf == a || leaf == b) &&
				   _has_least(&room[i], &job->spec));
		}
		fits = _fits_on(cpus, job);
	}
	free(cpus);
	return fits;
}
