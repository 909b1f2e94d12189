"""Closed word classes of English."""

#: Function words. They are indexed, for phrases, but a query leans on them only if it has no other.
STOP_WORDS = """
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
IRREGULAR = """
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
REVISIONS = (
    "actually|instead|no longer|not anymore|change|changed|switch|switched|switching|revert"
    "|reverted|correction"
    "|scratch that|never mind|second thought|after all|turns out|from now on|replace|replaced"
    "|replacing|move to|moved to|moving to|update|updated"
)

#: Words that frame a question about the past, and need not occur in its answer.
RECALLING = """
remind remember recall mention discuss talk tell say ask think wonder suggest recommend decide
choose pick use conversation chat session
"""
#: Words of time that narrow such a question, and need not occur in its answer either.
DATING = "previous earlier ago last recently currently ever"
