/* question.c - read what the command asks; any user can send anything */
#include "src/common/report/question.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/util/text.h"

#define MAX_WORDS 5
#define MAX_DIGITS 10

/* RET where the number ends, or NULL */
static const char *_read_number(const char *text, uint32_t *number)
{
	size_t digits = strspn(text, COP_DIGITS);
	unsigned long long value;

	if (!digits || digits > MAX_DIGITS)
		return NULL;
	value = strtoull(text, NULL, 10);
	*number = value;
	return value <= COP_QUESTION_MAX_NUMBER ? text + digits : NULL;
}

static bool _is_task_list(const char *text)
{
	return !strncmp(text, "_[", 2) &&
	       !strcmp(text + 2 + strspn(text + 2, COP_DIGITS ",-:%."), "]");
}

extern int cop_job_name_parse(const char *text, cop_job_name_t *name,
			      cop_error_t *err)
{
	const char *rest;

	*name = (cop_job_name_t){ 0 };
	rest = _read_number(text, &name->id);
	if (rest && _is_task_list(rest)) {
		rest = "";
	} else if (rest && (*rest == '_' || *rest == '+')) {
		name->mark = *rest;
		rest = _read_number(rest + 1, &name->index);
	}
	if (!rest || *rest || !name->id)
		return cop_error_set(
			err,
			"%.40s is not a job's id, such as 12, 12_3 or 12+1",
			text);
	return 0;
}

static int _parse_filter(const char *word, cop_question_t *question,
			 cop_error_t *err)
{
	const struct {
		const char *key;
		char *value;
	} filters[] = {
		{ "queue=", question->queue },
		{ "partition=", question->partition },
		{ "user=", question->user },
	};

	for (size_t i = 0; i < COP_COUNT(filters); i++) {
		size_t length = strlen(filters[i].key);

		if (strncmp(word, filters[i].key, length) != 0)
			continue;
		memcpy(filters[i].value, word + length,
		       strlen(word + length) + 1);
		return 0;
	}
	return cop_error_set(err, "unknown filter %.40s", word);
}

static bool _is_number(const char *word, uint32_t *number)
{
	const char *rest = _read_number(word, number);

	return rest && !*rest;
}

static int _parse_report(size_t count, char *const *words,
			 cop_question_t *question, cop_error_t *err)
{
	question->kind = COP_ASK_REPORT;
	if (count < 2 || !_is_number(words[0], &question->start) ||
	    !_is_number(words[1], &question->end) ||
	    question->start >= question->end)
		return cop_error_set(err,
				     "a report needs a start, and a later end");
	for (size_t i = 2; i < count; i++) {
		if (!strcmp(words[i], "series"))
			question->series = true;
		else if (_parse_filter(words[i], question, err) < 0)
			return -1;
	}
	if (*question->partition || *question->user)
		return cop_error_set(err, "a report's one filter is the queue");
	return 0;
}

static int _parse_reroute(size_t count, char *const *words,
			  cop_question_t *question, cop_error_t *err)
{
	question->kind = COP_ASK_REROUTE;
	if (count < 2 || count > 3 || !_is_number(words[1], &question->after) ||
	    (strcmp(words[0], "try") != 0 && strcmp(words[0], "do") != 0))
		return cop_error_set(
			err,
			"reroute needs try or do, and an id to go on from");
	question->dry_run = !strcmp(words[0], "try");
	return count == 3 ? cop_job_name_parse(words[2], &question->job, err) :
			    0;
}

extern int cop_question_parse(size_t count, char *const *words,
			      cop_question_t *question, cop_error_t *err)
{
	*question = (cop_question_t){ .kind = COP_ASK_STATUS };
	if (!count || count > MAX_WORDS)
		return cop_error_set(err, "a question has 1 to %d words",
				     MAX_WORDS);
	for (size_t i = 0; i < count; i++)
		if (!words[i] || strnlen(words[i], COP_QUESTION_MAX_NAME) ==
					 COP_QUESTION_MAX_NAME)
			return cop_error_set(err,
					     "a name is missing or too long");
	if (count == 2 && !strcmp(words[0], "ticket")) {
		question->kind = COP_ASK_TICKET;
		if (!_is_number(words[1], &question->ticket))
			return cop_error_set(err, "%.40s is not a ticket",
					     words[1]);
		return 0;
	}
	if (count == 2 && !strcmp(words[0], "why")) {
		question->kind = COP_ASK_WHY;
		return cop_job_name_parse(words[1], &question->job, err);
	}
	if (!strcmp(words[0], "report"))
		return _parse_report(count - 1, words + 1, question, err);
	if (!strcmp(words[0], "reroute"))
		return _parse_reroute(count - 1, words + 1, question, err);
	if (strcmp(words[0], "status") != 0)
		return cop_error_set(err, "unknown question %.40s", words[0]);
	for (size_t i = 1; i < count; i++)
		if (_parse_filter(words[i], question, err) < 0)
			return -1;
	return 0;
}
