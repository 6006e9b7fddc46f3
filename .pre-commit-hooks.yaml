- id: skilllog
  name: skilllog check
  description: Checks a library of agent skills for dangling references, missing files, duplicates and broken rules.
  entry: skilllog check
  language: python
  # A deleted skill breaks files that the commit does not touch, so the whole library is checked each time.
  pass_filenames: false
  always_run: true
