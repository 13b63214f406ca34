// What `fuzz` found and reached.

const owners = new Map([
  ['verified', 'In Boundsmith’s engine'],
  ['stock', 'In stock Halide’s bounds'],
  ['halide', 'In Halide’s other passes, with either engine'],
  ['assumption', 'Under a named assumption'],
  ['unsorted', 'From a bundle, and not yet replayed'],
]);

// Each is the findings that share a cause, and when the first of them came.
function causesOf(campaign) {
  return Array.from(grouped(campaign.findings, (finding) => finding.cause).values(), (findings) => ({
    ...findings[0], findings, first_seconds: findings.reduce((least, one) => Math.min(least, one.first_seconds), Infinity),
  })).sort((a, b) => a.first_seconds - b.first_seconds);
}

function coverageOf({coverage}) {
  return ['rule', 'path', 'feature'].map((kind) => ({
    kind,
    reached: Object.keys(coverage[`${kind}s`]).length,
    missed: coverage.unreached.filter((name) => name.startsWith(`${kind} `)).map((name) => name.slice(kind.length + 1)),
  }));
}

function campaignCharts(campaign) {
  const {timeline = [], seconds} = campaign;
  const overTime = (field, atEnd) => timeline.map((sample) => [sample.seconds, sample[field]])
    .concat([[Math.max(seconds, timeline.at(-1).seconds), atEnd]]);
  return el('div.charts',
    stepChart('Causes found', causesOf(campaign).map((cause, i) => [cause.first_seconds, i + 1]), seconds),
    timeline.length === 0
      ? el('p.note', 'This result has no record of coverage over time. The folder of a campaign that was run, '
        + 'and not merged, has one.')
      : [stepChart('Rules, paths and features reached', overTime('reached', sum(coverageOf(campaign), (one) => one.reached)), seconds),
        stepChart('Cases', overTime('cases', campaign.cases), seconds)]);
}

function findingOf(finding) {
  const caveat = !finding.shrunk ? ', not shrunk' : !finding.confirmed && ', but it passed when compiled as users do';
  return el('div.finding', el('strong', finding.symptom), ' ', el('code', finding.detail),
    el('div.note', el('code', finding.case), caveat));
}

function findingTables(campaign) {
  const byOwner = grouped(causesOf(campaign), (cause) => cause.owner);
  const order = [...new Set([...owners.keys(), ...byOwner.keys()])].filter((owner) => byOwner.has(owner));
  return order.map((owner, i) => {
    const rows = byOwner.get(owner).map((cause) => [
      cause.cause.replace(`${owner}/`, ''), number(cause.hits), duration(cause.first_seconds), cause.findings.map(findingOf)]);
    const list = folded([owners.get(owner) ?? owner, ' ', badge('refuted', counted(rows.length, 'cause'))],
      el('div.findings', table(['Cause', 'Hits', 'First', 'Smallest cases'], rows)));
    list.open = i === 0;
    return list;
  });
}

function campaignOf(campaign) {
  const {expressions, pipelines, devices} = campaign;
  const kinds = coverageOf(campaign).filter(({reached, missed}) => reached + missed.length > 0);
  return el('article.result',
    el('h3', campaign.name),
    el('p.note', `${counted(expressions.generated, 'expression')}, checked at ${counted(expressions.checks, 'point')}. `
      + `${counted(pipelines.generated, 'pipeline')}, of which ${number(pipelines.run)} ran. `, devices.join('; ')),
    campaignCharts(campaign),
    findingTables(campaign),
    kinds.map(({kind, reached, missed}) => folded(`Reached ${number(reached)} of ${counted(reached + missed.length, kind)}`,
      el('p.note', missed.length > 0 ? ['Not reached: ', el('code', missed.join(', '))] : 'None was missed.'))));
}

function campaignSection(report) {
  const campaigns = report.all('fuzz');
  return campaigns.length > 0 && section('fuzzing', 'Fuzzing',
    'Random expressions and pipelines, judged by their results. A cause is filed by evidence, not by proof.',
    campaigns.map(campaignOf));
}
