"""English words that are no names, though they often open a sentence and so have a capital."""

_WORDS = """
a about above absolutely according across actually add after afterwards again against ago agreed ah
all almost alone along already alright also although always am amazing among an and another answer
any anybody anyhow anyone anything anyway anyways anywhere apart apparently are aren around as ask
at away awesome back bad based basically be because been before behind being believe below besides
best better between big both brilliant bring but buy by bye call came can cannot cause certainly
check cheers children clearly close come comes coming compared cool correct could couldn course
currently definitely depending depends despite did didn different do does doesn doing don done down
during each early easy eh eight eighteen eighty either eleven else enough er erm especially
essentially even eventually ever every everybody everyone everything everywhere exactly excellent
except excuse fair family fantastic far feel feels few fifteen fifty finally find fine first five
for forget fortunately forty four fourteen friends from funny further generally get gets getting
give given glad go goes going gone gonna good goodbye gosh got great guess ha had hadn half hang
happy hard has hasn have haven having he hello help her here hers hey hi him his hm hmm hold home
honestly hopefully how however huh hundred i if imagine in indeed initially inside instead
interesting into is isn it its join just keep kids kind kinda know last later least leave left less
let life like likewise listen little long look looking looks lot lots love lovely luckily made
mainly make makes making many maybe me mean meanwhile mhm might mine mm money more moreover morning
most mostly move much must my myself nah naturally near nearly need neither never nevertheless new
next nice nine nineteen ninety no nobody none nope nor normally not note nothing now nowadays
number obviously of off often oh ok okay old on once one only ooh oops open or originally other
others otherwise our ours out outside over overall pardon part people perfect perhaps personally
please plus possibly pretty probably put question quick quite rather read ready really recently
remember right said same say saying second secondly see seems send seriously seven seventeen
seventy several shall she should shouldn show similarly simple simply since six sixteen sixty small
so some somebody somehow someone something sometimes somewhere soon sorry sort sounds speaker
speaking start still stop such suddenly suppose sure take taking talk talking tell ten than thank
thanks that the their them then there therefore these they thing things think thinking third
thirteen thirty this those though thought thousand three through throughout thus till time to today
together tomorrow tonight too took totally towards true try trying turn turns twelve twenty twice
two typically ugh uh uhm ultimately um under understood unfortunately unless unlike until up upon us
use used using usually very wait want wanted was wasn watch we welcome well went were weren what
whatever when whenever where whereas wherever whether which while who whoa whoever whom whose why
with within without wonderful work working would wouldn wow write wrong yea yeah years yep yes
yesterday yet you your yours yourself yup zero monday tuesday wednesday thursday friday saturday
sunday january february march july september october november december
"""
COMMON = frozenset(_WORDS.split())
