/* conf.h - what the model of Slurm takes from slurm.conf */
#ifndef COP_SIM_CONF_H
#define COP_SIM_CONF_H

#include <stdbool.h>
#include <stdint.h>

/* A NodeName line, for one node. Lists have commas. Only name is owned. */
typedef struct {
	char *name;
	int cpus, mem, gpus; /* less what is specialised; mem is in MB */
	const char *gpu_type; /* a100, or NULL */
	const char *gres; /* all other kinds and types: fpga:2,gpu:t4:1 */
	const char *partitions, *features;
	int cpu_unit; /* the CPUs that are handed out together; 0 is 1 */
	uint32_t weight;
	uint32_t leaf; /* its switch, numbered from 0 */
	bool down;
} cop_sim_node_t;

/* A PartitionName line. All zeros is as Slurm has it by default. */
typedef struct {
	const char *name;
	uint32_t max_time, default_time; /* seconds, as all times; 0 for none */
	int tier; /* PriorityTier, less 1 */
	int job_factor; /* PriorityJobFactor, less 1 */
	bool exclusive; /* OverSubscribe=EXCLUSIVE */
	bool exclusive_user;
	bool no_preemption; /* PreemptMode=OFF on this line */
} cop_sim_partition_t;

/* The keys of priority/multifactor. With no weight, the oldest job is first. */
typedef struct {
	uint32_t age, fair_share, job_size, partition; /* PriorityWeight... */
	bool favor_small;
	bool basic; /* priority/basic: a requeued job keeps its place */
	uint32_t max_age, half_life, calc_period;
} cop_sim_priority_t;

/* The keys that hold for the whole cluster */
typedef struct {
	uint32_t requeue_delay;
	uint32_t exempt_time; /* PreemptExemptTime */
	uint32_t batch_sched_delay, sched_interval;
	uint32_t default_queue_depth;
	uint32_t bf_interval; /* 0 turns backfill off */
	uint32_t bf_window, bf_resolution;
	uint32_t bf_max_job_array_resv;
	uint32_t bf_max_job_test, bf_max_job_user, bf_max_job_part; /* 0: any */
	cop_sim_priority_t priority;
} cop_sim_conf_t;

/* Slurm's own defaults */
#define COP_SIM_DEFAULT_CONF                                                   \
	((cop_sim_conf_t){ .requeue_delay = 120,                               \
			   .batch_sched_delay = 3,                             \
			   .sched_interval = 60,                               \
			   .default_queue_depth = 100,                         \
			   .bf_interval = 30,                                  \
			   .bf_window = 24 * 3600,                             \
			   .bf_resolution = 60,                                \
			   .bf_max_job_array_resv = 20,                        \
			   .bf_max_job_test = 500,                             \
			   .priority = { .max_age = 7 * 24 * 3600,             \
					 .half_life = 7 * 24 * 3600,           \
					 .calc_period = 300 } })

#endif
