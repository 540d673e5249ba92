/* victims_test.c - least work lost, against searches of the test's own */
#include <stdio.h>
#include <stdlib.h>

#include "testsuite/unit/crowd.h"
#include "testsuite/unit/scene.h"

#define MAX_SMALL 11 /* jobs */
#define LICENSES 3
#define DRAW(bound) ((int) fake_draw(&dice, bound))
#define ONE_IN(count) (!DRAW(count))

/* Promise 5, below the rank of soft limits */
typedef struct {
	int cancelled;
	double loss;
} price_t;

static uint64_t dice;
static const fake_job_t *claimant;

static fake_job_t *_job(size_t index)
{
	return fake->jobs.items[index];
}

static void _open_small(void)
{
	char *conf = cop_format(
		"QueueName=owner Capacity=70%%\nQueueName=a Capacity=%d%%\nQueueName=b Capacity=%d%%\n",
		10 * DRAW(2), 10 * DRAW(3));

	scene_open(conf, 4 + DRAW(3), 4);
	free(conf);
	for (uint32_t i = 0; i < fake->node_count; i++) {
		fake->nodes[i].has[FAKE_CPU] = ONE_IN(4) ? 6 : 4;
		fake->nodes[i].has[FAKE_GPU] = 1 + DRAW(2);
		fake->nodes[i].features = ONE_IN(3);
		fake->nodes[i].group = i / 2;
	}
	fake->licenses = LICENSES;
	fake_sync(fake);
}

static void _fill_small(void)
{
	for (int tries = 0; tries < 40 && fake->jobs.count < MAX_SMALL;
	     tries++) {
		fake_ask_t ask = { .queue = ONE_IN(2) ? "a" : "b" };
		uint32_t first;
		bool fits;

		ask.nodes = ONE_IN(4) ? 2 + DRAW(2) : 1;
		ask.cpus = 1 + DRAW(3);
		ask.mem = 500 * DRAW(5);
		ask.gpus = ONE_IN(3);
		ask.licenses = ONE_IN(4);
		ask.no_requeue = ONE_IN(6);
		first = DRAW(fake->node_count - ask.nodes + 1);
		fits = ask.licenses <= fake_free_licenses(fake);
		for (const fake_node_t *node = &fake->nodes[first];
		     node < &fake->nodes[first + ask.nodes]; node++)
			fits &= node->used[FAKE_CPU] + ask.cpus <=
					node->has[FAKE_CPU] &&
				node->used[FAKE_MEM] + ask.mem <=
					node->has[FAKE_MEM] &&
				node->used[FAKE_GPU] + ask.gpus <=
					node->has[FAKE_GPU];
		if (fits) {
			fake_job_t *job = fake_put(fake, &ask, first);

			job->since -= 1 + DRAW(5000);
			job->earlier_run = ONE_IN(5) ? DRAW(5000) : 0;
		}
	}
}

static fake_ask_t _draw_claimant(void)
{
	fake_ask_t ask = { .queue = "owner" };

	ask.nodes = 1 + DRAW(3);
	ask.cpus = 1 + DRAW(3);
	ask.mem = 500 * DRAW(6);
	ask.gpus = ONE_IN(3);
	ask.licenses = ONE_IN(5) ? 1 + DRAW(2) : 0;
	ask.exclusive = ask.nodes == 1 && ONE_IN(3);
	ask.spread = ask.nodes > 1 && ONE_IN(2) ? DRAW(5) : 0;
	ask.switches = ask.nodes > 1 && ONE_IN(3) ? (ask.nodes + 1) / 2 : 0;
	ask.required = ONE_IN(6) ? 1 + DRAW(fake->node_count) : 0;
	ask.one_with = ONE_IN(4);
	return ask;
}

static bool _starts_without(unsigned set)
{
	fake_view_t *view = fake_view(fake, claimant, 0, NULL);
	int licenses = fake_free_licenses(fake);
	fake_node_alloc_t *node_allocs;
	bool starts;

	COP_EACH_BIT (i, set) {
		fake_view_without(view, _job(i), 1);
		licenses += _job(i)->ask.licenses;
	}
	node_allocs = fake_select(fake, claimant, view);
	starts = node_allocs && licenses >= claimant->ask.licenses;
	free(node_allocs);
	free(view);
	return starts;
}

static double _held(const fake_job_t *job, int d)
{
	return job->ask.nodes * job->node_allocs->has[d];
}

static bool _lacks(const fake_job_t *victim, int d)
{
	const fake_ask_t *ask = &claimant->ask;
	const int most[] = { ask->cpus + ask->spread, ask->mem, ask->gpus };

	for (int i = 0; i < victim->ask.nodes; i++) {
		const fake_node_t *node =
			&fake->nodes[victim->node_allocs[i].node];

		if (node->has[d] - node->used[d] < most[d])
			return true;
	}
	return ask->exclusive && d != FAKE_MEM;
}

/* Promise 1, with the jobs in before gone */
static bool _may_go(size_t index, unsigned before, bool to_target, bool loosely)
{
	const fake_job_t *victim = _job(index);
	const fake_ask_t *ask = &claimant->ask;
	const int asked[] = { ask->cpus, ask->mem, ask->gpus };
	const cop_share_t *share = fake_share(fake, victim->queue, "main");
	bool license = victim->ask.licenses &&
		       ask->licenses > fake_free_licenses(fake);

	for (int d = 0; d < FAKE_DIMS; d++) {
		const cop_tres_share_t *tres_share =
			&share->of[fake->resource[d]];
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
		price.cancelled += _job(i)->ask.no_requeue;
		price.loss += crowd_loss(fake, _job(i));
	}
	return price;
}

static bool _is_less(price_t a, price_t b)
{
	return a.cancelled != b.cancelled ? a.cancelled < b.cancelled :
					    a.loss < b.loss - 0.02;
}

/* RET the best of all sets that are allowed at that depth, or 0 */
static unsigned _best_set(bool to_target, bool loosely)
{
	bool allowed[1U << MAX_SMALL] = { true };
	unsigned best = 0;

	for (unsigned set = 1; set < 1U << (claimant->id - 1); set++) {
		if (best && !_is_less(_price(set), _price(best)))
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

static bool _fits_guarantee(void)
{
	const fake_ask_t *ask = &claimant->ask;
	double cpus = ask->exclusive ? 6 : ask->nodes * ask->cpus + ask->spread;

	return cpus <= scene_tres_share("owner", "cpu")->guaranteed &&
	       ask->nodes * ask->mem <=
		       scene_tres_share("owner", "mem")->guaranteed &&
	       ask->nodes * (ask->exclusive ? 2 : ask->gpus) <=
		       scene_tres_share("owner", "gres/gpu")->guaranteed;
}

static unsigned _reclaim_small(void)
{
	unsigned set = 0;

	fake_reclaim(fake);
	COP_EACH (const fake_preemption_t, preemption, &fake->preemptions)
		set |= 1U << (preemption->victim->id - 1);
	return set;
}

/*
 * Once the selector has refused what the model saw room in, the core takes the
 * claimant to lack all that it asks for. Its set is the best of either reading.
 */
static bool _check_small(int seed)
{
	unsigned best[2][2], set;
	bool matched = false, any = false;

	for (int i = 0; i < 4; i++)
		best[i / 2][i % 2] = i / 2 && !claimant->ask.one_with &&
						     !claimant->ask.spread ?
					     0 :
					     _best_set(!(i % 2), i / 2);
	set = _reclaim_small();
	for (int loosely = 0; loosely < 2; loosely++) {
		unsigned wanted = best[loosely][!best[loosely][0]];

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
		fake_ask_t ask;

		dice = seed;
		_open_small();
		_fill_small();
		ask = _draw_claimant();
		claimant = fake_submit(fake, &ask);
		if (ONE_IN(2))
			crowd_backlog(fake);
		crowd_make_due(fake, claimant);
		if (_fits_guarantee() && !_starts_without(0))
			served += _check_small(seed);
	}
	ck_assert_int_gt(served, cases / 3);
}
END_TEST

static bool _fits_view(const fake_view_t *view)
{
	fake_node_alloc_t *node_allocs = fake_select(fake, claimant, view);
	bool fits = node_allocs;

	free(node_allocs);
	return fits;
}

static int _compare(double x, double y, const fake_job_t *a,
		    const fake_job_t *b)
{
	return x != y ? (x > y) - (x < y) : (int) (a->id - b->id);
}

static int _youngest_first(const void *a, const void *b)
{
	const fake_job_t *x = *(fake_job_t *const *) a,
			 *y = *(fake_job_t *const *) b;

	return _compare(y->since, x->since, x, y);
}

static int _smallest_first(const void *a, const void *b)
{
	const fake_job_t *x = *(fake_job_t *const *) a,
			 *y = *(fake_job_t *const *) b;

	return _compare(crowd_share(fake, x), crowd_share(fake, y), x, y);
}

static int _dearest_first(const void *a, const void *b)
{
	const fake_job_t *x = *(fake_job_t *const *) a,
			 *y = *(fake_job_t *const *) b;

	return _compare(crowd_loss(fake, y), crowd_loss(fake, x), x, y);
}

/* RET the loss of the jobs that are left once all spare ones are spared */
static double _prune(cop_vec_t *jobs, fake_view_t *view)
{
	double loss = 0;

	cop_vec_sort(jobs, _dearest_first);
	COP_EACH (const fake_job_t, job, jobs) {
		fake_view_without(view, job, -1);
		if (_fits_view(view))
			continue;
		fake_view_without(view, job, 1);
		loss += crowd_loss(fake, job);
	}
	cop_vec_free(jobs, NULL);
	free(view);
	return loss;
}

static double _loss_by_rule(int (*first)(const void *, const void *))
{
	fake_view_t *view = fake_view(fake, claimant, 0, NULL);
	cop_vec_t jobs = { 0 };
	size_t count = 0;

	COP_EACH (const fake_job_t, job, &fake->jobs)
		if (job->node_allocs)
			cop_vec_add(&jobs, job);
	cop_vec_sort(&jobs, first);
	for (; count < jobs.count && !_fits_view(view); count++)
		fake_view_without(view, jobs.items[count], 1);
	cop_vec_truncate(&jobs, count);
	return _prune(&jobs, view);
}

static int _compare_doubles(const void *a, const void *b)
{
	double x = *(const double *) a, y = *(const double *) b;

	return (x > y) - (x < y);
}

/* A job's loss is spread over its nodes, and each node is solved alone. */
static double _cheapest_on(uint32_t node)
{
	double least[CROWD_CPUS + 1] = { 0 };

	for (int cpus = 1; cpus <= CROWD_CPUS; cpus++)
		least[cpus] = INFINITY;
	COP_EACH (const fake_job_t, job, &fake->jobs) {
		if (!job->node_allocs ||
		    node - job->node_allocs->node >= (uint32_t) job->ask.nodes)
			continue;
		for (int cpus = CROWD_CPUS; cpus; cpus--)
			least[cpus] = fmin(
				least[cpus],
				least[COP_MAX(cpus - job->ask.cpus, 0)] +
					crowd_loss(fake, job) /
						COP_MIN(job->ask.nodes,
							claimant->ask.nodes));
	}
	return least[claimant->ask.cpus];
}

static double _lower_bound(void)
{
	double *costs = cop_calloc(fake->node_count, sizeof(*costs)), sum = 0;

	for (uint32_t i = 0; i < fake->node_count; i++)
		costs[i] = _cheapest_on(i);
	qsort(costs, fake->node_count, sizeof(*costs), _compare_doubles);
	for (int i = 0; i < claimant->ask.nodes; i++)
		sum += costs[i];
	free(costs);
	return sum;
}

/* RET the loss, having checked that it makes room and that none is spare */
static double _reclaim_large(void)
{
	fake_view_t *view = fake_view(fake, claimant, 0, NULL);
	cop_vec_t victims = { 0 };
	double loss = 0, pruned;

	fake_reclaim(fake);
	COP_EACH (const fake_preemption_t, preemption, &fake->preemptions) {
		cop_vec_add(&victims, preemption->victim);
		fake_view_without(view, preemption->victim, 1);
		loss += crowd_loss(fake, preemption->victim);
	}
	ck_assert(_fits_view(view));
	pruned = _prune(&victims, view);
	assert_near(pruned, loss);
	return loss;
}

static void _open_large(int seed, bool wide, bool plain)
{
	fake_ask_t ask = { .queue = "owner" };

	dice = seed;
	scene_open(CROWD_CONF, 3 * CROWD_LEAF, CROWD_CPUS);
	crowd_fill(fake, seed, wide ? 8 : 0);
	ask.nodes = 1 << DRAW(5);
	ask.cpus = ONE_IN(2) ? CROWD_CPUS : 4 * (1 + DRAW(6));
	ask.switches = !plain && ONE_IN(2);
	ask.spread = plain || ask.cpus == CROWD_CPUS ? 0 : ask.nodes * DRAW(8);
	claimant = fake_submit(fake, &ask);
	crowd_backlog(fake);
	crowd_make_due(fake, claimant);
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

	return scene_suite("victims", tests, COP_COUNT(tests));
}
