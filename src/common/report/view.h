/* view.h - the part of a ledger that someone asks for, and may see */
#ifndef COP_VIEW_H
#define COP_VIEW_H

#include "src/common/ledger/job.h"
#include "src/common/util/error.h"

/* All zeros sees everything. */
typedef struct {
	/* If set, sees only the use that such a job has a part in */
	bool (*owns)(void *arg, uint32_t job);
	void *arg;
	bool no_pools; /* may not see partitions, and so their sizes */
} cop_viewer_t;

/* Each is NULL for all. A pool's name serves as a partition's. */
typedef struct {
	const char *queue, *partition, *user;
} cop_filter_t;

typedef struct {
	cop_viewer_t viewer;
	const char *user;
	const cop_queue_t *queue; /* root for all */
	const cop_pool_t *pool; /* NULL for all */
	cop_map_t reached; /* the associations and shares of the jobs in view */
} cop_view_t;

/* RET 0, or -1 with err set if the viewer may see no queue at all */
extern int cop_viewer_check(const cop_viewer_t *viewer, cop_error_t *err);

/* RET 0, or -1 with err set if the filter names nothing that may be seen */
extern int cop_view_open(cop_view_t *view, const cop_ledger_t *ledger,
			 const cop_viewer_t *viewer, const cop_filter_t *filter,
			 cop_error_t *err);

/* Call it after a failed cop_view_open() too. */
extern void cop_view_close(cop_view_t *view);

extern bool cop_view_has_pool(const cop_view_t *view, const cop_pool_t *pool);
extern bool cop_view_has_share(const cop_view_t *view,
			       const cop_share_t *share);
extern bool cop_view_has_assoc(const cop_view_t *view,
			       const cop_queue_assoc_t *assoc);
extern bool cop_view_has_job(const cop_view_t *view, const cop_job_t *job);

/* RET whether what the share's jobs hold and ask for may be shown */
extern bool cop_view_has_use(const cop_view_t *view, const cop_share_t *share);

/* RET whether the queue and the view's queue lie one within the other */
extern bool cop_view_has_queue(const cop_view_t *view,
			       const cop_queue_t *queue);

#endif
