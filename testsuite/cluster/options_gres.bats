#!/usr/bin/env bats
# Queues, limits and reclaim with MPS, MIG and remote licences.

load options

start_mps() {
	start "$1" --conf 'NodeName=n1 CPUs=8 RealMemory=100 Gres=gpu:1,mps:100' \
		--gres "Name=gpu File=$SANDBOX_DIR/dev/gpu0
			Name=mps Count=100 File=$SANDBOX_DIR/dev/gpu0"
}

# One card as a large instance and two small ones, each with several files
start_mig() {
	local dev=$SANDBOX_DIR/dev/gpu
	start "$1" --conf \
		'NodeName=n1 CPUs=8 RealMemory=100 Gres=gpu:3g.20gb:1,gpu:1g.5gb:2' \
		--gres "Name=gpu Type=3g.20gb MultipleFiles=${dev}0,${dev}1,${dev}2
			Name=gpu Type=1g.5gb MultipleFiles=${dev}0,${dev}3,${dev}4
			Name=gpu Type=1g.5gb MultipleFiles=${dev}0,${dev}5,${dev}6"
}

has_license() {
	scontrol --oneliner show licenses sim@db | grep -q -- "$1"
}

start_remote_licenses() {
	start "$1" --accounting
	sacctmgr -i add resource name=sim server=db count=4 type=license \
		flags=absolute cluster=sandbox allowed=4
	wait_for has_license Total=4
}

@test "MPS is charged, limited and reclaimed" {
	start_mps "$ALL_OWNED
		Limit=Running User=bob Max=gres/mps=80"
	small=$(occupy bob --gres=mps:20)
	large=$(occupy bob --gres=mps:60)
	wait_for_reason "$(submit bob --gres=mps:10)" 'QueueUserLimit*'
	assert_equal "$(charged guest gres/mps)" 80
	assert_served "$(submit alice -A own --gres=mps:70)" "$large"
	state_is "$small" RUNNING
}

@test "a GPU is reclaimed from the MPS job on it" {
	start_mps "$ALL_OWNED"
	mps=$(occupy bob --gres=mps:10 --no-requeue)
	occupy bob
	assert_served "$(submit alice -A own --gpus=1)" "$mps"
}

@test "MPS is reclaimed from the job that has the whole GPU" {
	start_mps "$ALL_OWNED"
	gpu=$(occupy bob --gpus=1 --no-requeue)
	occupy bob
	assert_served "$(submit alice -A own --gres=mps:10)" "$gpu"
}

@test "MIG instances are charged, limited and reclaimed by profile" {
	start_mig 'QueueName=owner Accounts=own Capacity=gres/gpu:3g.20gb=1
		QueueName=guest Users=*
		Limit=Running User=bob Max=gres/gpu:1g.5gb=1'
	large=$(occupy bob --gpus=3g.20gb:1 --no-requeue)
	occupy bob --gpus=1
	wait_for_reason "$(submit bob --gpus=1)" 'QueueUserLimit*'
	assert_equal "$(charged guest gres/gpu:1g.5gb)" 1
	assert_served "$(submit alice -A own --gpus=3g.20gb:1)" "$large"
}

@test "a remote licence is charged, limited and reclaimed" {
	start_remote_licenses 'QueueName=owner Accounts=own Capacity=license/sim@db=4
		QueueName=guest Users=*
		Limit=Running User=bob Max=license/sim@db=3'
	occupy bob
	holder=$(occupy bob -L sim@db:3)
	wait_for_reason "$(submit bob -L sim@db:1)" 'QueueUserLimit*'
	assert_equal "$(charged guest license/sim@db)" 3
	assert_served "$(submit alice -A own -L sim@db:4)" "$holder"
}

@test "remote licences in use outside the cluster are not counted on" {
	start_remote_licenses 'QueueName=owner Accounts=own Capacity=license/sim@db=4
		QueueName=guest Users=*'
	holder=$(occupy bob -L sim@db:2 -w n1)
	sacctmgr -i modify resource name=sim server=db set lastconsumed=4
	wait_for has_license LastDeficit=2
	assert_harmless "$(submit alice -A own -L sim@db:3)"
	assert_served "$(submit alice -A own -L sim@db:2 -w n2)" "$holder"
}
