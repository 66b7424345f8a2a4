// Draws the boxes and curves that Graphviz has laid out.

const MARGIN = 10;
const MOST_LETTERS = 30;
const END_LETTERS = 14; // long names often differ only there
const SMALLEST_FIRST_SCALE = 0.75;

function drawNode(node, [x, y, width, height], top, look) {
  const name = node.name.length > MOST_LETTERS
    ? `${node.name.slice(0, MOST_LETTERS - 1 - END_LETTERS)}…${node.name.slice(-END_LETTERS)}` : node.name;
  const open = () => { location.hash = look.route.join('/'); };
  return shape('g', {
    class: `node ${look.style}`, transform: `translate(${x - width / 2} ${top - y - height / 2})`, tabindex: 0,
    role: 'link', onclick: open, onkeydown: event => event.key === 'Enter' && open(),
  }, shape('title', {}, node.name),
  shape('rect', {class: 'box', width, height, rx: 6}),
  shape('rect', {class: 'stripe', x: 5, y: 7, width: 3, height: height - 14, rx: 1.5}),
  shape('text', {x: 14, y: 18}, name),
  shape('text', {class: 'type', x: 14, y: 33}, node.type.slice(0, MOST_LETTERS)));
}

function drawWire([from, to, ...numbers], top, lookOfWire) {
  const points = numbers.map((number, position) => position % 2 ? top - number : number);
  const look = lookOfWire(from, to);
  return shape('path', {class: `wire ${look.style}`, d: `M${points.slice(0, 2)} C${points.slice(2)}`},
    look.title && shape('title', {}, look.title));
}

function panByDragging(canvas) {
  canvas.addEventListener('pointermove', event => {
    if (event.buttons === 1 && event.pointerType === 'mouse') canvas.scrollBy(-event.movementX, -event.movementY);
  });
}

// The zoom and the place last while the same diagram is drawn again with another choice.
let view = {};

function diagram(data, lookOfNode, lookOfWire) {
  if (!data.layout) return card('Diagram', faint('Graphviz found no layout.'));
  const [width, height] = data.layout.size.map(length => length + 2 * MARGIN);
  const top = data.layout.size[1];
  const arrow = shape('marker', {
    id: 'arrow', viewBox: '0 0 8 8', refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: 'userSpaceOnUse',
    orient: 'auto',
  }, shape('path', {d: 'M0,0 L8,4 L0,8 z'}));
  const drawing = shape('svg', {viewBox: [-MARGIN, -MARGIN, width, height]}, arrow,
    data.layout.curves.map(curve => drawWire(curve, top, lookOfWire)),
    data.nodes.map((node, position) => drawNode(node, data.layout.boxes[position], top, lookOfNode(node, position))));
  const canvas = element('div', {class: 'canvas'}, drawing);
  const fitting = () => Math.min(1.15, canvas.clientWidth / width, 0.61 * innerHeight / height);
  function zoom(scale) {
    view.scale = scale;
    fill(drawing, {width: Math.floor(width * scale), height: Math.floor(height * scale)}, []);
  }
  panByDragging(canvas);
  canvas.addEventListener('scroll', () => { view.place = [canvas.scrollLeft, canvas.scrollTop]; });
  queueMicrotask(() => {
    if (view.data !== data) view = {data, scale: Math.max(fitting(), SMALLEST_FIRST_SCALE)};
    zoom(view.scale);
    if (view.place) canvas.scrollTo(...view.place);
    else drawing.querySelector('.chosen')?.scrollIntoView({block: 'nearest', inline: 'center'});
  });
  const button = (text, label, scale) => element('button', {'aria-label': label, onclick: () => zoom(scale())}, text);
  return card('', element('div', {class: 'controls'}, element('h2', {}, 'Diagram'),
    button('−', 'Zoom out', () => view.scale / 1.3), button('+', 'Zoom in', () => view.scale * 1.3),
    button('Fit', 'Show all', fitting)), canvas);
}
