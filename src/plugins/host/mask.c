/* mask.c - the nodes that a job may use, and those that it should try first */
#include "src/plugins/host/mask.h"

#include "src/common/policy/hosts.h"
#include "src/plugins/host/record/reservation.h"

/* To make a name and look it up costs about as much as to compare so many. */
#define CHARACTERS_PER_LOOK_UP 100

static struct {
	uint64_t nodes_then; /* their digest */
	bool quiet; /* names that are no nodes have been logged before */
	size_t count;
	bitstr_t **fences, **owns; /* by the index of a declared queue */
	bitstr_t *fenced, *owned; /* NULL where no queue has the key */
	cop_queue_t **fencers, **owners; /* by node */

	bitstr_t *held;
	uint32_t held_version;
} masks;

/* RET how many of the term's names are nodes, which it adds */
static size_t _add_by_look_up(const char *term, bitstr_t *nodes)
{
	char *text = xstrndup(term, cop_hosts_term_length(term)), *name;
	hostlist_t *names = hostlist_create(text);
	size_t found = 0;

	while (names && (name = hostlist_shift(names))) {
		const node_record_t *node_ptr = find_node_record2(name);

		if (node_ptr)
			bit_set(nodes, node_ptr->index);
		found += node_ptr != NULL;
		free(name);
	}
	FREE_NULL_HOSTLIST(names);
	xfree(text);
	return found;
}

/* The same, at a cost that does not grow with the number of names */
static size_t _add_by_matching(const char *term, bitstr_t *nodes)
{
	const node_record_t *node_ptr;
	size_t found = 0;

	for (int i = 0; (node_ptr = next_node(&i)); i++) {
		if (!cop_hosts_term_has(term, node_ptr->name) &&
		    !(node_ptr->node_hostname &&
		      cop_hosts_term_has(term, node_ptr->node_hostname)))
			continue;
		bit_set(nodes, i);
		found++;
	}
	return found;
}

static bitstr_t *_resolve(const cop_queue_conf_t *conf, const char *list,
			  bitstr_t **all)
{
	bitstr_t *nodes = bit_alloc(node_record_count);
	size_t size = node_record_count, named = 0, found = 0;

	for (const char *term = list; *term; term += *term == ',') {
		size_t length = cop_hosts_term_length(term);
		size_t count = cop_hosts_term_count(term);

		if (count <= size &&
		    count * CHARACTERS_PER_LOOK_UP <= size * length)
			found += _add_by_look_up(term, nodes);
		else
			found += _add_by_matching(term, nodes);
		named += count;
		term += length;
	}
	if (found < named && !masks.quiet)
		warning("coppice: only %zu of the %zu names in %s of queue %s are nodes; \"coppice check\" shows the others",
			found, named,
			list == conf->nodes ? "Nodes" : "OwnNodes", conf->name);
	if (!*all)
		*all = bit_alloc(node_record_count);
	bit_or(*all, nodes);
	return nodes;
}

static void _read_queue(cop_queue_t *queue)
{
	const cop_queue_conf_t *conf = queue->conf;
	bitstr_t *nodes;

	if (conf->nodes) {
		nodes = masks.fences[conf->index] =
			_resolve(conf, conf->nodes, &masks.fenced);
		for (const cop_queue_conf_t *up = conf->parent; up;
		     up = up->parent)
			if (masks.fences[up->index])
				bit_and_not(masks.fences[up->index], nodes);
		for (int i = 0; next_node_bitmap(nodes, &i); i++)
			masks.fencers[i] = queue;
	}
	if (!conf->own_nodes)
		return;
	nodes = masks.owns[conf->index] =
		_resolve(conf, conf->own_nodes, &masks.owned);
	for (int i = 0; next_node_bitmap(nodes, &i); i++) {
		if (masks.owners[i])
			bit_clear(masks.owns[masks.owners[i]->conf->index], i);
		masks.owners[i] = queue;
	}
}

/* RET a number that changes when a node is created or deleted */
static uint64_t _digest_nodes(void)
{
	const node_record_t *node_ptr;
	uint64_t digest = 0;

	for (int i = 0; (node_ptr = next_node(&i)); i++) {
		digest = (digest ^ (i + 1U)) * 0x9e3779b97f4a7c15;
		for (const char *at = node_ptr->name; *at; at++)
			digest = (digest ^ (uint8_t) *at) * 0x9e3779b97f4a7c15;
	}
	return digest;
}

static bitstr_t *_own(const cop_queue_t *queue)
{
	return queue->owner ? masks.owns[queue->owner->conf->index] : NULL;
}

static void _mark(bitstr_t *nodes, const cop_alloc_t *alloc)
{
	for (uint32_t i = 0; i < alloc->count; i++)
		bit_set(nodes, alloc->node_allocs[i].node);
}

static bitstr_t *_claimed(const cop_job_t *job)
{
	bitstr_t *nodes = bit_alloc(node_record_count);

	for (const cop_claim_t *claim = job->claimant->claims; claim;
	     claim = claim->next)
		_mark(nodes, claim->alloc);
	return nodes;
}

static bitstr_t *_held(void)
{
	if (masks.held && masks.held_version == host.ledger->claims_version)
		return masks.held;
	FREE_NULL_BITMAP(masks.held);
	masks.held = bit_alloc(node_record_count);
	masks.held_version = host.ledger->claims_version;
	COP_EACH (const cop_claim_t, claim, &host.ledger->claims)
		_mark(masks.held, claim->alloc);
	return masks.held;
}

/* Clears the nodes that other queues own. */
static void _clear_foreign(const cop_queue_t *queue, bitstr_t *nodes)
{
	bitstr_t *foreign = bit_copy(masks.owned);

	if (_own(queue))
		bit_and_not(foreign, _own(queue));
	bit_and_not(nodes, foreign);
	FREE_NULL_BITMAP(foreign);
}

static int _is_feature(void *x, void *name)
{
	return !xstrcmp(((node_feature_t *) x)->name, name);
}

static uint64_t _cpus(bitstr_t *nodes)
{
	const node_record_t *node_ptr;
	uint64_t cpus = 0;

	for (int i = 0; (node_ptr = next_node_bitmap(nodes, &i)); i++)
		cpus += node_ptr->cpus_efctv;
	return cpus;
}

static int _compare_groups(const void *a, const void *b)
{
	bitstr_t *x = *(bitstr_t *const *) a, *y = *(bitstr_t *const *) b;
	uint64_t x_cpus = _cpus(x), y_cpus = _cpus(y);

	if (x_cpus != y_cpus)
		return x_cpus < y_cpus ? -1 : 1;
	return bit_ffs(x) - bit_ffs(y);
}

static bool _could_hold(const cop_selection_t *selection, bitstr_t *group)
{
	job_record_t *job_ptr = selection->job_ptr;
	bitstr_t *required = job_ptr->details->req_node_bitmap;
	cop_selection_t test = *selection;
	bool fits = !required || bit_super_set(required, group);

	test.nodes = bit_copy(group);
	test.mode = SELECT_MODE_TEST_ONLY;
	test.candidates = NULL;
	test.victims = NULL;
	if (job_ptr->details->exc_node_bitmap &&
	    !(job_ptr->bit_flags & BACKFILL_SCHED))
		bit_and_not(test.nodes, job_ptr->details->exc_node_bitmap);
	fits = fits && !job_req_node_filter(job_ptr, test.nodes, true) &&
	       host.stock_select(&test) == SLURM_SUCCESS;
	FREE_NULL_BITMAP(test.nodes);
	return fits;
}

/* Takes nodes. */
static void _add_tier(cop_vec_t *tiers, bitstr_t *nodes, uint32_t min_nodes)
{
	bool useless = (uint32_t) bit_set_count(nodes) < min_nodes;

	COP_EACH (bitstr_t, earlier, tiers)
		useless |= bit_equal(earlier, nodes);
	if (useless)
		FREE_NULL_BITMAP(nodes);
	else
		cop_vec_add(tiers, nodes);
}

/* Adds the selection's nodes that are in part, which it takes. */
static void _add_part(const cop_selection_t *selection, bitstr_t *part,
		      const cop_vec_t *groups, cop_vec_t *tiers)
{
	bit_and(part, selection->nodes);
	if (!groups->count) {
		_add_tier(tiers, part, selection->min_nodes);
		return;
	}
	COP_EACH (bitstr_t, group, groups) {
		bitstr_t *nodes = bit_copy(part);

		bit_and(nodes, group);
		_add_tier(tiers, nodes, selection->min_nodes);
	}
	FREE_NULL_BITMAP(part);
}

extern void host_masks_read(bool renamed)
{
	uint64_t nodes_now = _digest_nodes();
	bool again = masks.owners;

	if (again && !renamed && masks.nodes_then == nodes_now)
		return;
	host_masks_free();
	masks.nodes_then = nodes_now;
	masks.quiet = again;
	masks.count = host.ledger->declared.count;
	masks.fences = cop_calloc(masks.count, sizeof(bitstr_t *));
	masks.owns = cop_calloc(masks.count, sizeof(bitstr_t *));
	masks.fencers = cop_calloc(node_record_count, sizeof(cop_queue_t *));
	masks.owners = cop_calloc(node_record_count, sizeof(cop_queue_t *));
	COP_EACH (cop_queue_t, queue, &host.ledger->declared)
		_read_queue(queue);
}

extern void host_masks_free(void)
{
	for (size_t i = 0; i < masks.count; i++) {
		FREE_NULL_BITMAP(masks.fences[i]);
		FREE_NULL_BITMAP(masks.owns[i]);
	}
	FREE_NULL_BITMAP(masks.fenced);
	FREE_NULL_BITMAP(masks.owned);
	FREE_NULL_BITMAP(masks.held);
	free(masks.fences);
	free(masks.owns);
	free(masks.fencers);
	free(masks.owners);
	memset(&masks, 0, sizeof(masks));
}

extern cop_queue_t *host_mask_owner(int node)
{
	return masks.owners[node];
}

extern cop_queue_t *host_mask_fencer(int node)
{
	return masks.fencers[node];
}

extern bool host_is_masked(const cop_job_part_t *job_part)
{
	return masks.fenced || masks.owned || host.ledger->claims.count ||
	       job_part->assoc->queue->conf->node_groups.count;
}

extern void host_mask_fixed(const cop_job_part_t *job_part,
			    const part_record_t *part_ptr, bitstr_t *nodes)
{
	const cop_queue_t *queue = job_part->assoc->queue;

	if (queue->nodes_queue)
		bit_and(nodes, masks.fences[queue->nodes_queue->conf->index]);
	else if (masks.fenced)
		bit_and_not(nodes, masks.fenced);
	if (masks.owned && (part_ptr->preempt_mode == PREEMPT_MODE_OFF ||
			    !cop_queue_may_be_guest(host.ledger, queue)))
		_clear_foreign(queue, nodes);
}

extern void host_mask_holds(const cop_job_t *job, bitstr_t *nodes)
{
	bitstr_t *kept;

	if (!host.ledger->claims.count)
		return;
	if (!cop_job_claims(job)) {
		bit_and_not(nodes, _held());
		return;
	}
	kept = _claimed(job);
	bit_and(kept, nodes);
	bit_and_not(nodes, _held());
	bit_or(nodes, kept);
	FREE_NULL_BITMAP(kept);
}

extern void host_mask_groups(const cop_selection_t *selection,
			     const cop_job_part_t *job_part, cop_vec_t *groups)
{
	const part_record_t *part_ptr = selection->job_ptr->part_ptr;

	COP_EACH (char, name, &job_part->assoc->queue->conf->node_groups) {
		const node_feature_t *feature =
			list_find_first(avail_feature_list, _is_feature, name);
		bitstr_t *group;

		if (!feature)
			continue;
		group = bit_copy(feature->node_bitmap);
		bit_and(group, part_ptr->node_bitmap);
		host_mask_fixed(job_part, part_ptr, group);
		if (_could_hold(selection, group))
			cop_vec_add(groups, group);
		else
			FREE_NULL_BITMAP(group);
	}
	cop_vec_sort(groups, _compare_groups);
}

extern void host_mask_tiers(const cop_selection_t *selection,
			    const cop_job_t *job,
			    const cop_job_part_t *job_part, cop_vec_t *tiers)
{
	const cop_queue_t *queue = job_part->assoc->queue;
	bitstr_t *reserved = host_reserved_nodes(selection->job_ptr->resv_ptr);
	cop_vec_t groups = { 0 };

	if (reserved)
		_add_part(selection, bit_copy(reserved), &groups, tiers);
	host_mask_groups(selection, job_part, &groups);
	if (cop_job_claims(job))
		_add_part(selection, _claimed(job), &groups, tiers);
	if (_own(queue))
		_add_part(selection, bit_copy(_own(queue)), &groups, tiers);
	if (masks.owned) {
		bitstr_t *nodes = bit_copy(selection->nodes);

		_clear_foreign(queue, nodes);
		_add_part(selection, nodes, &groups, tiers);
	}
	_add_part(selection, bit_copy(selection->nodes), &groups, tiers);
	cop_vec_free(&groups, host_free_bitmap);
}

extern void host_free_bitmap(void *bitmap)
{
	bitstr_t *nodes = bitmap;

	FREE_NULL_BITMAP(nodes);
}
