- id: superclawd-check
  name: superclawd check
  description: Find the guards that a commit breaks, and the memories that it puts in doubt.
  entry: superclawd check --tracked-only
  args: [--since, HEAD]
  # Your own installation: a second one, of another version, could upgrade your store.
  language: system
  pass_filenames: false
  always_run: true
  verbose: true  # shows warnings too, which do not fail it
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
