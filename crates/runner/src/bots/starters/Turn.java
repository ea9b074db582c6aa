// What Cake Arena gives to `choose`.
// This copy is for your editor and your own tests. The arena has its own.

public class Turn {
    /** The value of every slice, taken or not. This array and the next two are copies, which you may change. */
    public long[] cake;
    /** Any index to open a ring; otherwise the left end and the right end. */
    public int[] legal;
    /** The indexes that both players have taken so far, in order. */
    public int[] moves;
    /** Otherwise the cake is a row. */
    public boolean isRing;
    /** This is "most" if the larger sum wins, and "least" if the smaller does. */
    public String goal = "most";
    /** Whether the goal is "least". */
    public boolean isLeast;
    /** The order of turns, which repeats. A is the first player. */
    public String turns = "AB";
    /** Points in the second player's favour. */
    public long headStart;
    /** For each move of the game, whether it is yours. */
    public boolean[] mine;
    /** Whether this is your first move of the game. */
    public boolean firstTurn;
    /** The game's number. */
    public long game;
    /** The arena seeds Math.random and Collections.shuffle from this. Seed a Random yourself. */
    public long seed;
    /** The bot's parameters, such as depth in `Mine.java:depth=3`. */
    public java.util.Map<String, Double> params = java.util.Collections.emptyMap();
    /** This is empty when a game begins, and lasts for that game. */
    public java.util.Map<Object, Object> notes = new java.util.HashMap<>();

    /** The value of a parameter, or `fallback` if the bot was not given it. */
    public double param(String name, double fallback) {
        return params.getOrDefault(name, fallback);
    }
}
