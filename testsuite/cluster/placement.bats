#!/usr/bin/env bats
# topology/coppice alone, as a user sees it.

load helpers

# start OPTION...: three pods of three leaves of four nodes, unless changed.
start() {
	cluster_start --plugins topology --emulate --nodes 36 --tree 3x3 "$@"
}

# gets NODES SBATCH-OPTION...: the job starts there, and stays.
gets() {
	local expected=$1 job
	shift
	job=$(submit alice "$@") && wait_for_state "$job" CONFIGURING &&
		assert_equal "$(job_nodes "$job")" "$expected"
}

occupy() {
	gets "$1" --exclusive --nodelist="$1"
}

@test "jobs run on real nodes, and Slurm's other uses of the tree work" {
	cluster_start --plugins topology --nodes 4 --tree 2 \
		--conf TopologyParam=RouteTree
	scontrol update NodeName=n1 State=DRAIN Reason=test
	run as_user alice srun -N2 printenv SLURM_TOPOLOGY_ADDR
	assert_equal "$(sort <<<"$output" | xargs)" "root.leaf2.n3 root.leaf2.n4"
	assert_contains "$(scontrol show topology)" "SwitchName=leaf2 Level=0"
}

@test "a node count takes the fewest leaves of the lowest switch" {
	start
	occupy 'n[7-8,10-15,17,26-28,30-36]'
	gets 'n[18-24]' -N7 --exclusive
}

@test "a CPU count takes the tightest leaf that holds it" {
	start
	gets n5 -n3 --nodelist=n5
	gets 'n[5-8]' -n13
	gets 'n[1-4,9]' -n20
}

@test "lighter nodes go first, wherever they are" {
	start --conf 'NodeName=n[1-34] CPUs=4 RealMemory=4000 Weight=2' \
		--conf 'NodeName=n[35-36] CPUs=4 RealMemory=4000 Weight=1'
	gets 'n[25-28,33-36]' -N8 --exclusive
}
