"""Words that a loose query can do without. Phrases keep them."""

ENGLISH = frozenset(
    """a about also am an and any are as at be been being but by can could did do does for from had has have he her his
    how i if in into is it its me my no not of on or our s she should so some such t than that the their them then there
    these they this those to was we were what when where which who whom why will with would you your""".split()  # noqa: SIM905
)
CHINESE = frozenset(
    """的 了 是 在 和 与 及 或 吗 呢 吧 啊 呀 么 我 你 他 她 它 这 那 有 被 把 都 就 也 要 会 能 该 谁 哪 于 为 由 从
    什么 怎么 怎样 怎么样 如何 为什么 为何 哪些 哪个 哪里 哪儿 哪位 哪一 哪种 多少 请问 是否 有没有 是不是 一个 可以
    の は が を に と で""".split()  # noqa: SIM905
)
