// Finding and filling the page's elements.

/** The most letters that a choice shows, which is what fits a phone. */
const LONGEST_LABEL = 26;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Replaces the choices of a list. The one of the same name stays chosen, or else `usual` is.
 * @param {HTMLSelectElement} list
 * @param {string[]} names
 * @param {number} usual
 */
export function offer(list, names, usual) {
  const before = list.selectedOptions[0]?.title;
  const kept = names[list.selectedIndex] === before ? list.selectedIndex : names.indexOf(before);
  const options = shortened(names).map((label, index) => Object.assign(new Option(label), { title: names[index] }));
  list.replaceChildren(...options);
  list.selectedIndex = kept < 0 ? usual : kept;
}

/**
 * Exporters bury the word that matters, as in `Armature|Armature|Walk|BaseLayer`. So a long name loses the words that
 * all long names begin or end with, and then its middle, unless that would make two alike.
 * @param {string[]} names
 */
function shortened(names) {
  const words = (/** @type {string} */ name) => name.split(/(?<=[|:/_. -])/);
  const long = names.filter((name) => name.length > LONGEST_LABEL).map(words);
  const fewest = Math.min(...long.map((name) => name.length));
  const isShared = (/** @type {number} */ at) => long.length > 1 && long.every((name) => name.at(at) === long[0].at(at));
  let [head, tail] = [0, 0];
  while (head + 1 < fewest && isShared(head)) head += 1;
  while (head + tail + 1 < fewest && isShared(-tail - 1)) tail += 1;

  const own = names.map((name) => {
    if (name.length <= LONGEST_LABEL) return name;
    const middle = words(name).slice(head, tail > 0 ? -tail : undefined).join('');
    return `${head > 0 ? '…' : ''}${tail > 0 ? `${middle.slice(0, -1)}…` : middle}`;
  });
  const cut = own.map((name) => {
    const letters = [...name];
    return letters.length > LONGEST_LABEL ? [...letters.slice(0, 6), '…', ...letters.slice(7 - LONGEST_LABEL)].join('') : name;
  });
  return [cut, own].find((labels) => new Set(labels).size === new Set(names).size) ?? names;
}
