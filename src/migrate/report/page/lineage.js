// Follows a column through the ports of a mapping, and from the mapping that writes it to those that read it.

const sameName = (left, right) => left.toLowerCase() === right.toLowerCase();

// A mapping's piece, in which each port knows the ports before and after it.
function wired(position) {
  const data = piece('mapping', position);
  if (data.ports) return data;
  data.ports = data.nodes.flatMap((node, place) => {
    node.place = place;
    node.ports = node.ports.map(([name, type, kinds, expression]) =>
      ({node, name, type, kinds, expression, before: [], after: []}));
    node.columns = node.datasets ? node.ports.filter(port => !port.kinds || port.kinds.includes('L')) : [];
    return node.ports;
  });
  data.ports.forEach((port, number) => Object.assign(port, {number, mapping: position}));
  for (let i = 0; i < data.pairs.length; i += 2) {
    const [from, to] = [data.ports[data.pairs[i]], data.ports[data.pairs[i + 1]]];
    from.after.push(to);
    to.before.push(from);
  }
  return data;
}

// The port, and all that can be reached from it. A set visits what is added while it is being visited.
function reach(port, direction) {
  const found = new Set([port]);
  for (const each of found) each[direction].forEach(next => found.add(next));
  return found;
}

const isColumn = port => port.node.columns.includes(port);
const isWritten = port => port.node.type === 'Target';
const portLink = (port, ...text) => link(['mapping', port.mapping, port.node.place, port.number], text);

function portsOfColumn(dataset, side, matches) {
  return (dataset[side] ?? []).flatMap(position => wired(position).nodes
    .filter(node => node.datasets?.includes(dataset.position) && (node.type === 'Target') === (side === 'writers'))
    .flatMap(node => node.columns.filter(matches)));
}

// The same column in other mappings. A file's columns go by position, whatever each definition calls them.
function twinsOf(port, side) {
  const place = port.node.columns.indexOf(port);
  return port.node.datasets.map(position => index.datasets[position]).flatMap(dataset => portsOfColumn(dataset, side,
    (other, otherPlace) => dataset.isFile ? otherPlace === place : sameName(other.name, port.name)));
}

function columnLinks(port) {
  return joined(port.node.datasets.map(position =>
    link(['lineage', position, port.name], `${index.datasets[position].name}.${port.name}`)));
}

function formulas(ports) {
  return [...ports].filter(port => port.expression).map(port => element('code', {}, `${port.name} = ${port.expression}`));
}

function hasSqlOverride(ports) {
  return [...ports].some(port => port.node.settings?.some(([name]) => ['Sql Query', 'Lookup Sql Override'].includes(name)));
}

// A column at the far end of a mapping, which opens into the mappings beyond it. The trail has the
// ports of each level above, so that a table which feeds itself ends the tree.
function branch(end, direction, trail) {
  if (!isColumn(end)) return element('li', {}, portLink(end, `${end.node.name}.${end.name}`), faint(` ${end.node.type}`));
  const twins = twinsOf(end, direction === 'before' ? 'writers' : 'readers')
    .filter(twin => !trail.some(level => level.includes(twin)));
  if (!twins.length) return element('li', {}, columnLinks(end));
  const isOpen = trail.length < 3 && twins.length < 4;
  return element('li', {}, disclosure(columnLinks(end), () => tree(twins, direction, trail), isOpen));
}

// What one mapping does with a port.
function passage(port, direction, trail) {
  const reached = reach(port, direction);
  const isEnd = direction === 'before' ? each => !each.before.length && !each.expression : isWritten;
  const ends = [...reached].filter(each => isEnd(each) && each !== port);
  return element('li', {}, faint('in '), portLink(port, index.mappings[port.mapping].name),
    hasSqlOverride(reached) && faint(' (through a SQL override, which may choose other columns)'),
    formulas(reached), !ends.length && element('p', {class: 'faint'}, direction === 'after' ? 'It reaches no target.' : 'No column feeds it.'),
    element('ul', {class: 'tree'}, ends.map(end => branch(end, direction, trail))));
}

function tree(ports, direction, trail = []) {
  if (!ports.length) return faint(`No mapping here ${direction === 'before' ? 'writes' : 'reads'} it.`);
  return element('ul', {class: 'tree'}, ports.map(port => passage(port, direction, [...trail, ports])));
}

function lineageCards(written, read) {
  return [card('Comes from', tree(written, 'before')), card('Goes to', tree(read, 'after'))];
}

function lineageOfPort(port) {
  return lineageCards(isColumn(port) && !isWritten(port) ? twinsOf(port, 'writers') : [port],
    isWritten(port) ? twinsOf(port, 'readers') : [port]);
}

function lineageOfColumn(dataset, name) {
  const [written, read] = ['writers', 'readers'].map(side =>
    portsOfColumn(dataset, side, port => sameName(port.name, name)));
  const twins = (ports, side) => ports.length && dataset.isFile ? twinsOf(ports[0], side) : [];
  return lineageCards([...new Set([...written, ...twins(read, 'writers')])],
    [...new Set([...read, ...twins(written, 'readers')])]);
}

function distinctNames(names) {
  const seen = new Set();
  return names.filter(name => !seen.has(name.toLowerCase()) && seen.add(name.toLowerCase()));
}

let allColumns;

function listColumns() {
  const isJoint = dataset => Boolean(dataset.writers && dataset.readers);
  return allColumns ??= [...index.datasets].sort((a, b) => isJoint(b) - isJoint(a) || a.name.localeCompare(b.name))
    .flatMap(dataset => distinctNames(dataset.columns)
      .map(name => ({dataset, name})));
}

function lineagePage(position, name) {
  const chosen = index.datasets[position];
  const fields = [
    ['Column', column => link(['lineage', column.dataset.position, column.name], `${column.dataset.name}.${column.name}`)],
    ['Kind', column => faint(column.dataset.isFile ? 'file' : 'table')],
    ['Written by', column => counted(column.dataset.writers?.length ?? 0, 'mapping'), 'number'],
    ['Read by', column => counted(column.dataset.readers?.length ?? 0, 'mapping'), 'number'],
  ];
  return [
    element('h1', {}, chosen && name ? `${chosen.name}.${name}` : 'Column lineage'),
    chosen && name && columns(lineageOfColumn(chosen, name)),
    card('', searchable('Search tables, files and columns', listColumns(),
      column => `${column.dataset.name}.${column.name}`, found => table(fields, found))),
  ];
}
