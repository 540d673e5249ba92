/*
 * period.h - the answer to coppice report
 *
 * In two steps, as the ledger can be read only while the scheduler is held up:
 * a quick look at what the asker may see, and then the slow reading of the
 * store.
 */
#ifndef COP_PERIOD_H
#define COP_PERIOD_H

#include "src/common/report/json.h"
#include "src/common/report/question.h"
#include "src/common/report/view.h"
#include "src/common/totals/store.h"

/* In one report. Any user may ask, and each queue takes slurmctld's memory. */
#define COP_PERIOD_MAX_QUEUES 25000
#define COP_PERIOD_MAX_PLOTTED 5000

typedef struct cop_period_request cop_period_request_t;

/*
 * Borrows nothing.
 * IN ledger - NULL while there is no policy
 * RET the request, or NULL with err set if the viewer may see no pool
 */
extern cop_period_request_t *
cop_period_request_create(const cop_ledger_t *ledger,
			  const cop_viewer_t *viewer,
			  const cop_question_t *question, cop_error_t *err);

extern void cop_period_request_destroy(cop_period_request_t *request);

/*
 * IN go_on - as for cop_store_sum_up()
 * RET a new document, which may have only "error"; or NULL if go_on ended it
 */
extern json_object *cop_period_report(cop_store_t *store,
				      const cop_period_request_t *request,
				      bool (*go_on)(void));

#endif
