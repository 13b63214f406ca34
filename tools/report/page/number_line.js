// A claimed interval and the value that was reached, on one line.

// An integer is a BigInt, so that all 64 bits count. Null for what has no place on a line.
function parseNumber(text) {
  if (/^-?\d{1,40}$/.test(text)) {
    return BigInt(text);
  }
  const value = Number(text.replace(/^([-+]?)inf$/, '$1Infinity'));
  return text.trim() === '' || Number.isNaN(value) ? null : value;
}

function distance(low, high) {
  return typeof low === 'bigint' && typeof high === 'bigint' ? high - low : Number(high) - Number(low);
}

// Gaps are to scale, unless one would be too small to see. Then the long ones are cut short.
function layOut(values) {
  const sorted = [...values].sort((a, b) => (a > b) - (a < b));
  const points = sorted.filter((value, i) => i === 0 || value > sorted[i - 1]);
  const gaps = points.slice(1).map((value, i) => Number(distance(points[i], value)));
  const longestDrawn = Math.min(...gaps) * 7;
  const isCut = (gap) => gap > longestDrawn || gap === Infinity;
  const lengths = gaps.map((gap) => gap === Infinity ? 7 : Math.min(gap / Math.min(...gaps), 7) || 1);
  const [margin, width] = [14, 72];
  const places = [gaps.length > 0 ? margin : 50];
  lengths.forEach((length) => places.push(places.at(-1) + width * length / sum(lengths, (one) => one)));
  return {
    placeOf: (value) => places[points.findIndex((point) => !(point < value))],
    cuts: gaps.flatMap((gap, i) => isCut(gap) ? [(places[i] + places[i + 1]) / 2] : []),
  };
}

function describeEscape(lo, hi, value) {
  const by = (gap) => typeof gap === 'bigint' ? number(gap) : Number(gap.toPrecision(6));
  if (lo !== undefined && hi !== undefined && lo > hi) {
    return 'The claim is empty: its minimum is above its maximum.';
  }
  if (value < lo) {
    return `${by(distance(value, lo))} below the claimed minimum.`;
  }
  return value > hi ? `${by(distance(hi, value))} above the claimed maximum.` : '';
}

// Sliding a label by its own place keeps it inside the figure at any width.
function labelAt(place, kind, text) {
  return el('div.lane', el(`span.${kind}`, {style: `left: ${place}%; transform: translateX(-${place}%)`}, text));
}

function intervalText(lo, hi) {
  return `[${lo ?? '−∞'}, ${hi ?? '+∞'}]`;
}

function endLabels(claim, from, to) {
  if (claim.min !== undefined && from === to) {
    return labelAt(from, 'end', `claimed ${claim.min}`);
  }
  const texts = [`min ${claim.min ?? '−∞'}`, `max ${claim.max ?? '+∞'}`];
  const labels = [labelAt(from, 'end', texts[0]), labelAt(to, 'end', texts[1])];
  const percentPerLetter = 2.6;
  const fitsOneLane = (texts[0].length + texts[1].length) * percentPerLetter * 0.8 < Math.abs(to - from);
  return el(fitsOneLane ? 'div.one-lane' : 'div', labels);
}

// `claim` has the texts `min` and `max`, less any end that is missing. Either argument may be absent.
function numberLine(claim, reached) {
  const [lo, hi, value] = [claim?.min, claim?.max, reached].map((text) => text === undefined ? text : parseNumber(text));
  const words = [claim && `claimed ${intervalText(claim.min, claim.max)}`, reached !== undefined && `reached ${reached}`]
    .filter(Boolean).join(', ');
  if (words === '' || lo === null || hi === null) {
    return words && el('p', el('code', words));
  }
  const isPlaced = (one) => one !== undefined && one !== null;
  const {placeOf, cuts} = layOut([lo, hi, value].filter(isPlaced));
  const [from, to] = [isPlaced(lo) ? placeOf(lo) : 0, isPlaced(hi) ? placeOf(hi) : 100];
  const band = `div.claim${from > to ? '.empty' : ''}${isPlaced(lo) ? '' : '.no-min'}${isPlaced(hi) ? '' : '.no-max'}`;
  const caption = [
    value === null && `It reached ${reached}, which is not on the line.`,
    describeEscape(lo, hi, value ?? undefined),
    cuts.length > 0 && 'Not to scale.',
  ];
  return el('figure.number-line',
    el('div', {role: 'img', 'aria-label': words},
      claim && endLabels(claim, from, to),
      el('div.axis',
        claim && el(band, {style: `left: ${Math.min(from, to)}%; width: ${Math.abs(to - from)}%`}),
        cuts.map((place) => el('div.cut', {style: `left: ${place}%`})),
        isPlaced(value) && el('div.dot', {style: `left: ${placeOf(value)}%`})),
      isPlaced(value) && labelAt(placeOf(value), 'reached', `reached ${reached}`)),
    el('figcaption', caption.filter(Boolean).join(' ')));
}
