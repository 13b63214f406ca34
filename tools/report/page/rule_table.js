// Rules by types. Each cell has our verdict on the left and stock's on the right.

const typeOrder = ['bool', 'int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64', 'float32', 'float64',
  'integer', 'real'];

function shortType(type) {
  return type === 'integer' ? 'int' : type.replace(/^([iuf])(?:nt|int|loat)(\d+)$/, '$1$2');
}

// By rule and then by type: the rows that `prove` and `audit` have there.
function cellsOf(report) {
  const sided = [report.proofs.map((row) => ({side: 'ours', row})), report.audits.map((row) => ({side: 'stock', row}))];
  const byName = [...grouped(sided.flat(), ({row}) => row.rule)].sort(([a], [b]) => (a > b) - (a < b));
  return new Map(byName.map(([rule, entries]) => [rule, new Map(
    Array.from(grouped(entries, ({row}) => row.type), ([type, its]) => {
      const on = (wanted) => its.filter(({side}) => side === wanted).map(({row}) => row);
      return [type, {rule, type, ours: on('ours'), stock: on('stock')}];
    }))]));
}

function cellButton(report, cell, sides) {
  const said = sides.map((side) => `${side}: ${cell[side].map(wordsOf).join(' and ') || 'no result'}`);
  const label = `${cell.rule} at ${cell.type}; ${said.join('; ')}`;
  return el('button.cell', {title: label, 'aria-label': label, click: () => openCell(report, cell)},
    sides.map((side) => mark(worst(cell[side].map(gradeOf)))));
}

function ruleTable(report, rules, heading) {
  const cells = rules.flatMap(([, byType]) => [...byType.values()]);
  const used = new Set(cells.map((cell) => cell.type));
  const types = [...new Set([...typeOrder, ...used])].filter((type) => used.has(type));
  const sides = ['ours', 'stock'].filter((side) => cells.some((cell) => cell[side].length > 0));
  const rowOf = ([rule, byType]) => {
    const passes = [...byType.values()].every(({ours, stock}) => ours.concat(stock).map(gradeOf).every(isPass));
    return el(passes ? 'tr.passes' : 'tr', el('th', {scope: 'row'}, el('code', rule)),
      types.map((type) => el('td', byType.has(type) && cellButton(report, byType.get(type), sides))));
  };
  return rules.length > 0 && el('div.scroll.tall', el('table.rules',
    el('thead', el('tr', el('th', heading), types.map((type) =>
      el('th', {title: type}, shortType(type), el('small', sides.join(' · ')))))),
    el('tbody', rules.map(rowOf))));
}

function ruleFilter(tables) {
  const apply = () => {
    const rows = [...tables.querySelectorAll('tbody tr')];
    for (const row of rows) {
      row.hidden = !row.firstChild.textContent.includes(name.value.trim()) || (faults.checked && row.matches('.passes'));
    }
    for (const holder of tables.children) {
      holder.hidden = !holder.querySelector('tbody tr:not([hidden])');
    }
    shown.textContent = `${number(rows.filter((row) => !row.hidden).length)} of ${counted(rows.length, 'rule')}`;
  };
  const name = el('input', {type: 'search', placeholder: 'Filter by name', 'aria-label': 'Filter by name', input: apply});
  const faults = el('input', {type: 'checkbox', change: apply});
  const shown = el('output.note');
  apply();
  return el('div.controls', name, el('label', faults, ' Only refuted or undecided'), shown);
}

function ruleSection(report) {
  const rules = [...cellsOf(report)];
  const isOperator = ([rule, byType]) =>
    report.rules.get(rule)?.is_operator || [...byType.values()].some((cell) => cell.stock.length > 0);
  const tables = el('div',
    ruleTable(report, rules.filter(isOperator), 'Operator'),
    ruleTable(report, rules.filter((entry) => !isOperator(entry)), 'Helper or lemma'));
  const legend = [['proved', 'proved'], ['holds', 'holds for the shapes tried, which is no proof'],
    ['undecided', 'undecided, unknown or vacuous'], ['outside', 'refuted outside Halide’s contract'],
    ['refuted', 'refuted'], [undefined, 'no result']];
  return rules.length > 0 && section('rules', 'Rules',
    'Ours are proved, and stock’s are audited. Open a cell for its source, assumptions, query and time. '
      + 'A proof at int or real has no width, and counts for every type.',
    el('ul.legend', legend.map(([grade, text]) => el('li', mark(grade), text))), ruleFilter(tables), tables);
}
