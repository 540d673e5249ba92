/* conf.h - read coppice.conf */
#ifndef COP_CONF_H
#define COP_CONF_H

#include "src/common/policy/policy.h"
#include "src/common/util/error.h"

/*
 * Reads path and what it includes.
 * OUT errors - gets a new string, "FILE:LINE: message", for each mistake, in
 *	the order of the lines
 * OUT copy - unless NULL, on success gets a new string that holds all that
 *	was read, for cop_conf_restore()
 * RET the policy, or NULL with at least one error
 */
extern cop_policy_t *cop_conf_load(const char *path, cop_vec_t *errors,
				   char **copy);

/* The same from text, which errors and origins call name. */
extern cop_policy_t *cop_conf_parse(const char *name, const char *text,
				    cop_vec_t *errors);

/*
 * Reads a file in which a copy from cop_conf_load() was saved. It opens no
 * other file, and origins are those of the files first read.
 */
extern cop_policy_t *cop_conf_restore(const char *path, cop_vec_t *errors);

#endif
