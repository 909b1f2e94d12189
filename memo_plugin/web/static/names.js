// Short names for projects, which a person can tell apart.

const parts = (path) => path.split(/[\\/]/).filter(Boolean);

/** The last folder, with those before it while it is only a number, a date or a hash. */
function ending(path) {
  const all = parts(path);
  const telling = all.findLastIndex((part) => /\p{L}/u.test(part) && !/^(?=.*\d)[\da-f-]{7,}$/.test(part));
  return all.slice(Math.max(0, telling)).join("/") || path;
}

/** The fewest neighbouring folders of `path`, nearest its end, that none of `others` has. */
function difference(path, others) {
  const mine = parts(path);
  const theirs = others.map((other) => `/${parts(other).join("/")}/`);
  for (let size = 1; size < mine.length; size++)
    for (let end = mine.length - 1; end >= size; end--) {
      const run = mine.slice(end - size, end).join("/");
      if (/\p{L}/u.test(run) && !theirs.some((other) => other.includes(`/${run}/`))) return run;
    }
  return path;
}

/** A name for each path. Namesakes are told apart in brackets: `shop (work)`, `shop (forks)`. */
export function named(paths) {
  const names = new Map();
  for (const [name, alike] of Map.groupBy(new Set(paths), ending))
    for (const path of alike) {
      const others = alike.filter((other) => other !== path);
      names.set(path, others.length ? `${name} (${difference(path, others)})` : name);
    }
  return names;
}
