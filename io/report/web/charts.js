const SERIES_COLORS = ['#24466e', '#d9730d', '#2a8a5c', '#a5408f', '#7a7f87'];

function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Axes with a grid. `x` and `y` are {low, high, label}. */
class Chart {
  constructor(x, y) {
    const [left, right, top, bottom] = [58, 585, 12, 290];
    this.svg = svgElement('svg', { viewBox: '0 0 600 336', role: 'img', 'aria-label': `${y.label} against ${x.label}` });
    this.x = (value) => left + ((value - x.low) / (x.high - x.low)) * (right - left);
    this.y = (value) => bottom - ((value - y.low) / (y.high - y.low)) * (bottom - top);
    for (const value of Chart.ticks(x)) {
      this.line([[value, y.low], [value, y.high]], '#e2e5e9', 1);
      this.text(value, { x: this.x(value), y: bottom + 18 });
    }
    for (const value of Chart.ticks(y)) {
      this.line([[x.low, value], [x.high, value]], '#e2e5e9', 1);
      this.text(value, { x: left - 6, y: this.y(value) + 4, 'text-anchor': 'end' });
    }
    this.line([[x.low, y.high], [x.low, y.low], [x.high, y.low]], '#1a1a1a', 1);
    this.text(x.label, { x: (left + right) / 2, y: 330 });
    this.text(y.label, { transform: `translate(13 ${(top + bottom) / 2}) rotate(-90)` });
  }

  static ticks({ low, high }) {
    const step = roundStep((high - low) / 8);
    const values = [];
    for (let i = Math.ceil(low / step); i * step <= high; ++i) values.push(Number((i * step).toPrecision(10)));
    return values;
  }

  text(words, attributes) {
    this.svg.append(svgElement('text', { 'text-anchor': 'middle', ...attributes }, String(words)));
  }

  line(points, stroke, width) {
    const corners = points.map(([x, y]) => `${this.x(x)},${this.y(y)}`).join(' ');
    this.svg.append(svgElement('polyline', { points: corners, fill: 'none', stroke, 'stroke-width': width }));
  }

  legend(names, x) {
    names.forEach((name, i) => this.text(name, { x, y: 30 + 18 * i, 'text-anchor': x < 300 ? 'start' : 'end',
                                                 style: `fill: ${SERIES_COLORS[i]}; font-weight: 600` }));
  }
}

/** `curves` maps a name to {level, percent_below}. */
function cdfChart(curves, label) {
  // The far tail, of cells deep inside buildings, would squeeze the part that matters.
  const levels = Object.values(curves).flatMap((curve) => curve.level);
  const high = Math.max(...levels);
  const low = Math.max(Math.min(...levels), high - 160);
  const chart = new Chart({ low, high, label }, { low: 0, high: 100, label: 'Pixels below this level (%)' });
  Object.values(curves).forEach((curve, i) => {
    const points = curve.level.map((level, j) => [level, curve.percent_below[j]]);
    chart.line(points.filter(([level]) => level >= low), SERIES_COLORS[i], 2);
  });
  chart.legend(Object.keys(curves), 70);
  return chart.svg;
}

/** The power-delay profile, coloured by transmitter. */
function profileChart(paths) {
  const delays = paths.map((path) => path.delay_ns);
  const margin = Math.max(10, (Math.max(...delays) - Math.min(...delays)) / 15);
  const floor = 10 * Math.floor(paths.at(-1).power_dbm / 10 - 0.5);
  const chart = new Chart({ low: Math.max(0, Math.min(...delays) - margin), high: Math.max(...delays) + margin, label: 'Delay (ns)' },
                          { low: floor, high: 10 * Math.ceil(paths[0].power_dbm / 10 + 0.3), label: 'Power (dBm)' });
  const sources = [...new Set(paths.map((path) => path.tx))];
  const others = SERIES_COLORS.length - 1;
  for (const path of paths) {
    const fill = SERIES_COLORS[Math.min(sources.indexOf(path.tx), others)];
    chart.line([[path.delay_ns, floor], [path.delay_ns, path.power_dbm]], fill, 1.5);
    chart.svg.append(svgElement('circle', { cx: chart.x(path.delay_ns), cy: chart.y(path.power_dbm), r: 3, fill }));
  }
  chart.legend(sources.slice(0, others + 1).map((tx, i) => (i < others ? data.transmitters[tx].name : 'others')), 578);
  return chart.svg;
}
