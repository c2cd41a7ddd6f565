// The edits between a line and its rewrite, word by word.

const SEGMENTER = new Intl.Segmenter("en", { granularity: "word" });
const ANCHOR = 3; // tokens that must agree for an edit to be over; a space is one, and agrees too easily by itself

const tokens = (text) => Array.from(SEGMENTER.segment(text), ({ segment }) => segment);

/** A list of {kept, removed, added}: some text that stays, and the edit after it. */
export function diff(source, rewrite) {
  const [before, after] = [tokens(source), tokens(rewrite)];
  const steps = [];
  let [i, j] = [0, 0];
  while (i < before.length || j < after.length) {
    let kept = "";
    for (; i < before.length && before[i] === after[j]; i++, j++) kept += before[i];
    const [nextI, nextJ] = endOfEdit(before, after, i, j);
    steps.push({ kept, removed: before.slice(i, nextI).join(""), added: after.slice(j, nextJ).join("") });
    [i, j] = [nextI, nextJ];
  }
  return steps;
}

/** The nearest places from which both agree again. At the latest those are their ends. */
function endOfEdit(before, after, i, j) {
  for (let size = 0; ; size++) {
    for (let removed = 0; removed <= size; removed++) {
      const [nextI, nextJ] = [i + removed, j + size - removed];
      const isInside = nextI <= before.length && nextJ <= after.length;
      if (isInside && agree(before, after, nextI, nextJ)) return [nextI, nextJ];
    }
  }
}

function agree(before, after, i, j) {
  for (let ahead = 0; ahead < ANCHOR; ahead++) {
    if (before[i + ahead] !== after[j + ahead]) return false;
  }
  return true;
}
