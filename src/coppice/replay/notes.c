/* notes.c - say what a replay does not model, and what it had to assume */
#include "src/coppice/replay/notes.h"

#include <stdlib.h>

#include "src/coppice/replay/spec.h"
#include "src/coppice/replay/unknown.h"

static const char not_modelled[] =
	"Not modelled: slurmdbd's limits and priorities, reservations, "
	"failed nodes, and options that a history lacks, such as --switches and "
	"--no-requeue. Dependencies and array throttles count only through "
	"Eligible. Each job runs as long as it did.";

static void _note_count(json_object *notes, const char *prefix, size_t count,
			const char *text)
{
	if (count)
		cop_json_take(notes, NULL,
			      cop_format("%s%zu job%s %s", prefix, count,
					 count == 1 ? "" : "s", text));
}

static void _note_jobs(const cop_replay_t *replay, json_object *notes)
{
	size_t reserved = 0, expressions = 0, uneven = 0, remote = 0;

	COP_EACH (const cop_past_job_t, job, &replay->jobs) {
		reserved += job->reservation != NULL;
		expressions += cop_spec_is_expression(job->constraints);
		uneven += job->nodes && job->gpus % job->nodes;
		remote += cop_spec_has_remote_license(replay->site,
						      job->licenses);
	}
	_note_count(notes, "", reserved,
		    "of a reservation had to compete with all others.");
	_note_count(
		notes, "", expressions,
		"with choices or counts in Constraints could have any node.");
	_note_count(
		notes, "", uneven,
		"whose GPUs do not divide by its nodes got the larger part on each node.");
	_note_count(notes, "", remote,
		    "with a licence of slurmdbd's never waited for it.");
}

static size_t _count_untold(const cop_replay_t *replay)
{
	size_t count = 0;

	COP_EACH (const cop_past_job_t, job, &replay->jobs)
		count += job->submitted == COP_SUBMITTED_SOMEHOW;
	return count;
}

static void _note_column(const cop_column_t *column, json_object *notes)
{
	char *prefix = cop_format("Under %s, ", column->name);

	if (!column->recorded)
		cop_replay_note_unknown(column->replay->site, column->policy,
					notes);
	if (!column->recorded && cop_policy_asks_interactive(column->policy))
		_note_count(
			notes, prefix, _count_untold(column->replay),
			"counted as Interactive=NO, as the history has no SubmitLine or steps to tell by.");
	_note_count(notes, prefix, column->cut_short,
		    "met the queue's time limit, and ended early.");
	_note_count(
		notes, prefix, column->cancelled,
		"could not be requeued after preemption, and never finished.");
	if (column->had_backlog)
		cop_json_take(
			notes, NULL,
			cop_format(
				"%sover %d jobs waited at times. The schedulers then saw only each user's oldest.",
				prefix, COP_SIM_LINE));
	if (!column->enforced && !column->recorded &&
	    column->replay->site->fabric)
		cop_json_take(
			notes, NULL,
			cop_format(
				"%sjobs are still placed by topology/coppice.",
				prefix));
	free(prefix);
}

extern bool cop_policy_asks_interactive(const cop_policy_t *policy)
{
	COP_EACH (const cop_match_t, match, &policy->matches)
		if (cop_names_given(&match->keys[COP_INTERACTIVE]))
			return true;
	COP_EACH (const cop_class_conf_t, line, &policy->classes)
		if (cop_names_given(&line->match.keys[COP_INTERACTIVE]))
			return true;
	return false;
}

extern void cop_replay_write_notes(const cop_replay_t *replay,
				   const cop_vec_t *columns, json_object *notes)
{
	cop_json_text(notes, NULL, not_modelled);
	if (replay->site->conf.priority.fair_share)
		cop_json_text(
			notes, NULL,
			"Fair share takes all accounts, and all users of each, to have equal shares and no earlier usage.");
	COP_EACH (const char, note, &replay->site->notes)
		cop_json_text(notes, NULL, note);
	COP_EACH (const char, note, &replay->history->notes)
		cop_json_text(notes, NULL, note);
	_note_jobs(replay, notes);
	COP_EACH (const cop_column_t, column, columns)
		_note_column(column, notes);
}
