/* cores.h - keep the cores of suspended victims from other jobs */
#ifndef COP_HOST_CORES_H
#define COP_HOST_CORES_H

#include "src/plugins/host/host.h"

/* Some cores on some nodes. All zeros is none. */
typedef struct {
	bitstr_t *nodes;
	bitstr_t **on; /* by node; NULL where there is none */
} host_cores_t;

/* Adds the cores that the job has, or had until it was suspended. */
extern void host_cores_add(host_cores_t *cores, const job_record_t *job_ptr);

/* Adds the cores that the job had on the nodes of its node_bitmap_cg. */
extern void host_cores_add_completing(host_cores_t *cores,
				      const job_record_t *job_ptr);

/* RET whether the job has some of the cores */
extern bool host_cores_meet(const host_cores_t *cores,
			    const job_record_t *job_ptr);

/*
 * RET what the test's reservations keep from the job, and those cores too. The
 *	caller frees its exc_cores alone.
 */
extern resv_exc_t host_cores_exclude(const host_cores_t *cores,
				     const cop_job_test_t *test);

extern void host_cores_free(host_cores_t *cores);

/* RET the cores of all suspended victims, until one of those changes */
extern const host_cores_t *host_cores_kept(void);

/* RET whether the selector could give the job some of those cores */
extern bool host_cores_bind(const cop_job_test_t *test);

/* As host_plan_select(). Only a claim gets a job any of those cores. */
extern int host_cores_select(const cop_job_test_t *test);

#endif
