// The lists of mappings, sessions and workflows, and the page of each.

const NODE_STYLES = {
  'Source': 'source', 'Source Qualifier': 'source', 'XML Source Qualifier': 'source', 'Target': 'target',
  'Lookup Procedure': 'lookup', 'Expression': 'passive', 'Sequence': 'passive',
};

const firstReason = item => faint(item.reasons?.[0].split('\n')[0]);
const sessionLink = session => session.mapping === undefined ? session.name : link(['mapping', session.mapping], session.name);

function objectList(title, items, nameCell, moreFields, status) {
  const fields = [['Name', nameCell], ['Folder', item => item.folder], ['Status', item => chip(item.status)],
    ...moreFields, ['First reason', firstReason]];
  const shown = items.filter(item => !status || item.status === status);
  return [
    element('h1', {}, title, status && chip(status)),
    card('', searchable(`Search ${title.toLowerCase()} by name, folder, status or reason`, shown,
      item => [item.name, item.folder, item.status, item.reasons ?? []].join(' '), found => table(fields, found))),
  ];
}

const mappingsPage = status => objectList('Mappings', index.mappings, item => mappingLink(item.position),
  [['Instances', item => item.size, 'number'], ['Sessions', item => item.sessions?.length ?? 0, 'number']], status);
const sessionsPage = status => objectList('Sessions', index.sessions, sessionLink,
  [['Workflows', item => joined((item.flows ?? []).map(flowLink))]], status);
const workflowsPage = status => objectList('Workflows', workflows, item => flowLink(item.position), [], status);

function heading(item, data) {
  const messages = (title, texts) => texts && card(title, texts.map(text => element('pre', {}, text)));
  return [
    element('div', {}, element('h1', {}, item.name, item.status && chip(item.status)),
      element('p', {class: 'faint'}, item.parent !== undefined && ['Worklet of ', flowLink(item.parent), ' · '],
        `${item.folder} · ${item.file}`),
      data.description && element('p', {}, data.description)),
    messages('Why it cannot run', item.reasons), messages('Warnings', item.warnings),
  ];
}

function nodeCard(node, chosenPort) {
  const fields = [['Port', port => portLink(port, port.name)], ['Type', port => faint(port.type)]];
  if (node.ports.some(port => port.expression)) fields.push(['Expression', port => element('code', {}, port.expression)]);
  const settings = (node.settings ?? []).map(([name, value, session]) =>
    [faint(session ? `${name}, in ${session}` : name), element('pre', {}, value)]);
  return card([node.name, faint(` ${node.type}`)], node.description && element('p', {}, node.description), settings,
    table(fields, node.ports, port => port === chosenPort));
}

function mappingFacts(mapping, data) {
  const ends = data.nodes.filter(node => node.datasets);
  return [
    card('Files and tables', table([
      ['Instance', node => link(['mapping', mapping.position, node.place], node.name)],
      ['Role', node => faint(node.type)],
      ['Name', node => joined(node.datasets.map(position => index.datasets[position].name))],
    ], ends)),
    card('Sessions', table([
      ['Name', session => session.name], ['Status', session => [chip(session.status), firstReason(session)]],
      ['Workflows', session => joined((session.flows ?? []).map(flowLink))],
    ], (mapping.sessions ?? []).map(position => index.sessions[position]))),
  ];
}

function mappingPage(position, place, number) {
  const mapping = index.mappings[position];
  const data = wired(mapping.position);
  const [node, port] = [data.nodes[place], data.ports[number]];
  const sides = port ? [reach(port, 'before'), reach(port, 'after')] : [];
  const litNodes = new Set(sides.flatMap(side => [...side].map(each => each.node)));
  const litWires = new Set(sides.flatMap(side => [...side].flatMap(from =>
    from.after.filter(to => side.has(to)).map(to => `${from.node.place} ${to.node.place}`))));
  const isBlamed = each => mapping.reasons?.some(reason => reason.startsWith(`${each.name}: `));
  const lookOfNode = each => ({
    route: ['mapping', mapping.position, each.place],
    style: [isBlamed(each) ? 'blocked' : NODE_STYLES[each.type] ?? 'active', each === node ? 'chosen' : '',
      port && !litNodes.has(each) ? 'dimmed' : ''].join(' '),
  });
  const lookOfWire = (from, to) => ({style: !port ? '' : litWires.has(`${from} ${to}`) ? 'lit' : 'dimmed'});
  return [heading(mapping, data), diagram(data, lookOfNode, lookOfWire),
    columns(node ? [nodeCard(node, port), port && element('div', {class: 'stack'}, lineageOfPort(port))] : mappingFacts(mapping, data))];
}

function flowPage(position) {
  const flow = index.flows[position];
  const data = piece('flow', flow.position);
  const lookOfNode = node => {
    const session = index.sessions[node.session];
    const route = node.flow !== undefined ? ['flow', node.flow]
      : session?.mapping !== undefined ? ['mapping', session.mapping] : ['flow', flow.position];
    return {route, style: `${session?.status ?? (node.type === 'Worklet' ? 'lookup' : '')} ${node.isDisabled ? 'dimmed' : ''}`};
  };
  const lookOfWire = (from, to) => {
    const title = data.links.find(each => each[0] === from && each[1] === to)[2].trim();
    return {title, style: title && 'conditional'};
  };
  const across = place => data.layout?.boxes[place][0] ?? 0;
  const tasks = [...data.nodes.keys()].sort((a, b) => across(a) - across(b)).map(place => data.nodes[place]);
  const conditions = data.links.filter(each => each[2].trim()).sort((a, b) => across(a[1]) - across(b[1]));
  const statusOf = node => node.isDisabled ? chip('disabled') : index.sessions[node.session] && chip(index.sessions[node.session].status);
  return [heading(flow, data), diagram(data, lookOfNode, lookOfWire), columns(
    card('Tasks', table([['Name', node => link(lookOfNode(node).route, node.name)], ['Type', node => faint(node.type)],
      ['Status', statusOf]], tasks)),
    card('Conditions', table([['Link', each => `${data.nodes[each[0]].name} → ${data.nodes[each[1]].name}`],
      ['Condition', each => element('code', {}, each[2])]], conditions)))];
}
