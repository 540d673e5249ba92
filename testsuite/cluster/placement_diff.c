/*
 * placement_diff.c - stock against Coppice, job by job, on a live controller
 *
 * Usage: placement_diff tree|dragonfly|optional|optimum SEED JOBS
 *
 * Each random job is allocated by stock, cancelled, and allocated by Coppice.
 * Some then stay for a while, to fragment the cluster. The first word says how
 * the cluster is set up; "optimum" is a tree of equal weights, on which plain
 * jobs are also compared with exhaustive search. Needs topology/probe, at most
 * 64 nodes, and a partition "lln".
 */
#include "config.h"

#include <err.h>
#include <inttypes.h>
#include <string.h>

#include "src/plugins/compat/client.h"
#include "src/common/job_resources.h"
#include "src/common/util/memory.h"
#include "testsuite/bench/placement_job.h"
#include "testsuite/bench/placement_probe.h"
#include "testsuite/unit/place_judge.h"

#define BACKGROUND 12

typedef struct {
	uint32_t id; /* 0 if it did not start */
	uint64_t nodes;
	uint32_t cpus;
	uint32_t least_cpus; /* on a node */
	uint32_t gpus;
	uint32_t least_gpus;
	uint32_t nics;
	bool first_pass;
} outcome_t;

typedef struct {
	job_t job;
	uint64_t required;
	uint64_t excluded;
	world_t world;
	outcome_t stock;
	outcome_t ours;
} trial_t;

typedef struct {
	const char *kind;
	uint64_t seed;
	probe_t *probe;
	uint32_t node_count;
	uint32_t background[BACKGROUND];

	uint32_t faults;
	uint32_t both;
	uint32_t only_ours;
	uint32_t better;
	uint32_t nearer;
	uint32_t stock_optimal;
	uint32_t ours_optimal;
} run_t;

static bool _is(const run_t *run, const char *kind)
{
	return !strcmp(run->kind, kind);
}

static uint32_t _pick(run_t *run, uint32_t low, uint32_t high)
{
	return world_random(&run->seed, low, high);
}

static bool _one_in(run_t *run, uint32_t count)
{
	return _pick(run, 1, count) == 1;
}

static job_t _cpu_job(run_t *run, uint32_t nodes)
{
	uint32_t per_node = _pick(run, 1, 6), size = _pick(run, 2, 3);

	switch (_pick(run, 0, _is(run, "optimum") ? 1 : 7)) {
	case 0:
		return (job_t){ nodes, .exclusive = !_one_in(run, 4) };
	case 1:
		return (job_t){ .tasks = _pick(run, 1, 6 * nodes) };
	case 2:
		return (job_t){ nodes, nodes + _pick(run, 1, 12),
				.exclusive = _one_in(run, 2) };
	case 3:
		return (job_t){ nodes, .tasks = _pick(run, nodes, 10 * nodes) };
	case 4:
		return (job_t){ nodes, nodes + per_node,
				.tasks = _pick(run, nodes + per_node,
					       12 * nodes) };
	case 5:
		/* cons_tres miscounts the memory of half a core. */
		return (job_t){
			.tasks = nodes * 2,
			.cpus_per_task = size,
			.mem_per_cpu = (size % 2) ? 0 : (400 * _pick(run, 0, 2))
		};
	case 6:
		return (job_t){ nodes, .tasks_per_node = per_node,
				.cpus_per_task = _pick(run, 0, 2) };
	default:
		return (job_t){ .tasks = nodes * per_node,
				.tasks_per_node = per_node };
	}
}

static job_t _gpu_job(run_t *run, uint32_t nodes)
{
	uint32_t gpus = _pick(run, nodes, 3 * nodes), each = _pick(run, 1, 2);

	switch (_pick(run, 0, 7)) {
	case 0:
		return (job_t){ nodes, .gpus_per_node = each };
	case 1:
		return (job_t){ .gpus = gpus };
	case 2:
		return (job_t){ nodes, .gpus = gpus,
				.tasks = _pick(run, 0, 6) * nodes };
	case 3:
		return (job_t){ 1 + (nodes / 4), nodes + 1, .gpus = gpus + 1 };
	case 4:
		return (job_t){ .tasks = gpus,
				.gpus_per_task = each,
				.cpus_per_task = _pick(run, 0, 3) };
	case 5:
		return (job_t){ .gpus = gpus, .cpus_per_gpu = 1 + each };
	case 6:
		return (job_t){ .gpus = gpus,
				.tasks = _pick(run, 1, 3) * gpus };
	default:
		return (job_t){ .gpus = gpus,
				.nics = _pick(run, nodes, 2 * nodes) };
	}
}

static char *_choose_nodes(run_t *run, uint32_t count, uint64_t *set)
{
	bool chosen[WORLD_SIZE] = { false };

	while (count--) {
		uint32_t node = _pick(run, 0, run->node_count - 1);

		chosen[node] = true;
		*set |= BIT(node);
	}
	return job_node_list(chosen, run->node_count);
}

static void _add_options(run_t *run, trial_t *trial)
{
	job_t *job = &trial->job;
	uint32_t most_required = (job->min_nodes > 1) ? 2 : 1;

	if (_one_in(run, _is(run, "optional") ? 2 : 4)) {
		job->switches = _pick(run, 1, _is(run, "dragonfly") ? 1 : 4);
		job->wait_is_over = _one_in(run, 5);
	}
	if (_one_in(run, 6))
		job->required = _choose_nodes(run, _pick(run, 1, most_required),
					      &trial->required);
	else if (_one_in(run, 4))
		job->excluded = _choose_nodes(run, 12, &trial->excluded);
	/* Stock crashes when it spreads these. */
	job->spread = _one_in(run, 30) && !job->gpus && !job->gpus_per_task;
	job->contiguous = _one_in(run, 30);
	job->partition = _one_in(run, 30) ? "lln" : NULL;
}

static void _make_job(run_t *run, trial_t *trial)
{
	uint32_t nodes = _pick(run, 1, _one_in(run, 3) ? 6 : 16);

	if (_is(run, "optimum")) {
		trial->job = _cpu_job(run, nodes);
		trial->job.excluded = _choose_nodes(run, 12, &trial->excluded);
		return;
	}
	if (_one_in(run, 3)) {
		nodes = 1 + (nodes / 3);
		trial->job = _gpu_job(run, nodes);
		trial->job.bind_gpus = _one_in(run, 5);
	} else {
		trial->job = _cpu_job(run, nodes);
	}
	_add_options(run, trial);
}

/* RET the count in a node's "gpu:2(IDX:0-1),nic(CNT:1)" */
static uint32_t _count_gres(const char *detail, const char *name)
{
	const char *found = detail ? strstr(detail, name) : NULL;

	return found ? strtoul(strchr(found, ':') + 1, NULL, 10) : 0;
}

static void _read_nodes(const slurm_job_info_t *info, outcome_t *outcome)
{
	uint32_t position = 0;

	for (const int32_t *range = info->node_inx; *range >= 0; range += 2)
		outcome->nodes |= world_span(range[0], 1 + range[1] - range[0]);
	outcome->least_cpus = outcome->least_gpus = UINT32_MAX;
	for (; position < COUNT_BITS(outcome->nodes); position++) {
		const char *gres = (position < info->gres_detail_cnt) ?
					   info->gres_detail_str[position] :
					   NULL;
		uint32_t cpus = info->job_resrcs->cpus[position];

		outcome->cpus += cpus;
		outcome->least_cpus = COP_MIN(outcome->least_cpus, cpus);
		outcome->gpus += _count_gres(gres, "gpu");
		outcome->least_gpus =
			COP_MIN(outcome->least_gpus, _count_gres(gres, "gpu"));
		outcome->nics += _count_gres(gres, "nic");
	}
}

static outcome_t _allocate(const run_t *run, const job_t *job, bool on_stock)
{
	outcome_t outcome = { .id = job_start(job, on_stock) };
	job_info_msg_t *info = NULL;

	if (!outcome.id)
		return outcome;
	if (slurm_load_job(&info, outcome.id, SHOW_DETAIL) != SLURM_SUCCESS)
		errx(EXIT_FAILURE, "cannot load job %u", outcome.id);
	outcome.first_pass = run->probe->first_pass;
	_read_nodes(&info->job_array[0], &outcome);
	slurm_free_job_info_msg(info);
	return outcome;
}

static bool _bypasses_tree(const run_t *run, const job_t *job)
{
	return job->spread || job->contiguous || job->partition ||
	       (_is(run, "optional") && !job->switches);
}

/* Completes what the probe saw, for the judge. */
static void _read_world(const run_t *run, trial_t *trial)
{
	const world_t *seen = &run->probe->world;
	const job_t *job = &trial->job;
	world_t *world = &trial->world;

	*world = *seen;
	world->switch_count = 0;
	for (uint32_t s = 0; s < seen->switch_count; s++)
		if (seen->switches[s].children)
			world_add_switch(world, seen->switches[s].children);
		else
			world_add_leaf(world, seen->switches[s].nodes);
	world->request.max_leaves = (job->switches && !job->wait_is_over) ?
					    job->switches :
					    COP_PLACE_NO_BOUND;
	if (job->tasks && !job->tasks_per_node)
		world->request.max_nodes =
			COP_MIN(world->request.max_nodes, job->tasks);
}

/* RET what the allocation lacks, or NULL */
static const char *_find_lack(const trial_t *trial, const outcome_t *got)
{
	const job_t *job = &trial->job;
	uint32_t nodes = COUNT_BITS(got->nodes);
	uint32_t task_size = COP_MAX(job->cpus_per_task, 1);

	if (job->min_nodes &&
	    ((nodes < job->min_nodes) ||
	     (nodes > COP_MAX(job->min_nodes, job->max_nodes))))
		return "the number of nodes";
	if ((trial->required & ~got->nodes) || (trial->excluded & got->nodes))
		return "required or excluded nodes";
	if ((got->cpus < (job->tasks * task_size)) ||
	    (got->cpus < (job->gpus * job->cpus_per_gpu)) ||
	    (got->least_cpus < (task_size * COP_MAX(job->tasks_per_node, 1))))
		return "CPUs";
	if ((got->gpus < job->gpus) || (got->nics < job->nics) ||
	    (got->gpus < (job->tasks * job->gpus_per_task)) ||
	    (got->least_gpus < job->gpus_per_node))
		return "GRES";
	return NULL;
}

static void _fault(run_t *run, const trial_t *trial, const char *what,
		   const char *detail)
{
	uint64_t nodes = trial->stock.nodes | trial->ours.nodes;

	printf("FAULT: %s%s: stock %#" PRIx64 ", Coppice %#" PRIx64 ":", what,
	       detail, trial->stock.nodes, trial->ours.nodes);
	job_print(stdout, &trial->job);
	printf("\n  stock's JobId=%u; node:CPUs:weight", trial->stock.id);
	for (; nodes; nodes &= nodes - 1)
		printf(" n%u:%" PRIu64 ":%#" PRIx64, FIRST_BIT(nodes) + 1,
		       trial->world.amount[COP_PLACE_CPUS][FIRST_BIT(nodes)],
		       trial->world.weight[FIRST_BIT(nodes)]);
	putchar('\n');
	run->faults++;
}

static bool _has_gres(const job_t *job)
{
	return job->gpus || job->gpus_per_node || job->gpus_per_task;
}

/* Where size plays no part, both deal out the same nodes. */
static void _compare_dragonfly(run_t *run, const trial_t *trial,
			       const score_t *stock, const score_t *ours)
{
	const job_t *job = &trial->job;

	if (judge_compare(ours, stock, BY_FEWEST, NULL) || !ours->level)
		return;
	if (!stock->level)
		_fault(run, trial, "spread, though one leaf fits", "");
	else if (!job->tasks && !_has_gres(job) &&
		 (stock->nodes != ours->nodes))
		_fault(run, trial, "spread differently", "");
}

static void _compare_optimum(run_t *run, const trial_t *trial,
			     const score_t *stock, const score_t *ours)
{
	score_t best;

	if (!judge_best_of_leaves(&trial->world, &best))
		errx(EXIT_FAILURE, "the judge finds no placement");
	run->stock_optimal += !judge_compare(stock, &best, BY_SWITCHES, NULL);
	run->ours_optimal += !judge_compare(ours, &best, BY_SWITCHES, NULL);
	if (judge_compare(ours, &best, BY_HOLE, NULL))
		_fault(run, trial, "not the optimum", "");
}

/* Packing counts only the site's part of a weight. */
static bool _is_as_good_when_packed(const trial_t *trial, criterion_t last)
{
	world_t world = trial->world;
	score_t stock, ours;

	for (uint32_t node = 0; node < world.node_count; node++)
		world.weight[node] >>= COP_PLACE_WEIGHT_SHIFT;
	return _has_gres(&trial->job) &&
	       judge_score(&world, trial->stock.nodes, &stock) &&
	       judge_score(&world, trial->ours.nodes, &ours) &&
	       (judge_compare(&ours, &stock, last, NULL) <= 0);
}

static void _compare_scores(run_t *run, const trial_t *trial,
			    const score_t *stock, const score_t *ours)
{
	/* The probe sees CPUs before they are bound to GRES, not the room. */
	criterion_t last = _has_gres(&trial->job) ? BY_SWITCHES : BY_HOLE;
	criterion_t decider = BY_COUNT;
	int order;

	if (_is(run, "dragonfly")) {
		_compare_dragonfly(run, trial, stock, ours);
		last = BY_FEWEST;
	}
	if (_is(run, "optimum"))
		_compare_optimum(run, trial, stock, ours);
	order = judge_compare(ours, stock, last, &decider);
	/* Cores near the GPUs come before all else, for stock too. */
	if ((order > 0) && _has_gres(&trial->job) && trial->ours.first_pass &&
	    !trial->stock.first_pass)
		run->nearer++;
	else if ((order > 0) && !_is_as_good_when_packed(trial, last))
		_fault(run, trial, "worse in ", judge_name(decider));
	run->better += (order < 0);
}

static void _judge(run_t *run, const trial_t *trial)
{
	bool stock_ran = trial->stock.id && !_find_lack(trial, &trial->stock);
	score_t stock, ours;

	run->both += (stock_ran && trial->ours.id);
	run->only_ours += (!stock_ran && trial->ours.id);
	if (_bypasses_tree(run, &trial->job)) {
		if (trial->stock.nodes != trial->ours.nodes)
			_fault(run, trial, "not as on stock", "");
	} else if (!trial->ours.id) {
		if (stock_ran)
			_fault(run, trial, "not placed", "");
	} else if (_find_lack(trial, &trial->ours)) {
		/* cons_tres may bind too few GPUs on nodes that have enough. */
		if (stock_ran || (trial->stock.nodes != trial->ours.nodes))
			_fault(run, trial, "wrong in ",
			       _find_lack(trial, &trial->ours));
	} else if (!judge_score(&trial->world, trial->ours.nodes, &ours)) {
		_fault(run, trial, "across networks, or too many leaves", "");
	} else if (stock_ran &&
		   judge_score(&trial->world, trial->stock.nodes, &stock)) {
		_compare_scores(run, trial, &stock, &ours);
	}
}

static void _churn(run_t *run, const outcome_t *outcome)
{
	uint32_t *slot = &run->background[_pick(run, 0, BACKGROUND - 1)];
	bool stays = outcome->id && (COUNT_BITS(outcome->nodes) <= 5);

	if (stays || _one_in(run, 8)) {
		job_cancel(*slot);
		*slot = stays ? outcome->id : 0;
	}
	if (!stays)
		job_cancel(outcome->id);
}

static void _try_job(run_t *run)
{
	trial_t trial = { 0 };

	_make_job(run, &trial);
	trial.stock = _allocate(run, &trial.job, true);
	job_cancel(trial.stock.id);
	trial.ours = _allocate(run, &trial.job, false);
	_read_world(run, &trial);
	_judge(run, &trial);
	_churn(run, &trial.ours);
	free(trial.job.required);
	free(trial.job.excluded);
}

int main(int argc, char **argv)
{
	run_t run = { .probe = probe_open() };
	uint32_t jobs;

	if ((argc != 4) || !run.probe)
		errx(2,
		     "usage: PLACEMENT_PROBE=FILE placement_diff KIND SEED JOBS");
	run.kind = argv[1];
	run.seed = strtoull(argv[2], NULL, 10);
	jobs = strtoul(argv[3], NULL, 10);
	job_init();
	job_cancel(job_start(&(job_t){ .tasks = 1, .switches = 1 }, false));
	if (!(run.node_count = run.probe->world.node_count))
		errx(EXIT_FAILURE, "the probe has seen no cluster");
	for (uint32_t i = 0; i < jobs; i++)
		_try_job(&run);

	printf("jobs=%u faults=%u both=%u only_coppice=%u better=%u nearer=%u",
	       jobs, run.faults, run.both, run.only_ours, run.better,
	       run.nearer);
	if (_is(&run, "optimum"))
		printf(" stock_optimal=%u coppice_optimal=%u",
		       run.stock_optimal, run.ours_optimal);
	putchar('\n');
	/* A run in which little was placed would prove nothing. */
	return (run.faults || (run.both < (jobs / 3))) ? EXIT_FAILURE :
							 EXIT_SUCCESS;
}
