assert: The board was opened
proof:
- visible heading "Board"
formatVersion: 1
