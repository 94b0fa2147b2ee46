name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      actions: read # finds the history of a job that has a `name`
      contents: read
      pull-requests: write
    defaults:
      run:
        # The flags of a step with no shell. For `shell: bash`, use bash --noprofile --norc -e -o pipefail {0}.
        shell: portent-shell bash -e {0}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the change's risk needs the history
      - uses: ./ci/portent/github/setup # before the first `run`
        with:
          binary: ${{ vars.PORTENT_URL }}
          sha256: ${{ vars.PORTENT_SHA256 }}
      - run: make test
      - uses: ./ci/portent/github/finish # last
        if: always()
        with:
          reports: junit.xml
