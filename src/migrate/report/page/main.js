// The part of the address after # names a page and its arguments, so that links can be shared and Back works.

const TABS = {
  overview: 'Overview', mappings: 'Mappings', sessions: 'Sessions', workflows: 'Workflows', lineage: 'Lineage',
  supply: 'To supply', runs: 'Runs',
};
const PAGES = {
  overview: overviewPage, mappings: mappingsPage, sessions: sessionsPage, workflows: workflowsPage,
  lineage: lineagePage, supply: supplyPage, runs: runsPage, mapping: mappingPage, flow: flowPage,
};
let lastPlace;

function showPage() {
  const [name, ...rest] = (location.hash.slice(1) || 'overview').split('/');
  const tab = {mapping: 'mappings', flow: 'workflows'}[name] ?? name;
  document.querySelector('nav').replaceChildren(...Object.entries(TABS).map(([route, title]) =>
    fill(link([route], title), {class: route === tab && 'chosen'}, [])));
  let content;
  try {
    content = PAGES[name](...rest.map(decodeURIComponent));
  } catch (error) {
    console.error(error);
    content = card('', 'This report has no such page.');
  }
  const main = document.querySelector('main');
  const place = name === 'mapping' ? rest[0] : location.hash;
  const height = place === lastPlace ? scrollY : 0;
  lastPlace = place;
  main.replaceChildren();
  fill(main, {}, [content]);
  queueMicrotask(() => scrollTo(0, height));
}

document.getElementById('made').textContent = index.made;
addEventListener('hashchange', showPage);
showPage();
