goal: Try to sign in as {{user}} with the password "let me in", and see that it is refused
actions:
- do: input_text
  target: textbox "Username"
  text: '{{user}}'
  effects:
  - text(textbox "Username") == "{{user}}"
- do: input_text
  target: textbox "Password"
  text: let me in
  effects:
  - text(textbox "Password") == "let me in"
- do: click
  target: button "Sign in"
  messages:
  - Wrong username or password
proof:
- visible alert "Wrong username or password"
formatVersion: 2
