//! One person of a download, and what they handed in.

use crate::assessment::Assessment;
use crate::outcome::{Adjustment, Lateness, Outcome};
use crate::rules::Rules;
use cake_plan::players::{GivenBot, Unplayable};
use cake_runner::bots::entry::{Content, EntryError, HandInFiles};
use std::path::PathBuf;

const ONLY_TEXT: &str = "it has no file, only text or a link that was typed into the course system";
const KEPT_AS_RELEASED: &str = "The live league released this mark. It holds, although the bot did otherwise when it was played again.";

#[derive(Clone, Default)]
pub struct Student {
    /// The entry's id, for use in file names and tables.
    pub entry: String,
    pub name: String,
    /// The course system's id for them. This and the email may be empty.
    pub id: String,
    pub email: String,
    /// The hand-in's files or folder, as the download names them.
    pub file: String,
    /// Students who handed in together have the same text here.
    pub team: Option<String>,
    pub lateness: Lateness,
    pub adjustment: Option<Adjustment>,
    /// Whole sentences on the hand-in, for the teacher and the student alike.
    pub remarks: Vec<String>,
    /// How often a live league has played their final again.
    pub remarkings: u32,
    /// The mark that a live league has shown them.
    pub(super) released_mark: Option<f64>,
    /// The folder in which Moodle looks for their feedback.
    pub(super) feedback_folder: Option<String>,
    /// Whether the hand-in was put among a course system's by hand.
    pub(super) is_stray: bool,
    pub(super) work: Work,
}

#[derive(Clone, Default)]
pub(super) enum Work {
    #[default]
    Nothing,
    Bot(Content),
    /// The files are kept if they could be read, as the teacher may name the bot among them.
    NoBot(Unplayable, Option<HandInFiles>),
}

impl Work {
    pub fn of(files: Result<HandInFiles, EntryError>) -> Self {
        match files.clone().and_then(HandInFiles::find_bot) {
            Ok(bot) => Work::Bot(bot),
            Err(cause) => Work::NoBot(cause.into(), files.ok()),
        }
    }
}

impl Student {
    /// Their entry is named after them.
    pub(super) fn named(name: &str, id: &str) -> Self {
        let name = if name.is_empty() { id } else { name };
        Student {
            entry: name.to_owned(),
            name: name.to_owned(),
            id: id.to_owned(),
            ..Student::default()
        }
    }

    /// Each file comes with the name that its author gave it. With none, they have typed only text.
    pub(super) fn with_loose_files(self, files: &[(String, PathBuf)]) -> Self {
        let names = Vec::from_iter(files.iter().map(|(name, _)| name.as_str()));
        Student {
            file: names.join(", "),
            work: match files {
                [] => Work::NoBot(Unplayable::because(ONLY_TEXT), None),
                _ => Work::of(HandInFiles::read_loose(files)),
            },
            ..self
        }
    }

    /// What tells them from someone of the same name.
    pub(super) fn own_mark(&self) -> &str {
        let mut marks = [&self.id, &self.email, &self.file].into_iter();
        marks.find(|mark| !mark.is_empty()).unwrap_or(&self.name)
    }

    pub fn has_hand_in(&self) -> bool {
        !matches!(self.work, Work::Nothing)
    }

    /// Their mark. One that was released stays, even if their bot does otherwise on this machine.
    pub fn outcome(&self, rules: &Rules, assessment: Assessment) -> Outcome {
        let adjustment = self.adjustment.clone();
        let mut outcome = Outcome::new(rules, assessment.into(), self.lateness, adjustment);
        if let Some(mark) = self
            .released_mark
            .filter(|&mark| outcome.mark() != Some(mark))
        {
            outcome.adjustment = Some(Adjustment {
                mark: Some(mark),
                main: outcome.adjustment.and_then(|it| it.main),
                reason: KEPT_AS_RELEASED.to_owned(),
            });
        }
        outcome
    }

    /// The hash of their bot, whatever has been adjusted. It is empty if there is no bot.
    pub fn bot_hash(&self) -> &str {
        match &self.work {
            Work::Bot(bot) => bot.hash(),
            _ => "",
        }
    }

    /// Their hand-in, with the main file that has been set for it. It is `None` if they have none.
    pub fn bot(&self) -> Option<GivenBot> {
        let main = self.adjustment.as_ref().and_then(|it| it.main.as_deref());
        Some(GivenBot {
            path: self.file.clone(),
            ..GivenBot::new(&self.entry, self.content(main)?)
        })
    }

    pub(super) fn content(&self, main: Option<&str>) -> Option<Result<Content, Unplayable>> {
        let with_main = |files: Result<HandInFiles, EntryError>, main| Ok(files?.with_main(main)?);
        Some(match (&self.work, main) {
            (Work::Nothing, _) => return None,
            (Work::Bot(Content::Bundle(bundle)), Some(main)) if main != bundle.main() => {
                with_main(HandInFiles::from_upload("", bundle.bytes().clone()), main)
            }
            (Work::Bot(bot), _) => Ok(bot.clone()),
            (Work::NoBot(_, Some(files)), Some(main)) => with_main(Ok(files.clone()), main),
            (Work::NoBot(cause, _), _) => Err(cause.clone()),
        })
    }
}
