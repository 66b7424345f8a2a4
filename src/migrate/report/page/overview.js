// What is ready, what blocks the rest, and what the jobs need from their user.

const STATUSES = ['ready', 'blocked', 'incomplete'];

function shareCard(title, items, route) {
  const counts = STATUSES.map(status => [status, items.filter(item => item.status === status).length]);
  const ready = counts[0][1];
  return card(title,
    element('div', {class: 'figure'}, items.length ? `${Math.floor(100 * ready / items.length)}%` : '–',
      element('small', {class: 'faint'}, `${grouped(ready)} of ${grouped(items.length)} ready`)),
    element('div', {class: 'share'},
      counts.map(([status, count]) => count > 0 && element('span', {class: status, style: `flex: ${count}`}))),
    counts.map(([status, count]) => link([route, status], chip(status, `${grouped(count)} ${status}`))));
}

// A mapping can run when it and one of its sessions can, so these are the sets of causes whose removal would free it.
function waysToFree(mapping) {
  const own = mapping.blockers ?? [];
  const sessions = (mapping.sessions ?? []).map(position => index.sessions[position]);
  const ways = sessions.length ? sessions.map(session => new Set([...own, ...session.blockers ?? []])) : [new Set(own)];
  return ways.some(way => !way.size) ? [] : ways;
}

function rankBlockers() {
  const ranked = index.blockers.map(blocker => ({...blocker, freed: 0, mappings: [], sessions: [], flows: []}));
  for (const mapping of index.mappings) {
    const ways = waysToFree(mapping);
    new Set(ways.flatMap(way => [...way])).forEach(cause => ranked[cause].mappings.push(mapping));
    new Set(ways.flatMap(way => way.size === 1 ? [...way] : [])).forEach(cause => ranked[cause].freed++);
  }
  for (const list of ['sessions', 'flows']) {
    for (const item of index[list]) item.blockers?.forEach(cause => ranked[cause][list].push(item));
  }
  const weight = blocker => blocker.sessions.length + blocker.flows.length;
  return ranked.sort((a, b) => b.freed - a.freed || b.mappings.length - a.mappings.length || weight(b) - weight(a));
}

function blockerTable(blockers) {
  const victims = blocker => element('p', {}, joined([...blocker.mappings.map(each => mappingLink(each.position)),
    ...blocker.sessions.map(sessionLink), ...blocker.flows.map(each => flowLink(each.position))]));
  return table([
    ['Frees', blocker => element('b', {}, grouped(blocker.freed)), 'number'],
    ['Cause', blocker => disclosure(blocker.cause, () => victims(blocker))],
    ['Mappings', blocker => grouped(blocker.mappings.length), 'number'],
    ['Sessions', blocker => grouped(blocker.sessions.length), 'number'],
    ['Workflows', blocker => grouped(blocker.flows.length), 'number'],
  ], blockers);
}

function overviewPage() {
  const ranked = rankBlockers();
  const isOnlyAbsent = blocker => blocker.isMissing && !blocker.mappings.length;
  const absent = ranked.filter(isOnlyAbsent);
  const wanting = (list, noun) => link(['supply'], counted(list.filter(item => item.isWanting).length, noun));
  return [
    element('div', {}, element('h1', {}, 'What is ready'), element('p', {class: 'faint'},
      'Still to supply: ', wanting(index.connections, 'connection'), ' and ', wanting(index.parameters, 'parameter'), '.')),
    columns(shareCard('Mappings', index.mappings, 'mappings'), shareCard('Sessions', index.sessions, 'sessions'),
      shareCard('Workflows', workflows, 'workflows')),
    index.problems.length > 0 && card('Files that could not be read', index.problems.map(text => element('pre', {}, text))),
    card(['Blockers', faint(' by the mappings that each alone would free')],
      blockerTable(ranked.filter(blocker => !isOnlyAbsent(blocker)))),
    absent.length > 0 && card('', disclosure(element('b', {}, `${counted(absent.length, 'more object')} to export`),
      () => blockerTable(absent))),
  ];
}

function supplyCard(title, items, fields) {
  const users = item => item.mappings ?? [];
  const ranked = [...items].sort((a, b) => Boolean(b.isWanting) - Boolean(a.isWanting) || users(b).length - users(a).length);
  const all = [
    ['Name', item => disclosure(item.name, () => element('p', {}, joined(users(item).map(mappingLink))))],
    ['State', item => chip(item.isWanting ? 'missing' : item.usesDefault ? 'default' : 'given')],
    ...fields, ['Mappings', item => grouped(users(item).length), 'number'],
  ];
  return card(title, searchable(`Search ${title.toLowerCase()}`, ranked, item => item.name, found => table(all, found)));
}

function supplyPage() {
  const listed = texts => faint((texts ?? []).join(', '));
  return [
    element('div', {}, element('h1', {}, 'To supply'), element('p', {class: 'faint'},
      element('code', {}, 'penstock connections'), ' tries the connections, and ',
      element('code', {}, 'penstock check --param-template FILE'), ' writes a parameter file to fill in.')),
    columns(supplyCard('Connections', index.connections, [['Database', item => listed(item.vendors)], ['Use', item => listed(item.roles)]]),
      supplyCard('Parameters', index.parameters, [['Type', item => listed(item.types)]])),
  ];
}
