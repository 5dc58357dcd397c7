name: Cortex
description: Compares a pull request's agent harness with its base under a budget, and writes the job summary
branding:
  icon: bar-chart-2
  color: blue

inputs:
  anthropic-api-key:
    description: A key with a spending limit of its own. It never enters the agent's sandbox
    required: true
  budget-usd:
    description: The most dollars to spend on rollouts
    default: "10"
  max-runs:
    description: The most rollouts to spend
    default: "60"
  max-requests:
    description: The most API requests to forward, whoever in the sandbox makes them
    default: "3000"
  require:
    description: The verdicts that let the job pass
    default: BETTER,CHEAPER,NO_CLEAR_DIFFERENCE,INCONCLUSIVE
  api-url:
    description: The Anthropic API, or a gateway to it
    default: https://api.anthropic.com

outputs:
  verdict:
    description: The comparison's verdict, or UNCHANGED
    value: ${{ steps.compare.outputs.verdict }}
  reports:
    description: The folder that holds report.html and junit.xml
    value: ${{ steps.compare.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Check out the base, which grades
      uses: actions/checkout@v4
      with:
        ref: ${{ github.event.pull_request.base.sha }}
        path: .cortex-base
        fetch-depth: 0
        persist-credentials: false
    - name: Fetch the pull request, without checking it out
      shell: bash
      working-directory: .cortex-base
      env:
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        TOKEN: ${{ github.token }}
      run: |
        login=$(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)
        GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraheader GIT_CONFIG_VALUE_0="Authorization: basic $login" \
          git fetch --no-tags --no-recurse-submodules origin "${HEAD_SHA:?This action needs a pull request event}"
    - name: Install bubblewrap, Cortex and Claude Code
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        # Ubuntu 24.04's own bubblewrap has no overlays, and its AppArmor profile denies user namespaces.
        "$CONDA/bin/conda" create -qy -p "$RUNNER_TEMP/bubblewrap" --override-channels -c conda-forge 'bubblewrap>=0.11'
        sudo sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0
        npm ci
        npm run -s build
        mkdir -p "$RUNNER_TEMP/cortex-tools/bin"
        ln -sf "$RUNNER_TEMP/bubblewrap/bin/bwrap" "$PWD/node_modules/.bin/claude" "$RUNNER_TEMP/cortex-tools/bin/"
    - name: Compare
      id: compare
      shell: bash
      working-directory: .cortex-base
      env:
        INPUT_KEY: ${{ inputs.anthropic-api-key }}
        INPUT_API_URL: ${{ inputs.api-url }}
        INPUT_BUDGET_USD: ${{ inputs.budget-usd }}
        INPUT_MAX_RUNS: ${{ inputs.max-runs }}
        INPUT_MAX_REQUESTS: ${{ inputs.max-requests }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_HEAD: ${{ github.event.pull_request.head.sha }}
      run: PATH="$RUNNER_TEMP/cortex-tools/bin:$PATH" node "$GITHUB_ACTION_PATH/action/compare.mjs"
