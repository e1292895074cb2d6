// The query language, for a page that has no server. Words' edges and sounds come with its data.
const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/[\s・=]/g, "")
  .replace(/[ぁ-ゖ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) + 0x60))
  .replace(/[〇一二三四五六七八九]/g, (digit) => "〇一二三四五六七八九".indexOf(digit))
  .replace(/[髙﨑ヶ]/g, (form) => "高崎ケ"["髙﨑ヶ".indexOf(form)]);
let soundsLike; // by what may be typed: the spellings in the page that sound the same

function wordOf(text, exact) {
  if (!soundsLike) {
    soundsLike = new Map();
    for (const [typed, there] of DATA.alike) {
      for (const key of typed.map(plain)) soundsLike.set(key, [...(soundsLike.get(key) ?? []), ...there]);
    }
  }
  const spelling = plain(text), alike = exact ? [] : soundsLike.get(spelling) ?? [];
  return { spelling, alike: [...new Set(alike.map(plain))], isSound: /^[ぁ-ゖー]+$/.test(text) };
}

// Gives the words to mark, and a test that is told which words a story has. Throws if incomplete.
function parseQuery(text) {
  const tokens = text.normalize("NFKC").match(/["“”「][^"“”「」]*["“”」]|[(),、]|(?:[^\s(),、"“”「」]|(?<=\d),(?=\d{3}(?!\d)))+/g) ?? [];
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
    if (!word.spelling) throw new SyntaxError();
    if (good) wanted.push(word);
    return (has) => has(word);
  }
  const holds = either(true);
  if (tokens.length) throw new SyntaxError();
  return { wanted, holds };
}

// How each piece of a line matches the words, or null if none does.
function matchesIn(line, words) {
  line.plain ??= line.pieces.map(plain);
  line.whole ??= line.plain.join("");
  let matches = null;
  for (const word of words) {
    const sounds = line.heard || word.isSound ? word.alike : [];
    for (const [term, match] of [...sounds.map((each) => [each, "sound"]), [word.spelling, "spelling"]]) {
      if (!line.whole.includes(term)) continue;
      let at = 0, until = 0;
      line.plain.forEach((piece, number) => {
        if (line.whole.startsWith(term, at)) until = at + term.length;
        if (at < until) (matches ??= [])[number] = match;
        at += piece.length;
      });
    }
  }
  return matches;
}
