/*
 * value.h - the forms of single values
 *
 * Each reads the whole of text. RET 0, or -1 with err saying what is expected.
 */
#ifndef COP_VALUE_H
#define COP_VALUE_H

#include "src/common/policy/policy.h"
#include "src/common/util/error.h"
#include "src/common/util/text.h"

/* The most characters in a name, and in each part of a queue's name */
#define COP_MAX_NAME 64

/* The characters that a pool's name may have */
#define COP_POOL_ALPHABET COP_LETTERS COP_DIGITS "_-."

/* words ends with NULL. Ignores case. RET the word's index, or -1 */
extern int cop_value_choice(const char *text, const char *const *words,
			    cop_error_t *err);

/*
 * Reads 12 or 12.5 from the start of text, in any locale.
 * RET what follows it, or NULL if there is none or it is above 1e15
 */
extern const char *cop_value_number(const char *text, double *number);

extern int cop_value_integer(const char *text, int64_t least, int64_t most,
			     int64_t *number, cop_error_t *err);

/* 12.5%, up to 100% */
extern int cop_value_percent(const char *text, double *fraction,
			     cop_error_t *err);

/* MB, or with K, M, G, T or P */
extern int cop_value_memory(const char *text, double *mb, cop_error_t *err);

/* RET whether text is one of Slurm's words for no limit */
extern bool cop_value_is_unlimited(const char *text);

/* Seconds, or [days-]hh:mm:ss */
extern int cop_value_duration(const char *text, int64_t *seconds,
			      cop_error_t *err);

/* Slurm's forms for a time limit, rounded up to minutes as Slurm does */
extern int cop_value_time_limit(const char *text, int64_t *seconds,
				cop_error_t *err);

/* hh:mm[:ss], up to 24:00 */
extern int cop_value_time_of_day(const char *text, int *seconds,
				 cop_error_t *err);

/* YYYY-MM-DD[Thh:mm[:ss]], counted as timegm() would */
extern int cop_value_date(const char *text, time_t *wall, cop_error_t *err);

/* A name that coppice.conf declares: a window, or one part of a queue's name */
extern int cop_value_own_name(const char *text, cop_error_t *err);

/* A name that is declared elsewhere: a user, an account, a partition */
extern int cop_value_site_name(const char *text, cop_error_t *err);

/* A host list, of a size that is safe to expand */
extern int cop_value_hosts(const char *text, cop_error_t *err);

#endif
