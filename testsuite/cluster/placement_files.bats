#!/usr/bin/env bats
# topology/coppice on topology.conf files from real sites, and on broken ones.

load helpers

REAL=$TOP/../shared/real

# start_real FILE HOSTLIST
start_real() {
	[ -e "$REAL/$1" ] || skip "no $1 beside the checkout"
	cluster_start --plugins topology --emulate --topology "$(<"$REAL/$1")" \
		--conf "NodeName=$2 CPUs=4 RealMemory=4000"
}

# would_get NODES SBATCH-OPTION...
would_get() {
	local expected=$1
	shift
	assert_contains "$(sbatch --test-only "$@" --wrap true 2>&1)" \
		"on nodes $expected in"
}

# complains_once REASON: since the log was last emptied.
complains_once() {
	assert_contains "$(grep 'topology/coppice: cannot use' "$CLUSTER_LOG")" \
		"topology.conf: $1; jobs are placed without regard to switches"
	assert_equal "$(grep -ciE '(error|fatal):.*(topolog|switch|pars(e[^r]|ing))' \
		"$CLUSTER_LOG")" "${2:-1}"
}

# survives TOPOLOGY REASON [LINES-IN-THE-LOG]
survives() {
	echo "$1" >"$CLUSTER_ETC/topology.conf"
	: >"$CLUSTER_LOG"
	cluster_reconfigure && complains_once "${@:2}" &&
		wait_for would_get 'n[1-4]' -N4
}

@test "a site's tree of two levels" {
	start_real topology-tara.conf \
		'tara-c-[001-006],tara-m-[001-002],tara-dgx1-[001-002]'
	would_get 'tara-c-[005-006]' -N2
	would_get 'tara-c-[001-006]' -N6
}

@test "a generated tree of three levels" {
	start_real topology-topograph-3level.conf 'srv[1-6][1-2]0[1-8]'
	would_get 'srv[2101-2108,2201-2204]' -N12 --exclude='srv[1101-1105]'
}

@test "a file for topology/block gets one line, and jobs run" {
	start_real topology-cyclecloud-block.conf 'hpcbench-hpc-[1-72]'
	complains_once 'it has no SwitchName line'
	would_get 'hpcbench-hpc-[1-20]' -N20
}

@test "a topology.yaml in its place gets one line, and jobs run" {
	start_real topology-topograph-two-trees.yaml 'Node[201,205,304-305]'
	complains_once 'it has no SwitchName line'
	would_get 'Node[201,205,304]' -N3
}

@test "each fault that kills stock gets one line, and jobs run" {
	local leaf='SwitchName=a Nodes=n[1-4]' long
	long=$(printf 'x%.0s' {1..65})
	cluster_start --plugins topology
	survives '' 'it has no SwitchName line'
	survives "$leaf"$'\n'"$leaf" 'switch a is defined twice'
	if slurm_since 25.05; then
		survives 'SwitchName=a' 'no switch has a node of this cluster'
	else
		survives 'SwitchName=a' 'switch a needs either Nodes or Switches'
	fi
	survives "$leaf Switches=b" 'switch a needs either Nodes or Switches'
	survives "SwitchName=$long Nodes=n1" "the name of switch $long is too long"
	survives 'SwitchName=a Switches=""' 'switch a has a bad list ""'
	survives 'SwitchName=a Nodes=n[1-' 'switch a has a bad list "n[1-"'
	survives 'SwitchName=a Switches=b' 'switch a has unknown child b'
	survives "$leaf"$'\nSwitchName=b Switches=a,c\nSwitchName=c Switches=b' \
		'the switches below b form a loop, or over 21 levels written from the top'
	survives 'SwitchName=a Nodes=other[1-4]' \
		'no switch has a node of this cluster'
	survives "$leaf Colour=red" 'it has the syntax error logged above' 3
}

@test "select/linear gets one line, and jobs run" {
	cluster_start --plugins topology --emulate --conf SelectType=select/linear \
		--conf SelectTypeParameters=CR_Memory
	complains_once 'select/linear does not look at it'
	would_get 'n[1-2]' -N2
}

@test "a mended file is used again" {
	cluster_start --plugins topology --topology 'SwitchName=a'
	would_get 'n[1-2]' -N2
	printf '%s\n' 'SwitchName=a Nodes=n1' 'SwitchName=b Nodes=n[2-4]' \
		>"$CLUSTER_ETC/topology.conf"
	cluster_reconfigure
	wait_for would_get 'n[2-3]' -N2
}

@test "without the file, real nodes run jobs, even if told to use the tree" {
	cluster_create --plugins topology --nodes 3 --conf TreeWidth=2 \
		--conf TopologyParam=RouteTree,SwitchAsNodeRank
	rm "$CLUSTER_ETC/topology.conf"
	cluster_boot
	complains_once 'No such file or directory'
	assert_equal "$(as_user alice srun -N3 printenv SLURMD_NODENAME | sort |
		xargs)" 'n1 n2 n3'
}
