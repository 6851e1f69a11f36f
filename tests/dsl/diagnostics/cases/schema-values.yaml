settings:
  os: Andriod
  web: {viewport: wide}
  secrets: {password: $SHOP_PASSWORD}
  variables: {user: alice}
scenarios:
  - id: " "
    maxStep: 0
    os: []
    steps:
      - {snapshot: ../home, tolerance: 101}
      - uses: login
        with: {user: }
      -
reusableScenarios:
  - {id: login, goal: Sign in}
