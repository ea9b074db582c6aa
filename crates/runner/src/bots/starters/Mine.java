// A bot for Cake Arena. Two players take slices in turn, and the larger total wins.

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;

class Mine {
    static class Turn {
        long[] cake;    // the value of every slice, taken or not
        boolean isRing; // otherwise it is a row
        int[] moves;    // the indexes taken so far, by both players in turn
        int[] legal;    // any index to open a ring; otherwise the left end and the right end
        long game;      // the game's number; a game is new when `moves` has fewer than two entries
        long seed;      // seed your random numbers with this, and your games can be repeated
    }

    // Returns the index of the slice to take: one of `turn.legal`.
    // `coordinator play` shows what you print to System.err. Do not print to System.out.
    static int choose(Turn turn) {
        int best = turn.legal[0];
        for (int index : turn.legal) {
            if (turn.cake[index] > turn.cake[best]) best = index;
        }
        return best;
    }

    // The rest talks to the arena: each turn comes as a line of JSON, and is answered with a line.

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        System.out.flush();
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            Turn turn = new Turn();
            turn.cake = numbers(line, "cake");
            turn.isRing = line.contains("\"ring\"");
            turn.moves = indexes(line, "moves");
            turn.legal = indexes(line, "legal");
            turn.game = numbers(line, "game")[0];
            turn.seed = numbers(line, "seed")[0];
            System.out.println(choose(turn));
            System.out.flush();
        }
    }

    // The number, or the list of numbers, that `key` has.
    static long[] numbers(String line, String key) {
        int start = line.indexOf("\"" + key + "\":") + key.length() + 3;
        int end = line.indexOf('"', start);
        String text = line.substring(start, end < 0 ? line.length() : end);
        return Arrays.stream(text.split("[^-0-9]+"))
                .filter(word -> !word.isEmpty())
                .mapToLong(Long::parseLong)
                .toArray();
    }

    static int[] indexes(String line, String key) {
        return Arrays.stream(numbers(line, key)).mapToInt(index -> (int) index).toArray();
    }
}
