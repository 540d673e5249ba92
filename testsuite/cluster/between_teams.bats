#!/usr/bin/env bats
# Share windows, UsageHalfLife and Charge=NodeShare.

load report

GPU_TEAMS='QueueName=owner Accounts=own Capacity=gres/gpu=4
QueueName=guest Users=* Capacity=gres/gpu=4'

# Two teams with a quarter each. No claim disturbs the order.
QUARTERS='ReclaimAfter=3600
QueueName=a Users=alice Capacity=25%
QueueName=b Users=bob Capacity=25%
QueueName=c Users=* Capacity=50%'

clock() {
	date -d "$1" +%FT%T
}

# of_queue QUEUE FILTER: jq's answer for that queue's status in the first pool
of_queue() {
	coppice status --json |
		jq -r --arg name "$1" ".pools[0].queues[] | select(.name == \$name) | $2"
}

# said ARGUMENT...: what coppice prints, on one line
said() {
	coppice "$@" 2>&1 | tr -s ' \n' ' '
}

set_policy() {
	echo "$1" >"$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
}

# start_gpus POLICY: two nodes of four GPUs, whose ledger is recounted
start_gpus() {
	start "$1" --nodes 2 --cpus 8 --gpus 4 --conf DebugFlags=BurstBuffer
}

assert_recounted() {
	wait_for_log 'coppice: audited'
	refute log_has 'coppice: audit:'
}

# Two jobs of one GPU take every CPU. The older is the cheaper to keep.
hog_cpus() {
	older=$(occupy bob --gpus=1 -c8)
	wait_for_age "$older" 2
	newer=$(occupy bob --gpus=1 -c8)
}

@test "by default, one-GPU jobs with many CPUs keep an owner from its GPUs" {
	start_gpus "$GPU_TEAMS"
	hog_cpus
	assert_blocked "$(submit alice -A own --gpus=4)" '*'
}

@test "under NodeShare the owner claims, and the victim has no claim in turn" {
	start_gpus "PoolName=main Charge=NodeShare
$GPU_TEAMS"
	hog_cpus
	wait_for prints 8 of_queue guest '.used["gres/gpu"]'
	assert_contains "$(said why "$older")" 'Charge: cpu=8, mem=3.9G, gres/gpu=4, by its largest'
	assert_contains "$(said status)" 'Pool main has Charge=NodeShare'
	coppice metrics | grep -Fx 'coppice_pool_info{pool="main",charge="NodeShare"} 1'
	echo "$GPU_TEAMS" >"$BATS_TEST_TMPDIR/plain.conf"
	coppice status --json >"$BATS_TEST_TMPDIR/now.json"
	assert_contains "$(said plan -f "$BATS_TEST_TMPDIR"/{plain.conf,now.json})" 'pool main gets Charge=Allocated'
	owner=$(submit alice -A own --gpus=4)
	assert_served "$owner" "$newer"
	wait_for_state "$newer" PENDING
	scontrol update "JobId=$newer" StartTime=now
	holds_for 4 has_started "$owner" "$older"
	assert_victims "$newer"
	assert_contains "$(job_field "$older" Admin_Comment)" standing=guaranteed
	assert_recounted
}

@test "under NodeShare memory, arrays and srun are charged, and limits are not" {
	start_gpus "PoolName=main Charge=NodeShare
QueueName=guest Users=* MaxCapacity=gres/gpu=4
QueueName=owner Accounts=own
Limit=Running User=* Max=gres/gpu=2"
	array=$(submit bob --array=1-3 --gpus=1 --mem=2000)
	wait_for prints 2 count_started
	wait_for prints 4 of_queue guest '.used["gres/gpu"]'
	run -1 as_user carol srun --immediate=1 true
	wait_for_reason "$(submit carol)" 'QueueMaxCapacity*'
	end_job "$array"
	run -0 submit carol -N2 --ntasks-per-node=8
	assert_contains "$output" 'too large ever to start'
	assert_recounted
}

@test "under NodeShare a claim and its charge outlast a restart" {
	start_gpus "GraceTime=6
PoolName=main Charge=NodeShare
$GPU_TEAMS"
	hog_cpus
	owner=$(submit alice -A own --gpus=1 -c8)
	second=$(submit alice -A own --gpus=1 -c8)
	wait_for_victims "$newer"
	controller_restart
	assert_served "$owner" "$newer"
	holds_for 3 state_is "$second" PENDING
	assert_victims "$newer"
	assert_recounted
}

@test "under NodeShare a suspended job resumes within its ceiling" {
	start_gpus "PoolName=main Charge=NodeShare
QueueName=guest Users=* MaxCapacity=50%
QueueName=owner Accounts=own"
	job=$(occupy bob --gpus=1 -c8)
	scontrol suspend "$job"
	wait_for prints '0 1' of_queue guest '"\(.used.cpu) \(.used["gres/gpu"])"'
	scontrol resume "$job"
	wait_for prints '8 4' of_queue guest '"\(.used.cpu) \(.used["gres/gpu"])"'
	assert_recounted
}

@test "a Share with When moves room as its window opens, and back as it closes" {
	start "$HALVES" --nodes 4
	set_policy "ReclaimAfter=0 GraceTime=0 RoundLimit=100%
WindowName=deadline Start=$(clock '10 seconds') End=$(clock '22 seconds')
Share=owner When=deadline Capacity=75%
$HALVES"
	occupy alice -A own --array=1-2 --exclusive
	occupy bob --array=1-2 --exclusive
	third=$(submit alice -A own --exclusive)
	holds_for 1 state_is "$third" PENDING
	assert_victims
	wait_for_start "$third"
	assert_equal "$(of_queue guest .guaranteed.cpu) $(count_victims)" '4 1'
	wait_for_start "$(submit bob --exclusive)"
	assert_equal "$(of_queue owner .guaranteed.cpu) $(count_victims)" '8 2'
	refute has_started "$third"
}

@test "a guaranteed job that fits only in a coming window waits for it" {
	start "$HALVES" --nodes 4
	opens=$(clock '8 seconds')
	set_policy "WindowName=deadline Start=$opens End=$(clock '1 hour')
Share=owner When=deadline Capacity=75%
$HALVES"
	job=$(submit alice -A own -N3 --exclusive --comment=class=guaranteed)
	wait_for_reason "$job" 'QueueGuarantee*'
	assert_contains "$(said why "$job")" 'wait until the window of a Share line turns'
	assert_contains "$(said why "$job")" "it may start at $opens"
	wait_for_start "$job"
	assert_contains "$(said status)" 'owner has the Share for When=deadline, until 2'
	assert_contains "$(said why "$job")" 'Window: its queue has the Share for When=deadline'
	assert_equal "$(counter queue_share_window_info owner)" 1
	refute submit alice -A own -N4 --exclusive --comment=class=guaranteed
}

@test "check and plan heed the windows of Share lines" {
	start "$HALVES" --nodes 4
	cd "$BATS_TEST_TMPDIR"
	cat >new.conf <<-EOF
		WindowName=deadline Start=$(clock '1 day') End=$(clock '3 days')
		WindowName=past End=2020-01-01
		QueueName=owner Accounts=own Capacity=cpu=8
		QueueName=guest Users=* Capacity=cpu=8
		Share=owner When=deadline Capacity=cpu=12
		Share=guest When=past Capacity=cpu=99
	EOF
	run -0 coppice check -f new.conf
	assert_contains "$output" 'new.conf:5: in pool main under When=deadline, the Capacity amounts of cpu add up to 20'
	assert_contains "$output" 'new.conf:6: this Share never holds again'
	for days in '0 8' '2 12'; do
		coppice status --json | jq ".time += ${days% *} * 86400" |
			coppice plan -f new.conf --json - >plan.json
		assert_equal "$(jq '.pools[0].queues[0].guaranteed.cpu' plan.json)" "${days#* }"
	done
}

# Alice borrows the only node for some seconds.
let_alice_borrow() {
	local job
	job=$(occupy alice -c4)
	wait_for_age "$job" 3
	end_job "$job"
}

# Alice's job is the older, and neither fits a target.
assert_next_is() {
	local blocker
	blocker=$(occupy carol -c2)
	submit alice -c4
	submit bob -c4
	wait_for prints 4 of_queue b .pending.cpu
	end_job "$blocker"
	wait_for prints "$1" squeue --noheader --states=RUNNING --format=%u
}

@test "without UsageHalfLife the older job borrows first" {
	start "$QUARTERS" --nodes 1
	let_alice_borrow
	assert_next_is alice
	refute test -e "$STORE/borrowing"
}

@test "who borrowed of late goes last, also after a restart" {
	start "UsageHalfLife=01:00:00
$QUARTERS" --nodes 1
	let_alice_borrow
	controller_restart
	grep '^row main a ' "$STORE/borrowing"
	assert_next_is bob
	assert_contains "$(said why "$(submit alice)")" 'Borrowing: a has borrowed of late'
	assert_contains "$(said status)" 'the factor on the weight in the surplus: '
}

@test "a restart neither loses nor doubles borrowing, and plan agrees with it" {
	start "UsageHalfLife=7-00:00:00
$QUARTERS" --nodes 1
	let_alice_borrow
	wait_for prints 0 of_queue a .used.cpu
	let_pass 2
	seconds='.recent_borrowing.cpu * 3600 | round'
	before=$(of_queue a "$seconds")
	((before >= 6 && before <= 30))
	controller_restart
	cluster_reconfigure
	let_pass 2
	assert_equal "$(of_queue a "$seconds")" "$before"
	assert_equal "$(counter queue_weight_factor a | xargs)" '0.0625 1'
	coppice status --json | coppice plan --json -f "$CLUSTER_ETC/coppice.conf" - |
		jq -e '.pools[0].queues[0].weight_factor.cpu == 0.0625'
}

@test "UsageHalfLife starts from the borrowing that the report has" {
	start "$QUARTERS" --nodes 1
	let_alice_borrow
	set_policy "UsageHalfLife=01:00:00
$QUARTERS"
	assert_next_is bob
}

@test "a damaged file of borrowing is set aside, and the report fills in" {
	start "UsageHalfLife=01:00:00
$QUARTERS" --nodes 1
	let_alice_borrow
	controller_stop
	echo rubbish >"$STORE/borrowing"
	controller_start
	wait_for_log 'is set aside as borrowing.damaged'
	assert_next_is bob
}
