#!/usr/bin/env bats
# The stored totals under a crash, a takeover, a full disk and damage.

load report

teardown() {
	umount --quiet --lazy "$STORE" || true
	cluster_teardown
}

# An hour that is over is saved in the file of its day.
is_saved() {
	grep -qs -- "$1" "$STORE/current" "$STORE"/????-??-??
}

unsaved() {
	coppice metrics | awk '$1 == "coppice_totals_unsaved" { print $2 }'
}

@test "kill -9 loses nothing that is a minute old, and no second of a running job" {
	start "$ALL_OWNED" --nodes 1
	as_user bob srun true
	job=$(occupy alice --account=own --exclusive)
	wait_for -t 60 is_saved ' j=1'
	let_pass 2
	controller_stop KILL
	let_pass 2
	controller_start
	end_job "$job"
	assert_equal "$(figure '[.jobs, .finished] | join(" ")')" '2 2'
	assert_equal "$(cpu_seconds used -q owner)" $((4 * $(run_seconds "$job")))
}

# shellcheck disable=SC2154 # preempt_bob sets victim and claimant
@test "the backup goes on with the totals, and hands them back" {
	cluster_create --nodes 1 --conf 'SlurmctldHost=sandbox(127.0.0.1)
SlurmctldHost=backup(127.0.0.2)
SlurmctldTimeout=5
SchedulerParameters=batch_sched_delay=0
CommunicationParameters=NoCtldInAddrAny' --coppice "ReclaimAfter=0 GraceTime=0
$ALL_OWNED"
	cluster_boot
	echo '127.0.0.2 backup' >>"$SANDBOX_DIR/etc/hosts"
	sed 's/slurmctld.pid/backup.pid/' "$SLURM_CONF" >"$CLUSTER_ETC/backup.conf"
	SLURM_CONF=$CLUSTER_ETC/backup.conf _daemon_start backup \
		sh -c 'hostname backup && exec slurmctld -D'
	preempt_bob --no-requeue
	wait_for_log 'slurmctld running in background mode'
	controller_stop
	wait_for -t 60 prints 2 grep -c 'coppice: .* in force' "$CLUSTER_LOG"
	assert_equal "$(counter queue_preemptions_total guest)" 1
	end_job "$claimant"
	controller_start
	wait_for -t 60 prints 3 grep -c 'coppice: .* in force' "$CLUSTER_LOG"
	assert_equal "$(figure '[.jobs, .finished, .preemptions] | join(" ")')" '2 1 1'
	assert_equal "$(cpu_seconds used)" $((4 * $(run_seconds "$victim" "$claimant")))
}

@test "on a full disk the totals wait in memory, and are saved once there is room" {
	start "$ALL_OWNED" --nodes 1
	mkdir -p "$STORE"
	mount -t tmpfs -o size=64k,mode=700 totals "$STORE"
	refute cp /dev/zero "$STORE/filler"
	# Under a sanitizer, slurmctld sees only the mounts from before its start.
	controller_stop KILL
	controller_start
	preempt_bob --no-requeue
	wait_for_log 'coppice: cannot write .*coppice_totals/.*No space left' 60
	wait_for prints 1 unsaved
	assert_equal "$(figure .preemptions)" 1
	rm "$STORE/filler"
	controller_restart
	assert_equal "$(figure '[.jobs, .preemptions] | join(" ")')" '2 1'
	assert_equal "$(unsaved)" 0
}

@test "a damaged file is set aside with a line in the log" {
	start "$ALL_OWNED" --nodes 1
	as_user bob srun true
	controller_stop
	sed -i 's/^period 1/period 2/' "$STORE/current"
	yesterday=$(date --utc --date=yesterday +%F)
	head -c 100 "$TOP/testsuite/formats/coppice_totals.1" >"$STORE/$yesterday"
	controller_start
	log_has 'coppice: .*/current is set aside as current.damaged, as it does not match its checksum'
	as_user bob srun true
	[ "$(figure .finished)" -ge 1 ]
	log_has "coppice: .*/$yesterday is set aside as $yesterday.damaged"
	[[ -s $STORE/current.damaged && -s $STORE/$yesterday.damaged ]]
}

# The ledger hears of a start up to a second late, so some of these go unread.
@test "a partition may be deleted just after a short job has run in it" {
	start "$ALL_OWNED" --nodes 1
	for _ in {1..10}; do
		scontrol create PartitionName=brief Nodes=ALL
		salloc --partition=brief true
		scontrol delete PartitionName=brief
	done
	assert_equal "$(figure .jobs)" 10
}
