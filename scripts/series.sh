#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: [SIGNOFF=1] [DROP='PATCH...'] series.sh DIR
# Writes the net-next series into DIR, with you as its author. It sends nothing.
# DROP leaves out patches, by their names in the folder "series" next to this.
# Example: make series OUT=outgoing DROP=bisect

# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
help_if_asked "$@"

[ -n "${1-}" ] || die "say where to write, as in: make series OUT=outgoing"
need git python3
find_kdir
exec "$REPO/scripts/series.py" "$KDIR" "$1"
