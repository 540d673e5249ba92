# shellcheck shell=bash
# Builds and installs this checkout. Needs common.sh and cache.sh.
#
# A variant, "plain" or "sanitize", is built in build/VARIANT and installed in
# the cache, since other users may have no way into the checkout.

# variant_prefix VARIANT
variant_prefix() {
	echo "$(checkout_cache_dir)/$1"
}

# Once it has run, the Makefile keeps configure up to date.
_generate_configure() {
	cd "$TOP" || return
	rm -rf autom4te.cache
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

_compile() {
	local dir=$TOP/build/$1
	# A compiler that was killed may have left half a file.
	[ ! -e "$dir/compiling" ] || make -C "$dir" clean
	touch "$dir/compiling"
	make -C "$dir" -j"$(nproc)" install || {
		rm "$dir/compiling"
		return 1
	}
	rm "$dir/compiling"
}

# build_variant VARIANT CONFIGURE-OPTION...
build_variant() {
	local variant=$1 log=$TOP/build/$1.log options
	shift
	options=("--prefix=$(variant_prefix "$variant")" --enable-werror "$@")
	[ "$variant" != sanitize ] || options+=(--enable-sanitizers)
	[ -e "$TOP/auxdir/complete" ] && [ -e "$TOP/configure" ] ||
		step "Generating configure" "$log" _generate_configure
	printf '%s\n' "${options[@]}" | cmp -s - "$TOP/build/$variant/options" ||
		step "Configuring Coppice ($variant)" "$log" \
			_configure "$variant" "${options[@]}"
	step "Building Coppice ($variant)" "$log" _compile "$variant"
}

# configured VARIABLE: prints what configure chose for the plain variant.
configured() {
	sed -n "s/^$1 = //p" "$TOP/build/plain/Makefile"
}
