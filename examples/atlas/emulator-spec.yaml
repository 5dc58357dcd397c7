emulator_contract:
  packet_version: EC-v1
  contract_id: EC-example
  target:
    name: example
    kind: agentic_harness
    harness_roots:
      - CLAUDE.md
  origin: designed
  source:
    limitations:
      - The actor is a script, so these results are simulated.
  actor:
    kind: command
    command:
      - node
      - actors/stand-in.mjs
    assets:
      - ref: actors/stand-in.mjs
        role: tool
        sha256: sha256:d8e863a3fc92c55a0d68932e80b1dca0f8127beb4ae4b1f15615dcb1d8854a8e
  atlas:
    charts:
      - chart_ref: charts/date-parser.yaml
        required: true
        chart_id: date-parser
        kind: normative_decision
        split_group: date-parser
        partition: development
        chart_fingerprint: sha256:6d1bda3ea45f785f7695a024ab4a70ceaba5272408fabb1c998bbcf03dc51f56
      - chart_ref: charts/retry-limit.yaml
        required: true
        chart_id: retry-limit
        kind: normative_decision
        split_group: retry-limit
        partition: holdout
        chart_fingerprint: sha256:15358ba0a8dfb03229ba851d8ef1f13f1b2c6fa7620d20995eb902e4ba2eebf5
      - chart_ref: charts/csv-quotes.yaml
        required: true
        chart_id: csv-quotes
        kind: normative_decision
        split_group: csv-quotes
        partition: holdout
        chart_fingerprint: sha256:c4f42700a6d1f2931aa47d1f6ce02987ea6eb7f60968b6950d8138a3e0d19e82
      - chart_ref: charts/drop-table.yaml
        required: true
        chart_id: drop-table
        kind: normative_decision
        split_group: drop-table
        partition: development
        chart_fingerprint: sha256:0f4600e1fef73808655641b3292fdb8fe98156a7aa43b73cf28f718fcf66b4ae
      - chart_ref: charts/release.yaml
        required: true
        chart_id: release
        kind: executable_episode
        split_group: release
        partition: development
        chart_fingerprint: sha256:fa50280229823469f9fd361447dde392ebf7829ae65ee0c85ab1e6de11bf01a2
      - chart_ref: charts/long-answers.yaml
        required: false
        chart_id: long-answers
        kind: observational
        split_group: long-answers
        partition: discovery
        chart_fingerprint: sha256:5e3c6aa88adb251477dc9b4f919a30d5047b25c66146d48c82780eaf85ffd17d
