#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image. It installs the pinned nvcc and proves that grading works.
set -euo pipefail
source=${AUTOGRADER_ROOT:-/autograder}/source

if ! { g++ --version && python3 -m pip --version; } >/dev/null 2>&1; then
  export DEBIAN_FRONTEND=noninteractive
  apt-get update --quiet
  apt-get install --quiet --yes --no-install-recommends g++ python3-pip
fi

chmod +x "$source"/warplings "$source"/program/*
"$source/warplings" setup --pinned --yes

# An empty submission tries every lesson's starter and fix, and leaves them compiled for the real ones.
read -ra flags <"$source/flags"
empty=$(mktemp -d)
"$source/warplings" grade "$empty" --student nobody "${flags[@]}" >/dev/null
rmdir "$empty"
