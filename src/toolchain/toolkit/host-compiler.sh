#!/bin/sh
# Runs the next compiler of this name on the path, with the flags that let findings name the host's lines.
PATH=$PATH:
PATH=${PATH##*"${0%/*}:"}
PATH=${PATH%:}
exec "${0##*/}" "$@" HOST_FLAGS
