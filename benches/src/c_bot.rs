//! A bot that takes time but next to no CPU, so that one machine can hold many workers.

use cake_tests::{Output, Sandbox};
use std::time::Duration;

const SOURCE: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(void) {
    static char line[4096];
    puts("ready");
    while (fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) {
        usleep(SLEEP);
        printf("%d\n", atoi(strstr(line, "\"legal\":[") + 9));
    }
}
"#;

/// Makes the program `name`, which sleeps and then takes the first legal slice.
pub fn compile(sandbox: &Sandbox, name: &str, sleep: Duration) {
    let source = sandbox.write("bot.c", SOURCE);
    let sleep = format!("-DSLEEP={}", sleep.as_micros());
    let mut compiler = sandbox.command("cc");
    Output::of(compiler.args(["-O2", &sleep, "-o", name]).arg(source)).success();
}
