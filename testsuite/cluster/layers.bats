#!/usr/bin/env bats
# contribs/layers finds each fault that it looks for.
# Runs no plugin.

load helpers

# assert_found FILE LINE MESSAGE: a copy of src with that line added is refused.
assert_found() {
	local tree=$BATS_TEST_TMPDIR/src
	rm -rf "$tree"
	cp -r "$TOP/src" "$tree"
	echo "$2" >>"$tree/$1"
	run -1 "$TOP/contribs/layers" "$tree"
	assert_contains "$output" "$3"
}

@test "circles, Slurm in the core and queue rules in a plugin are found" {
	"$TOP/contribs/layers"
	assert_found plugins/host/hooks/submit.c \
		'#include "src/plugins/host/hooks/gate.h"' 'modules form a circle'
	assert_found common/ledger/job.c \
		'#include "src/common/order/order.h"' 'folders form a circle'
	assert_found common/report/why.c \
		'#include "src/plugins/compat/compat.h"' 'what is built on it'
	assert_found common/sched/pass.c \
		'#include "src/common/bitstring.h"' "a header of Slurm's"
	assert_found plugins/host/host.c \
		'int depth = queue->conf->backfill_depth;' "reads a queue's rules"
}
