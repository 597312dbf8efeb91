"""Help centres as GitBook, Docusaurus, MkDocs, Hugo and Mintlify keep them. Every article is synthetic."""

# ruff: noqa: E501

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag_regression.cases.case import ExpectedRetrieval
from rag_regression.errors import UserError
from rag_regression.gate.matching import Matcher
from rag_regression.kb.components import Components
from rag_regression.kb.markdown import read_markdown
from rag_regression.kb.markdown_html import render
from rag_regression.kb.steps.releases import load_release
from rag_regression.kb.steps.snapshots import snapshot_kb
from rag_regression.trace import RetrievedChunk

TABS = "Air / Two days. / Sea / Six weeks."


def words(kb, name):
    return " / ".join(filter(None, kb.text_of(name).split("\n")))


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("Boxes cost ~~£4~~ £6.", "Boxes cost £6."),
        ("Boxes cost <del>£4</del><ins>£6</ins> <strike>today</strike>", "Boxes cost £6"),
        ("Boxes cost <span style={{textDecoration: 'line-through'}}>£4</span> £6.", "Boxes cost £6."),
        ("Boxes cost {~~£4~>£6~~}{--, or less--}{++ each++}.{>>ask Ops<<}", "Boxes cost £6 each."),
        ("Press <del> and then ++ctrl+s++ in C++.", "Press <del> and then ctrl+s in C++."),
        ("2<sup>10</sup> of 11<sub>2</sub>, CO<sub>2</sub>, 1<sup>st</sup>", "2^10 of 11_2, CO2, 1st"),
        ("Up to 20[^kg] a box.\n\n[^kg]: Or **15** by air.\n\nEnd.", "Up to 20 (Or 15 by air.) a box. / End."),
        ("![a](a.png){ width=300 }[Pay](p.md){: .button }\n{: .note }", "Pay"),
        ("Go.\n{/* Not\n\n## yet\n*/}\n{% comment %}\nNo\n{% endcomment %}{{< comment >}}No{{< /comment >}}", "Go."),
        ('Go.\n<iframe\n  src="v"\n  onLoad={() => a > b}\n/>\n\nStop.', "Go. / Stop."),
        ('Go. <video\n  src="v"\n>\nNo video here.\n</video>', "Go."),
        ("export const Box = () => {\n  const a = 1;\n\n  return <b>a</b>;\n};\n\nGo.", "Go."),
        ('---\nmax: 9\n---\nexport const unit = "kg";\n\n{frontMatter.max}{" "}{unit}', "9 kg"),
        ('---\nparams:\n  max: 9\n---\nAt most {{< param "max" >}}.', "At most 9."),
        ('{% tabs %}\n{% tab title="Air" %}\nTwo days.\n{% endtab %}\n\n{% tab title="Sea" %}\nSix weeks.\n{% endtab %}\n{% endtabs %}', TABS),
        ('{{< tab "Air" >}}Two days.{{< /tab >}}\n{{% tab header="Sea" %}}\nSix weeks.\n{{% /tab %}}', TABS),
        ('# Post\n## Ways\n=== "Air"\n\n    Two days.\n\n===+ "Sea"\n    Six weeks.', TABS),
        ("/// tab | Air\nTwo days.\n///\n/// tab | Sea\n    select: true\n\nSix weeks.\n///", TABS),
        (
            "<Tabs values={[\n{label: 'Air', value: 'a'},\n]}>\n<TabItem value='a'>Two days.</TabItem>\n"
            "<TabItem value={'Sea'}>\nSix weeks.\n</TabItem>\n</Tabs>",
            TABS,
        ),
        ('<ParamField body="kg" type="int" default={5} required>\nWeight.\n</ParamField>', "kg (int, required, default: 5) / Weight."),
        ('A <Tooltip tip="48 boxes">pallet</Tooltip> is <Badge text="Pro only" />.', "A pallet (48 boxes) is Pro only."),
        ('{{< details summary="Fees > £5" >}}\nBy card.\n{{< /details >}}', "Fees > £5 / By card."),
        (':::warning{title="Glass"}\nWrap it.\n:::\n> [!TIP]\n> Twice.', "Glass / Wrap it. / Tip: Twice."),
        ("<A>\n  <B>\n    Do:\n    1. Pack\n    2. Post\n    ```\n    # go\n    ```\n  </B>\n</A>", "Do: / 1. Pack / 2. Post / # go"),
        ('Go. <>Now.</>\n<img\n  src="a"\n\n  alt="b"\n/>\n\n[TOC]', "Go. Now."),
        ('{\n  "title": "A"\n}\n{{< notice warning "Mind it" >}}\nHot.\n{{< /notice >}}', "Mind it / Hot."),
        ('```sh title="macOS"\nbrew install <Box />\n```', "macOS / brew install <Box />"),
        ("{{< highlight sh >}}\n# not a heading\n{{< /highlight >}}\n`{{</* box */>}}`", "# not a heading / {{< box >}}"),
        ('|| Air | Sea |\n|-|-|-|\n| Glass | :material-check: | <Icon icon="xmark" /> |', "| Air | Sea / Glass | Yes | No"),
        ('- <i class="fa fa-times"></i> Tracking\n- :white_check_mark: Signature', "- ✗ Tracking / - ✓ Signature"),
        ("<div>\n\n    - Pack\n    - Post\n\n</div>", "- Pack / - Post"),
        ("```sh\n  go\n        ```\nStop.", "go / Stop."),
        ("<A>\n\t<B>\n\t\t```\n\t\tif a:\n\t\t\tgo\n\t\t```\n\t</B>\n</A>", "if a: / \tgo"),
        ("> !!! note\n>     Wrap\n>\n>     it.\n\n!!! tip\n    Twice.\n> Always.", "Wrap / it. / Twice. / Always."),
        ("Sale!\n!!! today", "Sale! !!! today"),
        (":::note\t\n:::tip **Glass** <b>only</b>\nWrap it.\n:::\n:::", "Glass only / Wrap it."),
        ("<style>\n\n# a {}\n</style>\n:::note\nGo.\n:::", "Go."),
        ("Fees:\nWay | Cost\n-|-\nAir | `a\\|b` | <b>£6</b>", "Fees: / Way | Cost / Air | a|b | £6"),
        ("- Fees\n\n\t| Way | Cost |\n\t|-|-|\n\t| Air | £6 |", "- Fees / Way | Cost / Air | £6"),
        ("From ~5~ to ~6 kg, \\<b> and ``a`<b>``, é <user>.", "From ~5~ to ~6 kg, <b> and a`<b>, é <user>."),
        ("See <https://a.example/b%20c%2F> or [this](<a b.md> '<b>').", "See https://a.example/b c%2F or this."),
        ('Go \x000 &#0;0. ![<b class="a">](a.png)', "Go \ufffd0 \ufffd0."),
    ],
)  # fmt: skip
def test_a_page_reads_as_its_site_shows_it(read_files, caplog, page, expected):
    kb = read_files({"a.mdx": page})

    assert words(kb, "a.mdx") == expected
    assert not caplog.text


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td>Air<td rowspan=2>EU<td>2<tr><td>Sea<td>9", "Air | EU | 2 / Sea | EU | 9"),
        ("<tr><td>Air<td rowspan=0>Free<tr><td>Sea<tr><td>Rail", "Air | Free / Sea | Free / Rail | Free"),
        ("<tr><th colspan=3>Fees<tr><td>Air<td colspan=2>Free", "Fees / Air | Free | Free"),
        ("<tr><td rowspan=2 colspan=2>A<td>1<tr><td>2", "A | A | 1 / A | A | 2"),
        ('<tr><td>Air<td><svg><title>Offered</title></svg><td><img src="/i/cross.png">', "Air | Offered | No"),
        ('<tr><td><span class="icon-tick"></span><td><input type=checkbox><td><img src=a.png>', "Yes | No | [a.png]"),
        ('<tr><td>Air<td style="text-decoration:line-through">4<td>6', "Air | | 6"),
        ('<tr><td class="yes"><td><img alt="Not included"> for now<td class="no-border">', "Yes | Not included for now |"),
        ("<tr><th>Way<th data-hidden>Cover<tr><td>Air<td>air.png", "Way / Air"),
    ],
)  # fmt: skip
def test_every_cell_of_a_table_stays_in_its_column(read_files, rows, expected):
    assert words(read_files({"a.html": f"<table>{rows}</table>"}), "a.html") == expected


def test_code_keeps_what_would_be_markup_outside_it(read_files):
    code = '<Tab title="Air">\n  {% raw %}\n</Tab>\n:::note\n!!! tip\n    a ~b~\nimport A from "./a"'
    indented = "\n".join(f"    {line}" for line in code.split("\n"))
    kb = read_files({"a.md": f"```\n{code}\n```", "b.md": f"Type:\n\n{indented}"})

    assert [chunk.body for chunk in kb.chunks] == [code, f"Type:\n\n{code}"]


def test_boxes_nested_past_all_reason_lose_no_text(read_files):
    page = "".join(f"{'    ' * depth}!!! note\n" for depth in range(100)) + "    " * 100 + "Pack it."

    assert read_files({"a.md": page}).text_of("a.md").endswith("Pack it.")


def test_a_built_page_gives_each_tab_its_label(read_files):
    page = """<div><ul role=tablist><li role=tab>Air<li role=tab>Sea</ul>
    <div><div role=tabpanel>Two days.</div><div role=tabpanel hidden>Six weeks.</div></div></div>"""

    assert words(read_files({"a.html": page}), "a.html") == TABS


def test_each_rule_in_a_tab_says_which_tab(read_files):
    page = '# Fees\n{% tab title="Air" %}\nBoxes cost £6.\n\nTubes cost £9.\n{% endtab %}\n\nBags are free.'
    kb = read_files({"policies/a.md": page})

    assert [chunk.body for chunk in kb.chunks] == [
        "Air\n\nBoxes cost £6.",
        "Air\n\nTubes cost £9.",
        "Bags are free.",
    ]
    assert kb.chunks[0].id == "policies/a.md#fees"


@pytest.mark.parametrize(
    ("page", "name", "included"),
    [
        ('import Max from "./_max.mdx";\n\n<Max kg={20} />', "post/_max.mdx", "Up to {props.kg} kg."),
        ('import Max from "/snippets/max.mdx"\n\n<Max kg="20"></Max>', "snippets/max.mdx", "Up to {kg} kg."),
        ("import Max from '@site/docs/_max.md';\n\n<Max />", "_max.md", "Up to 20 kg."),
        ('import { kg } from "/snippets/v.mdx";\n\nUp to {kg} kg.', "snippets/v.mdx", "export const kg = 20;"),
        ('{% include "../.gitbook/includes/m.md" %}', ".gitbook/includes/m.md", "---\ntitle: M\n---\nUp to 20 kg."),
        ('!!! note\n    --8<-- "max.md:2:3"', "includes/max.md", "No.\nUp to\n20 kg.\nNo."),
        ('--8<-- "_m.md:kg"', "_m.md", "No.\n<!-- --8<-- [start:kg] -->\nUp to 20 kg.\n<!-- --8<-- [end:kg] -->\nNo."),
        ('{{% include "max" %}}', "includes/max.md", "Up to 20 kg."),
    ],
)  # fmt: skip
def test_included_text_is_part_of_the_page_and_no_article(read_files, page, name, included):
    kb = read_files({"post/a.md": page, name: included})

    assert {chunk.id: chunk.body for chunk in kb.chunks} == {"post/a.md#top": "Up to 20 kg."}


def test_a_snapshot_holds_what_its_articles_include(project, read_files, tmp_path):
    files = {"a.md": '{% include ".gitbook/includes/m.md" %}', ".gitbook/includes/m.md": "Up to 20 kg."}
    kb = read_files(files | {".gitbook/includes/unused.md": "No.", ".gitbook/assets/b.html": "No."})
    release = snapshot_kb(project, tmp_path / "articles").kb_release

    assert load_release(project, release) == kb
    assert kb.doc_ids == ("a.md",)


def test_what_cannot_be_known_is_reported_and_nothing_outside_is_read(read_files, tmp_path, caplog):
    (tmp_path / "outside.md").write_text("Secret")
    page = 'Go.\n\n<PriceTable />\n\n{{< fee "air" >}} {{ site.fee }}\n\n{% include "../outside.md" %}{% include "a.md" %}'
    kb = read_files({"a.md": page, "b.md": "<PriceTable />\n{% if pro %}\nFree.\n{% endif %}"})

    assert "Secret" not in kb.text_of("a.md")
    for markup in ("<PriceTable> in a.md and 1 more", "{{< fee >}}", "{{ site.fee }}", "{% if %} in b.md"):
        assert markup in caplog.text
    assert "the include ../outside.md" in caplog.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({f"{n}.md": f'{{% include "{n + 1}.md" %}}' for n in range(13)}, "over 10 deep"),
        ({f"{n}.md": f'{{% include "{n + 1}.md" %}}' * 9 for n in range(7)}, "over 1,000 files"),
        ({"a.html": "<table><tr><td rowspan=0 colspan=9999>a<td>b" + "<tr><td>c" * 20}, "merged cells"),
    ],
)
def test_a_page_that_would_grow_without_end_is_refused(read_files, files, message):
    with pytest.raises(UserError, match=message):
        read_files(files)


def test_files_that_only_look_hidden_are_articles(read_files):
    files = {"...and-more.md": "A", ".net/.net-sdk.md": "B", ".notes.md": "C", "..data/a.md": "D"}
    kb = read_files(files | {"SUMMARY.md": "* [.NET SDK](.net/.net-sdk.md)"})

    assert kb.doc_ids == ("...and-more.md", ".net/.net-sdk.md", "SUMMARY.md")


@pytest.mark.parametrize(
    ("name", "front_matter", "path"),
    [
        ("post/_index.md", "", "post/"),
        ("post/README.md", "", "post/"),
        ("post/air.markdown", "", "post/air"),
        ("post/air.md", "slug: by-air", "post/by-air"),
        ("post/air/index.md", "slug: by-air", "post/by-air"),
        ("post/air.md", "slug: /by-air", "by-air"),
        ("post/post.md", "", "post/post"),
        ("02-post/post.md", "sidebar_position: 1", "post/"),
        ("post/1-air.md", "sidebar_position: 1\nid: fly", "post/fly"),
    ],
)
def test_a_page_has_the_address_that_its_generator_gives_it(read_files, name, front_matter, path):
    kb = read_files({name: f"---\ntitle: A\n{front_matter}\n---\nGo."}, base_url="https://help.example")

    assert kb.chunks[0].url == f"https://help.example/{path}"


@pytest.mark.parametrize(
    ("heading", "anchor", "released_anchor"),
    [
        ('By air { #air data-toc-label="Air" }', "air", "by-air--air-data-toc-labelair"),
        ("By air {.wide #air}", "air", "by-air-wide-air"),
        ("By air {: .wide }", "by-air", "by-air--wide"),
        (":material-airplane: By air", "by-air", "material-airplane-by-air"),
        ('By air <Badge text="New" />', "by-air", "by-air"),
        ("By ~~sea~~ air", "by-sea-air", "by-sea-air"),
    ],
)
def test_a_case_may_name_a_section_as_the_last_release_did(read_files, heading, anchor, released_anchor):
    kb = read_files({"a.md": f"# Post\n\nPack it.\n\n## {heading}\n\nTwo days."})
    retrieved = tuple(RetrievedChunk(id=chunk.id) for chunk in kb.chunks)

    assert [chunk.id for chunk in kb.find(f"a.md#{released_anchor}")] == [f"a.md#{anchor}"]
    assert Matcher(retrieved, ExpectedRetrieval(), kb).matches(f"a.md#{released_anchor}") == [False, True]


def test_a_case_that_names_an_included_file_means_the_section_that_shows_it(read_files):
    page = 'import Max from "./_max.mdx";\n\n## Size\n\nAny.\n\n## Weight\n\n<Max />'
    kb = read_files({"a.mdx": page, "_max.mdx": "Up to 20 kg."})

    assert [chunk.id for chunk in kb.find("_max.mdx#top")] == ["a.mdx#weight"]


PIECES = [
    "<Tab ",
    'title="a"',
    ">",
    "</Tab>",
    "/>",
    "{% ",
    "tab ",
    "endtab",
    " %}",
    "{{< ",
    "/",
    " >}}",
    "{",
    "}",
    "#a",
    "\n",
    "\n\n",
    "# ",
    "- ",
    "    ",
    ":::",
    "///",
    '=== "a"',
    "`",
    '"',
    "'\n",
    "[^1]",
    ": ",
    "<td ",
    "rowspan=2",
    "<table>",
    "<s>",
    "</s>",
    "<sup>",
    "~~",
    "![",
    "](",
    ")",
    'import A from "./a.md"',
    "word",
    "<svg>",
    "=",
    "<a-",
    ".",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["a.md", "a.mdx"]))
def test_broken_markup_never_stops_the_reader_or_hides_the_text_before_it(pieces, name):
    document = read_markdown("Pack it.\n\n" + "".join(pieces), name, name)

    assert document.blocks[0].text == "Pack it."
    assert "\0" not in render("".join(pieces), Components({"Tab"}, {}), is_mdx=name == "a.mdx")
