// Times a `choose` method on recorded games.
// The turns' arrays are made before the clock starts, so that only the calls of `choose` are timed.

package cakearena;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Field;
import java.util.Arrays;

final class Replay {
    /** The JVM's own threads use less than this in a replay. */
    private static final long IDLE_NANOS = 200_000;

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    // The JIT compiler makes plain calls and stores of these, as they are constants.
    private static final MethodHandle CHOOSE = chooser();
    private static final MethodHandle SET_CAKE = setter("cake");
    private static final MethodHandle SET_MOVES = setter("moves");
    private static final MethodHandle SET_LEGAL = setter("legal");
    private static final MethodHandle SET_FIRST_TURN = setter("firstTurn");
    /** The bot's answers are kept here, lest the JIT compiler drop the work behind them. */
    static Object answer;

    /** One call of `choose`. */
    private static final class Step {
        Object turn;
        Object cake;
        Object moves;
        Object legal;
        Object firstTurn;
    }

    private final Step[] steps;
    private int stepCount;
    /** The least that passes between two readings of the clock. */
    private long reading = Long.MAX_VALUE;
    private long total;
    private long slowest;

    private Replay(int stretch) {
        steps = new Step[stretch];
        for (int count = 0; count < 16; count++) {
            long before = THREADS.getCurrentThreadCpuTime();
            reading = Math.min(reading, THREADS.getCurrentThreadCpuTime() - before);
        }
    }

    private static MethodHandle chooser() {
        try {
            MethodHandle choose = MethodHandles.lookup().unreflect(Launcher.running.choose);
            return choose.asType(MethodType.methodType(Object.class, Object.class));
        } catch (IllegalAccessException error) {
            throw new IllegalStateException(error);
        }
    }

    private static MethodHandle setter(String name) {
        MethodType type = MethodType.methodType(void.class, Object.class, Object.class);
        Field field = Launcher.fieldOf(Launcher.running.choose.getParameterTypes()[0], name);
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            if (field == null) return lookup.findStatic(Replay.class, "setNothing", type);
            return lookup.unreflectSetter(field).asType(type);
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    /** A bot's own copy of `Turn` may lack a field that the bot does not read. */
    private static void setNothing(Object turn, Object value) {}

    /** Answers a replay of `games`. What follows them in the request is read from `launcher`. */
    static String reply(Launcher launcher, Launcher.Game[] games, int stretch) throws Throwable {
        long startedThreads = THREADS.getTotalStartedThreadCount();
        long othersBefore = nanosOfOtherThreads();
        Replay replay = new Replay(stretch);
        int lead = launcher.readInts(1)[0];
        replay.time(launcher, games, 0, lead);
        replay.time(launcher, games, lead, games.length);
        // The clock is that of this thread, as the process's would count the JIT compiler.
        boolean hasHelpers = THREADS.getTotalStartedThreadCount() != startedThreads
                || nanosOfOtherThreads() - othersBefore > IDLE_NANOS + replay.total / 20;
        if (hasHelpers) return "[]";
        return new StringBuilder("[")
                .append(replay.total).append(',').append(replay.slowest).append(']').toString();
    }

    private static long nanosOfOtherThreads() {
        long nanos = 0;
        for (long thread : THREADS.getAllThreadIds()) {
            if (thread != Thread.currentThread().getId()) nanos += THREADS.getThreadCpuTime(thread);
        }
        return nanos;
    }

    /** Times the games from `place` up to `end`, in place of all earlier ones. */
    private void time(Launcher launcher, Launcher.Game[] games, int place, int end) throws Throwable {
        total = 0;
        slowest = 0;
        for (; place < end; place++) {
            Launcher.Game game = games[place];
            // A game's notes must not outlive it.
            games[place] = null;
            game.moves = launcher.readInts(game.cake.length);
            int[] turns = launcher.readInts(3 * launcher.readInts(1)[0]);
            launcher.seedGenerators(game);
            for (int at = 0; at < turns.length; at += 3) {
                Step step = new Step();
                step.turn = game.turn;
                step.cake = game.cake.clone();
                step.moves = Arrays.copyOf(game.moves, turns[at]);
                step.legal = game.legal(turns[at + 1], turns[at + 2]);
                step.firstTurn = at == 0;
                steps[stepCount++] = step;
                if (stepCount == steps.length) timeSteps();
            }
        }
        if (stepCount > 0) timeSteps();
    }

    private void timeSteps() throws Throwable {
        long before = THREADS.getCurrentThreadCpuTime();
        play(steps, stepCount);
        long nanos = Math.max(THREADS.getCurrentThreadCpuTime() - before - reading, 0);
        stepCount = 0;
        total += nanos;
        slowest = Math.max(slowest, nanos);
    }

    private static void play(Step[] steps, int count) throws Throwable {
        for (int at = 0; at < count; at++) {
            Step step = steps[at];
            steps[at] = null;
            SET_CAKE.invokeExact(step.turn, step.cake);
            SET_MOVES.invokeExact(step.turn, step.moves);
            SET_LEGAL.invokeExact(step.turn, step.legal);
            SET_FIRST_TURN.invokeExact(step.turn, step.firstTurn);
            answer = (Object) CHOOSE.invokeExact(step.turn);
        }
    }
}
