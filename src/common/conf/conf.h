/* conf.h - read coppice.conf */
#ifndef COP_CONF_H
#define COP_CONF_H

#include "src/common/policy/policy.h"
#include "src/common/util/error.h"

/* What one policy may hold, all of its files together */
#define COP_CONF_MAX_BYTES (16 << 20)
#define COP_CONF_MAX_LINE (256 << 10) /* bytes, with its continuations */
#define COP_CONF_MAX_FILES 1000
#define COP_CONF_MAX_NESTING 8 /* of Include */
#define COP_CONF_MAX_QUEUES 20000
#define COP_CONF_MAX_LIMITS 200000
#define COP_CONF_MAX_MATCHES 50000
#define COP_CONF_MAX_SHARES 50000
#define COP_CONF_MAX_CLASSES 1000
#define COP_CONF_MAX_POOLS 1000
#define COP_CONF_MAX_WINDOWS 1000
#define COP_CONF_MAX_ITEMS 1000000 /* in lists of names and dates */
#define COP_CONF_MAX_RESOURCES 48 /* the rest is for what the cluster has */
#define COP_CONF_MAX_ERRORS 1000 /* reading stops there */

/*
 * Reads path and what it includes. Each must be a regular file.
 * OUT errors - gets a new string, "FILE:LINE: message", for each mistake, in
 *	the order of the lines; "FILE: message" if path cannot be read
 * OUT copy - unless NULL, on success gets a new string that holds all that
 *	was read, for cop_conf_restore()
 * RET the policy, or NULL with at least one error
 */
extern cop_policy_t *cop_conf_load(const char *path, cop_vec_t *errors,
				   char **copy);

/* As cop_conf_load(), but path may be a pipe or a device, so this may block. */
extern cop_policy_t *cop_conf_load_stream(const char *path, cop_vec_t *errors);

/* As cop_conf_load(), but from text. name is its file name in messages. */
extern cop_policy_t *cop_conf_parse(const char *name, const char *text,
				    cop_vec_t *errors);

/*
 * Reads a file in which a copy from cop_conf_load() was saved. It opens no
 * other file, and origins are those of the files first read.
 */
extern cop_policy_t *cop_conf_restore(const char *path, cop_vec_t *errors);

#endif
