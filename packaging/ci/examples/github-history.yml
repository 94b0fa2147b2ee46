name: Portent history
on:
  workflow_dispatch: # start it once by hand
  schedule:
    - cron: '23 */6 * * *'
concurrency: portent-history
jobs:
  publish:
    runs-on: ubuntu-latest
    permissions:
      actions: read
      checks: read # tells a timeout from a cancel
      contents: read
    steps:
      - uses: actions/checkout@v4
      - uses: ./ci/portent/github/setup
        with:
          binary: ${{ vars.PORTENT_URL }}
          sha256: ${{ vars.PORTENT_SHA256 }}
      - uses: ./ci/portent/github/history
