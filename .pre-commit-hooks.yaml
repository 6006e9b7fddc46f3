# A deleted skill breaks files that the commit does not touch, so both hooks read the whole library each time.
- id: skilllog-since
  name: skilllog check --since HEAD
  description: Reports what a commit breaks in a library of agent skills, and none of the faults that it had before.
  entry: skilllog check --since HEAD --fail-on warning
  language: python
  pass_filenames: false
  always_run: true
  # By the time of a push, HEAD holds the change.
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: skilllog
  name: skilllog check
  description: Checks a library of agent skills for dangling references, missing files, duplicates and broken rules.
  entry: skilllog check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
