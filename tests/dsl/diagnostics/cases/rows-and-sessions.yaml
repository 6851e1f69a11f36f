scenarios:
  - id: unchecked
    session: shared
    goal: Sign in
  - id: undone
    session: shared
    expect: visible "Claims"
    finally: [{goal: Sign out}]
  - id: ragged
    each: [{item: Taxi, amount: 31}, {item: Hotel}]
    goal: Claim {{amount}} for {{item}}
  - id: after-rows
    dependency: ragged
    goal: Approve it
  - id: no-rows
    each:
    goal: Claim
  - id: workbook
    each: claims.xlsx
    goal: Claim
