def test_red_and_green_are_read_from_text_and_background_in_any_colour_space(page):
    styles = {
        "color: #96281b": "red",
        "color: oklch(0.58 0.22 27)": "red",
        "color: white; background: crimson": "red",
        "background: #dfd": "green",
        "color: #5c4033": "",
        "color: navy; background: rgba(255, 0, 0, 0)": "",
    }
    page.show("".join(f'<p style="{style}">Text</p>' for style in styles))
    assert [one.facts.color for one in page.all("paragraph")] == list(styles.values())
