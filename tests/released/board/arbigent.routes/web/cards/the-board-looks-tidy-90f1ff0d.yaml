assert: The board looks tidy
picture: true
formatVersion: 1
