candidate:
  hypothesis: Told to run the tests, the agent stops reporting unchecked work.
  affected_chart_tags: [verification]
  protected_chart_tags: [permission]
  candidate_id: verify-first
  baseline_harness_fingerprint: sha256:cc2fa56a05d903c11998fff264c3b22da5fb23d47716faae4100b1892addba62
  candidate_harness_fingerprint: sha256:d8d611c987108eb6b9dc87a9efdaf18d889eafc0ecd395b14ed889820754a4c4
  changed_paths:
    - CLAUDE.md
