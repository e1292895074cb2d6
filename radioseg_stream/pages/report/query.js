// The query language, for a page that has no server. Words' edges, forms and sounds come with its data.
const DIGITS = "〇一二三四五六七八九", SMALL = { 十: 10, 百: 100, 千: 1000 }, LARGE = { 万: 1e4, 億: 1e8, 兆: 1e12 };
function inDigits(number) {
  if (!/[十百千万億兆]/.test(number)) return number;
  let total = 0, group = 0;
  for (const [, digits, unit] of number.matchAll(/([\d.]*)([十百千万億兆]?)/g)) {
    group += SMALL[unit] ? (digits || 1) * SMALL[unit] : Number(digits);
    if (LARGE[unit]) [total, group] = [total + (group || 1) * LARGE[unit], 0];
  }
  return total + group;
}
const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/[〇一二三四五六七八九]/g, (digit) => DIGITS.indexOf(digit))
  .replace(/(?<=\d)[・点](?=\d)/g, ".").replace(/[\s・=]|(?<=[a-z])[-‐−](?=[a-z\d])|(?<=\d),(?=\d{3})|(?<=台風)第/g, "")
  .replace(/[\d十百千][\d.十百千万億兆]*/g, inDigits).replace(/[髙﨑ヶ]/g, (form) => "高崎ケ"["髙﨑ヶ".indexOf(form)]);
const inKatakana = (text) => text.replace(/[ぁ-ゖ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) + 0x60));
const LONGEST_RUN = 4; // pieces that may have other forms together
let soundsLike, formsOf; // what may be typed → spellings here of that sound; a spelling here → what may be typed

function wordOf(text, exact) {
  if (!soundsLike) {
    soundsLike = new Map();
    for (const [typed, there] of DATA.alike) {
      for (const key of typed.map(plain).map(inKatakana)) soundsLike.set(key, [...(soundsLike.get(key) ?? []), ...there]);
    }
    formsOf = new Map(DATA.forms.map(([there, ...typed]) => [there, typed.map(plain)]));
  }
  const spelling = plain(text), alike = exact ? [] : soundsLike.get(inKatakana(spelling)) ?? [];
  const bare = plain(text.replace(/(?<=[一-鿿].*)(まし[たて]|ます|た|て)$/, ""));
  return { spellings: [...new Set(exact ? [spelling] : [spelling, bare, inKatakana(spelling)])], exact, alike: [...new Set(alike.map(plain))], isSound: /^[ぁ-ゖー]+$/.test(text) };
}

// Gives the words to mark, and a test that is told which words a story has. Throws if incomplete.
function parseQuery(text) {
  const unspaced = /(["“”「][^"“”「」]*["“”」])|(?<![a-z])(AND|OR|NOT)(?![a-z])(?:(?=[^!-~])|(?<=[^!-~](?:AND|OR|NOT)))/gi;
  const tokens = text.normalize("NFKC").replace(unspaced, (_, quoted, operator) => quoted ?? ` ${operator} `)
    .match(/["“”「][^"“”「」]*["“”」]|[(),、]|(?:[^\s(),、"“”「」]|(?<=\d),(?=\d{3}(?!\d)))+/g) ?? [];
  const wanted = [], next = () => (tokens[0] ?? "").toUpperCase().replace(/^[,、|]$/, "OR").replace(/^&$/, "AND");
  function either(good) {
    const parts = [all(good)];
    while (next() === "OR" && tokens.shift()) parts.push(all(good));
    return (has) => parts.some((part) => part(has));
  }
  function all(good) {
    const parts = [one(good)];
    while (!["", "OR", ")"].includes(next())) {
      if (next() === "AND") tokens.shift();
      parts.push(one(good));
    }
    return (has) => parts.every((part) => part(has));
  }
  function one(good) {
    const kind = next(), token = tokens.shift();
    if (["", "AND", "OR", ")"].includes(kind)) throw new SyntaxError();
    if (kind === "NOT" || kind === "(") {
      const inner = kind === "NOT" ? one(!good) : either(good);
      if (kind === "(" && tokens.shift() !== ")") throw new SyntaxError();
      return kind === "NOT" ? (has) => !inner(has) : inner;
    }
    const exact = /^["“”「]/.test(token), word = wordOf(exact ? token.slice(1, -1) : token, exact);
    if (!word.spellings[0]) throw new SyntaxError();
    if (good) wanted.push(word);
    return (has) => has(word);
  }
  const holds = either(true);
  if (tokens.length) throw new SyntaxError();
  return { wanted, holds };
}

// How each piece of a line matches the words, or null if none does.
function matchesIn(line, words) {
  const { pieces } = line;
  // From each piece: what may be typed for a run of them, where that run stops, and whether it is spelled so.
  line.ways ??= pieces.map((_, first) => pieces.slice(first, first + LONGEST_RUN).flatMap((__, more) => {
    const run = pieces.slice(first, first + more + 1).join(""), stop = first + more + 1;
    return [[plain(run), stop, true], ...(formsOf.get(run) ?? []).map((form) => [form, stop, false])];
  }));
  const stopOf = (rest, at, exact, isFirst) => {
    for (const [form, stop, isOwn] of line.ways[at] ?? []) {
      if ((isOwn || !exact) && (form || !isFirst) && rest.startsWith(form)) {
        const last = form === rest ? stop : stopOf(rest.slice(form.length), stop, exact, false);
        if (last) return last;
      }
    }
    return 0;
  };
  let matches = null;
  for (const word of words) {
    const sounds = line.heard || word.isSound ? word.alike : [];
    for (const [term, match] of [...sounds.map((each) => [each, "sound"]), ...word.spellings.map((each) => [each, "spelling"])]) {
      pieces.forEach((_, first) => {
        const stop = stopOf(term, first, word.exact || match === "sound", true);
        if (stop) (matches ??= Array(pieces.length).fill(null)).fill(match, first, stop);
      });
    }
  }
  return matches;
}
