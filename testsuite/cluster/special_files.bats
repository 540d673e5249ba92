#!/usr/bin/env bats
# A FIFO, a device or a directory stands where a file of ours should be.

load queues

POLICY='QueueName=good Users=*'

# replace PATH KIND
replace() {
	rm -rf "$1"
	case $2 in
	fifo) mkfifo "$1" ;;
	device) ln -s /dev/null "$1" ;;
	directory) mkdir "$1" ;;
	esac
}

# A controller that hangs must fail the test, and not hang it.
reconfigure() {
	: >"$CLUSTER_LOG"
	timeout 60 scontrol reconfigure && wait_for scontrol ping
}

# falls_back MESSAGE: the controller and check both give it.
falls_back() {
	local cause='(it is not a regular file|Is a directory)'
	reconfigure
	log_has "error: coppice: .*$1: $cause"
	goes_to good alice
	assert_equal "$(coppice status --json | jq -r .policy.source)" saved
	run -1 timeout 30 coppice check --offline
	grep -E "$1: $cause" <<<"$output"
}

@test "coppice.conf or an Include of a special kind is refused as a bad file is" {
	cluster_start --nodes 1 --coppice "$POLICY"
	for kind in fifo device directory; do
		replace "$CLUSTER_ETC/coppice.conf" "$kind"
		falls_back 'coppice.conf: cannot read'
		rm -r "$CLUSTER_ETC/coppice.conf"
		echo 'Include more.conf' >"$CLUSTER_ETC/coppice.conf"
		replace "$CLUSTER_ETC/more.conf" "$kind"
		falls_back 'coppice.conf:1: cannot include .*more.conf'
	done
}

@test "a FIFO in place of the saved copy is not taken for an empty policy" {
	cluster_create --nodes 1 --coppice 'Nonsense'
	replace "$CLUSTER_DIR/state/coppice_policy" fifo
	refute controller_start
	log_has 'nor does the copy .*: it is not a regular file'
}

@test "a FIFO where the copy is first written does not stop the controller" {
	cluster_create --nodes 1 --coppice "$POLICY"
	replace "$CLUSTER_DIR/state/coppice_policy.new" fifo
	cluster_boot
	grep -Fx "$POLICY" "$CLUSTER_DIR/state/coppice_policy"
}

@test "a FIFO in place of the claims is passed over" {
	cluster_create --nodes 1 --coppice "$POLICY"
	replace "$CLUSTER_DIR/state/coppice_claims" fifo
	cluster_boot
	log_has 'coppice_claims is damaged'
}

@test "topology.conf of a special kind gets one line, and jobs run" {
	cluster_start --nodes 2 --plugins topology --tree 2
	for kind in fifo device directory; do
		replace "$CLUSTER_ETC/topology.conf" "$kind"
		reconfigure
		log_has 'cannot use .*topology.conf: it is not a regular file'
		as_user alice srun -N2 true
	done
}

@test "check -f reads a pipe, and does not wait for one that has no writer" {
	cd "$BATS_TEST_TMPDIR"
	coppice check --offline -f <(echo "$POLICY")
	mkfifo idle
	run -1 timeout 30 coppice check --offline -f idle
	assert_contains "$output" 'idle: cannot read: it is a pipe that nothing'
}
