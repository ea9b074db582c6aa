//! One student's mark: what their bot earned, less any late penalty, or else what their teacher set.

use crate::assessment::{Assessment, Status, to_one_decimal};
use crate::rules::Rules;
use cake_game::wording::quoted;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

const DAY_SECONDS: u64 = 86_400;
const LONGEST_REASON: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lateness {
    #[default]
    Unknown,
    InTime,
    /// It was never submitted, so only a person can say whether a penalty is due.
    Draft,
    /// Some course systems do not say by how much.
    Late {
        seconds: Option<u64>,
    },
}

impl Lateness {
    /// `seconds` is the time from the deadline to the hand-in.
    pub fn after(seconds: i64) -> Self {
        match u64::try_from(seconds) {
            Ok(seconds @ 1..) => Lateness::Late {
                seconds: Some(seconds),
            },
            _ => Lateness::InTime,
        }
    }

    pub fn is_late(self) -> Option<bool> {
        match self {
            Lateness::Unknown | Lateness::Draft => None,
            known => Some(known != Lateness::InTime),
        }
    }

    /// Each day that has begun counts.
    pub fn days(self) -> Option<u64> {
        match self {
            Lateness::Late { seconds } => Some(seconds?.div_ceil(DAY_SECONDS)),
            _ => None,
        }
    }
}

/// What a teacher has decided about one entry. The store has this as JSON, so no field may be renamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Adjustment {
    /// The final mark. No late penalty is taken from it.
    pub mark: Option<f64>,
    /// The file of the hand-in that plays.
    pub main: Option<String>,
    /// The student is shown this.
    pub reason: String,
}

#[derive(Debug, thiserror::Error)]
pub enum AdjustmentError {
    #[error(
        "give a reason of up to {LONGEST_REASON} characters; it is kept, and the student sees it"
    )]
    Reason,
    #[error("{} is no mark; give a number from 0 to {full_marks}", quoted(typed))]
    Mark { typed: String, full_marks: f64 },
}

impl Adjustment {
    /// Reads the three fields as a person typed them. The mark and the main file may be empty.
    pub fn parse([mark, main, reason]: [&str; 3], rules: &Rules) -> Result<Self, AdjustmentError> {
        let full_marks = rules.full_marks();
        let mark = match mark.trim() {
            "" => None,
            typed => match decimal(typed).filter(|mark| (0.0..=full_marks).contains(mark)) {
                Some(mark) => Some(mark.abs()),
                None => {
                    let typed = typed.to_owned();
                    return Err(AdjustmentError::Mark { typed, full_marks });
                }
            },
        };
        let reason = reason.trim().to_owned();
        if !(1..=LONGEST_REASON).contains(&reason.chars().count()) {
            return Err(AdjustmentError::Reason);
        }
        let main = Some(main.trim().to_owned()).filter(|main| !main.is_empty());
        Ok(Adjustment { mark, main, reason })
    }
}

/// Reads a number of points, with a decimal point or a decimal comma.
pub(crate) fn decimal(text: &str) -> Option<f64> {
    let number = text.replace(',', ".").parse::<f64>().ok()?;
    number.is_finite().then_some(number)
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// The assessment in the final.
    pub assessment: Arc<Assessment>,
    pub lateness: Lateness,
    pub adjustment: Option<Adjustment>,
    /// This is `None` if it depends on days that are not known.
    penalty: Option<f64>,
}

impl Outcome {
    pub fn new(
        rules: &Rules,
        assessment: Arc<Assessment>,
        lateness: Lateness,
        adjustment: Option<Adjustment>,
    ) -> Self {
        let late = &rules.late;
        let penalty = match lateness.days() {
            Some(days) => Some(late.points + days as f64 * late.points_a_day),
            None if lateness == Lateness::Draft && rules.has_late_penalty() => None,
            None if lateness.is_late() != Some(true) => Some(0.0),
            None => (late.points_a_day == 0.0).then_some(late.points),
        };
        Outcome {
            assessment,
            lateness,
            adjustment,
            penalty,
        }
    }

    /// The mark that the teacher has set.
    pub fn adjusted_mark(&self) -> Option<f64> {
        self.adjustment.as_ref()?.mark
    }

    /// The points that lateness takes from what the bot earned.
    pub fn late_penalty(&self) -> Option<f64> {
        Some(to_one_decimal(self.penalty?.min(self.assessment.mark()?)))
    }

    pub fn mark(&self) -> Option<f64> {
        let by_rule = || {
            Some(to_one_decimal(
                self.assessment.mark()? - self.late_penalty()?,
            ))
        };
        self.adjusted_mark().or_else(by_rule)
    }

    pub fn status(&self) -> Status {
        match self.adjusted_mark() {
            Some(_) => Status::Adjusted,
            None if self.lacks_days() => Status::Unmarked,
            None => self.assessment.status,
        }
    }

    /// Why there is no mark, why the bot did not play, or else what it did in its first forfeit.
    pub fn cause(&self) -> Option<Cow<'_, str>> {
        match self.assessment.mark().filter(|_| self.lacks_days()) {
            Some(earned) if self.lateness == Lateness::Draft => Some(Cow::Owned(format!(
                "it earns {earned}, but it is a draft that was never submitted, so it may be late"
            ))),
            Some(earned) => Some(Cow::Owned(format!(
                "it earns {earned} and is late, but the download does not say by how many days"
            ))),
            None => self.assessment.cause.as_deref().map(Cow::Borrowed),
        }
    }

    fn lacks_days(&self) -> bool {
        self.penalty.is_none() && self.assessment.mark().is_some() && self.adjusted_mark().is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assessment::Points;

    fn outcome(late: &str, lateness: Lateness, adjusted: &str) -> Outcome {
        let rules = Rules::parse(&format!("[late]\n{late}")).unwrap();
        let assessment = Assessment {
            status: Status::Ok,
            points: Some(Points {
                regret: 42.26,
                ..Points::default()
            }),
            ..Assessment::missing()
        };
        let adjustment = Adjustment::parse([adjusted, "", "why"], &rules).unwrap();
        Outcome::new(&rules, assessment.into(), lateness, Some(adjustment))
    }

    #[test]
    fn a_penalty_counts_each_day_that_has_begun_and_an_adjustment_replaces_all() {
        let both = "points = 10\npoints_a_day = 5";
        let marks = [0, 1, 86_400, 86_401, 10_000_000]
            .map(|seconds| outcome(both, Lateness::after(seconds), "").mark());
        assert_eq!(marks, [42.3, 27.3, 27.3, 22.3, 0.0].map(Some));
        let late = Lateness::Late { seconds: None };
        assert_eq!(outcome("points = 10", late, "").mark(), Some(32.3));
        let unknown = outcome(both, late, "");
        assert_eq!((unknown.mark(), unknown.status()), (None, Status::Unmarked));
        let drafts = ["points = 10", ""].map(|late| outcome(late, Lateness::Draft, "").mark());
        assert_eq!(drafts, [None, Some(42.3)]);
        let set = outcome(both, late, "87,25");
        assert_eq!((set.mark(), set.status()), (Some(87.25), Status::Adjusted));
    }
}
