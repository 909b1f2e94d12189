"""Closed word classes of Chinese."""

#: Function words, as jieba cuts them. A query leans on them only if it has no other.
STOP_WORDS = """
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
REVISIONS = "改成|改为|改用|改回|换成|换回|不再|其实|算了|更正|不用了"

#: Words that frame a question about the past, or narrow its time, and need not occur in its answer.
RECALLING = """
提醒 记得 回忆 提到 提过 提起 讨论 谈 谈到 谈论 聊 聊天 告诉 说 问 想 认为 觉得 建议 推荐 决定
选 选择 选用 用 使用 采用 做 对话 会话 之前 以前 上次 最近 目前 曾经 当时 当初
"""
