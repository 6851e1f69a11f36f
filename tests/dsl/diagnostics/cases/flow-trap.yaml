scenarios:
  - id: login
    steps:
      - maestro: parts/with-env.yaml
        env: {USER: bob}
      - maestro: [{inputText: 007}]
