// Recent runs on a timeline, a row for each job, and the tasks of the chosen one. Times are the server's own.

const moment = text => Date.parse(text.replace(' ', 'T') + 'Z');
const endOf = span => moment(span.end ?? span.start);

function lengthOf(span) {
  if (!span.end || !span.start) return '';
  const seconds = (endOf(span) - moment(span.start)) / 1000;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

// The heading of a column of bars, and a function that gives a span its place there.
function timeScale(spans) {
  const first = Math.min(...spans.map(span => moment(span.start)));
  const length = Math.max(4000, ...spans.map(span => endOf(span) - first));
  const [from, to] = length < 6 * 3600e3 ? [11, 19] : [5, 16];
  const label = part => element('span', {}, new Date(first + part * length).toISOString().slice(from, to).replace('T', ' '));
  const percent = time => `${99 * time / length}%`;
  return {
    axis: element('div', {class: 'axis'}, [0, 0.25, 0.5, 0.75, 1].map(label)),
    place: span => `left: ${percent(moment(span.start) - first)}; width: ${percent(endOf(span) - moment(span.start))}`,
  };
}

// A workflow may succeed though a task failed.
const toneOf = run => run.status === 'succeeded' && run.tasks.some(task => task.failure) ? 'stopped' : run.status;

function runCard(run) {
  const scale = timeScale([run, ...run.tasks.filter(task => task.start)]);
  const rows = ['Read', 'Written', 'Rejected', 'Skipped'].map((title, place) =>
    [title, task => task.rows && grouped(task.rows[place]), 'number']);
  const bar = task => element('div', {class: 'track'}, task.start && element('span', {class: task.status, style: scale.place(task)}));
  return card([`Run ${run.id} of ${run.name} `, chip(run.status), faint(`${run.start.slice(0, 19)} · ${lengthOf(run)}`)],
    table([['Task', task => task.name], ['Status', task => chip(task.status)], [scale.axis, bar, 'wide'],
      ['Time', lengthOf, 'number'], ...rows], run.tasks),
    [run, ...run.tasks].map(span => span.failure && element('pre', {}, `${span.name}: ${span.failure}`)));
}

function runsPage(position = 0) {
  const title = element('h1', {}, 'Recent runs');
  if (!index.runs.length) return [title, card('', faint('No run is recorded under this root. --root names another.'))];
  const chosen = index.runs[position];
  const jobs = new Map(index.runs.map(run => [`${run.folder}/${run.name}`, []]));
  index.runs.forEach(run => jobs.get(`${run.folder}/${run.name}`).push(run));
  const bar = (run, scale) => fill(link(['runs', run.position]), {
    class: `${toneOf(run)} ${run === chosen ? 'chosen' : ''}`, style: scale.place(run),
    title: `Run ${run.id}, ${run.status}, ${run.start.slice(0, 19)}, ${lengthOf(run)}`,
  }, []);
  function timeline(found) {
    const scale = timeScale(index.runs);
    return table([['Job', ([name, runs]) => link(['runs', runs[0].position], name)],
      ['Latest', ([, runs]) => chip(runs[0].status)], ['Runs', ([, runs]) => runs.length, 'number'],
      [scale.axis, ([, runs]) => element('div', {class: 'track'}, runs.map(run => bar(run, scale))), 'wide']], found);
  }
  return [title, runCard(chosen), card('', searchable('Search jobs', [...jobs], ([name]) => name, timeline))];
}
