//! Starting a bots file's bot that is not confined.

use crate::support::{Class, PLAY};
use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::PermissionsExt;

#[test]
fn a_first_line_that_ends_in_crlf_is_named_where_it_does_harm() {
    let class = Class::new();
    class.write(
        "bots.toml",
        "[bots.mine]\ncommand = ['./script']\nsandbox = false",
    );
    let begin_with = |line: &str| {
        let script = class.write("script", [line, PLAY].concat());
        set_permissions(script, Permissions::from_mode(0o755)).unwrap();
    };
    for line in ["#!/usr/bin/env python3\r", "#!/usr/bin/python3\r"] {
        begin_with(line);
        class.assert_problem("mine", "its #! line ends in CRLF");
    }
    begin_with("#!/nonexistent/python3");
    assert!(!class.assert_problem("mine", "#! line").contains("CRLF"));
    begin_with("#!/usr/bin/env -S python3 -u\r");
    class.assert_plays("mine");
}

#[test]
fn a_variable_that_forces_colour_is_withheld() {
    let class = Class::new().with("FORCE_COLOR", 1);
    let source = r#"console.log("ready");
        require("readline").createInterface({ input: process.stdin })
          .on("line", (line) => console.log(JSON.parse(line).legal[0]));"#;
    class.write("colour.js", source);
    class.write(
        "bots.toml",
        "[bots.colour]\ncommand = ['node', 'colour.js']\nsandbox = false",
    );
    class.assert_plays("colour");
}
