# SPDX-License-Identifier: GPL-2.0
# Holds the verifier's ranges against the software NIC's log of damaged bytes:
#
#	awk -v slack=N -f match_log.awk messages.csv ranges.csv LOG
#
# Every logged byte must lie in a range, at the logged buffer offset. A range
# may take in bytes that are right by chance, but at most slack in a row.

function complain(text) {
	if (complaints++ < 10)
		print "# " text
}

function field(name) {
	return $column[name]
}

BEGIN {
	FS = ","
}

FNR == 1 {
	file++
	for (i = 1; i <= NF; i++)
		column[$i] = i
	next
}

file == 1 {
	port = field("peer_port")
	n = ++uses[port]
	ended[port, n] = field("end_ns") + 0
	message_of[port, n] = "flow " field("flow") " message " field("message")
}

file == 2 {
	message = "flow " field("flow") " message " field("message")
	n = ranges[message] + 0
	# Swapped runs touch, and each has its own source.
	if (n && stop[message, n] == field("stream_offset")) {
		stop[message, n] += field("length")
		next
	}
	n = ++ranges[message]
	start[message, n] = covered[message, n] = field("stream_offset") + 0
	stop[message, n] = start[message, n] + field("length")
	buffer[message, n] = field("buf_offset")
}

file == 3 && /^#/ {
	complain("the log overflowed")
	next
}

file == 3 {
	entries++
	port = field("src_port")
	for (n = 1; n < uses[port] && ended[port, n] < field("time_ns") + 0; n++)
		;
	message = message_of[port, n]
	first = field("stream_offset") + 0
	end = first + field("length")

	for (n = ranges[message]; n > 0; n--)
		if (start[message, n] <= first && end <= stop[message, n])
			break
	if (!n) {
		complain("missed: " message ", bytes " first " to " end)
		next
	}
	if (first - covered[message, n] > slack)
		complain("invented: " message ", bytes before " first)
	if (first == start[message, n] && field("buf_offset") >= 0 &&
	    field("buf_offset") != buffer[message, n])
		complain("wrong buffer offset: " message ", byte " first)
	covered[message, n] = end
}

END {
	for (key in start)
		if (covered[key] == start[key] ||
		    stop[key] - covered[key] > slack)
			complain("invented: bytes " covered[key] " to " \
				 stop[key] " of " substr(key, 1,
							 index(key, SUBSEP) - 1))
	if (!entries)
		complain("the NIC damaged nothing")
	exit complaints > 0
}
