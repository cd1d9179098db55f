# Tests the change of a merge request, and every mutant on a schedule. Include it from .gitlab-ci.yml.
# The runner must allow user namespaces; `nsmut doctor` says what to change.

.nsmut:
  image: rust:1
  before_script:
    - cargo install --locked --git https://example.com/NSMUT.git nsmut

nsmut-changed:
  extends: .nsmut
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # --since needs the merge base
  cache:
    key: nsmut-changed
    paths: [target/nsmut]
    when: always
  script:
    - rm -f target/nsmut/report.* # the cache holds those of another run
    # A merged results pipeline holds the whole target branch, and only it sets the first variable.
    - nsmut run --since "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
  after_script:
    - nsmut report --format junit > target/junit.xml
  artifacts:
    when: always
    paths: [target/nsmut/report.html]
    reports:
      junit: target/junit.xml

nsmut-shard:
  extends: .nsmut
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  parallel: 4
  cache:
    key: nsmut-shard-$CI_NODE_INDEX
    paths: [target/shards/$CI_NODE_INDEX]
    when: always
  script:
    # Status 2 means misses, and whether those fail the run is for the merge to say.
    - nsmut run --shard auto -o "target/shards/$CI_NODE_INDEX" || [ $? -eq 2 ]
  artifacts:
    paths: [target/shards/$CI_NODE_INDEX]
    exclude: [target/shards/*/build/**/*]
    expire_in: 1 day

nsmut-merge:
  extends: .nsmut
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  needs: [nsmut-shard]
  script:
    - nsmut merge -o target/nsmut target/shards/*
  after_script:
    - nsmut report --format junit > target/junit.xml
  artifacts:
    when: always
    paths: [target/nsmut/report.html, target/nsmut/report.json]
    reports:
      junit: target/junit.xml
