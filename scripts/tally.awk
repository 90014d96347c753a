# SPDX-License-Identifier: GPL-2.0
# Judge one program's TAP, given its exit status: print "PASSED FAILED SKIPPED"
# and, if the program itself went wrong, why. That counts as one more failure.

{ sub(/\r$/, "") }
/^1\.\.[0-9]+/ { plans++; planned = substr($1, 4) + 0 }
/^not ok( |$)/ { failed++ }
/^ok( |$)/ { if (/# *(SKIP|XFAIL)/) skipped++; else passed++ }
/^Bail out!/ { why = "bailed out" }

END {
	ran = passed + failed + skipped
	if (plans != 1)
		why = "printed " plans + 0 " plans"
	else if (ran != planned || !ran)
		why = "ran " ran " of " planned " tests"
	else if (status != 0 && !failed && !(status == 4 && skipped))
		why = "failed outside any test"
	if (why) {
		failed++
		why = why ", exit status " status
	}
	print passed + 0, failed + 0, skipped + 0, why
}
