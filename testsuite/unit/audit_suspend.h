/* audit_suspend.h - what is promised under PreemptMode=SUSPEND */
#ifndef COP_AUDIT_SUSPEND_H
#define COP_AUDIT_SUSPEND_H

#include "testsuite/unit/audit_sums.h"

/* The sim's hooks, with the site as their arg */
extern bool audit_pick(cop_sim_query_t *query);
extern void audit_resume(cop_sim_t *cluster, const cop_sim_job_t *job);
extern void audit_advance(cop_sim_t *cluster, time_t until);

/* For the rest of the audit: of a start, of a victim, and after each second */
extern void audit_room_at_start(site_t *site, const cop_sim_job_t *job);
extern void audit_way_of_going(const cop_sim_preemption_t *preemption);
extern void audit_suspensions(site_t *site);

/* IN gone - has the claim's victims, which are the preemptions from first on */
extern void audit_requeues(const try_t *made, size_t first, gone_set_t *gone);

#endif
