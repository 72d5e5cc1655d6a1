// Unpacks what io/report/packing.cpp made. Positions are in metres from the middle of the plan.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const summary = data.summary;
const MARKER_COLOR = '#e8262a';

/** Children are appended as nodes or as plain text, never as markup: they may come from users' files. */
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const cssColor = (color) => `rgb(${color.join(' ')})`;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** The smallest of 1, 2 and 5 times a power of ten that is at least `least`. */
function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * ([1, 2, 5].find((multiple) => multiple * decade >= least) ?? 10);
}

async function unpackBytes(name) {
  const blob = byId(`blob-${name}`);
  if (!blob) return new ArrayBuffer(0);
  const text = atob(blob.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).arrayBuffer();
}

const unpackFloats = async (name) => new Float32Array(await unpackBytes(name));

async function unpackReceivers() {
  return byId('blob-receivers') ? JSON.parse(new TextDecoder().decode(await unpackBytes('receivers'))) : [];
}

function colorOfValue(layer, value) {
  if (layer.classes.length > 0) return layer.categories[layer.classes.filter((level) => value < level - 1e-9).length].color;
  if (layer.categories.length > 0) return layer.categories[value].color;
  return data[layer.ramp][clamp(Math.floor((256 * (value - layer.low)) / (layer.high - layer.low)), 0, 255)];
}

/** A layer's values, and its picture with north at the top. */
class Raster {
  static async of(layer) {
    return new Raster(layer, new Uint8Array(await unpackBytes(layer.name)));
  }

  constructor(layer, planes) {
    const { columns, rows, step } = data.grid;
    const count = columns * rows;
    this.layer = layer;
    this.cellSize = summary.map.cell * step;
    this.codes = new Uint16Array(count);
    const image = new ImageData(columns, rows);
    const pixels = new Uint32Array(image.data.buffer);
    const palette = new Uint32Array(65536);
    for (let row = 0, i = 0, code = 0; row < rows; ++row) {
      for (let column = 0; column < columns; ++column, ++i) {
        code = (code + (planes[i] | (planes[count + i] << 8)) - 128) & 0xffff;
        this.codes[i] = code;
        if (code === 0) continue;
        if (palette[code] === 0) {
          const [red, green, blue] = colorOfValue(layer, this.valueOf(code));
          palette[code] = red | (green << 8) | (blue << 16) | (255 << 24);
        }
        pixels[(rows - 1 - row) * columns + column] = palette[code];
      }
    }
    this.picture = element('canvas', { width: columns, height: rows });
    this.picture.getContext('2d').putImageData(image, 0, 0);
  }

  valueOf(code) {
    return this.layer.origin + code * this.layer.resolution;
  }

  /** In words; null outside the map. */
  describe(x, y) {
    if (Math.abs(x) >= data.size[0] / 2 || Math.abs(y) >= data.size[1] / 2) return null;
    const column = Math.floor((x + data.size[0] / 2) / this.cellSize);
    const row = Math.floor((y + data.size[1] / 2) / this.cellSize);
    const code = this.codes[row * data.grid.columns + column];
    if (code === 0) return 'no signal';
    const { categories, resolution, unit } = this.layer;
    if (unit === '') return categories[this.valueOf(code)].label;
    return `${this.valueOf(code).toFixed(Math.round(-Math.log10(resolution)))} ${unit}`;
  }
}

/** Reports drags, the wheel, pinches and clicks on a canvas to a view, in CSS pixels. */
function attachPointer(canvas, view) {
  const held = new Map();
  let travel = 0;
  canvas.addEventListener('contextmenu', (event) => event.preventDefault());
  canvas.addEventListener('pointerdown', (event) => {
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, [event.offsetX, event.offsetY]);
    travel = 0;
  });
  canvas.addEventListener('pointermove', (event) => {
    const [x, y] = [event.offsetX, event.offsetY];
    const last = held.get(event.pointerId);
    if (!last) return view.hover?.(x, y);
    travel += Math.hypot(x - last[0], y - last[1]);
    const other = [...held.values()].find((position) => position !== last);
    if (other) {
      const span = (from) => Math.max(1, Math.hypot(from[0] - other[0], from[1] - other[1]));
      view.zoom(span([x, y]) / span(last), other[0], other[1]);
    } else {
      view.drag(x - last[0], y - last[1], event.shiftKey || event.buttons > 1);
    }
    held.set(event.pointerId, [x, y]);
  });
  canvas.addEventListener('pointerup', (event) => {
    if (held.delete(event.pointerId) && travel < 4) view.click?.(event.offsetX, event.offsetY);
  });
  canvas.addEventListener('pointercancel', (event) => held.delete(event.pointerId));
  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    view.zoom(Math.exp(-event.deltaY * (event.deltaMode === 0 ? 0.002 : 0.05)), event.offsetX, event.offsetY);
  }, { passive: false });
}

function matchCanvasToScreen(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/** The corners of a path from its transmitter to the receiver. */
const cornersOfPath = (receiver, path) => [data.transmitters[path.tx].at, ...path.points, receiver.at];

/** From 1 for a receiver's strongest path down to 0.25 for one 40 dB weaker. */
const weightOfPath = (receiver, path) => clamp(1 - (receiver.paths[0].power_dbm - path.power_dbm) / 53, 0.25, 1);
