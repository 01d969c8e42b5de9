# Save as .github/workflows/superclawd.yml, and set the repository variable SUPERCLAWD_URL
# to the git address that you install superclawd-ls from.
name: superclawd
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      SUPERCLAWD_MODEL: none  # a check needs no model
      SOURCE: ${{ vars.SUPERCLAWD_URL }}
      BASE: origin/${{ github.base_ref }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # for the merge base
      - run: pipx install "git+$SOURCE"
      - run: superclawd import
      - run: superclawd check --since "$BASE" --format markdown --fail-on never >> "$GITHUB_STEP_SUMMARY"
      - run: superclawd check --since "$BASE" --format github
