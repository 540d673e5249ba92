/* file.h - replace a file so that a crash leaves the old one or the new */
#ifndef COP_FILE_H
#define COP_FILE_H

/*
 * Writes NAME.new, for its owner alone, and renames that once it is on disk.
 * RET 0, or -1 with errno set
 */
extern int cop_file_replace(const char *folder, const char *name,
			    const char *text);

#endif
