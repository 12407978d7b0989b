# Tests the promises in the rule files. On a pull request, the job's summary also says what the edits do to the game.
name: Check the rules

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # A pull request is checked out as a merge, so HEAD~1 is the game without it.
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: make .venv/installed
      - name: Say what changed
        if: github.event_name == 'pull_request'
        run: |
          for file in data/*.toml; do
            echo "### \`$file\`"
            # A new file has nothing to be compared with. Its message goes in the summary, and fails nothing.
            .venv/bin/python -m trepsim compare "$file" --since HEAD~1 > said.txt 2> trouble.txt || cp trouble.txt said.txt
            fold --spaces --width=110 said.txt | sed 's/^/    /'
          done >> "$GITHUB_STEP_SUMMARY"
      - name: Test the promises
        run: if grep --quiet promises data/*.toml; then make check; else echo "The rules make no promises yet."; fi
