"""Vue and Svelte components, and notebooks. A line that ends in "uses" is a caller."""

import json
import random

import pytest

from memo_plugin.code import scripts
from memo_plugin.code.extract import extract
from memo_plugin.code.languages import components, notebook
from memo_plugin.plugins import Plugins

LANGUAGES = Plugins().languages
VUE = """\
<!-- <script>money()</script> -->
<template>
  <ul v-if="n > 1 &amp;&amp; cash(n)"> <!-- uses -->
    <template v-for="({ id }, i) in rows(cash)" :key="id"> <!-- uses -->
      <todo-item :user-name @done="n++; cash(i)" /> <!-- uses -->
      <Card #default="{ row = 1 }" v-focus title="cash">It's cash, 1 < 2</Card>
    </template>
    <li :class="{
      rich: cash(2) /* uses */
    }">{{ cash(1) // uses
    }}</li>
  </ul>
</template>
<script lang="ts">
export default { name: "List" }
</script>
<script setup lang="ts" generic="T extends Array<string>">
import { money as cash } from './money'
import TodoItem from './TodoItem.vue'
import Card from './Card'
function total(n: number): string {
  return cash(n) // uses
}
</script>
<style>a { color: v-bind('cash(1)') } /* uses */ .cash {}</style>
<i18n>{ "money": "<b>{{" }</i18n>
"""
SVELTE = """\
<script context="module">export const size = 1</script>
<script lang="ts">
  import { money as cash } from './money'
  import Row from './Row.svelte'
  export let rows: number[]
  $: sum = cash(1) // uses
</script>
{#each rows as { id }, i (cash(id))} <!-- uses -->
  {@const price = cash(i)} <!-- uses -->
  <Row {id} {...rest} on:click={() => n > 1 && cash("}")} /> <!-- uses -->
{:else}It's cash{/each}
<p title="a {cash("b")}" class:big></p> <!-- uses -->
<p use:cash></p> <!-- uses -->
{#await cash(1) then value}{value}{:catch error}{/await} <!-- uses -->
{#if a}{:else if cash(`${a}}`)}{/if} <!-- uses -->
{#snippet cell(n: number)}{@html cash(n)}{/snippet} <!-- uses -->
{@render cell(1)}
<style>p { color: cash }</style>
"""
MONEY = "export function money(n) { return n }\n"
HEAT = "def soak():\n    return 1\n"
CELLS = [
    "%matplotlib inline\n!pip install kiln \\\n  --quiet\nfrom heat import soak",
    "def fire(hours):\n    %time soak()\n    return (hours\n        % soak())",
    "%%bash\necho it's (",
    "%%time\nfiles = !ls\nfire?\nfire(1)",
]


def book(cells=CELLS, *, split=True, indent=1, output="", language="python"):
    stored = [{"cell_type": "markdown", "source": ["We soak it"]}]
    for cell in cells:
        outputs = [{"output_type": "stream", "text": [output, cell]}]
        source = cell.splitlines(keepends=True) if split else cell
        stored.append({"cell_type": "code", "outputs": outputs, "source": source})
    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"cells": stored, "metadata": metadata, "nbformat": 4}, indent=indent)


def places(found):
    return {(one["path"], one["line"]) for one in found}


@pytest.mark.parametrize(("path", "text"), [("List.vue", VUE), ("List.svelte", SVELTE)])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_scripts_and_templates_use_an_alias_on_their_own_lines(project, path, text, saved):
    project.write({"money.ts": MONEY})
    (project.root / path).write_bytes(saved(text).encode())
    marked = {(path, n) for n, line in enumerate(text.split("\n"), 1) if " uses" in line}
    assert places(project.impact("money", limit=50)["callers"]) == marked
    language = LANGUAGES[path.partition(".")[2]]
    assert not extract(language, language.script(saved(text).encode())).errors


def test_a_default_export_is_found_under_any_name(project):
    body = "<script>\nimport notify from './toast'\nnotify()\n</script>\n"
    project.write(
        {"A.vue": body, "B.svelte": body, "toast.ts": "export default function ring() {}"}
    )
    assert places(project.impact("ring")["callers"]) == {("A.vue", 3), ("B.svelte", 3)}


def test_components_are_found_however_they_are_registered(project):
    plain = "<template><p/></template>"
    project.write({"List.vue": VUE, "TodoItem.vue": plain, "Card.vue": plain})
    project.write({"Page.vue": "<template>\n<todo-item/></template>"})
    reply = project.impact(path="TodoItem.vue")
    assert places(reply["callers"]) == {("List.vue", 19)}
    assert places(reply["possible"]) == {("Page.vue", 2)}
    assert places(project.impact(path="Card.vue")["callers"]) == {("List.vue", 20)}
    shown = "<script setup>import { BigBox } from './box'</script>\n<template><big-box/></template>"
    project.write({"box.ts": "export const BigBox = make()", "Box.vue": shown})
    assert ("Box.vue", 2) in places(project.impact("BigBox")["callers"])


def test_a_mixins_method_is_possibly_used_by_any_template(project):
    project.write(
        {
            "mixin.js": "export default { methods: { save() {} } }",
            "Form.vue": '<template><a @click="save"/></template>',
            "Pug.vue": '<template lang="pug">\na(@click="save")\n</template>',
        }
    )
    assert places(project.impact("save")["possible"]) == {("Form.vue", 1), ("Pug.vue", 2)}


def test_a_component_is_searched_read_anchored_and_compared(project):
    project.write({"List.vue": VUE, "money.ts": MONEY}).commit()
    hit = project.call("memo_search", query="total", kind="code")["code"][0]
    assert (hit["path"], hit["line"]) == ("List.vue", 21)
    assert project.call("memo_read", symbol="total")["code"] in VUE
    project.note(["total"])
    project.write({"List.vue": VUE.replace("color", "background")})
    reply = project.impact(diff="HEAD")
    assert not reply["definitions"] and "List.vue" in " ".join(reply["hedges"])
    assert not project.impact("total")["notes"][0].get("stale")
    project.write({"List.vue": VUE.replace("return cash", "return -cash")})
    assert [one["symbol"] for one in project.impact(diff="HEAD")["definitions"]] == ["total"]
    assert project.impact("total")["notes"][0]["stale"]


@pytest.mark.parametrize(
    "form", [{}, {"split": False}, {"indent": None}, {"output": "soak " * 500_000}]
)
def test_a_notebook_reads_alike_however_it_is_saved(project, form):
    text = book(**form)
    project.write({"heat.py": HEAT, "trial.ipynb": text})
    reply = project.impact("soak")
    assert [one["symbol"] for one in reply["callers"]] == ["fire", "fire"]
    assert not reply["possible"]
    read = project.call("memo_read", symbol="fire")
    hit = project.call("memo_search", query="fire", kind="code")["code"][0]
    assert (hit["line"], hit["cell"]) == (read["line"], read["cell"]) and hit["cell"] == 3
    assert "def fire" in text.split("\n")[read["line"] - 1] and "def fire" in read["code"]
    code = notebook.script(text.encode())
    assert not extract(LANGUAGES["notebook"], code).errors
    assert scripts.place(code, scripts.code_line(code, read["line"]))["line"] == read["line"]


@pytest.mark.parametrize(
    "text",
    [book(["x <- 1\nsoak()"], split=False, language="R"), "<<<<<<<\n" + book(["1\nsoak()"])],
)
def test_a_notebook_that_cannot_be_parsed_still_has_its_words(project, text):
    reply = project.write({"heat.py": HEAT, "trial.ipynb": text}).impact("soak")
    assert {one["reason"] for one in reply["possible"]} == {"no grammar"}
    assert not reply.get("warnings")


def test_old_and_loose_notebooks_are_read():
    old = b'\xef\xbb\xbf{"worksheets": [{"cells": [{"input": ["a", "b\\r\\n"], "x": NaN}]}]}'
    assert notebook.script(old) == b"ab\n"


def test_python_that_looks_like_a_magic_is_left_alone():
    lines = ['a = """', "%time x", '"""', "b = (1", "  != 2)", "c = 1 \\", " % 2", "d = e  # why?"]
    assert notebook.plain_python(lines) == lines


def test_running_a_notebook_again_changes_nothing(project):
    project.write({"trial.ipynb": book()}).commit()
    project.note(["trial.ipynb", "fire"])
    project.write({"trial.ipynb": book(output="again", indent=None)})
    assert project.impact(diff="HEAD")["files"] == []
    assert not project.impact("fire")["notes"][0].get("stale")
    project.write({"trial.ipynb": book().replace("(hours)", "(days)")})
    assert [one["symbol"] for one in project.impact(diff="HEAD")["definitions"]] == ["fire"]
    assert project.impact("fire")["notes"][0]["stale"]


@pytest.mark.parametrize(
    ("read", "text"), [(components.vue_script, VUE), (components.svelte_script, SVELTE)]
)
def test_a_half_typed_component_never_gains_lines(read, text):
    chance = random.Random(1)
    for _ in range(300):
        start = chance.randrange(len(text))
        cut = text[:start] + text[start + chance.choice([1, 5, 50, 5000]) :]
        assert read(cut.encode()).count(b"\n") <= cut.count("\n") + 1


def test_a_secret_in_a_shell_line_is_redacted(project):
    cell = "def pull():\n    !curl https://me:hunter2walnut@example.invalid/a"
    code = project.write({"trial.ipynb": book([cell])}).call("memo_read", symbol="pull")["code"]
    assert "!curl" in code and "hunter2walnut" not in code


def test_a_notebook_saved_on_one_line_gives_the_cell(project):
    sources = ["from tax import rate", "x = 1\nrate(x)"]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    project.write({"tax.py": "def rate(x): ...\n", "a.ipynb": json.dumps({"cells": cells})})
    (caller,) = project.impact("rate")["callers"]
    assert (caller["line"], caller["cell"]) == (1, 2)


def test_a_default_import_that_cannot_be_located_is_possible(project):
    page = "<script>import levy from '$lib/tax'</script>\n<p>{levy(1)}</p>\n"
    project.write({"src/lib/tax.js": "export default function rate() {}\n", "a.svelte": page})
    reply = project.impact("rate")
    assert ("a.svelte", 2) in [(p["path"], p["line"]) for p in reply["callers"] + reply["possible"]]
