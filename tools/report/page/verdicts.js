// How a verdict looks. Each grade has a sign as well as a colour.

// From best to worst.
const grades = ['proved', 'holds', 'undecided', 'outside', 'refuted'];
const signs = {proved: '✓', holds: '○', undecided: '?', outside: '!', refuted: '✕'};

// A verdict that this release has never heard of is undecided.
function gradeOf(row) {
  switch (row.verdict) {
    case 'proved': return 'proved';
    case 'holds for the shapes tried': return 'holds';
    case 'refuted': return row.outside_contract ? 'outside' : 'refuted';
    default: return 'undecided';
  }
}

function worst(some) {
  return grades.findLast((grade) => some.includes(grade));
}

function isPass(grade) {
  return grade === 'proved' || grade === 'holds';
}

function mark(grade) {
  return grade ? el(`span.mark.${grade}`, signs[grade]) : el('span.mark.absent');
}

function badge(grade, text) {
  return el(`span.badge.${grade}`, `${signs[grade]} ${text}`);
}

function wordsOf(row) {
  return row.verdict + (gradeOf(row) === 'outside' ? ', outside Halide’s contract' : '');
}

function badgeOf(row) {
  return badge(gradeOf(row), wordsOf(row));
}

// Parts are pairs of a grade and a count.
function meter(parts) {
  return el('div.meter', parts.filter(([, count]) => count > 0).map(([grade, count]) =>
    el(`span.${grade}`, {style: `flex-grow: ${count}`})));
}
