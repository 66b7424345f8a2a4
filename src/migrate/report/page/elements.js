// The data, and the few ways in which it becomes elements. Text goes into text nodes and never into markup.
'use strict';

const PAGE_ROWS = 100;
const pieces = new Map();

function piece(kind, position) {
  const id = `${kind}-${position}`;
  if (!pieces.has(id)) pieces.set(id, JSON.parse(document.getElementById(id).textContent));
  return pieces.get(id);
}

const index = piece('index', 0);
for (const name of ['mappings', 'sessions', 'flows', 'blockers', 'connections', 'parameters', 'datasets', 'runs']) {
  index[name] ??= [];
  index[name].forEach((item, position) => { item.position = position; });
}
const workflows = index.flows.filter(flow => flow.status);

function fill(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) made.addEventListener(name.slice(2), value);
    else if (value !== false) made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity).filter(child => child || child === 0));
  return made;
}

const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
// The parser gives this element the namespace of drawings.
const drawings = document.createRange().createContextualFragment('<svg></svg>').firstChild.namespaceURI;
const shape = (tag, attributes, ...children) => fill(document.createElementNS(drawings, tag), attributes, children);

const link = (route, ...children) => element('a', {href: '#' + route.map(encodeURIComponent).join('/')}, children);
const faint = (...children) => element('span', {class: 'faint'}, children);
const chip = (status, text = status) => element('span', {class: `chip ${status}`}, text);
const card = (title, ...children) => element('section', {class: 'card'}, title && element('h2', {}, title), children);
const columns = (...children) => element('div', {class: 'columns'}, children);
const grouped = number => number.toLocaleString('en');
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? '' : 's'}`;
const joined = items => items.flatMap((item, position) => position ? [', ', item] : [item]);
const mappingLink = position => link(['mapping', position], index.mappings[position].name);
const flowLink = position => link(['flow', position], index.flows[position].name);

// Each column is a heading, a function from an item to its cell, and perhaps a class. Rows come a page at a time.
function table(fields, items, isChosen = () => false) {
  if (!items.length) return element('p', {class: 'faint'}, 'None.');
  const body = element('tbody', {});
  const more = element('button', {onclick: () => addRows(PAGE_ROWS)});
  function addRows(count) {
    for (const item of items.slice(body.rows.length, body.rows.length + count)) {
      body.append(element('tr', {class: isChosen(item) && 'chosen'},
        fields.map(([, cell, style = false]) => element('td', {class: style}, cell(item)))));
    }
    more.textContent = `Show more of the ${grouped(items.length - body.rows.length)} left`;
    more.hidden = body.rows.length === items.length;
  }
  addRows(Math.max(PAGE_ROWS, items.findIndex(isChosen) + 1));
  const headings = fields.map(([heading, , style = false]) => element('th', {class: style}, heading));
  return element('div', {}, element('table', {}, element('thead', {}, element('tr', {}, headings)), body), more);
}

const searches = new Map();

// Shows the items whose text has every word that is typed. What was typed is there again after going back.
function searchable(hint, items, textOf, show) {
  const texts = items.map(item => textOf(item).toLowerCase());
  const results = element('div', {});
  const count = faint();
  const input = element('input', {type: 'search', placeholder: hint, 'aria-label': hint, oninput: update});
  function update() {
    searches.set(hint, input.value);
    const words = input.value.toLowerCase().split(/\s+/);
    const found = items.filter((item, position) => words.every(word => texts[position].includes(word)));
    count.textContent = `${grouped(found.length)} of ${grouped(items.length)}`;
    results.replaceChildren(show(found));
  }
  input.value = searches.get(hint) ?? '';
  update();
  return [element('div', {class: 'controls'}, input, count), results];
}

// Its content is made when it is first opened.
function disclosure(summary, content, isOpen = false) {
  const made = element('details', {open: isOpen && ''}, element('summary', {}, summary));
  const complete = () => made.open && made.children.length === 1 && fill(made, {}, [content()]);
  made.addEventListener('toggle', complete);
  complete();
  return made;
}
