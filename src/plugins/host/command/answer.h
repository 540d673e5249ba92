/* answer.h - what slurmctld tells the command */
#ifndef COP_HOST_ANSWER_H
#define COP_HOST_ANSWER_H

#include "src/plugins/host/host.h"

#include "src/common/report/period.h"
#include "src/common/report/ticket_queue.h"
#include "src/common/report/status.h"

typedef struct {
	json_object *document; /* NULL for a report */
	cop_status_t *status; /* still to be written into it, or NULL */
	cop_period_request_t *report; /* for the keeper to answer, or NULL */
} host_answer_t;

/* Under the locks of a refresh. Reads all that the asker may see. */
extern host_answer_t host_answer_begin(const cop_ticket_t *ticket);

/* No lock, and not for a report. Frees answer. RET its text, for xfree() */
extern char *host_answer_finish(host_answer_t *answer);

#endif
