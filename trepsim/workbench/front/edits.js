// Edits are a plain object, from a param or a dotted key to its new value.

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const lookUp = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
const isTable = value => typeof value === "object" && value !== null && !Array.isArray(value);
const controlsIn = form => form.sections.flatMap(section => section.controls);

function sameEdits(one, other) {
  if (!one || !other) return false;
  return Object.keys({ ...one, ...other }).every(key => same(lookUp(one, key), lookUp(other, key)));
}

function editsWhere(edits, isKept) {
  return Object.fromEntries(Object.entries(edits).filter(([key]) => isKept(key)));
}

function valueOf(control, edits) {
  return lookUp(edits, control.key) ?? control.value;
}

// A control that is back at its first value is no edit.
function editsWith(edits, control, value) {
  const others = editsWhere(edits, key => key !== control.key);
  return same(value, control.value) ? others : { ...others, [control.key]: value };
}

// A side as a list of { kind, count }, in its order. A count may be a formula.
function headCounts(side) {
  const groups = [];
  for (const entry of [side].flat()) {
    const last = groups.at(-1);
    if (isTable(entry)) groups.push(...Object.entries(entry).map(([kind, count]) => ({ kind, count })));
    else if (last?.kind === entry && typeof last.count === "number") last.count++;
    else groups.push({ kind: entry, count: 1 });
  }
  return groups;
}

// The other way round: the value that gives a side's control these head counts.
function sideWith(control, groups) {
  if (same(groups, headCounts(control.value))) return control.value;
  return groups.map(({ kind, count }) => ({ [kind]: count }));
}
