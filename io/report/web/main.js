const PREDICTIONS = {
  traced: "Traced: the sum of the paths' powers.",
  expected: 'Expected: what a measurement is likely to read.',
};
const count = (number) => number.toLocaleString('en');

function fillTable(id, head, rows) {
  const row = (tag, cells) => element('tr', {}, ...cells.map((cell) => element(tag, {}, String(cell))));
  byId(id).replaceChildren(...(head ? [row('th', head)] : []), ...rows.map((cells) => row('td', cells)));
}

function fillSelect(id, choices, onChange) {
  byId(id).append(...choices.map(([value, label]) => element('option', { value }, label)));
  byId(id).addEventListener('change', () => onChange(byId(id).value));
}

function showFailure(error) {
  Object.assign(byId('failure'), { textContent: error.message, hidden: false });
}

/** As YAML would show it, with short lists and mappings on one line. */
function settingsLines(value) {
  const inline = JSON.stringify(value, null, 1).replace(/\n */g, ' ');
  if (typeof value !== 'object' || inline.length < 90) return [inline];
  return Object.entries(value).flatMap(([key, item]) => {
    const lines = settingsLines(item);
    if (Array.isArray(value)) return lines.map((line, i) => (i === 0 ? '- ' : '  ') + line);
    return lines.length === 1 && !lines[0].startsWith('- ') ? [`${key}: ${lines[0]}`] : [`${key}:`, ...lines.map((line) => `  ${line}`)];
  });
}

function carrierText({ technology, frequency_hz, bandwidth_hz }) {
  return `${technology === 'other' ? '' : technology.toUpperCase()} ${bandwidth_hz / 1e6} MHz at ${frequency_hz / 1e6} MHz`.trim();
}

function showRun() {
  document.title = `${data.title} · rfsim`;
  byId('title').textContent = data.title;
  byId('facts').textContent = [`${count(summary.triangles)} triangles`, `${count(summary.rays)} rays`,
    ...(summary.carriers?.length <= 4 ? summary.carriers.map(carrierText) : []),
    ...(summary.clutter.assumed ? [`clutter: ${summary.clutter.kind}`] : []),
    `${summary.backend.toUpperCase()}: ${summary.device}`, `rfsim ${summary.rfsim_version}`].join(' · ');
  byId('warnings-section').hidden = summary.warnings.length === 0;
  byId('warning-count').textContent = summary.warnings.length === 1 ? 'Warning' : 'Warnings';
  byId('warnings').append(...summary.warnings.map((warning) => element('li', {}, warning)));
  if (data.notes.length > 0) {
    byId('notes').textContent = `Thinned to keep this page small; the result files are complete. ${data.notes.join(' ')}`;
  }
  const words = (key) => key.replaceAll('_', ' ');
  fillTable('timings', null, Object.entries(summary.timing_ms).map(([key, ms]) => [words(key), `${ms.toFixed(1)} ms`]));
  fillTable('launch', null, Object.entries({ segments: summary.segments, ...summary.launch })
    .map(([key, value]) => [words(key), count(value)]));
  byId('settings').textContent = settingsLines(summary.scene).join('\n');
}

function showMeasurements({ scores, calibration }) {
  byId('measurements-section').hidden = false;
  byId('measurements-prediction').textContent = PREDICTIONS[summary.prediction];
  const fixed = (value) => value?.toFixed(2) ?? '';
  fillTable('scores', ['', 'Bias (dB)', 'RMSE (dB)', 'Correlation'], Object.entries(scores).map(([name, score]) =>
    [name.replaceAll('_', ' '), fixed(score.bias_db), fixed(score.rmse_db), fixed(score.correlation)]));
  if (calibration) {
    fillTable('fitted', ['Fitted', 'Value', 'Bounds'], calibration.parameters.map((parameter) =>
      [parameter.name + (parameter.of && ` of ${parameter.of}`), `${Number(parameter.value.toPrecision(3))} ${parameter.unit}`,
       `${parameter.low} to ${parameter.high}${parameter.on_bound ? ', reached' : ''}`]));
  }
  for (const name of ['scatter', 'residuals']) {
    const blob = byId(`blob-${name}`);
    const picture = blob && element('img', { src: `data:image/png;base64,${blob.textContent}`, alt: name });
    byId('measurement-pictures').append(picture ?? element('p', {}, `Too large for this page: see ${name}.png.`));
  }
}

function showLegend(layer) {
  const swatch = (label, color) =>
    element('span', {}, element('span', { className: 'swatch', style: `background: ${cssColor(color)}` }), label);
  byId('layer-prediction').textContent = PREDICTIONS[layer.prediction] ?? '';
  if (layer.categories.length > 0) {
    const listed = layer.categories.length > 100 ? [] : layer.categories;  // The cursor names a city's cells.
    return byId('legend').replaceChildren(...listed.map(({ label, color }) => swatch(label, color)));
  }
  const stops = data[layer.ramp].filter((_, i) => i % 15 === 0).map(cssColor);
  const marks = [0, 0.5, 1].map((share) => Number((layer.low + share * (layer.high - layer.low)).toPrecision(4)));
  byId('legend').replaceChildren(
    element('div', { className: 'bar', style: `background-image: linear-gradient(to right, ${stops})` },
            ...marks.map((value) => element('span', {}, `${value} ${layer.unit}`))),
    swatch('no signal', [255, 255, 255]));
}

function showLink(receiver) {
  byId('link-section').hidden = !receiver;
  if (!receiver) return;
  const { name, paths, found } = receiver;
  byId('link-title').textContent = `Paths to ${name}`;
  byId('link-note').textContent = paths.length < found ? `The strongest ${paths.length} of ${found} paths; paths.csv has all.` : '';
  byId('profile').replaceChildren(paths.length > 0 ? profileChart(paths) : 'No path reaches this receiver.');
  fillTable('paths', ['Transmitter', 'Interactions', 'Traced power (dBm)', 'Delay (ns)'], paths.map((path) =>
    [data.transmitters[path.tx].name, path.interactions, path.power_dbm.toFixed(1), path.delay_ns.toFixed(1)]));
}

/** What the two views share, and the controls that change it. */
class Page {
  rasters = new Map();

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.view.draw();
      document.body.dataset.drawn = `${this.view === this.map ? 'map' : 'city'} ${this.raster?.layer.name ?? ''}`.trim();
    });
  }

  async chooseLayer(index) {
    const layer = (this.wantedLayer = data.layers[index]);
    if (!this.rasters.has(layer)) this.rasters.set(layer, await Raster.of(layer));
    if (layer !== this.wantedLayer) return;
    this.raster = this.rasters.get(layer);
    showLegend(layer);
    this.redraw();
  }

  chooseReceiver(index) {
    byId('receiver').value = index;
    this.chosen = this.receivers[index];
    showLink(this.chosen);
    this.redraw();
  }

  chooseView(view) {
    this.view = view;
    const flat = view === this.map;
    [byId('map').hidden, byId('city').hidden, byId('cut-control').hidden] = [!flat, flat, flat];
    [byId('show-map').ariaPressed, byId('show-city').ariaPressed] = [flat, !flat];
    byId('hint').textContent = view.hint;
    this.redraw();
  }

  async start() {
    const walls = await unpackFloats('walls');
    this.receivers = await unpackReceivers();
    this.view = this.map = new MapView(byId('map'), this, walls, (index) => this.chooseReceiver(index));
    byId('layer-control').hidden = data.layers.length === 0;
    byId('receiver-control').hidden = this.receivers.length === 0;
    fillSelect('layer', data.layers.map((layer, i) => [i, layer.title]), (index) => this.chooseLayer(index));
    fillSelect('receiver', [[-1, 'none'], ...this.receivers.map((receiver, i) => [i, receiver.name])],
               (index) => this.chooseReceiver(index));
    if (data.layers.length > 0) await this.chooseLayer(0);
    if (this.receivers.length > 0) this.chooseReceiver(0);
    this.chooseView(this.map);

    byId('show-map').onclick = () => this.chooseView(this.map);
    byId('show-city').onclick = async () => {
      const shapes = this.city ? [] : [await unpackFloats('triangles'), await unpackFloats('terrain')];
      this.chooseView((this.city ??= new CityView(byId('city'), this, ...shapes)));
    };
    byId('cut').oninput = () => {
      this.city.cut = byId('cut').valueAsNumber;
      this.redraw();
    };
    byId('reset').onclick = () => {
      this.view.reset();
      this.redraw();
    };
    addEventListener('resize', () => this.redraw());
  }
}

addEventListener('error', showFailure);
addEventListener('unhandledrejection', (event) => showFailure(event.reason));
showRun();
if (summary.coverage) startCoverage();
if (summary.optimization) showOptimization(summary.optimization);
if (summary.measurements) showMeasurements(summary.measurements);
const page = new Page();
page.start();
