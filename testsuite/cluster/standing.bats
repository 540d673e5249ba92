#!/usr/bin/env bats
# Which running jobs are guaranteed, and what that is worth.

load teams

# Three jobs of a on four nodes, of which the third borrows
start_three() {
	start "$TWO_TEAMS"
	first=$(occupy alice -A a --exclusive)
	second=$(occupy alice -A a --exclusive)
	third=$(occupy bob -A a --exclusive)
	wait_for_standing guaranteed "$first" "$second"
	wait_for_standing borrowed "$third"
}

@test "a training within quota outlives a teammate's --no-requeue borrower" {
	start "$TWO_TEAMS" --nodes 2
	training=$(occupy alice -A a --exclusive)
	borrower=$(occupy bob -A a --exclusive --no-requeue)
	assert_served "$(submit carol -A b --exclusive)" "$borrower"
	wait_for_standing guaranteed "$training"
}

# The benchmarks' plugin makes a job's new Name its start time.
@test "a long run within quota is spared until its claimant has starved" {
	local dir=$CLUSTER_DIR/plugins
	cluster_create --nodes 4 --coppice "ReclaimAfter=0 GraceTime=0 StarveAfter=12
		$TWO_TEAMS"
	install -D -t "$dir" \
		"$TOP/build/plain/testsuite/bench/.libs/job_submit_backdate.so"
	cluster_set JobSubmitPlugins=backdate,coppice \
		"PluginDir=$dir:$(grep -oP '^PluginDir=\K.*' "$SLURM_CONF" | tail -1)"
	cluster_boot
	training=$(occupy alice -A a --exclusive -w 'n[1-2]')
	wait_for_standing guaranteed "$training"
	wait_for_standing borrowed "$(occupy bob -A a --exclusive)"
	scontrol update "JobId=$training" "Name=$((EPOCHSECONDS - 7200))"
	controller_restart
	claimant=$(submit carol -A b --exclusive -w n1)
	assert_blocked "$claimant" 'sparing a long guaranteed run of a for now'
	assert_served "$claimant" "$training"
}

@test "room goes to the oldest borrower, and not to the job that starts in it" {
	start_three
	fourth=$(occupy bob -A a --exclusive)
	next=$(submit alice -A a --exclusive)
	end_job "$first"
	wait_for_start "$next"
	wait_for_standing guaranteed "$third"
	wait_for_standing borrowed "$fourth" "$next"
}

@test "a smaller guarantee demotes the newest, and a larger one promotes it" {
	start_three
	scontrol update NodeName=n4 State=DRAIN Reason=test
	wait_for_standing borrowed "$second"
	wait_for_standing guaranteed "$first"
	scontrol update NodeName=n4 State=RESUME
	wait_for_standing guaranteed "$second"
	wait_for_standing borrowed "$third"
}

@test "a restart keeps a newer job guaranteed beside an older borrower" {
	start "$TWO_TEAMS"
	small=$(occupy alice -A a --exclusive)
	wide=$(occupy alice -A a -N2 --exclusive)
	newest=$(occupy bob -A a --exclusive)
	end_job "$small"
	wait_for_standing guaranteed "$newest"
	controller_restart
	cluster_reconfigure
	holds_for 3 prints borrowed word_of "$wide" standing
	wait_for_standing guaranteed "$newest"
}

@test "jobs without the word get their standing in the order of their starts" {
	cluster_start
	late=$(submit alice -A a --exclusive --hold)
	early=$(occupy alice -A a --exclusive --array=1-2)
	wait_for_age "${early}_2" 1
	scontrol release "$late"
	wait_for_start "$late"
	echo "$TWO_TEAMS" >"$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
	wait_for_standing guaranteed "${early}_1" "${early}_2"
	wait_for_standing borrowed "$late"
}

@test "each task of an array has its own standing, and a victim loses its word" {
	start "$TWO_TEAMS" --nodes 2
	array=$(submit alice -A a --exclusive --array=1-3)
	wait_for_standing guaranteed "${array}_1"
	wait_for_standing borrowed "${array}_2"
	refute word_of "${array}_3" standing
	assert_served "$(submit bob -A b --exclusive)" "${array}_2"
	wait_for refute word_of "${array}_2" standing
}

@test "a guaranteed job goes only where no borrowed one would do" {
	start_three
	assert_served "$(submit carol -A b --exclusive \
		--nodelist="$(job_nodes "$first")")" "$first"
	wait_for_standing guaranteed "$third"
}

@test "on its own or reserved nodes a job is guaranteed, and a guest is not" {
	start 'QueueName=a Accounts=a OwnNodes=n[1-2]
QueueName=b Accounts=b Capacity=100%'
	scontrol create reservation ReservationName=r StartTime=now \
		Duration=60 Nodes=n4 Users=alice
	wait_for_standing guaranteed "$(occupy alice -A a --exclusive)" \
		"$(occupy alice -A a --exclusive --reservation=r)"
	wait_for_standing borrowed "$(occupy bob -A b --nodelist=n2)"
}

@test "checkpoint= makes a job the cheaper victim, and the log says so" {
	start "$ALL_OWNED" --nodes 2
	saver=$(occupy bob --exclusive --comment=checkpoint=00:00:01)
	other=$(occupy bob --exclusive)
	wait_for_age "$other" 3
	assert_served "$(submit alice -A own --exclusive)" "$saver"
	log_has "work lost: cpu=4 for 00:00:01$"
}

@test "after MaxPreemptions a job is of the class guaranteed, across a restart" {
	start "${TWO_TEAMS/50%/50% MaxPreemptions=2}" --nodes 2 \
		--conf "$(quick_requeue)"
	holder=$(occupy alice -A a --exclusive)
	job=$(occupy bob -A a --exclusive)
	owner=$(occupy carol -A b --exclusive)
	end_job "$owner"
	wait_for_standing borrowed "$job"
	owner=$(occupy carol -A b --exclusive)
	wait_for prints 2 word_of "$job" preemptions
	end_job "$owner"
	controller_restart
	wait_for_reason "$job" 'QueueGuarantee*'
	end_job "$holder"
	wait_for_standing guaranteed "$job"
	assert_equal "$(word_of "$job" class)" guaranteed
}

@test "the stored words are read: class, standing and count of preemptions" {
	cluster_start --nodes 2
	other=$(occupy alice -A a --exclusive)
	job=$(occupy bob -A a --exclusive)
	waiting=$(submit bob -A a --exclusive --hold)
	words=$(<"$TOP/testsuite/formats/admin_comment.1")
	scontrol update "JobId=$job,$waiting" AdminComment="$words"
	echo "${TWO_TEAMS/50%/50% MaxPreemptions=2}" >"$CLUSTER_ETC/coppice.conf"
	cluster_reconfigure
	wait_for_standing borrowed "$other"
	assert_equal "$(job_field "$job" Admin_Comment)" "$words"
	wait_for refute word_of "$waiting" standing
	assert_equal "$(word_of "$waiting" class)" guaranteed
}
