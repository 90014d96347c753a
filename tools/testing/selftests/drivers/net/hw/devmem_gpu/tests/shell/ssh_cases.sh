# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# REMOTE_TYPE=ssh, against an sshd in the peer's namespace.
# shellcheck disable=SC2016 # shims expand their own variables

# start_sshd [MOUNT_OPTION]: the remote keeps its files in $REMOTE_TMP.
start_sshd() {
	fresh_nic
	REMOTE_TMP=$SCRATCH/remote
	mkdir -p /run/sshd "$REMOTE_TMP"
	expect mount -t tmpfs -o "${1:-exec}" tmpfs "$REMOTE_TMP"
	defer umount -l "$REMOTE_TMP"
	expect ssh-keygen -q -t ed25519 -N '' -f "$SCRATCH/key"
	cat >"$SCRATCH/sshd_config" <<-END
		ListenAddress $REMOTE_V4
		HostKey $SCRATCH/key
		AuthorizedKeysFile $SCRATCH/key.pub
		StrictModes no
		PidFile none
		SetEnv TMPDIR=$REMOTE_TMP
	END
	cat >"$SCRATCH/ssh_config" <<-END
		HostName $REMOTE_V4
		IdentityFile $SCRATCH/key
		KexAlgorithms curve25519-sha256
		StrictHostKeyChecking accept-new
		UserKnownHostsFile $SCRATCH/known_hosts
	END
	spawn sshd ip netns exec "$REMOTE_ARGS" /usr/sbin/sshd -D -e \
		-f "$SCRATCH/sshd_config"
	SSHD=$PID
	await_line 'Server listening'
	shim ssh "set -- -F '$SCRATCH/ssh_config' \"\$@\""
	PEER_NETNS=$REMOTE_ARGS
	export REMOTE_TYPE=ssh REMOTE_ARGS=root@lab-peer
	remember_nic
}

remote_is_tidy() {
	[[ $(ip netns pids "$PEER_NETNS") == "$SSHD" &&
	   -z $(ls -A "$REMOTE_TMP") ]]
}

ssh_deploys_the_binary() {
	start_sshd
	wrapper rx_udmabuf.sh --sender-gpu "'; touch $SCRATCH/ran; '"
	expect_pass
	expect_no_line sender.py
	expect test ! -e "$SCRATCH/ran"
	await remote_is_tidy
	expect_nic_unchanged
}

ssh_falls_back_to_python() {
	start_sshd noexec
	wrapper rx_udmabuf.sh -6
	expect_pass
	expect_line '^# root@lab-peer cannot run our binary; .* sender.py'
	wrapper rx_udmabuf.sh --sender binary
	expect_skip 'cannot run the sender'
	await remote_is_tidy
}

ssh_leaves_nothing_after() {
	start_sshd
	spawn_wrapper rx_udmabuf.sh
	expect_not remote_is_tidy
	kill "-$1" "$PID"
	await_exit
	await remote_is_tidy
	run ./rx_udmabuf.sh --restore
	expect_nic_unchanged
}

ssh_is_refused() {
	start_sshd
	: >"$SCRATCH/key.pub"
	wrapper rx_udmabuf.sh
	expect_failure 'cannot deploy the sender .*Permission denied'
	expect_nic_unchanged
}

ssh_never_answers() {
	start_sshd
	kill -STOP "$SSHD"
	wrapper rx_udmabuf.sh --timeout 3
	expect_failure 'waited 16 s for root@lab-peer to take the sender'
	expect_nic_unchanged
}

ssh_stops_answering() {
	local frozen

	start_sshd
	spawn_wrapper rx_udmabuf.sh --timeout 8
	mapfile -t frozen < <(ip netns pids "$PEER_NETNS")
	kill -STOP "${frozen[@]}"
	await_exit
	kill -CONT "${frozen[@]}"
	expect_failure '[Ww]aited'
	expect group_is_gone
	expect_nic_unchanged
	await remote_is_tidy
}
