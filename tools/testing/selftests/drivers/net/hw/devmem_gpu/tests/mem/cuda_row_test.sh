#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# In the guest: real devmem TCP into the stand-in libcuda's pool, and udmabuf.

# shellcheck source=../lib.sh
source "$(dirname "$0")/../lib.sh"

export LD_LIBRARY_PATH=$BUILD/tests/standin

# A program that is the binary, with the receiver under strace. The stand-in
# writes a line for each call, so one trace has both kinds of event in order.
write_tracer() {
	cat >"$SCRATCH/traced" <<-END
	#!/bin/bash
	[[ \$1 == recv ]] || exec ${NCDEVMEM_GPU@Q} "\$@"
	export STANDIN_LOG=/dev/null
	exec strace -f --seccomp-bpf -s 64 -X raw -o ${SCRATCH@Q}/trace \\
		-e trace=write,sendto,recvmsg,setsockopt ${NCDEVMEM_GPU@Q} "\$@"
	END
	chmod +x "$SCRATCH/traced"
}

# events SIZE: the trace as words. A snapshot is a copy of the whole message.
events() {
	awk -v size="$1" '
	function say(word) { if (word != last) printf "%s ", word; last = word }
	/stand-in cuMemAlloc_v2 33554432/		{ say("allocate") }
	/stand-in cuMemGetHandleForAddressRange/	{ say("export") }
	/stand-in cuMemsetD8Async to-pool .* 0xa5/	{ say("prefill") }
	/stand-in cuCtxSynchronize/			{ say("synchronise") }
	/(write|sendto)\([0-9]+, "[^"]*", 1[,)].* = 1$/	{ say("ready") }
	# 0x2000000 is MSG_SOCK_DEVMEM.
	/recvmsg\(.*, 0x20000[0-9a-f]+\) = [1-9]/	{ say("receive") }
	/recvmsg\(.*, 0x20000[0-9a-f]+\) = 0$/		{ say("eof") }
	$0 ~ " from-pool " size "[^0-9]"		{ say("snapshot") }
	/stand-in cuFlushGPUDirectRDMAWrites 0 200/	{ say("flush") }
	/stand-in cuLaunchKernel verify/		{ say("verify") }
	# SOL_SOCKET, SO_DEVMEM_DONTNEED
	/setsockopt\([0-9]+, (0x)?1, (80|0x50), /	{ say("return") }
	/stand-in cuDevicePrimaryCtxRelease/		{ say("release") }
	' "$SCRATCH/trace"
}

steps_are_in_order() {
	local round="prefill synchronise ready receive eof"

	round+=" snapshot flush snapshot verify return"
	write_tracer
	NCDEVMEM_GPU=$SCRATCH/traced RESULTS=$SCRATCH/results \
		run ./rx_cuda.sh --sizes 128K --count 2 --visibility
	expect_status 0
	expect_line '^ok 1 cuda.128K$'
	expect_line '^ok 2 cuda.visibility$'
	expect_line 'of [1-9][0-9]* pages written by the NIC, .* 0 never'
	expect_line "not a GPU's, of stand-in libcuda"
	expect_eq "$(events 131072)" \
		"allocate export $round $round $round release " "the order"
}

udmabuf_keeps_the_promises() {
	HOST_PROVIDER=udmabuf run "$BUILD/tests/mem/provider_test" -V cuda \
		-T each_byte_at_each_alignment
	expect_status 0
	expect_line '^# pool: host memory, as a udmabuf'
	expect_line '^# Totals: pass:6 '
}

udmabuf_accesses_are_bracketed() {
	HOST_PROVIDER=udmabuf run strace -f -e trace=ioctl -o "$SCRATCH/trace" \
		"$BUILD/tests/mem/provider_test" \
		-r provider.host.scan_finds_each_written_line
	expect_status 0
	# Opening, a fill, three scans and six writes.
	expect_count 22 DMA_BUF_IOCTL_SYNC "$SCRATCH/trace"
}

run_tests steps_are_in_order udmabuf_keeps_the_promises \
	udmabuf_accesses_are_bracketed
