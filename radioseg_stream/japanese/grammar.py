"""Kinds of words that decide what a part of a sentence means without the rest."""

import re

# Nouns that mean nothing without what comes before them.
FORMAL = re.compile(
    "こと|もの|なか|まま|自分|ため|ところ|中|うち|点|方針|考え|見通し|見込み|恐れ|おそれ|疑い|認識|意向|予定|計画|可能性|結果|方向|"
    "姿勢|動き|取り組み|視野|立場|現状|状況|状態|必要|影響|場合|際|前|後|あと|間|一部|ほう|方|罪|声|場所|分野|問題|中心|とき|よう|ほか|上|うえ|一方"
)
BARE = 2  # characters of a noun that says too little
PERSON = re.compile(
    "(?:[者員官長相臣氏男女人性手領告事問生師士客王親]|さ[んま]|幹部|トップ|代表|総[理裁統]|主席|党首|監督|教授|陛下|巡査)ら?$"
)
BODY = re.compile(
    "(?:[省庁府会党軍社局部署団県都道市区町村国]|[判究務健]所|機関|企業|銀行|警察?|グループ)$"
)
CONDITION = re.compile("(?:[れけせばえて]ば|たら|なら|場合.?|れば|限り)、?$")
# What came before one of these may not be so.
HEDGE = re.compile(
    "[すた]が、|疑|として|見通し|見込|おそれ|恐れ|可能性|方針|予定|計画|[うる]こと|考え|意向|ない|なか|ません|[せれ]ず|否定|"
    "と(?:述|話|み|見|い|の|す|発表|主張)|よう|べき|かどうか|[^い]ます$"
)
CONTRAST = re.compile("一方で?、|ものの|のに対し")  # what came before is the other case
