// A bot for Cake Arena. Two players take slices in turn, and the larger total wins.

class Mine {
    // Returns the index of the slice to take, which must be one of `turn.legal`.
    // Turn.java says what else a turn holds.
    static int choose(Turn turn) {
        int best = turn.legal[0];
        for (int index : turn.legal) {
            if (turn.cake[index] > turn.cake[best]) best = index;
        }
        return best;
    }
}
