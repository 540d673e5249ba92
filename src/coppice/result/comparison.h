/* comparison.h - a result's runs side by side, with their queues matched up */
#ifndef COP_COMPARISON_H
#define COP_COMPARISON_H

#include "src/common/util/map.h"
#include "src/common/util/vec.h"
#include "src/coppice/result/figures.h"

typedef enum {
	COP_BY_USE,
	COP_BY_DELAY,
	COP_BY_LOSS,
	COP_RANKINGS,
} cop_ranking_t;

/* The queues of one name */
typedef struct {
	char *name; /* printable */
	size_t number; /* its place in the order of names */
	json_object **in_run; /* NULL for a run that has no such queue */
	double most[COP_RANKINGS]; /* in any run */
} cop_compared_queue_t;

typedef struct {
	json_object *result, *runs; /* borrowed */
	size_t run_count;
	bool is_report;
	const char *resource; /* the one that is most in use */
	cop_vec_t queues; /* cop_compared_queue_t, by name */
	cop_map_t
		*guaranteed; /* for each run: the resources with a guarantee */
} cop_comparison_t;

/* Free it with cop_comparison_free(), before the result. */
extern cop_comparison_t cop_comparison_of(json_object *result);

extern void cop_comparison_free(cop_comparison_t *comparison);

/* RET a new vector of at most count queues, those with the most first */
extern cop_vec_t cop_comparison_rank(const cop_comparison_t *comparison,
				     cop_ranking_t by, size_t count);

/*
 * RET cop_figure_text() of the queue in the run. Where no queue is guaranteed
 *	the resource, none borrows or lends it, and those figures are "-".
 */
extern cop_formatted_t cop_comparison_figure(const cop_comparison_t *comparison,
					     const cop_figure_t *figure,
					     const cop_compared_queue_t *queue,
					     size_t run, const char *resource);

/* RET "A" for the first run, and so on */
extern cop_formatted_t cop_comparison_letter(size_t run);

/* RET the policy's path, without its folder if that tells it from the others */
extern const char *cop_comparison_label(const cop_comparison_t *comparison,
					size_t run);

/* RET a new string: "2026-11-01 00:00 to 2026-12-01 00:00 CET", or NULL */
extern char *cop_comparison_period(const cop_comparison_t *comparison);

#endif
