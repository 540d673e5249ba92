/* plan.c - the planner, which stands in front of select/cons_tres */
#include "src/plugins/host/plan/plan.h"

#include "src/common/report/json.h"
#include "src/plugins/host/plan/compare.h"

static const char *const answer_names[HOST_BY_KINDS] = {
	[HOST_BY_PLAN] = "planned",  [HOST_BY_REFUSAL] = "refused",
	[HOST_BY_CHOICE] = "chosen", [HOST_BY_SIFTING] = "sifted",
	[HOST_BY_STOCK] = "stock",
};

static const char *const reason_names[HOST_UNJUDGED_KINDS] = {
	[HOST_UNJUDGED_LAYOUT] = "layout",
	[HOST_UNJUDGED_GRES] = "gres",
	[HOST_UNJUDGED_NETWORK] = "network",
	[HOST_UNJUDGED_LICENSES] = "licenses",
	[HOST_UNJUDGED_RESERVATION] = "reservation",
	[HOST_UNJUDGED_SHARING] = "sharing",
	[HOST_UNJUDGED_PREEMPTION] = "preemption",
	[HOST_UNJUDGED_NODES] = "nodes",
	[HOST_UNJUDGED_REFUSED] = "overruled",
};

static bool is_on, compares;

static struct {
	uint64_t answers[HOST_BY_KINDS];
	uint64_t fallbacks[HOST_UNJUDGED_KINDS];
	uint64_t compared, differences;
} counts;

/* A reservation is placed as a job of id 0, and a job may ask for no nodes. */
static bool _is_for_planner(const cop_job_test_t *test)
{
	const job_record_t *job_ptr = test->job_ptr;

	return is_on && job_ptr->job_id && job_ptr->details &&
	       job_ptr->part_ptr && test->min_nodes &&
	       test->min_nodes <= test->max_nodes &&
	       test->req_nodes <= test->max_nodes &&
	       bit_size(test->nodes) == node_record_count;
}

static void _count(const job_record_t *job_ptr, host_answered_t by,
		   host_unjudged_t why)
{
	counts.answers[by]++;
	if (by != HOST_BY_STOCK)
		return;
	counts.fallbacks[why]++;
	debug("coppice: %pJ: the planner leaves it to cons_tres: %s", job_ptr,
	      reason_names[why]);
}

/* Under gang scheduling, any job may get CPUs that others have. */
extern void host_plan_read_parameters(void)
{
	is_on = !xstrcasestr(slurm_conf.topology_param, "NoCoppicePlanner") &&
		!(slurm_conf.preempt_mode & PREEMPT_MODE_GANG);
	compares =
		xstrcasestr(slurm_conf.topology_param, "CheckCoppicePlanner");
}

extern bool host_plan_is_on(void)
{
	return is_on;
}

extern int host_plan_select(const cop_job_test_t *test)
{
	host_question_t question;
	host_answer_t answer;

	if (!_is_for_planner(test))
		return host.stock_select(test);
	if (host_shape_escapes(test)) {
		/* Or the notes would pile up, where all jobs are like this one.
		 */
		host_rooms_catch_up();
		_count(test->job_ptr, HOST_BY_STOCK, HOST_UNJUDGED_SHARING);
		return host.stock_select(test);
	}
	host_question_open(&question, test);
	if (compares)
		counts.differences += host_compare_answers(&question, &answer);
	else
		answer = host_answer_question(&question);
	counts.compared += compares;
	_count(test->job_ptr, answer.by, question.unjudged);
	host_question_close(&question);
	return answer.rc;
}

extern int host_plan_select_beside(const cop_job_test_t *test,
				   cop_company_t company)
{
	int rc;

	host_question_set_company(company);
	rc = host_plan_select(test);
	host_question_set_company((cop_company_t){ 0 });
	return rc;
}

extern bool host_plan_foresee(const cop_job_test_t *test, bool *fits)
{
	host_question_t question;
	bool known;

	if (!_is_for_planner(test) || host_shape_escapes(test) ||
	    test->job_ptr->license_list)
		return false;
	host_question_open(&question, test);
	known = host_answer_foresee(&question, fits);
	host_question_close(&question);
	return known;
}

extern void host_plan_write_counts(json_object *to)
{
	json_object *answers = cop_json_object(to, "answers");
	json_object *fallbacks = cop_json_object(to, "fallbacks");

	cop_json_bool(to, "enabled", is_on);
	for (int by = 0; by < HOST_BY_KINDS; by++)
		cop_json_number(answers, answer_names[by], counts.answers[by]);
	for (int why = HOST_JUDGED + 1; why < HOST_UNJUDGED_KINDS; why++)
		cop_json_number(fallbacks, reason_names[why],
				counts.fallbacks[why]);
	cop_json_number(to, "compared", counts.compared);
	cop_json_number(to, "differences", counts.differences);
}
