#!/usr/bin/env bats
# contribs/setup, on skeleton checkouts; apt-get and the distribution are faked.
# Runs no plugin.

load helpers
load skeleton

setup_file() {
	skeleton_mount
	skeleton_create "$DISK/pristine"
	(cd "$DISK/pristine" && autoreconf --install && touch auxdir/complete)
}

setup() {
	HOME_DIR=$DISK/home CHECKOUT=$DISK/home/coppice
	rm -rf "$HOME_DIR" "$COPPICE_CACHE"
	mkdir -m 700 "$HOME_DIR"
	cp -a "$DISK/pristine" "$CHECKOUT"
	cd "$CHECKOUT" || return
	EXISTING=("--with-slurm-source=$SLURM_SOURCE_DIR"
		"--with-slurm-build=$SLURM_BUILD_DIR"
		"--with-slurm-prefix=$SLURM_PREFIX")
	be_distribution debian 12
	mock apt-get 'exit 100'
}

teardown() {
	while umount /etc/os-release 2>/dev/null; do :; done
	cluster_teardown
}

be_distribution() {
	printf 'ID=%s\nVERSION_ID="%s"\n' "$1" "$2" >"$DISK/os-release"
	mount --bind "$DISK/os-release" /etc/os-release
}

# mock COMMAND SCRIPT: its calls are noted in $DISK/calls.
mock() {
	mkdir -p "$HOME_DIR/bin"
	printf '#!/bin/bash\necho "%s $*" >>%s\n%s\n' "$1" "$DISK/calls" "$2" \
		>"$HOME_DIR/bin/$1"
	chmod +x "$HOME_DIR/bin/$1"
	install -m 666 /dev/null "$DISK/calls"
	PATH=$HOME_DIR/bin:$PATH
}

# json-c is missing until $HOME_DIR/installed exists.
hide_json_c() {
	mock pkg-config "[[ \$* != *json-c* || -e $HOME_DIR/installed ]] &&
		exec $(command -v pkg-config) \"\$@\""
}

# interrupt_setup SIGNAL COMMAND...: once COMMAND succeeds
interrupt_setup() {
	local signal=$1 pid
	shift
	setsid env --default-signal contribs/setup 3>&- &
	pid=$!
	wait_for -t 120 "$@"
	kill "-$signal" -- "-$pid"
	wait "$pid" && return 1
	wait_for refute pgrep --session "$pid"
	[ ! -e build/env ]
}

assert_installed() {
	local plugins
	plugins=$(env_value "$CHECKOUT" COPPICE_PREFIX)/lib/slurm-coppice
	as_user erin readelf --dynamic "$plugins/job_submit_coppice.so" \
		>/dev/null
	as_user erin "$(env_value "$CHECKOUT" SLURM_PREFIX)/sbin/slurmctld" -V
}

# A Slurm whose compilation waits for the file "go", and then is the real one.
fake_fetched_slurm() {
	local dir
	dir=$(cached_slurm)
	mkdir -p "$dir/source"
	touch "$dir/fetch.done"
	ln -s "$SLURM_SOURCE_DIR"/{META,src,slurm} "$dir/source"
	cat >"$dir/source/configure" <<-END
		#!/bin/sh
		echo configure >>$DISK/calls
		mkdir src
		cp -r $SLURM_BUILD_DIR/config.h $SLURM_BUILD_DIR/slurm .
		echo 'prefix = $SLURM_PREFIX
		libdir = ${SLURM_PLUGIN_DIR%/*}
		install-pkgincludeHEADERS: ;' >Makefile
		echo 'all install: ; until [ -e $HOME_DIR/go ]; \
			do sleep 0.1; done' >src/Makefile
	END
	chmod +x "$dir/source/configure"
}

@test "under a closed home and umask 077, all can read what it installs" {
	fill_cache
	rm -r "$CHECKOUT"
	skeleton_create "$CHECKOUT"
	cd /
	umask 077
	run -0 "$CHECKOUT/contribs/setup"
	assert_contains "$output" "Building Coppice (plain) "
	assert_installed

	rm -r "$(env_value "$CHECKOUT" COPPICE_PREFIX)"
	make -C "$CHECKOUT/build/plain" install
	assert_installed
}

@test "a second run builds nothing and takes seconds; a change is built" {
	fill_cache
	contribs/setup
	start=$SECONDS
	run -0 contribs/setup
	[ $((SECONDS - start)) -le 10 ]
	refute grep -E 'Generating|Configuring|Slurm|Installing' <<<"$output"
	refute grep -w 'CC\|CCLD' build/plain.log

	echo 'static int unused;' >>src/plugins/host/host.c
	run -1 contribs/setup
	assert_contains "$output" "-Werror=unused-variable"
	assert_contains "$output" "the whole log is $CHECKOUT/build/plain.log"
}

@test "a plugin that is no longer built is removed" {
	fill_cache
	contribs/setup
	stale=$(env_value "$CHECKOUT" COPPICE_PREFIX)/lib/slurm-coppice/old.so
	touch "$stale"
	contribs/setup
	[ ! -e "$stale" ]
	assert_installed
}

@test "Ctrl-C while Slurm compiles loses no finished stage" {
	fake_fetched_slurm
	# Bash may miss a signal that comes between two commands.
	interrupt_setup INT pgrep -f '^/bin/sh -c until '
	touch "$HOME_DIR/go"
	run -0 contribs/setup
	assert_contains "$output" "Compiling Slurm"
	assert_equal "$(<"$DISK/calls")" configure
	assert_installed
}

@test "it recovers from kill -9 in configure, and in the compiler" {
	fill_cache
	interrupt_setup KILL test -e build/plain/config.log

	mock gcc "[[ \$* != *host.c* ]] || {
		touch src/plugins/host/host.lo $HOME_DIR/stuck
		sleep infinity; }
		exec $(command -v gcc) \"\$@\""
	interrupt_setup KILL test -e "$HOME_DIR/stuck"
	rm "$HOME_DIR/bin/gcc"
	contribs/setup
	assert_installed
}

@test "two runs at once both succeed" {
	fill_cache
	contribs/setup 3>&- &
	contribs/setup
	wait $!
	assert_installed
}

@test "root gets the missing packages installed, and no others" {
	fill_cache
	hide_json_c
	mock apt-get "[[ \$* != *install* ]] || touch $HOME_DIR/installed"
	contribs/setup
	grep -x 'apt-get .* install -y --no-install-recommends libjson-c-dev' \
		"$DISK/calls"
	assert_installed
}

@test "without root, it names what is missing and the command to run" {
	fill_cache
	hide_json_c
	chown -R alice "$HOME_DIR"
	run -1 as_user alice "$CHECKOUT/contribs/setup"
	assert_contains "$output" "sudo apt-get install libjson-c-dev"
	refute grep apt-get "$DISK/calls"
}

@test "without root and with nothing missing, it builds" {
	fill_cache
	chown -R alice "$HOME_DIR" "$COPPICE_CACHE"
	as_user alice "$CHECKOUT/contribs/setup"
	assert_installed
}

@test "a cache that is closed to others, or another user's, is refused" {
	fill_cache
	chmod 700 "$COPPICE_CACHE"
	run -1 contribs/setup
	assert_contains "$output" \
		"cannot enter $COPPICE_CACHE; set COPPICE_CACHE"
	chown bob "$COPPICE_CACHE"
	run -1 contribs/setup
	assert_contains "$output" "belongs to another user"
}

@test "on another distribution, it names what is missing" {
	be_distribution rocky 9.4
	hide_json_c
	run -1 contribs/setup
	assert_contains "$output" "pass --with-slurm-source=DIR"
	assert_contains "$output" "json-c (Debian's package libjson-c-dev)"
	run -1 contribs/setup "${EXISTING[@]}"
	assert_contains "$output" "json-c (Debian's package libjson-c-dev)"
	refute grep apt-get "$DISK/calls"
}

@test "an existing Slurm serves on any distribution, and is remembered" {
	be_distribution rocky 9.4
	run -1 contribs/setup --with-slurm-source=/nonesuch
	assert_contains "$output" "/nonesuch is not Slurm's source tree"
	contribs/setup "${EXISTING[@]}"
	contribs/setup
	assert_installed
	assert_equal "$(env_value "$CHECKOUT" SLURM_PREFIX)" "$SLURM_PREFIX"
	[ ! -e "$(cached_slurm)" ]
	run -1 contribs/setup --own-slurm
	assert_contains "$output" "pass --with-slurm-source=DIR"
}

@test "wrong usage is status 2" {
	run -2 contribs/setup --fast
	assert_contains "$output" "unknown option --fast"
	run -0 contribs/setup --help
	assert_contains "$output" "--with-slurm-source=DIR"
}
