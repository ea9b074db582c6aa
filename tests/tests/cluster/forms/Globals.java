class Globals {
    static long[] cake;

    static int choose(Turn turn) {
        if (turn.moves.length < 2) cake = turn.cake.clone();
        int best = turn.legal[0];
        for (int index : turn.legal) {
            if (cake[index] > cake[best]) best = index;
        }
        return best;
    }
}
