/* controller.h - what a live slurmctld has spent and done */
#ifndef COP_BENCH_CONTROLLER_H
#define COP_BENCH_CONTROLLER_H

#include <stdint.h>
#include <sys/types.h>

/* Some of sdiag's figures */
typedef struct {
	uint32_t submitted, started, cancelled; /* jobs */
	uint32_t passes; /* of the main scheduler */
	uint32_t cycles; /* of backfill */
	uint32_t depth; /* jobs that the last cycle tried */
} controller_counts_t;

/* Comes first. These functions all exit on failure. */
extern void controller_watch(pid_t pid);

/* RET the CPU milliseconds of the whole process */
extern double controller_time(void);

/* RET the CPU milliseconds of the live threads that match the glob, or 0 */
extern double controller_thread_time(const char *pattern);

/* RET the most resident memory that it has had */
extern double controller_peak_megabytes(void);

extern controller_counts_t controller_counts(void);

/* Lets the partition "main" start jobs, on these nodes unless they are NULL. */
extern void controller_open_partition(char *nodes);

#endif
