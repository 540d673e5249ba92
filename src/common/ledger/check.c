/* check.c - recount a ledger from its jobs and claims */
#include "src/common/ledger/check.h"

#include <stdlib.h>

#include "src/common/ledger/claim.h"
#include "src/common/ledger/exclusive.h"
#include "src/common/ledger/forfeit.h"
#include "src/common/ledger/suspension.h"
#include "src/common/util/memory.h"

#define ANY_OWNERSHIP COP_OWNERSHIPS

/* The recount of one usage record, or of another object that jobs point at */
typedef struct {
	size_t users;
	const cop_job_t *last; /* the last job counted, so none counts twice */
	cop_map_t nodes;
	double of[][COP_COUNTERS];
} recount_t;

typedef struct {
	const cop_ledger_t *ledger;
	cop_map_t entries; /* by the object's address */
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

static recount_t *_entry(audit_t *audit, const void *thing)
{
	recount_t *entry = cop_map_get(&audit->entries, &thing, sizeof(thing));

	if (!entry) {
		entry = cop_calloc(1, sizeof(*entry) +
					      audit->ledger->resources *
						      sizeof(entry->of[0]));
		cop_map_set(&audit->entries, &thing, sizeof(thing), entry);
	}
	return entry;
}

static void _free_entry(void *value)
{
	cop_map_free(&((recount_t *) value)->nodes, NULL);
	free(value);
}

/*
 * Sums the allocation's nodes of one ownership. Licences go with the shared
 * nodes.
 */
static void _add_alloc(audit_t *audit, const cop_usage_t *usage,
		       cop_counter_t counter, const cop_alloc_t *alloc,
		       cop_ownership_t ownership)
{
	recount_t *entry = _entry(audit, usage);
	bool any = ownership == ANY_OWNERSHIP;

	for (uint32_t i = 0; i < alloc->count; i++) {
		const cop_node_alloc_t *node_alloc = &alloc->node_allocs[i];
		const cop_tres_t *tres =
			ownership == ANY_OWNERSHIP ?
				node_alloc->tres :
				cop_node_alloc_charge(node_alloc);
		size_t known = entry->nodes.count;

		if (ownership != ANY_OWNERSHIP &&
		    node_alloc->ownership != ownership)
			continue;
		any = true;
		for (int r = 0; r < usage->resources; r++)
			entry->of[r][counter] += tres->of[r];
		if (counter == COP_USED && usage->counts_nodes) {
			cop_map_set(&entry->nodes, &node_alloc->node,
				    sizeof(node_alloc->node), node_alloc);
			entry->of[COP_NODE][counter] +=
				entry->nodes.count - known;
		} else {
			entry->of[COP_NODE][counter]++;
		}
	}
	entry->of[COP_JOBS][counter] += ownership == ANY_OWNERSHIP;
	if (any && (ownership == ANY_OWNERSHIP || ownership == COP_SHARED ||
		    ownership == COP_SPARE))
		COP_EACH_BIT (r, audit->ledger->licenses)
			entry->of[r][counter] += alloc->total->of[r];
}

static void _add_to_limits(audit_t *audit, const cop_queue_assoc_t *assoc,
			   cop_limit_kind_t kind, cop_counter_t counter,
			   const cop_alloc_t *alloc)
{
	COP_EACH (const cop_bound_t, bound, &assoc->bounds[kind])
		_add_alloc(audit, &bound->limit_usage->usage, counter, alloc,
			   ANY_OWNERSHIP);
}

static void _add_to_shares(audit_t *audit, const cop_queue_assoc_t *assoc,
			   cop_counter_t counter, const cop_alloc_t *alloc)
{
	const cop_queue_t *owner = assoc->queue->owner;

	if (owner)
		_add_alloc(audit, &owner->own_use, counter, alloc, COP_OWN);
	if (assoc->member)
		_add_alloc(audit, &assoc->member->usage, counter, alloc,
			   COP_SHARED);
	if (assoc->member && counter == COP_USED)
		_add_alloc(audit, &assoc->member->usage, COP_GUEST, alloc,
			   COP_OWN);
	for (const cop_queue_t *up = assoc->queue; up; up = up->parent) {
		const cop_share_t *share =
			cop_queue_share(up, assoc->partition->pool);
		const cop_usage_t *usage = &share->usage;

		_add_alloc(audit, usage, counter, alloc, COP_SHARED);
		_add_alloc(audit, &share->idle, counter, alloc, COP_SPARE);
		if (counter == COP_CLAIMED)
			_add_alloc(audit, usage, COP_GUEST_CLAIMED, alloc,
				   COP_FOREIGN);
		if (counter != COP_USED)
			continue;
		_add_alloc(audit, usage, COP_GUEST, alloc, COP_FOREIGN);
		_add_alloc(audit, usage, COP_GUEST, alloc, COP_SPARE);
	}
}

static void _add_to_assured(audit_t *audit, const cop_queue_assoc_t *assoc,
			    cop_counter_t counter, const cop_alloc_t *alloc)
{
	for (const cop_share_t *up = assoc->share; up; up = up->parent)
		_add_alloc(audit, &up->assured, counter, alloc, COP_SHARED);
}

static void _add_queued(audit_t *audit, const cop_job_t *job,
			const cop_job_part_t *job_part, cop_limit_kind_t kind)
{
	COP_EACH (const cop_bound_t, bound, &job_part->home->bounds[kind]) {
		recount_t *entry = _entry(audit, &bound->limit_usage->usage);

		if (entry->last == job)
			continue;
		entry->last = job;
		for (int r = 0; r < audit->ledger->resources; r++)
			entry->of[r][COP_USED] +=
				job_part->tres->of[r] * job->tasks;
	}
}

static void _add_job_part(audit_t *audit, const cop_job_t *job,
			  const cop_job_part_t *job_part)
{
	recount_t *share = _entry(audit, job_part->home->share);

	_entry(audit, job_part->assoc)->users++;
	_entry(audit, job_part->home)->users++;
	if (!job_part->barred && share->last != job) {
		share->users++;
		share->last = job;
	}
	if (job_part->barred && job_part != job->parts)
		return;
	_add_queued(audit, job, job_part, COP_LIMIT_SUBMITTED);
	if (!job->started)
		_add_queued(audit, job, job_part, COP_LIMIT_PENDING);
}

static void _add_started(audit_t *audit, const cop_job_t *job)
{
	const cop_queue_assoc_t *assoc = job->parts->assoc;
	const cop_alloc_t *alloc = job->alloc;

	for (uint32_t i = 0; i < alloc->count; i++)
		_entry(audit, &audit->ledger->cluster
				       .nodes[alloc->node_allocs[i].node])
			->users++;
	_add_alloc(audit, &audit->ledger->license_use, COP_USED, alloc,
		   ANY_OWNERSHIP);
	if (!job->reserved)
		_add_to_shares(audit, assoc, COP_USED, alloc);
	if (!job->reserved && job->standing == COP_STANDING_GUARANTEED)
		_add_to_assured(audit, assoc, COP_USED, alloc);
	_entry(audit, &audit->ledger->idle_jobs)->users +=
		job->parts->job_class == COP_CLASS_IDLE;
	if (!job->reserved && job->leaving)
		_add_to_shares(audit, assoc, COP_LEAVING, alloc);
	if (job->suspension)
		_add_to_limits(audit, assoc, COP_LIMIT_RUNNING, COP_USED,
			       job->suspension->alloc);
	if (job->state != COP_RUNNING)
		return;
	_add_to_limits(audit, assoc, COP_LIMIT_RUNNING, COP_USED, alloc);
	_add_to_limits(audit, assoc, COP_LIMIT_SOFT, COP_USED, alloc);
	if (job->leaving)
		_add_to_limits(audit, assoc, COP_LIMIT_SOFT, COP_LEAVING,
			       alloc);
}

static void _add_claims(audit_t *audit, const cop_job_t *job)
{
	uint32_t count = 0;

	for (const cop_claim_t *claim = job->claimant->claims; claim;
	     claim = claim->next, count++) {
		const cop_queue_assoc_t *assoc = claim->job_part->assoc;
		const cop_alloc_t *alloc = cop_alloc_extent(claim->alloc);

		_expect_of_job(
			audit,
			claim->job == job && claim->job_part >= job->parts &&
				claim->job_part < job->parts + job->part_count,
			"claim", job);
		_entry(audit, claim)->users++;
		_entry(audit, &audit->ledger->claims)->users++;
		_add_to_limits(audit, assoc, COP_LIMIT_RUNNING, COP_CLAIMED,
			       alloc);
		_add_to_limits(audit, assoc, COP_LIMIT_SOFT, COP_CLAIMED,
			       alloc);
		_add_to_shares(audit, assoc, COP_CLAIMED, alloc);
		if (claim->job_part->job_class == COP_CLASS_GUARANTEED)
			_add_to_assured(audit, assoc, COP_CLAIMED, alloc);
		_add_alloc(audit, &audit->ledger->license_use, COP_CLAIMED,
			   alloc, ANY_OWNERSHIP);
	}
	_expect_of_job(audit, count == job->claimant->claim_count,
		       "count of claims", job);
}

static bool _ring_closes(const cop_ledger_t *ledger, const cop_job_t *job)
{
	const cop_job_t *comp = job->next_comp;

	for (size_t n = 0; comp && comp != job && n < ledger->job_count; n++)
		comp = comp->next_comp;
	return !job->next_comp || (comp == job && job->next_comp != job);
}

static void _add_job(audit_t *audit, const cop_job_t *job)
{
	const cop_ledger_t *ledger = audit->ledger;
	bool waits = job->state == COP_WAITING;
	const cop_vec_t *list = waits ? &ledger->waiting : &ledger->running;

	if (job->aside)
		list = &ledger->aside;
	_expect_of_job(audit, cop_job_find(ledger, job->id) == job, "bucket",
		       job);
	_expect_of_job(audit,
		       job->place < list->count &&
			       list->items[job->place] == job,
		       "place", job);
	_expect_of_job(audit, _ring_closes(ledger, job), "ring", job);
	_expect_of_job(audit, waits == !job->alloc, "allocation", job);
	for (size_t i = 0; i < job->part_count; i++)
		_add_job_part(audit, job, &job->parts[i]);
	if (job->alloc)
		_add_started(audit, job);
	if (job->claimant)
		_add_claims(audit, job);
}

static void _check_jobs(audit_t *audit)
{
	const cop_ledger_t *ledger = audit->ledger;
	size_t hashed = 0, listed = ledger->running.count + ledger->aside.count;

	for (size_t i = 0; i < ledger->bucket_count; i++)
		for (const cop_job_t *job = ledger->buckets[i]; job;
		     job = job->next_in_bucket, hashed++)
			_add_job(audit, job);
	COP_EACH (const cop_job_t, job, &ledger->waiting)
		listed += job->id != 0;
	_expect(audit, hashed == ledger->job_count && listed == hashed,
		"count of jobs", "ledger");
	_expect(audit,
		_entry(audit, &ledger->idle_jobs)->users == ledger->idle_jobs,
		"count of idle jobs", "ledger");
	COP_EACH (const cop_claim_t, claim, &ledger->claims)
		_expect(audit, _entry(audit, claim)->users == 1, "claim",
			"ledger");
	_expect(audit,
		_entry(audit, &ledger->claims)->users == ledger->claims.count,
		"count of claims", "ledger");
}

static void _check_awaited(audit_t *audit)
{
	const cop_map_t *awaited = &audit->ledger->awaited;
	size_t matched = 0;

	COP_EACH (const cop_claim_t, claim, &audit->ledger->claims)
		for (uint32_t i = 0; i < claim->awaited_count; i++) {
			const size_t *claims = cop_map_get(
				awaited, &claim->awaited[i], sizeof(uint32_t));

			_expect(audit,
				claims &&
					_entry(audit, claims)->users < *claims,
				"count of claims on a job", "ledger");
			matched += claims &&
				   ++_entry(audit, claims)->users == *claims;
		}
	_expect(audit, matched == awaited->count, "count of awaited jobs",
		"ledger");
}

static void _add_closed(void *audit, cop_usage_t *usage, cop_counter_t counter,
			const cop_tres_t *tres, int sign)
{
	recount_t *entry = _entry(audit, usage);

	COP_EACH_BIT (r, tres->has)
		entry->of[r][counter] += sign * tres->of[r];
}

static void _check_node(audit_t *audit, uint32_t index)
{
	const cop_node_t *node = &audit->ledger->cluster.nodes[index];
	cop_tres_t used = { 0 };
	uint32_t closers = 0;

	COP_EACH_NODE_JOB (entry, node) {
		const cop_alloc_t *alloc = entry->job->alloc;

		closers += alloc->closed != NULL;
		cop_tres_add(&used, cop_alloc_on_node(alloc, index)->tres, 1);
		_expect_of_job(audit,
			       entry->end == entry->job->end &&
				       (entry == node->jobs ||
					entry[-1].end <= entry->end),
			       "place among the ends on a node", entry->job);
	}
	_expect(audit,
		node->job_count == _entry(audit, node)->users &&
			node->closers == closers,
		"list of jobs", "a node");
	for (int r = 0; r < audit->ledger->resources; r++)
		_expect(audit, fabs(node->used[r] - used.of[r]) <= COP_SLACK,
			"amount in use", "a node");
	cop_closed_list(audit->ledger, index, NULL, _add_closed, audit);
}

static void _check_usage(audit_t *audit, const cop_usage_t *usage,
			 const char *name)
{
	static const char *const counters[] = {
		"claimed", "leaving", "claimed as guest", "used", "guest",
		"closed",  "idle"
	};
	const recount_t *entry = _entry(audit, usage);

	for (int i = 0; i < usage->resources * COP_COUNTERS; i++) {
		int r = i / COP_COUNTERS, counter = i % COP_COUNTERS;
		double kept = usage->of[r][counter],
		       found = entry->of[r][counter];

		if (audit->failed || fabs(kept - found) <= COP_SLACK)
			continue;
		audit->failed = true;
		cop_error_set(audit->err, "%s: %s %s is %g, and the recount %g",
			      name, counters[counter],
			      audit->ledger->policy->resources.names[r], kept,
			      found);
	}
	_expect(audit, usage->nodes.count == entry->nodes.count, "set of nodes",
		name);
}

static void _check_assoc(void *value, void *arg)
{
	const cop_queue_assoc_t *assoc = value;
	audit_t *audit = arg;

	_expect(audit, assoc->users == _entry(audit, assoc)->users,
		"count of users of an association", assoc->queue->name);
	_entry(audit, assoc->queue)->users++;
	if (assoc->member)
		_check_usage(audit, &assoc->member->usage, "a user's part");
	for (int kind = 0; kind < COP_LIMIT_KINDS; kind++)
		COP_EACH (const cop_bound_t, bound, &assoc->bounds[kind])
			_entry(audit, &bound->limit_usage->usage)->users++;
}

static void _check_limit_usage(void *value, void *arg)
{
	const cop_limit_usage_t *limit_usage = value;
	audit_t *audit = arg;

	_expect(audit,
		limit_usage->users == _entry(audit, &limit_usage->usage)->users,
		"count of associations", "a limit");
	_check_usage(audit, &limit_usage->usage, "a limit");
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
	_check_usage(audit, &share->usage, name);
	_check_usage(audit, &share->assured, name);
	_check_usage(audit, &share->idle, name);
}

/* RET the number of queues in the subtree, this queue included */
static size_t _check_queue(audit_t *audit, const cop_queue_t *queue)
{
	size_t count = 1;

	_expect(audit, cop_queue_find(audit->ledger, queue->name) == queue,
		"entry in the index", queue->name);
	_expect(audit, queue->assocs == _entry(audit, queue)->users,
		"count of associations", queue->name);
	_expect(audit, queue->shares.count == audit->ledger->pools.count,
		"count of shares", queue->name);
	if (queue->owner == queue)
		_check_usage(audit, &queue->own_use, queue->name);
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
		_entry(&audit, forfeit->assoc)->users++;
	for (uint32_t i = 0; i < ledger->cluster.node_count; i++)
		_check_node(&audit, i);
	_check_awaited(&audit);
	cop_map_walk(&ledger->assocs, _check_assoc, &audit);
	cop_map_walk(&ledger->limit_usages, _check_limit_usage, &audit);
	_expect(&audit,
		_check_queue(&audit, ledger->root) == ledger->queues.count,
		"count of queues", "ledger");
	_check_usage(&audit, &ledger->license_use, "licences");
	cop_map_free(&audit.entries, _free_entry);
	return audit.failed ? -1 : 0;
}
