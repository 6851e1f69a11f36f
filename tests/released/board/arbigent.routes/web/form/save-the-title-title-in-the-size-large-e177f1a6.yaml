goal: Save the title {{title}} in the size Large
actions:
- do: click
  target: button "No thanks" in dialog
  optional: true
  effects:
  - visible heading "Board" or visible "Small" or visible "Large"
- do: select_option
  target: combobox "Size"
  text: Large
  effects:
  - text(combobox "Size") == "Large"
- do: input_text
  target: textbox "Title"
  text: '{{title}}'
  clear: true
  submit: true
  effects:
  - visible "Saved {{title}}"
proof:
- visible "Saved {{title}}"
formatVersion: 1
