/* warnings.h - warnings about a policy that loads */
#ifndef COP_WARNINGS_H
#define COP_WARNINGS_H

#include "src/common/policy/policy.h"
#include "src/common/util/error.h"
#include "src/common/util/text.h"

/* Adds a new, printable "FILE:LINE: message"; origin.file may be NULL. */
extern void cop_warn(cop_vec_t *warnings, cop_origin_t origin,
		     const char *format, ...) COP_PRINTF(3, 4);

/* Adds "unknown NOUN WORD", with the best guess if there is one. */
extern void cop_warn_unknown(cop_vec_t *warnings, cop_origin_t origin,
			     const char *noun, const cop_guess_t *guess);

/* RET whether the keys of wide match every job that those of narrow do */
extern bool cop_match_covers(const cop_match_t *wide,
			     const cop_match_t *narrow);

/* teams.c: a part of cop_warn_about_policy() */
extern void cop_warn_about_teams(const cop_policy_t *policy,
				 cop_vec_t *warnings);

/* Adds the warnings that need no cluster. */
extern void cop_warn_about_policy(const cop_policy_t *policy,
				  cop_vec_t *warnings);

/*
 * Adds a warning wherever the policy and the cluster disagree. Returns in a
 * bounded time, whatever state slurm.conf, slurmctld and slurmdbd are in.
 * RET whether slurmctld answered
 */
extern bool cop_warn_about_cluster(const cop_policy_t *policy,
				   cop_vec_t *warnings);

#endif
