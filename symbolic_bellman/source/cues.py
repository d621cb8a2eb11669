"""The words that say what a formula is for: one table, for every language that is read.

English, French, Spanish, Portuguese, Italian, German, Russian, Chinese, Japanese and Korean.
Cues only help. With none, a line that is false in general is questioned, and not refuted.
"""

from __future__ import annotations

import re


def _cue(spaced: str, unspaced: str = "") -> re.Pattern[str]:
    """`spaced` are whole words, in which * is any ending and _ a space. The others need no gap."""
    words = "|".join(spaced.split()).replace("*", r"\w*").replace("_", " ")
    return re.compile("|".join([rf"\b(?:{words})(?![^\W\u2e80-\ud7af])", *unspaced.split()]))


# A hypothesis that lasts for its part of the document.
SUPPOSE = _cue(
    r"suppos* assum* hypothes* premise let imagine wlog without_loss (?<![,¤]_)soit(?!_encore) "
    r"soient admettons "
    r"hypoth[eè]se* supon* (?<!ou_)seja* (?<!o_)sea sean hip[oó]tes* sia siano sei seien "
    r"angenommen annahme "
    r"nehmen предполож* пусть допустим",
    "假设 假定 假設 设 仮定 가정",
)
# One that lasts for its sentence or, in a theorem, for the proof.
IF = _cue(
    r"if iff when whenever unless provided such_that s\.t\. satisfying "
    r"si lorsque quand tel*_que se (?<!te_|se_|to_)caso quando cuando tal_que wenn falls "
    r"sodass если когда при",
    "如果 若(?!干) (?<![相应适恰正])当(?![前然中作做时下今]) 使得 もし ならば 만약 만일",
)
# These lead into a claim as often as into a condition.
PERHAPS_IF = _cue(
    r"once until given satisf* with solve solving case vérifi* erfüll*", "满足 満たす"
)
IF_AFTER = _cue(
    "implies holds_then",
    "^时 ^的话 ^なら ^のとき ^の場合 ^と仮定 ^とする ^を満たし ^이면 ^라면 ^일.때",
)
TAKE = _cue(
    r"take taking set setting fix choose use using for where pour avec prenons para con com "
    r"für mit для",
    "取 令 对于",
)
THEN = _cue(
    r"then so hence thus therefore gives? get obtain yields? implies follows i\.e\. that_is "
    r"result_is solving rearrang* alors donc ainsi d'où entonces luego então portanto logo allora "
    r"quindi dann also daher folgt somit тогда то отсюда следовательно значит",
    "那么 则 所以 因此 故 可得 得到 推出 于是 よって したがって ゆえに 그러면 따라서 그러므로",
)
DEFINE = _cue(
    r"defin* denot* let(?!_us|.s) put call* write convention* "
    r"d[eé]fini* not[eo]ns? posons appel* denotamos chama* llama* bezeichn* "
    r"определ* обознач* назов*",
    "定义 定義 记为 记作 称为 令 とおく と書く 정의",
)
AFRESH = _cue(r"target new nouve* nuev* nov[oa] neue* нов*", "新的 目标 新しい 새로운")
MODIFIED = _cue(r"modifi* shaped convention* new_(?:task|problem|mdp|reward|environment)*")
BY_DEFINITION = _cue(
    r"(?:can|may|could)_write (?:by|from|using|use|with|of)_(?:the_|its_)?definitions? "
    r"par_d[eé]finition por_defini* "
    r"nach_definition по_определению",
    "根据定义 由定义 定義より 정의에",
)
WHERE = _cue(r"where here où donde onde dove wobei где", "其中 这里 ここで ただし 여기서")
BECAUSE = _cue(
    r"since because by as from using def* car puisque porque pois weil da так_как поскольку",
    "因为 由 根据 より",
)
GOAL = _cue(
    r"show prove verify want goal wish whether montre* d[eé]montre* demuestr* mostre prove "
    r"zeigen докаж* доказать покаж*",
    "证明 求证 示せ 示します 증명",
)
DENY = _cue(
    r"absurd* contradict* impossible(?!_to) wrong* incorrect* mistake* false not_true not_hold "
    r"not_the_case cannot_write tempting erroneous* faux fausse erreur falso falsa "
    r"errado contradi* falsch widerspruch неверн* противореч* ошиб*",
    r"矛盾 错误 不成立 不对(?![^\W的]) 誤り 成り立たない 成り立ちません 모순 잘못 성립하지",
)
PERHAPS_DENY = _cue(
    r"never naive* typos? mistakes? pitfalls? error(?:es)?_com[uú]n* "
    r"erreurs?_(?:cour|fr[eé]q|class)*",
    "間違 常见错误",
)
NOT = _cue(
    r"not no non unlike neither without pas não nicht kein* не",
    "不 非 ない 않",
)
EVERY = _cue(
    r"all every each any always everywhere tout* chaque todo* toda* cada ogni alle* jede* все* "
    r"любо* кажд*",
    "所有 任意 每个 全て すべて 모든 임의",
)
IN_GENERAL = _cue(
    r"in_general generally always arbitrary (?:any|every|all)_(?:two_)?(?:polic|disc|vector|func)* "
    r"en_g[eé]n[eé]ral em_geral allgemein* в_общем всегда",
    "一般 任意的 일반적",
)
ANY_POLICY = _cue(r"(?:any|arbitrary)_(?:\w+_)?polic* quelconque beliebig* произвольн*", "任意")
ANY_FUNCTION = _cue(r"(?:any|every|all|arbitrary)_(?:two_)?(?:vector|function)*")
NOT_EXACT = _cue(r"(?:be|is)_(?:only_|just_)?(?:any|an_arbitrary|an_approximation|an_estimate)")
SOME = _cue(
    r"some exists? (?:one|this|that|particular|certain|single)_(?:state|action) a_state an_action "
    r"without_loss w\.?l\.?o\.?g case existe un_[eé]tat существует "
    r"некотор*",
    "存在 某 ある 어떤",
)

# What a text is about.
POLICY = _cue(r"polic* politique* pol[ií]tica* strategie* стратеги* политик*", "策略 方策 정책")
OPTIMAL = _cue(r"optim* best [oóô]p?tim* ottim* оптимальн* q-learning", "最优 最佳 最適 최적")
GREEDY = _cue(
    r"greed* glouton* voraz gulos* gierig* жадн* improved improvement am[eé]lior*",
    "贪心 贪婪 改进 貪欲 改善 탐욕 개선",
)
CONVERGED = _cue(
    r"converg* stops? terminates stable no_longer fixed_points? point_fixe punto_fijo ponto_fixo "
    r"konverg* fixpunkt сход* неподвижн*",
    "收敛 不动点 収束 不動点 수렴 고정점",
)
DETERMINISTIC = _cue(r"d[eé]termin[ií]st* детерминир*", "确定性 決定的 決定論 결정론 결정적")
OTHER_SETTING = _cue(
    r"(?<!infinite.)horizons? undiscounted not_discounted no_discount* "
    r"average.reward average.cost costs? "
    r"soft entropy regulari[sz]* coût* costo* custo* kosten горизонт* энтропи*",
    "有限时域 平均奖励 熵 平均報酬 ホライ エントロピー コスト 평균.보상",
)
OTHER_NORM = _cue(r"\w?[12]-?.?norm* euclid* weighted_norm* span_seminorm*", "二范数 ユークリッド")
MATRIX = _cue(r"matri* матриц*", "矩阵 行列 행렬")
ENDLESS = _cue(r"truncat* continuing", "截断 打ち切")
UNDISCOUNTED = _cue(
    r"undiscounted not_discounted (?:no|without)_discount* discount(?:_\w+){0,2}_(?:one|1) "
    r"non_actualis* sin_descuento sem_desconto",
    "无折扣 不打折 割引なし",
)
LEAST = _cue(r"minimi[sz]* minimax loss costs? adversar*", "最小化 최소화")
SPECIAL = _cue(
    r"terminal* absorb* uniform* constant_reward* (?:is|are)_constant equiprob* "
    r"(?:each|every)_step ends? last_step pays? "
    r"only_(?:one|two) (?:one|two|three|single)_(?:action|state|step)s? (?:is|of|are)_-?\d+",
    "终止 吸收 均匀 終端 吸収 一様",
)
STOCHASTIC = _cue(r"(?:stochastic|randomi[sz]ed)_polic*", "随机策略 確率的方策")
BEHAVIOUR = _cue(r"behaviou?r_polic*", "行为策略 行動方策")
VARYING = _cue(r"random* depend* importance al[eé]ato*", "随机 確率変数")
OPERATION = _cue(
    r"squared cubed plus minus divided multiplied to_the percent thousand million billion", "万 倍"
)
EPISODIC = _cue(r"[eé]pisod* ends terminal* эпизод*", "回合 幕 エピソード 에피소드")
QUANTITIES = {
    "discount": _cue(
        r"discount* gamma actualisation descuento desconto diskont* дисконт*", "折扣 割引 할인"
    ),
    "step": _cue(r"step.size learning_rate alpha taux lernrate", "学习率 步长 学習率 학습률"),
    "reward": _cue(
        r"rewards? pays? paid r[eé]compens* ricompens* belohnung* наград* вознагражд*",
        "奖励 報酬 보상",
    ),
    "value": _cue(
        r"returns? values? worth retour valeur* retorno valor* wert* ценност* доход* отдач*",
        "回报 价值 収益 価値 가치 반환",
    ),
    "transition": _cue(r"transition* transi[cç]i* übergang* переход*", "转移 遷移 전이"),
}
EXERCISE = _cue(
    r"exerci* problem* question example exemple ejercicio ejemplo exemplo quest[aã]o aufgabe "
    r"beispiel задача упражнение пример task",
    "习题 练习 問題 例 문제 예제",
)
SEQUEL = _cue(r"proof solution answer preuve soluci[oó]n solução beweis lösung", "证明 証明 증명")
