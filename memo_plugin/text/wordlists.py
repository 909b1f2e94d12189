"""Closed word classes of English and Chinese."""

#: Function words. They are indexed, for phrases, but a query leans on them only if it has no other.
ENGLISH_STOP_WORDS = """
a about above after again against all also am an and any are arent as at be because been before
being below between both but by can cannot cant could couldnt did didnt do does doesnt doing done
dont down during each few for from further had hadnt has hasnt have havent having he her here hers
herself him himself his how i if in into is isnt it its itself just many may me might more most much
must my myself no nor not of off on once only or other our ours ourselves out over own same shall
she should shouldnt so some such than that the their theirs them themselves then there these they
this those through to too under until up us very was wasnt we were werent what when where which
while who whom whose why will with wont would wouldnt you your yours yourself yourselves
"""

#: Forms that no suffix rule leads back to their base, which comes first. Forms that are as often
#: another word (bit, left, rose, ground) are not here.
ENGLISH_IRREGULAR = """
become became, begin began begun, bend bent, blow blew blown, break broke broken, bring brought,
build built, buy bought, catch caught, choose chose chosen, come came, deal dealt, dig dug,
draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed,
feel felt, fight fought, find found, fly flew flown, forget forgot forgotten, freeze froze frozen,
get got gotten, give gave given, go went gone goes, grow grew grown, hang hung, hear heard,
hide hid hidden, hold held, keep kept, know knew known, lead led, learn learnt, lend lent,
lose lost, make made, mean meant, meet met, override overrode overridden,
overwrite overwrote overwritten, pay paid, rebuild rebuilt, rewrite rewrote rewritten,
ride rode ridden, run ran, say said, see saw seen, seek sought, sell sold, send sent,
shake shook shaken, shoot shot, show shown, sing sang sung, sit sat, sleep slept,
speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck, swim swam swum,
take took taken, teach taught, tell told, think thought, throw threw thrown,
understand understood, wake woke woken, wear wore worn, win won, write wrote written,
child children, foot feet, index indices, knife knives, man men, matrix matrices, mouse mice,
shelf shelves, tooth teeth, vertex vertices, wife wives, woman women
"""

#: Words with which a speaker goes back on something.
ENGLISH_REVISIONS = (
    "actually|instead|no longer|not anymore|change|changed|switch|switched|switching|revert"
    "|reverted|correction"
    "|scratch that|never mind|second thought|after all|turns out|from now on|replace|replaced"
    "|replacing|move to|moved to|moving to|update|updated"
)

#: Words that frame a question about the past, and need not occur in its answer.
ENGLISH_RECALLING = """
remind remember recall mention discuss talk tell say ask think wonder suggest recommend decide
choose pick use conversation chat session
"""
#: Words of time that narrow such a question, and need not occur in its answer either.
ENGLISH_DATING = "previous earlier ago last recently currently ever"


#: Function words, as jieba cuts them. A query leans on them only if it has no other.
CHINESE_STOP_WORDS = """
的 地 得 了 着 过 吗 呢 吧 啊 呀 嘛 么 之 所 等 是 有 在 和 与 及 或 而 但 并 对 于 从 把 被 给
以 由 跟 让 当 将 到 也 都 就 还 又 再 才 很 最 更 太 不 没 会 能 要 可 该 个 些 种 时
向 为 后 前 中 里 上 我 你 您 他 她 它 们 其 这 那 此 哪 谁 何 几 啥 请
我们 你们 他们 她们 它们 咱们 自己 这个 那个 这些 那些 这样 那样 这种 那种 这里 那里 这么 那么
什么 为什么 为何 为啥 怎么 怎样 怎么样 如何 哪个 哪些 哪里 哪儿 哪种 哪位 何时 何处 多少 多久 时候
什么样 是否 是不是 有没有 能否 请问 一个 一些 一下 一种 以及 或者 还是 但是 而且 并且 因为 所以 如果
虽然 然后 关于 对于 为了 通过 已经 正在 曾 可以 可能 应该 没有 不是 就是 之后 非常
我們 你們 他們 們 這 這個 這些 那個 什麼 為什麼 怎麼 哪裡 嗎 過 對 於 與 從 個 沒有 時候
"""

#: Words with which a speaker goes back on something.
CHINESE_REVISIONS = "改成|改为|改用|改回|换成|换回|不再|其实|算了|更正|不用了"

#: Words that frame a question about the past, or narrow its time, and need not occur in its answer.
CHINESE_RECALLING = """
提醒 记得 回忆 提到 提过 提起 讨论 谈 谈到 谈论 聊 聊天 告诉 说 问 想 认为 觉得 建议 推荐 决定
选 选择 选用 用 使用 采用 做 对话 会话 之前 以前 上次 最近 目前 曾经 当时 当初
"""
