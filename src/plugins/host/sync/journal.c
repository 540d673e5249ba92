/* journal.c - victims and holds, kept across a restart of slurmctld */
#include "src/plugins/host/sync/journal.h"

#include <sys/stat.h>

#include "src/common/reclaim/restore.h"
#include "src/common/reclaim/round.h"
#include "src/common/report/json.h"
#include "src/common/sched/nodes.h"
#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/record/exclusive.h"
#include "src/plugins/host/lock.h"
#include "src/plugins/host/sync/state.h"
#include "src/plugins/host/backend/victim.h"

#define FILE_NAME "coppice_claims"
#define FORMAT 1

static const char *const stages[] = {
	[HOST_VICTIM_CHOSEN] = "chosen",
	[HOST_VICTIM_WARNED] = "warned",
	[HOST_VICTIM_GONE] = "gone",
};

static struct {
	json_object *read; /* from the file, until start-up is over */
	uint32_t victims_version, claims_version; /* as last written */
	size_t claims;
	bool failing;
} journal;

/* One node of a saved claim */
typedef struct {
	uint32_t index;
	json_object *amounts;
} held_node_t;

static void _write_victim(const host_victim_t *victim, json_object *to)
{
	cop_json_number(to, "job", victim->id);
	cop_json_number(to, "submitted", victim->submitted);
	cop_json_number(to, "restarts", victim->restarts);
	cop_json_text(to, "stage", stages[victim->stage]);
	cop_json_number(to, "since", victim->since);
	cop_json_number(to, "grace", victim->grace);
	cop_json_bool(to, "signalled", victim->signalled);
	cop_json_number(to, "claimant", victim->claimant);
	cop_json_text(to, "queue", victim->claimant_queue);
	cop_json_text(to, "grounds", victim->grounds);
	cop_json_number(to, "ran", victim->ran);
}

static void _write_ids(json_object *array, const uint32_t *ids, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		cop_json_number(array, NULL, ids[i]);
}

static void _write_claim(const cop_claim_t *claim, json_object *to)
{
	const job_record_t *job_ptr = find_job_record(claim->job->id);
	json_object *nodes;

	cop_json_number(to, "job", claim->job->id);
	cop_json_number(to, "submitted",
			job_ptr ? job_ptr->details->submit_time : 0);
	cop_json_text(to, "partition", claim->job_part->assoc->partition->name);
	cop_json_number(to, "made", claim->made);
	cop_json_number(to, "free_by", claim->free_by);
	cop_json_number(to, "victims", claim->victims);
	_write_ids(cop_json_array(to, "awaited"), claim->awaited,
		   claim->awaited_count);
	_write_ids(cop_json_array(to, "spared"), claim->spared,
		   claim->spared_count);
	nodes = cop_json_object(to, "nodes");
	for (uint32_t i = 0; i < claim->alloc->count; i++) {
		const cop_node_alloc_t *node_alloc =
			&claim->alloc->node_allocs[i];
		const node_record_t *node_ptr =
			node_record_table_ptr[node_alloc->node];

		if (node_ptr)
			cop_json_amounts(
				nodes, node_ptr->name, &host.policy->resources,
				node_alloc->tres->has, node_alloc->tres->of);
	}
}

/* An earlier release would requeue all that it found among the victims. */
static void _write_victims(json_object *document)
{
	json_object *victims = cop_json_array(document, "victims");
	json_object *suspensions = cop_json_array(document, "suspensions");

	COP_EACH (const host_victim_t, victim, host_victims())
		_write_victim(victim,
			      cop_json_object(victim->suspends ? suspensions :
								 victims,
					      NULL));
}

/* RET a new document, with all that needs the locks to be read */
static json_object *_write_claims(void)
{
	json_object *document = json_object_new_object();
	json_object *claims, *rounds;

	cop_json_number(document, "format", FORMAT);
	claims = cop_json_array(document, "claims");
	rounds = cop_json_object(document, "rounds");
	if (!host.reclaiming)
		return document;
	COP_EACH (const cop_claim_t, claim, &host.ledger->claims)
		_write_claim(claim, cop_json_object(claims, NULL));
	COP_EACH (const cop_pool_t, pool, &host.ledger->pools) {
		time_t ends = cop_round_ends(&host.sched->reclaim, pool);

		if (ends > host.ledger->now)
			cop_json_number(rounds, pool->name, ends);
	}
	return document;
}

static bool _has_news(void)
{
	const cop_ledger_t *ledger = host.reclaiming ? host.ledger : NULL;
	size_t claims = ledger ? ledger->claims.count : 0;
	uint32_t version = claims ? ledger->claims_version : 0;
	bool news = journal.victims_version != host_victims_version() ||
		    journal.claims != claims ||
		    journal.claims_version != version;

	journal.victims_version = host_victims_version();
	journal.claims = claims;
	journal.claims_version = version;
	return news;
}

static json_object *_read(void)
{
	char *path = host_state_path(FILE_NAME);
	struct stat status;
	bool exists = !stat(path, &status);
	json_object *document = exists && S_ISREG(status.st_mode) ?
					json_object_from_file(path) :
					NULL;

	if (exists && cop_json_get_number(document, "format") != FORMAT) {
		error("coppice: %s is damaged, or of a later release, and is passed over",
		      path);
		json_object_put(document);
		document = NULL;
	}
	xfree(path);
	return document;
}

static void _restore_victim(json_object *from, bool suspends)
{
	host_victim_t victim = {
		.suspends = suspends,
		.id = cop_json_get_number(from, "job"),
		.submitted = cop_json_get_number(from, "submitted"),
		.restarts = cop_json_get_number(from, "restarts"),
		.since = cop_json_get_number(from, "since"),
		.grace = cop_json_get_number(from, "grace"),
		.signalled = cop_json_get_bool(from, "signalled"),
		.claimant = cop_json_get_number(from, "claimant"),
		.claimant_queue = (char *) cop_json_get_text(from, "queue"),
		.grounds = (char *) cop_json_get_text(from, "grounds"),
		.ran = cop_json_get_number(from, "ran"),
	};

	for (size_t i = 0; i < COP_COUNT(stages); i++)
		if (!strcmp(stages[i], cop_json_get_text(from, "stage")))
			victim.stage = i;
	host_victim_restore(&victim);
}

static int _compare_nodes(const void *a, const void *b)
{
	uint32_t x = ((const held_node_t *) a)->index;
	uint32_t y = ((const held_node_t *) b)->index;

	return (x > y) - (x < y);
}

static uint32_t _read_node_alloc(void *arg, uint32_t n, cop_tres_t *tres)
{
	const held_node_t *node = (held_node_t *) arg + n;
	const cop_resources_t *resources = &host.policy->resources;

	for (int r = 0; r < resources->count; r++)
		cop_tres_set(tres, r,
			     cop_json_get_number(node->amounts,
						 resources->names[r]));
	return node->index;
}

/* RET the saved room, or NULL if the job may no longer use one of its nodes */
static cop_alloc_t *_read_alloc(json_object *nodes,
				const cop_job_part_t *job_part)
{
	uint32_t count = 0, saved = json_object_object_length(nodes);
	held_node_t *held = cop_calloc(saved, sizeof(*held));
	cop_nodes_t *allowed = cop_nodes_of_queue(host.sched, job_part);
	cop_alloc_t *alloc = NULL;

	COP_JSON_EACH_KEY (name, nodes) {
		const node_record_t *node_ptr =
			find_node_record2((char *) name);

		if (node_ptr && cop_nodes_has(allowed, node_ptr->index))
			held[count++] =
				(held_node_t){ node_ptr->index,
					       cop_json_get(nodes, name) };
	}
	qsort(held, count, sizeof(*held), _compare_nodes);
	if (count && count == saved)
		alloc = cop_alloc_create(host.ledger, job_part->assoc->queue,
					 count, _read_node_alloc, held,
					 job_part->tres);
	free(allowed);
	free(held);
	return alloc;
}

/* RET a new array of job ids. count must be 0. */
static uint32_t *_read_ids(json_object *array, uint32_t *count)
{
	uint32_t *ids = cop_calloc(cop_json_count(array), sizeof(*ids));

	COP_JSON_EACH (id, array)
		ids[(*count)++] = json_object_get_int64(id);
	return ids;
}

/* Adds the claim to claims, if its job still waits as it did. */
static void _read_claim(json_object *from, cop_vec_t *claims)
{
	uint32_t id = cop_json_get_number(from, "job");
	job_record_t *job_ptr = find_job_record(id);
	json_object *nodes = cop_json_get(from, "nodes");
	cop_claim_t claim = { .job = cop_job_find(host.ledger, id) };

	if (!claim.job || claim.job->state != COP_WAITING ||
	    job_ptr->details->submit_time !=
		    (time_t) cop_json_get_number(from, "submitted") ||
	    !json_object_is_type(nodes, json_type_object) ||
	    !(claim.job_part = cop_job_find_part(
		      claim.job, cop_json_get_text(from, "partition"))) ||
	    !(claim.alloc = _read_alloc(nodes, claim.job_part)))
		return;
	if (host_closes_nodes(job_ptr))
		cop_alloc_close(host.ledger, claim.alloc,
				host_exclusive_resources());
	cop_alloc_set_pool(host.ledger, claim.alloc,
			   claim.job_part->assoc->share->pool);
	claim.made = cop_json_get_number(from, "made");
	claim.free_by = cop_json_get_number(from, "free_by");
	claim.victims = cop_json_get_number(from, "victims");
	claim.awaited =
		_read_ids(cop_json_get(from, "awaited"), &claim.awaited_count);
	claim.spared =
		_read_ids(cop_json_get(from, "spared"), &claim.spared_count);
	cop_vec_add(claims, memcpy(cop_calloc(1, sizeof(claim)), &claim,
				   sizeof(claim)));
}

/* A claimant whose hold is not in the journal may claim again at once. */
static bool _resume_claimants(void)
{
	bool any = false;

	COP_EACH (const host_victim_t, victim, host_victims()) {
		cop_job_t *claimant =
			cop_job_find(host.ledger, victim->claimant);

		if (claimant && claimant->state == COP_WAITING) {
			cop_claimant_resume(host.ledger, claimant);
			any = true;
		}
	}
	return any;
}

extern bool host_journal_save(void)
{
	json_object *document;
	bool failing;

	if (!_has_news())
		return true;
	document = _write_claims();
	host_unlock();
	_write_victims(document);
	failing = host_state_save(FILE_NAME, cop_json_write(document)) < 0;
	if (failing && !journal.failing)
		error("coppice: cannot write %s in StateSaveLocation, so a crash would lose the claims in progress: %m",
		      FILE_NAME);
	journal.failing = failing;
	json_object_put(document);
	return host_lock();
}

extern void host_journal_restore_victims(void)
{
	journal.read = host.own_preempt ? _read() : NULL;
	COP_JSON_EACH (victim, cop_json_get(journal.read, "victims"))
		_restore_victim(victim, false);
	COP_JSON_EACH (victim, cop_json_get(journal.read, "suspensions"))
		_restore_victim(victim, true);
	if (host.own_preempt)
		host_victims_adopt();
}

extern void host_journal_restore_claims(void)
{
	json_object *rounds = cop_json_get(journal.read, "rounds");
	cop_vec_t claims = { 0 };

	if (host.reclaiming) {
		COP_JSON_EACH (claim, cop_json_get(journal.read, "claims"))
			_read_claim(claim, &claims);
		cop_claims_restore(host.ledger, &claims);
		COP_EACH (cop_pool_t, pool, &host.ledger->pools)
			cop_round_restore(
				&host.sched->reclaim, pool,
				cop_json_get_number(rounds, pool->name));
		host.sched->warming =
			_resume_claimants() || host.ledger->claims.count;
	}
	/* The first tick rewrites a file that had claims. */
	journal.claims = cop_json_count(cop_json_get(journal.read, "claims"));
	cop_vec_free(&claims, NULL);
	json_object_put(journal.read);
	journal.read = NULL;
}
