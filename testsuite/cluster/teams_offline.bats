#!/usr/bin/env bats
# Classes and the keys of a team in check, import and replay.
# Runs no plugin.
# shellcheck disable=SC2154 # run sets stderr

load helpers
load replay
load yarn

WITHIN=yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption

# warnings LINE...
warnings() {
	printf '%s\n' "$@" >c.conf
	coppice check --offline --json -f c.conf 2>/dev/null |
		jq -r 'if .ok then .warnings[] else .errors[] end'
}

# user_shares NAME=VALUE...: prints QUEUE:VALUE for each queue that gets the key
user_shares() {
	properties root.queues=a,b,c root.{a,b}.capacity=30 root.c.capacity=40 "$@" |
		sed "s/yarn.scheduler.capacity.$WITHIN/$WITHIN/" >in.xml
	coppice import yarn in.xml >out 2>notes &&
		coppice check --offline -f out >/dev/null 2>&1 &&
		sed -n 's/^QueueName=\(\w*\).*UserShare=\(\w*\).*/\1:\2/p' out | xargs
}

@test "check warns of a Class line that does nothing" {
	lab='QueueName=a Users=* Capacity=100%'
	assert_equal "$(warnings "$lab" 'Class=idle QOS=low' \
		'Class=guaranteed Interactive=YES' 'Class=idle Interactive=NO')" ''
	assert_contains "$(warnings "$lab" 'Class=idle Interactive=YES' \
		'Class=normal Queue=a Users=bob Interactive=YES')" \
		'c.conf:3: this Class line never applies: the one on line 2'
	assert_contains "$(warnings "$lab AllowUsers=alice" \
		'Class=idle Queue=a Users=bob')" 'lets none of its users in'
	assert_contains "$(warnings 'QueueName=a Users=*' 'Class=guaranteed QOS=high')" \
		'no queue that it covers has a guarantee'
	assert_contains "$(warnings "$lab DisablePreemption=YES" 'Class=idle QOS=low')" \
		'queue a is protected, so a job that this line makes idle is normal'
	assert_equal "$(warnings "$lab DisablePreemption=YES" 'Class=normal Queue=a' \
		'Class=idle QOS=low')" ''
}

@test "check warns of a team's key that does nothing" {
	team=('QueueName=t Capacity=100% PreemptWithin=YES UserShare=RECLAIM MaxPreemptions=1'
		'QueueName=t.a Interactive=YES Capacity=100%')
	assert_equal "$(warnings "${team[@]}" 'QueueName=t.b Users=* Priority=1')" ''
	assert_contains "$(warnings "${team[@]}" 'QueueName=t.b Users=*')" \
		'c.conf:1: PreemptWithin does nothing in queue t'
	assert_contains "$(warnings "${team[@]}" 'QueueName=t.b Users=bob Interactive=YES')" \
		'queue t.a takes them first'
	assert_contains "$(warnings 'QueueName=a Users=* AutoCreate=User UserShare=ORDER')" \
		'each of its leaves has one user'
	assert_contains "$(warnings 'QueueName=a Users=* UserShare=RECLAIM DisablePreemption=YES')" \
		'does no more than ORDER'
	assert_contains "$(warnings 'QueueName=a Users=* MaxPreemptions=1')" \
		'MaxPreemptions does nothing'
}

@test "YARN's user limit and preemption within a queue become UserShare" {
	key='minimum-user-limit-percent'
	assert_equal "$(user_shares "root.a.$key=25" "root.b.$key=100")" a:ORDER
	assert_contains "$(<notes)" 'in a the user who holds least goes first'
	assert_equal "$(user_shares "$key=10" "$WITHIN.enabled=true" \
		root.b.intra-queue-preemption.disable_preemption=true \
		root.c.disable_preemption=true)" 'a:RECLAIM b:ORDER c:ORDER'
	assert_contains "$(<notes)" "ignores a job's priority"
	assert_equal "$(user_shares "$WITHIN.enabled=true")" ''
	assert_contains "$(<notes)" 'no queue that it covers has'
	refute user_shares "root.a.$key=101"
	assert_contains "$(<notes)" 'expected a percent'
}

@test "replay heeds class= and checkpoint=, and counts idle hours and grounds" {
	history Comment '1 ann a 0 7200 cpu=8,node=2 class=idle,checkpoint=00:10:00' \
		'2 ann a 3900 3600 cpu=4,node=1 .'
	replay
	assert_equal "$(figure '[.grounds, .queues[0].borrowed.cpu]')" '[{"idle":1},0]'
	assert_equal "$(figure '.lost.cpu > 0 and .lost.cpu <= 8 / 6')" true
	assert_equal "$(figure '.used.cpu - .idle.cpu | round')" 4
	run -0 coppice replay -f policy.conf --cluster slurm.conf jobs.txt
	grep -E '^Of idle jobs +1$' <<<"$output"
}

@test "replay tells interactive jobs by their submit line, or says that it cannot" {
	echo 'Class=idle Interactive=YES' >>policy.conf
	history SubmitLine '1 ann a 0 3600 cpu=1 srun' '2 ann a 0 3600 cpu=2 sbatch'
	replay
	assert_equal "$(figure .idle.cpu)" 1
	refute grep Interactive=NO result.json
	history '' '1 ann a 0 3600 cpu=1'
	replay
	grep '1 job counted as Interactive=NO' result.json
}
