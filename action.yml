name: gpuperf check
description: Holds GPU kernels to their budgets and to a baseline, on a runner without a GPU.
branding: { icon: cpu, color: green }
inputs:
  args:
    description: Inputs and flags for "gpuperf check", quoted as in a shell. None are needed with a gpuperf.yaml. A --format replaces the annotations and the summary.
    default: ''
  working-directory:
    description: The folder that holds gpuperf.yaml.
    default: .
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with: { node-version: 20 }
    - name: Build gpuperf
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --no-audit --no-fund
    - name: Check the kernels
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      # xargs splits the arguments and honours their quotes, but runs nothing in them.
      run: |
        args=()
        while IFS= read -r arg; do [ -z "$arg" ] || args+=("$arg"); done <<< "$(xargs printf '%s\n' <<< "$ARGS" || echo --unbalanced-quotes)"
        check() { node "$GITHUB_ACTION_PATH/bin/gpuperf.cjs" check ${args[@]+"${args[@]}"} "$@"; }
        case " $ARGS" in *' --format'* | *' --json'*) check; exit ;; esac
        check --format markdown >> "$GITHUB_STEP_SUMMARY" 2> /dev/null || true
        check --format github
