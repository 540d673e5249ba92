/* compare.c - check the planner's answer against that of cons_tres alone */
#include "src/plugins/host/plan/compare.h"

#include "src/plugins/host/record/nodes.h"

typedef struct {
	bool placed;
	time_t start; /* for SELECT_MODE_WILL_RUN; 0 is as early as asked */
	cop_nodes_t *nodes;
} outcome_t;

static outcome_t _read_outcome(const cop_job_test_t *test, int rc)
{
	time_t asked = test->will_run ? test->will_run->start : 0;
	outcome_t outcome = { .placed = rc == SLURM_SUCCESS,
			      .nodes = host_nodes_of(test->nodes) };

	if (outcome.placed && test->mode == SELECT_MODE_WILL_RUN &&
	    test->job_ptr->start_time > MAX(asked, time(NULL)))
		outcome.start = test->job_ptr->start_time;
	return outcome;
}

static outcome_t _ask_stock(const host_question_t *question)
{
	const cop_job_test_t *test = question->test;
	job_record_t *job_ptr = test->job_ptr;
	time_t start_time = job_ptr->start_time;
	outcome_t outcome = _read_outcome(
		test, host_question_ask(question, question->offered));

	free_job_resources(&job_ptr->job_resrcs);
	if (test->victims)
		FREE_NULL_LIST(*test->victims);
	job_ptr->start_time = start_time;
	return outcome;
}

/* Leaves the record as the plan has it. RET as _find_fault() */
static const char *_check_plan(const host_question_t *question,
			       const outcome_t *plan)
{
	const cop_job_test_t *test = question->test;
	job_record_t *job_ptr = test->job_ptr;
	time_t start_time = job_ptr->start_time;
	uint32_t total_cpus = job_ptr->total_cpus;
	time_t asked = test->will_run ? test->will_run->start : 0;
	const char *fault = NULL;

	if (!host_question_confirm(question, plan->nodes,
				   MAX(asked, start_time)))
		fault = "names nodes that it would not fit";
	else if (total_cpus > job_ptr->total_cpus &&
		 !host_plan_needs_confirming(question, plan->nodes) &&
		 (uint32_t) bit_set_count(test->nodes) ==
			 cop_nodes_count(plan->nodes))
		fault = "counts too many CPUs";
	job_ptr->start_time = start_time;
	job_ptr->total_cpus = total_cpus;
	host_write_bitmap(test->nodes, plan->nodes);
	return fault;
}

/*
 * cons_tres overlooks a job that has cores but no task on a node, and lets a
 * job of an exclusive partition in beside it. The planner keeps that job out.
 */
static bool _breaks_exclusivity(const host_question_t *question,
				const outcome_t *stock)
{
	if (!question->shape.alone)
		return false;
	COP_EACH_NODE (node, stock->nodes) {
		const cop_node_line_t *line =
			&question->rooms.timeline->nodes[node];

		for (uint32_t i = 0; i < line->count; i++)
			if (line->tenants[i].taskless &&
			    line->tenants[i].end > stock->start)
				return true;
	}
	return false;
}

/* RET what is wrong with our answer, or NULL */
static const char *_find_fault(const host_question_t *question,
			       host_answered_t by, const outcome_t *ours,
			       const outcome_t *stock)
{
	bool has_room = stock->placed && !_breaks_exclusivity(question, stock);

	if (!ours->placed)
		return has_room ? "finds no room" : NULL;
	if (has_room && ours->start > stock->start)
		return "starts it later";
	return by == HOST_BY_PLAN ? _check_plan(question, ours) : NULL;
}

static char *_describe(const host_question_t *question,
		       const outcome_t *outcome)
{
	char when[64] = "once", *names, *text;
	bitstr_t *bitmap;

	if (!outcome->placed)
		return xstrdup("no room");
	bitmap = bit_alloc(bit_size(question->test->nodes));
	host_write_bitmap(bitmap, outcome->nodes);
	names = bitmap2node_name(bitmap);
	if (outcome->start)
		slurm_make_time_str((time_t *) &outcome->start, when,
				    sizeof(when));
	text = xstrdup_printf("%s at %s", names, when);
	xfree(names);
	FREE_NULL_BITMAP(bitmap);
	return text;
}

static void _log(const host_question_t *question, const char *fault,
		 const outcome_t *ours, const outcome_t *stock)
{
	char *our_text = _describe(question, ours);
	char *stock_text = _describe(question, stock);

	if (fault)
		error("coppice: %pJ: the planner %s: it says %s, and cons_tres says %s",
		      question->test->job_ptr, fault, our_text, stock_text);
	else
		debug("coppice: %pJ: the planner says %s, and cons_tres says %s",
		      question->test->job_ptr, our_text, stock_text);
	xfree(our_text);
	xfree(stock_text);
}

extern bool host_compare_answers(host_question_t *question,
				 host_answer_t *answer)
{
	outcome_t stock = _ask_stock(question), ours;
	const char *fault;

	*answer = host_answer_question(question);
	ours = _read_outcome(question->test, answer->rc);
	fault = answer->by == HOST_BY_STOCK ?
			NULL :
			_find_fault(question, answer->by, &ours, &stock);
	if (fault || get_log_level() >= LOG_LEVEL_DEBUG)
		_log(question, fault, &ours, &stock);
	free(ours.nodes);
	free(stock.nodes);
	return fault;
}
