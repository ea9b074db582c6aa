//! A class's hand-ins, as they come, through to the report.

use crate::*;

const ZOE: &str = "O'Brien, Zoë (2)";

const JAVASCRIPT: &str = "const { best } = require('./lib/best');\n\
    function choose(turn) { console.log('thinking'); return best(turn); }\n";
const BEST: &str = "exports.best = t => t.legal.reduce((a, b) => t.cake[b] > t.cake[a] ? b : a);";

const JAVA: &str = r#"package hw.three;
import java.util.*;
// Größe
public class Player {
    static long[] list(String line, String key) {
        String items = line.split("\"" + key + "\":\\[")[1].split("]")[0];
        return Arrays.stream(items.split(",")).mapToLong(Long::parseLong).toArray();
    }
    public static void main(String[] args) {
        System.out.println("ready");
        for (Scanner in = new Scanner(System.in); in.hasNextLine();) {
            String line = in.nextLine();
            long[] cake = list(line, "cake"), legal = list(line, "legal");
            long best = legal[0];
            for (long i : legal) if (cake[(int) i] > cake[(int) best]) best = i;
            System.out.println(best);
        }
    }
}
"#;

/// C that is C++ too.
const C_MAIN: &str = r#"#include <stdio.h>
#include "list.h"
int main(void) {
    char line[4096];
    long cake[64], legal[64];
    puts("ready");
    while (fflush(stdout), fgets(line, sizeof line, stdin)) {
        list(line, "\"cake\":[", cake);
        int count = list(line, "\"legal\":[", legal), best = 0;
        for (int i = 0; i < count; i++) if (cake[legal[i]] > cake[legal[best]]) best = i;
        printf("%ld\n", legal[best]);
    }
}
"#;
const C_HEADER: &str = "int list(char *line, const char *key, long *items);\n";
const C_LIST: &str = r#"#include <stdlib.h>
#include <string.h>
int list(char *line, const char *key, long *items) {
    int count = 0;
    for (char *at = strstr(line, key) + strlen(key) - 1; *at != ']';) items[count++] = strtol(at + 1, &at, 10);
    return count;
}
"#;

fn from_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

fn write_class(sandbox: &Sandbox) {
    let write = |name: &str, contents: &[u8]| sandbox.write(&format!("class/{name}"), contents);
    let reads_data = "import helper\nSIGN = int(open('data/sign.txt').read())\n\
                      def choose(turn):\n    return helper.best(turn, SIGN)\n";
    let helper =
        "def best(turn, sign):\n    return max(turn.legal, key=lambda i: sign * turn.cake[i])\n";
    let zoe = zipped(&[
        ("__MACOSX/hw3/._player.py", "\0\u{5}"),
        ("hw3/player.py", &from_windows(reads_data)),
        ("hw3/helper.py", helper),
        (
            "hw3/test_player.py",
            "from player import choose\nassert False",
        ),
        ("hw3\\data\\sign.txt", "1\r\n"),
        ("Report.pdf", "%PDF"),
    ]);
    write(&format!("{ZOE}.zip"), &zoe);
    write("=cmd|<b>x.PY", CHOOSE.as_bytes());
    write("greedy.py", PROGRAM.as_bytes());
    write("Иван_17_file_/bot.zip", &zipped(&[("greedy.py", PROGRAM)]));
    write("node/bot.js", JAVASCRIPT.as_bytes());
    write("node/lib/best.js", BEST.as_bytes());
    write("node/node_modules/x/main.js", b"function choose() {}");
    write("müller_Player-1.java", from_windows(JAVA).as_bytes());
    for (folder, extension) in [("in c", "c"), ("in c++ too", "cpp")] {
        let main = from_windows(C_MAIN);
        write(&format!("{folder}/src/-bot.{extension}"), main.as_bytes());
        write(&format!("{folder}/src/list.{extension}"), C_LIST.as_bytes());
        write(&format!("{folder}/src/list.h"), C_HEADER.as_bytes());
        write(&format!("{folder}/src/test.{extension}"), b"int main() {}");
        write(&format!("{folder}/src/a.out"), b"\x7fELF");
    }
    write(
        "Tiny.wasm",
        include_bytes!("../../../examples/bots/minimax.wasm"),
    );
    write(".DS_Store", b"");
    write("__MACOSX/._node", b"");
    write("Late Larry.py", b"def choose(turn)\n");
    write("grades.csv", b"name,mark\n");
}

#[test]
fn messy_hand_ins_in_every_language_play_as_they_were_meant_to() {
    let sandbox = Sandbox::new();
    write_class(&sandbox);
    let grid = "submit --bots class --first @bots,greedy,minimax --second dp --skip-broken";
    let report = play(&sandbox, grid);

    let entries = ["id", "display_name", "language"].map(|key| column(&report["entries"], key));
    let entries = (0..entries[0].len()).map(|row| entries.each_ref().map(|column| column[row]));
    assert_eq!(
        entries.collect::<Vec<_>>(),
        [
            ["cmd-b-x", "=cmd|<b>x", "python"],
            ["greedy-entry", "greedy", "python"],
            ["in-c", "in c", "c"],
            ["in-c-too", "in c++ too", "cpp"],
            ["ivan_17_file_", "Иван_17_file_", "python"],
            ["muller_player-1", "müller_Player-1", "java"],
            ["node", "node", "javascript"],
            ["obrien-zoe-2", ZOE, "python"],
            ["tiny", "Tiny", "wasm"],
        ],
        "{}",
        report["skipped"]
    );
    let hashes = column(&report["entries"], "bot_hash");
    assert_eq!(hashes[1], hashes[4], "the same file, alone and in a zip");
    let digests = column(&report["cells"], "digest");
    assert_eq!(digests[..8], [digests[9]; 8]);
    assert_eq!(digests[8], digests[10]);

    let skipped = &report["skipped"];
    assert_eq!(
        column(skipped, "display_name"),
        ["grades.csv", "Late Larry"]
    );
    let causes = column(skipped, "cause");
    assert!(
        causes[0].contains("no source file") && causes[1].contains("SyntaxError"),
        "{causes:?}"
    );

    let shown = |format: &str| run(&sandbox, &format!("report last --format {format}")).success();
    let (table, page, csv) = (shown("table"), shown("html"), shown("csv"));
    let is_beside_id = |line: &str| line.contains("obrien-zoe-2") && line.contains(ZOE);
    assert!(table.lines().any(is_beside_id), "{table}");
    assert!(table.contains("late-larry (Late Larry) was left out"));
    assert!(page.contains("=cmd|&lt;b&gt;x") && !page.contains("<b>x"));
    assert!(csv.contains(",'=cmd|<b>x,") && csv.contains(&format!(",\"{ZOE}\",")));

    for name in ["obrien-zoe-2", ZOE] {
        let game = sandbox.json(&["replay", "last", "--first", name, "--second=dp", "--game=3"]);
        assert_eq!(game["first"], "obrien-zoe-2");
    }
    let games = run(&sandbox, "export last --format csv").success();
    assert_eq!(games.matches("obrien-zoe-2").count(), 4);
}

#[test]
fn a_folder_alone_gives_a_round_robin() {
    let sandbox = Sandbox::new();
    sandbox.write("class/ada.py", CHOOSE);
    sandbox.write("class/bob.py", CHOOSE);
    let seats = |command| {
        let cells = &play(&sandbox, command)["cells"];
        ["first", "second"].map(|seat| column(cells, seat).join(" "))
    };
    let all = ["ada ada bob bob", "ada bob ada bob"];
    assert_eq!(seats("submit --bots class/"), all);
    assert_eq!(seats("submit --bots class --dry-run"), all);
    assert_eq!(
        seats("submit --bots class --second dp"),
        ["ada bob", "dp dp"]
    );
    assert!(seats("submit --bots class --grid paper")[0].starts_with("greedy"));
}
