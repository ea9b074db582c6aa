cake = []


def choose(turn):
    if len(turn.moves) < 2:
        cake[:] = turn.cake
    return max(turn.legal, key=cake.__getitem__)
