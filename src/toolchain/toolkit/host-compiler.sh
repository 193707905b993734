#!/bin/sh
# Runs the next compiler of this name on the path, with the flags that let findings name the host's lines.
PATH=$PATH:
PATH=${PATH##*"${0%/*}:"}
PATH=${PATH%:}
"${0##*/}" "$@" HOST_FLAGS && exit
status=$?
# It may lack only the headers of one of NVIDIA's libraries, which can be fetched.
"${WARPLINGS_COMMAND:-false}" headers -- "${0##*/}" "$@" || exit "$status"
exec "${0##*/}" "$@" HOST_FLAGS
