/* question.c - one call of select_p_job_test(), ready for the planner */
#include "src/plugins/host/plan/question.h"

#include <dlfcn.h>

#include "src/plugins/host/record/cluster.h"
#include "src/plugins/host/record/nodes.h"
#include "src/plugins/topology/hooks.h"

/* The parts of a weight, from the least. The low byte counts free GPUs. */
#define WEIGHT_COMPLETING (UINT64_C(1) << 8)
#define WEIGHT_REBOOTING (UINT64_C(1) << 9)
#define WEIGHT_IDLE (UINT64_C(1) << 10) /* under bf_busy_nodes */
#define WEIGHT_SHIFT 16
#define WEIGHT_POWERED_DOWN (UINT64_C(1) << 49)

static cop_company_t present_company;

/* The plugin is kept loaded from then on. RET NULL if it is not in use */
static const cop_topology_hooks_t *_topology(void)
{
	static const cop_topology_hooks_t *hooks;
	static bool sought;
	void *plugin;

	if (!sought &&
	    (plugin = dlopen("topology_coppice.so", RTLD_LAZY | RTLD_NOLOAD)))
		hooks = dlsym(plugin, "cop_topology_hooks");
	sought = true;
	return hooks;
}

extern void host_question_set_company(cop_company_t company)
{
	present_company = company;
	if (_topology())
		_topology()->set_company(company);
}

/* Slurm sets these before it asks about a start. */
static uint64_t _weigh_for_start(uint32_t node)
{
	return node_record_table_ptr[node]->sched_weight;
}

static uint64_t _weigh_for_later(uint32_t node)
{
	const node_record_t *node_ptr = node_record_table_ptr[node];
	uint64_t weight = (uint64_t) node_ptr->weight << WEIGHT_SHIFT;

	if (IS_NODE_REBOOT_REQUESTED(node_ptr) ||
	    IS_NODE_REBOOT_ISSUED(node_ptr))
		weight |= WEIGHT_REBOOTING;
	if (compat_weighs_as_powered_down(node_ptr))
		weight |= WEIGHT_POWERED_DOWN;
	return weight;
}

static uint64_t _weigh_idle_last(uint32_t node)
{
	return _weigh_for_later(node) |
	       (bit_test(idle_node_bitmap, node) ? WEIGHT_IDLE : 0);
}

static uint64_t _weigh_for_now(uint32_t node)
{
	return _weigh_for_later(node) |
	       (IS_NODE_COMPLETING(node_record_table_ptr[node]) ?
			WEIGHT_COMPLETING :
			0);
}

static bool _has_threads(const cop_timeline_t *timeline)
{
	COP_EACH (const cop_node_kind_t, kind, &timeline->kinds)
		if (kind->threads > 1)
			return true;
	return false;
}

static void _find_choice(host_question_t *question)
{
	const cop_job_test_t *test = question->test;
	cop_placing_t placing = { 0 };

	if (_topology())
		placing = _topology()->find_placing(
			test->job_ptr,
			host_select_type(test->job_ptr->part_ptr),
			test->req_nodes);
	question->by_tree = placing.by_tree;
	question->choice = (cop_plan_choice_t){
		.placer = placing.placer,
		.spread = placing.dragonfly,
		.weigh = test->mode == SELECT_MODE_WILL_RUN ? _weigh_for_now :
							      _weigh_for_start,
		.packs = test->mode != SELECT_MODE_TEST_ONLY &&
			 (placing.placer || host.enforcing),
		.company = present_company,
	};
}

extern cop_plan_choice_t host_choice_for_later(const host_question_t *question)
{
	cop_plan_choice_t choice = question->choice;

	choice.weigh = xstrcasestr(slurm_conf.sched_params, "bf_busy_nodes") ?
			       _weigh_idle_last :
			       _weigh_for_later;
	choice.company = (cop_company_t){ 0 };
	return choice;
}

extern void host_question_open(host_question_t *question,
			       const cop_job_test_t *test)
{
	*question = (host_question_t){ .test = test,
				       .rooms = host_rooms_catch_up(),
				       .offered = host_nodes_of(test->nodes) };
	question->unjudged = host_shape_read(
		test, _has_threads(question->rooms.timeline), &question->shape);
	question->shape.required =
		host_nodes_of(test->job_ptr->details->req_node_bitmap);
	_find_choice(question);
	if (question->unjudged)
		return;
	if (!question->choice.placer)
		question->unjudged = HOST_UNJUDGED_NETWORK;
	else if (cop_plan_is_doubtful(question->rooms.timeline,
				      &question->shape, question->offered))
		question->unjudged = HOST_UNJUDGED_NODES;
}

extern void host_question_close(host_question_t *question)
{
	free(question->offered);
	free((void *) question->shape.required);
}

extern int host_question_ask(const host_question_t *question,
			     const cop_nodes_t *nodes)
{
	host_write_bitmap(question->test->nodes, nodes);
	return host.stock_select(question->test);
}

extern int host_question_try(const host_question_t *question,
			     const cop_nodes_t *nodes)
{
	cop_job_test_t test = *question->test;
	job_record_t *job_ptr = test.job_ptr;
	uint64_t now_only = job_ptr->bit_flags & TEST_NOW_ONLY;
	int rc;

	test.candidates = NULL;
	host_write_bitmap(test.nodes, nodes);
	job_ptr->bit_flags |= TEST_NOW_ONLY;
	rc = host.stock_select(&test);
	job_ptr->bit_flags = (job_ptr->bit_flags & ~TEST_NOW_ONLY) | now_only;
	return rc;
}

extern int host_question_try_near(const host_question_t *question,
				  const cop_nodes_t *nodes)
{
	int rc;

	_topology()->keep_to_first_pass(true);
	rc = host_question_try(question, nodes);
	_topology()->keep_to_first_pass(false);
	return rc;
}

extern bool host_question_confirm(const host_question_t *question,
				  const cop_nodes_t *nodes, time_t when)
{
	cop_job_test_t test = *question->test;

	/* A heterogeneous job counts as gone only after its leader's end. */
	test.will_run = &(will_run_data_t){ .start = when + 1, .end = when };
	host_write_bitmap(test.nodes, nodes);
	return host.stock_select(&test) == SLURM_SUCCESS;
}
