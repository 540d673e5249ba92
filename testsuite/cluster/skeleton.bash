# shellcheck shell=bash
# For tests of the build and of contribs/. A skeleton is a checkout with the
# real build system and scripts, but the few lines in skeleton/ for a product,
# so that it builds in seconds. It lies in memory, as does its cache.

# Sets DISK to a new file system in place of a folder that the tests can do
# without. It is not under /run, so that a second sandbox sees it.
skeleton_mount() {
	local used=":$TOP:$SLURM_PREFIX:$SLURM_SOURCE_DIR:$SLURM_BUILD_DIR"
	for DISK in /srv /mnt /media; do
		[[ -d $DISK && $used != *":$DISK/"* ]] && break
	done
	mount -t tmpfs -o mode=755 skeleton "$DISK"
	export DISK COPPICE_CACHE=$DISK/cache
	# Compilers must not upset the timing of the files that run beside us.
	renice -n 10 -p "$BASHPID" >/dev/null
}

# skeleton_create DIR
skeleton_create() {
	local fragment
	mkdir -p "$1"/{src/plugins/host,testsuite/cluster}
	(cd "$TOP" && cp --parents -r configure.ac Makefile.am m4/cop_*.m4 \
		coppice_config.h.in contribs .clang-* .shellcheckrc \
		src/plugins/link.mk src/common/util/error.[ch] \
		testsuite/unit/{main.c,unit.h} \
		testsuite/cluster/helpers.bash "$1")
	sed -n 's/^include \(.*\.inc\)$/\1/p' "$TOP/Makefile.am" |
		while read -r fragment; do
			install -D -m 644 /dev/null "$1/$fragment"
		done
	cp "$TOP"/testsuite/cluster/skeleton/*.{c,sym} "$1/src/plugins/host"
	cp "$TOP/testsuite/cluster/skeleton/Makefile.inc" "$1/src/plugins"
	sed '/^check_PROGRAMS/,$d' "$TOP/testsuite/unit/Makefile.inc" \
		>"$1/testsuite/unit/Makefile.inc"
	chmod -R a+rX "$1"
}

# Prints the folder where setup keeps its own Slurm.
cached_slurm() {
	bash -c '. "$1/cache.sh"; . "$1/slurm.sh"; slurm_cache_dir' - \
		"$TOP/contribs/lib"
}

# Makes the cache look as if setup had built the Slurm that these tests run on.
fill_cache() {
	local dir
	dir=$(cached_slurm)
	mkdir -p "$dir"
	ln -s "$SLURM_SOURCE_DIR" "$dir/source"
	ln -s "$SLURM_BUILD_DIR" "$dir/build"
	touch "$dir"/{fetch,configure,compile}.done
}

# env_value CHECKOUT VARIABLE: as its build/env sets it
env_value() {
	env -i bash -c ". '$1/build/env' && printenv $2"
}
