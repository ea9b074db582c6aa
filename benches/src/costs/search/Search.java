public class Search {
    static final int DEPTH = 1;

    /** The margin of whoever is to move between these two ends, over the next `depth` moves. */
    static long margin(long[] cake, int left, int right, int depth) {
        if (depth == 0) return 0;
        if (left == right) return cake[left];
        return Math.max(byLeft(cake, left, right, depth - 1), byRight(cake, left, right, depth - 1));
    }

    static long byLeft(long[] cake, int left, int right, int depth) {
        return cake[left] - margin(cake, left + 1 == cake.length ? 0 : left + 1, right, depth);
    }

    static long byRight(long[] cake, int left, int right, int depth) {
        return cake[right] - margin(cake, left, (right == 0 ? cake.length : right) - 1, depth);
    }

    static int choose(Turn turn) {
        int left = turn.legal[0];
        int right = turn.legal[turn.legal.length - 1];
        long byLeft = byLeft(turn.cake, left, right, DEPTH);
        return byLeft >= byRight(turn.cake, left, right, DEPTH) ? left : right;
    }
}
