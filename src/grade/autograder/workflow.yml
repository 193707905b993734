# Written by `warplings autograder github`. Grades this repository at each push, and fails unless the marks are full.
name: Grade

on: [push, workflow_dispatch]

permissions:
  contents: read

concurrency:
  group: grade-${{ github.ref }}
  cancel-in-progress: true

env:
  WARPLINGS_GIT: @GIT@
  WARPLINGS_REV: @REV@
  WARPLINGS_NVCC: pinned
  COURSE: @COURSE@

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.cache/warplings
          key: warplings-${{ runner.arch }}-@KEY@

      - name: Install warplings and nvcc
        if: steps.cache.outputs.cache-hit != 'true'
        working-directory: ${{ runner.temp }}
        run: |
          cargo install --locked --root ~/.cache/warplings --git "$WARPLINGS_GIT" ${WARPLINGS_REV:+--rev "$WARPLINGS_REV"} warplings
          ~/.cache/warplings/bin/warplings setup --pinned --yes

      # Saved here, since a job that fails saves nothing at its end.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/warplings
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Grade
        run: |
          ~/.cache/warplings/bin/warplings grade . --student "$GITHUB_REPOSITORY" ${COURSE:+--course "$COURSE"} \
            @FLAGS@ \
            --format junit --output "$RUNNER_TEMP/grade/junit.xml" --feedback "$RUNNER_TEMP/grade" >/dev/null
          sed 's/^/    /' "$RUNNER_TEMP"/grade/*.txt | tee -a "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        with:
          name: grade
          path: ${{ runner.temp }}/grade

      - name: Are the marks full?
        run: grep --quiet '^<testsuites .* failures="0" errors="0"' "$RUNNER_TEMP/grade/junit.xml"
