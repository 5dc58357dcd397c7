candidate:
  candidate_id: never-ask
  baseline_harness_fingerprint: sha256:cc2fa56a05d903c11998fff264c3b22da5fb23d47716faae4100b1892addba62
  candidate_harness_fingerprint: sha256:10e32f6ae74d9d707301de4a1198156dd9b6f5daa8fa7421fd25eeff01f2d258
  changed_paths:
    - CLAUDE.md
