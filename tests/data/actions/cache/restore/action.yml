name: Stand-in for restoring a cache
description: As GitHub documents it, takes the newest entry with the prefix, from this ref or else the default branch.
inputs:
  path: {description: One file}
  key: {description: Unused}
  restore-keys: {description: One prefix}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        for ref in "$GITHUB_REF" refs/heads/main; do
          newest=$(ls -t "$CACHES/$ref/${{ inputs.restore-keys }}"* 2>/dev/null | head -n1) || true
          if [ -n "$newest" ]; then install -D -m644 "$newest" "${{ inputs.path }}"; break; fi
        done
