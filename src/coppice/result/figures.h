/* figures.h - the figures of a run or a queue, worded for tables and page */
#ifndef COP_FIGURES_H
#define COP_FIGURES_H

#include <time.h>

#include "src/common/conf/format.h"
#include "src/common/report/json.h"

typedef enum {
	COP_FIGURE_COUNT,
	COP_FIGURE_DELAY,
	COP_FIGURE_CLAIM_WAIT,
	COP_FIGURE_HOURS,
	COP_FIGURE_AGAINST_GUARANTEE, /* hours too */
	COP_FIGURE_RARE_HOURS, /* left out where no run has any */
	COP_FIGURE_GROUNDS, /* the same, for a count under the grounds' word */
	COP_FIGURE_LOST_SHARE, /* of what was used */
	COP_FIGURE_UTILISATION,
} cop_figure_kind_t;

/* A list of figures ends with a NULL title. */
typedef struct {
	const char *title;
	const char *key;
	cop_figure_kind_t kind;
	const char *resource; /* or grounds; NULL for the caller's resource */
} cop_figure_t;

/* What the runs are compared by */
extern const cop_figure_t cop_run_figures[];

/* RET the figure of a run or queue, or "-" if from is NULL or has none */
extern cop_formatted_t cop_figure_text(const cop_figure_t *figure,
				       json_object *from, const char *resource);

/* RET whether any of the runs has the figure, and uses its resource */
extern bool cop_figure_applies(const cop_figure_t *figure, json_object *runs);

/* How a resource is counted for people */
typedef struct {
	const char *one, *many; /* "GPU" and "GPUs" */
	double size; /* in the result's amounts: 1024 for a GB */
} cop_unit_t;

/* The unit may point into resource. */
extern cop_unit_t cop_unit_of(const char *resource);

/* 0.04, 3.5, 12 or 603,500 */
extern cop_formatted_t cop_rounded_number(double number);

/* 42 s, 5.2 min, 1.5 h or 12 d */
extern cop_formatted_t cop_rounded_time(double seconds);

/* 0.25% or 87.5% */
extern cop_formatted_t cop_rounded_percent(double fraction);

/* RET a time of this machine's zone, by a format of strftime() */
extern cop_formatted_t cop_local_time(const char *format, time_t when);

/* RET a new string for an entry of "omitted" or "never_ran" */
extern char *cop_cause_text(json_object *entry);

#endif
