/* check.c - recount a ledger from its jobs and claims */
#include "src/common/ledger/check.h"

#include <stdlib.h>

#include "src/common/ledger/claim.h"
#include "src/common/ledger/closed.h"
#include "src/common/ledger/forfeit.h"
#include "src/common/util/alloc.h"

#define KEPT_COLUMNS (COP_LEAVING + 1)
#define ANY_GROUND COP_GROUNDS

/* What the recount finds for one meter, or other thing that is pointed at */
typedef struct {
	size_t users;
	const cop_job_t *last; /* that was counted here, where it counts once */
	cop_map_t nodes;
	double of[][KEPT_COLUMNS];
} entry_t;

typedef struct {
	const cop_ledger_t *ledger;
	cop_map_t entries; /* by the thing's address */
	cop_error_t *err;
	bool failed;
} audit_t;

static void _expect(audit_t *audit, bool holds, const char *what,
		    const char *name)
{
	if (holds || audit->failed)
		return;
	audit->failed = true;
	cop_error_set(audit->err, "%s: wrong %s", name, what);
}

static void _expect_of_job(audit_t *audit, bool holds, const char *what,
			   const cop_job_t *job)
{
	if (holds || audit->failed)
		return;
	audit->failed = true;
	cop_error_set(audit->err, "job %u: wrong %s", job->id, what);
}

static entry_t *_entry(audit_t *audit, const void *thing)
{
	entry_t *entry = cop_map_get(&audit->entries, &thing, sizeof(thing));

	if (!entry) {
		entry = cop_alloc(1, sizeof(*entry) +
					     audit->ledger->resources *
						     sizeof(entry->of[0]));
		cop_map_set(&audit->entries, &thing, sizeof(thing), entry);
	}
	return entry;
}

static void _free_entry(void *value)
{
	cop_map_free(&((entry_t *) value)->nodes, NULL);
	free(value);
}

/* Sums the slots on one ground. Licences go with the shared nodes. */
static void _add_layout(audit_t *audit, const cop_meter_t *meter,
			cop_column_t column, const cop_layout_t *layout,
			cop_ground_t ground)
{
	entry_t *entry = _entry(audit, meter);
	bool any = ground == ANY_GROUND;

	for (uint32_t i = 0; i < layout->count; i++) {
		const cop_slot_t *slot = &layout->slots[i];
		size_t known = entry->nodes.count;

		if (ground != ANY_GROUND && slot->ground != ground)
			continue;
		any = true;
		for (int r = 0; r < meter->resources; r++)
			entry->of[r][column] += slot->size->of[r];
		if (column == COP_USED && meter->counts_nodes) {
			cop_map_set(&entry->nodes, &slot->node,
				    sizeof(slot->node), slot);
			entry->of[COP_NODE][column] +=
				entry->nodes.count - known;
		} else {
			entry->of[COP_NODE][column]++;
		}
	}
	entry->of[COP_JOBS][column] += ground == ANY_GROUND;
	if (any && (ground == ANY_GROUND || ground == COP_SHARED))
		COP_EACH_BIT (r, audit->ledger->licenses)
			entry->of[r][column] += layout->total->of[r];
}

static void _add_to_limits(audit_t *audit, const cop_seat_t *seat,
			   cop_limit_kind_t kind, cop_column_t column,
			   const cop_layout_t *layout)
{
	COP_EACH (const cop_bound_t, bound, &seat->bounds[kind])
		_add_layout(audit, &bound->tally->meter, column, layout,
			    ANY_GROUND);
}

static void _add_to_shares(audit_t *audit, const cop_seat_t *seat,
			   cop_column_t column, const cop_layout_t *layout)
{
	const cop_queue_t *owner = seat->queue->owner;

	if (owner)
		_add_layout(audit, &owner->own_use, column, layout, COP_OWN);
	for (const cop_queue_t *up = seat->queue; up; up = up->parent) {
		const cop_meter_t *meter =
			&cop_queue_share(up, seat->partition->pool)->meter;

		_add_layout(audit, meter, column, layout, COP_SHARED);
		if (column == COP_USED)
			_add_layout(audit, meter, COP_GUEST, layout,
				    COP_FOREIGN);
	}
}

static void _add_queued(audit_t *audit, const cop_job_t *job,
			const cop_bid_t *bid, cop_limit_kind_t kind)
{
	COP_EACH (const cop_bound_t, bound, &bid->home->bounds[kind]) {
		entry_t *entry = _entry(audit, &bound->tally->meter);

		if (entry->last == job)
			continue;
		entry->last = job;
		for (int r = 0; r < audit->ledger->resources; r++)
			entry->of[r][COP_USED] += bid->size->of[r] * job->tasks;
	}
}

static void _add_bid(audit_t *audit, const cop_job_t *job, const cop_bid_t *bid)
{
	entry_t *share = _entry(audit, bid->home->share);

	_entry(audit, bid->seat)->users++;
	_entry(audit, bid->home)->users++;
	if (!bid->barred && share->last != job) {
		share->users++;
		share->last = job;
	}
	if (bid->barred && bid != job->bids)
		return;
	_add_queued(audit, job, bid, COP_LIMIT_SUBMITTED);
	if (!job->started)
		_add_queued(audit, job, bid, COP_LIMIT_PENDING);
}

static void _add_started(audit_t *audit, const cop_job_t *job)
{
	const cop_seat_t *seat = job->bids->seat;
	const cop_layout_t *layout = job->layout;

	for (uint32_t i = 0; i < layout->count; i++)
		_entry(audit, &audit->ledger->nodes[layout->slots[i].node])
			->users++;
	_add_layout(audit, &audit->ledger->license_use, COP_USED, layout,
		    ANY_GROUND);
	if (!job->reserved)
		_add_to_shares(audit, seat, COP_USED, layout);
	if (!job->reserved && job->leaving)
		_add_to_shares(audit, seat, COP_LEAVING, layout);
	if (job->state != COP_RUNNING)
		return;
	_add_to_limits(audit, seat, COP_LIMIT_RUNNING, COP_USED, layout);
	_add_to_limits(audit, seat, COP_LIMIT_SOFT, COP_USED, layout);
	if (job->leaving)
		_add_to_limits(audit, seat, COP_LIMIT_SOFT, COP_LEAVING,
			       layout);
}

static void _add_claims(audit_t *audit, const cop_job_t *job)
{
	uint32_t count = 0;

	for (const cop_claim_t *claim = job->plea->claims; claim;
	     claim = claim->next, count++) {
		const cop_seat_t *seat = claim->bid->seat;
		const cop_layout_t *layout = cop_layout_extent(claim->layout);

		_expect_of_job(audit,
			       claim->job == job && claim->bid >= job->bids &&
				       claim->bid < job->bids + job->bid_count,
			       "claim", job);
		_entry(audit, claim)->users++;
		_entry(audit, &audit->ledger->claims)->users++;
		_add_to_limits(audit, seat, COP_LIMIT_RUNNING, COP_CLAIMED,
			       layout);
		_add_to_limits(audit, seat, COP_LIMIT_SOFT, COP_CLAIMED,
			       layout);
		_add_to_shares(audit, seat, COP_CLAIMED, layout);
		_add_layout(audit, &audit->ledger->license_use, COP_CLAIMED,
			    layout, ANY_GROUND);
	}
	_expect_of_job(audit, count == job->plea->claim_count,
		       "count of claims", job);
}

static bool _ring_closes(const cop_ledger_t *ledger, const cop_job_t *job)
{
	const cop_job_t *part = job->next_part;

	for (size_t n = 0; part && part != job && n < ledger->job_count; n++)
		part = part->next_part;
	return !job->next_part || (part == job && job->next_part != job);
}

static void _add_job(audit_t *audit, const cop_job_t *job)
{
	const cop_ledger_t *ledger = audit->ledger;
	bool waits = job->state == COP_WAITING;
	const cop_vec_t *list = waits ? &ledger->waiting : &ledger->running;

	_expect_of_job(audit, cop_job_find(ledger, job->id) == job, "bucket",
		       job);
	_expect_of_job(audit,
		       job->place < list->count &&
			       list->items[job->place] == job,
		       "place", job);
	_expect_of_job(audit, _ring_closes(ledger, job), "ring", job);
	_expect_of_job(audit, waits == !job->layout, "layout", job);
	for (size_t i = 0; i < job->bid_count; i++)
		_add_bid(audit, job, &job->bids[i]);
	if (job->layout)
		_add_started(audit, job);
	if (job->plea)
		_add_claims(audit, job);
}

static void _check_jobs(audit_t *audit)
{
	const cop_ledger_t *ledger = audit->ledger;
	size_t hashed = 0, listed = ledger->running.count;

	for (size_t i = 0; i < ledger->bucket_count; i++)
		for (const cop_job_t *job = ledger->buckets[i]; job;
		     job = job->next_in_bucket, hashed++)
			_add_job(audit, job);
	COP_EACH (const cop_job_t, job, &ledger->waiting)
		listed += job->id != 0;
	_expect(audit, hashed == ledger->job_count && listed == hashed,
		"count of jobs", "ledger");
	COP_EACH (const cop_claim_t, claim, &ledger->claims)
		_expect(audit, _entry(audit, claim)->users == 1, "claim",
			"ledger");
	_expect(audit,
		_entry(audit, &ledger->claims)->users == ledger->claims.count,
		"count of claims", "ledger");
}

static void _add_closed(void *audit, cop_meter_t *meter, cop_column_t column,
			const cop_size_t *size, int sign)
{
	entry_t *entry = _entry(audit, meter);

	COP_EACH_BIT (r, size->has)
		entry->of[r][column] += sign * size->of[r];
}

static void _check_node(audit_t *audit, uint32_t index)
{
	const cop_node_t *node = &audit->ledger->nodes[index];
	uint32_t closers = 0;

	COP_EACH (const cop_job_t, job, &node->jobs)
		closers += job->layout->closed != NULL;
	_expect(audit,
		node->jobs.count == _entry(audit, node)->users &&
			node->closers == closers,
		"list of jobs", "a node");
	cop_closed_list(audit->ledger, index, _add_closed, audit);
}

static void _check_meter(audit_t *audit, const cop_meter_t *meter,
			 const char *name)
{
	static const char *const columns[] = { "used",	 "guest", "claimed",
					       "closed", "idle",  "leaving" };
	const entry_t *entry = _entry(audit, meter);

	for (int i = 0; i < meter->resources * KEPT_COLUMNS; i++) {
		int r = i / KEPT_COLUMNS, column = i % KEPT_COLUMNS;
		double kept = meter->of[r][column],
		       found = entry->of[r][column];

		if (audit->failed || fabs(kept - found) <= COP_SLACK)
			continue;
		audit->failed = true;
		cop_error_set(audit->err, "%s: %s %s is %g, and the recount %g",
			      name, columns[column],
			      audit->ledger->policy->resources.names[r], kept,
			      found);
	}
	_expect(audit, meter->nodes.count == entry->nodes.count, "set of nodes",
		name);
}

static void _check_seat(void *value, void *arg)
{
	const cop_seat_t *seat = value;
	audit_t *audit = arg;

	_expect(audit, seat->users == _entry(audit, seat)->users,
		"count of users of a seat", seat->queue->name);
	_entry(audit, seat->queue)->users++;
	for (int kind = 0; kind < COP_LIMIT_KINDS; kind++)
		COP_EACH (const cop_bound_t, bound, &seat->bounds[kind])
			_entry(audit, &bound->tally->meter)->users++;
}

static void _check_tally(void *value, void *arg)
{
	const cop_tally_t *tally = value;
	audit_t *audit = arg;

	_expect(audit, tally->users == _entry(audit, &tally->meter)->users,
		"count of seats", "a limit");
	_check_meter(audit, &tally->meter, "a limit");
}

static void _check_share(audit_t *audit, const cop_share_t *share)
{
	const char *name = share->queue->name;
	size_t active = 0;

	COP_EACH (const cop_queue_t, child, &share->queue->children)
		active += cop_queue_share(child, share->pool)->active;
	_expect(audit, active == share->active_leaves, "count of active leaves",
		name);
	_expect(audit, share->jobs == _entry(audit, share)->users,
		"count of jobs", name);
	_check_meter(audit, &share->meter, name);
}

/* RET the number of queues at and below it */
static size_t _check_queue(audit_t *audit, const cop_queue_t *queue)
{
	size_t count = 1;

	_expect(audit, cop_queue_find(audit->ledger, queue->name) == queue,
		"entry in the index", queue->name);
	_expect(audit, queue->seats == _entry(audit, queue)->users,
		"count of seats", queue->name);
	_expect(audit, queue->shares.count == audit->ledger->pools.count,
		"count of shares", queue->name);
	if (queue->owner == queue)
		_check_meter(audit, &queue->own_use, queue->name);
	COP_EACH (const cop_share_t, share, &queue->shares)
		_check_share(audit, share);
	COP_EACH (const cop_queue_t, child, &queue->children)
		count += _check_queue(audit, child);
	return count;
}

extern int cop_ledger_check(const cop_ledger_t *ledger, cop_error_t *err)
{
	audit_t audit = { .ledger = ledger, .err = err };

	_check_jobs(&audit);
	COP_EACH (const cop_forfeit_t, forfeit, &ledger->forfeits)
		_entry(&audit, forfeit->seat)->users++;
	for (uint32_t i = 0; i < ledger->node_count; i++)
		_check_node(&audit, i);
	cop_map_walk(&ledger->seats, _check_seat, &audit);
	cop_map_walk(&ledger->tallies, _check_tally, &audit);
	_expect(&audit,
		_check_queue(&audit, ledger->root) == ledger->queues.count,
		"count of queues", "ledger");
	_check_meter(&audit, &ledger->license_use, "licences");
	cop_map_free(&audit.entries, _free_entry);
	return audit.failed ? -1 : 0;
}
