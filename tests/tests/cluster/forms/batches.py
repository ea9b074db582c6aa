import json
import sys

print("ready batch", flush=True)
for line in sys.stdin:
    request = json.loads(line)
    if "games" in request:
        cakes = [game["cake"] for game in request["games"]]
        turns = [(game["cake"], game["legal"]) for game in request["games"]]
    else:
        active = [cakes[place] for place in request["active"]]
        turns = zip(active, request["legal"], strict=True)
    print([max(legal, key=cake.__getitem__) for cake, legal in turns], flush=True)
