/* advice.h - warnings about a policy that loads */
#ifndef COP_ADVICE_H
#define COP_ADVICE_H

#include "src/common/policy/policy.h"
#include "src/common/util/error.h"
#include "src/common/util/text.h"

/* Adds a new, printable "FILE:LINE: message"; origin.file may be NULL. */
extern void cop_advice_add(cop_vec_t *warnings, cop_origin_t origin,
			   const char *format, ...) COP_PRINTF(3, 4);

/* Adds that the word of guess names no such thing, and what may be meant. */
extern void cop_advice_unknown(cop_vec_t *warnings, cop_origin_t origin,
			       const char *noun, const cop_guess_t *guess);

/* Adds what the policy alone shows. */
extern void cop_advice_on_policy(const cop_policy_t *policy,
				 cop_vec_t *warnings);

/*
 * Adds where the policy and the cluster disagree. Returns in a bounded time,
 * whatever state slurm.conf, slurmctld and slurmdbd are in.
 * RET whether slurmctld answered
 */
extern bool cop_advice_on_cluster(const cop_policy_t *policy,
				  cop_vec_t *warnings);

#endif
