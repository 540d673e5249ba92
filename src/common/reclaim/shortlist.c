/* shortlist.c - the few nodes that are worth a search, for a small claimant */
#include "src/common/reclaim/shortlist.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/reclaim/suspend.h"
#include "src/common/util/memory.h"

/* Sums of the same costs differ by this part, in another order. */
#define ROUNDING 1e-12

/* For a job that spreads, the best node alone may have too little to free. */
#define FIRST_NODES_TO_SPREAD 3

/*
 * Licences and room under a ceiling may be freed on any node. The survey knows
 * nothing of what was planned for another component. A refusal by the selector
 * opens more candidates. The bounds know nothing of suspension.
 */
static bool _suits(const cop_victim_search_t *search)
{
	return !search->reclaim->searches_all_nodes &&
	       search->request.min_nodes == 1 && !search->request.required &&
	       !search->needs.count && !search->whatif->claims.count &&
	       !search->refused && !search->outgrown &&
	       !cop_suspend_is_in_use(search->ledger);
}

static size_t _count_kinds(const cop_survey_t *survey)
{
	return COP_FIRST_KIND + survey->samples.count;
}

/* RET a new array by kind, for the search's depth */
static cop_stance_t *_take_stances(const cop_victim_search_t *search)
{
	const cop_survey_t *survey = search->reclaim->survey;
	cop_stance_t *stances =
		cop_calloc(_count_kinds(survey), sizeof(*stances));
	size_t kind = COP_FIRST_KIND;

	COP_EACH (cop_job_t, job, &survey->samples)
		stances[kind++] = (cop_stance_t){
			.open = cop_rights_may_take(search, job),
			.over_soft = job->standing != COP_STANDING_IDLE &&
				     cop_rights_over_soft(search, job),
			.unranked = job->next_comp ||
				    job->standing == COP_STANDING_IDLE,
		};
	return stances;
}

/* Lists the nodes that may cost nothing, and the best that is not listed. */
static void _list_best(cop_shortlist_t *list, const double *bounds)
{
	uint32_t best = COP_NO_NODE;
	double least = INFINITY;

	COP_EACH_NODE (node, list->lacks.nodes) {
		if (bounds[node] <= 0) {
			cop_nodes_add(list->nodes, node);
		} else if (bounds[node] < least &&
			   !cop_nodes_has(list->nodes, node)) {
			least = bounds[node];
			best = node;
		}
	}
	if (best != COP_NO_NODE)
		cop_nodes_add(list->nodes, best);
}

/* A depth that opens no more jobs than the one before has its bounds. */
static void _add_level(cop_shortlist_t *list, const cop_victim_search_t *search)
{
	cop_level_t *level = &list->levels[search->depth];
	cop_stance_t *stances = _take_stances(search);
	size_t size = _count_kinds(search->reclaim->survey) * sizeof(*stances);
	uint32_t over_soft;

	if (search->depth && !memcmp(level[-1].stances, stances, size)) {
		*level = level[-1];
		free(stances);
		return;
	}
	level->stances = stances;
	level->bounds =
		cop_calloc(search->ledger->cluster.node_count, sizeof(double));
	over_soft = cop_bounds_find(&list->lacks, stances, level->bounds);
	for (int i = list->lacks.spreads ? FIRST_NODES_TO_SPREAD : 1; i; i--)
		_list_best(list, level->bounds);
	/* One such job changes what all the others cost. */
	if ((level->by_soft = over_soft != COP_NO_NODE))
		cop_nodes_add(list->nodes, over_soft);
}

static int _compare_places(const void *a, const void *b)
{
	const cop_job_t *x = *(cop_job_t *const *) a;
	const cop_job_t *y = *(cop_job_t *const *) b;

	return (x->place > y->place) - (x->place < y->place);
}

static void _add_job(cop_vec_t *jobs, const cop_job_t *job)
{
	COP_EACH_HET_COMP (comp, job)
		if (comp->alloc)
			cop_vec_add(jobs, comp);
}

static bool _is_on(const cop_job_t *job, const cop_nodes_t *nodes)
{
	for (uint32_t i = 0; i < job->alloc->count; i++)
		if (cop_nodes_has(nodes, job->alloc->node_allocs[i].node))
			return true;
	return false;
}

/* A job that is about to end leaves its queue less to lose, wherever it is. */
static void _list_jobs(cop_shortlist_t *list)
{
	const cop_survey_t *survey = list->lacks.survey;
	cop_vec_t *jobs = &list->jobs;
	size_t kept = 0;

	cop_vec_truncate(jobs, 0);
	COP_EACH_NODE (node, list->nodes)
		COP_EACH_TENANT(tenant, survey, node)
	_add_job(jobs, tenant->job);
	COP_EACH (const cop_job_t, job, &survey->ending)
		if (_is_on(job, list->lacks.nodes))
			_add_job(jobs, job);
	cop_vec_sort(jobs, _compare_places);
	for (size_t i = 0; i < jobs->count; i++)
		if (!kept || jobs->items[i] != jobs->items[kept - 1])
			jobs->items[kept++] = jobs->items[i];
	cop_vec_truncate(jobs, kept);
}

static double _cost(const cop_victim_search_t *search, const cop_vec_t *victims,
		    bool by_soft)
{
	const cop_survey_t *survey = search->reclaim->survey;
	double cost = 0;

	COP_EACH (const cop_candidate_t, victim, victims) {
		cost += cop_survey_cost(survey, search->ledger, victim->job);
		if (by_soft && victim->job->standing != COP_STANDING_IDLE &&
		    !cop_rights_over_soft(search, victim->job))
			cost += survey->within_soft_cost;
	}
	return cost;
}

static bool _may_beat(const cop_shortlist_t *list, const cop_level_t *level,
		      uint32_t node, double cost)
{
	return level->bounds[node] < cost * (1 - ROUNDING) &&
	       !cop_nodes_has(list->nodes, node);
}

extern cop_shortlist_t *cop_shortlist_create(cop_victim_search_t *search,
					     cop_depth_t deepest)
{
	cop_reclaim_t *reclaim = search->reclaim;
	cop_shortlist_t *list;

	if (!_suits(search))
		return NULL;
	if (!reclaim->survey)
		reclaim->survey = cop_survey_create(search);
	list = cop_calloc(1, sizeof(*list));
	list->nodes = cop_nodes_create(search->ledger->cluster.node_count);
	cop_lacks_init(&list->lacks, search, reclaim->survey);
	for (cop_depth_t depth = 0; depth <= deepest; depth++) {
		search->depth = depth;
		_add_level(list, search);
	}
	_list_jobs(list);
	return list;
}

extern void cop_shortlist_destroy(cop_shortlist_t *list)
{
	for (int depth = COP_DEPTHS; depth--;) {
		cop_level_t *level = &list->levels[depth];

		if (depth && level->bounds == level[-1].bounds)
			continue;
		free(level->stances);
		free(level->bounds);
	}
	cop_lacks_fini(&list->lacks);
	cop_vec_free(&list->jobs, NULL);
	free(list->nodes);
	free(list);
}

extern void cop_shortlist_judge(const cop_victim_search_t *search,
				const cop_vec_t *victims, bool by_soft)
{
	cop_shortlist_t *list = search->shortlist;
	const cop_level_t *level = &list->levels[search->depth];
	double cost = victims ? _cost(search, victims, by_soft) : INFINITY;

	list->hopeless |= by_soft != level->by_soft;
	COP_EACH_NODE (node, list->lacks.nodes) {
		if (_may_beat(list, level, node, cost)) {
			list->beaten = level;
			list->beaten_cost = cost;
			return;
		}
	}
}

extern bool cop_shortlist_has_failed(const cop_victim_search_t *search)
{
	const cop_shortlist_t *list = search->shortlist;

	return list && (list->beaten || list->hopeless || search->refused ||
			search->outgrown);
}

/* Each depth may ask for one widening. */
extern bool cop_shortlist_widen(const cop_victim_search_t *search)
{
	cop_shortlist_t *list = search->shortlist;
	const cop_level_t *level = list->beaten;

	if (!level || list->hopeless || search->refused || search->outgrown ||
	    list->widenings++ == COP_DEPTHS)
		return false;
	COP_EACH_NODE (node, list->lacks.nodes)
		if (_may_beat(list, level, node, list->beaten_cost))
			cop_nodes_add(list->nodes, node);
	list->beaten = NULL;
	_list_jobs(list);
	return true;
}
