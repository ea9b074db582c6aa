//! A bot's own files, and the temporary folders that hold them.

use crate::support::{Class, PLAY};
use cake_tests::{PATIENCE, Signal, wait_until};

const STUDENT: &str = "
import os, shutil, sqlite3, tempfile
import lib.helper
here = os.path.dirname(__file__)
assert open('data.txt').read() == open(os.path.join(here, 'data.txt')).read() == 'data'
assert open('tables/big.bin', 'rb').read() == bytes(2 << 20)
assert open('log.txt').read() == 'handed in', 'another process has written here'
for path in ['log.txt', os.path.join(here, 'new.txt'), 'tables/new.txt', os.path.expanduser('~/rc')]:
    open(path, 'a').write('more')
os.mkdir('cache')
shutil.copyfile('data.txt', 'cache/copy')
shutil.rmtree('cache')
with tempfile.NamedTemporaryFile(delete=False) as file:
    os.replace(file.name, 'saved')
sqlite3.connect('book.db').execute('create table openings(cake)')
try: open('tables/big.bin', 'w')
except PermissionError: pass
else: raise SystemExit('the frozen copy was written to')
";

#[test]
fn a_bot_reads_and_writes_beside_its_files_and_no_other_start_sees_that() {
    for class in [Class::new(), Class::new().at_abi_1().unprivileged()] {
        // It crashes in each game 1, and is started again.
        let play = PLAY.replace(
            "    print(",
            "    assert json.loads(line)['game'] != 1; print(",
        );
        class.write("student/main.py", [STUDENT, &play].concat());
        class.write("student/lib/helper.py", "");
        class.write("student/data.txt", "data");
        class.write("student/log.txt", "handed in");
        class.write("student/tables/big.bin", vec![0; 2 << 20]);
        let mut submit =
            class.coordinator(&["submit", "--first", "./student", "--second", "greedy"]);
        submit.args(["--games", "4", "--format", "json"]);
        let report = class.run(submit).json();
        let seat = &report["cells"][0]["seats"][0];
        assert!(
            seat["forfeits"] == 1 && seat["first_forfeit"]["game"] == 1,
            "{seat}"
        );
        let traceback = seat["first_forfeit"]["stderr_tail"].as_str().unwrap();
        assert!(traceback.contains(r#"File "main.py""#), "{traceback}");
        assert_eq!(class.folder.read("student/log.txt"), "handed in");
        assert_eq!(class.temporary_folders(), 0);
    }
}

#[test]
fn the_folders_of_a_killed_run_go_with_the_next_and_those_of_a_living_run_stay() {
    let class = Class::new();
    class.write(
        "slow.py",
        "import time\ndef choose(turn): time.sleep(1); return turn.legal[0]",
    );
    class.write("quick.py", PLAY);
    let living = class
        .folder
        .spawn(class.coordinator(&["duel", "slow.py", "greedy"]));
    wait_until("the run's folder", PATIENCE, || {
        class.temporary_folders() == 1
    });
    class.assert_plays("quick.py");
    assert_eq!(class.temporary_folders(), 1);
    living.signal(Signal::KILL);
    living.wait(PATIENCE);
    assert_eq!(class.temporary_folders(), 1);
    class.assert_plays("quick.py");
    assert_eq!(class.temporary_folders(), 0);
}
