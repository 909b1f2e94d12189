// What a search looks through, and what narrows it.

import { fill, h } from "./dom.js";

/** For each kind: its label, the search box's placeholder, and the filters that apply to it. */
export const KINDS = {
  history: {
    label: "History",
    hint: "Ask about past work, or paste an error…",
    filters: ["host", "branch", "role", "since", "until"],
  },
  commands: {
    label: "Commands",
    hint: "How is it run here? Try test, lint or deploy…",
    filters: ["host", "branch", "since", "until"],
  },
  code: { label: "Code", hint: "A symbol’s name, or what it does…", filters: [] },
  documents: { label: "Documents", hint: "Words from a document…", filters: ["since", "until"] },
};

const SPEAKERS = { "": "Said by anyone", user: "Said by you", assistant: "Said by the agent" };

/** A menu that always offers its own value, even one that only a link has named. */
function offer(menu, all, names, value) {
  const values = [...new Set(["", ...names, value ?? ""])];
  const offered = [...menu.options].map((option) => option.value);
  if (JSON.stringify(values) === JSON.stringify(offered)) return;
  fill(
    menu,
    values.map((name) => h("option", { value: name, selected: name === value }, name || all)),
  );
}

export class Filters {
  #inputs;
  #buttons;

  constructor(params, onchange) {
    this.kind = Object.hasOwn(KINDS, params.kind) ? params.kind : "history";
    const { host, branch, role, since, until } = (this.#inputs = {
      host: h("select", { "aria-label": "Host" }),
      branch: h("select", { "aria-label": "Branch" }),
      role: h(
        "select",
        { "aria-label": "Speaker" },
        Object.entries(SPEAKERS).map(([value, label]) =>
          h("option", { value, selected: value === params.role }, label),
        ),
      ),
      since: h("input", { type: "date", value: params.since }),
      until: h("input", { type: "date", value: params.until }),
    });
    offer(host, "All hosts", [], params.host);
    offer(branch, "All branches", [], params.branch);
    this.#buttons = Object.entries(KINDS).map(([kind, { label }]) => {
      const onclick = () => ((this.kind = kind), this.#show(), onchange());
      return h("button", { type: "button", value: kind, onclick }, label);
    });
    this.kinds = h("div.segments", { role: "group", "aria-label": "Kind" }, this.#buttons);
    const period = h("span.row", h("label", "From", since), h("label", "To", until));
    this.fields = [host, branch, role, period];
    this.#show();
  }

  offer(hosts, branches) {
    const { host, branch } = this.#inputs;
    offer(host, "All hosts", hosts, host.value);
    offer(branch, "All branches", branches, branch.value);
  }

  /** The filters that apply to the chosen kind. The others wait until it is chosen again. */
  values() {
    const { filters } = KINDS[this.kind];
    return Object.fromEntries(filters.map((name) => [name, this.#inputs[name].value]));
  }

  #show() {
    for (const button of this.#buttons) {
      button.setAttribute("aria-pressed", button.value === this.kind);
    }
    for (const [name, input] of Object.entries(this.#inputs)) {
      (input.closest("label") ?? input).hidden = !KINDS[this.kind].filters.includes(name);
    }
  }
}
