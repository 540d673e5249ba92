#!/usr/bin/env bats
# The installed plugins export only what Slurm looks up, and bind lazily.
# Runs no plugin.

load helpers
load skeleton

PLUGINS=$COPPICE_PREFIX/lib/slurm-coppice
HOST=libcoppice_host.so

exports() {
	nm --dynamic --defined-only --format=just-symbols "$1" | sort
}

# looked_up FILE: by Slurm's loader, and by the interface that FILE is named for
looked_up() {
	local name=${1##*/}
	printf '%s\n' plugin_name plugin_type plugin_version init fini
	until [ -e "$SLURM_SOURCE_DIR/src/interfaces/$name.c" ]; do
		[[ $name == *_* ]] || return
		name=${name%_*}
	done
	sed -n '/syms\[\] = {/,/};/s/.*"\(.*\)".*/\1/p' \
		"$SLURM_SOURCE_DIR/src/interfaces/$name.c"
}

# check_exports FOLDER
check_exports() {
	local file allowed
	for file in "$1"/*.so; do
		echo "$file"
		[ -n "$(exports "$file")" ] || return
		if [ "${file##*/}" = "$HOST" ]; then
			refute grep -v '^cop_' <(exports "$file") || return
		else
			# Coppice's library looks up the one other name.
			allowed=$(looked_up "$file" && echo cop_topology_hooks) || return
			refute grep -vxF "$allowed" <(exports "$file") || return
		fi
	done
}

# check_lazy FOLDER
check_lazy() {
	local file dynamic
	for file in "$1"/*.so; do
		echo "$file"
		dynamic=$(readelf --dynamic "$file") || return
		refute grep -E 'FLAGS.*NOW|BIND_NOW' <<<"$dynamic" || return
	done
}

# check_loads_in_clients FOLDER: data, unlike functions, is bound at once.
check_loads_in_clients() {
	local file report
	for file in "$1"/*.so; do
		[[ ${file##*/} =~ ^(select|topology)_ ]] || continue
		report=$(ldd "$file" && LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 \
			LD_PRELOAD=$file "$SLURM_PREFIX/bin/sinfo" 2>&1) ||
			return
		refute grep -E 'undefined symbol|not found' <<<"$report" ||
			return
	done
}

# check_wrapper FOLDER
check_wrapper() {
	assert_contains "$(ldd "$1/select_cons_tres.so")" \
		"select_cons_tres.so => $SLURM_PLUGIN_DIR/select_cons_tres.so"
}

@test "the folder holds the plugins that the build declares, and nothing else" {
	. "$TOP/contribs/lib/build.sh"
	declared=$(make_value plain PLUGINS |
		xargs -r -n 1 basename | sed 's/\.la$/.so/' | sort)
	[ -n "$declared" ]
	assert_equal "$(ls --ignore=tree "$PLUGINS")" "$declared"
	assert_equal "$(ls "$PLUGINS/tree")" topology_tree.so
}

@test "each plugin exports only what Slurm looks up" {
	check_exports "$PLUGINS"
}

@test "each plugin binds lazily" {
	check_lazy "$PLUGINS"
}

@test "the plugins that clients load need none of slurmctld's data" {
	check_loads_in_clients "$PLUGINS"
}

@test "all that holds under a distribution's hardening flags, and can fail" {
	skeleton_mount
	skeleton_create "$DISK/tree"
	cd "$DISK/tree"
	autoreconf --install
	./configure --prefix="$DISK/usr" \
		--with-slurm-source="$SLURM_SOURCE_DIR" \
		--with-slurm-build="$SLURM_BUILD_DIR" \
		--with-slurm-prefix="$SLURM_PREFIX" CFLAGS='-O2 -fno-plt' \
		LDFLAGS='-Wl,-z,relro -Wl,-z,now -Wl,-z,defs -Wl,--as-needed'
	make install
	plugins=$DISK/usr/lib/slurm-coppice
	assert_equal "$(cd "$plugins" && echo *)" \
		"job_submit_coppice.so $HOST select_cons_tres.so"
	check_exports "$plugins"
	check_lazy "$plugins"
	check_loads_in_clients "$plugins"
	check_wrapper "$plugins"
	cluster_start --plugins none \
		--conf "PluginDir=$plugins:$SLURM_PLUGIN_DIR"
	as_user alice srun true
	grep "$plugins/select_cons_tres.so" "/proc/$(controller_pid)/maps"

	make uninstall
	assert_equal "$(ls "$plugins")" ""

	gcc -shared -fPIC -Wl,-z,now -o "$plugins/select_bad.so" -x c - \
		<<<'extern int job_count; int spare(void) { return job_count; }'
	refute check_exports "$plugins"
	refute check_lazy "$plugins"
	refute check_loads_in_clients "$plugins"
}
