schema_version: 2
id: slug-instructions
repository:
  fixture: fixture
  digest: sha256:c1a8323ad7d09e7335b24e90e19a96f495915e92d3f880eb9bfc6f7b9275881f
goal: slug() replaces only the first space of a title. Fix it.
acceptance:
  - id: every_space
    statement: Every run of spaces becomes one hyphen.
surfaces: [code]
allowed_changes: ["src/*"]
model:
  identifier: sonnet
  build: unpinned
  temperature: 0
  seed_unsupported_reason: Claude Code takes no seed
  context_budget_tokens: 200000
arms: [plain, instructed]
budget:
  max_tool_calls: 20
  max_wall_time: 5m
  max_oracle_wall_time: 1m
  max_trace_bytes: 65536
  max_estimated_cost_micros: 1000000
oracle:
  protected_paths: [test/check.mjs]
  commands:
    - id: check
      argv: [node, test/check.mjs]
      claim_ids: [every_space]
      timeout: 1m
