/* tables.h - a status or a plan, as tables */
#ifndef COP_TABLES_H
#define COP_TABLES_H

#include "src/common/report/json.h"

typedef struct {
	const char *resource; /* the one to show, or NULL */
	bool all; /* every resource, limit and claim */
} cop_detail_t;

/* RET whether a pool's table for that resource is shown */
extern bool cop_detail_shows(const cop_detail_t *detail, json_object *pool,
			     const char *resource);

/* RET false, with a message, if no pool has the resource that was asked for */
extern bool cop_detail_is_known(const cop_detail_t *detail,
				json_object *status);

/* queues.c: the tables of each pool, and its waiting jobs */
extern void cop_print_pools(json_object *status, const cop_detail_t *detail);

/* lists.c */
extern void cop_print_limits(json_object *status, const cop_detail_t *detail);
extern void cop_print_claims(json_object *status, const cop_detail_t *detail);

/* changes.c: the plan, with what differs from the status */
extern void cop_print_plan(json_object *status, json_object *plan,
			   const cop_detail_t *detail);

/* between.c: the lines below a pool's table, and below all its tables */
extern void cop_print_borrowers(json_object *pool, const char *resource,
				const cop_detail_t *detail);
extern void cop_print_share_rules(json_object *pool);

/* between.c: RET a new string on the holder's "share_window", or NULL */
extern char *cop_share_window_text(json_object *holder);

/* teams.c: the lines below a pool's table, and the list of running jobs */
extern void cop_print_teams(json_object *pool, const char *resource,
			    const cop_detail_t *detail);
extern void cop_print_running(json_object *status);

#endif
