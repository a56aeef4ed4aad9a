"""Which English words can be what a text is about, in any trade. All are base forms in lower case."""

from actionmine.text.stopwords import word_set

# Words that any text might use, whatever its subject.
VAGUE = word_set(
    """
    thing stuff way lot bit kind sort type part case point fact idea reason issue problem matter situation
    experience place spot side aspect feature quality level amount piece example result chance option choice
    attempt effort expectation opinion review star rating complaint concern flaw drawback downside con pro
    plus minus product item one other rest none total end bottom top middle front world everywhere

    time day night week month year today tonight tomorrow tmrw yesterday morning afternoon evening weekend
    hour minute min mins hr hrs yr yrs sec second
    moment while past future ago monday tuesday wednesday thursday friday
    saturday sunday mon tue wed thu fri sun january february march april june july august september october
    november december jan feb mar apr aug sep sept oct nov dec

    people ppl person guy man men woman lady girl boy folk dude everyone anyone someone everybody anybody
    somebody anything something everything friend family wife husband mom mum dad mother father son
    daughter sister brother kid

    two three four five six seven eight nine ten zero half couple dozen hundred thousand million billion
    first last next third 1st 2nd 3rd

    get go come make take give put say tell ask know think see look want need try use keep let find feel
    seem mean happen become leave bring start begin stop turn hear believe guess wonder understand expect
    hope wish mention show send provide offer include continue do have be buy purchase own visit suppose
    decide consider notice realize remember forget figure receive require cause set add seek talk watch
    read tweet retweet follow live work run stand deal fix handle choose pick stay lose miss
    stick prefer

    still again even ever really actually already always back well much yet else maybe please pls plz okay
    yes yeah yep hey hello amp etc via gonna wanna gotta cuz coz tho thru thx thanx btw imo fyi asap omg
    wow haha hahaha lol bye dear sir

    new old big little whole entire different able sure real right due possible several full overall
    actual absolute complete main major certain usual general simple single extra multiple previous
    current original final recent similar specific particular available likely high low long short
    """
)

# Praise and blame that VADER's lexicon lacks.
VERDICTS = word_set(
    """
    absurd abysmal acceptable adequate appalling atrocious average avoid awful basic bogus brilliant
    crappy decent disapointed disapointing disappoint dissapointed dissapointing dreadful exceptional
    exquisite fabulous forgettable garbage gem godawful horrendous horrid impeccable incredible
    inconsistent inedible inferior junk kudos lackluster laughable legit lousy marginal mediocre
    meh memorable mess must nightmare nonexistent non-existent ordinary outrageous overrate overrated par
    passable pathetic phenomenal plain recommendation ridiculous rubbish shambles shameful shoddy shout
    shoutout smh so-so solid spectacular stellar sub-par subpar substandard tasty terrific top-notch trash
    unacceptable unbelievable underwhelm underwhelmed underwhelming unimpressed uninspired unique unreal
    unremarkable unsatisfactory unusable worth worthwhile wtf yuck yummy
    """
)

# VADER scores these, but they name a thing or an event, not a verdict on it.
SCORED_THINGS = word_set(
    """
    accident ache alarm alert arrest assault asset attack award bailout ban barrier benefit bias block bomb
    bonus boycott break bribe broken bug bully cancel cancer care casualty challenge championship charge
    charity collapse collision comedy credit crime crisis crash cut damage deadlock death debt defect
    defence defense deficit delay demonstration detention dirt dirty dispute disruption drop emergency
    energy entertainment error fatigue festival fire fit flu foreclosure fraud freeze gift grant growth
    guarantee gun harassment holiday humor humour injury interruption justice lag lawsuit leak lobby
    loyalty noisy novel number outage overcharge pain party pay penalty pollution postpone poverty
    pressure prison profit promotion protest racism rash recession refund reject rejection restriction
    reward riot robbery safety scam scandal security share shortage smell smog spam stall steal stench
    strike stutter support suspend suspension terrorism theft unemployment value violence war
    warning weapon withdrawal
    """
)

# Verbs that say little without their object, or that tell what the writer will do about a trouble.
NO_NAMES = word_set("drop return")
