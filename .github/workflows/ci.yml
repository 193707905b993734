name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # .ci/run takes mdBook and actionlint from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.cache/warplings/nvcc-*
          key: nvcc-${{ runner.arch }}-${{ hashFiles('src/toolchain/install.rs') }}
      - run: PATH="$RUNNER_TEMP/bin:$PATH" .ci/run
