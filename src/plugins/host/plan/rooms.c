/* rooms.c - keep the planner's timeline equal to Slurm's nodes and jobs */
#include "src/plugins/host/plan/rooms.h"

#include "src/plugins/host/plan/network.h"
#include "src/plugins/host/plan/tenant.h"

#define MAX_GAP 10 /* seconds between two checks, if any is asked for */

/* A job that is in the timeline */
typedef struct {
	uint32_t id;
	uint32_t place; /* in runs */
	time_t end;
	bool suspended;
	uint32_t node_count;
	uint32_t nodes[];
} run_t;

static host_rooms_t rooms;
static cop_vec_t runs;
static cop_map_t runs_by_id;
static host_ids_t noted;
static bool outdated;

static struct {
	double at, cost;
	time_t second;
} last_check;

static bool _holds_nodes(const job_record_t *job_ptr)
{
	const job_resources_t *resources = job_ptr ? job_ptr->job_resrcs : NULL;

	return resources &&
	       (IS_JOB_RUNNING(job_ptr) || IS_JOB_SUSPENDED(job_ptr)) &&
	       resources->node_bitmap && resources->core_bitmap &&
	       resources->cpus;
}

/* A heterogeneous job ends with its leader, and the selector counts on that. */
static time_t _expected_end(const job_record_t *job_ptr, time_t now)
{
	const job_record_t *leader =
		job_ptr->het_job_id ? find_job_record(job_ptr->het_job_id) :
				      NULL;
	time_t end = compat_expected_end(job_ptr, now);

	return leader ? MIN(end, compat_expected_end(leader, now)) : end;
}

static void _remove(uint32_t id)
{
	run_t *run = cop_map_get(&runs_by_id, &id, sizeof(id)), *last;

	if (!run)
		return;
	for (uint32_t i = 0; i < run->node_count; i++)
		cop_timeline_leave(rooms.timeline, run->nodes[i], id);
	last = runs.items[runs.count - 1];
	last->place = run->place;
	runs.items[run->place] = last;
	cop_vec_truncate(&runs, runs.count - 1);
	cop_map_set(&runs_by_id, &id, sizeof(id), NULL);
	free(run);
}

static void _add(const job_record_t *job_ptr, time_t now)
{
	const job_resources_t *resources = job_ptr->job_resrcs;
	run_t *run = cop_calloc(1, sizeof(*run) + resources->nhosts *
							  sizeof(*run->nodes));
	int node = -1;

	run->id = job_ptr->job_id;
	run->place = runs.count;
	run->end = _expected_end(job_ptr, now);
	run->suspended = IS_JOB_SUSPENDED(job_ptr);
	for (uint32_t n = 0; n < resources->nhosts; n++) {
		cop_tenant_t tenant;

		node = bit_ffs_from_bit(resources->node_bitmap, node + 1);
		if (node < 0 || (uint32_t) node >= rooms.timeline->node_count)
			break;
		if (!rooms.timeline->nodes[node].kind)
			continue;
		tenant = host_tenant_read(job_ptr, n, node,
					  rooms.timeline->nodes[node].kind);
		tenant.end = run->end;
		cop_timeline_enter(rooms.timeline, node, &tenant);
		run->nodes[run->node_count++] = node;
	}
	cop_vec_add(&runs, run);
	cop_map_set(&runs_by_id, &run->id, sizeof(run->id), run);
}

static void _read_noted(void)
{
	time_t now = time(NULL);

	for (size_t i = 0; i < noted.count; i++) {
		const job_record_t *job_ptr = find_job_record(noted.ids[i]);

		_remove(noted.ids[i]);
		if (_holds_nodes(job_ptr))
			_add(job_ptr, now);
	}
	noted.count = 0;
}

/* Notes the jobs of nodes that have changed. RET whether any has */
static bool _read_nodes(void)
{
	bool changed = false;

	for (uint32_t i = 0; i < rooms.timeline->node_count; i++) {
		const cop_node_line_t *line = &rooms.timeline->nodes[i];
		const node_record_t *node_ptr = node_record_table_ptr[i];
		cop_node_kind_t kind;

		if (node_ptr)
			host_node_kind_read(node_ptr, &kind);
		if (!cop_timeline_set_kind(rooms.timeline, i,
					   node_ptr ? &kind : NULL))
			continue;
		changed = true;
		for (uint32_t j = 0; j < line->count; j++)
			host_ids_add(&noted, line->tenants[j].job);
	}
	return changed;
}

static void _note_changed_runs(void)
{
	time_t now = time(NULL);

	COP_EACH (const run_t, run, &runs) {
		const job_record_t *job_ptr = find_job_record(run->id);

		if (!_holds_nodes(job_ptr) ||
		    run->end != _expected_end(job_ptr, now) ||
		    run->suspended != IS_JOB_SUSPENDED(job_ptr))
			host_ids_add(&noted, run->id);
	}
}

/* The nodes may have other indexes now. */
static void _start_anew(void)
{
	COP_EACH (const run_t, run, &runs)
		host_ids_add(&noted, run->id);
	cop_map_free(&runs_by_id, NULL);
	cop_vec_free(&runs, free);
	host_networks_forget();
	cop_planner_destroy(rooms.planner);
	cop_timeline_destroy(rooms.timeline);
	rooms.timeline = cop_timeline_create(node_record_count);
	rooms.planner = cop_planner_create(rooms.timeline);
	_read_nodes();
	outdated = false;
}

extern void host_rooms_note(const job_record_t *job_ptr)
{
	host_ids_add(&noted, job_ptr->job_id);
}

extern void host_rooms_outdate(void)
{
	outdated = true;
}

extern host_rooms_t host_rooms_catch_up(void)
{
	if (outdated || !rooms.timeline ||
	    rooms.timeline->node_count != (uint32_t) node_record_count)
		_start_anew();
	if (noted.count)
		_read_noted();
	return rooms;
}

extern bool host_rooms_recheck(double part)
{
	double now = host_clock(), cpu;
	bool changed;

	if (now - last_check.at < MIN(last_check.cost / part, MAX_GAP) ||
	    MAX(last_node_update, last_job_update) < last_check.second)
		return false;
	cpu = host_seconds(CLOCK_THREAD_CPUTIME_ID);
	changed = _read_nodes();
	_note_changed_runs();
	changed |= noted.count > 0;
	last_check.cost = host_seconds(CLOCK_THREAD_CPUTIME_ID) - cpu;
	last_check.at = now;
	last_check.second = time(NULL);
	_read_noted();
	return changed;
}
