/*
 * hosts.h - host lists such as n[01-16,20],r[1-2]n[1-8], read without expanding
 *
 * A short list can stand for a million names. Each function takes a list that
 * cop_value_hosts() has passed, and looks at its first term: the text up to a
 * comma outside brackets.
 */
#ifndef COP_HOSTS_H
#define COP_HOSTS_H

#include <stdbool.h>
#include <stddef.h>

extern size_t cop_hosts_term_length(const char *term);

/* RET how many host names the term stands for */
extern size_t cop_hosts_term_count(const char *term);

/* RET whether the term has name. As in Slurm, n[08-10] has n08 and not n8. */
extern bool cop_hosts_term_has(const char *term, const char *name);

#endif
