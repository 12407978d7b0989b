# The quick tests, and a designer's route without make, on each system. `.ci/run` is the whole check, on Linux.
name: Test on each system

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
          cache: pip
      - run: python -m pip install --editable ".[dev]"

      - name: A small build, and then nothing left to do
        working-directory: ${{ runner.temp }}
        run: |
          trepsim init my-game
          cd my-game
          trepsim build --fights 2000
          trepsim build --fights 2000 --check
          trepsim clean
          rmdir reports

      - name: The quick tests
        if: ${{ !cancelled() }}
        run: python -m pytest -n auto -m "not slow"
        env:
          PYTHONUTF8: "1" # for the tests' own files. The build above runs without it
