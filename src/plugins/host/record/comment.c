/* comment.c - Coppice's words in a job's AdminComment */
#include "src/plugins/host/record/comment.h"

#include "src/common/util/text.h"

#define QUEUE "coppice:queue="
#define PREEMPTED "coppice:preempted="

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

extern char *host_comment_queue(const char *comment)
{
	return _get(comment, QUEUE);
}

extern void host_comment_set_queue(char **comment, const char *name)
{
	char *present = _get(*comment, QUEUE);

	if (xstrcmp(present, name))
		_set(comment, QUEUE, name);
	free(present);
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

extern void host_comment_set_preemption(char **comment,
					const host_preemption_t *preemption)
{
	char *value = cop_format("for:%u,queue:%s,grounds:%s,at:%s,ran:%u",
				 preemption->claimant, preemption->queue,
				 preemption->grounds, preemption->at,
				 preemption->ran);

	_set(comment, PREEMPTED, value);
	free(value);
}
