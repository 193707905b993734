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

  # The public Rust items of the last release must keep compiling.
  released-api:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: obi1kenobi/cargo-semver-checks-action@v2
        with:
          package: warplings
          baseline-rev: 4232b0fc40eff9670664f45135d647065230f3d4
          release-type: minor
          # The `cuda` feature adds no public item, and needs a CUDA toolkit.
          feature-group: default-features
