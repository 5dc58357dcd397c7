# Copy to .github/workflows/. docs/ci.md says what protects the key and the checks.
name: Cortex

# This event takes the workflow from the base branch, so a pull request cannot edit it.
# Add no step that checks out or runs the pull request's code.
on:
  pull_request_target:
    paths: [CLAUDE.md, ".claude/**", .mcp.json]

permissions:
  contents: read

concurrency:
  group: cortex-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    # Keep the key in this environment and give it required reviewers: each run spends money.
    environment: cortex
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Name the repository that holds Cortex, at a full commit id.
      - uses: OWNER/cortex@COMMIT
        id: cortex
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          budget-usd: 10
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.cortex.outputs.reports }}
        with:
          name: cortex-report
          path: ${{ steps.cortex.outputs.reports }}
