"""Closed word classes of Chinese."""

#: Particles, pronouns and question words. They also stand inside real words, so a term that holds
#: one is given less weight rather than dropped.
FUNCTION_CHARACTERS = frozenset(
    "的了是在和与吗呢吧啊什么哪谁怎为何他她它我你们这那些个有对于从把被也都就着过会之其"
)

#: Words with which a speaker goes back on something.
REVISIONS = "改成|改为|改用|改回|换成|换回|不再|其实|算了|更正|不用了"
