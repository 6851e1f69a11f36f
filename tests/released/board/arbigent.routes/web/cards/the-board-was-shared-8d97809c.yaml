assert: The board was shared
proof:
- visible paragraph "Shared"
- visible heading "Board"
formatVersion: 1
