// One tile for each result. A tile passes only if something was decided, and nothing was left open.

// Parts are a grade, a count and its words. Caveats are a grade and a sentence.
function tile({link, title, name, headline, parts, caveats = []}) {
  const present = parts.filter(([, count]) => count > 0);
  const warnings = present.length + caveats.length > 0 ? caveats : [['undecided', 'Nothing was decided']];
  const grade = worst(present.concat(warnings).map(([its]) => its));
  return el(`a.tile.${grade}`, {href: `#${link}`},
    el('div.title', title, el('span.note', name)), el('strong', headline), present.length > 0 && meter(present),
    el('div.badges', present.map(([its, count, words]) => badge(its, `${number(count)} ${words}`)),
      warnings.map(([its, words]) => badge(its, words))));
}

// Should a summary and its rows disagree, the worse is believed.
function tally(rows, summary, passWords) {
  const count = (...some) => rows.filter((row) => some.includes(gradeOf(row))).length;
  return [
    [passWords === 'proved' ? 'proved' : 'holds', count('proved', 'holds'), passWords],
    ['undecided', Math.max(count('undecided'), summary.undecided ?? summary.unknown + summary.vacuous), 'undecided'],
    ['refuted', Math.max(count('refuted', 'outside'), summary.refuted), 'refuted']];
}

function proveTile({rows, supporting, summary, recheck, mutants}) {
  const parts = tally(rows, summary, 'proved');
  const caveats = [
    ['refuted', supporting.filter((row) => gradeOf(row) === 'refuted').length, 'Supporting proofs refuted'],
    ['undecided', supporting.filter((row) => gradeOf(row) === 'undecided').length, 'Supporting proofs undecided'],
    ['refuted', recheck?.disagreed, 'Queries on which cvc5 disagrees'],
    ['undecided', recheck?.undecided, 'Queries that rest on Z3 alone'],
    ['refuted', mutants?.missed, 'Mutants missed'],
    ['undecided', mutants?.undecided, 'Mutants undecided']];
  return {link: 'rules', title: 'Our rules', parts,
    headline: `${number(parts[0][1])} of ${number(sum(parts, ([, count]) => count))} proved`,
    caveats: caveats.filter(([, count]) => count > 0).map(([grade, count, words]) => [grade, `${words}: ${number(count)}`])};
}

function auditTile({rows, summary}) {
  const operators = (some) => new Set(some.map((row) => row.rule)).size;
  const refuted = operators(rows.filter((row) => row.verdict === 'refuted'));
  return {link: 'rules', title: 'Stock’s rules', parts: tally(rows, summary, 'hold as tried'),
    headline: `${number(refuted)} of ${counted(operators(rows), 'operator')} refuted`};
}

function splitsTile({splits, summary}) {
  const parts = tally(splits, summary, 'proved');
  return {link: 'splits', title: 'Splits', parts,
    headline: `${number(parts[0][1])} of ${number(sum(parts, ([, count]) => count))} proved`};
}

function programTile(result, title, passed, passWords, noun, listed) {
  const parts = [['proved', passed, passWords],
    ['undecided', Math.max(result.summary.undecided, listed('undecided')), 'undecided'],
    ['refuted', Math.max(result.summary.refuted, listed('refuted')), 'refuted']];
  return {link: 'programs', title: `${title}, with ${engineName(result.engine)}`, parts,
    headline: `${number(passed)} of ${counted(sum(parts, ([, count]) => count), ...noun)} ${passWords}`,
    caveats: failureOf(result) ? [['undecided', failureOf(result)]] : []};
}

function checkTile(result) {
  return programTile(result, 'A program', result.summary.confirmed, 'confirmed', ['query', 'queries'],
    (grade) => result[grade].length);
}

function pipelinesTile(result) {
  return programTile(result, 'Pipelines', result.summary.proved, 'proved', ['access', 'accesses'],
    (grade) => result.pipelines.filter((pipeline) => pipelineGrade(pipeline) === grade).length);
}

function fuzzTile(campaign) {
  const causes = causesOf(campaign);
  const {expressions, pipelines} = campaign;
  const hasJudged = (pipelines.generated > 0 ? pipelines.runs : expressions.checks) > 0;
  const caveats = Array.from(grouped(causes, (cause) => cause.owner), ([owner, its]) =>
    ['refuted', `${engineName(owner)}: ${number(its.length)}`]);
  return {link: 'fuzzing', title: `Fuzzing, for ${duration(campaign.seconds)}`, parts: [],
    headline: `${counted(causes.length, 'cause')} in ${counted(campaign.cases, 'case')}`,
    caveats: causes.length === 0 && hasJudged ? [['holds', 'No finding']] : caveats};
}

function tightnessTile({operators}) {
  const total = (field) => sum(operators, (one) => one[field]);
  const share = (side) => [el('span.note', side), tightnessBar(total(`${side}_exact`), total(`${side}_unsound`), total('cases'))];
  return el('a.tile', {href: '#tightness'}, el('div.title', 'Tightness', el('span.note', counted(total('cases'), 'case'))),
    el('strong', `${percent(total('ours_exact'), total('cases'))} of ours exact`), el('div.shares', share('ours'), share('stock')));
}

function summarySection(report) {
  const makers = {prove: proveTile, audit: auditTile, splits: splitsTile, check: checkTile, pipelines: pipelinesTile,
    sanitize: sanitizeTile, fuzz: fuzzTile};
  return el('section.tiles', {id: 'summary', 'aria-label': 'Summary'},
    Object.entries(makers).map(([kind, make]) => report.all(kind).map((result) => tile({...make(result), name: result.name}))),
    tightnessTile(report.tightness));
}
