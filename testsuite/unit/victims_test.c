/* victims_test.c - least work lost, against searches of the test's own */
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/unit/full_cluster.h"
#include "testsuite/unit/room.h"
#include "testsuite/unit/sim_suite.h"

#define MAX_SMALL 11 /* jobs */
#define LICENSES 3
#define DRAW(bound) ((int) draw(&dice, bound))
#define ONE_IN(count) (!DRAW(count))

/* Promise 5, below the rank of soft limits */
typedef struct {
	int cancelled;
	double loss;
} price_t;

static uint64_t dice;
static const cop_sim_job_t *claimant;

static cop_sim_job_t *_job(size_t index)
{
	return sim->jobs.items[index];
}

static void _open_small(void)
{
	char *conf = cop_format(
		"QueueName=owner Capacity=70%%\nQueueName=a Capacity=%d%%\nQueueName=b Capacity=%d%%\n",
		10 * DRAW(2), 10 * DRAW(3));

	open_cluster(conf, 4 + DRAW(3), 4);
	free(conf);
	for (uint32_t i = 0; i < sim->node_count; i++) {
		sim->nodes[i].cpus = ONE_IN(4) ? 6 : 4;
		sim->nodes[i].gpus = 1 + DRAW(2);
		sim->nodes[i].features = ONE_IN(3) ? "fast" : NULL;
		sim->nodes[i].leaf = i / 2;
	}
	sim->licenses = license_list(LICENSES);
	cop_sim_read_nodes(sim);
}

static void _fill_small(void)
{
	for (int tries = 0; tries < 40 && sim->jobs.count < MAX_SMALL;
	     tries++) {
		cop_sim_spec_t spec = { .queue = ONE_IN(2) ? "a" : "b" };
		uint32_t first;
		bool fits;

		spec.nodes = ONE_IN(4) ? 2 + DRAW(2) : 1;
		spec.cpus = 1 + DRAW(3);
		spec.mem = 500 * DRAW(5);
		spec.gpus = ONE_IN(3);
		spec.licenses = license_list(ONE_IN(4));
		spec.no_requeue = ONE_IN(6);
		first = DRAW(sim->node_count - spec.nodes + 1);
		fits = !spec.licenses || free_licenses();
		for (uint32_t i = first; i < first + spec.nodes; i++)
			fits &= spec.cpus <= node_free(i, DIM_CPU) &&
				spec.mem <= node_free(i, DIM_MEM) &&
				spec.gpus <= node_free(i, DIM_GPU);
		if (fits) {
			cop_sim_job_t *job = put(&spec, first);
			time_t age = 1 + DRAW(5000);

			job->earlier_run = ONE_IN(5) ? DRAW(5000) : 0;
			backdate(job, age);
		}
	}
}

static cop_sim_spec_t _draw_claimant(void)
{
	cop_sim_spec_t spec = { .queue = "owner" };

	spec.nodes = 1 + DRAW(3);
	spec.cpus = 1 + DRAW(3);
	spec.mem = 500 * DRAW(6);
	spec.gpus = ONE_IN(3);
	spec.licenses = license_list(ONE_IN(5) ? 1 + DRAW(2) : 0);
	spec.exclusive = spec.nodes == 1 && ONE_IN(3);
	spec.spread = spec.nodes > 1 && ONE_IN(2) ? DRAW(5) : 0;
	spec.switches = spec.nodes > 1 && ONE_IN(3) ? (spec.nodes + 1) / 2 : 0;
	spec.nodelist =
		ONE_IN(6) ? sim->nodes[DRAW(sim->node_count)].name : NULL;
	spec.comment = ONE_IN(4) ? ONE_WITH("fast") : NULL;
	return spec;
}

static bool _starts_without(unsigned set)
{
	node_room_t *room = room_open(claimant, NULL);
	int licenses = free_licenses();
	bool starts;

	COP_EACH_BIT (i, set) {
		room_without(room, _job(i), 1);
		licenses += licenses_of(_job(i));
	}
	starts = room_suffices(room, claimant) &&
		 licenses >= licenses_of(claimant);
	free(room);
	return starts;
}

static double _held(const cop_sim_job_t *job, int d)
{
	return job->spec.nodes * held_on(job, 0, d);
}

static bool _lacks(const cop_sim_job_t *victim, int d)
{
	const cop_sim_spec_t *spec = &claimant->spec;
	const int most[] = { spec->cpus + spec->spread, spec->mem, spec->gpus };

	for (int i = 0; i < victim->spec.nodes; i++)
		if (node_free(node_of(victim, i), d) < most[d])
			return true;
	return spec->exclusive && d != DIM_MEM;
}

/* Promise 1, with the jobs in before gone */
static bool _may_go(size_t index, unsigned before, bool to_target, bool loosely)
{
	const cop_sim_job_t *victim = _job(index);
	const cop_sim_spec_t *spec = &claimant->spec;
	const int asked[] = { spec->cpus, spec->mem, spec->gpus };
	const cop_share_t *share = share_of(victim->queue, "main");
	bool license = victim->spec.licenses &&
		       licenses_of(claimant) > free_licenses();

	for (int d = 0; d < DIMS; d++) {
		const cop_tres_share_t *tres_share = &share->of[resource_of(d)];
		double used = 0;

		if (!_held(victim, d) ||
		    !(license || _lacks(victim, d) || (loosely && asked[d])))
			continue;
		for (size_t i = 0; i + 1 < claimant->id; i++)
			if (!(before & (1U << i)) &&
			    !strcmp(_job(i)->queue, victim->queue))
				used += _held(_job(i), d);
		if (cop_above(used, fmax(tres_share->guaranteed,
					 to_target ? tres_share->target : 0)))
			return true;
	}
	return false;
}

static price_t _price(unsigned set)
{
	price_t price = { 0 };

	COP_EACH_BIT (i, set) {
		price.cancelled += _job(i)->spec.no_requeue;
		price.loss += work_lost(_job(i));
	}
	return price;
}

static bool _is_less(price_t a, price_t b)
{
	return a.cancelled != b.cancelled ? a.cancelled < b.cancelled :
					    a.loss < b.loss - 0.02;
}

/* RET the best of all sets that are allowed at that depth, or 0 */
static unsigned _best_set(bool to_target, bool loosely, unsigned spared)
{
	bool allowed[1U << MAX_SMALL] = { true };
	unsigned best = 0;

	for (unsigned set = 1; set < 1U << (claimant->id - 1); set++) {
		if ((set & spared) ||
		    (best && !_is_less(_price(set), _price(best))))
			continue;
		COP_EACH_BIT (last, set) {
			unsigned before = set & ~(1U << last);

			allowed[set] =
				allowed[set] ||
				(allowed[before] &&
				 _may_go(last, before, to_target, loosely));
		}
		if (allowed[set] && _starts_without(set))
			best = set;
	}
	return best;
}

/* Promise 1: which of the best sets above targets and above guarantees goes */
static unsigned _prefer(unsigned above_targets, unsigned any)
{
	double loss = _price(above_targets).loss, an_hour = 0;

	COP_EACH_BIT (i, above_targets)
		an_hour += work_lost(_job(i)) * 3600 /
			   (double) (sim->now - _job(i)->since +
				     _job(i)->earlier_run);
	if (!above_targets || _price(any).loss < fmin(loss / 2, loss - an_hour))
		return any;
	return above_targets;
}

static bool _fits_guarantee(void)
{
	const cop_sim_spec_t *spec = &claimant->spec;
	double cpus =
		spec->exclusive ? 6 : spec->nodes * spec->cpus + spec->spread;

	return cpus <= tres_share_of("owner", "cpu")->guaranteed &&
	       spec->nodes * spec->mem <=
		       tres_share_of("owner", "mem")->guaranteed &&
	       spec->nodes * (spec->exclusive ? 2 : spec->gpus) <=
		       tres_share_of("owner", "gres/gpu")->guaranteed;
}

static unsigned _reclaim_small(void)
{
	unsigned set = 0;

	cop_sim_reclaim(sim);
	COP_EACH (const cop_sim_preemption_t, preemption, &sim->preemptions)
		set |= 1U << (preemption->victim->id - 1);
	return set;
}

static bool _spares_long_run(void)
{
	const cop_claimant_t *state = claimant->record->claimant;

	return state && state->obstacle == COP_OBSTACLE_LONG_RUN;
}

static unsigned _guaranteed_jobs(void)
{
	unsigned set = 0;

	for (size_t i = 0; i + 1 < claimant->id; i++)
		if (_job(i)->record->standing == COP_STANDING_GUARANTEED)
			set |= 1U << i;
	return set;
}

/*
 * Guaranteed jobs go only where no set of borrowed ones would do.
 * Once the selector has refused what the model saw room in, the core takes the
 * claimant to lack all that it asks for. Its set is the best of either reading.
 */
static bool _check_small(int seed)
{
	unsigned best[2][2], set, guaranteed = _guaranteed_jobs();
	unsigned mixed = _best_set(false, false, 0);
	bool matched = false, any = false;

	for (int i = 0; i < 4; i++)
		best[i / 2][i % 2] =
			i / 2 && !one_with(claimant) && !claimant->spec.spread ?
				0 :
				_best_set(!(i % 2), i / 2, guaranteed);
	set = _reclaim_small();
	if (!best[0][1] && ((set & guaranteed) || _spares_long_run()))
		return set;
	ck_assert_msg(set || !mixed, "case %d: nobody, and not %x", seed,
		      mixed);
	for (int loosely = 0; loosely < 2; loosely++) {
		unsigned wanted = _prefer(best[loosely][0], best[loosely][1]);

		if (!wanted || (loosely && any))
			continue;
		any = true;
		matched = set && !_is_less(_price(wanted), _price(set)) &&
			  !_is_less(_price(set), _price(wanted));
		ck_assert_msg(matched || (loosely && !set),
			      "case %d: %x, and not %x", seed, set, wanted);
	}
	ck_assert_msg(matched || !set, "case %d: %x is not allowed", seed, set);
	return set;
}

START_TEST(small_cases_are_exact)
{
	int cases = unit_rounds(600), served = 0;

	for (int seed = 0; seed < cases; seed++) {
		cop_sim_spec_t spec;

		dice = seed;
		_open_small();
		_fill_small();
		spec = _draw_claimant();
		claimant = submit(&spec);
		if (ONE_IN(2))
			add_backlog();
		make_due(claimant);
		if (_fits_guarantee() && !_starts_without(0))
			served += _check_small(seed);
	}
	ck_assert_int_gt(served, cases / 3);
}
END_TEST

static int _compare(double x, double y, const cop_sim_job_t *a,
		    const cop_sim_job_t *b)
{
	return x != y ? (x > y) - (x < y) : (int) (a->id - b->id);
}

static int _youngest_first(const void *a, const void *b)
{
	const cop_sim_job_t *x = *(cop_sim_job_t *const *) a,
			    *y = *(cop_sim_job_t *const *) b;

	return _compare(y->since, x->since, x, y);
}

static int _smallest_first(const void *a, const void *b)
{
	const cop_sim_job_t *x = *(cop_sim_job_t *const *) a,
			    *y = *(cop_sim_job_t *const *) b;

	return _compare(cluster_share(x), cluster_share(y), x, y);
}

static int _dearest_first(const void *a, const void *b)
{
	const cop_sim_job_t *x = *(cop_sim_job_t *const *) a,
			    *y = *(cop_sim_job_t *const *) b;

	return _compare(work_lost(y), work_lost(x), x, y);
}

/* RET the loss of the jobs that are left once all spare ones are spared */
static double _prune(cop_vec_t *jobs, node_room_t *room)
{
	double loss = 0;

	cop_vec_sort(jobs, _dearest_first);
	COP_EACH (const cop_sim_job_t, job, jobs) {
		room_without(room, job, -1);
		if (room_suffices(room, claimant))
			continue;
		room_without(room, job, 1);
		loss += work_lost(job);
	}
	cop_vec_free(jobs, NULL);
	free(room);
	return loss;
}

static double _loss_by_rule(int (*first)(const void *, const void *))
{
	node_room_t *room = room_open(claimant, NULL);
	cop_vec_t jobs = { 0 };
	size_t count = 0;

	COP_EACH (const cop_sim_job_t, job, &sim->jobs)
		if (alloc_of(job))
			cop_vec_add(&jobs, job);
	cop_vec_sort(&jobs, first);
	for (; count < jobs.count && !room_suffices(room, claimant); count++)
		room_without(room, jobs.items[count], 1);
	cop_vec_truncate(&jobs, count);
	return _prune(&jobs, room);
}

static int _compare_doubles(const void *a, const void *b)
{
	double x = *(const double *) a, y = *(const double *) b;

	return (x > y) - (x < y);
}

/* A job's loss is spread over its nodes, and each node is solved alone. */
static double _cheapest_on(uint32_t node)
{
	double least[FULL_CPUS + 1] = { 0 };

	for (int cpus = 1; cpus <= FULL_CPUS; cpus++)
		least[cpus] = INFINITY;
	COP_EACH (const cop_sim_job_t, job, &sim->jobs) {
		if (!alloc_of(job) ||
		    node - node_of(job, 0) >= (uint32_t) job->spec.nodes)
			continue;
		for (int cpus = FULL_CPUS; cpus; cpus--)
			least[cpus] = fmin(
				least[cpus],
				least[COP_MAX(cpus - job->spec.cpus, 0)] +
					work_lost(job) /
						COP_MIN(job->spec.nodes,
							claimant->spec.nodes));
	}
	return least[claimant->spec.cpus];
}

static double _lower_bound(void)
{
	double *costs = cop_calloc(sim->node_count, sizeof(*costs)), sum = 0;

	for (uint32_t i = 0; i < sim->node_count; i++)
		costs[i] = _cheapest_on(i);
	qsort(costs, sim->node_count, sizeof(*costs), _compare_doubles);
	for (int i = 0; i < claimant->spec.nodes; i++)
		sum += costs[i];
	free(costs);
	return sum;
}

/* RET the loss, having checked that it makes room and that none is spare */
static double _reclaim_large(void)
{
	node_room_t *room = room_open(claimant, NULL);
	cop_vec_t victims = { 0 };
	double loss = 0, pruned;

	cop_sim_reclaim(sim);
	COP_EACH (const cop_sim_preemption_t, preemption, &sim->preemptions) {
		cop_vec_add(&victims, preemption->victim);
		room_without(room, preemption->victim, 1);
		loss += work_lost(preemption->victim);
	}
	ck_assert(room_suffices(room, claimant));
	pruned = _prune(&victims, room);
	assert_near(pruned, loss);
	return loss;
}

static void _open_large(int seed, bool wide, bool plain)
{
	cop_sim_spec_t spec = { .queue = "owner" };

	dice = seed;
	open_cluster(FULL_CONF, 3 * FULL_LEAF, FULL_CPUS);
	fill_cluster(seed, wide ? 8 : 0);
	spec.nodes = 1 << DRAW(5);
	spec.cpus = ONE_IN(2) ? FULL_CPUS : 4 * (1 + DRAW(6));
	spec.switches = !plain && ONE_IN(2);
	spec.spread =
		plain || spec.cpus == FULL_CPUS ? 0 : spec.nodes * DRAW(8);
	claimant = submit(&spec);
	add_backlog();
	make_due(claimant);
}

START_TEST(large_cases_beat_plain_rules)
{
	double ours = 0, theirs = 0;

	for (int seed = 0; seed < unit_rounds(40); seed++) {
		double rule, loss;

		_open_large(seed, seed % 2, false);
		rule = fmin(_loss_by_rule(_youngest_first),
			    _loss_by_rule(_smallest_first));
		loss = _reclaim_large();
		ck_assert_msg(loss <= rule + 0.01, "case %d: %g > %g", seed,
			      loss, rule);
		ours += loss;
		theirs += rule;
	}
	printf("Work lost, against the better plain rule: %.2f\n",
	       ours / theirs);
	ck_assert_double_lt(ours, 0.9 * theirs);
}
END_TEST

/* With no wide job, the bound is the least that can be lost. */
START_TEST(large_cases_are_near_a_lower_bound)
{
	double ours[2] = { 0 }, bounds[2] = { 0 };

	for (int seed = 0; seed < unit_rounds(60); seed++) {
		bool wide = seed % 2;
		double bound, loss;

		_open_large(seed, wide, true);
		bound = _lower_bound();
		loss = _reclaim_large();
		ck_assert_msg(loss >= bound - 1e-6 &&
				      (wide || loss <= 1.02 * bound),
			      "case %d: %g against %g", seed, loss, bound);
		ours[wide] += loss;
		bounds[wide] += bound;
	}
	printf("Work lost, against a lower bound: %.3f, with wide jobs %.3f\n",
	       ours[0] / bounds[0], ours[1] / bounds[1]);
	ck_assert_double_lt(ours[1], 1.6 * bounds[1]);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = { small_cases_are_exact,
				 large_cases_beat_plain_rules,
				 large_cases_are_near_a_lower_bound };

	return sim_suite("victims", tests, COP_COUNT(tests));
}
