url: http://toy.test/cards
---
- openLink: http://toy.test/cards
- assertWithAI:
    assertion: The board has two cards
