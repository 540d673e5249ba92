/*
 * status.h - what coppice status and coppice plan print
 *
 * In two steps, as the ledger can be read only while the scheduler is held up:
 * a quick copy of the figures, and then the slow making of JSON from the copy.
 */
#ifndef COP_STATUS_H
#define COP_STATUS_H

#include "src/common/order/order.h"
#include "src/common/report/json.h"
#include "src/common/report/view.h"

#define COP_REASONS 11

/* squeue's words, then Resources and NotReady for what Slurm decides */
extern const char *const cop_reasons[COP_REASONS];

typedef struct cop_status cop_status_t;

/*
 * Leaves the ledger as it was, and borrows only its policy.
 * IN preempts - whether claims are carried out
 * RET the copy, or NULL with err set as by cop_view_open()
 */
extern cop_status_t *cop_status_take(const cop_order_t *order,
				     const cop_viewer_t *viewer,
				     const cop_filter_t *filter, bool preempts,
				     cop_error_t *err);

/* Accepts NULL. */
extern void cop_status_destroy(cop_status_t *status);

/* Adds "mode" and "pools" to document. */
extern void cop_status_write(const cop_status_t *status, json_object *document);

/* Also what only a real cluster has: jobs, standing, history, and the lists */
extern void cop_status_write_live(const cop_status_t *status,
				  json_object *document);

#endif
