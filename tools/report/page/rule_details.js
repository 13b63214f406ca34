// What a cell opens on.

// The top-level statement around a line, with the comment above it. Lines count from 0.
function statementAround(lines, line) {
  const continues = (i) => /^[\s}]/.test(lines[i] ?? '') || (lines[i] === '' && /^\s/.test(lines[i + 1] ?? ''));
  let [first, last] = [line, line];
  while (first > 0 && continues(first)) {
    first--;
  }
  while (first > 0 && lines[first - 1].startsWith('//')) {
    first--;
  }
  while (continues(last + 1)) {
    last++;
  }
  return [first, last];
}

// The whole file is there to scroll through, since a rule leans on the helpers beside it.
function sourceOf(report, cell) {
  const rule = report.rules.get(cell.rule);
  if (!report.sources.has(rule?.file)) {
    const site = cell.ours[0] ? ` The result puts it at ${cell.ours[0].file}:${cell.ours[0].line}.` : '';
    return [el('h3', 'Source'), el('p.note', `This release has no source for the rule.${site}`)];
  }
  const lines = report.sources.get(rule.file).trimEnd().split('\n');
  const spans = rule.lines.map((line) => statementAround(lines, line - 1));
  const hasMoved = cell.ours.some((row) => row.file !== rule.file || !rule.lines.includes(row.line));
  const lineOf = (text, i) => {
    const [, code, comment] = /^(.*?)(\/\/.*)?$/.exec(text);
    const isOwn = spans.some(([first, last]) => first <= i && i <= last);
    return el(isOwn ? 'span.line.own' : 'span.line', {'data-line': i + 1}, code, comment && el('i', comment), '\n');
  };
  return [
    el('h3', 'Our source', el('code.note', rule.file)),
    hasMoved && el('p', badge('undecided', 'The result was made from another version of this file')),
    el('pre.source', {tabindex: 0}, lines.map(lineOf))];
}

function assumptionsOf(report, row) {
  const statement = (name) => report.assumptions.get(name) ?? 'The result does not state it.';
  return [el('h3', 'Assumptions'), row.assumptions.length === 0
    ? el('p.note', 'None.') : facts(row.assumptions.map((name) => [el('code', name), statement(name)]))];
}

function queryOf({rule, type, query, queries}) {
  const filter = type === 'integer' || type === 'real' ? '' : ` --type ${type}`;
  const all = [el('code', `boundsmith prove ${rule}${filter} --export DIR`), ' writes them all.'];
  if (!query) {
    return [el('h3', 'Query'), el('p.note', queries === 0 ? 'Z3 was not asked.' : ['This result holds no query. ', all])];
  }
  return [
    el('h3', 'Query', el('code.note', query.goal)),
    el('p.note', `One of ${counted(queries, 'query', 'queries')}, as Z3 was given it. Z3 answered ${query.answer}. `, all),
    el('pre.query', {tabindex: 0}, query.smtlib)];
}

function proofOf(row) {
  return el('div',
    el('h3', 'Ours', badgeOf(row)),
    row.counterexample && counterexample(row.counterexample),
    facts([
      ['Reason', row.reason],
      ['Time', `${duration(row.seconds)}, for ${counted(row.paths, 'path')} and ${counted(row.queries, 'query', 'queries')}`],
      ['Signatures', row.signatures.length > 0 && el('code', row.signatures.join('\n'))],
      ['Relies on', row.relies_on.length > 0 && el('code', row.relies_on.join(', '))]]));
}

function auditOf(row) {
  return el('div',
    el('h3', 'Stock', badgeOf(row)),
    row.counterexample && counterexample(row.counterexample),
    facts([
      ['Shapes tried', number(row.shapes)],
      ['Undecided', row.undecided_shapes > 0 && counted(row.undecided_shapes, 'shape')],
      ['Halide threw', row.halide_errors > 0 && [`On ${counted(row.halide_errors, 'shape')}: `, el('code', row.halide_error)]]]));
}

function openCell(report, cell) {
  const dialog = el('dialog',
    {'aria-label': `${cell.rule} at ${cell.type}`, close: () => dialog.remove(),
      click: (event) => event.target === dialog && dialog.close()},
    el('div',
      el('header', el('h2', el('code', cell.rule), ` at ${cell.type}`), el('button.tab', {click: () => dialog.close()}, 'Close')),
      el('div.sides', cell.ours.map(proofOf), cell.stock.map(auditOf)),
      sourceOf(report, cell),
      cell.ours.map((row) => [assumptionsOf(report, row), queryOf(row)])));
  document.body.append(dialog);
  dialog.showModal();
  const own = dialog.querySelector('.own');
  own?.parentNode.scrollTo(0, own.offsetTop - own.offsetHeight);
}
