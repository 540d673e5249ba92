/* comment.c - Coppice's words in a job's AdminComment */
#include "src/plugins/host/record/comment.h"

#include "src/common/util/text.h"

#define QUEUE "coppice:queue="
#define PREEMPTED "coppice:preempted="
#define PREEMPTIONS "coppice:preemptions="
#define STANDING "coppice:standing="
#define CLASS "coppice:class="
#define SUSPENDED "coppice:suspended="

/* RET where the word starts, or NULL */
static const char *_find(const char *comment, const char *key)
{
	for (const char *at = comment; at && (at = strstr(at, key)); at++)
		if (at == comment || strchr(COP_BLANKS, at[-1]))
			return at;
	return NULL;
}

static char *_get(const char *comment, const char *key)
{
	const char *word = _find(comment, key);

	if (!word)
		return NULL;
	word += strlen(key);
	return cop_format("%.*s", (int) strcspn(word, COP_BLANKS), word);
}

static void _set(char **comment, const char *key, const char *value)
{
	char *word = (char *) _find(*comment, key);

	if (word) {
		char *rest = word + strcspn(word, COP_BLANKS);

		if (word > *comment)
			word--;
		else if (*rest)
			rest++;
		memmove(word, rest, strlen(rest) + 1);
	}
	if (value)
		xstrfmtcat(*comment, "%s%s%s", *comment && **comment ? " " : "",
			   key, value);
}

/* Leaves a word that is right where it stands. RET whether it has changed */
static bool _update(char **comment, const char *key, const char *value)
{
	char *present = _get(*comment, key);
	bool differs = xstrcmp(present, value);

	if (differs)
		_set(comment, key, value);
	free(present);
	return differs;
}

extern char *host_comment_queue(const char *comment)
{
	return _get(comment, QUEUE);
}

extern void host_comment_set_queue(char **comment, const char *name)
{
	_update(comment, QUEUE, name);
}

extern bool host_comment_preemption(const char *comment,
				    host_preemption_t *preemption)
{
	const char *word = _find(comment, PREEMPTED);
	char claimant[11], ran[11];

	if (!word ||
	    sscanf(word,
		   PREEMPTED
		   "for:%10[0-9],queue:%255[^, ],grounds:%31[^, ],at:%31[^, ],ran:%10[0-9]",
		   claimant, preemption->queue, preemption->grounds,
		   preemption->at, ran) != 5)
		return false;
	preemption->claimant = strtoul(claimant, NULL, 10);
	preemption->ran = strtoul(ran, NULL, 10);
	return true;
}

extern uint32_t host_comment_preemptions(const char *comment)
{
	char *count = _get(comment, PREEMPTIONS);
	unsigned long times = count ? strtoul(count, NULL, 10) : 0;

	free(count);
	return _find(comment, PREEMPTED) ? MAX(MIN(times, INT32_MAX), 1) : 0;
}

extern void host_comment_set_preemption(char **comment,
					const host_preemption_t *preemption)
{
	char *value = cop_format("for:%u,queue:%s,grounds:%s,at:%s,ran:%u",
				 preemption->claimant, preemption->queue,
				 preemption->grounds, preemption->at,
				 preemption->ran);
	host_preemption_t last;
	bool is_new = !host_comment_preemption(*comment, &last) ||
		      last.ran != preemption->ran;
	uint32_t times = host_comment_preemptions(*comment) + is_new;
	char *count = times > 1 ? cop_format("%u", times) : NULL;

	_set(comment, PREEMPTED, value);
	_set(comment, PREEMPTIONS, count);
	free(count);
	free(value);
}

extern bool host_comment_suspension(const char *comment,
				    host_suspension_t *suspension)
{
	const char *word = _find(comment, SUSPENDED);
	char claimant[11], since[19], priority[11];

	if (!word ||
	    sscanf(word,
		   SUSPENDED
		   "for:%10[0-9],queue:%255[^, ],since:%18[0-9],priority:%10[0-9]",
		   claimant, suspension->queue, since, priority) != 4)
		return false;
	suspension->claimant = strtoul(claimant, NULL, 10);
	suspension->since = strtoll(since, NULL, 10);
	suspension->priority = strtoul(priority, NULL, 10);
	return true;
}

extern void host_comment_set_suspension(char **comment,
					const host_suspension_t *suspension)
{
	char *value = NULL;

	if (suspension)
		value = cop_format("for:%u,queue:%s,since:%lld,priority:%u",
				   suspension->claimant, suspension->queue,
				   (long long) suspension->since,
				   suspension->priority);
	_set(comment, SUSPENDED, value);
	free(value);
}

extern cop_standing_t host_comment_standing(const char *comment)
{
	char *word = _get(comment, STANDING);
	cop_standing_t standing = COP_STANDING_GUARANTEED;

	while (standing && xstrcmp(word, cop_standing_word(standing)))
		standing--;
	free(word);
	return standing;
}

extern cop_class_t host_comment_class(const char *comment)
{
	char *word = _get(comment, CLASS);
	cop_class_t job_class = COP_CLASS_NORMAL;

	if (word)
		cop_class_parse(word, &job_class);
	free(word);
	return job_class;
}

extern bool host_comment_set_safety(char **comment, cop_standing_t standing,
				    cop_class_t job_class)
{
	bool changed = _update(comment, CLASS,
			       job_class ? cop_class_word(job_class) : NULL);

	return _update(comment, STANDING, cop_standing_word(standing)) ||
	       changed;
}
