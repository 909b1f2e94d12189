// Remembers which parts of a view are unfolded, so that its link can hold them.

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
