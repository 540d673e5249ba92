/* survey.c - the running jobs of each node, cheapest first */
#include "src/common/reclaim/survey.h"

#include <stdlib.h>

#include "src/common/util/memory.h"
#include "src/common/util/sort.h"

/* All that cop_rights_may_take() reads of a job */
typedef struct {
	const cop_queue_assoc_t *assoc;
	const cop_job_t *het_comp; /* each is a kind of its own */
	cop_mask_t shared, total;
	uint64_t standing;
} kind_key_t;

/* A running job or component, before it is listed on its nodes */
typedef struct {
	const cop_job_t *job;
	double loss;
	uint32_t kind, comps;
	bool can_requeue;
} entry_t;

static uint32_t _find_kind(cop_survey_t *survey, cop_map_t *kinds,
			   const cop_job_t *job)
{
	const cop_alloc_t *alloc = cop_alloc_extent(job->alloc);
	const cop_tres_t *shared = alloc->on[COP_SHARED];
	kind_key_t key = { job->parts->assoc, job->next_comp ? job : NULL,
			   shared ? shared->has : 0, alloc->total->has,
			   job->standing };
	uint32_t *kind = cop_map_get(kinds, &key, sizeof(key));

	if (!kind) {
		kind = cop_calloc(1, sizeof(*kind));
		*kind = COP_FIRST_KIND + survey->samples.count;
		cop_map_set(kinds, &key, sizeof(key), kind);
		cop_vec_add(&survey->samples, job);
	}
	return *kind;
}

static entry_t _read_job(cop_survey_t *survey,
			 const cop_victim_search_t *search, cop_map_t *kinds,
			 cop_job_t *job)
{
	entry_t entry = { .job = job, .can_requeue = true };
	int64_t late = cop_search_lateness(search, job);

	COP_EACH_HET_COMP (comp, job)
		entry.comps++;
	if (late <= 0 && !job->leaving)
		cop_vec_add(&survey->ending, job);
	if (late <= search->ledger->policy->reclaim_after) {
		entry.kind = COP_KIND_ENDING;
	} else if (cop_rights_is_shielded(search, job)) {
		entry.kind = COP_KIND_SHIELDED;
	} else {
		entry.kind = _find_kind(survey, kinds, job);
		entry.loss = cop_rights_loss(search->ledger, job);
		entry.can_requeue = cop_rights_can_requeue(job);
	}
	return entry;
}

/* Each rank of cost outweighs all lower ranks together. */
static void _weigh_ranks(cop_survey_t *survey, const entry_t *entries,
			 size_t count)
{
	double losses = 0, cancelled = 0;

	for (size_t i = 0; i < count; i++) {
		losses += entries[i].loss;
		cancelled += !entries[i].can_requeue;
	}
	survey->cancel_cost = 2 * losses;
	survey->within_soft_cost =
		2 * (losses + cancelled * survey->cancel_cost);
}

static double _cost(const cop_survey_t *survey, const entry_t *entry)
{
	return (entry->loss + (entry->can_requeue ? 0 : survey->cancel_cost)) /
	       entry->comps;
}

/* Sets first to where each node's tenants end. */
static void _count_tenants(cop_survey_t *survey, const cop_ledger_t *ledger)
{
	uint32_t nodes = ledger->cluster.node_count, all = 0;

	survey->first = cop_calloc(nodes + 1, sizeof(uint32_t));
	COP_EACH (const cop_job_t, job, &ledger->running)
		for (uint32_t i = 0; i < job->alloc->count; i++)
			survey->first[job->alloc->node_allocs[i].node]++;
	for (uint32_t node = 0; node <= nodes; node++) {
		uint32_t count = survey->first[node];

		survey->most_tenants = COP_MAX(survey->most_tenants, count);
		all += count;
		survey->first[node] = all;
	}
	survey->tenants = cop_calloc(all, sizeof(*survey->tenants));
}

/* Fills each node from its end, costliest first, which moves first back. */
static void _list_tenants(cop_survey_t *survey, const entry_t *entries,
			  size_t count)
{
	cop_sort_list_t order;

	cop_sort_init(&order, count);
	for (size_t i = 0; i < count; i++)
		cop_sort_add(&order,
			     cop_sort_key_of_double(_cost(survey, &entries[i])),
			     i);
	cop_sort(&order);
	while (count--) {
		const entry_t *entry = &entries[order.at[count].id];
		const cop_alloc_t *alloc = entry->job->alloc;

		for (uint32_t i = 0; i < alloc->count; i++) {
			const cop_node_alloc_t *on = &alloc->node_allocs[i];

			survey->tenants[--survey->first[on->node]] =
				(cop_tenant_t){ entry->job, on->tres,
						alloc->total,
						_cost(survey, entry),
						entry->kind };
		}
	}
	cop_sort_fini(&order);
}

extern cop_survey_t *cop_survey_create(const cop_victim_search_t *search)
{
	const cop_ledger_t *ledger = search->ledger;
	cop_survey_t *survey = cop_calloc(1, sizeof(*survey));
	entry_t *entries = cop_calloc(ledger->running.count, sizeof(*entries));
	cop_map_t kinds = { 0 };
	size_t count = 0;

	COP_EACH (cop_job_t, job, &ledger->running)
		entries[count++] = _read_job(survey, search, &kinds, job);
	_weigh_ranks(survey, entries, count);
	_count_tenants(survey, ledger);
	_list_tenants(survey, entries, count);
	cop_map_free(&kinds, free);
	free(entries);
	return survey;
}

extern void cop_survey_destroy(cop_survey_t *survey)
{
	if (!survey)
		return;
	cop_vec_free(&survey->samples, NULL);
	cop_vec_free(&survey->ending, NULL);
	free(survey->tenants);
	free(survey->first);
	free(survey);
}

extern void cop_survey_note_victim(cop_survey_t *survey, const cop_job_t *job)
{
	if (!survey)
		return;
	COP_EACH_HET_COMP (comp, job)
		for (uint32_t i = 0; i < comp->alloc->count; i++)
			COP_EACH_TENANT(tenant, survey,
					comp->alloc->node_allocs[i].node)
	if (tenant->job == comp)
		tenant->kind = COP_KIND_ENDING;
}

extern double cop_survey_cost(const cop_survey_t *survey,
			      const cop_ledger_t *ledger, cop_job_t *job)
{
	return cop_rights_loss(ledger, job) +
	       (cop_rights_can_requeue(job) ? 0 : survey->cancel_cost);
}
