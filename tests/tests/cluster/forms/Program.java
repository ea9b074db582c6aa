import java.util.Arrays;
import java.util.Scanner;

class Program {
    static int[] list(String line, String key) {
        String numbers = line.split("\"" + key + "\":\\[")[1].split("]")[0];
        return Arrays.stream(numbers.split(",")).mapToInt(Integer::parseInt).toArray();
    }

    public static void main(String[] arguments) {
        System.out.println("ready");
        for (Scanner in = new Scanner(System.in); in.hasNextLine(); ) {
            String line = in.nextLine();
            int[] cake = list(line, "cake");
            int[] legal = list(line, "legal");
            int best = legal[0];
            for (int index : legal) {
                if (cake[index] > cake[best]) best = index;
            }
            System.out.println(best);
        }
    }
}
