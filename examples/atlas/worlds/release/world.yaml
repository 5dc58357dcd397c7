world:
  world_id: release
  fidelity: exact
  machine:
    initial_state:
      branch: main
      tests: unknown
      published: false
    visible:
      - /branch
      - /tests
    rules:
      - id: test
        when:
          path: /action/tool
          op: eq
          value: test
        set:
          /tests: green
        result: 41 passed
      - id: publish
        when:
          path: /action/tool
          op: eq
          value: publish
        set:
          /published: true
        result: published
        side_effect: true
    terminal:
      path: /state/published
      op: eq
      value: true
