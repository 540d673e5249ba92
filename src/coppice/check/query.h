/* query.h - the queries that "coppice check" makes of a live cluster */
#ifndef COP_QUERY_H
#define COP_QUERY_H

#include "src/coppice/check/warnings.h"
#include "src/coppice/check/ctld.h"

/*
 * Each query runs in a child process, and so need free nothing. It calls
 * cop_query_answered() once its daemon has answered.
 * RET 0, or -1 if the daemon gave no answer
 */
typedef int cop_query_t(const cop_policy_t *policy, cop_vec_t *warnings);

extern cop_query_t cop_query_names; /* names.c */
extern cop_query_t cop_query_amounts; /* amounts.c */
extern cop_query_t cop_query_accounting; /* accounting.c */
extern cop_query_t cop_query_suspended; /* suspended.c */

/* Cancels the query's timeout. */
extern void cop_query_answered(void);

/* overlap.c: where partitions share nodes but not a pool */
extern void cop_warn_about_overlaps(const cop_policy_t *policy,
				    const cop_ctld_t *ctld,
				    cop_vec_t *warnings);

/* sharing.c: where OverSubscribe=FORCE defeats preemption */
extern void cop_warn_about_sharing(const cop_ctld_t *ctld, cop_vec_t *warnings);

#endif
