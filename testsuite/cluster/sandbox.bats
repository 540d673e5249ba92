#!/usr/bin/env bats
# The sandbox keeps its own promises: it is private, and leaves nothing behind.
# These tests enter a second sandbox; the first stands for the machine.
# Runs no plugin.

load helpers

ENTER=$TOP/contribs/sandbox/enter

# Starts a sandbox with a running job, as the leader of a process group, and
# sets "sandbox" to its process id.
start_busy_sandbox() {
	local ready=$BATS_TEST_TMPDIR/ready
	# shellcheck disable=SC2016 # for the inner shell
	setsid env --default-signal "$ENTER" bash -ec '
		. "$1/contribs/sandbox/cluster.sh"
		cluster_start --plugins none --nodes 2
		as_user alice srun -N2 sleep 4711 &
		wait_for pgrep -fx ".*/sleep 4711"
		echo ready
		sleep infinity' - "$TOP" >"$ready" 3>&- &
	sandbox=$!
	wait_for grep -qs ready "$ready"
	[ "$(count_inner_processes)" -ge 8 ]
}

count_inner_processes() {
	ps -e -o pidns= | awk -v ours="$(stat -Lc %i /proc/1/ns/pid)" '
		$1 != "-" && $1 != ours { count++ }
		END { print count + 0 }'
}

@test "enter passes on arguments, input, the folder and the exit status" {
	cd "$TOP/contribs"
	# shellcheck disable=SC2016
	run -7 "$ENTER" sh -c 'read -r line; echo "$1|$line|$PWD"; exit 7' \
		- 'a  b' <<<input
	assert_equal "$output" "a  b|input|$PWD"
}

@test "enter without a command is a shell, which outlives Ctrl-C" {
	local screen=$BATS_TEST_TMPDIR/screen
	type_keys() {
		echo 'cluster_start --plugins none --nodes 3; sleep 4712'
		wait_for pgrep -fx 'sleep 4712' >/dev/null
		printf '\003'
		wait_for refute pgrep -fx 'sleep 4712' >/dev/null 2>&1
		echo 'sinfo -h -o nodes=%D; exit 5'
	}
	run -5 script -qec "$ENTER" "$screen" < <(type_keys)
	grep -q 'nodes=3' "$screen"
	assert_equal "$(count_inner_processes)" 0
}

@test "the only network is a private loopback" {
	cluster_start --plugins none --nodes 1
	[ -n "$(ss -Hltn)" ]
	run -0 "$ENTER" ss -Hltn
	assert_equal "$output" ""
	run -0 "$ENTER" ip -json link show up
	assert_equal "$(jq -r '.[].ifname' <<<"$output")" lo
}

@test "each sandbox has its own munge key and socket" {
	local socket=$SANDBOX_DIR/munge/socket credential
	credential=$(munge --no-input --socket="$socket")
	run "$ENTER" unmunge --socket="$socket" <<<"$credential"
	assert_contains "$output" "Invalid credential"
	unmunge --socket="$socket" <<<"$credential"
}

@test "the machine's /run and Slurm variables are out of reach" {
	touch /run/machine
	run -0 env SLURM_CONF=/site.conf SLURM_CONF_SERVER=site \
		SBATCH_ACCOUNT=site \
		SQUEUE_USERS=site "$ENTER" sh -c 'env; ls /run'
	refute grep -E '^S[A-Z_]*=/?site|^machine$' <<<"$output"
}

@test "the users and groups are as documented" {
	local user groups=''
	for user in alice bob carol dave erin; do
		groups+="$user=$(as_user "$user" id -Gn) "
	done
	assert_equal "$groups" \
		"alice=g1 bob=g1 students carol=g2 dave=g2 students erin=g2 "
}

@test "mounts, users and files made inside stay inside" {
	local before
	before=$(cat /proc/self/mountinfo /etc/passwd)
	# shellcheck disable=SC2016
	run -0 "$ENTER" sh -ec 'echo eve:x:7:7::/: >>/etc/passwd
		stat -f -c %T "$SANDBOX_DIR" "$TMPDIR"; touch "$TMPDIR/left"'
	assert_equal "$output" $'tmpfs\ntmpfs'
	[ ! -e "$TMPDIR/left" ]
	assert_equal "$(cat /proc/self/mountinfo /etc/passwd)" "$before"
}

@test "nothing is left when the command ends" {
	# shellcheck disable=SC2016
	"$ENTER" bash -ec '. "$1/contribs/sandbox/cluster.sh"
		cluster_start --plugins none' - "$TOP"
	assert_equal "$(count_inner_processes)" 0
}

@test "nothing is left after Ctrl-C" {
	start_busy_sandbox
	kill -INT -- "-$sandbox"
	wait "$sandbox" || status=$?
	assert_equal "$status" 130
	assert_equal "$(count_inner_processes)" 0
}

@test "nothing is left after kill" {
	start_busy_sandbox
	kill -TERM "$sandbox"
	wait "$sandbox" || status=$?
	assert_equal "$status" 143
	assert_equal "$(count_inner_processes)" 0
}

@test "nothing is left after kill -9" {
	start_busy_sandbox
	kill -KILL "$sandbox"
	wait_for -t 10 prints 0 count_inner_processes
}

@test "a umask of 077 does not keep users' jobs from running" {
	umask 077
	# shellcheck disable=SC2016
	run -0 "$ENTER" bash -ec 'umask 077; . "$1/contribs/sandbox/cluster.sh"
		cluster_start --plugins none
		as_user erin sbatch --quiet --wait -o out --wrap "id -un"
		cat ~erin/out' - "$TOP"
	assert_equal "$output" erin
}

@test "cluster.sh and init refuse to run outside a sandbox" {
	run -1 env -u SANDBOX_DIR bash "$TOP/contribs/sandbox/cluster.sh"
	assert_contains "$output" "only under contribs/sandbox/enter"
	run -1 "$TOP/contribs/sandbox/init" true
	assert_contains "$output" "only contribs/sandbox/enter runs this"
}
