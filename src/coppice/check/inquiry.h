/* inquiry.h - what check asks of a live cluster */
#ifndef COP_INQUIRY_H
#define COP_INQUIRY_H

#include "src/coppice/check/advice.h"
#include "src/coppice/check/site.h"

/*
 * Each inquiry runs in a process of its own, and need free nothing. It calls
 * cop_inquiry_answered() when its daemon has answered. RET 0, or -1 if the
 * daemon gave no answer
 */
typedef int cop_inquiry_t(const cop_policy_t *policy, cop_vec_t *warnings);

extern cop_inquiry_t cop_inquire_site; /* compare.c */
extern cop_inquiry_t cop_inquire_amounts; /* amounts.c */
extern cop_inquiry_t cop_inquire_accounting; /* accounting.c */
extern cop_inquiry_t cop_inquire_suspended; /* suspended.c */

/* Ends the time limit on the inquiry. */
extern void cop_inquiry_answered(void);

/* overlap.c: where partitions share nodes but not a pool */
extern void cop_advice_on_overlaps(const cop_policy_t *policy,
				   const cop_site_t *site, cop_vec_t *warnings);

#endif
