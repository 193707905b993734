#!/bin/sh
# Stands in for nvcc. The real host compiler comes after this folder on the path.
PATH=${PATH##*"${0%/*}:"}
exec "${WARPLINGS_COMMAND:?this nvcc builds for the simulator, so start the build with: warplings exec -- COMMAND}" nvcc -- "$@"
