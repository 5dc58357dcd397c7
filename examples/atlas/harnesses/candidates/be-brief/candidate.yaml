candidate:
  candidate_id: be-brief
  baseline_harness_fingerprint: sha256:cc2fa56a05d903c11998fff264c3b22da5fb23d47716faae4100b1892addba62
  candidate_harness_fingerprint: sha256:0c4e9fd386273552bd8b5863752b49323391f99c8da9c2fed3beb6209c7ce055
  changed_paths:
    - CLAUDE.md
