environment_chart:
  chart_version: EC-chart-v1
  chart_id: long-answers
  kind: observational
  split:
    group_id: long-answers
    partition: discovery
  actor: {}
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
  claim:
    class: harness_selection
  title: Someone found an answer too long, without saying which
