/* answer.h - what slurmctld tells the command */
#ifndef COP_HOST_ANSWER_H
#define COP_HOST_ANSWER_H

#include "src/plugins/host/host.h"

#include "src/common/report/ticket_queue.h"
#include "src/common/report/status.h"

typedef struct {
	json_object *document;
	cop_status_t *status; /* still to be written into it, or NULL */
} host_answer_t;

/* Under the locks of a refresh. Reads all that the asker may see. */
extern host_answer_t host_answer_begin(const cop_ticket_t *ticket);

/* No lock. Frees answer. RET its text, for xfree() */
extern char *host_answer_finish(host_answer_t *answer);

/* explain.c: adds "jobs" to document. RET 0, or -1 with err set */
extern int host_explain(const cop_job_name_t *name, uid_t uid,
			json_object *document, cop_error_t *err);

/* RET the bits of PrivateData that bind the user */
extern uint16_t host_private_data(uid_t uid);

/* As sinfo is refused where either is private */
#define HOST_PRIVATE_POOLS (PRIVATE_DATA_PARTITIONS | PRIVATE_DATA_NODES)

#endif
