# Copy to .github/workflows/, and set the variable SKILLLOG_SOURCE to skilllog's git URL, as in git+https://...@tag.
name: Skills

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      # The upload reads its own run, which a private repository shows only with this.
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v6
        with:
          # A pull request is checked out as a merge, whose first parent, HEAD^, is the branch that it goes into.
          fetch-depth: 2
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install "$SKILLLOG_SOURCE"
        env:
          SKILLLOG_SOURCE: ${{ vars.SKILLLOG_SOURCE }}
      - name: Summarise the change
        if: ${{ github.event_name == 'pull_request' }}
        run: skilllog diff HEAD^ --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Annotate what the change breaks
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: skilllog check --since HEAD^ --format github --fail-on warning
      # The last two steps are for repositories that use code scanning.
      - if: ${{ !cancelled() && github.event_name == 'push' }}
        run: skilllog check --format sarif --fail-on never > skills.sarif
      - if: ${{ !cancelled() && github.event_name == 'push' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: skills.sarif
