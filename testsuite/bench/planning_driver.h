/* planning_driver.h - the parts of planning_driver */
#ifndef COP_PLANNING_DRIVER_H
#define COP_PLANNING_DRIVER_H

#include "testsuite/bench/placement_job.h"

#define NODE_GPUS 8

/* A job of the site's usual mix */
typedef struct {
	job_t job; /* without its account */
	uint32_t nodes, gpus; /* of each node */
	uint32_t account;
} draw_t;

extern draw_t mix_draw(uint64_t *seed);

/* RET the drawn job with its account, whose name lasts until the next call */
extern job_t mix_job(const draw_t *draw);

/* The driver's commands. Each exits on failure. */
extern void fill_part(uint32_t slice);
extern void fill_rest(uint32_t slice);
extern void fill_queue(uint32_t job_count);
extern void measure_cycle(uint32_t most_turns);
extern void measure_start(uint32_t node_count);
extern void measure_stream(uint32_t pace);

#endif
