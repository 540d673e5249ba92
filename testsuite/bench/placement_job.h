/* placement_job.h - jobs that start at once or not at all, through libslurm */
#ifndef COP_PLACEMENT_JOB_H
#define COP_PLACEMENT_JOB_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* salloc's options. 0 or NULL leaves an option out. */
typedef struct {
	uint32_t min_nodes;
	uint32_t max_nodes;
	uint32_t tasks;
	uint32_t cpus_per_task;
	uint32_t tasks_per_node;
	uint32_t tasks_per_socket;
	uint32_t gpus;
	uint32_t gpus_per_node;
	uint32_t gpus_per_task;
	uint32_t cpus_per_gpu;
	uint32_t nics; /* --tres-per-job, which no command has */
	uint32_t mem_per_cpu;
	uint32_t mem_per_node;
	uint32_t mem_per_gpu;
	uint32_t minutes;
	uint32_t switches;
	bool wait_is_over; /* --switches=N@0 */
	bool exclusive;
	bool bind_gpus;
	bool spread;
	bool contiguous;
	char *partition;
	char *required;
	char *excluded;
	char *licenses;
	char *account;
	char *user; /* who asks; the default is root */
} job_t;

/* Connects, or exits. The nodes must be n1, n2, and so on. */
extern void job_init(void);

/* RET the job's id, or 0 if it cannot start now; exits on any other failure */
extern uint32_t job_start(const job_t *job, bool on_stock);

/* RET the id of a batch job, which waits its turn; exits on failure */
extern uint32_t job_submit_batch(const job_t *job);

/* Accepts 0. */
extern void job_cancel(uint32_t id);

extern void job_print(FILE *out, const job_t *job);

/* RET "n1,n5" for the nodes that are chosen, or NULL for none; caller frees */
extern char *job_node_list(const bool *chosen, uint32_t node_count);

#endif
