//! Who may take a run's cakes and bots from a service.

use crate::{BOT, words};
use cake_tests::{ADMIN, Sandbox, Service};
use serde_json::json;

#[test]
fn a_member_gets_their_own_bots_and_never_the_services() {
    let home = Sandbox::new();
    home.write("bots/solution.py", format!("# banburismus\n{BOT}"));
    let service = Service::start_in(home, &["--bots", "bots"]);
    let ada = service.add_member("ada");
    let user = Sandbox::new();
    let command = |token: &str, line: &str| service.run(&user, token, &words(line));
    let bots = json!([{"upload": service.upload(&ada, "mine.py", BOT)}]);
    let against = |second: &str| {
        let grid = json!({"first": "mine", "second": second, "games": 2, "bots": bots});
        let run = service.submit(&ada, grid);
        service.wait_for_end(&run);
        run
    };
    let own = against("greedy");
    command(&ada, "backup last -o own.db").success();
    user.run(&["verify", &own, "--store", "own.db"]).success();

    let mixed = against("solution");
    let refusal = service.call(&ada, &format!("GET /backup?runs={own},{mixed}"), "");
    assert!(refusal.refusal(403).contains("`solution`"));
    assert_eq!(command(&ada, "verify last").code, 2);
    assert_eq!(command(&ada, "backup -o all.db").code, 2);
    assert!(!user.path().join("all.db").exists());
    let whole = command(ADMIN, "backup -o all.db --format json").json();
    assert_eq!(whole["runs"], json!([mixed, own]));

    // The service holds a printed command to its hash too.
    user.write("mine.py", format!("# edited\n{BOT}"));
    let report = service.get(&format!("/runs/{own}/report"));
    let printed = report["command"].as_str().unwrap();
    let again = command(&ada, printed.strip_prefix("coordinator ").unwrap());
    assert!(
        again.code == 2 && again.stderr.contains("--bots-hash"),
        "{again:?}"
    );
}
