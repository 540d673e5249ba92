#!/usr/bin/env bats
# topology/coppice alone, as a user sees it.

load helpers

# start OPTION...: three pods of three leaves of four nodes, unless changed.
start() {
	cluster_start --plugins topology --emulate --nodes 36 --tree 3x3 \
		--conf SchedulerParameters=batch_sched_delay=0,sched_interval=1 "$@"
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

@test "a required node gives cores far from its GPU, if the job needs them" {
	start --tree 1 --conf 'NodeName=n[1-2] Sockets=2 CoresPerSocket=4 RealMemory=4000 Gres=gpu:1' \
		--gres "Name=gpu File=$SANDBOX_DIR/dev/gpu0 Cores=0-3"
	gets 'n[1-2]' -n15 --gpus-per-node=1 --nodelist=n2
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

@test "required nodes draw the rest near, and excluded ones stay out" {
	start
	gets 'n[21,23-24]' -N3 --nodelist=n23 --exclude=n22
}

@test "a job with more CPUs than the first nodes have gets larger ones" {
	start --conf 'NodeName=n[1-30] CPUs=4 RealMemory=4000' \
		--conf 'NodeName=n[31-36] CPUs=16 RealMemory=4000'
	gets 'n[29-32]' -N4 -n40
}

@test "GPUs are counted over the job, and a range takes the fewest nodes" {
	start --conf 'NodeName=n[1-32] CPUs=4 RealMemory=4000 Gres=gpu:1' \
		--conf 'NodeName=n[33-36] CPUs=4 RealMemory=4000 Gres=gpu:4'
	gets 'n[33-34]' -N1-8 --gpus=8
	gets 'n[1-3]' -N3 --gpus-per-node=1 --exclude='n[35-36]'
}

@test "--spread-job with --gpus, which crashes stock, runs" {
	start --gpus 2
	gets 'n[1-2]' --spread-job --gpus=3
}

@test "--switches holds a job until its leaves are free" {
	start --nodes 8 --tree 2
	blocker=$(submit bob -N2 --exclusive --nodelist=n1,n5)
	wait_for_state "$blocker" CONFIGURING
	job=$(submit alice -N4 --exclusive --switches=1@60)
	wait_for_reason "$job" Resources
	end_job "$blocker"
	wait_for_state "$job" CONFIGURING
	assert_equal "$(job_nodes "$job")" 'n[1-4]'
}

@test "max_switch_wait ends the wait for switches" {
	start --nodes 8 --tree 2 \
		--conf SchedulerParameters=max_switch_wait=4,sched_interval=1,bf_interval=1
	occupy 'n[1,5]'
	job=$(submit alice -N4 --exclusive --switches=1@60)
	wait_for_reason "$job" Resources
	wait_for_state "$job" CONFIGURING
	assert_equal "$(job_nodes "$job")" 'n[2-4,6]'
}

@test "--switches goes before weights, and a range fills it" {
	start --conf 'NodeName=n[1,5,9] CPUs=4 RealMemory=4000 Weight=1' \
		--conf 'NodeName=n[2-4,6-8,10-12] CPUs=4 RealMemory=4000 Weight=2' \
		--topology 'SwitchName=a Nodes=n[1-4]
			SwitchName=b Nodes=n[5-8]
			SwitchName=c Nodes=n[9-12]
			SwitchName=root Switches=a,b,c'
	gets 'n[1-3]' -N3 --exclusive --switches=1
	gets 'n[5-12]' -N2-12 --exclusive --switches=2
}

@test "separate trees are spanned only under TopoOptional" {
	local trees=$'SwitchName=a Nodes=n[1-4]\nSwitchName=b Nodes=n[5-8]'
	start --nodes 9 --topology "$trees"
	run ! submit alice -N5
	assert_contains "$output" 'Requested topology configuration is not'
	run ! submit alice --nodelist=n9
	start --nodes 9 --topology "$trees" --conf TopologyParam=TopoOptional
	gets 'n[1-9]' -N9
}

@test "leaves of different depth, and doubled spines" {
	start --nodes 12 --topology 'SwitchName=a Nodes=n[1-4]
		SwitchName=b Nodes=n[5-8]
		SwitchName=c Nodes=n[9-12]
		SwitchName=spine1 Switches=b,c
		SwitchName=spine2 Switches=b,c
		SwitchName=root Switches=a,spine[1-2]'
	gets 'n[5-10]' -N6 --exclusive
	gets 'n[1-4,11]' -N5 --exclusive
}

@test "Dragonfly takes one leaf if one fits, else each in turn" {
	start --nodes 12 --tree 3 --conf TopologyParam=Dragonfly
	gets 'n[1-2,5-6,9]' -N5 --exclusive
	gets 'n[10-12]' -N3 --exclusive
}

@test "pack_serial_at_end is Slurm's to do" {
	start --conf SchedulerParameters=pack_serial_at_end
	gets n36 -n1
}

@test "a reservation gets a tight placement too" {
	start
	scontrol update NodeName='n[1,13]' State=DRAIN Reason=test
	scontrol create reservation ReservationName=r Users=alice NodeCnt=12 \
		StartTime=now Duration=10
	assert_contains "$(scontrol show reservation r)" 'Nodes=n[25-36]'
}

@test "SwitchAsNodeRank orders nodes by leaf" {
	start --nodes 4 --tree 1 --conf TopologyParam=SwitchAsNodeRank \
		--topology 'SwitchName=a Nodes=n[2,4]
			SwitchName=b Nodes=n[1,3]
			SwitchName=root Switches=a,b'
	gets 'n[2,4]' -N2
}
