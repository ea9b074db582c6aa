// Plays a `choose` method in Java. Its arguments name the classes of the bot's main file.
// It fills a turn by the names of its fields, as the bot's `Turn` may be in any package.

package cakearena;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

public final class Launcher {
    private static final int NAME_BYTES = 40;
    private static final int ORDER_BYTES = 72;
    private static final int LONGEST_CAUSE = 200;
    private static final int SHOWN_FRAMES = 8;

    /** `Replay` makes its constants from this one. */
    static Launcher running;

    static final class Game {
        Object turn;
        long seed;
        long[] cake;
        int[] moves;
        int moveCount;

        /** Lists the legal slices. `left` is negative if all are legal. */
        int[] legal(int left, int right) {
            if (left >= 0) return new int[] {left, right};
            int[] all = new int[cake.length];
            for (int index = 0; index < all.length; index++) all[index] = index;
            return all;
        }
    }

    private final FileInputStream nothing = new FileInputStream("/dev/null");
    private final FileInputStream fromHost;
    private final FileOutputStream toHost;
    private final List<Random> generators = defaultGenerators();
    final Method choose;
    private final Constructor<?> newTurn;
    private final TurnField cake, legal, moves, isRing, number, seed, params;
    private final TurnField goal, isLeast, order, headStart, mine, firstTurn;
    private ByteBuffer request = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
    private Game[] games;
    /** How many moves go before the bot's first. */
    private int firstMove;

    private Launcher(Method choose) throws ReflectiveOperationException, IOException {
        // Whatever the bot prints is debug text, and it has nothing to read.
        fromHost = new FileInputStream(redirect(FileDescriptor.in, nothing.getFD()));
        toHost = new FileOutputStream(redirect(FileDescriptor.out, FileDescriptor.err));
        System.setOut(System.err);
        this.choose = choose;
        choose.setAccessible(true);
        Class<?> turn = choose.getParameterTypes()[0];
        newTurn = turn.getDeclaredConstructor();
        newTurn.setAccessible(true);
        cake = new TurnField(turn, "cake");
        legal = new TurnField(turn, "legal");
        moves = new TurnField(turn, "moves");
        isRing = new TurnField(turn, "isRing");
        number = new TurnField(turn, "game");
        seed = new TurnField(turn, "seed");
        params = new TurnField(turn, "params");
        goal = new TurnField(turn, "goal");
        isLeast = new TurnField(turn, "isLeast");
        order = new TurnField(turn, "turns");
        headStart = new TurnField(turn, "headStart");
        mine = new TurnField(turn, "mine");
        firstTurn = new TurnField(turn, "firstTurn");
    }

    /** A bot's own copy of the class may lack a field that the bot does not read. */
    private static final class TurnField {
        private final Field field;

        TurnField(Class<?> turn, String name) {
            field = fieldOf(turn, name);
        }

        void set(Object turn, Object value) throws IllegalAccessException {
            if (field != null) field.set(turn, value);
        }
    }

    /** Makes `stream` lead where `target` does, and returns where it led before. */
    private static FileDescriptor redirect(FileDescriptor stream, FileDescriptor target)
            throws IllegalAccessException {
        Field number = fieldOf(FileDescriptor.class, "fd");
        FileDescriptor before = new FileDescriptor();
        number.set(before, number.get(stream));
        number.set(stream, number.get(target));
        return before;
    }

    /** Returns null if there is none. */
    static Field fieldOf(Class<?> type, String name) {
        for (Field field : type.getDeclaredFields()) {
            if (field.getName().equals(name)) {
                field.setAccessible(true);
                return field;
            }
        }
        return null;
    }

    public static void main(String[] classNames) throws Throwable {
        List<Class<?>> classes = new ArrayList<>();
        for (String name : classNames) {
            classes.add(Class.forName(name, false, Launcher.class.getClassLoader()));
        }
        try {
            Launcher launcher = new Launcher(findChoose(classes));
            running = launcher;
            // The bot's static fields are set now, and may draw random numbers.
            launcher.seedGenerators(new Game());
            Class.forName(launcher.choose.getDeclaringClass().getName());
            launcher.send(interleaves(classes) ? "ready choose interleaved" : "ready choose");
            while (launcher.receive()) launcher.send(launcher.reply());
        } catch (ExceptionInInitializerError error) {
            // The last line of stderr stands for the cause.
            System.err.println(report(error.getCause()));
        } catch (NoSuchMethodException error) {
            System.err.println(error);
        }
        // The bot's own threads would keep the process alive.
        System.exit(1);
    }

    private static Method findChoose(List<Class<?>> classes) throws NoSuchMethodException {
        for (Class<?> type : classes) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals("choose")
                        && Modifier.isStatic(method.getModifiers())
                        && method.getParameterCount() == 1
                        && method.getParameterTypes()[0].getSimpleName().equals("Turn")) {
                    return method;
                }
            }
        }
        throw new NoSuchMethodException("static int choose(Turn turn)");
    }

    private static boolean interleaves(List<Class<?>> classes) throws IllegalAccessException {
        for (Class<?> type : classes) {
            Field field = fieldOf(type, "INTERLEAVE_GAMES");
            if (field != null && Modifier.isStatic(field.getModifiers())) {
                return Boolean.TRUE.equals(field.get(null));
            }
        }
        return false;
    }

    /** The generators behind Math.random and Collections.shuffle, which no method can seed. */
    private static List<Random> defaultGenerators() throws ReflectiveOperationException {
        // This makes the second generator.
        Collections.shuffle(new ArrayList<>());
        Class<?> holder = Class.forName("java.lang.Math$RandomNumberGeneratorHolder");
        List<Random> found = new ArrayList<>();
        for (Class<?> type : new Class<?>[] {holder, Collections.class}) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getType() == Random.class) {
                    field.setAccessible(true);
                    found.add((Random) field.get(null));
                }
            }
        }
        return found;
    }

    /** Each turn has its own seeds, so that a game draws the same numbers beside any other games. */
    void seedGenerators(Game game) {
        for (int at = 0; at < generators.size(); at++) {
            // Similar seeds would give similar first numbers, so their bits are mixed.
            long bits = game.seed + (2L * game.moveCount + at + 1) * 0x9e3779b97f4a7c15L;
            bits = (bits ^ bits >>> 30) * 0xbf58476d1ce4e5b9L;
            bits = (bits ^ bits >>> 27) * 0x94d049bb133111ebL;
            generators.get(at).setSeed(bits ^ bits >>> 31);
        }
    }

    private void send(String line) throws IOException {
        System.err.flush();
        toHost.write(line.concat("\n").getBytes(StandardCharsets.UTF_8));
    }

    /** Returns false if the host has gone. The host waits for each reply, so no read goes too far. */
    private boolean receive() throws IOException {
        int wanted = Integer.BYTES;
        for (int count = 0; count < wanted; ) {
            int read = fromHost.read(request.array(), count, request.capacity() - count);
            if (read < 0) return false;
            count += read;
            if (count >= Integer.BYTES) wanted = Integer.BYTES + request.getInt(0);
            if (wanted > request.capacity()) {
                byte[] larger = Arrays.copyOf(request.array(), wanted);
                request = ByteBuffer.wrap(larger).order(ByteOrder.LITTLE_ENDIAN);
            }
        }
        request.position(Integer.BYTES);
        return true;
    }

    private void beginGames(int count) throws ReflectiveOperationException {
        boolean areRings = request.getInt() != 0;
        boolean smallerWins = request.getInt() != 0;
        firstMove = request.getInt();
        boolean[] allMine = new boolean[request.getInt()];
        String letters = readText(ORDER_BYTES);
        for (int move = 0; move < allMine.length; move++) allMine[move] = request.get() != 0;
        Map<String, Double> values = new LinkedHashMap<>();
        for (long left = request.getLong(); left > 0; left--) {
            values.put(readText(NAME_BYTES), request.getDouble());
        }
        games = new Game[count];
        for (int place = 0; place < count; place++) {
            Game game = new Game();
            games[place] = game;
            game.turn = newTurn.newInstance();
            number.set(game.turn, request.getLong());
            game.seed = request.getLong();
            headStart.set(game.turn, request.getLong());
            game.cake = new long[(int) request.getLong()];
            game.moves = new int[game.cake.length];
            for (int index = 0; index < game.cake.length; index++) {
                game.cake[index] = request.getLong();
            }
            seed.set(game.turn, game.seed);
            isRing.set(game.turn, areRings);
            goal.set(game.turn, smallerWins ? "least" : "most");
            isLeast.set(game.turn, smallerWins);
            order.set(game.turn, letters);
            mine.set(game.turn, Arrays.copyOf(allMine, game.cake.length));
            params.set(game.turn, new LinkedHashMap<>(values));
        }
    }

    private String readText(int count) {
        byte[] bytes = new byte[count];
        request.get(bytes);
        // `trim` also removes the zeros after the text.
        return new String(bytes, StandardCharsets.UTF_8).trim();
    }

    int[] readInts(int count) {
        int[] numbers = new int[count];
        for (int at = 0; at < count; at++) numbers[at] = request.getInt();
        return numbers;
    }

    private String reply() throws Throwable {
        int newGames = request.getInt();
        int turns = request.getInt();
        int newMoves = request.getInt();
        if (newGames > 0) beginGames(newGames);
        if (turns == 0) return Replay.reply(this, games, newMoves);
        int[] places = readInts(turns);
        for (int place : places) {
            Game game = games[place];
            for (int at = 0; at < newMoves; at++) game.moves[game.moveCount++] = request.getInt();
        }
        int[] left = readInts(turns);
        int[] right = readInts(turns);
        StringBuilder answers = new StringBuilder();
        try {
            for (int at = 0; at < turns; at++) {
                Object answer = play(games[places[at]], left[at], right[at]);
                answers.append(at == 0 ? '[' : ',');
                if (answer instanceof Integer) answers.append((int) (Integer) answer);
                else if (answer instanceof Number || answer == null) answers.append(answer);
                else answers.append(quoted(answer.toString()));
            }
        } catch (InvocationTargetException error) {
            return quoted(report(error.getCause()));
        }
        return answers.append(']').toString();
    }

    private Object play(Game game, int left, int right) throws ReflectiveOperationException {
        cake.set(game.turn, game.cake.clone());
        moves.set(game.turn, Arrays.copyOf(game.moves, game.moveCount));
        legal.set(game.turn, game.legal(left, right));
        firstTurn.set(game.turn, game.moveCount == firstMove);
        seedGenerators(game);
        return choose.invoke(null, game.turn);
    }

    /** Prints the first frames of the stack, without those of this file, and returns a summary. */
    private static String report(Throwable error) {
        List<StackTraceElement> frames = new ArrayList<>();
        for (StackTraceElement frame : error.getStackTrace()) {
            String type = frame.getClassName();
            boolean isOurs = type.startsWith("cakearena.") || type.contains(".reflect.");
            if (!isOurs && frames.size() < SHOWN_FRAMES) frames.add(frame);
        }
        error.setStackTrace(frames.toArray(new StackTraceElement[0]));
        error.printStackTrace();
        return error.toString();
    }

    /** The beginning of a text, as a JSON string. */
    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char letter : text.substring(0, Math.min(text.length(), LONGEST_CAUSE)).toCharArray()) {
            if (letter == '"' || letter == '\\') json.append('\\');
            json.append(letter < ' ' ? ' ' : letter);
        }
        return json.append('"').toString();
    }
}
