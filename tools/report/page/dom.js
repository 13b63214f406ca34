// Makes elements. A string only ever becomes a text node, so nothing in a result is read as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      node.addEventListener(name, value);
    } else {
      node.setAttribute(name, value);
    }
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) {
      node.append(child);
    }
  }
  return node;
}

// `tag` may have classes, as in 'p.note'. Children that are false, absent or empty are left out.
function el(tag, ...children) {
  const [name, ...classes] = tag.split('.');
  const node = document.createElement(name);
  if (classes.length > 0) {
    node.classList.add(...classes);
  }
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  return fill(node, attributes, children);
}

function svg(name, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', name), attributes, children);
}

function table(headings, rows) {
  return el('div.scroll', el('table.plain',
    el('thead', el('tr', headings.map((heading) => el('th', heading)))),
    el('tbody', rows.map((row) => el('tr', row.map((cell) => el('td', cell)))))));
}

// Pairs of a term and its value. One with no value is left out.
function facts(pairs) {
  return el('dl', pairs.filter(([, value]) => value).map(([term, value]) => [el('dt', term), el('dd', value)]));
}

function folded(heading, ...children) {
  return el('details', el('summary', heading), children);
}

function section(id, heading, about, ...children) {
  return el('section', {id}, el('h2', heading), el('p.about', about), children);
}

function number(count) {
  return count.toLocaleString('en-US');
}

function counted(count, noun, plural = `${noun}s`) {
  return `${number(count)} ${count === 1 ? noun : plural}`;
}

// Rounded down, so that 100% means all.
function percent(count, total) {
  return `${(Math.floor(1000 * count / total) / 10).toFixed(1)}%`;
}

function duration(seconds) {
  const units = [[86400 * 2, 86400, 'd'], [7200, 3600, 'h'], [120, 60, 'min'], [1, 1, 's']];
  const [, size, name] = units.find(([least]) => seconds >= least) ?? [0, 0.001, 'ms'];
  return `${Number((seconds / size).toFixed(1))} ${name}`;
}

function sum(items, amount) {
  return items.reduce((total, item) => total + amount(item), 0);
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) {
      groups.set(key, []);
    }
    groups.get(key).push(item);
  }
  return groups;
}
