goal: Archive the board
actions:
- do: click
  target: button "Archive" in group containing heading "Board"
  effects:
  - 'visible "Error: the archive is nearly full" or visible "Archived"'
tolerate:
- '"Error: the archive is nearly full"'
proof:
- visible "Archived"
formatVersion: 1
