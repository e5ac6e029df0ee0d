# The checks of .ci/run, with a job for each device, and some that it leaves out for time.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.device || matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: rust:1.95-bookworm
      # Intel's driver is run in a network namespace of its own.
      options: ${{ matrix.name == 'intel-driver' && '--init --cap-add SYS_ADMIN' || '--init' }}
    env:
      CARGO_INCREMENTAL: 0
    strategy:
      fail-fast: false
      matrix:
        include:
          - device: pocl
          - device: intel-cpu
          - device: level0
          - device: level0-gpu
          - device: mali-g52
          - device: mali-no-shuffles
          - device: vulkan-4
          - device: vulkan-8
          - device: vulkan-16
          - device: vulkan-discrete
          - device: vulkan-bare
          - name: tools
            run: >-
              make && scripts/setup test && cargo test --release --locked --workspace --no-fail-fast --
              --skip ::pocl --skip ::intel-cpu --skip ::level0 --skip ::mali- --skip ::ocloc
              --skip ::vulkan- --skip on_drivers
          - name: ocloc
            run: make check-ocloc
          - name: rusticl
            run: make test-rusticl
          - name: intel-driver
            run: make test-intel-driver
          - name: aarch64
            run: rustup target add aarch64-unknown-linux-gnu && make check-aarch64 test-aarch64
          - name: mesa
            run: make test-mesa
          - name: kit
            run: make test-gpu-kit
          - name: lint
            run: make lint
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let git read the checkout
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Run the programs and the random kernels
        if: matrix.device
        env:
          DEVICE: ${{ matrix.device }}
        run: |
          make
          scripts/test --include-ignored "::$DEVICE"
          tests/random/run 0..12 --devices "$DEVICE"
      - name: Run the check
        if: matrix.run
        run: ${{ matrix.run }}
