// Builds elements. Strings only ever become text nodes.

function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace the children. Lists are flattened, and what is falsy is left out. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

/** `h("p.muted", {title}, "text")`. The attributes are optional. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return dress(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

export function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The elements of a tree that the server made from stored text. */
export function built(nodes) {
  return nodes.map((node) =>
    typeof node === "string" ? node : h(node[0], node[1], built(node.slice(2))),
  );
}
