/* cases_test.c - the reference cases of PBS's limits and of YARN's leaves */
#include <stdio.h>
#include <stdlib.h>

#include "src/common/report/json.h"
#include "testsuite/unit/sim_suite.h"

#define CASES "limits.json"

/* By the cases' names, in the order of the cluster's partitions */
static const char *const labels[] = { "default", "gpu", "ssd" };
static const char *const pools[] = { "main", "gpu", "ssd" };

static json_object *_at(json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

static const char *_text(json_object *object, const char *key)
{
	return json_object_get_string(_at(object, key));
}

static double _number(json_object *object, const char *key)
{
	return json_object_get_double(_at(object, key));
}

static bool _lists(json_object *array, const char *text)
{
	COP_JSON_EACH (item, array)
		if (!strcmp(json_object_get_string(item), text))
			return true;
	return false;
}

static void _open(void (*write)(FILE *, json_object *), json_object *example,
		  uint32_t nodes, int cpus)
{
	char *conf;
	size_t size;
	FILE *out = open_memstream(&conf, &size);

	write(out, example);
	fclose(out);
	open_cluster(conf, nodes, cpus);
	free(conf);
}

static void _write_limit(FILE *out, json_object *limit)
{
	const char *kind = _text(limit, "kind"),
		   *entity = _text(limit, "entity");
	const char *name = strchr(entity, ':');

	if (!strcmp(kind, "queued"))
		kind = _number(limit, "waiting_only") ? "Pending" : "Submitted";
	fprintf(out, "Limit=%s Max=%s=%s", kind, _text(limit, "resource"),
		_text(limit, "value"));
	if (strcmp(_text(limit, "scope"), "server") != 0)
		fprintf(out, " Queue=%s", _text(limit, "scope"));
	if (name && entity[0] == 'p')
		fprintf(out, " Account=%s", name + 1);
	else if (name)
		fprintf(out, " %.*s=%s", (int) (name - entity), entity,
			name + 1);
	fputc('\n', out);
}

static void _write_limits(FILE *out, json_object *example)
{
	fputs("QueueName=q1\nQueueName=q2\n", out);
	COP_JSON_EACH (limit, _at(example, "limits"))
		_write_limit(out, limit);
}

static void _check_fate(json_object *example, size_t index,
			const cop_sim_job_t *job)
{
	json_object *expected =
		json_object_array_get_idx(_at(example, "expected"), index);
	const char *fate = "reject";
	bool over = false;
	char number[32];

	if (job)
		fate = runs(job) ? "run" : "wait";
	ck_assert_msg(!strcmp(fate, json_object_get_string(expected)),
		      "%s: job %zu: %s", _text(example, "name"), index, fate);
	if (job && runs(job)) {
		const cop_job_t *record = job->record;

		over = cop_queue_assoc_over_soft(
			record->parts->assoc, record->alloc->total->has, NULL);
	}
	snprintf(number, sizeof(number), "%zu", index);
	ck_assert_msg(over == _lists(_at(example, "over_soft"), number),
		      "%s: job %zu: over soft", _text(example, "name"), index);
}

static void _run_limits(json_object *example)
{
	json_object *jobs = _at(example, "jobs");
	size_t count = json_object_array_length(jobs);
	cop_sim_job_t **made = cop_calloc(count, sizeof(void *));

	_open(_write_limits, example, 1, 16);
	for (size_t i = 0; i < count; i++) {
		json_object *job = cop_json_at(jobs, i);

		made[i] = SUBMIT(.user = _text(job, "user"),
				 .group = _text(job, "group"),
				 .account = _text(job, "project"),
				 .queue = _text(job, "queue"),
				 .cpus = _number(job, "cpu"),
				 .mem = _number(job, "mem"));
		cop_sim_pass(sim, UINT32_MAX);
		check_ledger();
	}
	for (size_t i = 0; i < count; i++)
		_check_fate(example, i, made[i]);
	free(made);
}

START_TEST(limits_are_those_of_pbs)
{
	json_object *all = json_object_from_file(unit_cases(CASES));

	ck_assert_uint_gt(json_object_array_length(_at(all, "limits")), 0);
	COP_JSON_EACH (example, _at(all, "limits"))
		_run_limits(example);
	json_object_put(all);
}
END_TEST

static void _write_leaves(FILE *out, json_object *example)
{
	fprintf(out, "QueueName=p Users=* AutoCreate=User %s\n",
		_number(example, "fail_when_full") ?
			"LeafWhenFull=Refuse LeafCapacity=1%" :
			"");
	for (size_t i = 0; i < COP_COUNT(labels); i++) {
		double parent = _number(_at(example, "parent"), labels[i]);
		double each = _number(_at(example, "template"), labels[i]);

		if (parent > 0)
			fprintf(out,
				"Share=p Partition=%s Capacity=%g%% LeafCapacity=%.6f%%\n",
				pools[i], parent, 100 * each / parent);
	}
}

static cop_sim_job_t *_submit_leaf(json_object *example, const char *user)
{
	static const char *const lists[] = { "main", "main,gpu",
					     "main,gpu,ssd" };
	int count = json_object_object_length(_at(example, "parent"));

	skip_time(1);
	return SUBMIT(.user = user, .partitions = lists[count - 1]);
}

static void _drain(const char *user)
{
	COP_EACH (cop_sim_job_t, job, &sim->jobs)
		if (job->record && !strcmp(job->spec.user, user))
			cop_sim_end(sim, job);
}

/* Jobs are added while the active leaves alone have room. */
static void _start_leaves(json_object *example)
{
	json_object *start = _at(example, "start");
	json_object *active = _at(_at(start, "active"), "default");
	const cop_queue_t *parent = cop_queue_find(sim->ledger, "p");

	COP_JSON_EACH (name, _at(start, "jobs"))
		_submit_leaf(example, json_object_get_string(name));
	COP_EACH (const cop_queue_t, leaf, &parent->children)
		share_of(leaf->name, "main")->active = false;
	share_of("p", "main")->active_leaves = 0;
	COP_JSON_EACH (name, active)
		cop_sim_end(sim, _submit_leaf(example,
					      json_object_get_string(name)));
}

static void _check_active(json_object *example, json_object *step, size_t pool)
{
	json_object *expected = _at(_at(step, "active"), labels[pool]);
	double each = _number(_at(example, "template"), labels[pool]);
	size_t count = 0;

	cop_shares_divide(sim->ledger);
	COP_EACH (const cop_queue_t, leaf,
		  &cop_queue_find(sim->ledger, "p")->children) {
		double has = share_of(leaf->name, pools[pool])
				     ->of[COP_CPU]
				     .guaranteed;
		bool active = _lists(expected, leaf->name + strlen("p."));

		ck_assert_msg(fabs(has - active * each) < 1e-3,
			      "%s: %s has %g in %s", _text(example, "name"),
			      leaf->name, has, pools[pool]);
		count += active;
	}
	ck_assert_uint_eq(count, json_object_array_length(expected));
}

static void _run_leaves(json_object *example)
{
	_open(_write_leaves, example, 3, 100);
	sim->nodes[1].partitions = "gpu";
	sim->nodes[2].partitions = "ssd";
	cop_sim_read_nodes(sim);
	_start_leaves(example);
	COP_JSON_EACH (step, _at(example, "steps")) {
		const char *op = _text(step, "op");

		if (!strcmp(op, "submit"))
			ck_assert(!_submit_leaf(example, _text(step, "leaf")) ==
				  (bool) _number(step, "rejected"));
		else if (!strcmp(op, "drain"))
			_drain(_text(step, "leaf"));
		else
			review();
		for (size_t i = 0; i < COP_COUNT(labels); i++)
			if (_at(_at(step, "active"), labels[i]))
				_check_active(example, step, i);
	}
}

START_TEST(leaves_are_those_of_yarn)
{
	json_object *all = json_object_from_file(unit_cases(CASES));

	ck_assert_uint_gt(json_object_array_length(_at(all, "leaf_activation")),
			  0);
	COP_JSON_EACH (example, _at(all, "leaf_activation"))
		_run_leaves(example);
	json_object_put(all);
}
END_TEST

extern Suite *unit_suite(void)
{
	const TTest *tests[] = { limits_are_those_of_pbs,
				 leaves_are_those_of_yarn };

	if (!unit_cases(CASES))
		return suite_create("cases");
	return sim_suite("cases", tests, COP_COUNT(tests));
}
