/*
 * names_shim.c - preloaded into slurmctld, a name service that can be made to
 * hang
 *
 * Each look-up of an id is noted in the file "asked" of $NAMES_DIR, and then
 * waits for as long as a file such as "user-61001" is there.
 */
#include <dlfcn.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *) dlsym(RTLD_NEXT, #name))

static void _hang(const char *kind, unsigned id)
{
	const char *folder = getenv("NAMES_DIR");
	char path[PATH_MAX];
	FILE *asked;

	snprintf(path, sizeof(path), "%s/asked", folder);
	if ((asked = fopen(path, "ae"))) {
		fprintf(asked, "%s-%u\n", kind, id);
		fclose(asked);
	}
	snprintf(path, sizeof(path), "%s/%s-%u", folder, kind, id);
	while (!access(path, F_OK))
		usleep(20000);
}

extern int getpwuid_r(uid_t uid, struct passwd *resultbuf, char *buffer,
		      size_t buflen, struct passwd **result)
{
	_hang("user", uid);
	return REAL(getpwuid_r)(uid, resultbuf, buffer, buflen, result);
}

extern int getgrgid_r(gid_t gid, struct group *resultbuf, char *buffer,
		      size_t buflen, struct group **result)
{
	_hang("group", gid);
	return REAL(getgrgid_r)(gid, resultbuf, buffer, buflen, result);
}
