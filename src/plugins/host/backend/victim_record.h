/* victim_record.h - what is kept of a preempted run */
#ifndef COP_HOST_VICTIM_RECORD_H
#define COP_HOST_VICTIM_RECORD_H

#include "src/plugins/host/host.h"

typedef enum {
	HOST_VICTIM_CHOSEN, /* warned once the journal has the victim */
	HOST_VICTIM_WARNED,
	HOST_VICTIM_GONE, /* Slurm may not have saved the end yet */
} host_victim_stage_t;

/* For the line in the log: what justifies the grounds, and what is lost */
typedef struct {
	char *queue; /* the victim's */
	char *of_victim, *of_claimant;
	int resource;
	double amount;
	int64_t lost; /* seconds */
} host_figures_t;

/* One run of a job, or of all components of a heterogeneous one */
typedef struct {
	uint32_t id;
	time_t submitted; /* with restarts, this tells one run from the next */
	uint16_t restarts;

	host_victim_stage_t stage;
	bool suspends; /* it gets no warning, and is gone once suspended */
	bool signalled; /* the job gets a signal, on which it may exit */
	uint32_t grace;
	time_t since; /* when the victim came to this stage */
	uint32_t claimant;
	char *claimant_queue;
	char *grounds; /* NULL or empty if known only from Slurm's record */
	uint32_t ran; /* seconds, earlier preempted runs included */
	host_figures_t *figures; /* NULL after the warning or a restart */
} host_victim_t;

#endif
