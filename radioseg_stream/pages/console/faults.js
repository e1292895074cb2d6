// The server speaks English. This is the Japanese of what it says of faults, gaps and questions.
// Each phrase is replaced wherever it stands in a message, so a cause that is not here stays legible.
const RESTING = "outside the timetable";
const PHRASES = [
  [/the query (.*) cannot be used/, "検索式 $1 は使えません"], [/it is over the limit of (\S+) characters/, "上限の$1文字を超えています"],
  ["a bracket is closed that was not opened", "閉じ括弧に対応する開き括弧がありません"], ["a bracket is not closed", "括弧が閉じていません"],
  ["a quotation mark is not closed", "引用符が閉じていません"], ["it asks for a word and rules it out", "同じ語を求めながら除外しています"],
  [/NOT needs a word to look for before it, as in (.*)/, "NOT の前に探す語が必要です（例: $1）"], [/it is nested more than (\d+) deep/, "入れ子が$1段を超えています"],
  [/a word is missing before (\S+)/, "$1 の前に語がありません"], ["a word is missing at its end", "末尾に語がありません"],
  [" is not a word; use AND, OR and NOT, or put it in quotes", " は語ではありません。AND、OR、NOT を使うか、引用符で囲んでください"],
  [" seems to hold an operator; put spaces around that, or use quotes", " に演算子が含まれているようです。前後に空白を入れるか、引用符で囲んでください"],
  [" has no letters, and so no reading", " には文字がありません"], [/a subject is 1 to (\S+) characters/, "話題は1〜$1文字で入力してください"],
  ["From is later than To", "開始が終了より後になっています"], [/a (period|range) must end after it begins/, "終了は開始より後にしてください"],
  ["that is not a date", "日付として読めません"], [/no (?:station|programme) (.*) has been heard; there are (.*)/, "$1 の記録はありません。あるのは $2 です"],
  ["there is no such story or segment; it may have expired", "該当する放送がありません。保存期間を過ぎた可能性があります"],
  ["nothing is kept of that moment", "その時刻の記録は残っていません"], [/no audio of (.*) is kept for that time/, "その時間の $1 の音声は残っていません"],
  [/the recording of (.*) has gone, or has been changed/, "$1 の録音が見つからないか、変更されています"],
  [/the range is over the limit of three hours; use (.*)/, "範囲が上限の3時間を超えています。$1 を使ってください"],
  ["the period leaves out recordings with no air time", "放送日時が不明な録音は期間に含まれません"], [/ and (\d+) more$/, " ほか$1件"],
  [" is damaged; only what could be read is used", " は破損しています。読めた部分だけを使っています"], ["; the rest is used", "。残りの部分を使っています"],
  [/ is cut short; to mend it, run its replay again with (.*)/, " は途中で切れています。$1 を付けて replay をやり直してください"],

  [RESTING, "番組表の時間外"], ["the daemon was not running", "デーモンが停止していました"], ["the station failed", "局の処理が失敗しました"],
  ["recognition fell behind", "音声認識が追いつきませんでした"], ["recognition failed", "音声認識に失敗しました"], [/^stopped$/, "停止しました"],
  ["speech that could not be made out", "聞き取れませんでした"], ["refused a message", "メッセージを受け付けませんでした"],
  ["the source delivered too little audio", "音源からの音声が足りません"], ["the source stalled", "音源が止まっています"], ["the source ended", "音源が終了しました"],
  ["the process that reads the source died", "音源を読むプロセスが終了しました"], ["damaged or missing audio", "音声の破損または欠落"],
  [/the recording is truncated.*/, "録音が途中で切れています"], ["the sound card overflowed", "サウンドカードの入力があふれました"],
  ["cannot record from the sound card", "サウンドカードから録音できません"], ["cannot reach the server", "サーバーに接続できません"],
  [/the server answered (\d+)/, "サーバーの応答は $1 でした"], ["the server's certificate is not trusted", "サーバーの証明書を信頼できません"],
  ["the server did not have a segment", "サーバーにセグメントがありませんでした"], ["the page has no stream at present", "現在このページに配信はありません"],
  ["the playlist has stopped growing", "プレイリストの更新が止まっています"], ["the playlist has started again", "プレイリストが最初に戻りました"],
  ["the playlist names no stream", "プレイリストに配信がありません"], ["the stream's key does not decrypt it", "配信の鍵で復号できません"],
  ["cannot get the stream's key", "配信の鍵を取得できません"], [/the stream failed with (\w+)/, "配信の受信に失敗しました（$1）"],
  ["its address was taken out of the rules", "宛先がルールから削除されました"], ["the disk is too slow", "ディスクが遅すぎます"],
  ["Connection refused", "接続を拒否されました"], ["Connection reset by peer", "接続を切断されました"], ["Network is unreachable", "ネットワークに到達できません"],
  [/Name or service not known|Temporary failure in name resolution/, "ホスト名を解決できません"], [/No space left on device|database or disk is full/, "ディスクに空きがありません"],
  ["Permission denied", "権限がありません"], [/^journal$/, "ジャーナル"], [/^recording of (.*)/, "$1 の録音"], [/^settings$/, "設定"], [/^digest (.*)/, "まとめ $1"], [/^(\d.*), to (.*?): /, "$1、宛先 $2: "],
];

function inOwnWords(message) {
  if (language !== "ja") return message;
  const own = PHRASES.reduce((text, [english, japanese]) => text.replace(english, japanese), message);
  return /[ぁ-ヿ一-鿿]/.test(own) ? own : `問題が起きました（${own}）`;
}
