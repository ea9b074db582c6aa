// The bare loop of Java. `mod.rs` says what it reads and prints.

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

public class Bare {
    static int answer;

    static Turn[] turnsOf(String line) {
        long[] numbers = Arrays.stream(line.split(" ")).mapToLong(Long::parseLong).toArray();
        long[] cake = Arrays.copyOf(numbers, numbers.length / 2);
        Turn[] turns = new Turn[cake.length / 2];
        for (int place = 0, at = cake.length; place < turns.length; place++, at += 2) {
            turns[place] = new Turn();
            turns[place].cake = cake;
            turns[place].legal = new int[] {(int) numbers[at], (int) numbers[at + 1]};
        }
        return turns;
    }

    static void play(Turn[] turns) {
        for (Turn turn : turns) answer += Search.choose(turn);
    }

    public static void main(String[] arguments) throws Exception {
        Turn[][] games = Files.lines(Paths.get("games.txt")).map(Bare::turnsOf).toArray(Turn[][]::new);
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + 1_000_000_000;
        for (long began; (began = threads.getCurrentThreadCpuTime()) < end; ) {
            for (Turn[] turns : games) play(turns);
            System.out.println((threads.getCurrentThreadCpuTime() - began) / 1e9);
        }
    }
}
