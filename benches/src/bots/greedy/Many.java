public class Many {
    static final boolean INTERLEAVE_GAMES = true;

    static int choose(Turn turn) {
        int best = turn.legal[0];
        for (int slice : turn.legal) {
            if (turn.cake[slice] > turn.cake[best]) best = slice;
        }
        return best;
    }
}
