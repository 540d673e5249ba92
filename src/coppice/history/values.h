/* values.h - times, durations, amounts and job ids as sacct prints them */
#ifndef COP_HISTORY_VALUES_H
#define COP_HISTORY_VALUES_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define COP_NO_TIME ((time_t) -1)

/* The two differ only in the hour that is repeated when clocks go back. */
typedef struct {
	time_t early, late;
} cop_moment_t;

/* What is known of the time zone, by day. All zeros is an empty calendar. */
typedef struct {
	struct cop_day {
		int date; /* 20261101 */
		time_t midnight; /* as timegm() counts */
		long before, after; /* offsets from UTC around that day */
	} days[256];
} cop_calendar_t;

typedef enum {
	COP_ID_PLAIN,
	COP_ID_TASK,
	COP_ID_RANGE, /* tasks of an array that have no record of their own */
	COP_ID_COMPONENT,
	COP_ID_STEP,
} cop_id_kind_t;

typedef struct {
	uint64_t job;
	uint32_t index; /* of a task or component; a range's count of tasks */
	cop_id_kind_t kind;
} cop_past_id_t;

/* Each of these reads the whole of text. RET whether it has that form */

/* Local time, or seconds since 1970. None and Unknown are COP_NO_TIME. */
extern bool cop_sacct_time(cop_calendar_t *calendar, const char *text,
			   cop_moment_t *moment);

/* [days-][hh:]mm:ss, or a bare number of units of that many seconds */
extern bool cop_sacct_duration(const char *text, int unit, int64_t *seconds);

/* A duration in minutes, or a word for no limit, which is 0 */
extern bool cop_sacct_time_limit(const char *text, int64_t *seconds);

extern bool cop_sacct_id(const char *text, cop_past_id_t *id);

/*
 * Reads 12, 0.00K or 62.50G from the start of text.
 * IN is_memory - the amount is in MB, and so is a bare number
 * RET what follows it, or NULL
 */
extern const char *cop_sacct_amount(const char *text, bool is_memory,
				    uint64_t *amount);

#endif
