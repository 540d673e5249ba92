/* outlook.c - a job's estimated start, in words and as a number */
#include "src/common/report/outlook.h"

#include "src/common/report/remedy.h"
#include "src/common/util/memory.h"

static char *_text(const cop_job_t *job, const cop_estimate_t *estimate)
{
	const char *who = job->tasks > 1 ? "its next task" : "it";

	switch (estimate->outlook) {
	case COP_OUTLOOK_START:
		return cop_format(
			"%s may start at %s, if the jobs in its way%s run to their time limits and nodes are free then",
			who, cop_moment_text(estimate->start).text,
			estimate->behind_others ?
				", and those that wait ahead of it," :
				"");
	case COP_OUTLOOK_LAST:
		return cop_format(
			"%s or later, by the time limits of the jobs that run and wait now; each new job that is not idle goes before %s",
			cop_moment_text(estimate->start).text, who);
	case COP_OUTLOOK_LATER:
		return cop_format(
			"%s or later, by the time limits: too many jobs wait ahead of %s to tell more",
			cop_moment_text(estimate->start).text, who);
	case COP_OUTLOOK_ENDLESS:
		return cop_strdup(
			"no start is in sight: a job in its way has no time limit, or is suspended");
	case COP_OUTLOOK_FAR:
		return cop_strdup(
			"no start is in sight: by the time limits, there is none within a year");
	default:
		return cop_strdup(
			"no start is in sight: it would not help if other jobs ended");
	}
}

extern void cop_outlook_write(const cop_job_t *job,
			      const cop_estimate_t *estimate,
			      json_object *entry)
{
	static const char *const words[] = {
		[COP_OUTLOOK_START] = "start",
		[COP_OUTLOOK_LAST] = "later",
		[COP_OUTLOOK_LATER] = "later",
		[COP_OUTLOOK_ENDLESS] = "endless",
		[COP_OUTLOOK_FAR] = "far",
		[COP_OUTLOOK_NEVER] = "never",
	};
	json_object *to;

	if (estimate->outlook == COP_OUTLOOK_OPEN)
		return;
	to = cop_json_object(entry, "estimate");
	cop_json_text(to, "outlook", words[estimate->outlook]);
	if (estimate->outlook <= COP_OUTLOOK_LATER)
		cop_json_number(to, "start", estimate->start);
	cop_json_take(to, "text", _text(job, estimate));
}
