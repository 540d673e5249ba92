#!/usr/bin/env bats
# configure says what is wrong with a site's Slurm, and what to do about it.
# Runs no plugin.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	release=$(slurmctld -V | cut -d ' ' -f 2)
	other_release=${release%.*}.99
	libdir=${SLURM_PLUGIN_DIR%/*}
	SOURCE=--with-slurm-source=$SLURM_SOURCE_DIR
	BUILD=--with-slurm-build=$SLURM_BUILD_DIR
	PREFIX=--with-slurm-prefix=$SLURM_PREFIX
}

# The message's lines are joined, so that tests need not know where they break.
configure_fails() {
	run -1 "$TOP/configure" --quiet "$@"
	output=${output//$'\n'/ }
}

# fake_source RELEASE: in ./source, as much as configure looks at
fake_source() {
	local major minor micro
	IFS=. read -r major minor micro <<<"$1"
	install -D /dev/null source/src/slurmctld/slurmctld.h
	printf '  %s:\t%s\n' Major "$major" Minor "$minor" Micro "$micro" \
		>source/META
}

# fake_build RELEASE: ./source as if Slurm's configure had run in it
fake_build() {
	(cd "$SLURM_BUILD_DIR" && cp --parents Makefile config.h \
		slurm/slurm_version.h "$OLDPWD/source")
	sed -i "/define SLURM_MICRO /s/\".*\"/\"${1##*.}\"/" source/config.h
}

# fake_install LIBDIR PLUGIN-FOLDER
fake_install() {
	mkdir -p "$1"
	ln -s "$libdir/libslurm.so" "$1"
	ln -s "$SLURM_PLUGIN_DIR" "$1/$2"
}

@test "no Slurm is named" {
	configure_fails
	assert_contains "$output" "pass --with-slurm-source=DIR"
	assert_contains "$output" "run contribs/setup"
}

@test "the folder is missing, or is not Slurm's source" {
	configure_fails --with-slurm-source=/nonesuch
	assert_contains "$output" "/nonesuch is not Slurm's source tree"
	configure_fails --with-slurm-source="$PWD"
	assert_contains "$output" "the folder that holds META"
}

@test "Slurm is too old" {
	fake_source 24.05.8
	configure_fails --with-slurm-source=source
	assert_contains "$output" "Slurm 24.05.8 is too old"
	assert_contains "$output" "24.11 or later. Upgrade Slurm"
}

@test "Slurm is new enough, but not configured" {
	for new in 24.11.0 25.05.1; do
		fake_source "$new"
		configure_fails --with-slurm-source=source
		assert_contains "$output" "not configured in $PWD/source"
		assert_contains "$output" "Run Slurm's ./configure there"
	done
}

@test "the build folder is of another micro release" {
	fake_source "$other_release"
	configure_fails --with-slurm-source=source "$BUILD"
	assert_contains "$output" \
		"source is $other_release, but $SLURM_BUILD_DIR"
	assert_contains "$output" "configured for $release"
}

@test "the installed Slurm is of another micro release" {
	fake_source "$other_release"
	fake_build "$other_release"
	configure_fails --with-slurm-source=source "$PREFIX"
	assert_contains "$output" "$SLURM_PREFIX holds $release"
	assert_contains "$output" "--with-slurm-source the source of $release"
}

@test "Slurm is not installed" {
	mkdir empty
	configure_fails "$SOURCE" "$BUILD" --with-slurm-prefix=empty
	assert_contains "$output" "Slurm is not installed in $PWD/empty"
	assert_contains "$output" "--with-slurm-prefix=DIR"
}

@test "Slurm's development package is not installed" {
	fake_install usr/lib slurm
	rm usr/lib/libslurm.so
	configure_fails "$SOURCE" "$BUILD" --with-slurm-prefix=usr
	assert_contains "$output" "slurm-devel"
}

@test "a library is missing" {
	PKG_CONFIG_LIBDIR=$PWD PKG_CONFIG_PATH='' \
		configure_fails "$SOURCE" "$BUILD" "$PREFIX"
	assert_contains "$output" \
		"Install libjson-c-dev (Debian) or json-c-devel"
}

@test "a Slurm configured in its source and installed in lib64 is found" {
	fake_source "$release"
	fake_build "$release"
	fake_install usr/lib64 slurm
	"$TOP/configure" --with-slurm-source=source --with-slurm-prefix=usr
	grep -x "SLURM_PLUGIN_DIR = $PWD/usr/lib64/slurm" Makefile
	grep "COPPICE_SLURM_VERSION \"$release\"" coppice_config.h
	refute grep '^COP_CFLAGS.*\(-Werror\|-fsanitize\)' Makefile
}

@test "a site needs no Check, and 'make check' then asks for it" {
	mkdir modules
	for dir in $(pkg-config --variable=pc_path pkg-config | tr : ' '); do
		[ ! -d "$dir" ] || find "$dir/" -name '*.pc' ! -name check.pc \
			-exec ln -sft modules {} +
	done
	PKG_CONFIG_LIBDIR=$PWD/modules \
		"$TOP/configure" "$SOURCE" "$BUILD" "$PREFIX"
	run -2 make testsuite/unit/libunit.la
	assert_contains "$output" "The unit tests need Check"
}
