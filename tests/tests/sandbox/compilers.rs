//! Compilers are confined and limited, and their errors are readable.

use crate::support::Class;
use cake_tests::Output;
use std::process::Command;

#[test]
fn a_compile_error_shows_its_place_and_no_temporary_path() {
    let class = Class::new();
    class.write("twice/helper.c", "int f(void) { return 1; }");
    class.write(
        "twice/main.c",
        "int f(void) { return 0; } int main(void) {}",
    );
    let twice = class.assert_problem("./twice", "multiple definition of `f'");
    assert!(!twice.contains("cake-arena-bots"), "{twice}");
    let java = "public class Bot {\npublic static void main(String[] words) { int x = y; } }";
    for (file, source, expected) in [
        (
            "typo.c",
            "int main(void) {\nreturn y; }",
            "compile: typo.c:2:8: error",
        ),
        (
            "unlinked.cpp",
            "int f(); int main() { return f(); }",
            "undefined reference to `f()'",
        ),
        (
            "Bot.java",
            java,
            "compile: Bot.java:2: error: cannot find symbol; symbol: variable y",
        ),
    ] {
        class.write(file, source);
        let problem = class.assert_problem(file, expected);
        assert!(!problem.contains("cake-arena-bots"), "{problem}");
    }
}

#[test]
fn a_compiler_reads_no_file_of_a_classmate() {
    for class in [Class::new(), Class::new().at_abi_1().unprivileged()] {
        let theirs = class.write("classmate/answers.h", "int answer;");
        let embedded = format!("__asm__({:?});", format!(".incbin {theirs:?}"));
        for (line, expected) in [
            (format!("#include {theirs:?}"), "Permission denied"),
            (embedded, "answers.h"),
        ] {
            class.write("thief.c", format!("{line}\nint main(void) {{}}"));
            class.run(compiling(&class, "thief.c")).success();
            let problem = class.assert_problem("thief.c", "does not compile");
            assert!(problem.contains(expected), "{problem}");
        }
    }
}

fn compiling(class: &Class, file: &str) -> Command {
    let mut command = class.command("cc");
    command.args(["-c", file]);
    command
}

#[test]
fn a_compiler_is_stopped_at_its_limits() {
    let class = Class::new();
    let doubled: String = (1..40)
        .map(|level| format!("#define M{level} M{0} M{0}\n", level - 1))
        .collect();
    for (source, expected) in [
        ("#include \"/dev/zero\"".to_owned(), "Permission denied"),
        (
            "char big[1 << 28] = {1};".to_owned(),
            "needs more than 64 MiB for a file",
        ),
        (
            format!("#define M0 1,\n{doubled}#define ID(x...) x\nint a[] = {{ID(M39)}};"),
            "of memory",
        ),
    ] {
        class.write("bomb.c", format!("{source}\nint main(void) {{}}"));
        class.assert_problem("bomb.c", expected);
    }
}

#[test]
fn a_compiler_does_not_wait_for_input() {
    let class = Class::new();
    class.write(
        "patient.c",
        "#include \"/dev/stdin\"\nint main(void) { return 7; }",
    );
    class.assert_problem("patient.c", "exited with code 7");
}

const PROCESSOR: &str = r#"
import java.util.Set;
import javax.annotation.processing.*;
import javax.lang.model.element.TypeElement;
public class Processor extends AbstractProcessor {
    static { Runtime.getRuntime().halt(9); }
    public boolean process(Set<? extends TypeElement> types, RoundEnvironment round) { return false; }
}
class Library { static int seven() { return 7; } }"#;

#[test]
fn a_jar_is_a_library_and_its_annotation_processor_does_not_run() {
    let class = Class::new();
    let run = |words: &str| {
        let (program, arguments) = words.split_once(' ').unwrap();
        Output::of(class.command(program).args(arguments.split(' ')))
    };
    class.write("Processor.java", PROCESSOR);
    class.write(
        "jar/META-INF/services/javax.annotation.processing.Processor",
        "Processor",
    );
    let bot = "public class Bot { public static void main(String[] words) { System.exit(Library.seven()); } }";
    class.write("entry/Bot.java", bot);
    run("javac -d jar Processor.java").success();
    run("jar cf entry/lib.jar -C jar .").success();
    assert_eq!(
        run("javac -processorpath entry/lib.jar entry/Bot.java").code,
        9
    );
    class.assert_problem("./entry", "exited with code 7");
}
