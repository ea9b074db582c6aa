package school.cake;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Arrays;

public class Probe {
    static long mixed;

    static void mix(long number) {
        mixed = Math.floorMod(mixed * 31 + number, 1009L);
    }

    static class Inner {
        private static int choose(Turn turn) throws IOException {
            if (System.in.read() >= 0) System.exit(3);
            System.out.println("debug");
            new FileOutputStream(FileDescriptor.out).write('x');
            int calls = (Integer) turn.notes.getOrDefault("calls", 0) + 1;
            turn.notes.put("calls", calls);
            mixed = 0;
            mix(turn.game);
            mix(turn.seed);
            mix(turn.isRing ? 1 : 0);
            mix(calls);
            mix((long) (turn.param("edge", 0) * 4));
            mix((long) turn.param("ed", 7));
            mix(turn.goal.length());
            mix(turn.isLeast ? 1 : 0);
            mix(turn.headStart);
            mix(turn.firstTurn ? 1 : 0);
            turn.turns.chars().forEach(Probe::mix);
            for (boolean isMine : turn.mine) mix(isMine ? 1 : 0);
            for (long value : turn.cake) mix(value);
            for (int index : turn.moves) mix(index);
            for (int index : turn.legal) mix(index);
            // The arrays are copies.
            Arrays.sort(turn.cake);
            Arrays.sort(turn.moves);
            return turn.legal[(int) mixed % turn.legal.length];
        }
    }

    public static void main(String[] words) {
        System.exit(3);
    }
}
