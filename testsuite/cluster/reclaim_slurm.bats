#!/usr/bin/env bats
# Reclaim keeps to Slurm's own exemptions, reservations and limits.

load reclaim

EXEMPT='blocked by exempt jobs of guest'

reserve() {
	scontrol create reservation ReservationName=kept Duration=60 "$@"
}

@test "a partition with PreemptMode=OFF is exempt" {
	start "$ALL_OWNED" --nodes 1 \
		--conf 'PartitionName=main Nodes=ALL Default=YES PreemptMode=OFF'
	occupy bob --exclusive
	assert_blocked "$(submit alice -A own)" "$EXEMPT"
}

@test "a job above min_exempt_priority is exempt" {
	start "$ALL_OWNED" --nodes 1 --conf '
		PriorityType=priority/basic
		PreemptParameters=min_exempt_priority=1000'
	guest=$(occupy bob --exclusive)
	owner=$(submit alice -A own)
	assert_blocked "$owner" "$EXEMPT"
}

@test "slurm.conf's PreemptExemptTime holds" {
	start "$ALL_OWNED" --nodes 1 --conf PreemptExemptTime=1:00:00
	occupy bob --exclusive
	assert_blocked "$(submit alice -A own)" "$EXEMPT"
}

@test "a suspended job is no victim" {
	start "$ALL_OWNED" --nodes 1
	guest=$(occupy bob --mem=3000)
	scontrol suspend "$guest"
	assert_blocked "$(submit alice -A own --mem=3000)" "$EXEMPT"
}

@test "a job in a reservation is no victim" {
	start "$ALL_OWNED" --nodes 3
	reserve StartTime=now Nodes=n1 Users=bob
	guest=$(occupy bob -N2 --exclusive --no-requeue)
	occupy bob --reservation=kept --exclusive
	assert_served "$(submit alice -A own --exclusive)" "$guest"
}

@test "nobody goes from a node that the claimant would hold into a reservation" {
	start "$ALL_OWNED" --nodes 2
	reserve StartTime=now+30minutes Nodes=n1 Users=carol
	occupy bob -w n1 --time=20 --exclusive
	dear=$(occupy bob -w n2 --exclusive --no-requeue)
	assert_served "$(submit alice -A own --time=60 --exclusive)" "$dear"
}

@test "MaxStartDelay takes a job that borrowed the time, unless it is protected" {
	start 'QueueName=safe Accounts=safe DisablePreemption=YES
		QueueName=guest Users=*' --nodes 2
	reserve StartTime=now Nodes=ALL Users=alice MaxStartDelay=10
	safe=$(occupy bob -A safe --signal=R:USR1@0 --time=60 --exclusive)
	guest=$(occupy bob --signal=R:USR1@0 --time=60 --exclusive)
	assert_served "$(submit alice --reservation=kept --time=5 --exclusive)" \
		"$guest"
	submit alice --reservation=kept --time=5 --exclusive
	holds_for 3 has_started "$safe"
	assert_victims "$guest"
}

@test "nobody goes for a job that an association's limit would stop" {
	start "GraceTime=600
		$ALL_OWNED" --nodes 3 --accounting \
		--conf AccountingStorageEnforce=associations,limits
	sacctmgr -i add account own,other
	sacctmgr -i add user bob account=other
	sacctmgr -i add user alice account=own GrpTRES=cpu=6
	wait_for as_user alice sbatch --test-only --wrap true
	wait_for as_user bob sbatch --test-only --wrap true
	occupy bob --array=1-3 --exclusive
	wait_for prints 3 count_started
	assert_harmless "$(submit alice -N2 --exclusive)"
	submit alice --exclusive
	submit alice --exclusive
	wait_for prints 1 count_victims
	holds_for 3 prints 1 count_victims
	scancel "$(victims)"
	wait_for prints 1 count_started -u alice
	assert_contains "$(scontrol show assoc_mgr flags=assoc users=alice)" \
		'GrpTRES=cpu=6(4)'
	assert_equal "$(count_victims)" 1
}
