/* scene.h - what the suites of examples on the fake cluster have in common */
#ifndef COP_SCENE_H
#define COP_SCENE_H

#include <string.h>

#include "testsuite/unit/fake.h"
#include "testsuite/unit/unit.h"

/* The cluster of the test that is running */
extern fake_t *fake;

/* Replaces it. The old one's ledger must equal its recount. */
extern void scene_open(const char *conf, uint32_t nodes, int cpus);

/* Gives each of count nodes, from first on, GPUs of a type or of none. */
extern void scene_gpus(uint32_t first, uint32_t count, int gpus,
		       const char *type);

extern void scene_check(void);

/* RET the number of a queue's running jobs, or with NULL of all */
extern int scene_running(const char *queue);

/* RET a queue's stake in the pool main */
extern const cop_tres_share_t *scene_tres_share(const char *queue,
						const char *resource);

/* RET the job's first job part, after a review */
extern const cop_job_part_t *scene_job_part(const fake_job_t *job);

/* RET a suite of those tests, in UTC, each of which closes its cluster */
extern Suite *scene_suite(const char *name, const TTest *const *tests,
			  size_t count);

#define assert_near(a, b) ck_assert_double_eq_tol(a, b, 1e-6)
#define assert_says(text, part)                                                \
	ck_assert_msg((text) && strstr(text, part), "\"%s\" lacks \"%s\"",     \
		      (text) ? (text) : "", part)

#endif
