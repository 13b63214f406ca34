// A count over time.

// The least of 1, 2 or 5 times a power of ten that is no less than `value`.
function roundStep(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= value);
}

function ticks(step, most) {
  return Array.from({length: Math.min(Math.floor(most / step) + 1, 10)}, (_, i) => i * step);
}

// Points are pairs of seconds and a count, in order of time. A count holds until the next one.
function stepChart(heading, points, seconds) {
  const [width, height, left, right, top, bottom] = [340, 170, 42, 18, 10, 24];
  const end = Math.max(seconds, points.at(-1)?.[0] ?? 0, 1);
  const most = points.reduce((greatest, [, count]) => Math.max(greatest, count), 1);
  const step = roundStep(Math.max(most / 4, 1));
  const ceiling = Math.ceil(most / step) * step;
  const x = (time) => left + (width - left - right) * time / end;
  const y = (count) => height - bottom - (height - top - bottom) * count / ceiling;
  const [unit, unitName] = [[3600, 'h'], [60, 'min']].find(([size]) => end >= 3 * size) ?? [1, 's'];
  const path = `M${x(0)} ${y(0)}${points.map(([time, count]) => `H${x(time)}V${y(count)}`).join('')}H${x(end)}`;
  const last = points.at(-1)?.[1] ?? 0;
  const compact = new Intl.NumberFormat('en-US', {notation: 'compact'});
  return el('figure.chart', el('figcaption', heading, el('strong', number(last))),
    svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': `${heading}: ${last} after ${duration(seconds)}`},
      ticks(step, ceiling).map((count) => [
        svg('line', {x1: left, x2: width - right, y1: y(count), y2: y(count)}),
        svg('text', {x: left - 6, y: y(count) + 4, 'text-anchor': 'end'}, compact.format(count))]),
      ticks(roundStep(Math.max(end / unit / 5, 1)), end / unit).map((time) =>
        svg('text', {x: x(time * unit), y: height - 6, 'text-anchor': 'middle'}, `${time} ${unitName}`)),
      svg('path', {class: 'area', d: `${path}V${y(0)}Z`}),
      svg('path', {class: 'curve', d: path})));
}
