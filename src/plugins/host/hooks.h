/*
 * hooks.h - what the plugins call in the library that they share
 *
 * Unless its comment says otherwise, slurmctld holds the job write lock around
 * each of these, and that lock is what guards the library's state.
 */
#ifndef COP_HOOKS_H
#define COP_HOOKS_H

#include "src/plugins/compat/preempt.h"

/* The arguments of select_p_job_test() */
typedef struct {
	job_record_t *job_ptr;
	bitstr_t *nodes;
	uint32_t min_nodes, max_nodes, req_nodes;
	uint16_t mode;
	list_t *candidates;
	list_t **victims;
	resv_exc_t *resv_exc;
	will_run_data_t *will_run;
} cop_job_test_t;

typedef int cop_selector_t(const cop_job_test_t *test);

/* Clients load the wrapper too, so it opens the library only in slurmctld. */
typedef struct {
	/* Tells the library that the wrapper is there, and what it wraps. */
	void (*attach)(cop_selector_t *stock);
	cop_selector_t *select;
	void (*changed)(job_record_t *job_ptr);
	/* The selector has read the nodes anew. Under the node write lock. */
	void (*renewed)(void);
	bool (*may_resume)(job_record_t *job_ptr);
} cop_select_hooks_t;

extern const cop_select_hooks_t cop_host_select_hooks;

/* No lock. RET an error, after logging the line that slurm.conf needs */
extern int cop_host_check_setup(void);

/* No lock, and in slurmscriptd too. RET the site's own plugin, or NULL */
extern const char *cop_host_burst_buffer_type(void);

/* Reads coppice.conf and builds the ledger. Fatal with no policy to go on. */
extern void cop_host_start(void);

/* No lock. Starts the library's threads; or ends them, and saves the totals. */
extern void cop_host_run(void);
extern void cop_host_pause(void);

/* No lock, and never waits. RET the reply to "show bbstat", for xfree() */
extern char *cop_host_ask(uint32_t argc, char **argv, uint32_t uid);

/*
 * Under read locks. Fills in a queue's defaults; may leave a note.
 * RET EAGAIN if the name service has yet to say who submits the job
 */
extern int cop_host_prepare(job_desc_msg_t *job_desc, char **note);

/* RET a Slurm error code, with the reason in refusal */
extern int cop_host_admit(job_desc_msg_t *job_desc, char **refusal);
extern int cop_host_update(job_desc_msg_t *changes, job_record_t *job_ptr,
			   char **refusal);

/* The job that was admitted last now has a record. RET as above */
extern int cop_host_submitted(job_record_t *job_ptr, char **refusal);

/* The record is changing; it is read when it is next needed. */
extern void cop_host_changed(job_record_t *job_ptr);

/* RET whether the job may try to start in the partition that it points at */
extern bool cop_host_gate(job_record_t *job_ptr, bool test_only);

extern void cop_host_end_pass(void);

/* RET whether a goes before b, where that is not left to Slurm */
extern bool cop_host_goes_before(const job_queue_rec_t *a,
				 const job_queue_rec_t *b);

extern bool cop_host_is_candidate(const job_record_t *job_ptr);

#endif
