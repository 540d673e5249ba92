/*
 * timeplot.c - a plot of use over time, in SVG
 *
 * The data are in an inner SVG that stretches to any size. Axes and their
 * labels are placed by percentages, so that the letters keep their size.
 */
#include "src/coppice/result/timeplot.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/common/util/memory.h"
#include "src/coppice/result/figures.h"

#define HEIGHT 400 /* of the inner SVG; it is one wide for each value */
#define LAST_LABEL 0.96 /* A label that is further right would stick out. */

typedef struct {
	int minutes, days, months;
	const char *format;
} tick_step_t;

static const tick_step_t tick_steps[] = {
	{ 1, 0, 0, "%R" },     { 2, 0, 0, "%R" },      { 5, 0, 0, "%R" },
	{ 15, 0, 0, "%R" },    { 30, 0, 0, "%R" },     { 60, 0, 0, "%R" },
	{ 120, 0, 0, "%R" },   { 240, 0, 0, "%R" },    { 720, 0, 0, "%a %R" },
	{ 0, 1, 0, "%-d %b" }, { 0, 2, 0, "%-d %b" },  { 0, 4, 0, "%-d %b" },
	{ 0, 7, 0, "%-d %b" }, { 0, 14, 0, "%-d %b" }, { 0, 0, 1, "%-d %b" },
	{ 0, 0, 2, "%b %Y" },  { 0, 0, 4, "%b %Y" },   { 0, 0, 12, "%Y" },
	{ 0, 0, 24, "%Y" },    { 0, 0, 120, "%Y" },
};

/* RET the time of a tick, counted from the round time at or before start */
static double _tick_time(time_t start, const tick_step_t *step, int number)
{
	struct tm at = { 0 };

	localtime_r(&start, &at);
	at.tm_min = step->minutes ?
			    ((60 * at.tm_hour + at.tm_min) / step->minutes +
			     number) *
				    step->minutes :
			    0;
	at.tm_hour = at.tm_sec = 0;
	at.tm_mday += number * step->days;
	if (step->months) {
		at.tm_mday = 1;
		at.tm_mon = (at.tm_mon / step->months + number) * step->months;
	}
	at.tm_isdst = -1;
	return mktime(&at);
}

/* RET whether the step gives few enough ticks */
static bool _place_ticks(cop_time_axis_t *axis, const tick_step_t *step)
{
	double last = axis->start + LAST_LABEL * (axis->end - axis->start);

	axis->tick_count = 0;
	axis->format = step->format;
	for (int number = 0; number <= COP_MOST_TICKS + 1; number++) {
		double tick = _tick_time(axis->start, step, number);

		if (tick > last)
			return true;
		if (axis->tick_count == COP_MOST_TICKS)
			break;
		if (tick >= axis->start)
			axis->ticks[axis->tick_count++] = tick;
	}
	return false;
}

extern cop_time_axis_t cop_timeplot_axis(json_object *runs)
{
	cop_time_axis_t axis = { .start = INFINITY };

	COP_JSON_EACH (run, runs) {
		json_object *series = cop_json_get(run, "series");
		double start = cop_json_get_number(series, "start"),
		       length =
			       cop_json_get_number(series, "step") *
			       cop_json_count(cop_json_get(series, "capacity"));

		if (length <= 0)
			continue;
		axis.start = fmin(axis.start, start);
		axis.end = fmax(axis.end, start + length);
	}
	if (axis.start >= axis.end)
		return (cop_time_axis_t){ 0 };
	for (size_t i = 0; i < COP_COUNT(tick_steps); i++)
		if (_place_ticks(&axis, &tick_steps[i]))
			break;
	return axis;
}

static double _value(json_object *values, size_t index)
{
	return json_object_get_double(cop_json_at(values, index));
}

extern double cop_timeplot_peak(json_object *values)
{
	double peak = 0;

	for (size_t i = 0; i < cop_json_count(values); i++)
		peak = fmax(peak, _value(values, i));
	return peak;
}

extern double cop_round_step(double highest)
{
	double least = fmax(highest, 0.04) / 4,
	       power = pow(10, floor(log10(least)));

	if (least <= power)
		return power;
	if (least <= 2 * power)
		return 2 * power;
	return least <= 5 * power ? 5 * power : 10 * power;
}

static xmlNode *_add_at(xmlNode *svg, const char *element, double x, double y)
{
	xmlNode *node = cop_html_add(svg, element);

	cop_html_set(node, "x", "%.4g%%", 100 * x);
	cop_html_set(node, "y", "%.4g%%", 100 * y);
	return node;
}

static void _add_line(xmlNode *svg, const char *element, double x, double y,
		      const char *width, const char *height)
{
	xmlNode *line = _add_at(svg, element, x, y);

	cop_html_set(line, "width", "%s", width);
	cop_html_set(line, "height", "%s", height);
}

/* RET the amount at the top, as the result counts it */
static double _add_amount_axis(xmlNode *svg, cop_unit_t unit, double highest)
{
	double amount = highest > 0 ? highest / unit.size : 1,
	       step = cop_round_step(amount);
	int steps = fmax(ceil(amount / step), 1);

	for (int i = 0; i <= steps; i++) {
		double y = 1 - (double) i / steps, value = i * step;
		bool is_large = steps * step >= 10000 && i;

		_add_line(svg, "rect.rule", 0, y, "100%", "1");
		cop_html_text(
			_add_at(svg, "text.amount", 0, y), NULL, "%s%s",
			cop_format_number(is_large ? value / 1000 : value).text,
			is_large ? "k" : "");
	}
	cop_html_text(svg, "text.unit", "%s", unit.many);
	return steps * step * unit.size;
}

static void _add_time_axis(xmlNode *svg, const cop_time_axis_t *axis)
{
	for (size_t i = 0; i < axis->tick_count; i++) {
		double x = (axis->ticks[i] - axis->start) /
			   (axis->end - axis->start);
		bool is_spare = i % 2 && axis->tick_count > 3;

		_add_line(svg, "rect.tick", x, 1, "1", "4");
		cop_html_text(
			_add_at(svg, is_spare ? "text.time spare" : "text.time",
				x, 1),
			NULL, "%s",
			cop_local_time(axis->format, axis->ticks[i]).text);
	}
}

/* Adds steps through the values, each capped by caps unless that is NULL. */
static void _add_steps(xmlNode *data, const char *element, json_object *values,
		       json_object *caps, double top, bool is_area)
{
	size_t count = cop_json_count(values), size;
	char *path;
	FILE *stream = open_memstream(&path, &size);
	long level = -1;

	if (!stream)
		abort();
	for (size_t i = 0; i < count; i++) {
		double value = fmin(_value(values, i),
				    caps ? _value(caps, i) : INFINITY);
		long y = lround(HEIGHT * (1 - value / top));

		if (!i)
			fprintf(stream, "M0 %ld", y);
		else if (y != level)
			fprintf(stream, "H%zuV%ld", i, y);
		level = y;
	}
	if (count)
		fprintf(stream, is_area ? "H%zuV%dH0Z" : "H%zu", count, HEIGHT);
	if (fclose(stream) != 0)
		abort();
	cop_html_set(cop_html_add(data, element), "d", "%s", path);
	free(path);
}

extern void cop_timeplot_add(xmlNode *parent, const cop_time_axis_t *axis,
			     const cop_timeplot_t *plot)
{
	double start = cop_json_get_number(plot->series, "start"),
	       step = cop_json_get_number(plot->series, "step"), top;
	xmlNode *svg, *data;

	if (axis->start == axis->end || step <= 0)
		return;
	svg = cop_html_add(cop_html_add(parent, "div.frame"), "svg.timeplot");
	cop_html_set(svg, "role", "img");
	cop_html_set(svg, "aria-label", "Use over time");
	top = _add_amount_axis(
		svg, cop_unit_of(cop_json_get_text(plot->series, "resource")),
		plot->highest);
	_add_time_axis(svg, axis);
	data = cop_html_add(svg, "svg");
	cop_html_set(data, "viewBox", "%g 0 %g %d",
		     (axis->start - start) / step,
		     (axis->end - axis->start) / step, HEIGHT);
	cop_html_set(data, "preserveAspectRatio", "none");
	/* The third area covers what is neither unused nor borrowed. */
	if (plot->is_guarantee) {
		_add_steps(data, "path.unused", plot->limit, NULL, top, true);
		_add_steps(data, "path.borrowed", plot->used, NULL, top, true);
	}
	_add_steps(data, "path.used", plot->used,
		   plot->is_guarantee ? plot->limit : NULL, top, true);
	if (plot->limit)
		_add_steps(data, "path.limit", plot->limit, NULL, top, false);
}
