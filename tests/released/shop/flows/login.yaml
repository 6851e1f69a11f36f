url: ${baseUrl}
---
- launchApp
- tapOn:
    id: username
- inputText: ${USER}
- tapOn:
    id: password
- inputText: ${PASSWORD}
- tapOn: Sign in
- assertVisible: Fresh from the kiln
