//! The sources as the least helpful settings of git and the shell would check them out.

use cake_tests::{Output, Sandbox, repo_root};

const CLONE: &str = r#"
umask 077
"$1/tests/scripts/clone.sh"
deploy/make-env.sh
deploy/make-certs.sh localhost 127.0.0.1
"#;

/// A clone under umask 077 and `core.autocrlf`, with secrets and certificates made as the docs say.
pub fn prepared_clone() -> Sandbox {
    let clone = Sandbox::new();
    let mut bash = clone.command("bash");
    bash.args(["-ec", CLONE, "clone"]).arg(repo_root());
    Output::of(bash).success();
    clone
}
