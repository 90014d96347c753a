#!/bin/bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/row.sh
source "$(dirname "$0")/lib/row.sh"

# shellcheck disable=SC2034 # row.sh reads it
VERB=soak
row_describe "Receives many flows at full speed, and checks every byte.
ROW is tcp, udmabuf, cuda or cuda-copy." "ROW " "cuda --time 3600"

case $1 in
tcp | udmabuf | cuda | cuda-copy) row_main "$@" ;;
-h | --help | --restore) row_main tcp "$@" ;;
*) usage_error "ROW is tcp, udmabuf, cuda or cuda-copy, not '$1'" ;;
esac
