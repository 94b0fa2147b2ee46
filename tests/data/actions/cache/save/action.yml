name: Stand-in for saving a cache
description: As GitHub documents it, an entry belongs to its ref and never changes.
inputs:
  path: {description: One file}
  key: {description: Its name}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        entry="$CACHES/$GITHUB_REF/${{ inputs.key }}"
        [ -e "$entry" ] || install -D -m644 "${{ inputs.path }}" "$entry"
