// Witnesses: one card for each operator or access.

function operandText({name, type, value, interval, note}) {
  const hasEnds = interval.min !== undefined || interval.max !== undefined;
  return `${name} = ${value} as ${type}${hasEnds ? `, in ${intervalText(interval.min, interval.max)}` : ''}`
    + (note && ` (${note})`);
}

function counterexample(example) {
  const {expression, failure, claimed, value, executed, operands} = example;
  const source = executed ? 'Halide’s JIT ran it.' : 'The value is from the stated meaning.';
  return el('div.counterexample',
    el('code.expression', expression),
    numberLine(claimed, value),
    el('ul.operands', operands.map((operand) => el('li', el('code', operandText(operand))))),
    el('p.note', `Failure: ${failure}. `, value !== undefined && source));
}

// Shows one type's witness at a time.
function ruleCard(owner, rows) {
  const panels = rows.map((row) => el('div', row.outside_contract && el('p', badgeOf(row)), counterexample(row.counterexample)));
  const show = (chosen) => rows.forEach((_, i) => {
    panels[i].hidden = i !== chosen;
    tabs[i].setAttribute('aria-pressed', i === chosen);
  });
  const tabs = rows.map((row, i) => el('button.tab', {click: () => show(i)}, shortType(row.type)));
  show(Math.max(rows.findIndex((row) => row.type === 'int32' && !row.outside_contract), 0));
  return el('article.card',
    el('h3', el('code', rows[0].rule), badge(worst(rows.map(gradeOf)), owner)), el('div.tabs', tabs), panels);
}

function boundCard(result, bound) {
  return el('article.card',
    el('h3', el('code', bound.about), badge('refuted', engineName(result.engine))),
    el('p.note', `${result.name}, in ${bound.pass}`, bound.operator && ['. At fault: ', el('code', bound.operator)]),
    counterexample(bound.counterexample),
    bound.unusual?.length > 0 && el('p.note', `The witness needs ${bound.unusual.join(', ')}, which you may never pass.`),
    folded('The bounds as written', facts([
      ['Claimed', el('code', bound.claimed)],
      ['Other engine', el('code', bound.other)],
      [`Other engine, at ${bound.operator}`, bound.sound && el('code', bound.sound)]])));
}

function counterexampleSection(report) {
  const hasOne = (row) => row.counterexample;
  const cardsOf = (owner, rows) =>
    Array.from(grouped(rows.filter(hasOne), (row) => row.rule).values(), (its) => ruleCard(owner, its));
  const cards = [
    cardsOf('ours', report.proofs),
    report.all('check').flatMap((result) => result.refuted.filter(hasOne).map((bound) => boundCard(result, bound))),
    cardsOf('stock', report.audits),
  ].flat();
  return cards.length > 0 && section('counterexamples', 'Counterexamples',
    'The bar is the interval that was claimed. The dot is a value that the expression reaches.', el('div.cards', cards));
}
