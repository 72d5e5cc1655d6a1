// The coverage of each height and band, and what an optimisation changed.
const QUANTITY_NAMES = {
  rsrp_dbm: ['RSRP', 'dBm'], power_dbm: ['Received power', 'dBm'], sinr_db: ['SINR', 'dB'],
  throughput_mbps: ['Throughput', 'Mbit/s'], uplink_mbps: ['Uplink', 'Mbit/s'], field_v_m: ['Field strength', 'V/m'],
};
const amountOf = (part) => part.cells ?? part.people;

/** `parts` are pairs of a heading and a part of a summary's coverage. */
function showParts(parts, quantity, chartId, tableId) {
  const [name, unit] = QUANTITY_NAMES[quantity];
  const curves = parts.map(([where, part]) => [where, part[quantity].cdf]).filter(([, cdf]) => cdf?.level.length > 1);
  byId(chartId).hidden = !parts[0][1][quantity].cdf;
  byId(chartId).replaceChildren(curves.length > 0 ? cdfChart(Object.fromEntries(curves), `${name} (${unit})`) : 'No signal.');
  // Rounded down, so that 100% means every pixel.
  const percent = (value) => `${(Math.floor(value * 10 + 1e-9) / 10).toFixed(1)}%`;
  const row = (label, text) => [label, ...parts.map(([, part]) => text(part))];
  const levels = Object.keys(parts[0][1][quantity].percent_at_least).sort((a, b) => a - b);
  const averaged = byId(chartId).hidden ? quantity : 'throughput_mbps';
  const mean = (part) => `${Number(part[averaged].mean.toPrecision(3))} ${QUANTITY_NAMES[averaged][1]}`;
  fillTable(tableId, ['', ...parts.map(([where]) => where)], [
    row(parts.some(([, part]) => 'people' in part) ? 'Pixels or people' : 'Pixels', (part) => count(amountOf(part))),
    row('With a signal', (part) => percent(part.percent_with_signal)),
    ...levels.map((level) => row(`${name} at least ${level} ${unit}`, (part) => percent(part[quantity].percent_at_least[level]))),
    ...(summary.main_level === 'rsrp_dbm' ? [row(`Mean ${QUANTITY_NAMES[averaged][0].toLowerCase()}`, mean)] : []),
  ]);
}

function leftOutText({ traced_share, sinr_loss_db }) {
  if (traced_share === 1) return '';
  return `Each site was traced over ${(100 * traced_share).toFixed(1)}% of the map. The rest could lower the SINR by up to ` +
    `${sinr_loss_db.median.toFixed(1)} dB in the median pixel.`;
}

function startCoverage() {
  const views = [{ label: `${summary.map.height} m, all transmitters`, coverage: summary.coverage }, ...(summary.views ?? [])];
  const show = () => {
    const parts = Object.entries(views[byId('coverage-view').value].coverage).filter(([, part]) => amountOf(part) > 0);
    showParts(parts, byId('coverage-layer').value, 'cdf', 'coverage');
  };
  const rates = summary.main_level === 'rsrp_dbm' ? ['throughput_mbps', 'uplink_mbps'] : [];
  const quantities = [...new Set([summary.main_level, 'power_dbm', 'sinr_db', ...rates, 'field_v_m'])];
  fillSelect('coverage-layer', quantities.map((key) => [key, QUANTITY_NAMES[key][0]]), show);
  fillSelect('coverage-view', views.map((view, i) => [i, view.label]), show);
  byId('coverage-view').hidden = views.length === 1;
  byId('coverage-section').hidden = false;
  const assured = `Levels are those reached at ${Number((100 * summary.location_probability).toPrecision(4))}% of a pixel's locations.`;
  byId('coverage-prediction').textContent =
    `${PREDICTIONS[summary.prediction]} ${summary.location_probability === 0.5 ? '' : assured} ${leftOutText(summary.map.left_out)}`;
  show();
}

function showOptimization(found) {
  byId('optimization-section').hidden = false;
  const quantity = found.goal === 'rsrp' ? summary.main_level : 'sinr_db';
  const [name, unit] = QUANTITY_NAMES[quantity];
  const score = (value) => `${value.toFixed(1)}${found.unit === '%' ? '' : ' '}${found.unit}`;
  const among = `${found.cells} pixels${summary.coverage.people ? ' (weighted by people)' : ''}`;
  const goal = found.goal === 'throughput' ? `The mean throughput of ${among}` : `The share of ${among} with ${name} of ${found.threshold} ${unit} or more`;
  const common = found.common_tilt ? ` The best common tilt, ${found.common_tilt.tilt}°, gives ${score(found.common_tilt.score)}.` : '';
  byId('optimization-verdict').textContent = `${goal} goes from ${score(found.score_before)} to ${score(found.score_after)}.${common}`;
  const where = found.cells === 'all' ? (summary.coverage.people ? 'people' : 'outdoor') : found.cells;
  showParts([[`${where}, after`, summary.coverage[where]], [`${where}, before`, found.coverage_before[where]]], quantity,
            'optimization-cdf', 'optimization-coverage');
  const step = ([before, after]) => (before === after ? `${before}°` : `${before}° → ${after}°`);
  fillTable('changes', ['Transmitter', 'Azimuth', found.electrical ? 'Electrical tilt' : 'Downtilt'], found.changes.map((change) =>
    (change.kept ? [change.name, step(change.azimuth), step(change.tilt)] : [change.name, 'left out', ''])));
}
