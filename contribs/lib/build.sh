# shellcheck shell=bash
# Builds and installs this checkout. Needs common.sh and cache.sh.
#
# A variant, "plain", "sanitize", "races" or "developer", is built in
# build/VARIANT and installed in the cache, since other users may have no way
# into the checkout.

# variant_prefix VARIANT
variant_prefix() {
	echo "$(checkout_cache_dir)/$1"
}

# Once it has run, the Makefile keeps configure up to date.
_generate_configure() {
	cd "$TOP" || return
	rm -rf autom4te.cache auxdir
	autoreconf --install --force
	touch auxdir/complete
}

# _configure VARIANT OPTION...
_configure() {
	local dir=$TOP/build/$1 prefix
	prefix=$(variant_prefix "$1")
	shift
	rm -rf "$dir" "$prefix"
	mkdir -p "$dir"
	cd "$dir" || return
	# Unlike mkdir, install pays no heed to the umask.
	../../configure MKDIR_P='install -d' "$@"
	printf '%s\n' "$@" >options
}

# make_variant VARIANT TARGET...
# A make that is killed may leave half a file, which looks up to date. The mark
# then stays, and the next set-up starts afresh.
make_variant() {
	local dir=$TOP/build/$1 status=0
	shift
	touch "$dir/making"
	make -C "$dir" --no-print-directory -j"$(nproc)" "$@" || status=$?
	[ "$status" -gt 128 ] || rm "$dir/making"
	return "$status"
}

# _is_configured VARIANT OPTION...
_is_configured() {
	local dir=$TOP/build/$1
	shift
	[ ! -e "$dir/making" ] && printf '%s\n' "$@" | cmp -s - "$dir/options"
}

# Slurm would load a plugin that another branch left there.
_remove_stale_plugins() {
	local declared file
	declared="$(make_value "$1" PLUGINS) "
	for file in "$(make_value "$1" plugindir)"/*.so; do
		[[ $declared == *"/$(basename "$file" .so).la "* ]] ||
			rm -f "$file"
	done
}

# build_variant VARIANT CONFIGURE-OPTION...
build_variant() {
	local variant=$1 log=$TOP/build/$1.log options
	shift
	options=("--prefix=$(variant_prefix "$variant")" --enable-werror "$@")
	[ "$variant" != sanitize ] || options+=(--enable-sanitizers)
	[ "$variant" != races ] || options+=(--enable-sanitizers=thread)
	[[ -e $TOP/auxdir/complete && -e $TOP/configure ]] ||
		step "Generating configure" "$log" _generate_configure
	_is_configured "$variant" "${options[@]}" ||
		step "Configuring Coppice ($variant)" "$log" \
			_configure "$variant" "${options[@]}"
	step "Building Coppice ($variant)" "$log" \
		make_variant "$variant" install
	_remove_stale_plugins "$variant"
}

# make_value VARIANT VARIABLE: prints a variable of the Makefile.
make_value() {
	make -s --no-print-directory -C "$TOP/build/$1" \
		--eval "print-value: ; @echo \$($2)" print-value
}
