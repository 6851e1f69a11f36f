assert: The receipt lists a blue mug
proof:
- visible heading "Order placed"
- visible "Blue mug"
formatVersion: 2
