// What is typed but not saved. It outlives a redraw and a reload, and ends with the browser's tab.

const key = (name) => `draft:${name}`;

export const drafts = {
  get: (name) => JSON.parse(sessionStorage.getItem(key(name))),
  set: (name, draft) => sessionStorage.setItem(key(name), JSON.stringify(draft)),
  drop: (name) => sessionStorage.removeItem(key(name)),
};
