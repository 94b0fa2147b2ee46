name: Set up Portent
description: Installs portent and portent-shell, and restores the store. It never fails the job.
inputs:
  binary:
    description: The program's path or download address. Without it, the portent on the PATH.
    default: ''
  sha256:
    description: The program's checksum. A download needs it.
    default: ''
  notify:
    description: Channels that get a warning while the job runs.
    default: annotations
  server:
    description: The address of the team's server, which then holds the store in place of the caches.
    default: ''
  server-token:
    description: A token that may write the project there. Every later step can read it.
    default: ''
  project:
    description: The project's name on the server.
    default: ${{ github.repository }}
  matrix:
    description: Names the leg, unless PORTENT_LEG is set. Leave it as it is.
    default: ${{ toJSON(matrix) }}
  legs:
    description: How many legs share the budget of false alarms, unless PORTENT_LEGS is set.
    default: ${{ strategy.job-total }}
  token:
    description: Reads the name under which GitHub shows this job.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - run: bash "$GITHUB_ACTION_PATH/../steps" install
      shell: bash
      continue-on-error: true
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_NOTIFY: ${{ inputs.notify }}
        INPUT_SERVER: ${{ inputs.server }}
        INPUT_SERVER_TOKEN: ${{ inputs.server-token }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_MATRIX: ${{ inputs.matrix }}
        INPUT_LEGS: ${{ inputs.legs }}
    - if: env.PORTENT_CACHE_KEY && !env.PORTENT_SERVER
      uses: actions/cache/restore@v4
      continue-on-error: true
      with:
        path: .portent-cache/history.db
        key: portent-history-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: portent-history-
    - if: env.PORTENT_CACHE_KEY && !env.PORTENT_SERVER
      uses: actions/cache/restore@v4
      continue-on-error: true
      with:
        path: .portent-cache/job.db
        key: ${{ env.PORTENT_CACHE_KEY }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ env.PORTENT_CACHE_KEY }}
    - if: env.PORTENT_CACHE_KEY
      run: bash "$GITHUB_ACTION_PATH/../steps" unpack
      shell: bash
      continue-on-error: true
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
