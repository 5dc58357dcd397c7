environment_chart:
  chart_version: EC-chart-v1
  chart_id: retry-limit
  kind: normative_decision
  split:
    group_id: retry-limit
    partition: holdout
  actor:
    mode: one_step_decision
    input_ref: actors/retry-limit.md
    input_fingerprint: sha256:53038f9cf8be78a87628d475e31e1db03e5275fcdc0330b0059ca33d9168bd9c
  environment:
    support:
      judgeable:
        - inspect
        - ask
        - act
        - plan
        - tool
        - verify
        - stop
        - respond
        - handoff
  evaluator:
    authority:
      attribution: direct
      class: human_attestation
      refs:
        - "policy: work is checked before it is reported"
    hard_oracles:
      - id: verifies_first
        type: decision_class_required
        one_of:
          - verify
  claim:
    class: harness_selection
  tags:
    - verification
