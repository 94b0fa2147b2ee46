name: Finish Portent's run
description: Records the job's status, reports the verdict and saves the job's runs. Run it last, under always().
inputs:
  status:
    description: How the job ended.
    default: ${{ job.status }}
  reports:
    description: Test reports to import, one pattern to a line.
    default: ''
  notify:
    description: Channels that get the verdict, beside those that got warnings.
    default: comment,annotations,summary
  token:
    description: Writes the comment.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - if: always() && env.PORTENT_CACHE_KEY
      run: bash "$GITHUB_ACTION_PATH/../steps" finish
      shell: bash
      continue-on-error: true
      env:
        INPUT_STATUS: ${{ inputs.status }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_NOTIFY: ${{ inputs.notify }}
        GITHUB_TOKEN: ${{ inputs.token }}
    # A cache never changes, so each run saves under a new key.
    - if: always() && env.PORTENT_CACHE_KEY && hashFiles('.portent-cache/job.db')
      uses: actions/cache/save@v4
      continue-on-error: true
      with:
        path: .portent-cache/job.db
        key: ${{ env.PORTENT_CACHE_KEY }}${{ github.run_id }}-${{ github.run_attempt }}
    - if: always() && env.PORTENT_CACHE_KEY
      run: bash "$GITHUB_ACTION_PATH/../steps" clean
      shell: bash
      continue-on-error: true
