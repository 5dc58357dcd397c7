schema_version: 2
agent: claude
arms:
  plain: {}
  instructed:
    harness: harness
