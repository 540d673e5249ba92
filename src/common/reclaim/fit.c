/* fit.c - a fast model of whether a job would fit, as other jobs go */
#include "src/common/reclaim/fit.h"

#include <stdlib.h>

#include "src/common/util/memory.h"

/* Offers up to this size are counted by size; memory is not. */
#define MAX_COUNTED 4096

/*
 * The cached result of a slow test of one sum. The result stands until the job
 * has gained more than it was short, or lost more than it had to spare.
 */
typedef struct {
	double fails_until, passes_until;
} memo_t;

/* One dimension, or the count of nodes */
typedef struct {
	double gained, lost; /* running totals */
	memo_t nodes, groups;
} row_t;

/* Kept up to date as candidates go, so that most tests are O(1). */
struct cop_fit_sums {
	uint32_t usable, required_missing;
	uint32_t segments; /* whole ones, of the usable nodes of each group */
	double offered[COP_MAX_RESOURCES];
	double largest[COP_MAX_RESOURCES]; /* the largest offer so far */
	uint32_t *nodes_by_offer[COP_MAX_RESOURCES]; /* or NULL */
	double *by_group; /* a row for each dimension, then one of counts */
	cop_fit_node_t **first_in_group;
	double *scratch;
	row_t rows[COP_MAX_RESOURCES + 1];
	int cpu, mem; /* their dimensions, or -1 */

	double *node_numbers, *frees;
	cop_holding_t *holdings, *next_holding;
};

static void _set_dimensions(cop_fit_model_t *model)
{
	const cop_request_t *request = model->request;
	cop_mask_t all = request->total.has | request->per_node.has |
			 (request->exclusive ? 0 : request->whole);

	model->sums->cpu = model->sums->mem = -1;
	COP_EACH_BIT (r, all & ~(COP_BIT(COP_JOBS) | COP_BIT(COP_NODE))) {
		int d = model->dimensions++;
		double each = request->per_node.of[r];

		model->resource[d] = r;
		model->most[d] =
			fmax(each, request->total.of[r] -
					   (request->min_nodes - 1) * each);
		if (r == COP_CPU)
			model->sums->cpu = d;
		if (r == COP_MEM)
			model->sums->mem = d;
	}
}

static double _total(const cop_fit_model_t *model, int d)
{
	return model->request->total.of[model->resource[d]];
}

/*
 * RET whether enough nodes, each with the job's minimum, may still fall short
 */
static bool _is_spread(const cop_fit_model_t *model, int d)
{
	return model->most[d] > model->request->per_node.of[model->resource[d]];
}

static void _count_in_group(cop_fit_model_t *model, double *nodes, int sign)
{
	uint32_t before = *nodes;

	*nodes += sign;
	if (model->segment)
		model->sums->segments += (uint32_t) *nodes / model->segment -
					 before / model->segment;
}

static void _count(cop_fit_model_t *model, const cop_fit_node_t *fit_node,
		   int sign)
{
	struct cop_fit_sums *sums = model->sums;
	double *group =
		sums->by_group ? &sums->by_group[fit_node->group] : NULL;

	if (!fit_node->usable) {
		sums->required_missing += sign * fit_node->required;
		return;
	}
	sums->usable += sign;
	for (int d = 0; d < model->dimensions; d++) {
		sums->offered[d] += sign * fit_node->offer[d];
		sums->largest[d] =
			COP_MAX(sums->largest[d], fit_node->offer[d]);
		if (sums->nodes_by_offer[d])
			sums->nodes_by_offer[d][(size_t) fit_node->offer[d]] +=
				sign;
		if (group)
			group[d * model->groups] += sign * fit_node->offer[d];
	}
	if (group)
		_count_in_group(
			model, &group[model->dimensions * model->groups], sign);
}

static void _appraise(cop_fit_model_t *model, cop_fit_node_t *fit_node)
{
	fit_node->usable = cop_fit_offer(model, fit_node, fit_node->free,
					 fit_node->occupants, fit_node->offer);
	_count(model, fit_node, 1);
}

/* RET the sum of the largest offers of as many nodes as the job may have */
static double _best_nodes(cop_fit_model_t *model, int d)
{
	const uint32_t *nodes = model->sums->nodes_by_offer[d];
	uint32_t left = model->request->max_nodes;
	double sum = 0;

	for (size_t offer = model->sums->largest[d]; offer && left; offer--) {
		uint32_t count = COP_MIN(left, nodes[offer]);

		sum += (double) count * offer;
		left -= count;
	}
	model->work += (uint64_t) model->sums->largest[d] / 16;
	return sum;
}

static int _compare_falling(const void *a, const void *b)
{
	double x = *(const double *) a, y = *(const double *) b;

	return (x < y) - (x > y);
}

/* As _best_nodes(), within one group */
static double _best_in_group(cop_fit_model_t *model, uint32_t group, int d)
{
	double *offers = model->sums->scratch, sum = 0;
	uint32_t count = 0;

	for (const cop_fit_node_t *fit_node =
		     model->sums->first_in_group[group];
	     fit_node; fit_node = fit_node->next_in_group)
		if (fit_node->usable)
			offers[count++] = fit_node->offer[d];
	qsort(offers, count, sizeof(*offers), _compare_falling);
	for (uint32_t i = 0; i < count && i < model->request->max_nodes; i++)
		sum += offers[i];
	model->work += count / 4;
	return sum;
}

/*
 * RET the best group's offer: exact if it meets the request, else not too low
 */
static double _best_group(cop_fit_model_t *model, int d)
{
	const double *all = &model->sums->by_group[d * model->groups];
	double best = 0;

	for (uint32_t group = 0;
	     group < model->groups && best < _total(model, d); group++)
		best = fmax(best, all[group] < _total(model, d) ?
					  all[group] :
					  _best_in_group(model, group, d));
	model->work += model->groups / 16;
	return best;
}

static double _best_groups(cop_fit_model_t *model, int row)
{
	const double *all = &model->sums->by_group[row * model->groups];
	double *some = model->sums->scratch, sum = 0;
	uint32_t count = 0;

	if (model->max_groups == 1 && row < model->dimensions)
		return _best_group(model, row);
	for (uint32_t group = 0; group < model->groups; group++)
		if (all[group] > 0)
			some[count++] = all[group];
	if (count > model->max_groups)
		qsort(some, count, sizeof(*some), _compare_falling);
	for (uint32_t i = 0; i < count && i < model->max_groups; i++)
		sum += some[i];
	model->work += model->groups / 16 + count;
	return sum;
}

static bool _suffices(cop_fit_model_t *model, int d, bool by_group,
		      double wanted)
{
	row_t *row = &model->sums->rows[d];
	memo_t *memo = by_group ? &row->groups : &row->nodes;
	double spare;

	if (row->gained < memo->fails_until)
		return false;
	if (row->lost < memo->passes_until)
		return true;
	spare = (by_group ? _best_groups(model, d) : _best_nodes(model, d)) -
		wanted;
	memo->fails_until = row->gained - spare;
	memo->passes_until = row->lost + spare;
	return spare >= 0;
}

static void _note_change(row_t *row, double change)
{
	if (change > 0)
		row->gained += change;
	else
		row->lost -= change;
}

extern cop_fit_model_t *cop_fit_create(const cop_request_t *request,
				       const cop_fit_bounds_t *bounds)
{
	cop_fit_model_t *model = cop_calloc(1, sizeof(*model));
	struct cop_fit_sums *sums = cop_calloc(1, sizeof(*sums));

	model->request = request;
	model->sums = sums;
	_set_dimensions(model);
	model->nodes = cop_calloc(bounds->nodes, sizeof(*model->nodes));
	model->candidates =
		cop_calloc(bounds->candidates, sizeof(*model->candidates));
	model->need_count = bounds->needs;
	model->needs = cop_calloc(bounds->needs, sizeof(double));
	sums->node_numbers = cop_calloc(
		(size_t) bounds->nodes * 3 * model->dimensions, sizeof(double));
	sums->frees =
		cop_calloc((size_t) bounds->candidates * bounds->needs * 2,
			   sizeof(double));
	sums->holdings = cop_calloc(bounds->holdings, sizeof(*sums->holdings));
	sums->next_holding = sums->holdings;
	if (request->max_groups &&
	    (request->max_groups < request->groups || request->segment)) {
		model->groups = request->groups;
		model->max_groups =
			COP_MIN(request->max_groups, request->groups);
		model->segment = request->segment;
		sums->by_group =
			cop_calloc((size_t) model->groups,
				   (model->dimensions + 1) * sizeof(double));
		sums->first_in_group =
			cop_calloc(model->groups, sizeof(void *));
		sums->scratch = cop_calloc(
			COP_MAX(model->groups, bounds->nodes), sizeof(double));
	}
	return model;
}

extern void cop_fit_destroy(cop_fit_model_t *model)
{
	if (!model)
		return;
	for (int d = 0; d < model->dimensions; d++)
		free(model->sums->nodes_by_offer[d]);
	free(model->sums->by_group);
	free(model->sums->first_in_group);
	free(model->sums->scratch);
	free(model->sums->node_numbers);
	free(model->sums->frees);
	free(model->sums->holdings);
	free(model->sums);
	free(model->nodes);
	free(model->candidates);
	free(model->needs);
	free(model);
}

extern cop_fit_node_t *cop_fit_add_node(cop_fit_model_t *model, uint32_t index,
					const cop_node_t *node)
{
	const cop_request_t *request = model->request;
	size_t at = model->node_count++, dimensions = model->dimensions;
	cop_fit_node_t *fit_node = &model->nodes[at];

	fit_node->node = index;
	fit_node->group = model->groups ? request->group_of[index] : 0;
	fit_node->required =
		request->required && cop_nodes_has(request->required, index);
	fit_node->occupants = node->job_count;
	fit_node->free = &model->sums->node_numbers[at * 3 * dimensions];
	fit_node->least = fit_node->free + dimensions;
	fit_node->offer = fit_node->least + dimensions;
	for (size_t d = 0; d < dimensions; d++) {
		int r = model->resource[d];

		fit_node->free[d] = cop_node_free(node, r);
		fit_node->least[d] = cop_request_least(request, node, r);
		/* A CPU counts once for each job that may share it. */
		if (r == COP_CPU && request->jobs_per_cpu > 1)
			fit_node->free[d] += (request->jobs_per_cpu - 1) *
					     node->capacity->of[r];
	}
	return fit_node;
}

extern void cop_fit_close_node(const cop_fit_model_t *model,
			       cop_fit_node_t *fit_node, const cop_node_t *node)
{
	for (uint32_t n = COP_MAX(model->request->jobs_per_cpu, 1); n; n--)
		cop_fit_occupy(model, fit_node, node->capacity, 1);
}

extern void cop_fit_occupy(const cop_fit_model_t *model,
			   cop_fit_node_t *fit_node, const cop_tres_t *tres,
			   int sign)
{
	fit_node->occupants += sign;
	for (int d = 0; d < model->dimensions; d++)
		fit_node->free[d] -= sign * tres->of[model->resource[d]];
}

extern cop_candidate_t *cop_fit_add_candidate(cop_fit_model_t *model,
					      cop_job_t *job)
{
	size_t index = model->candidate_count++;
	cop_candidate_t *candidate = &model->candidates[index];

	candidate->job = job;
	candidate->holdings = model->sums->next_holding;
	candidate->frees = &model->sums->frees[index * model->need_count * 2];
	candidate->other_frees = candidate->frees + model->need_count;
	return candidate;
}

extern void cop_fit_add_holding(cop_fit_model_t *model,
				cop_fit_node_t *fit_node,
				const cop_tres_t *tres,
				cop_candidate_t *candidate)
{
	cop_holding_t *holding = model->sums->next_holding++;

	*holding = (cop_holding_t){ candidate, fit_node, tres,
				    fit_node->holdings, NULL };
	fit_node->holdings = holding;
	candidate->holding_count++;
}

extern void cop_fit_open(cop_fit_model_t *model)
{
	for (int d = 0; d < model->dimensions; d++)
		if (_is_spread(model, d) && model->most[d] <= MAX_COUNTED &&
		    model->request->max_nodes < model->node_count)
			model->sums->nodes_by_offer[d] = cop_calloc(
				(size_t) model->most[d] + 1, sizeof(uint32_t));
	for (uint32_t i = 0; i < model->node_count; i++) {
		cop_fit_node_t *fit_node = &model->nodes[i];

		_appraise(model, fit_node);
		if (!model->max_groups)
			continue;
		fit_node->next_in_group =
			model->sums->first_in_group[fit_node->group];
		model->sums->first_in_group[fit_node->group] = fit_node;
	}
}

extern void cop_fit_set_gone(cop_fit_model_t *model, cop_candidate_t *candidate,
			     bool gone)
{
	struct cop_fit_sums *sums = model->sums;
	int sign = gone ? -1 : 1, dimensions = model->dimensions;
	double offered[COP_MAX_RESOURCES], usable = sums->usable;

	for (int d = 0; d < dimensions; d++)
		offered[d] = sums->offered[d];
	candidate->gone = gone;
	for (uint32_t i = 0; i < candidate->holding_count; i++) {
		const cop_holding_t *holding = &candidate->holdings[i];

		_count(model, holding->fit_node, -1);
		cop_fit_occupy(model, holding->fit_node, holding->tres, sign);
		_appraise(model, holding->fit_node);
	}
	for (int d = 0; d < dimensions; d++)
		_note_change(&sums->rows[d], sums->offered[d] - offered[d]);
	_note_change(&sums->rows[dimensions], sums->usable - usable);
	for (uint32_t i = 0; i < model->need_count; i++)
		model->needs[i] += sign * candidate->frees[i];
	model->work += 1 + candidate->holding_count;
}

extern bool cop_fit_offer(const cop_fit_model_t *model,
			  const cop_fit_node_t *fit_node, const double *free,
			  int occupants, double *offer)
{
	const cop_request_t *request = model->request;
	int cpu = model->sums->cpu, mem = model->sums->mem;

	if (request->exclusive && occupants > 0)
		return false;
	for (int d = 0; d < model->dimensions; d++) {
		if (fit_node->least[d] > 0 && free[d] < fit_node->least[d])
			return false;
		offer[d] = COP_MAX(COP_MIN(free[d], model->most[d]), 0);
	}
	if (cpu < 0)
		return true;
	if (mem >= 0 && request->mem_per_cpu > 0)
		offer[cpu] = fmin(offer[cpu], floor(fmax(free[mem], 0) /
						    request->mem_per_cpu));
	if (request->cpus_per_task > 1 && offer[cpu] < model->most[cpu])
		offer[cpu] -= fmod(offer[cpu], request->cpus_per_task);
	return true;
}

extern double cop_fit_worth(const cop_fit_model_t *model, const double *offer)
{
	double worth = INFINITY;

	for (int d = 0; d < model->dimensions; d++)
		if (_is_spread(model, d))
			worth = fmin(worth, offer[d] / _total(model, d));
	return isinf(worth) ? 1.0 / model->request->min_nodes : worth;
}

extern bool cop_fit_nodes_fit(cop_fit_model_t *model)
{
	const struct cop_fit_sums *sums = model->sums;

	if (sums->usable < model->request->min_nodes || sums->required_missing)
		return false;
	if (model->segment &&
	    sums->segments * model->segment < model->request->min_nodes)
		return false;
	for (int d = 0; d < model->dimensions; d++)
		if (_is_spread(model, d) && sums->offered[d] < _total(model, d))
			return false;
	for (int d = 0; d < model->dimensions; d++)
		if ((sums->nodes_by_offer[d] &&
		     !_suffices(model, d, false, _total(model, d))) ||
		    (model->max_groups && _is_spread(model, d) &&
		     !_suffices(model, d, true, _total(model, d))))
			return false;
	return !model->max_groups || _suffices(model, model->dimensions, true,
					       model->request->min_nodes);
}

extern bool cop_fit_needs(const cop_fit_model_t *model,
			  const cop_candidate_t *candidate)
{
	for (uint32_t i = 0; i < model->need_count; i++)
		if (cop_above(model->needs[i], 0) && candidate->frees[i] > 0)
			return true;
	return false;
}

extern bool cop_fit_fits(cop_fit_model_t *model)
{
	for (uint32_t i = 0; i < model->need_count; i++)
		if (cop_above(model->needs[i], 0))
			return false;
	return cop_fit_nodes_fit(model);
}
