// What the sanitizer found, each fault with a picture of its buffer.

// The dimensions in which the site is outside come first, and then the innermost.
function dimensionsToDraw({site, valid}) {
  const isOutside = (d) => site[d] < valid[d].min || site[d] > valid[d].max;
  const all = valid.map((_, d) => d);
  return [...all.filter(isOutside), ...all.filter((d) => !isOutside(d))].slice(0, 2).sort((a, b) => a - b);
}

// Gives the start and the length of a range on an axis. Long stretches are cut short.
function axisOf(ranges, start, length) {
  const {placeOf} = layOut(ranges.flatMap(({min, max}) => [min, max + 1]));
  const at = (edge) => start + length * (placeOf(edge) - 14) / 72;
  return ({min, max}) => [at(min), Math.max(at(max + 1) - at(min), 0)];
}

function boxText(box) {
  return box.map(({min, max}) => intervalText(min, max)).join(' × ');
}

function accessPicture({buffer, site, valid, computed}) {
  if (!site || !valid || valid.length === 0 || site.length !== valid.length) {
    return false;
  }
  const within = (box) => box.map(({min, max}, d) => ({min: Math.max(min, valid[d].min), max: Math.min(max, valid[d].max)}));
  const layers = [
    ['held', 'valid', valid],
    computed?.length === valid.length && ['filled', 'computed', within(computed)],
    ['struck', 'accessed', site.map((at) => ({min: at, max: at}))]].filter(Boolean);
  const [across, down] = dimensionsToDraw({site, valid});
  const height = down === undefined ? 26 : 120;
  const along = (d, length) => axisOf(layers.map(([, , box]) => box[d]), 2, length);
  const rectangles = layers.map(([kind, , box]) => {
    const [x, width] = along(across, 236)(box[across]);
    const [y, tall] = down === undefined ? [2, height] : along(down, height)(box[down]);
    return svg('rect', {class: kind, x, y, width, height: tall});
  });
  const words = layers.map(([kind, name, box]) => [kind, `${name} ${kind === 'struck' ? `(${site.join(', ')})` : boxText(box)}`]);
  return el('figure.access',
    svg('svg', {viewBox: `0 0 240 ${height + 4}`, role: 'img', 'aria-label': `${buffer}: ${words.map(([, text]) => text).join(', ')}`},
      rectangles),
    el('figcaption', words.map(([kind, text]) => el('div', el(`span.key.${kind}`), text)),
      `Dimension ${across} runs across${down === undefined ? '' : `, and ${down} down`}. Not to scale.`));
}

function sanitizedOf(result) {
  const rows = result.faults.map((fault) => [
    [badge('refuted', fault.kind), fault.count > 1 && el('div.note', `${number(fault.count)} times`)],
    el('code', fault.buffer), fault.message, accessPicture(fault)]);
  return el('article.result', el('h3', result.name, el('span.note', `bounds: ${engineName(result.engine)}`)),
    rows.length > 0 ? table(['Fault', 'Buffer', 'Report', 'Picture'], rows) : el('p.note', 'No fault showed in this run.'));
}

function sanitizerSection(report) {
  const results = report.all('sanitize').map(sanitizedOf);
  return results.length > 0 && section('sanitizer', 'Sanitizer', 'What went wrong while programs ran.', results);
}

// A clean run proves nothing, and one that failed or compiled nothing says still less.
function sanitizeTile(result) {
  const doubt = failureOf(result) || (result.queries === 0 && 'It compiled no pipeline');
  const kinds = Array.from(grouped(result.faults, (fault) => fault.kind), ([kind, its]) => ['refuted', `${kind}: ${number(its.length)}`]);
  return {link: 'sanitizer', title: `A sanitized run, with ${engineName(result.engine)}`, parts: [],
    headline: counted(result.faults.length, 'fault'),
    caveats: kinds.length > 0 ? kinds : [doubt ? ['undecided', doubt] : ['holds', 'No fault in this run']]};
}
