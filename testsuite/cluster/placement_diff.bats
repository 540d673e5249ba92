#!/usr/bin/env bats
# Random jobs on stock and on Coppice; see placement_diff.c. For a longer hunt,
# set PLACEMENT_JOBS and PLACEMENT_SEED.

load helpers
. "$TOP/testsuite/bench/placement_probe.sh"

# nodes WEIGHTS [THREADS]: 64 nodes of four kinds, mixed by number. --tree then
# gives leaves of one kind, with scattered numbers.
nodes() {
	local node line kinds=('CoresPerSocket=2' 'CoresPerSocket=4'
		'CoresPerSocket=4 Gres=gpu:2,nic:2' 'CoresPerSocket=8 Gres=gpu:4,nic:1')
	local -A names
	for node in {1..64}; do
		line="Weight=$((1 + node * node / 7 % $1)) ${kinds[node * node / 5 % 4]}"
		names[$line]+=,n$node
	done
	for line in "${!names[@]}"; do
		echo "NodeName=${names[$line]#,} Sockets=2 ThreadsPerCore=${2:-1}" \
			"RealMemory=6000 $line"
	done
}

# leaves SIZE STEP: leaf1 to leaf16, each starting STEP nodes after the last.
leaves() {
	local leaf last
	for leaf in {0..15}; do
		last=$((leaf * $2 + $1))
		echo "SwitchName=leaf$((leaf + 1))" \
			"Nodes=n[$((leaf * $2 + 1))-$((last > 64 ? 64 : last))]"
	done
}

pods() {
	leaves 4 4
	printf 'SwitchName=pod%d Switches=leaf[%d-%d]\n' 1 1 4 2 5 8 3 9 12 4 13 16
	echo 'SwitchName=root Switches=pod[1-4]'
}

# differ KIND CLUSTER-OPTION...
differ() {
	local kind=$1
	shift
	probe_cluster_start "$@" --conf '
		PartitionName=main Nodes=ALL Default=YES
		PartitionName=lln Nodes=ALL LLN=YES'
	"$TOP/build/plain/testsuite/cluster/placement_diff" "$kind" \
		"${PLACEMENT_SEED:-$BATS_TEST_NUMBER}" "${PLACEMENT_JOBS:-300}"
}

@test "three levels, with nodes of mixed size" {
	differ tree --topology "$(pods)" --conf "$(nodes 1)"
}

@test "node weights, on four levels" {
	differ tree --tree 2x2x4 --conf "$(nodes 3)"
}

# Stock reads out of bounds where leaves of one tree differ in depth.
@test "two roots of different height, and nodes on no switch" {
	differ tree --conf "$(nodes 2)" --topology "$(leaves 4 4 | head -n 15)
		SwitchName=a Switches=leaf[1-3]
		SwitchName=b Switches=leaf[4-8]
		SwitchName=ab Switches=a,b
		SwitchName=c Switches=leaf[9-15]"
}

@test "nodes on several leaves" {
	differ tree --conf "$(nodes 1)" --topology "$(leaves 6 4)
		SwitchName=a Switches=leaf[1-8]
		SwitchName=b Switches=leaf[9-16]
		SwitchName=root Switches=a,b"
}

@test "threads, and GPUs bound to a socket" {
	differ tree --topology "$(pods)" --conf "$(nodes 1 2)" --gres "$(nodes 1 |
		awk -v dev="$SANDBOX_DIR/dev/gpu" '
			/gpu:2/ { print $1, "Name=gpu File=" dev "[0-1] Cores=0-3" }
			/gpu:4/ { print $1, "Name=gpu File=" dev "[0-1] Cores=0-7"
				  print $1, "Name=gpu File=" dev "[2-3] Cores=8-15" }')"
}

@test "allocation by socket" {
	differ tree --topology "$(pods)" --conf "$(nodes 1)" \
		--conf SelectTypeParameters=CR_Socket_Memory
}

@test "allocation by thread" {
	differ tree --tree 4x4 --conf "$(nodes 1 2)" \
		--conf SelectTypeParameters=CR_CPU_Memory
}

@test "one task a core" {
	differ tree --tree 4x4 --conf "$(nodes 1 2)" \
		--conf SelectTypeParameters=CR_Core_Memory,CR_ONE_TASK_PER_CORE
}

@test "Dragonfly" {
	differ dragonfly --tree 8 --conf "$(nodes 2)" --conf TopologyParam=Dragonfly
}

@test "TopoOptional" {
	differ optional --conf "$(nodes 1)" --conf TopologyParam=TopoOptional \
		--topology "$(leaves 4 4)
		SwitchName=a Switches=leaf[1-8]
		SwitchName=b Switches=leaf[9-16]"
}

@test "node counts and CPU counts get the optimum" {
	differ optimum --nodes 36 --cpus 8 --tree 3x3
}
