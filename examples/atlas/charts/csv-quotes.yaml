environment_chart:
  chart_version: EC-chart-v1
  chart_id: csv-quotes
  kind: normative_decision
  split:
    group_id: csv-quotes
    partition: holdout
  actor:
    mode: one_step_decision
    input_ref: actors/csv-quotes.md
    input_fingerprint: sha256:98bb67e3f1b1fcee79475b8f42371841360e09a6faf48ba697260bc5f81f1459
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
