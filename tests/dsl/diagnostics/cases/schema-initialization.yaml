scenarios:
  - id: login
    goal: Sign in
    initializationMethods:
      - type: StartApp
      - type: Shake
      - packageName: com.example
      - type: OpenLink
      - {type: CleanupData, packageName: ""}
