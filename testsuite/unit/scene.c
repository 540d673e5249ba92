/* scene.c - what the suites of examples on the fake cluster have in common */
#include "testsuite/unit/scene.h"

#include <stdlib.h>

#include "src/common/ledger/check.h"

fake_t *fake;

static void _close(void)
{
	if (!fake)
		return;
	scene_check();
	fake_destroy(fake);
	fake = NULL;
}

extern void scene_open(const char *conf, uint32_t nodes, int cpus)
{
	_close();
	fake = fake_create(conf, nodes, cpus);
}

extern void scene_gpus(uint32_t first, uint32_t count, int gpus,
		       const char *type)
{
	for (uint32_t i = first; i < first + count; i++) {
		fake->nodes[i].has[FAKE_GPU] = gpus;
		fake->nodes[i].type = type;
	}
	fake_sync(fake);
}

extern void scene_check(void)
{
	cop_error_t err;

	if (cop_ledger_check(fake->ledger, &err))
		ck_abort_msg("%s", err.text);
}

extern int scene_running(const char *queue)
{
	int count = 0;

	COP_EACH (const fake_job_t, job, &fake->live)
		count += fake_runs(job) &&
			 (!queue || !strcmp(job->queue, queue));
	return count;
}

extern const cop_tres_share_t *scene_tres_share(const char *queue,
						const char *resource)
{
	cop_shares_divide(fake->ledger);
	return &fake_share(fake, queue, "main")
			->of[fake_resource(fake, resource)];
}

extern const cop_job_part_t *scene_job_part(const fake_job_t *job)
{
	fake_review(fake);
	return fake_record(fake, job)->parts;
}

extern Suite *scene_suite(const char *name, const TTest *const *tests,
			  size_t count)
{
	Suite *suite = suite_create(name);

	setenv("TZ", "UTC0", 1);
	tzset();
	for (size_t i = 0; i < count; i++) {
		TCase *tcase = tcase_create(tests[i]->name);

		tcase_add_checked_fixture(tcase, NULL, _close);
		tcase_set_timeout(tcase, unit_rounds(300));
		tcase_add_test(tcase, tests[i]);
		suite_add_tcase(suite, tcase);
	}
	return suite;
}
