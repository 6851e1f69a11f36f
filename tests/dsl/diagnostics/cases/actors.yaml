scenarios:
  - id: manager
    goal: Sign in as manager
  - id: claim
    actors: {boss: manager, auditor: manger, again: claim}
    steps:
      - {goal: Approve it, as: bos}
  - id: alone
    steps:
      - {goal: Approve it, as: boss}
  - id: on-a-phone
    os: android
    actors: {boss: manager}
    goal: Claim
