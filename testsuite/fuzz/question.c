/* question.c - libFuzzer target: the words that any user can send slurmctld */
#include <stdlib.h>
#include <string.h>

#include "src/common/report/question.h"
#include "src/common/util/memory.h"

#define MAX_WORDS 8

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A word a line. An empty line is a NULL, which Slurm's protocol can carry. */
extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = cop_format("%.*s", (int) size, (const char *) data);
	char *words[MAX_WORDS];
	cop_question_t question;
	size_t count = 0;

	for (char *rest = text; rest && count < MAX_WORDS;) {
		const char *word = strsep(&rest, "\n");

		words[count++] = *word ? cop_strdup(word) : NULL;
	}
	if (!cop_question_parse(count, words, &question, NULL) &&
	    (strlen(question.queue) >= sizeof(question.queue) ||
	     strlen(question.partition) >= sizeof(question.partition) ||
	     strlen(question.user) >= sizeof(question.user) ||
	     (question.kind == COP_ASK_WHY && !question.job.id)))
		abort();
	while (count)
		free(words[--count]);
	free(text);
	return 0;
}
