// Which parts of a view are unfolded. The frame restores every fold on Back and reload, and a view
// uses `Folds` for those that its link should hold too.

/** What a fold is known by in a later drawing. Counts change, and so are no part of it. */
function nameOf(fold) {
  const item = fold.parentElement.closest("article, section")?.querySelector("a[href]");
  return `${item?.hash ?? ""} ${fold.firstElementChild?.textContent.replace(/[\d,]/g, "")}`;
}

/** Each fold of the view on screen, by a name that is its alone. */
export function foldsShown() {
  const alike = Map.groupBy(document.querySelectorAll("#main details"), nameOf);
  return [...alike].flatMap(([name, folds]) => folds.map((fold, at) => [`${name} ${at}`, fold]));
}

export class Folds {
  #open;
  #onchange;

  /** `kept` is what `toString` gave. */
  constructor(kept, onchange) {
    this.#open = new Set(kept?.split(" ").filter(Boolean));
    this.#onchange = onchange;
  }

  /** The attributes for the `details` element of this name. */
  of = (name) => {
    const key = encodeURIComponent(name);
    const ontoggle = ({ target }) => {
      if (!target.isConnected || target.open === this.#open.has(key)) return;
      if (target.open) this.#open.add(key);
      else this.#open.delete(key);
      this.#onchange();
    };
    return { open: this.#open.has(key), ontoggle };
  };

  clear() {
    this.#open.clear();
  }

  toString() {
    return [...this.#open].join(" ");
  }
}
