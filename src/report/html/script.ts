/** What runs in the reader's browser: sorting, filtering, and showing one kernel at a time. */
export const SCRIPT = `
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const rows = all('#list tbody tr');

function sortBy(header) {
  const { cellIndex } = header;
  const byName = header.dataset.order === 'name';
  const before = header.getAttribute('aria-sort');
  const ascending = before ? before === 'descending' : byName;
  const collator = new Intl.Collator(undefined, { numeric: true });
  const keyed = rows.map((row) => {
    const cell = row.cells[cellIndex];
    return { row, known: !cell.matches('.unknown'), key: byName ? cell.textContent : Number(cell.dataset.value) };
  });
  const order = (a, b) => (byName ? collator.compare(a, b) : a - b) * (ascending ? 1 : -1);
  keyed.sort((a, b) => b.known - a.known || (a.known ? order(a.key, b.key) : 0));
  one('#list tbody').replaceChildren(...keyed.map(({ row }) => row));
  for (const other of all('[aria-sort]')) other.removeAttribute('aria-sort');
  header.setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
}

function filterBy(text) {
  const words = text.toLowerCase().split(/\\s+/);
  for (const row of rows) {
    const said = [...row.cells].map((cell) => cell.title + ' ' + cell.textContent).join(' ').toLowerCase();
    row.hidden = !words.every((word) => said.includes(word));
  }
  one('#count').textContent = rows.filter((row) => !row.hidden).length + ' of ' + rows.length + ' rows';
}

async function unpack(pack) {
  const bytes = Uint8Array.from(atob(pack.textContent), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  const sections = await new Response(stream).text();
  if (pack.isConnected) pack.outerHTML = sections;
}

async function show(id, focus) {
  const pack = document.querySelector('[data-sections~="' + id + '"]');
  if (pack) await unpack(pack);
  const section = document.getElementById(id);
  if (!section) return;
  for (const other of all('section')) other.hidden = other !== section;
  for (const row of rows) row.classList.toggle('chosen', row.cells[0].firstChild.hash === '#' + id);
  if (!focus) return;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

function follow() {
  if (/^#k\\d+$/.test(location.hash)) show(location.hash.slice(1), true);
  else if (location.hash === '#kernels') one('.chosen a')?.focus();
}

for (const header of all('#list thead th')) header.addEventListener('click', () => sortBy(header));
one('#filter').addEventListener('input', ({ target }) => filterBy(target.value));
one('#controls').hidden = rows.length < 2;
addEventListener('hashchange', follow);
show(one('section').id, false).then(follow);
`;
