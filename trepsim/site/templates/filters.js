// What a reader may type to filter a table's rows.
const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)%?`;
const TERM = new RegExp(
  String.raw`(?<low>${NUMBER})\s*(?:-|–|\.\.|to)\s*(?<high>${NUMBER})(?!\S)` +
    String.raw`|(?<sign>[<>]=?|=)\s*(?<limit>${NUMBER})?` +
    String.raw`|(?<word>[^\s<>=]+)`,
  "g",
);
const FILTER_HINT = "No row matches. Type the start of a word, a number, a bound such as >50, or a span such as 2-5.";
const COMPARISONS = {
  "<": (value, limit) => value < limit,
  "<=": (value, limit) => value <= limit,
  ">": (value, limit) => value > limit,
  ">=": (value, limit) => value >= limit,
  "=": (value, limit) => value === limit,
};

const plain = text => text.toLowerCase().replaceAll("−", "-").replace(/(?<=\d),(?=\d{3})/g, "");
const number = text => parseFloat(plain(text));
const isNumber = text => new RegExp(`^${NUMBER}$`).test(plain(text));

// A word matches from its start, so that "fair" is not "unfair". The number 3 matches 3.4, but not 34.
function matchesWord(word, typed) {
  if (!isNumber(typed) || !isNumber(word)) return word.startsWith(typed);
  const digits = text => text.replace(/[+%]/g, "");
  const start = typed.includes(".") ? digits(typed) : `${digits(typed)}.`;
  return number(word) === number(typed) || digits(word).startsWith(start);
}

// A test of a cell's text for each term that was typed. A row must pass them all.
function testsIn(typed) {
  const text = plain(typed).replaceAll("≤", "<=").replaceAll("≥", ">=");
  return [...text.matchAll(TERM)].map(({ groups: { low, high, sign, limit, word } }) => {
    if (word) return cell => plain(cell).split(/\s+/).some(own => matchesWord(own, word));
    if (low) return cell => number(low) <= number(cell) && number(cell) <= number(high);
    if (limit) return cell => COMPARISONS[sign](number(cell), number(limit));
    return () => true; // a bound that is still being typed
  });
}
