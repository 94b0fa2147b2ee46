include:
  - local: ci/portent/gitlab/portent.yml

test:
  extends: .portent
  variables:
    GIT_DEPTH: 0 # the change's risk needs the history
    PORTENT_REPORTS: junit.xml
  script:
    - portent-shell make test
