schema_version: 1
id: slug-spaces
repository:
  fixture: fixture
  digest: sha256:bf098ecfd5533a9d5c26ae8d702e7597cbd1cdc21a4b173e64aed8491dbc9246
goal: slug() replaces only the first space of a title. Fix it.
acceptance:
  - id: every_space
    statement: Every run of spaces becomes one hyphen.
surfaces: [code]
allowed_changes: ["src/*"]
model:
  identifier: scripted
  build: none
  temperature: 0
  seed: 1
  context_budget_tokens: 32768
arms: [raw_tools, cortex, cortex_bob, cortex_bob_local_agent]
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
