# shellcheck shell=bash
# Builds Slurm from Debian 13's source package into the cache, once. Needs
# common.sh, cache.sh and debian.sh.

SLURM_RELEASE=24.11.5
SLURM_OPTIONS=(--enable-multiple-slurmd --disable-sview --disable-x11
	--disable-slurmrestd --disable-static --without-hdf5 --without-pmix
	--with-munge)

slurm_cache_dir() {
	echo "$(cache_dir)/slurm-$SLURM_RELEASE"
}

_fetch_source() {
	fetch_debian_slurm "$SLURM_RELEASE" "$1"
}

# _configure_slurm DIR SOURCE OPTION...
_configure_slurm() {
	rm -rf "$1/build" "$1/compile.started"
	mkdir "$1/build"
	cd "$1/build" || return
	"$2/configure" --prefix="$1/install" "${SLURM_OPTIONS[@]}" "${@:3}"
}

# The top-level make also wants the man pages, whose tools we do without.
_compile_slurm() {
	local make=(make -C "$1/build/src" -j"$(nproc)")
	if [ -e "$1/compile.started" ]; then
		# A compiler that was killed may have left half a file.
		"${make[@]}" || "${make[@]}" clean
	fi
	touch "$1/compile.started"
	"${make[@]}"
	make -C "$1/build/src" install
	make -C "$1/build" install-pkgincludeHEADERS
}

# _once DIR NAME TITLE FUNCTION [ARGUMENT...]
# A stamp marks a stage that ran to its end.
_once() {
	local dir=$1 name=$2 title=$3
	[ ! -e "$dir/$name.done" ] || return 0
	step "$title" "$dir/$name.log" "$4" "$dir" "${@:5}"
	touch "$dir/$name.done"
}

slurm_is_built() {
	[ -e "$1/compile.done" ]
}

# slurm_build DIR: leaves DIR/source, DIR/build and DIR/install.
slurm_build() (
	local dir=$1
	mkdir -p "$dir"
	lock "$dir/lock" \
		"Waiting for another run that is building Slurm in $dir"
	_once "$dir" fetch "Fetching Slurm $SLURM_RELEASE" _fetch_source
	_once "$dir" configure "Configuring Slurm" \
		_configure_slurm "$dir/source" --disable-debug
	_once "$dir" compile "Compiling Slurm, once (5 minutes on 2 cores)" \
		_compile_slurm
)

# slurm_build_developer DIR: after slurm_build DIR, builds the same source with
# Slurm's assertions. Leaves DIR/developer/build and DIR/developer/install.
slurm_build_developer() (
	local dir=$1/developer
	mkdir -p "$dir"
	lock "$dir/lock" \
		"Waiting for another run that is building Slurm in $dir"
	_once "$dir" configure "Configuring Slurm with its assertions" \
		_configure_slurm "$1/source" --enable-developer \
		--disable-optimizations 'CFLAGS=-O0 -g1'
	_once "$dir" compile "Compiling that Slurm, once (4 minutes on 2 cores)" \
		_compile_slurm
)
