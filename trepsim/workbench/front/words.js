// Numbers and settings as text. A test holds `estimateInWords` to what Python says of the same estimate.

const capital = text => text.replace(/^(the|side) /, word => word[0].toUpperCase() + word.slice(1));
const counted = number => number.toLocaleString("en");
const percentOf = (count, fights) => `${rounded(100 * (count / fights), 1)}%`;

// As Python rounds: a number that is exactly halfway goes to the even digit.
function rounded(number, places) {
  const digits = number.toFixed(places + 40);
  const isHalfAfterEven = /[02468]50{39}$/.test(digits);
  return isHalfAfterEven ? digits.slice(0, -40) : number.toFixed(places);
}

// Gives a value and its interval, to as many places as matter. A change in a share is in percentage points.
function estimateInWords([value, low, high, isShare], { isChange = false } = {}) {
  const scale = isShare ? 100 : 1;
  const reach = (scale * (high - low)) / 2;
  const unit = isShare && !isChange ? "%" : "";
  const plus = isChange ? "+" : "";
  if (reach < 1e-12) {
    const exact = Number((scale * value).toPrecision(6));
    return { value: `${exact < 0 ? "−" : plus}${Math.abs(exact)}${unit}`, interval: "" };
  }
  const places = Math.max(1, Math.min(6, -Math.floor(Math.log10(reach / 1.5))));
  const text = number => {
    const size = rounded(Math.abs(scale * number), places);
    const isNegative = number < 0 && Number(size) > 0;
    return `${isNegative ? "−" : plus}${size}${unit}`;
  };
  return { value: text(value), interval: `(${text(low)} to ${text(high)})` };
}

// What a figure of an answer is called, such as "The party wins" or "Rounds".
function figureLabel(answer, name) {
  return name === "win_a" ? `${capital(answer.sides[0])} wins` : answer.labels[name];
}

// Such as "hard, or perhaps deadly".
function difficultyInWords({ band, perhaps }, { no_band }) {
  const others = perhaps.map(other => other || no_band);
  const last = others.pop();
  if (!last) return band || no_band;
  const alternatives = others.length > 0 ? `${others.join(", ")} or ${last}` : last;
  return `${band || no_band}, or perhaps ${alternatives}`;
}

function optionLabel(control, value) {
  return control.options.find(option => same(option.value, value))?.label ?? plainly(value);
}

function plainly(value) {
  if (value === null || value === undefined) return "not set";
  if (typeof value === "boolean") return value ? "on" : "off";
  if (Array.isArray(value)) return value.map(plainly).join(", ");
  if (!isTable(value)) return String(value);
  return Object.entries(value)
    .map(([key, item]) => `${key} ${plainly(item)}`)
    .join(", ");
}

function settingInWords(control, value, bench) {
  if (value === null) return plainly(value);
  if (control.kind === "pick") return optionLabel(control, value);
  if (control.kind === "list") {
    const labels = [value].flat().map(name => bench.labelOf(control.table, name));
    return labels.join(", ") || "none";
  }
  if (control.kind !== "side") return plainly(value);
  const groups = headCounts(value).map(({ kind, count }) => {
    const number = /\W/.test(count) ? `(${count})` : count;
    return `${number} × ${bench.labelOf("fighters", kind)}`;
  });
  return groups.join(", ");
}

// What follows a control's title in the list of changes, such as "2 → 3".
function changeInWords(control, value, bench) {
  if (value === undefined) return "is no longer changed";
  if (control.value === null && isTable(value)) return "is new";
  if (value === false && control.value !== true) return "is removed";
  const after = settingInWords(control, value, bench);
  if (control.value === null) return `is ${after}`;
  if (same(control.value, value)) return `stays ${after}`;
  return `${settingInWords(control, control.value, bench)} → ${after}`;
}
