import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.stories.clauses import LENGTH
from radioseg_stream.stories.endings import shortened
from radioseg_stream.stories.headline import headline_of
from radioseg_stream.stories.labels import labels_of
from radioseg_stream.stories.terms import RUN, Telling
from radioseg_stream.stories.trimming import trimmed
from tests.support import BANK, FIRE, STORIES, only, segment, units_of

SENTENCES = [line for story in STORIES for line in story]


def plainly(*story):
    """With a colon wherever a label ends."""
    return headline_of(story[:1], story[1:]).replace("｜", "：")


@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=9))
def test_a_headline_is_short_and_its_clause_was_said_unbroken(sentences):
    sentence = "、".join(each.rstrip("。") for each in sentences)
    made = headline_of([sentence], SENTENCES[:3])
    label, _, clause = made.replace("｜", " " if "：" in made else "：").rpartition("：")
    assert 4 <= len(made) <= LENGTH
    pause = re.compile("(?<=[はがでにを])、")
    assert pause.sub("", clause[:-2].removeprefix("…")) in pause.sub("", trimmed(sentence))
    for each in label.split():  # a deed is joined to its object, as in 堤防決壊
        pattern = ".{0,20}".join(map(re.escape, each.removesuffix("の疑い").removesuffix("なし")))
        assert any(re.search(pattern, said) for said in (sentence, *SENTENCES[:3]))


@pytest.mark.parametrize(
    ("said", "kept", "mangled"),
    [
        (
            "プロ野球の日本シリーズは昨夜第7戦が行われ阪神がソフトバンクに逆転で勝って日本一になりました。",
            "日本一になった",
            "は、行われ",
        ),
        (
            "けさ、長野県上田市の温泉街にある旅館で旅館を経営する68歳の男性がクマに襲われて大けがをしました。",
            "男性がクマに襲われて大けがをした",
            "旅館が",
        ),
        (
            "県は、去年の豪雨で流された橋の架け替え工事を進め、全長が128.5メートルとなる新しい橋を来月開通させます。",
            "橋を来月開通させる",
            "、5メートル",
        ),
        (
            "東北地方の港町で水産加工業を営む複数の会社が、原料の産地を長年にわたって偽っていたことが関係者への取材で分かりました。",
            "原料の産地を長年にわたって偽っていた",
            "取材",
        ),
        (
            "山川市の森田市長が去年の秋に家族と出かけた海外旅行について、市の工事を請け負う建設会社が費用を全額負担していました。",
            "建設会社が費用を全額負担していた",
            "市長が費用",
        ),
        (
            "山川市の森田市長は、市の工事を請け負う建設会社から現金300万円を受領し、入札の予定価格を事前に漏らした疑いがあります。",
            "漏らした疑い",
            "受領：",
        ),
        (
            "北斗電機は、国内にある三つの工場で働く従業員およそ2000人を対象とした早期退職の募集は、当面は行わないと発表しました。",
            "行わないと発表",
            "募集 ",
        ),
        (
            "山川県の大野知事は、来年春に開業する新しい空港の利用者が目標の年間50万人を下回った場合、辞任する考えを示しました。",
            "下回った場合、辞任する考え",
            "：辞任",
        ),
        (
            "県は、来年の春から予定していた県立高校の入学金と授業料の値上げについて、当面、実施しない方針を固めました。",
            "授業料の値上げ",
            "授業料 ",
        ),
        (
            "南海トラフの巨大地震で高さ10メートルの津波が押し寄せたという想定で、港南市で大規模な避難訓練が行われました。",
            "訓練",
            "津波：",
        ),
        (
            "森山知事は、年頭の訓示で、先月、不正を理由に前の副知事を事実上解任した経緯を説明したうえで「ことしは県民の信頼を取り戻す年にしたい」と呼びかけました。",
            "森山知事",
            "解任",
        ),
        (
            "長野県で開かれているスケートの全国大会で、5連覇を目指す北川選手は、予選を2位で通過し、あすの決勝に進みました。",
            "北川選手",
            "5連覇 ",
        ),
        (
            "山川ホエールズのエースの森田投手は、海外の球団に移籍すると伝えられていましたが、きょう球団と新たに4年契約を結び、チームに残ることになりました。",
            "残る",
            "伝えられていた",
        ),
        (
            "県議会で今月中に補正予算案が成立しなければ、県立の施設の一部が閉鎖され、およそ800人の職員が自宅待機となって、港の運営などにも影響が出る見通しです。",
            "成立しなければ",
            "職員：",
        ),
        (
            "山川市の飲食店で先週、生がきを食べた客20人が下痢や発熱を訴え、保健所は食中毒の疑いで調べていましたが、検査の結果、店の料理が原因ではなかったことが分かりました。",
            "原因ではなかった",
            "食中毒：",
        ),
        (
            "きょうの株式市場は、景気の先行きに対する懸念から半導体関連の銘柄を中心に売り注文が広がり、平均株価はきのうより1200円余り値下がりして取り引きを終えました。",
            "株",
            "：注文",
        ),
        (
            "プロ野球の山川ホエールズは、森田投手が自身2回目となる右ひじのじん帯の修復手術を受け、来シーズンの公式戦をすべて休む見込みだと発表しました。",
            "森田投手",
            "ホエールズ：",
        ),
        (
            "北方連合が新たに設けた、加盟国に通信機器などを供与する枠組みについて、山川国外務省の報道官は、供与される機器はすべて輸入を禁じる対象になると述べ、日本の参加を批判しました。",
            "外務省の報道官",
            " 報道官",
        ),
        (
            "山川県の消防本部で育児休暇を取得する男性職員が、今月だけで合わせて8人に上り、20年余りでわずか2人しか取得していなかった状況から一気に増加したことが分かりました。",
            "職員",
            "：取得していなかった",
        ),
        (
            "緑の党の森田代表は、大野議員が逮捕された汚職事件について、県議会の冒頭から徹底した追及を続け、知事を辞職に追い込みたいという考えを示しました。",
            "森田代表：",
            "議員：",
        ),
        (
            "山川市の空き家に知人の遺体を遺棄したとして逮捕された48歳の容疑者が、知人の口座から無断で現金を引き出したとして、窃盗の疑いで再逮捕されました。",
            "窃盗の疑い",
            "：再逮捕",
        ),
        (
            "対話型ロボットを手がける北斗ロボティクスは、商社大手の丸川物産や山川銀行、それに電機大手の南星電機から、あわせて900億円の資金を調達すると発表しました。",
            "900億円",
            "：電機大手の南星電機から",
        ),
        (
            "あすからの3連休は、関東から九州の太平洋側は穏やかに晴れる所が多いものの、北陸では土曜日の夜から日曜日にかけて大雪となるところもある見込みです。",
            "北陸",
            "太平洋側",
        ),
        (
            "山川市で開かれているバレーボールの全国大会は女子の決勝が行われ、港南クラブの佐野選手が北斗大学との接戦で20得点をあげ、大会の最優秀選手に選ばれました。",
            "佐野選手",
            "大会：大会",
        ),
        (
            "大相撲九州場所は千秋楽のきょう、2敗で並んでいた関脇の若ノ海が、優勝決定戦で横綱の豊嵐を寄り切りで破り、初めての優勝を果たしました。",
            "若ノ海",
            "：海",
        ),
        (
            "韓国軍の合同参謀本部は、北朝鮮がけさ7時すぎ、首都ピョンヤン近郊から日本海に向けて短距離弾道ミサイルとみられる飛しょう体を2発発射したと発表しました。",
            "北朝鮮が",
            "北朝鮮：",
        ),
        (
            "議員のなり手不足が深刻になっている高知県の大川町の町議会は、若い世代が立候補しやすい環境を整えようと、議員報酬を月額18万円から30万円に引き上げる条例案を全会一致で可決しました。",
            "30万円",
            "18万円 ",
        ),
        (
            "長野県に本店を置く信州銀行と、新潟県を地盤とする越後銀行は、人口減少で地域の資金需要が先細りするなか経営基盤を強化するため、再来年4月をめどに経営統合することで基本合意しました。",
            "合意",
            "：なか",
        ),
        (
            "けさ6時半ごろ、静岡県御殿場市の東名高速道路の下り線で、渋滞で止まっていた乗用車に大型トラックが追突するなど車4台が関係する事故があり、1人が死亡、5人がけがをしました。",
            "事故",
            "：死亡",
        ),
        (
            "大雨で川が氾濫するおそれがあるとして、佐賀市が市内全域の10万世帯に出していた避難指示は、土砂災害の危険が残る富士町と三瀬村を除いて、けさ6時に解除されました。",
            "を除いて",
            "富士町 ",
        ),
        (
            "大企業の製造業の景気判断が自動車の生産回復を背景に3期連続で改善した一方、中小企業の非製造業では人手不足や仕入れ価格の上昇が響いて2期ぶりに悪化したことが、日銀の短観で分かりました。",
            "中小企業",
            "大企業",
        ),
        (
            "アメリカの大統領は、ロシアが今月末までにウクライナとの停戦に応じなければ、ロシア産の原油を購入している中国やインドに100パーセントの関税を課すと警告しました。",
            "警告",
            "ロシア：",
        ),
        (
            "消費税の減税を盛り込んだ法案について、立憲民主党と国民民主党、共産党は賛成しましたが、自民党と公明党、日本維新の会が反対し、衆議院の委員会で否決されました。",
            "否決",
            "共産党：",
        ),
        (
            "緑の党の森田議員が、空港の工事をめぐる汚職事件の贈賄側の建設会社の元顧問から現金を受け取っていた問題を受けて、緑の党は、所属する議員に対し、再発防止の徹底を求める通達を出しました。",
            "通達",
            "贈賄側 緑の党",
        ),
    ],
)
def test_a_long_lead_keeps_its_point_and_its_doubts(said, kept, mangled):
    made = plainly(said)
    assert kept in made and mangled not in made


def test_a_story_that_opens_with_a_teaser_is_headed_by_its_lead(engine):
    teaser = ["続いては、事件の話題です。", "ほんの一瞬の出来事だったと言います。"]
    *_, story = only("story", segment(engine, units_of(BANK, teaser, FIRE)))
    assert story.text.startswith(teaser[1]) and "火事" in story.headline


def test_a_long_list_of_days_gets_a_headline():
    days = "".join(f"{day}日" for day in range(1, 32)) * 2
    assert headline_of([f"市は、{days}便の運航を取りやめると発表しました。"]).endswith("発表")


@pytest.mark.parametrize(
    ("said", "ending"),
    [
        ("県は新しい窓口を開きました", "開いた"),
        ("市長は現地へ行きました", "行った"),
        ("支援員が誤って顔をこすりました", "こすった"),
        ("各地で事故が相次ぎました", "相次いだ"),
        ("大きな地震が起きました", "起きた"),
        ("男性は意識がありません", "ありません"),
        ("県は来月、橋を撤去することを決めました", "撤去へ"),
        ("県は橋を撤去しないことを決めました", "撤去しないことを決めた"),
        ("両国は年内の合意を目指しました", "目指した"),
        ("川があふれるおそれがあります", "おそれ"),
    ],
)
def test_a_clause_ends_plainly_and_means_the_same(said, ending):
    assert shortened(said).endswith(ending)


def test_a_word_that_the_recogniser_doubted_is_kept_out_if_it_can_be():
    lead = (
        "山川市の北斗電機の工場で、けさ、倉庫が全焼する火事があり、従業員2人が病院に運ばれました。"
    )
    assert "北斗電機" in headline_of([lead], sure=lead)
    made = headline_of([lead], sure=lead.replace("斗", " "))
    assert "北斗" not in made and made.endswith(("運ばれた", "あった"))


@given(st.lists(st.sampled_from("ます ました 、 し 行き 開き れ 県は 「 」 こと を が 。".split())))
def test_any_scraps_of_grammar_get_a_headline(scraps):
    assert len(headline_of(["".join(scraps)])) <= LENGTH


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("また、県は5日、およそ300人に避難を求めました。", "県は、約300人に避難を求めました"),
        ("警察によりますと、けさ6時ごろ、車が横転しました。", "車が横転しました"),
        ("市は5日、道路を閉鎖します。", "市は5日、道路を閉鎖します"),
        ("すみません、速報です、橋が落ちました。", "橋が落ちました"),
        ("きょうの東京は晴れです。", "きょうの東京は晴れです"),
    ],
)
def test_a_lead_loses_only_what_speech_needs(said, left):
    assert trimmed(said) == left


@pytest.mark.parametrize("denied", ["津波の心配はありません。", "けが人はいません。"])
def test_what_is_denied_is_no_label_without_its_denial(denied):
    lead = "けさ、山川県の沖合を震源とする地震があり、港南市で震度4の揺れを観測しました。"
    labels = [each.text for each in labels_of(Telling([lead, denied, denied]))]
    subject = denied.partition("は")[0]
    assert f"{subject}なし" in labels and subject not in labels


def test_headlines_hold_most_of_an_editors_terms():
    """The weights have seen these reports, so this is a floor and no measure."""
    shares = []
    for line in (Path(__file__).parents[2] / "training/titles/society.txt").open(encoding="utf-8"):
        title, _, text = line.strip().partition("\t")
        if terms := [each for each in RUN.findall(title) if each in text]:
            lead, *story = SENTENCE.findall(text)
            made = headline_of([lead], story)
            shares.append(sum(each in made for each in terms) / len(terms))
    assert len(shares) > 150 and sum(shares) / len(shares) > 0.65


def test_a_place_that_only_a_later_sentence_names_is_no_label():
    lead = "気象庁は、遠くの海で起きた巨大地震で太平洋沿岸に出していた津波警報を、"
    lead += "すべて津波注意報に切り替えました。"
    made = headline_of([lead], ["岩手県の港では、1メートルの津波を観測しました。"])
    assert "津波注意報" in made and "岩手" not in made


@pytest.mark.parametrize(
    ("said", "kept", "mangled"),
    [
        (
            "北斗銀行の元行員が客の預金を着服したとされる事件で、見つかった伝票には支店が一度も使ったことがない印鑑が押されていたことが警察への取材で分かりました。",
            "印鑑が押されていた",
            "使った ",
        ),
        (
            "山川市の工場から油が川に流れ出た事故をめぐり、警察は、安全管理を怠った疑いで工場長を書類送検したと発表しました。",
            "書類送検",
            "めぐった",
        ),
        (
            "新しい図書館の建設について、市長が来年の着工を目指したいとしているのに対し、議会は、費用の根拠が示されていないとして反対を続ける考えで、調整が続く見通しです。",
            "見通し",
            "対した",
        ),
        (
            "バス会社の「北斗交通」は、高齢の運転手が相次いで辞め、必要な人数を確保できなくなったとして、来月中旬から市内の8つの路線で便数を減らすと発表しました。",
            "北斗交通",
            "運転手が",
        ),
        (
            "道路工事の予定価格が漏れた問題をめぐり、野党3会派の代表らが会談し、大野副知事は説明を尽くしていないとして、あす、県議会に辞職勧告の決議案を提出する方針を確認しました。",
            "提出する方針",
            "副知事：",
        ),
        (
            "卓球のアジア選手権は、女子シングルスの準決勝が行われ、世界ランキング12位の北川真央選手が、地元の選手に4対1で勝って、初めて決勝に進みました。",
            "北川真央選手",
            "選手権：決勝",
        ),
        (
            "1週間に3回以上泳ぐ高齢者は、全く泳がない人に比べて転んでけがをする割合が低いことが、山川大学などのグループが全国で行った調査で分かりました。",
            "3回以上",
            "大学：",
        ),
        (
            "きょうの北斗電機の株価は値下がりしましたが、一時、初めて5000円を超えました。",
            "一時",
            "が、初めて",
        ),
        (
            "港南市の空き家から銅の雨どいおよそ200メートルを盗んだとして、警察は、いずれも住所不定で30代から50代の男5人を窃盗の疑いで逮捕しました。",
            "窃盗の疑い",
            "：50代",
        ),
        (
            "山川県の漁師の一家を描いた連続ドラマ「海へ帰る日」の放送が来月から始まるのを前に、港南市で撮影に使われた船が公開されました。",
            "「海へ帰る日」",
            "「海 ",
        ),
        (
            "明治時代に山川県で活躍した画家が晩年に描き、長い間行方が分からなくなっていたついたてが、港南市の寺の蔵の中で見つかりました。",
            "見つかった",
            "描いた",
        ),
        (
            "山川市できょう午後、39度8分を観測し、先週、港南市で観測された39度2分を上回って、県内の最高気温の記録を更新しました。",
            "記録を更新",
            "港南市：",
        ),
        (
            "相撲の世界を描いた映画「土俵」の興行収入が、公開から半年で100億円を超え、10年間トップだった探偵ドラマの劇場版を抜いて、国内の映画の歴代1位になりました。",
            "1位",
            "劇場版：",
        ),
        (
            "新しい薬を心臓病の患者に投与する治験で、山川大学のグループは、8人のうち5人で症状の改善がみられ、深刻な副作用は確認されなかったと発表しました。",
            "深刻な副作用",
            "：副作用",
        ),
        (
            "山川ホエールズの森田投手は、開幕戦に先発して8回を無失点に抑えましたが、救援陣が最終回に逆転を許し、今シーズン初勝利はなりませんでした。",
            "なりませんでした",
            "救援陣：",
        ),
        (
            "先月県内を訪れた観光客は推計で50万人と、この月としては過去最多になった一方で、1人あたりの宿泊の日数は去年を下回りました。",
            "下回った",
            "：過去最多",
        ),
        (
            "大手スーパーの北斗ストアが食品事業を海外の企業に売却すると一部で報じられたことについて、会社はきょう、「決まった事実はない」とするコメントを発表しました。",
            "事実はない",
            "報じられた ",
        ),
        (
            "週明けの株式市場は、先週末に発表された海外の経済指標が市場の予想を下回り、景気への不安が広がったことから、平均株価は一時、900円以上値下がりしました。",
            "一時",
            "：900円",
        ),
        (
            "コーヒー豆の国際価格は、主な産地の南米で天候が回復し、収穫量が増える見通しになったことから、最も高かった時期の半分程度まで下がりました。",
            "下がった",
            "天候：",
        ),
        (
            "山川町の検診を請け負っていた医療機関が、町の基準どおりに検査を行わず、5人に胃がんの疑いがあるのを見落としていたことが分かりました。",
            "見落としていた",
            "どおり：",
        ),
        (
            "北方連合の執行機関は、2040年からエンジン車の新車販売を禁止するとしていた方針を撤回し、一定の条件を満たせば販売を認める案を発表しました。",
            "販売を認める",
            "：新車販売",
        ),
        (
            "港南市の宿で2人が死亡した火事で、非常ベルの電源が入っていなかったことが分かり、警察は、管理に問題があった可能性もあるとみて、業務上過失致死の疑いも視野に捜査しています。",
            "電源",
            "：視野に",
        ),
    ],
)
def test_a_headline_says_no_more_than_its_lead(said, kept, mangled):
    made = f"{plainly(said)} "
    assert kept in made and mangled not in made


@pytest.mark.parametrize(
    ("later", "astray"),
    [
        ("県内の非製造業は、3期連続で改善しました。", "非製造業"),
        ("倒産の情報は入っていません。", "倒産の情報"),
        ("会社の森田一郎社長(58)が辞任したということです。", "58"),
        ("これについて、今後の対応を協議しています。", "今後の対応"),
    ],
)
def test_a_later_sentence_gives_no_label_that_would_mislead(later, astray):
    lead = "県内の製造業の景気判断は、輸出の落ち込みを背景に2期連続で悪化しました"
    assert not [each for each in labels_of(Telling([lead, later, later])) if astray in each.text]


def test_a_deed_is_a_label_with_its_object_and_keeps_its_doubt():
    def labels(lead):
        return {each.text for each in labels_of(Telling([lead]))}

    assert "堤防が決壊" in labels("大雨で堤防が決壊し、住民が避難しました")
    suspected = labels("警察は、自宅で大麻を所持したとして、会社員を逮捕しました")
    assert "大麻所持の疑い" in suspected and "大麻所持" not in suspected
    assert not any("建設" in each for each in labels("市は橋を建設しないことを決めました"))


def test_a_person_is_named_once():
    lead = "山川ホエールズの北川翔太選手が、海外への移籍を断念し、チームに残ると明らかにしました。"
    assert headline_of([lead], ["北川選手は会見を開きました。"] * 4).count("北川") == 1


def test_only_what_the_clause_needs_stands_next_to_it():
    lead = "去年1年間に県内で生まれた子どもの数は5000人余りと、県の予測より10年早く6000人を下回り、"
    lead += "統計を取り始めて以来、最も少なくなりました。"
    made = headline_of([lead], ["結婚の件数は増えました。", "結婚の件数が増えるのは3年ぶりです。"])
    assert "結婚" not in made.rpartition("｜")[2] and "子どもの数" in made


def test_a_clause_with_a_subject_of_its_own_is_given_no_other():
    lead = "ダムの建設をめぐり、森田知事はきょう、国土交通大臣と会談して工事の中止を求めましたが、"
    lead += "大臣は「計画は変えない」と述べ、議論は平行線に終わりました。"
    assert "：議論" not in headline_of([lead])
