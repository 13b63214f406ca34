// What `check` said of programs and their pipelines, and `audit` of splits.

function engineName(engine) {
  return engine === 'verified' ? 'ours' : engine;
}

// Empty if the command ran to its end.
function failureOf({command, complete}) {
  if (command.timed_out) {
    return 'The program ran out of time';
  }
  if (command.status !== 0) {
    return `The program ended with status ${command.status}`;
  }
  return complete === false ? 'The program lost a record or left a process running' : '';
}

function programHeading(result) {
  return [el('h3', result.name, el('span.note', `bounds: ${engineName(result.engine)}`)),
    failureOf(result) && el('p', badge('undecided', `${failureOf(result)}, so it may do more than was checked`))];
}

function witnessOf(witness = {}) {
  return el('code', Object.entries(witness).map(([name, value]) => `${name} = ${value}`).join('\n'));
}

function checkOf(result) {
  const lists = [['refuted', 'refuted', 'refuted'], ['undecided', 'undecided', 'undecided'],
    ['refused', undefined, 'the engine would refuse it'], ['enlarged', undefined, 'the engine would enlarge it']];
  const rows = lists.flatMap(([key, grade, words]) => result[key].map((bound) => [
    [grade ? badge(grade, words) : words, bound.reason && el('div.note', bound.reason)],
    [el('code', bound.about), el('div.note', bound.pass)],
    el('code', bound.claimed), el('code', bound.other)]));
  const {seen, distinct, confirmed, looser} = result.summary;
  return el('article.result', programHeading(result),
    el('p.note', `${counted(seen, 'query', 'queries')}, ${number(distinct)} distinct. Of the ${number(confirmed)} confirmed, `
      + `the other engine is tighter on ${number(looser)}. An access that several passes ask about is listed once.`),
    rows.length > 0 && table(['Verdict', 'Access', 'Claimed', 'Other engine'], rows),
    result.lifted.length > 0 && table(['Read lifted into a bound, which needs a valid host copy', 'Func'],
      result.lifted.map(({read, func}) => [el('code', read), el('code', func)])));
}

function pipelineGrade({accesses, proved, refuted, undecided, faults}) {
  const own = refuted > 0 ? 'refuted' : undecided > 0 || proved < accesses ? 'undecided' : 'proved';
  return worst([own, ...faults.map(faultGrade)]);
}

function faultGrade(fault) {
  return fault.verdict === 'refuted' ? 'refuted' : 'undecided';
}

function faultRow(pipeline, fault) {
  return [
    badge(faultGrade(fault), fault.verdict),
    [el('code', pipeline.name), el('div.note', [fault.func, fault.pass].filter(Boolean).join(', in '))],
    [fault.what, fault.reason && el('div.note', fault.reason), numberLine(fault.claimed, fault.value)],
    [witnessOf(fault.witness), fault.confirmed && el('div.note', fault.confirmed)]];
}

function pipelinesOf(result) {
  const faults = result.pipelines.flatMap((pipeline) => pipeline.faults.map((fault) => faultRow(pipeline, fault)));
  const overflows = result.pipelines.flatMap((pipeline) => pipeline.overflows.map(({func, param, safe}) =>
    [pipeline.name, func, param, safe ? intervalText(safe.min, safe.max) : 'none known'].map((text) => el('code', text))));
  return el('article.result', programHeading(result),
    table(['Verdict', 'Pipeline', 'Accesses', 'Proved', 'Refuted', 'Undecided', 'Time', 'Assumptions'],
      result.pipelines.map((one) => [
        badge(pipelineGrade(one), pipelineGrade(one)), el('code', one.name),
        ...[one.accesses, one.proved, one.refuted, one.undecided].map(number),
        duration(one.seconds), one.assumptions.map((assumption) => el('div', assumption))])),
    faults.length > 0 && table(['Verdict', 'Where', 'Fault', 'Witness'], faults),
    overflows.length > 0 && table(['May overflow in', 'Func', 'Param', 'Safe range'], overflows));
}

function programSection(report) {
  const results = [report.all('check').map(checkOf), report.all('pipelines').map(pipelinesOf)].flat();
  return results.length > 0 && section('programs', 'Programs', 'The bounds that real programs were given.', results);
}

function splitSection(report) {
  const badFirst = (a, b) => grades.indexOf(gradeOf(b)) - grades.indexOf(gradeOf(a));
  const results = report.all('splits').map((result) => el('article.result', el('h3', result.name),
    table(['Verdict', 'Schedule', 'Property', 'Factors', 'Witness'], [...result.splits].sort(badFirst).map((split) =>
      [badgeOf(split), el('code', split.schedule), split.property, split.factors, witnessOf(split.witness)]))));
  return results.length > 0 && section('splits', 'Splits', 'What holds of the loops that Halide’s splits make.', results);
}
