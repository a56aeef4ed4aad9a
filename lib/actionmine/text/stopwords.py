"""English function words, in lower case with straight apostrophes."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATED_AUXILIARIES = frozenset(
    stem + ending
    for stem in word_set(
        "ai are ca could did does do had has have is might must need sha should was were wo would"
    )
    for ending in ("n't", "nt")
) | {"cannot"}

NEGATIONS = NEGATED_AUXILIARIES | word_set(
    "n't neither never no nobody none nope nor not nothing nowhere without"
)

# No negation is here, and no word of VADER's lexicon: both carry sentiment.
STOP_WORDS = word_set(
    """
    a an the this that these those each every either both all any some such other another own same
    few many much more most

    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    who whom whose which what when where why how

    am is are was were be been being have has had having do does did doing
    will would shall should can could may might must

    i'm i've i'll i'd we're we've we'll we'd you're you've you'll you'd he's he'll he'd she's she'll she'd
    it's it'll it'd they're they've they'll they'd
    that's that'll there's here's what's who's where's how's let's
    im ive youre youve theyre thats theres whats hes shes

    about above across after along among around as at before behind below between by down during for from
    in into of off on onto out over per since through till to toward towards
    under until up upon via with within

    and or but if because so than then though although while whether
    also here there just now once only too very

    d ll m re s t ve u ur r ya rt w
    """
)
