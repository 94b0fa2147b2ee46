name: Publish Portent's store
description: Imports the repository's runs and publishes the store to every branch. Run it on a schedule, after setup.
inputs:
  url:
    description: The runs to import, as a browser shows their address. Without it, all of this repository's.
    default: ''
  token:
    description: Reads the runs and their logs.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - if: env.PORTENT_CACHE_KEY
      run: bash "$GITHUB_ACTION_PATH/../steps" import_history
      shell: bash
      continue-on-error: true
      env:
        INPUT_URL: ${{ inputs.url }}
        GITHUB_TOKEN: ${{ inputs.token }}
    - if: env.PORTENT_CACHE_KEY && !env.PORTENT_SERVER
      uses: actions/cache/save@v4
      continue-on-error: true
      with:
        path: .portent-cache/history.db
        key: portent-history-${{ github.run_id }}-${{ github.run_attempt }}
