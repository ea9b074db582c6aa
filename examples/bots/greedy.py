"""Takes the largest slice that it may."""

import json
import sys

print("ready", flush=True)
for line in sys.stdin:
    turn = json.loads(line)
    cake = turn["cake"]
    print(max(turn["legal"], key=lambda index: cake[index]), flush=True)
