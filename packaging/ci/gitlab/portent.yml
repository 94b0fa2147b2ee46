# Portent for GitLab 15.8 or later. A job extends .portent and runs its commands through portent-shell.
#
# Variables: PORTENT_URL and PORTENT_SHA256, unless the image has portent; PORTENT_GITLAB_TOKEN (scope api) for
# comments and history; PORTENT_REPORTS, patterns of test reports.
#
# With a team server, set PORTENT_SERVER, PORTENT_TOKEN and PORTENT_PROJECT, and extend .portent-server instead.
#
# Keep "Use separate caches for protected branches" on: it keeps merge requests out of the default branch's store.

.portent-install:
  before_script:
    - |
      portent_bin="$CI_PROJECT_DIR/.portent/bin"
      mkdir -p "$portent_bin"
      echo '*' >"$CI_PROJECT_DIR/.portent/.gitignore"
      export PATH="$portent_bin:$PATH"
      if [ -n "${PORTENT_URL:-}" ] && curl -fsSL --retry 2 --max-time 120 -o "$portent_bin/download" "$PORTENT_URL" &&
        echo "${PORTENT_SHA256:-}  $portent_bin/download" | sha256sum -c >/dev/null; then
        chmod +x "$portent_bin/download"
        mv "$portent_bin/download" "$portent_bin/portent"
      fi
      if portent version >/dev/null; then
        printf '#!/bin/sh\nexec portent watch -- "$@"\n' >"$portent_bin/portent-shell"
      else
        echo "Portent could not be installed, so this job is not watched." >&2
        printf '#!/bin/sh\nexec "$@"\n' >"$portent_bin/portent-shell"
      fi
      chmod +x "$portent_bin/portent-shell"

.portent:
  variables:
    PORTENT_STORE: $CI_PROJECT_DIR/.portent/store.db
  cache:
    - key: portent-history
      paths: [.portent/history.db]
      policy: pull
    - key: portent-$CI_JOB_NAME_SLUG-$CI_COMMIT_REF_SLUG
      paths: [.portent/job.db]
      when: always
  before_script:
    - !reference [.portent-install, before_script]
    - |
      for portent_saved in "$CI_PROJECT_DIR/.portent/history.db" "$CI_PROJECT_DIR/.portent/job.db"; do
        [ -n "${PORTENT_SERVER:-}" ] || [ ! -f "$portent_saved" ] || portent merge --trust "$portent_saved" >/dev/null || true
      done
  after_script:
    - |
      export PATH="$CI_PROJECT_DIR/.portent/bin:$PATH"
      echo "portent: verdict" # tells an import that what follows is not the job's output
      [ -z "${PORTENT_REPORTS:-}" ] || portent tests import $PORTENT_REPORTS >/dev/null || true
      portent logs mark "$CI_JOB_STATUS" >/dev/null || true
      portent verdict --notify "${PORTENT_GITLAB_TOKEN:+comment},${PORTENT_NOTIFY:-}" || true
      PORTENT_NOTIFY= portent verdict --format codequality >portent-quality.json || echo '[]' >portent-quality.json
      rm -f .portent/job.db
      if [ -n "${PORTENT_SERVER:-}" ]; then
        timeout 60 portent sync >/dev/null || true
      else
        portent merge --trust --this-job --keep-runs 256 --store .portent/job.db "$PORTENT_STORE" >/dev/null || true
      fi
  artifacts:
    when: always
    reports:
      codequality: portent-quality.json

.portent-server:
  extends: .portent
  cache: []

portent-history:
  extends: .portent-install
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  needs: []
  allow_failure: true
  resource_group: portent-history
  variables:
    PORTENT_STORE: $CI_PROJECT_DIR/.portent/history.db
  cache:
    - key: portent-history
      paths: [.portent/history.db]
      when: always
    # A copy for unprotected branches, which no protected one ever reads.
    - key: portent-history
      paths: [.portent/history.db]
      unprotect: true
      policy: push
      when: always
  script:
    - portent logs import "$CI_PROJECT_URL/-/jobs"
    - test -n "${PORTENT_SERVER:-}" || portent prune
