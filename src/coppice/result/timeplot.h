/* timeplot.h - a plot of use over time, in SVG */
#ifndef COP_TIMEPLOT_H
#define COP_TIMEPLOT_H

#include "src/common/report/json.h"
#include "src/coppice/result/html.h"

#define COP_MOST_TICKS 6

/* Every plot of a page has the same axis of time. */
typedef struct {
	double start, end; /* equal if no run has a series */
	size_t tick_count;
	double ticks[COP_MOST_TICKS];
	const char *format; /* of a tick, for strftime() */
} cop_time_axis_t;

typedef struct {
	json_object *series; /* the run's, for resource, start and step */
	json_object *used; /* an array */
	json_object *limit; /* an array that is drawn as a line, or NULL */
	bool is_guarantee; /* so that what is above the line is borrowed */
	double highest; /* what the upright axis must reach */
} cop_timeplot_t;

extern cop_time_axis_t cop_timeplot_axis(json_object *runs);

extern void cop_timeplot_add(xmlNode *parent, const cop_time_axis_t *axis,
			     const cop_timeplot_t *plot);

/* RET the largest number of an array, or 0 */
extern double cop_timeplot_peak(json_object *values);

/* RET 1, 2 or 5 times a power of ten, of which at most four reach highest */
extern double cop_round_step(double highest);

#endif
