- id: nsmut
  name: nsmut
  description: Fails if no test notices a mutant of the changed code.
  language: rust
  entry: nsmut run
  args: [--since, HEAD]
  stages: [pre-commit]
  # nsmut finds the change itself, deleted tests included.
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"
