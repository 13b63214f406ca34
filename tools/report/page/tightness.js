// How often each engine's interval is the exact hull.

function tightnessBar(exact, unsound, cases) {
  return el('div.share', {title: `${number(exact)} exact and ${number(unsound)} unsound, of ${number(cases)}`},
    meter([['exact', exact], ['loose', cases - exact - unsound], ['refuted', unsound]]),
    el('span', percent(exact, cases), unsound > 0 && el('small', `${number(unsound)} unsound`)));
}

function tightnessSection({tightness: {operators, cases_per_signature}}) {
  const lead = (one) => (one.ours_exact - one.stock_exact) / one.cases;
  const isAlwaysExact = (one) => one.ours_exact === one.cases && one.stock_exact === one.cases;
  const level = operators.filter(isAlwaysExact).map((one) => one.name);
  const rows = operators.filter((one) => !isAlwaysExact(one)).sort((a, b) => lead(b) - lead(a)).map((one) => [
    [el('code', one.name), one.ours_looser > 0 && el('small', ` looser than stock in ${number(one.ours_looser)}`)],
    tightnessBar(one.ours_exact, one.ours_unsound, one.cases),
    tightnessBar(one.stock_exact, one.stock_unsound, one.cases)]);
  const legend = [['exact', 'exact'], ['loose', 'sound, but wider'], ['refuted', 'unsound']];
  return section('tightness', 'Tightness',
    'How often an interval is the exact hull, on constant 8-bit ends. It was measured as this page was made, '
      + `on ${cases_per_signature} seeded cases for each signature.`,
    el('ul.legend', legend.map(([kind, text]) => el('li', el(`span.swatch.${kind}`), text))),
    table(['Operator', 'Ours', 'Stock'], rows),
    level.length > 0 && el('p.note', 'Both were exact in every case of ', el('code', level.join(', ')), '.'));
}
