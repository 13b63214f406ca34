// Reads the data, and puts the sections in order.

// Names come from results, so they are keys of Maps and never of objects, which inherit some.
function readReport() {
  const data = JSON.parse(document.getElementById('data').textContent);
  const all = (kind) => data.results.filter((result) => result.kind === kind);
  return {
    ...data,
    all,
    rules: new Map(Object.entries(data.rules)),
    sources: new Map(Object.entries(data.sources)),
    assumptions: new Map(all('prove').flatMap((result) => Object.entries(result.assumptions))),
    proofs: all('prove').flatMap((result) => result.rows.concat(result.supporting)),
    audits: all('audit').flatMap((result) => result.rows),
  };
}

function provenance({version, results}) {
  const versioned = ({name, halide, z3}) => {
    const versions = [halide && `Halide ${halide}`, z3 && `Z3 ${z3}`].filter(Boolean).join(', ');
    return versions ? `${name} (${versions})` : name;
  };
  return el('footer.note', `Made by ${version}, from ${results.map(versioned).join(', ')}.`);
}

function drawPage() {
  const report = readReport();
  const sections = [ruleSection, counterexampleSection, programSection, sanitizerSection, splitSection, tightnessSection,
    campaignSection].map((draw) => draw(report)).filter(Boolean);
  document.body.append(
    el('header', el('h1', 'Boundsmith report'),
      el('nav', sections.map((one) => el('a', {href: `#${one.id}`}, one.firstChild.textContent)))),
    el('main', summarySection(report), sections),
    provenance(report));
}
