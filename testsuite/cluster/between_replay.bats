#!/usr/bin/env bats
# Share windows, UsageHalfLife and Charge=NodeShare in coppice replay.
# Runs no plugin.

load helpers
load replay

start_of() {
	runs "$1" | cut -d- -f1
}

@test "a Share holds while its window is open in the history's time" {
	printf '%s\n' 'WindowName=w Start=2026-11-01T01:00' \
		'Share=b When=w Capacity=100%' >>policy.conf
	history '' '1 ann a 0 9000 cpu=4' '2 bob b 0 9000 cpu=4' \
		'3 bob b 10 100 cpu=4'
	replay
	(($(start_of 3) > 3600 && $(start_of 3) < 3800))
}

@test "a window lifts a ceiling, also where nothing is reclaimed" {
	printf '%s\n' Mode=Limit 'WindowName=w Start=2026-11-01T01:00' \
		'Share=b When=!w MaxCapacity=50%' >>policy.conf
	history '' '1 bob b 0 9000 cpu=4' '2 bob b 10 100 cpu=4'
	replay
	(($(start_of 2) >= 3600 && $(start_of 2) < 3700))
}

@test "who borrowed of late goes last" {
	printf '%s\n' 'QueueName=a Accounts=a Capacity=10%' \
		'QueueName=b Accounts=b Capacity=10%' \
		'QueueName=c Accounts=c Capacity=80%' >policy.conf
	history '' '1 ann a 0 1000 cpu=8' '2 cy c 1100 500 cpu=4' \
		'3 ann a 1200 100 cpu=8' '4 bob b 1210 100 cpu=8'
	replay
	(($(start_of 3) < $(start_of 4)))
	echo UsageHalfLife=1-00:00:00 >>policy.conf
	replay
	(($(start_of 4) < $(start_of 3)))
}

@test "NodeShare gives an owner its GPUs back from jobs with many CPUs" {
	sed -i 's/RealMemory=4000/& Gres=gpu:4/' slurm.conf
	sed -i 's|50%|gres/gpu=4|' policy.conf
	history '' '1 ann a 0 9000 cpu=4,gres/gpu=1' \
		'2 ann a 0 9000 cpu=4,gres/gpu=1' '3 bob b 10 100 cpu=1,gres/gpu=4'
	replay
	(($(start_of 3) >= 9000))
	echo 'PoolName=main Charge=NodeShare' >>policy.conf
	replay
	(($(start_of 3) < 200))
}
