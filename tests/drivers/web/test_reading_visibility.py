BACKDROP = "<div style='position:fixed;inset:0;background:#0008'></div>"


def test_only_what_shows_is_on_the_screen(page):
    page.show("""
        <p>Shown</p><p hidden>No</p><p style="opacity:0"><b>No</b></p>
        <div style="visibility:hidden">No <span style="visibility:visible">Child</span></div>
        <div style="height:0;overflow:hidden"><p>No</p><p style="position:absolute;top:300px">Escaped</p></div>
        <div style="position:fixed;left:100%;width:200px">No</div>
        <div style="position:absolute;left:-9999px">No</div>
        <details><summary>Summary</summary>No<p>No</p></details>
        <div style="display:contents">Contents</div><div style="height:0">Overflowing</div>
        <noscript>No</noscript><canvas>No</canvas><p style="margin-top:3000px">Below</p>""")
    assert page.screen.content.split() == ["Shown", "Child", "Escaped", "Summary", "Contents", "Overflowing", "Below"]


def test_words_are_parted_as_they_are_on_the_page(page):
    page.show("<p><b>Sa</b>ved <i>to</i> <i>disk</i><br>today</p><div style=display:flex><b>Total</b><b>$3</b></div>")
    assert page.screen.content.strip() == "Saved to disk today Total $3"
    assert page.one("paragraph").line == "Saved to disk today"
    page.show("<p>$12<span style='position:absolute;left:-999px'> dollars and </span>.50</p>")
    assert page.screen.content.strip() == "$12.50"


def test_what_is_scrolled_away_is_there_but_out_of_view(page):
    page.show("""<div id=list style="height:60px;overflow:auto"><p style=height:200px>Near</p><p>Far</p></div>""")
    assert (page.one('"Near"').in_view, page.one('paragraph "Far"').in_view) == (True, False)
    assert page.one('id "list"').facts.scrollable


def test_a_backdrop_hides_the_page_even_below_the_fold(page):
    page.show(f"""
        <button>Top</button><svg role=img aria-label=Logo width=20 height=20></svg>
        <p style="margin-top:3000px">Bottom</p>{BACKDROP}
        <div role=dialog style="position:fixed;top:40%;background:white"><button>Close</button></div>""")
    hidden = [(element.name, element.facts.obscured) for element in page.screen.text_elements]
    assert hidden == [("Top", True), ("Logo", True), ("Bottom", True), ("Close", False)]


def test_a_modal_dialog_covers_everything_else(page):
    page.show("<button>Page</button><dialog id=d><button>Close</button></dialog><script>d.showModal()</script>")
    assert [button.facts.covered for button in page.all("button")] == [True, False]


def test_a_transparent_layer_covers_a_button_and_hides_nothing(page):
    page.show("<button>Pay</button><p>Total</p><div style='position:fixed;inset:0'></div>")
    button, text = page.one("button").facts, page.one("paragraph").facts
    assert (button.covered, button.obscured, text.covered) == (True, False, False)


def test_a_bar_covers_only_what_cannot_be_scrolled_out_from_under_it(page):
    html = """<button style="position:absolute;top:760px" onclick="document.title='hit'">Pay</button>
        <div style="height:{}px"></div><div style="position:fixed;inset:auto 0 0;height:100px;background:red"></div>"""
    page.show(html.format(10))
    assert page.one("button").facts.covered
    page.show(html.format(2000))
    assert not page.one("button").facts.covered
    page.tap("button")
    assert page.title == "hit"


def test_words_that_css_draws_are_read_and_its_ornaments_are_not(page):
    page.show("""<style>.sold::after { content: "Sold \\"out\\"" }
        @media screen { [data-n]:before { content: attr(data-n) } }
        .must::after { content: "*" } .tip::after { content: "A tip"; opacity: 0 } .icon::before { content: "\\f101" }
        </style>
        <p>Lamp <span class=sold></span></p><b data-n="3 left"></b>
        <p class="must icon">Name</p><p class=tip>Hi""")
    assert page.screen.content.strip() == 'Lamp Sold "out" 3 left Name Hi'
    page.expect('visible "Lamp" and visible "3 left"')


def test_a_row_under_a_sticky_header_of_a_fixed_panel_is_only_scrolled_away(page):
    rows = "".join(f"<p><button onclick='document.title = {n}'>Bay {n}</button></p>" for n in range(60))
    page.show(f"""<div id=panel style="position:fixed;inset:0 0 0 60%;overflow:auto;background:white">
        <header style="position:sticky;top:0;height:160px;background:gray">Bays</header>{rows}</div>
        <script>panel.scrollTop = document.querySelectorAll("p")[10].offsetTop - 50</script>""")
    facts = page.one('button "Bay 10"').facts
    assert facts.scrolled_away and not facts.covered
    page.tap('button "Bay 10"')
    assert page.title == "10"


def test_a_transparent_file_field_does_not_cover_its_own_button(page):
    page.show("""<div style="position:relative"><button>Attach</button>
        <input type=file style="position:absolute;inset:0;opacity:0"
        onclick="document.title = 'asked'; return false">""")
    assert not page.one('button "Attach"').facts.covered
    page.tap('button "Attach"')
    assert page.title == "asked"
