/*
 * copy.h - the saved copy of a policy's files
 *
 * This is a stored format: every later release must read version 1.
 *
 *	coppice-conf 1
 *	file NAME_BYTES TEXT_BYTES	for each file, in the order in which
 *	NAME				they were opened; a line feed follows
 *	TEXT				each of NAME and TEXT
 *	end
 */
#ifndef COP_COPY_H
#define COP_COPY_H

#include "src/common/util/error.h"
#include "src/common/util/vec.h"

typedef struct {
	char *name;
	char *text; /* size bytes and a NUL */
	size_t size;
} cop_conf_file_t;

/* Takes over name and text. */
extern cop_conf_file_t *cop_conf_file_create(char *name, char *text,
					     size_t size);
extern void cop_conf_file_destroy(void *file);

/* RET a new string that holds files, of cop_conf_file_t */
extern char *cop_copy_pack(const cop_vec_t *files);

/* Adds to files, even on failure. RET 0, or -1 with err set */
extern int cop_copy_unpack(const char *copy, cop_vec_t *files,
			   cop_error_t *err);

#endif
