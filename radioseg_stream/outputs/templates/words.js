"use strict";
// The pages are written in English. This is their Japanese.
const JAPANESE = {
  "Politics": "政治", "Economy": "経済", "World": "国際", "Sport": "スポーツ", "Accidents and crime": "事件・事故",
  "Weather and disasters": "気象・災害", "Society": "社会", "Science and culture": "科学・文化", "No topic": "分野なし",
  "Now": "放送中", "Day": "一日", "Search": "検索", "Digest": "まとめ", "Thread": "経過", "Alerts": "通知",
  "Light or dark": "明暗の切り替え", "Transcript": "書き起こし", "Play": "再生", "Save the clip": "音声を保存",
  "Save the text": "テキストを保存", "Why this topic": "この分野の根拠", "New": "新しい内容",
  "first": "初報", "repeat": "再放送", "update": "続報", "Only the sound matched": "音のみ一致",
  "live": "受信中", "connecting": "接続中", "reconnecting": "再接続中", "lagging": "遅延", "dead air": "無音",
  "ended": "終了", "stopped": "停止中", "No story is on air": "放送中のニュースはありません",
  "Still on air": "放送中です", "No alerts yet": "通知はまだありません", "No stories found": "ニュースが見つかりません",
  "The daemon is not running": "デーモンは停止しています", "No answer. Trying again…": "応答がありません。再接続しています…",
  "The audio cannot be played. It may have been moved or deleted:": "音声を再生できません。移動または削除された可能性があります:",
  "Its audio is not kept": "音声は保存されていません", "Search the stories": "ニュースを検索", "By subject": "話題で探す",
  "Station": "局", "Topic": "分野", "All stations": "すべての局", "All topics": "すべての分野", "From": "開始", "To": "終了",
  "Date": "日付", "Hours": "時間帯", "Whole day": "終日", "Earlier": "前へ", "Later": "次へ", "More": "さらに表示", "Show": "表示",
  "Previous hit": "前の一致", "Next hit": "次の一致", "stories": "件", "story": "件", "airings": "回放送", "airing": "回放送",
  "First on": "初報:", "Threads, by airtime": "放送時間の長い話題", "more threads": "件の話題は省略",
  "Airtime by topic": "分野別の放送時間", "Airtime by station": "局別の放送時間", "Airtime by query": "検索語の放送時間",
  "Airtime of a query": "検索語の放送時間", "The stories in time": "ニュースの時間軸", "Latest": "最新",
  "How strongly the words point to each topic": "言葉が各分野を示す強さ", "The query is not complete": "検索式が途中です",
  "Words, with AND, OR, NOT, brackets and quotes": "単語を入力（AND、OR、NOT、括弧、引用符が使えます）",
};
